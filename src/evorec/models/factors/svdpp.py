"""SVD++: matrix factorisation that also learns from which items a user rated."""

from typing import ClassVar, NamedTuple

import numpy as np

from evorec.core.arrays import Ints, Singles
from evorec.core.deadline import check_deadline
from evorec.core.kernels import kernel
from evorec.core.settings import Count, Positive
from evorec.core.simd import FLOATS, aligned_zeros, load, splat, store, total
from evorec.data import Ratings, Rows
from evorec.models.factors.base import (
    TRAINING_SPAN,
    FactorModel,
    frequency_penalties,
    partial_dot,
    random_factors,
)
from evorec.optimize import Range

_BIAS_RATE = 0.07
_BIAS_PENALTY = 0.005


class Parameters(NamedTuple):
    """What gradient descent changes, and each user's and item's λ."""

    p: Singles
    q: Singles
    y: Singles
    user_biases: Singles
    item_biases: Singles
    user_penalties: Singles
    item_penalties: Singles


class SVDPlusPlus(FactorModel):
    """r̂ = μ + b_u + b_i + q·(p + |N|^−½ Σ y_j), over the items N that the user rated.

    Each of p, q and y has λ = regularization/√count, and b += 0.07·rate·(error − 0.005·λ·b).

    Updating every y for every rating would cost the square of a user's ratings. Instead an epoch
    visits each user `visits` times. A visit reads Σ y once, runs m of the ratings while summing
    G = Σ rate·error·q, and sets y ← a·y + |N|^−½·G·(1 − a)/(m·rate·λ), with a = (1 − rate·λ)^m.
    With a visit for every rating this is the exact form.
    """

    factors: Count = 50
    """The length of p, q and y."""
    epochs: Count = 50
    """The number of passes over the ratings."""
    learning_rate: Positive = 0.01
    """The rate of every step."""
    regularization: Positive = 1.3
    """Sets every λ."""
    visits: Count = 4
    """How often an epoch updates the y of each user's items."""

    in_short: ClassVar = "Hidden tastes, learned from the ratings and from which items were rated."
    search_space: ClassVar = {"epochs": Range(25, 100), "regularization": Range(0.8, 2.2)}

    def start(self, ratings: Ratings) -> tuple[Rows, Ints, Parameters]:
        """Each user's centred ratings in shuffled order, the order of users, and the parameters."""
        rng, rows = np.random.default_rng(self.seed), ratings.by_user
        order = np.argsort(rows.rows + rng.random(len(ratings)))
        centered = (rows.values - rows.values.mean()) * TRAINING_SPAN / ratings.scale.span
        shuffled = rows._replace(
            columns=rows.columns[order].astype(np.uint32), values=centered[order].astype(np.float32)
        )
        users, items = ratings.user_counts, ratings.item_counts
        p, q, y = (random_factors(counts, self.factors, rng) for counts in (users, items, items))
        biases = (np.zeros(len(counts), np.float32) for counts in (users, items))
        penalties = (frequency_penalties(counts, self.regularization) for counts in (users, items))
        return shuffled, rng.permutation(ratings.n_users), Parameters(p, q, y, *biases, *penalties)

    def _fit(self, ratings: Ratings) -> None:
        rows, users, learned = self.start(ratings)
        # Laid out in the order of their visits, the users' rows come from memory in time.
        rows = rows.take(users)
        _reorder_users(learned, users)
        for _ in range(self.epochs):
            check_deadline()
            squares = _epoch(rows, learned, np.float32(self.learning_rate), self.visits)
            self._require_convergence(squares / len(ratings))
        _reorder_users(learned, np.argsort(users))
        norms = 1 / np.sqrt(np.maximum(ratings.user_counts, 1))[:, None]
        p = learned.p + norms * (ratings.by_user.to_scipy() @ learned.y)
        self._require_convergence(0 * (p.sum() + learned.q.sum()))  # NaN from the last steps
        unit, used = ratings.scale.span / TRAINING_SPAN, slice(self.factors)
        user_biases = ratings.by_user.values.mean() + unit * learned.user_biases.astype(float)
        item_biases = unit * learned.item_biases.astype(float)
        self._set_vectors(unit * p[:, used], learned.q[:, used], user_biases, item_biases)


