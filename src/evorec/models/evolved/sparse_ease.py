"""EASE's regressions on the nearest items, scored through a member's weights for a history."""

from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from evorec.core.settings import Count, NonNegative, Positive
from evorec.data import Ratings
from evorec.models.base import Change
from evorec.models.evolved.member import Member
from evorec.models.evolved.weighted import WeightsMember
from evorec.models.linear.local_regressions import NEIGHBORS, LocalRegressions, memory_for


class SparseEASE(WeightsMember):
    """Column j of W minimises ‖X_j − X_N·w‖² + λ‖w‖², over the k items N nearest to j by cosine.

    X says who has what, and a score is Σ_i x_i·W_ij. With every item in N, this is EASE. An update
    computes the columns of its events' items afresh.
    """

    k: Count = NEIGHBORS
    """The items that each item is regressed on."""
    regularization: Positive = 60.0
    """λ."""
    shrinkage: NonNegative = 20.0
    """Added to the cosine's divisor, which keeps rare items out of N."""

    in_short: ClassVar = "Like ease, but each item is explained only by the items most like it."
    serving_settings: ClassVar = Member.serving_settings | {"memory", *Member.search_space}

    def memory_needed(self, ratings: Ratings) -> float:
        return memory_for(ratings, self.k)

    def _learned_weights(self) -> sparse.csr_array:
        return self._regressions().weights()

    def _update(self, previous: Self, change: Change) -> None:
        if change.small:
            self.weights = self._regressions().updated(previous.weights, change.items)
        else:
            self._fit(self.ratings)

    def _regressions(self) -> LocalRegressions:
        ratings = self.ratings
        has = ratings.by_item.with_values(np.ones(len(ratings)))
        return LocalRegressions(ratings, has, self.k, self.regularization, shrinkage=self.shrinkage)
