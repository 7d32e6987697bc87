"""Products of sparse matrices: dense where they are mostly filled, and else sparse."""

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data.rows import Rows


def dense_product(left: sparse.csr_array, right: sparse.csr_array) -> Floats:
    """`(left @ right).toarray()`, less the sparse product, which is most of its cost."""
    return products(Rows.from_scipy(left), Rows.from_scipy(right), np.arange(left.shape[0]))


@kernel
def products(left: Rows, right: Rows, targets: Ints) -> Floats:
    """These rows of the matrix product left·right, dense."""
    out = np.zeros((len(targets), right.width))
    starts, columns, values, _ = right
    for place, target in enumerate(targets):
        for cell in range(left.starts[target], left.starts[target + 1]):
            middle, x = left.columns[cell], left.values[cell]
            for j in range(np.uint64(starts[middle]), np.uint64(starts[middle + 1])):
                out[place, np.uint32(columns[j])] += x * values[j]
    return out


def sparse_product(left: Rows, right: Rows) -> Rows:
    """The cells of left·right that are not zero, in no order within a row.

    Time and memory follow the number of terms, and not the width.
    """
    return Rows(*_sparse_product(left, right), right.width)


@kernel
def _sparse_product(left: Rows, right: Rows) -> tuple[Ints, Ints, Floats]:
    starts, columns, values, width = right
    height = len(left.starts) - 1
    terms = np.zeros(height, np.int64)
    room = 1
    for row in range(height):
        for middle in left.columns[left.starts[row] : left.starts[row + 1]]:
            terms[row] += starts[middle + 1] - starts[middle]
        room += min(terms[row], width)
    out_starts = np.zeros(height + 1, np.int64)
    out_columns = np.empty(room, np.int32)
    out_values = np.empty(room)
    sums = np.zeros(width)
    touched = np.empty(width, np.int32)
    size = 0
    for row in range(height):
        cells = range(left.starts[row], left.starts[row + 1])
        # The sums are collected by the shorter way: along the row, or where they were touched.
        if terms[row] >= width // 2:
            for cell in cells:
                middle = left.columns[cell]
                factor = left.values[cell]
                for j in range(np.uint64(starts[middle]), np.uint64(starts[middle + 1])):
                    sums[np.uint32(columns[j])] += factor * values[j]
            for column in range(width):
                size = _collect(sums, column, out_columns, out_values, size)
        else:
            count = 0
            for cell in cells:
                middle = left.columns[cell]
                factor = left.values[cell]
                for j in range(np.uint64(starts[middle]), np.uint64(starts[middle + 1])):
                    earlier = sums[np.uint32(columns[j])]
                    sums[np.uint32(columns[j])] = earlier + factor * values[j]
                    touched[np.uint32(count)] = columns[j]
                    count += earlier == 0
            for column in touched[:count]:
                size = _collect(sums, column, out_columns, out_values, size)
        out_starts[row + 1] = size
    return out_starts, out_columns[:size], out_values[:size]


@kernel
def _collect(sums: Floats, column: int, columns: Ints, values: Floats, size: int) -> int:
    """Move a sum to the end of the output, where it stays unless it is zero."""
    value = sums[np.uint32(column)]
    sums[np.uint32(column)] = 0
    columns[np.uint64(size)] = column
    values[np.uint64(size)] = value
    return size + (value != 0)
