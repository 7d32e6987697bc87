"""Alternating least squares for implicit feedback."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from evorec.core.arrays import Floats, Ints
from evorec.core.settings import Count, Natural, Positive, Probability
from evorec.core.simd import FLOATS
from evorec.core.threads import computed_once
from evorec.data import Histories, Ratings, Rows
from evorec.models.base import Change, Model
from evorec.models.factors.least_squares import LeastSquares, improve
from evorec.models.factors.retrieval import ItemIndex
from evorec.models.factors.vectors import VECTORS, cosines, grown
from evorec.models.reasons import Reason, because_of_items
from evorec.models.serving import Lists, Rules, Scores, best_scored
from evorec.models.strengths import strengths, training_strengths
from evorec.optimize import Range

_FIRST_SPREAD = 0.1


class ImplicitALS(Model):
    """Minimises Σ c·(x − p·q)² + λ(‖p‖² + ‖q‖²) over all cells, with x = 1 where there is a rating.

    A newcomer's p is the exact solution given every q. An update solves for its users and its
    new items in the same way.
    """

    factors: Count = 32
    """The length of p and q."""
    epochs: Count = 12
    """How often users and items are solved for in turn."""
    regularization: Positive = 25.0
    """λ."""
    confidence: Positive = 3.0
    """c for a liked item. An empty cell has 1."""
    unliked: Probability = 0.15
    """The share of that confidence for an item that was rated and not liked."""
    disliked: Probability = 0.0
    """The same for the lowest ratings. At 0 they count as empty cells."""
    seed: Natural = 0
    """Of the first vectors."""

    in_short: ClassVar = "Hidden tastes, learned from what people did and did not pick."
    search_space: ClassVar = {
        "factors": Range(24, 96),
        "regularization": Range(10.0, 80.0),
        "confidence": Range(1.5, 6.0),
    }
    state: ClassVar = VECTORS

    def search_space_on(self, ratings: Ratings) -> Mapping[str, Any]:
        if ratings.is_very_sparse:
            return {**self.search_space, "confidence": Range(4.0, 60.0)}
        return self.search_space

    def score_histories(self, histories: Histories) -> Scores:
        scores = self._vectors_of(histories) @ self.item_vectors.T
        return np.where(scores == 0, np.nan, scores)

    def reason(self, history: Histories, item: int) -> Reason | None:
        """The score q_i·A⁻¹·Σ c_j·q_j is a sum over the person's items j."""
        items, confidences = self._confidences(history).row(0)
        system = self._for_users.system(items, confidences)
        toward_item = np.linalg.solve(system, self.item_vectors[item])
        shares = confidences * (self.item_vectors[items] @ toward_item)
        return because_of_items(self.ratings, items, shares)

    def _fit(self, ratings: Ratings) -> None:
        by_user = self._training_confidences()
        by_item = by_user.transposed()
        width = -(-self.factors // FLOATS) * FLOATS  # the added columns stay at zero
        users = np.zeros((ratings.n_users, width), np.float32)
        items = np.zeros((ratings.n_items, width), np.float32)
        picked = np.flatnonzero(ratings.item_counts)
        random = np.random.default_rng(self.seed)
        drawn = random.standard_normal((len(picked), self.factors), np.float32)
        items[picked, : self.factors] = _FIRST_SPREAD * drawn
        with threadpool_limits(1, "blas"):
            for _ in range(self.epochs):
                improve(users, by_user, items, self.regularization)
                improve(items, by_item, users, self.regularization)
        self.user_vectors: Any = np.ascontiguousarray(users[:, : self.factors])
        self.item_vectors: Any = np.ascontiguousarray(items[:, : self.factors])

    def _update(self, previous: Self, change: Change) -> None:
        ratings = self.ratings
        if not change.small:
            self._fit(ratings)
            return
        self.user_vectors = grown(previous.user_vectors, ratings.n_users)
        self.item_vectors = grown(previous.item_vectors, ratings.n_items)
        by_user = self._training_confidences()
        for_users = LeastSquares(self.item_vectors, self.regularization)
        self.user_vectors[change.users] = for_users.solutions(by_user.take(change.users))
        new_items = change.items[~self.item_vectors[change.items].any(axis=1)]
        for_items = LeastSquares(self.user_vectors, self.regularization)
        self.item_vectors[new_items] = for_items.solutions(by_user.transposed().take(new_items))

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        def contenders(people: Histories) -> Rows:
            return self._index.best(self._vectors_of(people), n + people.sizes, rules.allowed)

        return best_scored(contenders, histories, n, rules, 1)

    def _vectors_of(self, histories: Histories) -> Floats:
        if histories.stored:
            return self.user_vectors[histories.users]
        solutions = self._for_users.solutions(self._confidences(histories))
        return solutions.astype(self.user_vectors.dtype)

    def _similar(self, items: Ints) -> Scores:
        return cosines(self.item_vectors, items)

    def _confidences(self, histories: Histories) -> Rows:
        rows = strengths(histories, self.ratings.scale, self.unliked, self.disliked)
        return rows.with_values(self.confidence * rows.values)

    def _training_confidences(self) -> Rows:
        rows = training_strengths(self.ratings, self.unliked, self.disliked)
        return rows.with_values(self.confidence * rows.values)

    @computed_once
    def _index(self) -> ItemIndex:
        return ItemIndex(self.item_vectors)

    @computed_once
    def _for_users(self) -> LeastSquares:
        return LeastSquares(self.item_vectors, self.regularization)
