"""A least-squares blend of rating models."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Floats
from evorec.core.settings import Positive, Share
from evorec.core.threads import computed_once
from evorec.data import Histories, Pairs, Ratings
from evorec.models.ensembles.base import Ensemble, Members, member_count
from evorec.models.ensembles.sittings import SPANS, SittingEffects
from evorec.models.rating_model import EVERY_ITEM, Items, RatingModel
from evorec.models.ridge import ridge
from evorec.models.state import Array, Either, Fitted

_TIMED_FEATURES = 4 * len(SPANS)  # two residuals, the activity, and the activity times the level


class Blend(Ensemble, RatingModel):
    """The first member's prediction, plus a ridge regression of its error on:

    - how far each other member's prediction lies from it, and how far it lies from the mean;
    - where the ratings and the pair have timestamps, the user's `SittingEffects` at that moment.
    """

    members: Members = ("bayesian-fm", "svdpp", "item-knn", "user-knn")
    validation: Share = 0.1
    penalty: Positive = 10.0
    """Keeps the blend close to its first member where validation ratings are few."""
    hindsight: bool = False
    """Whether the user's ratings from after a pair's time count too. That fills gaps in an old
    table well, and says nothing about predicting."""

    in_short: ClassVar = "A weighted mix of several models' predicted ratings."
    needs_ratings: ClassVar[bool] = True
    state: ClassVar = {
        "fitted": Fitted(member_count),
        "untimed_coefficients": Array(lambda blend: member_count(blend) + 1),
        "timed_coefficients": Either(
            Array(0), Array(lambda blend: member_count(blend) + 1 + _TIMED_FEATURES)
        ),
    }

    @property
    def weights(self) -> pd.Series:
        """Each member's weight, for pairs with no timestamp."""
        level, *others = self.untimed_coefficients[1:]
        return pd.Series([1 + level - sum(others), *others], self.member_names, name="weight")

    @property
    def reads_times(self) -> bool:
        """Whether a prediction depends on the pair's timestamp."""
        return len(self.timed_coefficients) > 0

    def _combine(self, members: Sequence[RatingModel], held: Ratings) -> None:
        inputs = _Inputs(members, self.hindsight)
        pairs = held.pairs
        known = (inputs.ratings.user_counts[pairs.users] > 0) & (
            inputs.ratings.item_counts[pairs.items] > 0
        )
        pairs = pairs.subset(known)
        lead, features = inputs.features(pairs)
        errors = (held.values[known] - lead) / inputs.unit
        timed = inputs.timed(pairs)
        self.untimed_coefficients = ridge(features, errors, self.penalty)
        self.timed_coefficients = np.zeros(0)
        if timed.any():
            features = inputs.with_sittings(features[timed], pairs.subset(timed))
            self.timed_coefficients = ridge(features, errors[timed], self.penalty)

    @computed_once
    def _inputs(self) -> "_Inputs":
        return _Inputs(self.fitted, self.hindsight)

    def _estimate(self, pairs: Pairs) -> Floats:
        inputs = self._inputs
        lead, features = inputs.features(pairs)
        errors = features @ self.untimed_coefficients
        timed = inputs.timed(pairs)
        if len(self.timed_coefficients) and timed.any():
            errors[timed] = (
                inputs.with_sittings(features[timed], pairs.subset(timed)) @ self.timed_coefficients
            )
        return lead + inputs.unit * errors

    def estimate_all(self, histories: Histories, items: Items = EVERY_ITEM) -> Floats:
        # Neighbours' predictions for a whole catalogue are slow, and add nothing to a list.
        return self._inputs.lead.estimate_all(histories, items)


class _Inputs:
    """The regression's features from fitted members, in units of the ratings' spread."""

    def __init__(self, members: Sequence[RatingModel], hindsight: bool) -> None:
        self._hindsight = hindsight
        self.lead, *self._others = members
        self.ratings = self.lead.ratings
        self.unit = float(self.ratings.by_user.values.std()) or 1.0

    def features(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """The first member's predictions, and the features that need no time."""
        lead = self.lead.estimate(pairs)
        level = lead - self.lead.baseline.mean
        gaps = [member.estimate(pairs) - lead for member in self._others]
        return lead, np.column_stack((np.full(len(lead), self.unit), level, *gaps)) / self.unit

    def timed(self, pairs: Pairs) -> Bools:
        if pairs.seconds is None or self.ratings.timestamps is None:
            return np.zeros(len(pairs.users), bool)
        return ~np.isnan(pairs.seconds)

    def with_sittings(self, features: Floats, pairs: Pairs) -> Floats:
        residuals, activity = self._sittings.at(pairs)
        return np.hstack((features, residuals, activity, activity * features[:, [1]]))

    @computed_once
    def _sittings(self) -> SittingEffects:
        ratings = self.ratings
        estimates = (self.lead.estimate(ratings.pairs), ratings.user_means[ratings.users])
        residuals = [(ratings.values - estimate) / self.unit for estimate in estimates]
        return SittingEffects(ratings, residuals, self._hindsight)
