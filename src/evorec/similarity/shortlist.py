"""The k most similar among an item's raters, found 64 raters at a time.

A target's similarities are graded once, to a byte each. For each item, counting bytes finds the
grade of the k-th nearest rater, and only the few raters with just that grade are compared exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evorec.core.arrays import Floats, Ints
from evorec.core.bitsets import lowest, popcount
from evorec.core.kernels import kernel
from evorec.core.simd import BYTES, at_least, load, splat, store
from evorec.core.topk import cutoff

Grades = NDArray[np.uint8]

_TOP_GRADE = 255
# A double's first 16 bits grow with its value, by 16 each time it doubles. These are 1.0's.
_LEADING_BITS_OF_ONE = 0x3FF0


class Workspace(NamedTuple):
    """Arrays that `nearest` reuses. Its result is in `cells`."""

    cells: Ints
    grades: Grades
    contested: Floats
    scratch: Floats


@kernel
def workspace(width: int) -> Workspace:
    grades = np.empty(width + BYTES, np.uint8)
    return Workspace(np.empty(width, np.uint64), grades, np.empty(width), np.empty(width))


@kernel
def grade(similarities: Floats, floor: float, out: Grades) -> None:
    """0 for NaN and up to `floor`. Above it, from 1 to 255, and never less for a larger value."""
    bits = similarities.view(np.int64)
    for j in range(len(bits)):
        level = (bits[j] >> 48) - _LEADING_BITS_OF_ONE + _TOP_GRADE
        out[j] = min(max(level, 1), _TOP_GRADE) * (similarities[j] > floor)


@kernel
def nearest(
    similarities: Floats,
    graded: Grades,
    raters: Ints,
    start: int,
    stop: int,
    k: int,
    work: Workspace,
) -> int:
    """Find the k most similar of `raters[start:stop]` with a grade above 0, and count them.

    Their positions in `raters` go to `work.cells`, ascending. Ties go to the lower position.
    """
    cells, grades, contested, scratch = work
    size, one = stop - start, np.uint64(1)
    for j in range(np.uint64(size)):
        grades[j] = graded[np.uint32(raters[np.uint64(start) + j])]
    store(grades, size, splat(np.uint8(0)))
    mark, passed = _pass_mark(grades, size, k)

    threshold, ties = -np.inf, 0
    if passed > k:
        count = 0
        for at in range(0, size, BYTES):
            higher = at_least(load(grades, at), mark + 1) if mark < _TOP_GRADE else np.uint64(0)
            rest = at_least(load(grades, at), mark) & ~higher
            while rest:
                cell, rest = np.uint64(start + at + lowest(rest)), rest & (rest - one)
                contested[count], count = similarities[np.uint32(raters[cell])], count + 1
        threshold, ties = cutoff(contested[:count], k - (passed - count), scratch)

    found = 0
    for at in range(0, size, BYTES):
        rest = at_least(load(grades, at), mark)
        while rest:
            cell, rest = np.uint64(start + at + lowest(rest)), rest & (rest - one)
            similarity = similarities[np.uint32(raters[cell])]
            tied = (similarity == threshold) & (ties > 0)
            ties -= tied
            cells[np.uint32(found)] = cell
            found += (similarity > threshold) | tied
    return found


@kernel
def _pass_mark(grades: Grades, size: int, k: int) -> tuple[int, int]:
    """The highest grade that k raters reach, or else 1, and how many reach it."""
    mark, passed = 1, _passing(grades, size, 1)
    if passed > k:
        for step in (127, 64, 32, 16, 8, 4, 2, 1):  # a bisection, which can end anywhere up to 255
            count = _passing(grades, size, mark + step)
            mark, passed = (mark + step, count) if count >= k else (mark, passed)
    return mark, passed


@kernel
def _passing(grades: Grades, size: int, mark: int) -> int:
    count = 0
    for at in range(0, size, BYTES):
        count += popcount(at_least(load(grades, at), mark))
    return count
