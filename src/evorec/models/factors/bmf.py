"""Biased matrix factorisation through a sigmoid, as MyMediaLite defines it."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.deadline import check_deadline
from evorec.core.kernels import kernel
from evorec.core.settings import Count, Positive
from evorec.core.simd import FLOATS, aligned_zeros, load, prefetch, sigmoid, splat, store, totals
from evorec.data import Ratings
from evorec.data.rows import grouped
from evorec.data.splits import shuffled_places
from evorec.models.factors.base import (
    TRAINING_SPAN,
    FactorModel,
    frequency_penalties,
    partial_dot,
    random_factors,
)
from evorec.optimize import Range

_BIAS_PENALTY = 0.1
_ITEM_PENALTY = 1.2
_RUN = 2 * FLOATS  # ratings handled together; their rows stay in the nearest cache
_LONGEST_UNROLLED = 4 * FLOATS  # each shorter row length has kernels of its own

# A user's row ends in (b_u, 1, λ_u, 0) and an item's in (1, b_i, 0, λ_i). So the dot product of two
# rows includes both biases, and a step reads nothing but those rows.
_SPARE = 4
_USER_BIAS, _ITEM_BIAS, _USER_LAMBDA, _ITEM_LAMBDA = range(-_SPARE, 0)


class _Cells(NamedTuple):
    """Ratings, as places on the scale. `places` has `FLOATS` more, so that a vector always fits."""

    users: Ints
    items: Ints
    places: Singles
    # A tuple's length is known to the compiler, and loops of a known length are quicker.
    vectors: tuple[int, ...]  # a zero for each vector of a row of factors, or none for a long row

    @classmethod
    def of(cls, users: Ints, items: Ints, places: Floats, width: int) -> "_Cells":
        padded = np.pad(places.astype(np.float32), (0, FLOATS))
        vectors = (0,) * (width // FLOATS) if width <= _LONGEST_UNROLLED else ()
        return cls(users.astype(np.uint32), items.astype(np.uint32), padded, vectors)


class BiasedMF(FactorModel):
    """r̂ = low + span·s, with s = σ(g + b_u + b_i + p·q) and g the logit of the mean's place.

    With c = span·error·s(1 − s), a step is p += rate·(c·q − λ_u·p), likewise q, and
    b += rate·(c − 0.1·λ·b), where λ_u = regularization/√n_u and λ_i = 1.2·regularization/√n_i.
    After each epoch the rate grows by 5% if the loss fell, and halves if it rose (bold driver).
    """

    factors: Count = 40
    """The length of p and q."""
    epochs: Count = 100
    """The number of passes over the ratings."""
    learning_rate: Positive = 0.07
    """The rate of the first epoch."""
    regularization: Positive = 1.0
    """Sets every λ."""

    in_short: ClassVar = "Learns hidden tastes of people and traits of items from the ratings."
    search_space: ClassVar = {"factors": Range(16, 96), "regularization": Range(0.6, 2.0)}

    _FOLD_IN_STEPS: ClassVar[int] = 4

    def _fit(self, ratings: Ratings) -> None:
        rng = np.random.default_rng(self.seed)
        scale = ratings.scale
        rows = ratings.by_user
        offset = np.float32(logit(np.clip(scale.position(rows.values.mean()), 1e-3, 1 - 1e-3)))
        p = random_factors(ratings.user_counts, self.factors, rng, _SPARE)
        q = random_factors(ratings.item_counts, self.factors, rng, _SPARE)
        p[:, _ITEM_BIAS] = q[:, _USER_BIAS] = 1
        p[:, _USER_LAMBDA] = frequency_penalties(ratings.user_counts, self.regularization)
        q[:, _ITEM_LAMBDA] = frequency_penalties(
            ratings.item_counts, _ITEM_PENALTY * self.regularization
        )
        width = p.shape[1]
        order, rounds = _schedule(ratings, self.seed)
        places = scale.position(ratings.values[order])
        shuffled = _Cells.of(ratings.users[order], ratings.items[order], places, width)
        # The loss is summed user by user, which is kinder to the cache than the shuffled order.
        by_user = _Cells.of(rows.rows, rows.columns, scale.position(rows.values), width)

        rate = self.learning_rate
        last_loss = np.inf
        for _ in range(self.epochs):
            check_deadline()
            _descend(shuffled, rounds, p, q, offset, np.float32(rate))
            loss = TRAINING_SPAN**2 * _squared_error(by_user, p, q, offset)
            loss += _penalty(p, _USER_BIAS, _USER_LAMBDA) + _penalty(q, _ITEM_BIAS, _ITEM_LAMBDA)
            if not np.isfinite(loss):
                break
            rate *= 1.05 if loss < last_loss else 0.5 if loss > last_loss else 1
            last_loss = loss
        self._require_convergence(loss / len(ratings))
        used = slice(self.factors)
        self._set_vectors(p[:, used], q[:, used], p[:, _USER_BIAS] + offset, q[:, _ITEM_BIAS])

    def _link(self, products: Floats) -> Floats:
        return self.ratings.scale.low + self.ratings.scale.span * expit(products)

    def _slope(self, products: Floats) -> Floats:
        return self.ratings.scale.span * expit(products) * expit(-products)


def _schedule(ratings: Ratings, seed: int) -> tuple[Ints, Ints]:
    """The shuffled ratings in rounds that hold no user or item twice, and where each round starts.

    Every user and item meets its ratings in the shuffled order, so the result is that of taking
    them one at a time.
    """
    order = np.empty(len(ratings), np.int64)
    order[shuffled_places(ratings, seed)] = np.arange(len(ratings))
    users, items = ratings.users[order], ratings.items[order]
    rounds = _earliest_rounds(users, items, ratings.n_users, ratings.n_items)
    starts, _, order = grouped(rounds, users, order, rounds.max() + 1)
    return order, starts


@kernel
def _earliest_rounds(users: Ints, items: Ints, n_users: int, n_items: int) -> Ints:
    user_free, item_free = np.zeros(n_users, np.int64), np.zeros(n_items, np.int64)
    rounds = np.empty(len(users), np.int64)
    for j in range(len(users)):
        rounds[j] = max(user_free[users[j]], item_free[items[j]])
        user_free[users[j]] = item_free[items[j]] = rounds[j] + 1
    return rounds


@kernel
def _width(cells: _Cells, p: Singles) -> int:
    return FLOATS * len(cells.vectors) if len(cells.vectors) else p.shape[1]


@kernel
def _products(cells: _Cells, start: int, size: int, p: Singles, q: Singles, out: Singles) -> None:
    """A `partial_dot` for each rating of a run."""
    width = _width(cells, p)
    for j in range(size):
        u, i = cells.users[np.uint64(start + j)], cells.items[np.uint64(start + j)]
        store(out, j * FLOATS, partial_dot(p, u * width, q, i * width, width))


@kernel
def _descend(
    cells: _Cells, rounds: Ints, p: Singles, q: Singles, offset: np.float32, rate: np.float32
) -> None:
    """One epoch. The steps in a round do not affect each other, so they are taken side by side."""
    width = _width(cells, p)
    one, ones = np.float32(1), splat(np.float32(1))
    products, steps = aligned_zeros(_RUN * FLOATS, np.float32), aligned_zeros(_RUN, np.float32)
    gain, last = np.float32(TRAINING_SPAN**2 * rate), width - FLOATS
    user_decays, user_moves = _last_lanes(_USER_BIAS, _BIAS_PENALTY), _last_lanes(_USER_BIAS, 1.0)
    item_decays, item_moves = _last_lanes(_ITEM_BIAS, _BIAS_PENALTY), _last_lanes(_ITEM_BIAS, 1.0)
    for turn in range(len(rounds) - 1):
        for start in range(rounds[turn], rounds[turn + 1], _RUN):
            size = min(_RUN, rounds[turn + 1] - start)
            _products(cells, start, size, p, q, products)
            for j in range(0, size, FLOATS):
                s = sigmoid(totals(products, j * FLOATS) + offset)
                store(steps, j, (load(cells.places, start + j) - s) * gain * (s * (ones - s)))
            for j in range(size):
                u, i = cells.users[np.uint64(start + j)], cells.items[np.uint64(start + j)]
                user_decay, item_decay = rate * p[u, _USER_LAMBDA], rate * q[i, _ITEM_LAMBDA]
                x_at, z_at, step = u * width, i * width, steps[j]
                # Large data's rows lie outside the cache, so the next run's are sent for now.
                ahead = np.uint64(min(start + j + _RUN, len(cells.users) - 1))
                x_ahead, z_ahead = cells.users[ahead] * width, cells.items[ahead] * width
                prefetch(p, x_ahead + last)
                prefetch(q, z_ahead + last)
                for lane in range(0, last, FLOATS):
                    prefetch(p, x_ahead + lane)
                    prefetch(q, z_ahead + lane)
                    x, z = load(p, x_at + lane), load(q, z_at + lane)
                    store(p, x_at + lane, x * (one - user_decay) + z * step)
                    store(q, z_at + lane, z * (one - item_decay) + x * step)
                x, z = load(p, x_at + last), load(q, z_at + last)
                store(p, x_at + last, x * (ones - user_decays * user_decay) + z * user_moves * step)
                store(q, z_at + last, z * (ones - item_decays * item_decay) + x * item_moves * step)


@kernel
def _last_lanes(bias: int, weight: float) -> Any:
    """For a row's last vector: 1 at the factors, `weight` at its own bias, and 0 at the rest."""
    lanes = np.ones(FLOATS, np.float32)
    lanes[-_SPARE:] = 0
    lanes[bias] = weight
    return load(lanes, 0)


@kernel
def _squared_error(cells: _Cells, p: Singles, q: Singles, offset: np.float32) -> float:
    """Σ(place − s)² over the ratings."""
    products, squares = aligned_zeros(_RUN * FLOATS, np.float32), aligned_zeros(_RUN, np.float32)
    sums = np.zeros(_RUN)
    for start in range(0, len(cells.users), _RUN):
        size = min(_RUN, len(cells.users) - start)
        _products(cells, start, size, p, q, products)
        for j in range(0, size, FLOATS):
            misses = load(cells.places, start + j) - sigmoid(totals(products, j * FLOATS) + offset)
            store(squares, j, misses * misses)
        for j in range(size):
            sums[j] += squares[j]
    return float(sums.sum())


def _penalty(rows: Singles, bias: int, strength: int) -> float:
    """Σ λ·(‖factors‖² + 0.1·b²), given the columns of b and λ."""
    factors = rows[:, :-_SPARE]
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.einsum("ij,ij->i", factors, factors) + _BIAS_PENALTY * rows[:, bias] ** 2
        return float((rows[:, strength] * squares).sum(dtype=float))
