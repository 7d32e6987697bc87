"""Our readings of the paper's baselines, and a control. Each scores whether a user has an item."""

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.settings import Count, Natural, NonNegative, Positive
from evorec.core.topk import strongest
from evorec.data import Ratings
from evorec.data.products import dense_product
from evorec.models import Model
from evorec.models.ridge import ridge_by_row
from evorec.similarity import Similarity


class Vote(Model):
    """Σ Jaccard^power over the k nearest users who have the item. With power 0 it counts them."""

    k: Count = 3
    power: NonNegative = 0.0

    def _scores(self, users: Ints) -> Floats:
        rows = self.ratings.by_user
        similarities = Similarity(rows, self.ratings.by_item, "tanimoto").block(users)
        similarities[np.arange(len(users)), users] = np.nan
        nearest = strongest(similarities, self.k)
        nearest.data **= self.power
        return dense_product(nearest, rows.to_scipy())


class PMF(Model):
    """r̂ = p·q with no biases and Gaussian priors, on ratings mapped to 1 to 5, by least squares."""

    factors: Count = 10
    regularization: Positive = 10.0
    sweeps: Count = 10
    seed: Natural = 0

    def _fit(self, ratings: Ratings) -> None:
        by_user, by_item = (
            rows.with_values(1 + 4 * ratings.scale.position(rows.values))
            for rows in (ratings.by_user, ratings.by_item)
        )
        self._q = np.random.default_rng(self.seed).normal(0.3, 0.3, (ratings.n_items, self.factors))
        for _ in range(self.sweeps):
            self._p = ridge_by_row(by_user, self._q, self.regularization)
            self._q = ridge_by_row(by_item, self._p, self.regularization)

    def _scores(self, users: Ints) -> Floats:
        return self._p[users] @ self._q.T


class Audience(Model):
    """The number of users who have the item."""

    def _scores(self, users: Ints) -> Floats:
        return np.tile(self.ratings.item_counts.astype(np.float64), (len(users), 1))
