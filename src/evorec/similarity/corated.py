"""Measures on the values x and y that two rows have in their n common columns.

Each takes a matrix, the transpose of the matrix to compare with, and the target rows, and gives
the similarities and n. Walking the transpose visits only the pairs that share a column.
"""

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.simd import DOUBLES, aligned_zeros, load, load_half, store
from evorec.data import Rows

Compared = tuple[Floats, Ints]

# A variance this small beside the sum of squares is the rounding error of a constant row.
_FLAT = 1e-12


def pearson(rows: Rows, columns: Rows, targets: Ints, origin: float) -> Compared:
    """Σ(x − x̄)(y − ȳ) / √(Σ(x − x̄)² Σ(y − ȳ)²), with means over the common columns.

    Undefined where either variance is zero. Measuring from an `origin` that is one of the values
    avoids cancellation, and keeps whole numbers exact.
    """
    return _correlations(rows, columns, targets, origin)


def cosine(rows: Rows, columns: Rows, targets: Ints) -> Compared:
    """Σxy / √(Σx² Σy²). Undefined where either row is all zero on the common columns."""
    return _cosines(rows, columns, targets)


def euclidean(rows: Rows, columns: Rows, targets: Ints) -> Compared:
    """1 / (1 + √(Σ(x − y)²/n))."""
    squares, common = _mean_gaps(rows, columns, targets, True)
    return 1 / (1 + np.sqrt(squares)), common


def mean_squared_difference(rows: Rows, columns: Rows, targets: Ints) -> Compared:
    """1 / (1 + Σ(x − y)²/n)."""
    squares, common = _mean_gaps(rows, columns, targets, True)
    return 1 / (1 + squares), common


def mean_absolute_difference(rows: Rows, columns: Rows, targets: Ints) -> Compared:
    """Σ|x − y|/n. This is a distance, which the concepts paper uses as a similarity."""
    return _mean_gaps(rows, columns, targets, False)


@kernel
def _correlations(rows: Rows, columns: Rows, targets: Ints, origin: float) -> Compared:
    out = np.empty((len(targets), columns.width))
    common = np.empty(out.shape, np.int32)
    sums = aligned_zeros(columns.width * DOUBLES, np.float64).reshape(columns.width, DOUBLES)
    # The lanes n, Σx, Σx², Σy, Σy² and Σxy each grow by a polynomial in y, with these terms.
    terms = np.zeros((3, DOUBLES))
    terms[0, 0] = terms[1, 3] = terms[2, 4] = 1
    for place, target in enumerate(targets):
        sums[:] = 0
        for cell in range(rows.starts[target], rows.starts[target + 1]):
            column, x = rows.columns[cell], rows.values[cell] - origin
            start, stop = columns.starts[column], columns.starts[column + 1]
            others, values = columns.columns[start:stop], columns.values[start:stop]
            terms[0, 1], terms[0, 2], terms[1, 5] = x, x * x, x
            constant, linear = load(terms, 0), load(terms, DOUBLES)
            square = load(terms, 2 * DOUBLES)
            for j in range(len(others)):
                at, y = others[j] * DOUBLES, values[j] - origin
                store(sums, at, load(sums, at) + (constant + (linear + square * y) * y))
        for row in range(columns.width):
            n, sx, sxx = sums[row, 0], sums[row, 1], sums[row, 2]
            sy, syy, sxy = sums[row, 3], sums[row, 4], sums[row, 5]
            common[place, row] = n
            out[place, row] = correlation(n, sx, sxx, sy, syy, sxy)
    return out, common


@kernel
def _cosines(rows: Rows, columns: Rows, targets: Ints) -> Compared:
    """`_correlations` with only the four sums that a cosine needs, which is twice as fast."""
    out = np.empty((len(targets), columns.width))
    common, lanes = np.empty(out.shape, np.int32), DOUBLES // 2
    sums, terms = aligned_zeros(columns.width * lanes, np.float64), np.zeros((3, lanes))
    terms[0, 0] = terms[2, 2] = 1  # the lanes are n, Σx², Σy² and Σxy
    for place, target in enumerate(targets):
        sums[:] = 0
        for cell in range(rows.starts[target], rows.starts[target + 1]):
            column, x = rows.columns[cell], rows.values[cell]
            start, stop = columns.starts[column], columns.starts[column + 1]
            others, values = columns.columns[start:stop], columns.values[start:stop]
            terms[0, 1], terms[1, 3] = x * x, x
            constant, linear = load_half(terms, 0), load_half(terms, lanes)
            square = load_half(terms, 2 * lanes)
            for j in range(len(others)):
                at, y = others[j] * lanes, values[j]
                store(sums, at, load_half(sums, at) + (constant + (linear + square * y) * y))
        counts, cosines = common[place], out[place]
        for row in range(columns.width):
            n, sxx, syy, sxy = (
                sums[4 * row],
                sums[4 * row + 1],
                sums[4 * row + 2],
                sums[4 * row + 3],
            )
            counts[row], value = n, n * sxy / np.sqrt((n * sxx) * (n * syy))
            cosines[row] = 1.0 if value > 1 else -1.0 if value < -1 else value
    return out, common


@kernel
def correlation(n: float, sx: float, sxx: float, sy: float, syy: float, sxy: float) -> float:
    """Pearson's r from its sums."""
    spread_x, spread_y = n * sxx - sx * sx, n * syy - sy * sy
    if spread_x <= _FLAT * n * sxx or spread_y <= _FLAT * n * syy:
        return np.nan
    return min(max((n * sxy - sx * sy) / np.sqrt(spread_x * spread_y), -1.0), 1.0)


@kernel
def _mean_gaps(rows: Rows, columns: Rows, targets: Ints, squared: bool) -> Compared:
    gaps = np.zeros((len(targets), columns.width))
    common = np.zeros(gaps.shape, np.int32)
    for place, target in enumerate(targets):
        for cell in range(rows.starts[target], rows.starts[target + 1]):
            column, x = rows.columns[cell], rows.values[cell]
            for j in range(columns.starts[column], columns.starts[column + 1]):
                gap, other = abs(x - columns.values[j]), np.uint32(columns.columns[j])
                gaps[place, other] += gap * gap if squared else gap
                common[place, other] += 1
    return gaps / common, common
