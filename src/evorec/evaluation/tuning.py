"""Choosing settings on validation ratings. Nothing here is ever given a test rating."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from evorec.core.arrays import Floats
from evorec.core.errors import DivergenceError, InputError
from evorec.core.parallel import parallel_map
from evorec.data import Ratings, holdout, holdout_latest, sample_users
from evorec.evaluation.scoring import Task, evaluate, tasks_for
from evorec.models import Model
from evorec.optimize import Box, RandomSearch

LIST_USERS = 1000  # lists are judged on a fixed sample of at most this many users
_VALIDATION_USERS = 10_000  # more would only make each trial slower


@dataclass(frozen=True)
class Training:
    """All that a model may learn from: `ratings`, split into `inner` and `validation`."""

    ratings: Ratings
    inner: Ratings
    validation: Ratings

    @classmethod
    def of(cls, ratings: Ratings, *, by_time: bool = False, seed: int = 0) -> Self:
        return cls(ratings, *(holdout_latest(ratings) if by_time else holdout(ratings, seed=seed)))


class Tuned(NamedTuple):
    """The best trial: its changes to the settings, and its model, fitted on the inner ratings."""

    changes: dict[str, Any]
    probe: Model


def tune(
    model: Model,
    training: Training,
    trials: int = 8,
    *,
    tasks: list[Task] | None = None,
    seed: int = 0,
) -> dict[Task, Tuned]:
    """For each task, the best of the model's own settings and `trials` − 1 random ones.

    They are drawn from the model's `search_space`. One fit serves both tasks.
    """
    if trials < 1:
        raise InputError(f"Tuning needs at least one trial, not {trials}.")
    ranges = model.search_space
    validation = sample_users(training.validation, _VALIDATION_USERS, seed=seed)
    first = model.replace().fit(training.inner)
    judged = [task for task in tasks_for(model, validation) if not tasks or task in tasks]
    tried: list[dict[str, Any]] = [{}]
    losses = []

    def objective(points: Floats) -> Floats:
        for point in points.tolist():
            tried.append({name: ranges[name].at(x) for name, x in zip(ranges, point, strict=True)})
        losses.extend(parallel_map(partial(_losses, first, validation, judged), tried))
        return np.array(losses)[1:, 0]

    if ranges and judged and trials > 1:
        cube = Box([0] * len(ranges), [1] * len(ranges))
        RandomSearch(population=trials - 1).minimize(
            objective, cube, evaluations=trials - 1, seed=seed
        )
    best = dict(zip(judged, np.argmin(losses, axis=0).tolist(), strict=True)) if losses else {}
    probes = {t: first.adapted(**tried[t]) if t else first for t in {0, *best.values()}}
    every: list[Task] = tasks or (["ratings", "lists"] if model.predicts_ratings else ["lists"])
    return {task: Tuned(tried[best.get(task, 0)], probes[best.get(task, 0)]) for task in every}


def _losses(
    first: Model, validation: Ratings, tasks: list[Task], changes: dict[str, Any]
) -> list[float]:
    try:
        model = first.adapted(**changes) if changes else first
    except DivergenceError:
        return [np.inf] * len(tasks)
    return [evaluate(model, validation, task, users=LIST_USERS).loss for task in tasks]
