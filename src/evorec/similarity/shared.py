"""The cosine of two vectors or sets, for the pairs that share anything. Work follows those."""

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data import Rows
from evorec.data.products import sparse_product


class Cosine:
    """a·b / (‖a‖·‖b‖ + shrinkage), where the vectors b are the columns of `members`."""

    def __init__(self, members: Rows, shrinkage: float = 0.0) -> None:
        self._members = self._weighted(members)
        squares = np.bincount(members.columns, self._members.values**2, members.width)
        self._norms = np.sqrt(squares)
        self._shrinkage = float(shrinkage)

    def of(self, rows: Rows, skipped: Ints) -> Rows:
        """Each of these rows against every b, with 0 at its own `skipped` one."""
        rows = self._weighted(rows)
        shared = sparse_product(rows, self._members)
        norms = np.sqrt(np.bincount(rows.rows, rows.values**2, rows.height))
        _to_cosines(shared, norms, self._norms, self._shrinkage, skipped)
        return shared

    def _weighted(self, rows: Rows) -> Rows:
        return rows


class SetCosine(Cosine):
    """|A ∩ B| / (√(|A|·|B|) + shrinkage): every cell counts as 1, whatever its value."""

    def _weighted(self, rows: Rows) -> Rows:
        return rows.with_values(np.ones(len(rows.columns)))


@kernel
def _to_cosines(shared: Rows, own: Floats, others: Floats, shrinkage: float, skipped: Ints) -> None:
    for row in range(len(own)):
        for cell in range(np.uint64(shared.starts[row]), np.uint64(shared.starts[row + 1])):
            other = shared.columns[cell]
            divisor = own[row] * others[np.uint32(other)] + shrinkage
            shared.values[cell] *= (other != skipped[row]) / divisor
