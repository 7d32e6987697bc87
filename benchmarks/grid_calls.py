"""One row of `grid.py`: each call's milliseconds, and the memory, at every shape and size.

Usage: python grid_calls.py NAME, where NAME is a model, MODEL:SIMILARITY, or `reading`.
"""

import json
import logging
import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import evorec
from evorec import Ratings
from evorec.data import holdout
from evorec.data.synthetic import long_tail_events
from evorec.evaluation import Training, evaluate, tune
from evorec.models import Model
from evorec.models.registry import model_name

SHAPES = {"dense": (400, 250, 25_000), "sparse": (2_000, 1_500, 25_000)}  # users, items, events
SIZES = {"1x": 1, "10x": 10}
SEED = 2027
WARM_UP = (60, 50, 1_200)
REQUESTS = 20
JUDGED_USERS = 1000
TRIALS = 3
# A call is repeated, and its fastest run counts, until it has had this many runs or seconds.
RUNS = 3
SECONDS = 0.5


def milliseconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def fastest(work: Callable[[], Any]) -> float:
    times = [milliseconds(work)]
    while len(times) < RUNS and sum(times) < 1000 * SECONDS:
        times.append(milliseconds(work))
    return min(times)


def peak_megabytes(work: Callable[[], Any]) -> float:
    """Of what Python, NumPy and numba allocate during the work."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command(*arguments: Any) -> float:
    """Milliseconds from a cold start."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = [sys.executable, "-m", "evorec", *map(str, arguments)]
    subprocess.run(words, check=True, capture_output=True)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def reading_calls(events: pd.DataFrame, path: Path) -> dict[str, float]:
    events.to_csv(path, index=False)
    return {
        "read": fastest(lambda: evorec.read_ratings(path)),
        "from a frame": fastest(lambda: Ratings.from_frame(events)),
        "peak MB": peak_megabytes(lambda: evorec.read_ratings(path)),
    }


def model_calls(model: Model, events: pd.DataFrame, path: Path) -> dict[str, float]:
    items = events["item"].unique()
    kinds = pd.DataFrame({"item": items, "kind": [f"k{item // 20}" for item in items]})
    ratings = Ratings.from_frame(events, items=kinds if model_name(model) == "content" else None)
    train, test = holdout(ratings)
    active = np.flatnonzero(train.user_counts)
    users = train.user_ids.labels[np.random.default_rng(0).choice(active, REQUESTS)]
    known = train.to_frame()
    baskets = [known.loc[known["user"] == user, ["item"]][:5] for user in users]
    pairs = test.to_frame()
    fits = []
    firsts = []

    def fit_and_ask() -> None:
        fits.append(milliseconds(lambda: model.fit(train)))
        firsts.append(milliseconds(lambda: model.recommend(users[:1])))

    fastest(fit_and_ask)
    calls = {"fit": min(fits), "first request": min(firsts)}
    calls["one user"] = np.median([milliseconds(lambda u=u: model.recommend([u])) for u in users])
    calls["one basket"] = np.median(
        [milliseconds(lambda own=own: model.recommend_new(own)) for own in baskets]
    )
    calls["all lists"] = fastest(model.recommend)
    if model.predicts_ratings:
        calls["predict"] = fastest(lambda: model.predict(pairs))
    calls["save"] = fastest(lambda: evorec.save_model(model, path))
    calls["load"] = fastest(lambda: evorec.load_model(path))
    calls["evaluate"] = fastest(lambda: evaluate(model, test, "lists", users=JUDGED_USERS))
    if model.search_space and not model.given():
        calls["tune"] = fastest(lambda: tune(model, Training.of(train), TRIALS))
    calls["peak MB"] = peak_megabytes(lambda: model.replace().fit(train).recommend(users))
    return calls


def main(name: str, folder: Path) -> list[list[Any]]:
    kind, _, similarity = name.partition(":")
    path = folder / ("events.csv" if name == "reading" else "model.evorec")

    def calls_on(*shape: int) -> dict[str, float]:
        events = long_tail_events(*shape, rated=True, seed=SEED)
        if name == "reading":
            return reading_calls(events, path)
        settings = {"similarity": similarity} if similarity else {}
        return model_calls(evorec.make_model(kind, **settings), events, path)

    # These compile. EASE takes another path in a large catalogue.
    calls_on(*WARM_UP)
    evorec.make_model("ease", neighbors=5).fit(Ratings.from_frame(long_tail_events(*WARM_UP)))
    rows = []
    for shape, size in product(SHAPES, SIZES):
        calls = calls_on(*(SIZES[size] * count for count in SHAPES[shape]))
        rows += [[shape, size, call, figure] for call, figure in calls.items()]
    # The largest file is still there.
    asked = ["inspect", path] if name == "reading" else ["recommend", path, "--user", 0]
    return [*rows, [shape, size, "command", command(*asked)]]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as scratch:
        print(json.dumps(main(sys.argv[1], Path(scratch))))
