"""What the models that predict from a user vector and an item vector share."""

from typing import Any, ClassVar

import numpy as np

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.errors import DivergenceError
from evorec.core.kernels import kernel
from evorec.core.settings import Natural
from evorec.core.simd import FLOATS, aligned_zeros, load, splat
from evorec.core.threads import computed_once
from evorec.data import Histories, Pairs
from evorec.models.base import Change
from evorec.models.factors.fold_in import FoldIn
from evorec.models.factors.vectors import VECTORS, cosines, grown
from evorec.models.rating_model import EVERY_ITEM, Items, RatingModel
from evorec.models.serving import Scores

# Gradient descent sees every scale stretched to the span of 1 to 5, so one set of rates suits all.
TRAINING_SPAN = 4.0
_NOISE_SHARE = 0.5  # about the share of the ratings' variance that no model explains


class FactorModel(RatingModel):
    """r̂ = link(x_u · z_i), where `user_vectors` and `item_vectors` hold the biases too.

    A newcomer's vector is found by `FoldIn`, and so are those of an update's users and new items.
    """

    seed: Natural = 0
    """Of the first vectors, and of every later draw."""

    state: ClassVar = VECTORS

    _FOLD_IN_STEPS: ClassVar[int] = 1

    def estimate_all(self, histories: Histories, items: Items = EVERY_ITEM) -> Floats:
        if histories.stored:
            vectors = self.user_vectors[histories.users]
        else:
            vectors = self._for_users.vectors(histories.rated)
        return self.ratings.scale.clip(self._link(vectors @ self.item_vectors[items].T))

    def _estimate(self, pairs: Pairs) -> Floats:
        products = _products(self.user_vectors, self.item_vectors, pairs.users, pairs.items)
        return self._link(products)

    def _update(self, previous: Any, change: Change) -> None:
        ratings = self.ratings
        if not change.small:
            self._fit(ratings)
            return
        trained = previous.ratings
        is_new = np.pad(trained.item_counts, (0, ratings.n_items - trained.n_items)) == 0
        trained_items = previous.item_vectors[trained.item_counts > 0]
        self.user_vectors = grown(previous.user_vectors, ratings.n_users)
        self.item_vectors = grown(previous.item_vectors, ratings.n_items)
        self.item_vectors[is_new] = trained_items.mean(axis=0)
        for_users = self._fold_in(previous.user_vectors[trained.user_counts > 0], self.item_vectors)
        self.user_vectors[change.users] = for_users.vectors(ratings.by_user.take(change.users))
        new_items = change.items[is_new[change.items]]
        for_items = self._fold_in(trained_items, self.user_vectors)
        self.item_vectors[new_items] = for_items.vectors(ratings.by_item.take(new_items))

    def _similar(self, items: Ints) -> Scores:
        return cosines(self.item_vectors[:, :-2], items)

    @computed_once
    def _for_users(self) -> FoldIn:
        return self._fold_in(self.user_vectors[self.ratings.user_counts > 0], self.item_vectors)

    def _fold_in(self, trained: Floats, others: Floats) -> FoldIn:
        noise = _NOISE_SHARE * (float(self.ratings.values.var()) or 1.0)
        return FoldIn(trained, others, self._link, self._slope, noise, self._FOLD_IN_STEPS)

    def _set_vectors(self, p: Any, q: Any, user_biases: Any, item_biases: Any) -> None:
        self.user_vectors = np.column_stack((p, user_biases, np.ones(len(p))))
        self.item_vectors = np.column_stack((q, np.ones(len(q)), item_biases))

    def _link(self, products: Floats) -> Floats:
        return products

    def _slope(self, products: Floats) -> Floats:
        """The link's derivative."""
        return np.ones(len(products))

    def _require_convergence(self, mean_loss: float) -> None:
        """Refuse a training loss per rating that is worse than the worst prediction's."""
        if not mean_loss <= TRAINING_SPAN**2:
            raise DivergenceError(
                f"Training {type(self).__name__} diverged. Lower learning_rate or regularization."
            )


def random_factors(counts: Ints, factors: int, rng: np.random.Generator, spare: int = 0) -> Singles:
    """N(0, 0.1²) for rows with ratings, then `spare` zeros, and more up to whole vectors."""
    width = -(-(factors + spare) // FLOATS) * FLOATS
    matrix = aligned_zeros(len(counts) * width, np.float32).reshape(len(counts), width)
    matrix[counts > 0, :factors] = rng.normal(0, 0.1, (np.count_nonzero(counts), factors))
    return matrix


def frequency_penalties(counts: Ints, strength: float) -> Singles:
    """λ = strength/√count, and 0 where there are no ratings."""
    return (strength * (counts > 0) / np.sqrt(np.maximum(counts, 1))).astype(np.float32)


@kernel
def partial_dot(first: Singles, first_at: int, second: Singles, second_at: int, width: int) -> Any:
    """A vector whose lanes add up to the dot product of two padded rows, at flat positions."""
    sums = splat(np.float32(0))
    for lane in range(0, width, FLOATS):
        sums = sums + load(first, first_at + lane) * load(second, second_at + lane)
    return sums


@kernel
def _products(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    out = np.empty(len(rows))
    for pair in range(len(rows)):
        x, z, product = left[rows[pair]], right[columns[pair]], 0.0
        for factor in range(len(x)):
            product += x[factor] * z[factor]
        out[pair] = product
    return out
