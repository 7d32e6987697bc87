"""RP3β: a three-step random walk, discounted by popularity."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints, ratio
from evorec.core.settings import Count, NonNegative, Positive
from evorec.core.threads import map_blocks
from evorec.data import Ratings, Rows
from evorec.data.products import sparse_product
from evorec.data.strongest import keep_strongest
from evorec.models.base import Change
from evorec.models.linear.item_weights import ItemWeightsModel
from evorec.models.sparse_weights import affected_items, with_rows
from evorec.models.state import Sparse
from evorec.optimize import Range


class RP3Beta(ItemWeightsModel):
    """W_ij = Σ_u P(i → u)^α·P(u → j)^α / n_j^β, keeping the k largest in each row.

    An update computes the rows of its users' items afresh, and discounts the others anew.
    """

    k: Count = 600
    """The weights kept for each item."""
    alpha: Positive = 0.5
    """The power of each step's probability. Higher values favour short histories."""
    beta: NonNegative = 0.6
    """How much a popular item is discounted."""

    in_short: ClassVar = "Follows links from a person's items to other people and on to theirs."
    search_space: ClassVar = {
        "k": Range(50, 800),
        "alpha": Range(0.3, 1.0),
        "beta": Range(0.4, 0.8),
    }
    state: ClassVar = {"weights": Sparse("items", "items")}

    def search_space_on(self, ratings: Ratings) -> Mapping[str, Any]:
        if ratings.is_very_sparse:
            return {**self.search_space, "alpha": Range(0.35, 0.7), "beta": Range(0.25, 0.5)}
        return self.search_space

    def _learned_weights(self) -> sparse.csr_array:
        return self._walks_from(np.arange(self.ratings.n_items))

    def _update(self, previous: Self, change: Change) -> None:
        items = affected_items(self.ratings, change)
        if items is None:
            self._fit(self.ratings)
            return
        kept = previous.weights.copy()
        kept.data *= (self._discounts()[: kept.shape[1]] / previous._discounts())[kept.indices]
        self.weights = with_rows(kept, items, self._walks_from(items))

    def _walks_from(self, items: Ints) -> sparse.csr_array:
        """These rows of W."""
        strengths = self._training_rows()
        to_items = self._steps(strengths)
        to_items.values[:] *= self._discounts()[to_items.columns]
        to_users = self._steps(strengths.transposed().take(items))

        def block(part: slice) -> Rows:
            walks = sparse_product(to_users.take(np.arange(part.start, part.stop)), to_items)
            walks.values[walks.columns == np.repeat(items[part], walks.sizes)] = 0
            return keep_strongest(walks, self.k)

        return Rows.stacked(map_blocks(block, len(items), max_rows=64)).as_scipy()

    def _discounts(self) -> Floats:
        return np.maximum(self.ratings.item_counts, 1) ** -self.beta

    def _steps(self, rows: Rows) -> Rows:
        totals = np.bincount(rows.rows, rows.values, rows.height)
        return rows.with_values(ratio(rows.values, np.repeat(totals, rows.sizes), 0) ** self.alpha)
