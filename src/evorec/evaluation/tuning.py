"""Choosing settings on validation events. Nothing here is ever given a test event."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from evorec.core.arrays import Floats
from evorec.core.errors import DivergenceError, InputError
from evorec.core.parallel import parallel_map
from evorec.data import Ratings, sample_users, validation_split
from evorec.data.ratings import SplitKind
from evorec.evaluation.score import HEADLINE, Task
from evorec.evaluation.scoring import NothingToScoreError, evaluate, tasks_for
from evorec.models import Model
from evorec.optimize import Box, Optimizer, RandomSearch

VALIDATION_SHARE = 0.2
LIST_USERS = 1000  # lists are judged on a fixed sample of at most this many users
_VALIDATION_USERS = 10_000  # more would only make each trial slower


@dataclass(frozen=True)
class Training:
    """All that a model may learn from: `ratings`, split into `inner` and `validation`."""

    ratings: Ratings
    inner: Ratings
    validation: Ratings

    @classmethod
    def of(cls, ratings: Ratings, *, split: SplitKind | None = None, seed: int = 0) -> Self:
        """By default, validation events are set aside as the test events were."""
        inner, validation = validation_split(ratings, split, VALIDATION_SHARE, seed)
        return cls(ratings, inner, sample_users(validation, _VALIDATION_USERS, seed=seed))

    def loss(self, model: Model, task: Task) -> float:
        """The validation loss of a model fitted on `inner`. Infinite with nothing to judge by."""
        judged = None if task == "ratings" else [HEADLINE[task]]
        judge = partial(evaluate, metrics=judged, users=LIST_USERS, every_group=False)
        try:
            return judge(model, self.validation, task).loss
        except NothingToScoreError:
            return np.inf


class Tuned(NamedTuple):
    """The best trial: its changes to the settings, and its model, fitted on the inner events."""

    changes: dict[str, Any]
    model: Model


def tune(
    model: Model,
    training: Training,
    trials: int = 8,
    *,
    tasks: list[Task] | None = None,
    keep: Collection[str] = (),
    optimizer: Optimizer | None = None,
    minutes: float | None = None,
    seed: int = 0,
) -> dict[Task, Tuned]:
    """For each task, the best of the model's own settings and `trials` − 1 others.

    They come from its `search_space`, less the settings to `keep`. By default they are random; an
    `optimizer` searches for the first task. One fit serves every task. No generation of trials
    starts after `minutes`.
    """
    if trials < 1:
        raise InputError(f"Tuning needs at least one trial, not {trials}.")
    tasks = tasks or tasks_for(model, training.ratings)
    ranges = model.search_space_on(training.ratings)
    space = {name: values for name, values in ranges.items() if name not in keep}
    first = model.replace().fit(training.inner)
    tried: list[dict[str, Any]] = [{}]
    losses: list[list[float]] = []

    def objective(points: Floats) -> Floats:
        for point in points.tolist():
            tried.append({name: space[name].at(x) for name, x in zip(space, point, strict=True)})
        losses.extend(parallel_map(partial(_losses, first, training, tasks), tried[len(losses) :]))
        return np.array(losses)[-len(points) :, 0]

    if space and trials > 1:
        # Under a time limit, the search must be able to stop between small generations.
        at_once = trials - 1 if minutes is None else min(trials - 1, 4)
        (optimizer or RandomSearch(population=at_once)).minimize(
            objective,
            Box([0] * len(space), [1] * len(space)),
            evaluations=trials - 1,
            seconds=None if minutes is None else 60 * minutes,
            seed=seed,
        )
    best = np.argmin(losses, axis=0).tolist() if losses else [0] * len(tasks)
    models = {trial: first.adapted(**tried[trial]) if trial else first for trial in set(best)}
    return {task: Tuned(tried[t], models[t]) for task, t in zip(tasks, best, strict=True)}


def _losses(
    first: Model, training: Training, tasks: list[Task], changes: dict[str, Any]
) -> list[float]:
    try:
        model = first.adapted(**changes) if changes else first
    except DivergenceError:
        return [np.inf] * len(tasks)
    return [training.loss(model, task) for task in tasks]
