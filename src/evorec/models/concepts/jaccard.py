"""Jaccard's similarity, for the pairs of people who share an item. Work follows those pairs."""

from collections.abc import Iterator

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data import Ratings, Rows
from evorec.data.products import sparse_product


class Jaccard:
    """|A ∩ B| / |A ∪ B|, where the sets B are the training users' items."""

    def __init__(self, ratings: Ratings) -> None:
        self._owners = ratings.by_item.with_values(np.ones(len(ratings.by_item.columns)))
        self._sizes = ratings.by_user.sizes

    def of(self, people: Rows) -> Rows:
        """These people × the training users."""
        shared = sparse_product(people.with_values(np.ones(len(people.columns))), self._owners)
        _divide_by_unions(shared, people.sizes, self._sizes)
        return shared


def dense_rows(rows: Rows) -> Iterator[Floats]:
    """Each row with its zeros, in one array that the next row overwrites."""
    dense = np.zeros(rows.width)
    cleared = rows.columns[:0]
    for number in range(rows.height):
        columns, values = rows.row(number)
        _replace(dense, cleared, columns, values)
        cleared = columns
        yield dense


@kernel
def _divide_by_unions(shared: Rows, own: Ints, others: Ints) -> None:
    for row in range(len(own)):
        for cell in range(np.uint64(shared.starts[row]), np.uint64(shared.starts[row + 1])):
            both = shared.values[cell]
            shared.values[cell] = both / (own[row] + others[np.uint32(shared.columns[cell])] - both)


@kernel
def _replace(dense: Floats, cleared: Ints, columns: Ints, values: Floats) -> None:
    for column in cleared:
        dense[np.uint32(column)] = 0
    for j, column in enumerate(columns):
        dense[np.uint32(column)] = values[j]
