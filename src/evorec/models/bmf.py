"""Biased matrix factorisation through a sigmoid, as MyMediaLite defines it."""

from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.settings import Count, Natural, Positive
from evorec.core.simd import FLOATS, load, store
from evorec.data import Ratings, Rows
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
_MAX_RUN = 16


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
        cuts = _independent_runs(users, items)
        p = self._side(ratings.user_counts, 1, rng)
        q = self._side(ratings.item_counts, _ITEM_PENALTY, rng)

        # The loss is summed user by user, which is kinder to the cache than the shuffled order.
        rows = ratings.by_user
        in_rows = ratings.scale.position(rows.values).astype(np.float32)
        rate, last_loss, sums = self.learning_rate, np.inf, np.empty(len(ratings), np.float32)
        for _ in range(self.epochs):
            _descend(users, items, places, cuts, p, q, offset, np.float32(rate))
            _negated_sums(rows, p, q, offset, sums)
            with np.errstate(over="ignore", invalid="ignore"):
                squares = _squared_misses(in_rows, np.exp(sums, out=sums)).sum(dtype=float)
                loss = TRAINING_SPAN**2 * squares + p.penalty() + q.penalty()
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
def _independent_runs(users: Ints, items: Ints) -> Ints:
    """Where to cut the ratings so that no run holds a user or an item twice."""
    cuts = [0]
    for j in range(len(users)):
        clash = j - cuts[-1] == _MAX_RUN
        for earlier in range(cuts[-1], j):
            clash |= (users[earlier] == users[j]) | (items[earlier] == items[j])
        if clash:
            cuts.append(j)
    cuts.append(len(users))
    return np.array(cuts)


@kernel
def _descend(
    users: Ints,
    items: Ints,
    places: Singles,
    cuts: Ints,
    p: _Side,
    q: _Side,
    offset: np.float32,
    rate: np.float32,
) -> None:
    """One epoch. The steps in a run do not affect each other, so the processor can overlap them."""
    (xs, user_biases, user_penalties), (zs, item_biases, item_penalties) = p, q
    width, one, steps = xs.shape[1], np.float32(1), np.empty(_MAX_RUN, np.float32)
    gain, bias_penalty = np.float32(TRAINING_SPAN**2 * rate), np.float32(_BIAS_PENALTY)
    for run in range(len(cuts) - 1):
        start, size = np.uint64(cuts[run]), np.uint64(cuts[run + 1] - cuts[run])
        for j in range(size):
            u, i = users[start + j], items[start + j]
            product = dot(xs, u * width, zs, i * width, width)
            steps[j] = offset + user_biases[u] + item_biases[i] + product
        for j in range(size):
            s = one / (one + np.exp(-steps[j]))
            steps[j] = gain * (places[start + j] - s) * (s * (one - s))
        for j in range(size):
            u, i, step = users[start + j], items[start + j], steps[j]
            user_decay, item_decay = rate * user_penalties[u], rate * item_penalties[i]
            user_biases[u] += step - bias_penalty * user_decay * user_biases[u]
            item_biases[i] += step - bias_penalty * item_decay * item_biases[i]
            for lane in range(0, width, FLOATS):
                x, z = load(xs, u * width + lane), load(zs, i * width + lane)
                store(xs, u * width + lane, x * (one - user_decay) + z * step)
                store(zs, i * width + lane, z * (one - item_decay) + x * step)


@kernel
def _negated_sums(rows: Rows, p: _Side, q: _Side, offset: np.float32, out: Singles) -> None:
    width = p.vectors.shape[1]
    for u in range(len(p.biases)):
        start, stop = rows.starts[u], rows.starts[u + 1]
        items, sums, own = rows.columns[start:stop], out[start:stop], offset + p.biases[u]
        for j in range(len(items)):
            i = np.uint32(items[j])
            sums[j] = -(own + q.biases[i] + dot(p.vectors, u * width, q.vectors, i * width, width))


@kernel
def _squared_misses(places: Singles, odds: Singles) -> Singles:
    """(place − 1/(1 + odds))², written over the odds."""
    one = np.float32(1)
    for j in range(len(odds)):
        miss = places[j] - one / (one + odds[j])
        odds[j] = miss * miss
    return odds
