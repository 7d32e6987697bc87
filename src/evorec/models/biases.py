"""The baseline estimate that every rating model falls back on."""

from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints, ratio
from evorec.data import Ratings, Scale


class Biases(NamedTuple):
    """b = μ + b_u + b_i, clipped to the scale. The code −1, for an unknown id, has no bias."""

    mean: float
    users: Floats
    items: Floats
    scale: Scale

    def estimate(self, users: Ints, items: Ints) -> Floats:
        return self.scale.clip(self.mean + self.users[users] + self.items[items])


def fit_biases(
    ratings: Ratings, user_damping: float = 12, item_damping: float = 1, sweeps: int = 10
) -> Biases:
    """Alternate b_i = Σ(r − μ − b_u)/(item_damping + n_i) and the same for b_u, items first."""
    rows = ratings.by_user
    mean = float(rows.values.mean())
    rated, deviations = rows.to_scipy(), rows.to_scipy(rows.values - mean)
    user_totals, item_totals = deviations.sum(axis=1), deviations.sum(axis=0)
    users, items, raters = np.zeros(ratings.n_users), np.zeros(ratings.n_items), rated.T
    for _ in range(sweeps):
        items = ratio(item_totals - raters @ users, item_damping + ratings.item_counts, 0)
        users = ratio(user_totals - rated @ items, user_damping + ratings.user_counts, 0)
    return Biases(mean, np.append(users, 0), np.append(items, 0), ratings.scale)
