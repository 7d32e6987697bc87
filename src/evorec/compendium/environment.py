"""The versions and the machine that a run's results came from."""

import os
import platform
from importlib import import_module
from importlib.metadata import version

import psutil
from threadpoolctl import threadpool_info

_LIBRARIES = (
    "evorec",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "moocore",
    "cmaes",
    "lightgbm",
)


def environment() -> dict[str, str]:
    versions = [f"{library} {version(library)}" for library in _LIBRARIES]
    return {
        "versions": ", ".join([f"python {platform.python_version()}", *versions]),
        "hardware": hardware(),
        "blas": blas_kernel(),
    }


def hardware() -> str:
    gigabytes = psutil.virtual_memory().total / 2**30
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {gigabytes:.0f} GB"


def blas_kernel() -> str:
    """The BLAS library and the kernel that it chose for this processor: `openblas Haswell`."""
    import_module("scipy.linalg")  # SciPy loads a BLAS of its own, beside NumPy's
    kernels = {
        f"{library['internal_api']} {library.get('architecture') or ''}".strip()
        for library in threadpool_info()
        if library["user_api"] == "blas"
    }
    return ", ".join(sorted(kernels)) or "unknown"