def _reorder_users(learned: Parameters, order: Ints) -> None:
    for array in (learned.p, learned.user_biases, learned.user_penalties):
        array[:] = array[order]


@kernel
def _epoch(rows: Rows, learned: Parameters, rate: np.float32, visits: int) -> float:
    """One pass over the ratings. Returns the sum of the squared errors met on the way."""
    p, q, y, user_biases, item_biases, user_penalties, item_penalties = learned
    width, one, squares = p.shape[1], np.float32(1), 0.0
    bias_rate, bias_penalty = np.float32(_BIAS_RATE * rate), np.float32(_BIAS_PENALTY)
    implicit, whole = aligned_zeros(width, np.float32), aligned_zeros(width, np.float32)
    gradient = aligned_zeros(width, np.float32)
    decays, scratch = rate * item_penalties, np.empty((3, len(q)), np.float32)
    for visit in range(visits):
        for u in range(len(p)):
            first, count = rows.starts[u], rows.starts[u + 1] - rows.starts[u]
            start, stop = first + count * visit // visits, first + count * (visit + 1) // visits
            if start == stop:
                continue
            rated, norm = rows.columns[first : first + count], np.float32(1 / np.sqrt(count))
            for lane in range(0, width, FLOATS):
                sums = splat(np.float32(0))
                for j in rated:
                    sums = sums + load(y, j * width + lane)
                store(implicit, lane, sums * norm)
                store(whole, lane, sums * norm + load(p, u * width + lane))
                store(gradient, lane, splat(np.float32(0)))

            user_keep = one - rate * user_penalties[u]
            for cell in range(start, stop):
                i = rows.columns[cell]
                product = total(partial_dot(whole, 0, q, i * width, width))
                error = rows.values[cell] - user_biases[u] - item_biases[i] - product
                squares += error * error
                user_pull = bias_penalty * user_penalties[u] * user_biases[u]
                item_pull = bias_penalty * item_penalties[i] * item_biases[i]
                user_biases[u] += bias_rate * (error - user_pull)
                item_biases[i] += bias_rate * (error - item_pull)
                step, item_keep = rate * error, one - decays[i]
                for lane in range(0, width, FLOATS):
                    z = load(q, i * width + lane)
                    x = load(p, u * width + lane) * user_keep + z * step
                    store(q, i * width + lane, z * item_keep + load(whole, lane) * step)
                    store(p, u * width + lane, x)
                    store(whole, lane, x + load(implicit, lane))
                    store(gradient, lane, load(gradient, lane) + z * step)
            _update_implicit(y, rated, gradient, decays, stop - start, norm, scratch)
    return squares


@kernel
def _update_implicit(
    y: Singles,
    rated: Ints,
    gradient: Singles,
    decays: Singles,
    m: int,
    norm: np.float32,
    scratch: Singles,
) -> None:
    """Apply m steps to each y at once, as if the gradient had come in m equal parts."""
    width, count = y.shape[1], len(rated)
    # a = k^m and Σ k^t for t < m, by squaring: no cancellation, and the loops vectorise.
    keeps, powers, sums, bit = scratch[0], scratch[1], scratch[2], 1
    for j in range(count):
        keeps[j] = powers[j] = np.float32(1) - decays[rated[j]]
        sums[j] = 1
    while 2 * bit <= m:
        bit *= 2
    while bit > 1:
        bit //= 2
        odd = m & bit != 0
        for j in range(count):
            power, series = powers[j] * powers[j], sums[j] + sums[j] * powers[j]
            powers[j], sums[j] = (power * keeps[j], series + power) if odd else (power, series)
    share = np.float32(norm / m)
    for j in range(count):
        at, keep, gain = rated[j] * width, powers[j], sums[j] * share
        for lane in range(0, width, FLOATS):
            store(y, at + lane, load(y, at + lane) * keep + load(gradient, lane) * gain)
