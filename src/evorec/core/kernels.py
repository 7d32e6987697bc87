"""Compiling loops with numba, and running them on threads a block of rows at a time.

Kernels are serial and release the GIL. Threads take whole blocks, whose size does not depend on
the thread count, so neither does any result. `NUMBA_NUM_THREADS` sets the number of threads, and of
worker processes.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

_BLOCK_CELLS = 1 << 18  # 2 MB of floats, which stays in the processor's cache
_MAX_BLOCK_ROWS = 128


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Division by zero gives NaN or inf, as in NumPy."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def thread_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


def map_blocks(work: Callable[[slice], Result], rows: int, width: int = 1) -> list[Result]:
    """Call `work` on consecutive slices of `rows` rows of `width` cells; results come in order.

    No rows give one empty slice, so that the results can always be concatenated.
    """
    size = min(max(_BLOCK_CELLS // max(width, 1), 1), _MAX_BLOCK_ROWS)
    blocks = [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]
    threads = min(thread_count(), len(blocks))
    if threads == 1:
        return [work(block) for block in blocks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, blocks))
