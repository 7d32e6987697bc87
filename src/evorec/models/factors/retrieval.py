"""The items with the largest dot products, found exactly without scoring them all."""

import numpy as np

from evorec.core.arrays import Bools, Floats, Ints, offsets
from evorec.core.kernels import kernel
from evorec.core.simd import BYTES, load, splat, store
from evorec.data import Rows

_TILE = 64  # items that are scored at once
_SLACK = 1.001  # covers rounding in the bound


class ItemIndex:
    """p·q ≤ ‖p‖·‖q‖, so items are scored longest first, until none that is left can count.

    Few items have long vectors where popularity has a long tail. A vector of zeros has no score.
    """

    def __init__(self, vectors: Floats) -> None:
        lengths = np.linalg.norm(vectors, axis=1)
        order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        padded = np.pad(vectors[order], ((0, -len(order) % _TILE), (0, 0)))
        self._tiles = padded.reshape(-1, _TILE, vectors.shape[1]).transpose(0, 2, 1).copy()
        self._longest = _SLACK * lengths[order[::_TILE]]
        self._items = order.astype(np.int32)

    def best(self, vectors: Floats, counts: Ints, allowed: Bools) -> Rows:
        """For each vector, so many of the allowed items. NaN fills what is left of its row."""
        starts = offsets(np.minimum(counts, len(allowed)))
        cells = _best(vectors, starts, allowed, self._tiles, self._longest, self._items)
        return Rows(starts, *cells, len(allowed))


@kernel
def _best(
    vectors: Floats, starts: Ints, allowed: Bools, tiles: Floats, longest: Floats, items: Ints
) -> tuple[Ints, Floats]:
    """Each row is a heap, with its weakest cell first. Everyone scores a tile while it is near."""
    columns = np.zeros(starts[-1], np.int32)
    values = np.full(starts[-1], -np.inf)
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    products = np.empty(_TILE, tiles.dtype)
    searching = np.flatnonzero(lengths)
    size = len(searching)
    for tile in range(len(tiles)):
        own_items = items[tile * _TILE : (tile + 1) * _TILE]
        left = size
        size = 0
        for person in searching[:left]:
            first, last = starts[person], starts[person + 1]
            weakest = values[first]
            if lengths[person] * longest[tile] < weakest:
                continue
            searching[size] = person
            size += 1
            _score(vectors, person, tiles, tile, products)
            contenders = 0
            for j in range(_TILE):
                contenders += products[j] >= weakest
            for j in range(len(own_items) if contenders else 0):
                if products[j] >= values[first] and allowed[own_items[j]]:
                    _offer(values, columns, first, last, products[j], own_items[j])
    return columns, np.where(values > -np.inf, values, np.nan)


@kernel
def _score(vectors: Floats, person: int, tiles: Floats, tile: int, products: Floats) -> None:
    """Four vectors of sums are kept in registers at a time."""
    factors = vectors.shape[1]
    lanes = BYTES // tiles.itemsize
    for first in range(0, _TILE, 4 * lanes):
        a = b = c = d = splat(tiles.dtype.type(0))
        for factor in range(factors):
            weight = vectors[person, factor]
            start = (tile * factors + factor) * _TILE + first
            a = a + load(tiles, start) * weight
            b = b + load(tiles, start + lanes) * weight
            c = c + load(tiles, start + 2 * lanes) * weight
            d = d + load(tiles, start + 3 * lanes) * weight
        store(products, first, a)
        store(products, first + lanes, b)
        store(products, first + 2 * lanes, c)
        store(products, first + 3 * lanes, d)


@kernel
def _offer(values: Floats, columns: Ints, first: int, last: int, value: float, column: int) -> None:
    """Put a cell in place of the heap's weakest, unless it is weaker still."""
    if _is_weaker(value, column, values[first], columns[first]):
        return
    place = first
    while 2 * place - first + 1 < last:
        left = 2 * place - first + 1
        right = min(left + 1, last - 1)
        child = left + _is_weaker(values[right], columns[right], values[left], columns[left])
        if _is_weaker(value, column, values[child], columns[child]):
            break
        values[place] = values[child]
        columns[place] = columns[child]
        place = child
    values[place] = value
    columns[place] = column


@kernel
def _is_weaker(value: float, column: int, other_value: float, other_column: int) -> bool:
    return (value < other_value) | ((value == other_value) & (column > other_column))
