"""Biased matrix factorisation through a sigmoid, as MyMediaLite defines it."""

from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.settings import Count, Natural, Positive
from evorec.core.simd import FLOATS, load, store
from evorec.data import Ratings
from evorec.data.splits import shuffled_places
from evorec.models.factors import (
    TRAINING_SPAN,
    FactorModel,
    Singles,
    dot,
    frequency_penalties,
    random_factors,
)
from evorec.optimize import Range

_BIAS_PENALTY = 0.1
_ITEM_PENALTY = 1.2


class _Side(NamedTuple):
    """The users' or the items' parameters, and their λ."""

    vectors: Singles
    biases: Singles
    penalties: Singles

    def penalty(self) -> float:
        squares = np.einsum("ij,ij->i", self.vectors, self.vectors)
        return float((self.penalties * (squares + _BIAS_PENALTY * self.biases**2)).sum(dtype=float))


class BiasedMF(FactorModel):
    """r̂ = low + span·s, with s = σ(g + b_u + b_i + p·q) and g the logit of the mean's place.

    With c = span·error·s(1 − s), a step is p += rate·(c·q − λ_u·p), likewise q, and
    b += rate·(c − 0.1·λ·b), where λ_u = regularization/√n_u and λ_i = 1.2·regularization/√n_i.
    After each epoch the rate grows by 5% if the loss fell, and halves if it rose (bold driver).
    """

    factors: Count = 40
    epochs: Count = 100
    learning_rate: Positive = 0.07
    regularization: Positive = 1.0
    seed: Natural = 0

    search_space: ClassVar = {"factors": Range(16, 96), "regularization": Range(0.6, 2.0)}

    def _fit(self, ratings: Ratings) -> None:
        rng, order = np.random.default_rng(self.seed), np.empty(len(ratings), np.int64)
        order[shuffled_places(ratings, self.seed)] = np.arange(len(ratings))
        users, items = (codes[order].astype(np.uint32) for codes in ratings.pairs[:2])
        places = ratings.scale.position(ratings.values[order]).astype(np.float32)
        offset = np.float32(logit(np.clip(places.mean(dtype=float), 1e-3, 1 - 1e-3)))
        p = self._side(ratings.user_counts, 1, rng)
        q = self._side(ratings.item_counts, _ITEM_PENALTY, rng)

        rate, last_loss, sums = self.learning_rate, np.inf, np.empty(len(ratings), np.float32)
        for _ in range(self.epochs):
            _descend(users, items, places, p, q, offset, np.float32(rate))
            _negated_sums(users, items, p, q, offset, sums)
            with np.errstate(over="ignore", invalid="ignore"):
                misses = places - 1 / (1 + np.exp(sums))
                loss = TRAINING_SPAN**2 * (misses**2).sum(dtype=float) + p.penalty() + q.penalty()
            if not np.isfinite(loss):
                break
            rate *= 1.05 if loss < last_loss else 0.5 if loss > last_loss else 1
            last_loss = loss
        self._require_convergence(loss / len(ratings))
        used = slice(self.factors)
        self._set_vectors(p.vectors[:, used], q.vectors[:, used], p.biases + offset, q.biases)

    def _side(self, counts: Ints, penalty: float, rng: np.random.Generator) -> _Side:
        return _Side(
            random_factors(counts, self.factors, rng),
            np.zeros(len(counts), np.float32),
            frequency_penalties(counts, penalty * self.regularization),
        )

    def _link(self, products: Floats) -> Floats:
        return self.ratings.scale.low + self.ratings.scale.span * expit(products)


@kernel
def _descend(
    users: Ints,
    items: Ints,
    places: Singles,
    p: _Side,
    q: _Side,
    offset: np.float32,
    rate: np.float32,
) -> None:
    width, one = p.vectors.shape[1], np.float32(1)
    gain, bias_penalty = np.float32(TRAINING_SPAN**2 * rate), np.float32(_BIAS_PENALTY)
    for j in range(len(places)):
        u, i = users[j], items[j]
        product = dot(p.vectors, u * width, q.vectors, i * width, width)
        s = one / (one + np.exp(-(offset + p.biases[u] + q.biases[i] + product)))
        step = gain * (places[j] - s) * (s * (one - s))
        user_decay, item_decay = rate * p.penalties[u], rate * q.penalties[i]
        p.biases[u] += step - bias_penalty * user_decay * p.biases[u]
        q.biases[i] += step - bias_penalty * item_decay * q.biases[i]
        for lane in range(0, width, FLOATS):
            x, z = load(p.vectors, u * width + lane), load(q.vectors, i * width + lane)
            store(p.vectors, u * width + lane, x * (one - user_decay) + z * step)
            store(q.vectors, i * width + lane, z * (one - item_decay) + x * step)


@kernel
def _negated_sums(
    users: Ints, items: Ints, p: _Side, q: _Side, offset: np.float32, out: Singles
) -> None:
    width = p.vectors.shape[1]
    for j in range(len(out)):
        u, i = users[j], items[j]
        product = dot(p.vectors, u * width, q.vectors, i * width, width)
        out[j] = -(offset + p.biases[u] + q.biases[i] + product)
