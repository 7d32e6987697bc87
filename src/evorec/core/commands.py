"""Running a command so that progress and errors reach the user plainly."""

import logging
import sys
from collections.abc import Callable

from evorec.core.errors import EvorecError


def run_app(app: Callable[[], object]) -> None:
    """An error that the user can put right is one message on standard error, with no traceback."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("evorec").setLevel(logging.INFO)
    try:
        app()
    except (EvorecError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: the machine ran out of memory.")
