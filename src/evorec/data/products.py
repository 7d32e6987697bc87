"""Products of sparse matrices that are mostly filled, and so are built dense."""

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data.rows import Rows


def dense_product(left: sparse.csr_array, right: sparse.csr_array) -> Floats:
    """`(left @ right).toarray()`, less the sparse product, which is most of its cost."""
    first, second = (Rows(m.indptr, m.indices, m.data, m.shape[1]) for m in (left, right))
    return products(first, second, np.arange(first.height))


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
