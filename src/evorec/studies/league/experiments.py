"""The league's splits, its control, and its finding."""

import numpy as np

from evorec import data
from evorec.core.arrays import Floats
from evorec.core.errors import InputError
from evorec.data import Pairs, Ratings, Split
from evorec.evaluation import standings
from evorec.evaluation.league import League, is_single
from evorec.evaluation.score import Task
from evorec.models import RatingModel

CONTROL = "same rating for all"


class SameRating(RatingModel):
    """Predicts the middle of the scale, so its lists show what popularity alone gives."""

    def _estimate(self, pairs: Pairs) -> Floats:
        return np.full(len(pairs.users), self.ratings.scale.middle)


def splits(name: str, ratings: Ratings, kind: str, test_share: float) -> list[Split]:
    """By `time`, by standard `folds`, or one random `holdout`."""
    if kind == "time":
        return [data.holdout_latest(ratings, test_share)]
    if kind == "folds":
        return data.standard_folds(name, ratings)
    if kind == "holdout":
        return [data.holdout(ratings, test_share)]
    raise InputError(f"The split is time, folds or holdout, not {kind!r}.")


def finding(league: League, task: Task) -> str:
    """The leader, and whether it is clearly ahead of the best single model, in a sentence."""
    scores = standings.pooled_scores(league, task)
    leader = next(iter(scores))
    single = next((name for name in scores if is_single(league.models[name])), leader)
    job = "predicts ratings best" if task == "ratings" else "makes the best lists"
    if single == leader:
        return f"The single model {leader} {job}: no combination is ahead of it."
    gap = abs(scores[leader].headline().mean / scores[single].headline().mean - 1)
    if scores[leader].against(scores[single]).p < 0.05:
        return f"{leader} {job}, {gap:.1%} better than the best single model, {single}."
    return f"{leader} {job}, but is not clearly ahead of the single model {single}."
