"""The k largest of many values. Everywhere, NaN is absent and ties go to the lower index."""

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints, offsets
from evorec.core.kernels import kernel

_FEW_PER_PLACE = 12  # with no more values than this for each of the k places, all are contenders


def top_k(scores: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k best columns and their scores, best first, padded with −1 and NaN."""
    return _top_k(np.ascontiguousarray(scores, dtype=np.float64), k)


def strongest(scores: Floats, k: int) -> sparse.csr_array:
    """The positive values among each row's k largest."""
    columns, values = top_k(scores, min(k, scores.shape[1]))
    kept = values > 0
    return sparse.csr_array((values[kept], columns[kept], offsets(kept.sum(axis=1))), scores.shape)


@kernel
def cutoff(values: Floats, k: int, scratch: Floats) -> tuple[float, int]:
    """The k-th largest value, and how many values equal to it belong to the k largest.

    With k or fewer values the cutoff is −inf. This is quickselect with no branch on the data,
    which is several times faster than a heap or `np.partition` on a few hundred values.
    """
    size = 0
    for j in range(len(values)):
        scratch[np.uint32(size)] = values[j]
        size += values[j] == values[j]
    if size <= k:
        return -np.inf, size
    while True:
        first, middle, last = scratch[0], scratch[size // 2], scratch[size - 1]
        pivot = max(min(first, middle), min(max(first, middle), last))
        above = at_least = 0
        for j in range(size):
            above += scratch[j] > pivot
            at_least += scratch[j] >= pivot
        if above < k <= at_least:
            return pivot, k - above
        kept = 0
        if k <= above:
            for j in range(size):
                value = scratch[j]
                scratch[np.uint32(kept)] = value
                kept += value > pivot
        else:
            k -= at_least
            for j in range(size):
                value = scratch[j]
                scratch[np.uint32(kept)] = value
                kept += value < pivot
        size = kept


@kernel
def cutoff_by_column(values: Floats, columns: Ints, k: int, scratch: Floats) -> tuple[float, float]:
    """For cells in any order: the k-th largest value, and the last column that may tie with it."""
    threshold, ties = cutoff(values, k, scratch)
    tied = 0
    for j in range(len(values)):
        if values[j] == threshold:
            scratch[tied] = -columns[j]
            tied += 1
    return threshold, -cutoff(scratch[:tied], ties, scratch)[0]


@kernel
def contenders(values: Floats, k: int, scratch: Floats, out: Ints) -> int:
    """Write some indices to `out`, among them those of the k largest values and of all their ties.

    Returns how many. The values are dealt into groups, and none below the k-th largest of the
    groups' maxima can count. That takes one vectorised pass, and leaves about k of them.
    """
    size = len(values)
    if size <= _FEW_PER_PLACE * k:
        for j in range(size):
            out[j] = j
        return size
    groups = int(np.sqrt(size * k / 2))
    maxima = scratch[:groups]
    maxima[:] = -np.inf
    for first in range(0, size, groups):
        dealt = values[first : first + groups]
        for group in range(len(dealt)):
            maxima[group] = dealt[group] if dealt[group] > maxima[group] else maxima[group]
    bound = cutoff(maxima, k, scratch[groups:])[0]
    found = 0
    for group in range(groups):
        if maxima[group] >= bound:
            for j in range(group, size, groups):
                out[np.uint32(found)] = j
                found += values[np.uint32(j)] >= bound
    return found


@kernel
def write_best(
    values: Floats, columns: Ints, best_columns: Ints, best: Floats, scratch: Floats, places: Ints
) -> None:
    """Fill `best` with the largest of these cells, in order, and `best_columns` with their columns.

    `scratch` and `places` must be as long as `values`.
    """
    found = places[: contenders(values, len(best), scratch, places)]
    found_values = values[found]
    found_columns = columns[found]
    threshold, last_tie = cutoff_by_column(found_values, found_columns, len(best), scratch)
    kept = 0
    for j in range(len(found)):
        value = found_values[j]
        column = found_columns[j]
        found_values[np.uint32(kept)] = -value
        found_columns[np.uint32(kept)] = column
        kept += (value > threshold) | ((value == threshold) & (column <= last_tie))
    by_column = np.argsort(found_columns[:kept], kind="mergesort")
    for place, j in enumerate(np.argsort(found_values[by_column], kind="mergesort")):
        best_columns[place] = found_columns[by_column[j]]
        best[place] = -found_values[by_column[j]]


@kernel
def _top_k(scores: Floats, k: int) -> tuple[Ints, Floats]:
    rows, width = scores.shape
    columns = np.full((rows, k), -1)
    best = np.full((rows, k), np.nan)
    every_column = np.arange(width).astype(np.int32)
    scratch = np.empty(width)
    places = np.empty(width, np.int32)
    for row in range(rows if k else 0):
        write_best(scores[row], every_column, columns[row], best[row], scratch, places)
    return columns, best
