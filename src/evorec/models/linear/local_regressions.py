"""EASE for a large catalogue: each item is regressed on its nearest items alone."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.data import Ratings, Rows
from evorec.data.strongest import keep_strongest
from evorec.models.sparse_weights import with_rows
from evorec.similarity.shared import SetCosine

NEIGHBORS = 100

_BLOCK_ITEMS = 256
_BYTES_PER_WEIGHT = 36  # in blocks, stacked, and transposed


class LocalRegressions(NamedTuple):
    """Column j of W is (G_NN + λI)⁻¹·G_Nj, over the k items N nearest to j by cosine.

    The diagonal of G_NN is first divided by 1 − `dropout`.

    With every item in N, this is EASE. G = XᵀX, where `by_item` holds Xᵀ. Or else it holds places,
    and two cells of a user add to G what `closeness` has for the half places between them.
    """

    ratings: Ratings
    by_item: Rows
    k: int
    regularization: float
    dropout: float = 0.0
    shrinkage: float = 0.0
    closeness: Floats = np.empty(0)

    def weights(self) -> sparse.csr_array:
        return self._columns_of(np.arange(self.ratings.n_items)).T.tocsr()

    def updated(self, weights: sparse.csr_array, items: Ints) -> sparse.csr_array:
        """Earlier weights, with these items' columns afresh."""
        return with_rows(weights.T.tocsr(), items, self._columns_of(items)).T.tocsr()

    def _columns_of(self, items: Ints) -> sparse.csr_array:
        """These columns of W, as rows."""
        cosine = SetCosine(self.ratings.by_user, self.shrinkage)
        penalties = float(self.regularization), float(self.dropout)

        def block(part: slice) -> Rows:
            own = items[part]
            nearest = keep_strongest(cosine.of(self.ratings.by_item.take(own), own), self.k)
            weights = _regressions(self.by_item, self.closeness, own, nearest, *penalties)
            return nearest.with_values(weights)

        with threadpool_limits(1, "blas"):
            columns = Rows.stacked(map_blocks(block, len(items), max_rows=_BLOCK_ITEMS))
        # Single precision drops the bits that vary with the BLAS library.
        return columns.to_scipy(columns.values.astype(np.float32))


def memory_for(ratings: Ratings, k: int) -> float:
    return _BYTES_PER_WEIGHT * ratings.n_items * min(k, ratings.n_items)


@kernel
def _regressions(
    by_item: Rows,
    closeness: Floats,
    items: Ints,
    nearest: Rows,
    regularization: float,
    dropout: float,
) -> Floats:
    """The weight of each cell of `nearest`, whose rows belong to `items`."""
    weights = np.empty(len(nearest.columns))
    latest = np.full(by_item.width, -1, np.int32)
    for row, item in enumerate(items):
        first = nearest.starts[row]
        size = nearest.starts[row + 1] - first
        if not size:
            continue
        group = np.append(nearest.columns[first : first + size], np.int32(item))
        gram = _lower_gram(by_item, closeness, group, latest)
        system = gram[:size, :size] + gram[:size, :size].T
        for j in range(size):
            system[j, j] = gram[j, j] / (1 - dropout) + regularization
        for j, weight in enumerate(np.linalg.solve(system, gram[size, :size].copy())):
            weights[first + j] = weight
    return weights


@kernel
def _lower_gram(by_item: Rows, closeness: Floats, group: Ints, latest: Ints) -> Floats:
    """G for these items, on and below the diagonal.

    Each user's cells in the group form a chain, which ends at `latest`. That is −1 between calls.
    """
    links = 0
    for item in group:
        links += by_item.starts[item + 1] - by_item.starts[item]
    members = np.empty(links, np.int32)
    values = np.empty(links)
    earlier = np.empty(links, np.int32)
    gram = np.zeros((len(group), len(group)))
    newest = 0
    for member, item in enumerate(group):
        for cell in range(by_item.starts[item], by_item.starts[item + 1]):
            user = by_item.columns[cell]
            value = by_item.values[cell]
            members[newest] = member
            values[newest] = value
            earlier[newest] = latest[user]
            latest[user] = newest
            link = newest
            newest += 1
            while link >= 0:
                other = values[np.uint32(link)]
                if not len(closeness):
                    gram[member, np.uint32(members[np.uint32(link)])] += value * other
                elif 2 * abs(value - other) < len(closeness):
                    halves = np.uint32(2 * abs(value - other))
                    gram[member, np.uint32(members[np.uint32(link)])] += closeness[halves]
                link = earlier[np.uint32(link)]
    for item in group:
        for user in by_item.columns[by_item.starts[item] : by_item.starts[item + 1]]:
            latest[user] = -1
    return gram
