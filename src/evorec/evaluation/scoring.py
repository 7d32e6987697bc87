"""The two tasks: predicting held-out ratings, and listing held-out liked items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from evorec import metrics
from evorec.core.errors import InputError
from evorec.core.parallel import parallel_map
from evorec.data import Ratings, Split, sample_users
from evorec.data.splits import held_out_from
from evorec.evaluation.significance import Interval, interval
from evorec.models import Model

Task = Literal["ratings", "lists"]
HEADLINE: dict[Task, str] = {"ratings": "rmse", "lists": "ndcg"}


@dataclass(frozen=True)
class Score:
    """A row for each user, with a `count` and the total of each measure over that many cases.

    A case is a rating, or a list. Totals add up over folds, and users are the independent units.
    `coverage` is the share of the catalogue in the lists.
    """

    task: Task
    by_user: pd.DataFrame
    coverage: float = np.nan

    @classmethod
    def pooled(cls, scores: Sequence["Score"]) -> "Score":
        totals = pd.concat([score.by_user for score in scores]).groupby(level=0, sort=False)
        coverage = float(np.mean([score.coverage for score in scores]))
        return cls(scores[0].task, totals.sum(min_count=1), coverage)

    @property
    def losses(self) -> pd.Series:
        """Each user's total squared error, or minus their total nDCG."""
        return self.by_user["squared"] if self.task == "ratings" else -self.by_user["ndcg"]

    @property
    def loss(self) -> float:
        return float(self.losses.sum() / self.by_user["count"].sum())

    def headline(self) -> Interval:
        """RMSE or nDCG, with its interval over users."""
        mean, low, high, p = interval(self.losses, self.by_user["count"])
        if self.task == "lists":
            return Interval(-mean, -high, -low, p)
        return Interval(*np.sqrt(np.maximum([mean, low, high], 0)).tolist(), p)  # type: ignore[call-arg]

    def against(self, other: "Score") -> Interval:
        """How much lower the loss is than another's on the same users: a paired test."""
        return interval((other.losses - self.losses)[self.by_user.index], self.by_user["count"])

    def summary(self) -> dict[str, float]:
        """The headline measure with its interval, and then the other measures."""
        headline, counts = self.headline(), self.by_user["count"]
        others = self.by_user.drop(columns=["count", "squared", "ndcg"], errors="ignore")
        means = {name: interval(others[name], counts).mean for name in others}
        extra = {"coverage": self.coverage} if self.task == "lists" else {}
        ends = {"low": headline.low, "high": headline.high}
        return {HEADLINE[self.task]: headline.mean, **ends, **means, **extra}


def tasks_for(model: Model, test: Ratings) -> list[Task]:
    """The tasks that this model can be scored on with these held-out ratings."""
    wanted: dict[Task, bool] = {"ratings": model.predicts_ratings, "lists": len(test.liked()) > 0}
    return [task for task in wanted if wanted[task]]


def nothing_liked(test: Ratings) -> str:
    """Why lists cannot be judged."""
    return (
        f"No held-out rating is {test.scale.liked:g} or more, the top quarter of the scale "
        f"{test.scale.low:g} to {test.scale.high:g}, to judge lists by."
    )


def evaluate(
    model: Model, test: Ratings, task: Task, *, n: int = 10, users: int | None = None
) -> Score:
    """Score a fitted model. Lists of length n are made for everyone with a liked held-out item,
    or for a fixed sample of that many `users`, from the whole catalogue less their training items.
    """
    if task not in HEADLINE:
        raise InputError(f"The task is {' or '.join(map(repr, HEADLINE))}, not {task!r}.")
    test = held_out_from(model.ratings, test)
    if task == "ratings":
        scored = scored_ratings(model, test)
        misses = scored["prediction"] - scored["rating"]
        cases = {"count": 1, "squared": misses**2, "mae": misses.abs(), "fallback": ~scored["own"]}
        return Score(task, pd.DataFrame(cases).groupby(scored["user"], sort=False).sum())
    relevant = test.liked() if users is None else sample_users(test.liked(), users)
    if not len(relevant):
        raise InputError(nothing_liked(test))
    lists = model.recommend(relevant.user_ids.labels[relevant.user_counts > 0], n)
    return score_lists(lists, relevant, model.ratings, n)


def cross_validate(model: Model, splits: Sequence[Split], n: int = 10) -> dict[Task, Score]:
    """Fit on each split and pool the scores, for every task that the model can do."""
    folds = parallel_map(
        partial(_fit_and_score, model, n), splits, "Folds" if len(splits) > 1 else None
    )
    scores = {task: [fold[task] for fold in folds if task in fold] for task in HEADLINE}
    if not any(scores.values()):
        raise InputError(nothing_liked(splits[0].test))
    return {task: Score.pooled(scores[task]) for task in scores if scores[task]}


def _fit_and_score(model: Model, n: int, split: Split) -> dict[Task, Score]:
    fitted = model.replace().fit(split.train)
    return {task: evaluate(fitted, split.test, task, n=n) for task in tasks_for(model, split.test)}


def score_lists(lists: pd.DataFrame, relevant: Ratings, train: Ratings, n: int = 10) -> Score:
    """nDCG, recall, novelty and diversity for each user with a relevant item."""
    ndcg = metrics.ndcg(lists, relevant, n)
    by_user = pd.DataFrame({"count": 1, "ndcg": ndcg, "recall": metrics.recall(lists, relevant, n)})
    for values in (metrics.novelty(lists, train), metrics.diversity(lists, train)):
        # The two sets of ratings may write one id as 7 and as "7".
        by_code = values.set_axis(relevant.user_ids.codes(values.index))
        by_user[values.name] = by_code.reindex(np.flatnonzero(relevant.user_counts)).to_numpy()
    return Score("lists", by_user, metrics.catalog_coverage(lists, train))


def scored_ratings(model: Model, test: Ratings) -> pd.DataFrame:
    """The held-out ratings with a `prediction`, and whether it is the model's `own`."""
    frame = test.to_frame()
    predictions = model.predict(frame, fallback=False)
    own = ~np.isnan(predictions)
    predictions[~own] = model.predict(frame[~own])
    return frame.assign(prediction=predictions, own=own)
