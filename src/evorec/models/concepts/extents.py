"""Extents as a model keeps them: a sparse matrix of concepts × users."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from evorec.core import bitsets
from evorec.core.bitsets import Bitset
from evorec.fca.sets import Sets
from evorec.models.state import Bitsets, Sizes, Sparse

Stored: TypeAlias = sparse.csr_array | Bitset  # files of format 1 hold bitsets


class Extents(Sparse):
    """So many sets of users, each in ascending order."""

    def holds(self, value: Any, sizes: Sizes) -> bool:
        if isinstance(value, np.ndarray):
            return Bitsets(*self.shape).holds(value, sizes)
        return super().holds(value, sizes) and value.has_canonical_format


def as_sets(extents: Stored) -> Sets:
    if isinstance(extents, np.ndarray):
        return Sets.of(map(bitsets.members, extents))
    return Sets.from_scipy(extents)
