"""Sets of users or of items as ascending lists, whose memory follows their members."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numba import int64
from numba.typed import Dict
from numpy.typing import ArrayLike
from scipy import sparse

from evorec.core.arrays import Bools, Ints, offsets
from evorec.core.kernels import kernel

_PROBES = 4  # nearly every set that lacks some of another's numbers lacks one of the first few
_SEARCH_COST = 128  # a search takes as long as looking up this many numbers


class Sets(NamedTuple):
    """Set s is `numbers[starts[s]:starts[s + 1]]`, in ascending order."""

    starts: Ints
    numbers: Ints

    @classmethod
    def of(cls, sets: Iterable[ArrayLike]) -> Self:
        arrays = [np.asarray(numbers, np.int32) for numbers in sets]
        sizes = np.fromiter(map(len, arrays), np.int64)
        return cls(offsets(sizes), np.concatenate([np.zeros(0, np.int32), *arrays]))

    @classmethod
    def stacked(cls, blocks: Sequence[Self]) -> Self:
        starts = offsets(np.concatenate([block.sizes for block in blocks]))
        return cls(starts, np.concatenate([block.numbers for block in blocks]))

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array | sparse.csc_array) -> Self:
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def row(self, number: int) -> Ints:
        return self.numbers[self.starts[number] : self.starts[number + 1]]

    def each(self) -> Iterator[Ints]:
        return (self.numbers[start:stop] for start, stop in pairwise(self.starts.tolist()))

    def to_scipy(self, width: int) -> sparse.csr_array:
        """A row of flags for each set."""
        # With wide starts, SciPy would make a wide copy of the numbers too.
        starts = self.starts.astype(np.int32 if len(self.numbers) < 2**31 else np.int64)
        flags = np.ones(len(self.numbers), bool)
        return sparse.csr_array((flags, self.numbers, starts), (self.height, width))


@kernel
def row(sets: Sets, number: int) -> Ints:
    """`Sets.row`, for kernels."""
    return sets.numbers[sets.starts[number] : sets.starts[number + 1]]


@kernel
def joined(sets: list[Ints]) -> Sets:
    """`Sets.of`, for kernels."""
    starts = np.zeros(len(sets) + 1, np.int64)
    for place, own in enumerate(sets):
        starts[place + 1] = starts[place] + len(own)
    numbers = np.empty(starts[-1], np.int32)
    for place, own in enumerate(sets):
        target = numbers[starts[place] :]
        for j in range(len(own)):
            target[j] = own[j]
    return Sets(starts, numbers)


@kernel
def taken(sets: Sets, chosen: Ints) -> Sets:
    return joined([row(sets, number) for number in chosen])


@kernel
def distinct(sets: Sets) -> Sets:
    """Each set once, in order of first appearance."""
    kept = [sets.numbers][:0]
    places = Dict.empty(int64, int64)
    for number in range(len(sets.starts) - 1):
        interned(row(sets, number), kept, places)
    return joined(kept)


@kernel
def interned(numbers: Ints, kept: list[Ints], places: dict[int, int]) -> int:
    """A set's place in `kept`, to which it is added if it is new. `places` holds them by hash."""
    key = 0
    for number in numbers:
        key = 1_000_003 * key + number + 1
    while key in places and not np.array_equal(kept[places[key]], numbers):
        key += 1
    if key not in places:
        places[key] = len(kept)
        kept.append(numbers)
    return places[key]


@kernel
def intersections(sets: Sets, transposed: Sets, choices: Sets) -> Sets:
    """For each choice of sets, what they have in common. With none chosen, that is everything."""
    found: list[Ints] = []
    marked = np.zeros(len(sets.starts) - 1, np.bool_)
    for choice in range(len(choices.starts) - 1):
        chosen = row(choices, choice)
        if not len(chosen):
            found.append(np.arange(len(transposed.starts) - 1).astype(np.int32))
            continue
        first = 0
        fewest = len(sets.numbers) + 1
        for number in chosen:
            size = sets.starts[number + 1] - sets.starts[number]
            if size < fewest:
                first = number
                fewest = size
        common = np.empty(fewest, np.int32)
        size = 0
        for number in chosen:
            marked[number] = True
        for candidate in row(sets, first):
            common[size] = candidate
            size += _includes(row(transposed, candidate), chosen, marked)
        for number in chosen:
            marked[number] = False
        found.append(common[:size].copy())
    return joined(found)


@kernel
def _includes(large: Ints, small: Ints, marked: Bools) -> bool:
    """In a time that follows the smaller set, whose numbers are `marked`."""
    by_search = len(large) > _SEARCH_COST * len(small)
    for number in small[: len(small) if by_search else _PROBES]:
        place = np.searchsorted(large, number)
        if place == len(large) or large[place] != number:
            return False
    if by_search:
        return True
    shared = 0
    for number in large:
        shared += marked[np.uint32(number)]
    return shared == len(small)
