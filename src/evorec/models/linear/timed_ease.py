"""EASE on items that people rate at about the same time."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.settings import Positive
from evorec.data import Ratings, Rows
from evorec.models.linear.ease import EASE
from evorec.models.linear.local_regressions import LocalRegressions
from evorec.optimize import Range

_REACH = 5  # beyond this many windows, a pair would weigh under 1%


class TimedEASE(EASE):
    """`EASE` with (XᵀX)_ij replaced by Σ_u exp(−d/window), over the users who rated both.

    d is how many ratings apart i and j lie in u's history. Unlike in `EASE`, a low rating counts
    here as much as a liked one. Ratings of the same moment share a place, so without timestamps
    this is the plain count of users, and `EASE` is the better model. An update takes a user's new
    items as one moment at the end of their history, and moves none of the others.
    """

    window: Positive = 15.0
    """The number of places over which a pair's weight falls to 1/e."""

    in_short: ClassVar = "Like ease, but items picked close together in time count most."
    search_space: ClassVar = {"regularization": Range(50.0, 1000.0), "window": Range(5.0, 60.0)}

    _DENSE_REGULARIZATION: ClassVar[float] = 150.0

    def _regressions(self, k: int) -> LocalRegressions:
        places = _places(self.ratings).transposed()
        penalties = self._regularization, self._dropout
        closeness = self._by_half_places()
        return LocalRegressions(self.ratings, places, k, *penalties, closeness=closeness)

    def _by_half_places(self) -> Floats:
        """A pair's weight for each distance within reach."""
        return np.exp(-np.arange(int(2 * _REACH * self.window) + 1) / (2 * self.window))

    def _gram_rows(self) -> Callable[[Ints], Floats]:
        by_user = _places(self.ratings)
        by_item = by_user.transposed()
        return lambda items: _closeness(by_item, by_user, items, self._by_half_places())

    def _changed_rows(self, previous: Self, users: Ints) -> list[sparse.csr_array]:
        # With s the new items and a the old ones' closeness to them, (a + s)² − a² is what is new.
        before = _places(previous.ratings)
        places = before.to_scipy(before.values)
        places.resize((self.ratings.n_users, self.ratings.n_items))
        closeness = places[users]
        new = self.ratings.by_user.take(users).to_scipy() - closeness.sign()
        firsts = np.pad(before.starts, (0, self.ratings.n_users - before.height), "edge")
        old_counts = np.diff(closeness.indptr)
        new_places = firsts[users] + old_counts + new.sum(axis=1) / 2
        distances = np.repeat(new_places, old_counts) - closeness.data
        closeness.data = np.exp(-distances / self.window)
        return [closeness + new, closeness]


def _places(ratings: Ratings) -> Rows:
    """Each user's items in order of time, with their places in one count over all the users.

    Items of the same moment share their middle place.
    """
    seconds = ratings.pairs.seconds
    seconds = np.zeros(len(ratings)) if seconds is None else np.nan_to_num(seconds)
    order = np.lexsort((ratings.items, seconds, ratings.users))
    new_user = np.diff(ratings.users[order], prepend=-1) != 0
    new_time = np.diff(seconds[order], prepend=0) != 0
    moments = np.cumsum(new_user | new_time)
    places = (np.searchsorted(moments, moments) + np.searchsorted(moments, moments, "right")) / 2
    items = ratings.items[order].astype(np.int32)
    return Rows(ratings.by_user.starts, items, places, ratings.n_items)


@kernel
def _closeness(cells: Rows, histories: Rows, targets: Ints, weights: Floats) -> Floats:
    """Both matrices hold places as values, and each user's history is in order of place."""
    out = np.zeros((len(targets), histories.width))
    reach = (len(weights) - 1) / 2
    for row, target in enumerate(targets):
        for cell in range(cells.starts[target], cells.starts[target + 1]):
            user, place = cells.columns[cell], cells.values[cell]
            start, stop = histories.starts[user], histories.starts[user + 1]
            first = start + np.searchsorted(histories.values[start:stop], place - reach)
            for j in range(first, stop):
                halves = int(2 * abs(histories.values[j] - place))
                if halves >= len(weights):
                    break
                out[row, histories.columns[j]] += weights[halves]
    return out
