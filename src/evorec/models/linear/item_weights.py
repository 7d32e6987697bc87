"""What the top-N models that score a history through an item × item matrix share."""

from typing import Any

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints
from evorec.core.settings import Probability
from evorec.core.threads import computed_once
from evorec.data import Histories, Ratings, Rows
from evorec.data.products import sparse_product
from evorec.models.base import Model
from evorec.models.reasons import Reason, because_of_items, because_of_weights
from evorec.models.serving import Scores
from evorec.models.strengths import strengths, training_strengths


class ItemWeightsModel(Model):
    """score(u, ·) = x_u·W, where x is 1 for a liked item and less for any other rated one.

    A subclass learns W as `weights`, dense or sparse.
    """

    unliked: Probability = 0.3
    """x for an item that was rated and not liked."""
    disliked: Probability = 0.0
    """x for the lowest ratings, when a history is scored. W is learned with `unliked` for them."""

    def score_histories(self, histories: Histories) -> Scores:
        rows = self._history_rows(histories)
        if sparse.issparse(self.weights):
            return sparse_product(rows, self._weight_rows)
        scores = rows.to_scipy(rows.values.astype(np.float32)) @ self.weights
        return np.where(scores == 0, np.nan, scores)

    def reason(self, history: Histories, item: int) -> Reason | None:
        rows = self._history_rows(history)
        if sparse.issparse(self.weights):
            return because_of_weights(self.ratings, rows, self.weights, item)
        shares = rows.values * self.weights[rows.columns, item]
        return because_of_items(self.ratings, rows.columns, shares)

    def _fit(self, ratings: Ratings) -> None:
        self.weights = self._learned_weights()

    def _learned_weights(self) -> Any:
        raise NotImplementedError

    def _similar(self, items: Ints) -> Scores:
        if sparse.issparse(self.weights):
            rows = self._weight_rows.take(items)
            return rows.with_values(_if_positive(rows.values))
        return _if_positive(self.weights[items])

    @computed_once
    def _weight_rows(self) -> Rows:
        return Rows.from_scipy(self.weights)

    def _history_rows(self, histories: Histories) -> Rows:
        return strengths(histories, self.ratings.scale, self.unliked, self.disliked)

    def _training_rows(self) -> Rows:
        return training_strengths(self.ratings, self.unliked, self.unliked)


def _if_positive(weights: Floats) -> Floats:
    return np.where(weights > 0, weights, np.nan)
