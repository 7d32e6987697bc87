"""The speed of the papers' methods, of the reader and of the command line."""

import json
import sys
import timeit
from collections.abc import Callable
from tempfile import NamedTemporaryFile

import numpy as np
import pandas as pd
from peak import peak_megabytes
from recording import on_threads, record

import evorec
from evorec.data import consecutive_folds
from evorec.similarity.difference import difference_counts
from evorec.studies.gapso import published
from evorec.studies.invenire import search
from evorec.studies.invenire.matrices import matrices


def fastest(work: Callable[[], object], repeats: int = 3) -> float:
    """The first run compiles, so it is never the fastest."""
    return min(timeit.repeat(work, number=1, repeat=repeats))


def fitness(vectorised: bool) -> float:
    """One evaluation of the paper's fitness on u1. Both forms count differences beforehand."""
    train = consecutive_folds(evorec.load_dataset("ml-100k"))[0].train
    ours = evorec.make_model("gapso", k=120, validation=0, **published.PREDICTION_RULE).fitness(
        train
    )
    population = np.random.default_rng(0).uniform(
        [0.6, 0.2, -0.2, -0.6, -1], [1, 0.6, 0.2, -0.2, -0.6], (30, 5)
    )
    if not vectorised:
        return fastest(lambda: ours(population), 8) / len(population)

    users, means = np.arange(train.n_users), train.user_means
    counts = difference_counts(train.by_user, train.by_item, users, 5, 4.0).transpose(0, 2, 1)
    common = counts.sum(axis=2)
    shares, undefined = (
        counts / np.maximum(common, 1)[..., None] / 5,
        (common == 0) | np.eye(len(users), dtype=bool),
    )
    rated, deviations = np.zeros((2, train.n_users, train.n_items))
    rated[train.users, train.items], deviations[train.users, train.items] = (
        1,
        train.values - means[train.users],
    )

    def in_numpy(weights: np.ndarray) -> float:
        similarities = np.where(undefined, -np.inf, shares @ weights)
        nearest, kept = np.argpartition(-similarities, 120, axis=1)[:, :120], np.zeros(common.shape)
        kept[users[:, None], nearest] = np.nan_to_num(
            similarities[users[:, None], nearest], neginf=0
        )
        sums, totals = (
            (a @ b)[train.users, train.items] for a, b in ((kept, deviations), (abs(kept), rated))
        )
        misses = np.abs(
            (means[train.users] + sums / np.maximum(totals, 1e-300)).clip(1, 5) - train.values
        )
        return (np.bincount(train.users, misses) / train.user_counts).mean()

    # Ties at rank k fall differently, so the two agree only nearly.
    np.testing.assert_allclose(in_numpy(population[0]), ours(population[:1])[0], atol=0.005)
    return fastest(lambda: in_numpy(population[0]), 8)


def invenire() -> float:
    ratings = evorec.load_dataset("ml-1m")
    return fastest(lambda: search.evolve(matrices(ratings, 1)[0].tables().every))


def lists(name: str, data: str) -> float:
    ratings = evorec.load_dataset(data)
    return fastest(lambda: evorec.make_model(name).fit(ratings).recommend(), 2)


def reading() -> float:
    with NamedTemporaryFile(suffix=".csv") as file:
        evorec.load_dataset("ml-1m").to_frame().to_csv(file.name, index=False)
        return fastest(lambda: evorec.read_ratings(file.name))


def command(*arguments: str) -> float:
    return fastest(lambda: on_threads(2, sys.executable, "-m", "evorec", *arguments))


JOBS: dict[str, tuple[int, Callable[[], float]]] = {
    "One GAPSO fitness evaluation": (1, lambda: fitness(False)),
    "The same in vectorised NumPy": (1, lambda: fitness(True)),
    "One Invenire search on M, error tables included": (1, invenire),
    "acga: fit and list for everyone, ML-100K": (2, lambda: lists("acga", "ml-100k")),
    "acga: fit and list for everyone, ML-1M": (2, lambda: lists("acga", "ml-1m")),
    "pareto: fit and find all 943 fronts, ML-100K": (2, lambda: lists("pareto", "ml-100k")),
    "Reading a million rows with timestamps": (2, reading),
    "evorec --help": (2, lambda: command("--help")),
    "evorec evaluate ml-100k --model user-knn": (
        2,
        lambda: command("evaluate", "ml-100k", "--model", "user-knn"),
    ),
}

if __name__ == "__main__" and sys.argv[1:]:
    seconds = JOBS[sys.argv[1]][1]()
    print(json.dumps([seconds, peak_megabytes()]))
elif __name__ == "__main__":
    rows = []
    for job, (threads, _) in JOBS.items():
        seconds, peak = json.loads(on_threads(threads, sys.executable, __file__, job))
        rows.append(
            (job, threads, f"{1000 * seconds:,.1f}", peak if job.startswith("acga") else np.nan)
        )
    record("studies", pd.DataFrame(rows, columns=["job", "threads", "milliseconds", "peak MB"]))
