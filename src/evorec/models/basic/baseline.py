"""The mean, a user's bias and an item's bias."""

from typing import ClassVar

import numpy as np

from evorec.core.arrays import Floats
from evorec.core.settings import Count, NonNegative
from evorec.core.threads import computed_once
from evorec.data import Histories, Pairs
from evorec.models.biases import ITEM_DAMPING, SWEEPS, USER_DAMPING, Biases, fit_biases
from evorec.models.rating_model import EVERY_ITEM, Items, RatingModel
from evorec.optimize import Range


class Baseline(RatingModel):
    """r̂ = μ + b_u + b_i.

    Each sweep sets b_i = Σ(r − μ − b_u)/(item_damping + n_i), and then likewise b_u.
    """

    user_damping: NonNegative = USER_DAMPING
    """Pulls a user's bias toward zero, as this many average ratings would."""
    item_damping: NonNegative = ITEM_DAMPING
    """The same for an item's bias."""
    sweeps: Count = SWEEPS
    """How often the two sets of biases are fitted in turn."""

    in_short: ClassVar = "Each item's average rating, shifted for generous or strict raters."
    search_space: ClassVar = {"user_damping": Range(1.0, 40.0), "item_damping": Range(0.5, 20.0)}
    state: ClassVar = {}

    @computed_once
    def baseline(self) -> Biases:
        return fit_biases(self.ratings, self.user_damping, self.item_damping, self.sweeps)

    def estimate_all(self, histories: Histories, items: Items = EVERY_ITEM) -> Floats:
        biases = self.baseline
        stored = histories.stored
        own = biases.users[histories.users] if stored else biases.fold_in(histories.rated)
        return biases.scale.clip(np.add.outer(biases.mean + own, biases.items[:-1][items]))

    def _estimate(self, pairs: Pairs) -> Floats:
        return self.baseline.estimate(pairs.users, pairs.items)
