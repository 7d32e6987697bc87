"""Which pairs a measure is computed for: all, or on sparse data only those that share a column.

A measure's kernel compares a few targets with every row of a matrix. To leave out the pairs that
share nothing, it is given another matrix, with a row for each remaining pair and a column for each
cell of the targets, and one target that has all those cells. So each measure is written once.
"""

from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Ints
from evorec.core.bitsets import lowest
from evorec.core.kernels import kernel
from evorec.data import Rows

TERM_COST = 4  # laying out one common value takes about as long as this many empty pairs


class Layout(NamedTuple):
    """A kernel compares the `targets` among `queries` with the rows whose transpose is `columns`.

    Its results are of the original targets at `places` and the original rows `others`, which
    broadcast to their shape. `sources` are the original columns.
    """

    queries: Rows
    targets: Ints
    columns: Rows
    places: Ints
    others: Ints | slice
    sources: Ints | slice

    @classmethod
    def of_all(cls, queries: Rows, targets: Ints, columns: Rows) -> "Layout":
        places = np.arange(len(targets)).reshape(-1, 1)
        return cls(queries, targets, columns, places, slice(None), slice(None))

    @classmethod
    def of_sharing(cls, queries: Rows, targets: Ints, columns: Rows) -> "Layout":
        """The pairs come in the order of their targets, and then of their rows."""
        own = queries.take(targets)
        by_cell, places, others = _numbered_pairs(own, columns)
        count = len(own.columns)
        joined = Rows(np.array([0, count]), np.arange(count, dtype=np.int32), own.values, count)
        return cls(joined, np.array([0]), by_cell, places.reshape(1, -1), others, own.columns)


@kernel
def count_terms(queries: Rows, targets: Ints, columns: Rows) -> int:
    """The number of common values, over all pairs of a target and a row."""
    terms = 0
    for target in targets:
        for column in queries.columns[queries.starts[target] : queries.starts[target + 1]]:
            terms += columns.starts[column + 1] - columns.starts[column]
    return terms


@kernel
def _numbered_pairs(own: Rows, columns: Rows) -> tuple[Rows, Ints, Ints]:
    """Each own cell's column, with pairs' numbers for rows. Then each pair's two rows."""
    starts = np.zeros(len(own.columns) + 1, np.int64)
    for cell, column in enumerate(own.columns):
        starts[cell + 1] = starts[cell] + columns.starts[column + 1] - columns.starts[column]
    pairs = np.empty(starts[-1], np.int32)
    values = np.empty(starts[-1])
    places = np.empty(starts[-1], np.int64)
    others = np.empty(starts[-1], np.int32)
    numbers = np.empty(columns.width, np.int32)
    met = np.zeros(columns.width // 64 + 1, np.uint64)
    one = np.uint64(1)
    count = 0
    for place in range(len(own.starts) - 1):
        for cell in range(own.starts[place], own.starts[place + 1]):
            source = np.uint64(columns.starts[own.columns[cell]])
            for term in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
                other = np.uint32(columns.columns[source])
                pairs[term] = other
                values[term] = columns.values[source]
                met[other >> np.uint32(6)] |= one << (other & np.uint32(63))
                source += one
        for word in range(len(met)):
            while met[word]:
                row = 64 * word + lowest(met[word])
                met[word] &= met[word] - one
                numbers[row] = count
                places[count] = place
                others[count] = row
                count += 1
        for term in range(starts[own.starts[place]], starts[own.starts[place + 1]]):
            pairs[term] = numbers[np.uint32(pairs[term])]
    return Rows(starts, pairs, values, count), places[:count], others[:count]
