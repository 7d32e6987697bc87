"""The best algorithm for each user."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from evorec import metrics
from evorec.core.arrays import Floats, Ints
from evorec.data import Histories, Pairs, Ratings
from evorec.models.base import Change
from evorec.models.ensembles.base import Ensemble, Members, member_count
from evorec.models.rating_model import EVERY_ITEM, Items, RatingModel
from evorec.models.reasons import Reason
from evorec.models.serving import Lists, Rules, Scores, dense_scores
from evorec.models.state import Codes, Fitted

Criterion = Literal["nrmse", "half-life"]


class PerUser(Ensemble, RatingModel):
    """Each user gets the member with the best `criterion` on their own validation ratings.

    Ties go to the first member listed. A user with no validation rating gets the overall best.
    """

    members: Members = ("svdpp", "bmf")
    criterion: Criterion = "nrmse"
    """What makes a member a user's best."""

    in_short: ClassVar = "Gives each person the model that has predicted them best."
    needs_ratings: ClassVar[bool] = True
    state: ClassVar = {
        "fitted": Fitted(member_count),
        "chosen": Codes("users", below=member_count),
        "overall": Codes(below=member_count),
    }

    @property
    def choices(self) -> pd.Series:
        """The name of each user's member."""
        names = pd.Series(np.array(self.member_names)[self.chosen], self.ratings.user_ids.labels)
        return names[self.ratings.user_counts > 0].rename_axis("user").rename("member")

    def estimate_all(self, histories: Histories, items: Items = EVERY_ITEM) -> Floats:
        estimates = np.empty((len(histories), histories.width))[:, items]
        for member, own in self._by_member(histories.users):
            estimates[own] = member.estimate_all(histories.take(own), items)
        return estimates

    def score_histories(self, histories: Histories) -> Scores:
        scores = np.empty((len(histories), histories.width))
        for member, own in self._by_member(histories.users):
            scores[own] = dense_scores(member, histories.take(own))
        return scores

    def reason(self, history: Histories, item: int) -> Reason | None:
        ((member, _),) = self._by_member(history.users)
        return member.reason(history, item)

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        lists = Lists.empty(len(histories), n)
        for member, own in self._by_member(histories.users):
            lists.items[own], lists.scores[own] = member._lists(histories.take(own), n, rules)
        return lists

    def _combine(self, members: Sequence[RatingModel], held: Ratings) -> None:
        predictions = np.column_stack([member.estimate(held.pairs) for member in members])
        by_user, overall = member_losses(predictions, held, self.criterion)
        self.chosen = choose(by_user, overall)
        self.overall = int(overall.argmin())

    def _update(self, previous: Self, change: Change) -> None:
        super()._update(previous, change)
        newcomers = self.ratings.n_users - len(self.chosen)
        self.chosen = np.append(self.chosen, np.full(newcomers, self.overall))

    def _estimate(self, pairs: Pairs) -> Floats:
        estimates = np.empty(len(pairs.users))
        for member, own in self._by_member(pairs.users):
            estimates[own] = member.estimate(pairs.subset(own), fallback=False)
        return estimates

    def _by_member(self, users: Ints) -> list[tuple[RatingModel, Ints]]:
        """Each member in use, with the positions of its users. −1 is a newcomer."""
        chosen = np.where(users >= 0, self.chosen[users], self.overall)
        return [(self.fitted[m], np.flatnonzero(chosen == m)) for m in np.unique(chosen)]


def member_losses(
    predictions: Floats, held: Ratings, criterion: Criterion
) -> tuple[Floats, Floats]:
    """For each column of predictions: every user's loss (NaN with no rating), and the overall one.

    The loss is NRMSE, or minus the half-life utility above the middle of the scale.
    """
    by_user, overall = np.full((held.n_users, predictions.shape[1]), np.nan), []
    for member, column in enumerate(predictions.T):
        scored = pd.DataFrame({"user": held.users, "rating": held.values, "prediction": column})
        if criterion == "nrmse":
            losses = metrics.nrmse(scored, held.scale)
            overall.append(metrics.pooled(metrics.nrmse, scored, held.scale))
        else:
            losses = -metrics.half_life(scored, held.scale.middle).fillna(0)
            overall.append(-metrics.pooled_half_life(scored, held.scale.middle))
        by_user[losses.index, member] = losses
    return by_user, np.nan_to_num(overall)


def choose(by_user: Floats, overall: Floats) -> Ints:
    """Each user's best member. Rounding lets equal losses tie, however they were summed."""
    return np.where(np.isnan(by_user), overall, by_user).round(12).argmin(axis=1)
