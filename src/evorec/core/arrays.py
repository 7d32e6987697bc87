"""Names for the arrays that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def offsets(counts: Ints) -> Ints:
    """Where each group starts, and the last ends, when groups of these sizes lie end to end."""
    return np.concatenate(([0], np.cumsum(counts)))


def ratio(numerator: NDArray[Any], denominator: NDArray[Any], empty: float = np.nan) -> Floats:
    """Divide element by element, giving `empty` where the denominator is zero."""
    out = np.full(np.broadcast(numerator, denominator).shape, empty, np.float64)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)
