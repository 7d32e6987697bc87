"""A sparse matrix as plain arrays, for kernels."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evorec.core.arrays import Floats, Ints, offsets
from evorec.core.kernels import kernel

Values = TypeVar("Values", bound=NDArray[Any])


class Rows(NamedTuple):
    """Row r has `columns[starts[r]:starts[r + 1]]` and their `values`. Ratings' columns ascend.

    Unlike in a SciPy matrix, a value of zero stays a value: zero is a real rating.
    """

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def from_cells(cls, rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Self:
        """From distinct (row, column) cells in any order."""
        return cls(*_sorted(rows, columns, values, *shape), shape[1])

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array) -> Self:
        starts = matrix.indptr.astype(np.int64, copy=False)
        # SciPy may sort a matrix in place, so columns and values are both shared, or neither is.
        copy = matrix.indices.dtype != np.int32 or matrix.data.dtype != np.float64
        columns = matrix.indices.astype(np.int32, copy=copy)
        return cls(starts, columns, matrix.data.astype(np.float64, copy=copy), matrix.shape[1])

    @classmethod
    def stacked(cls, blocks: Sequence[Self]) -> Self:
        """The rows of one matrix after those of another."""
        starts = offsets(np.concatenate([block.sizes for block in blocks]))
        columns = np.concatenate([block.columns for block in blocks])
        values = np.concatenate([block.values for block in blocks])
        return cls(starts, columns, values, blocks[0].width)

    def transposed(self) -> Self:
        """A row for each column."""
        return type(self)(*_transposed(*self), self.height)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Ints:
        """The number of cells in each row."""
        return np.diff(self.starts)

    @property
    def rows(self) -> Ints:
        """The row of each cell."""
        return np.repeat(np.arange(self.height), self.sizes)

    def cells(self, rows: Ints) -> tuple[Ints, Ints]:
        """For every cell of these rows: its row's place in `rows`, and its own position."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        place = np.repeat(np.arange(len(rows)), sizes)
        return place, np.arange(len(place)) + (self.starts[rows] - offsets(sizes)[:-1])[place]

    def row(self, row: int) -> tuple[Ints, Floats]:
        """One row's columns and values."""
        cells = slice(self.starts[row], self.starts[row + 1])
        return self.columns[cells], self.values[cells]

    def take(self, rows: Ints) -> Self:
        """A matrix of these rows."""
        cells = self.cells(rows)[1]
        starts = offsets(self.starts[rows + 1] - self.starts[rows])
        return type(self)(starts, self.columns[cells], self.values[cells], self.width)

    def with_values(self, values: Floats) -> Self:
        return self._replace(values=values)

    def to_dense(self, absent: float = 0.0) -> Floats:
        table = np.full((self.height, self.width), absent)
        table[self.rows, self.columns] = self.values
        return table

    def to_scipy(self, values: NDArray[Any] | None = None) -> sparse.csr_array:
        """A SciPy matrix with `values` in the cells, or ones."""
        data = np.ones(len(self.columns)) if values is None else values
        return sparse.csr_array((data, self.columns, self.starts), (self.height, self.width))

    def as_scipy(self) -> sparse.csr_array:
        """These very columns and values as a SciPy matrix, with no copy."""
        starts = self.starts.astype(sparse.get_index_dtype(maxval=len(self.columns)))
        return sparse.csr_array((self.values, self.columns, starts), (self.height, self.width))


@kernel
def grouped(rows: Ints, columns: Ints, values: Values, height: int) -> tuple[Ints, Ints, Values]:
    """A counting sort by row, which keeps each row's cells in their given order.

    Gives where each row starts, and the cells' columns and values.
    """
    starts = np.zeros(height + 1, np.int64)
    for row in rows:
        starts[np.uint32(row + 1)] += 1
    starts = np.cumsum(starts)
    ends = starts.copy()
    moved_columns, moved_values = np.empty(len(rows), np.int32), np.empty_like(values)
    for cell in range(len(rows)):
        row = np.uint32(rows[cell])
        place = np.uint64(ends[row])
        moved_columns[place], moved_values[place] = columns[cell], values[cell]
        ends[row] += 1
    return starts, moved_columns, moved_values


@kernel
def _sorted(
    rows: Ints, columns: Ints, values: Floats, height: int, width: int
) -> tuple[Ints, Ints, Floats]:
    return _transposed(*grouped(columns, rows, values, width), height)


@kernel
def _transposed(
    starts: Ints, columns: Ints, values: Floats, width: int
) -> tuple[Ints, Ints, Floats]:
    rows = np.empty(len(columns), np.int32)
    for row in range(len(starts) - 1):
        rows[starts[row] : starts[row + 1]] = row
    return grouped(columns, rows, values, width)
