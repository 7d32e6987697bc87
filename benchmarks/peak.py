"""This process's peak memory. The peers' environment uses it too, so it imports no evorec."""

import resource
import sys


def peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
