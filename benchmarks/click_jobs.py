"""The jobs on Gowalla in similaripy, implicit and irspack. Runs in the peers' environment.

As in `peer_jobs.py`, each function returns the work to time. That work fits, makes everyone's list
in the library's own form, and returns a function that turns the lists into a frame, untimed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from click_settings import IALS, ITEM_KNN, LENGTH, RP3BETA
from scipy import sparse

Work = Callable[[], Callable[[], pd.DataFrame]]

_BLOCK_USERS = 128  # what irspack's own evaluator takes at once


def as_matrix(events: pd.DataFrame, dtype: Any = np.float32) -> sparse.csr_matrix:
    """Gowalla's ids count from 0."""
    return sparse.csr_matrix((np.ones(len(events), dtype), (events["user"], events["item"])))


def ranked(users: Any, items: Any, scores: Any) -> pd.DataFrame:
    cells = pd.DataFrame({"user": users, "item": items, "score": scores}).query("item >= 0")
    cells = cells.sort_values(["user", "score"], ascending=[True, False], kind="stable")
    return cells.assign(rank=cells.groupby("user").cumcount() + 1)


def similaripy(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    import similaripy as lib

    clicks = as_matrix(train)
    quiet = {"verbose": False, "num_threads": 1}
    # One more neighbour, since each item counts as its own.
    learn = {
        "rp3beta": partial(lib.rp3beta, **RP3BETA | {"k": RP3BETA["k"] + 1}),
        "item-knn": partial(lib.cosine, k=ITEM_KNN["k"] + 1, shrink=ITEM_KNN["shrinkage"]),
    }[job]

    def work() -> Callable[[], pd.DataFrame]:
        weights = learn(clicks.T, format_output="csr", **quiet)
        best = lib.dot_product(clicks, weights, k=LENGTH, filter_cols=clicks, **quiet)
        return lambda: ranked(best.row, best.col, best.data).query("score > 0")

    return work


def implicit(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import CosineRecommender

    clicks = as_matrix(train, np.float32 if job == "ials" else np.float64)
    users = np.arange(clicks.shape[0])
    make = {
        "item-knn": lambda: CosineRecommender(ITEM_KNN["k"] + 1, 1),  # it has no shrinkage
        "ials": lambda: AlternatingLeastSquares(
            IALS["factors"],
            IALS["regularization"],
            alpha=IALS["confidence"],
            iterations=IALS["epochs"],
            num_threads=1,
            random_state=0,
        ),
    }[job]

    def work() -> Callable[[], pd.DataFrame]:
        model = make()
        model.fit(clicks, show_progress=False)
        items, scores = model.recommend(users, clicks, LENGTH)
        return lambda: ranked(users.repeat(LENGTH), items.ravel(), scores.ravel())

    return work


def irspack(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    import irspack as lib

    clicks = as_matrix(train)
    # Its confidences are α₀ for an empty cell and 1 + α₀ for a click, so this is the same loss.
    alpha0 = 1 / (IALS["confidence"] - 1)
    make = {
        "rp3beta": lambda: lib.RP3betaRecommender(
            clicks, RP3BETA["alpha"], RP3BETA["beta"], RP3BETA["k"], n_threads=1
        ),
        "item-knn": lambda: lib.CosineKNNRecommender(
            clicks, ITEM_KNN["shrinkage"], normalize=True, top_k=ITEM_KNN["k"], n_threads=1
        ),
        "ials": lambda: lib.IALSRecommender(
            clicks,
            IALS["factors"],
            alpha0,
            alpha0 * IALS["regularization"],
            nu=0,
            loss_type="ORIGINAL",
            train_epochs=IALS["epochs"],
            n_threads=1,
        ),
    }[job]
    return lambda: irspack_lists(make().learn())


def irspack_lists(model: Any) -> Callable[[], pd.DataFrame]:
    from irspack.utils.id_mapping import retrieve_recommend_from_score

    lists = []
    for first in range(0, model.n_users, _BLOCK_USERS):
        scores = model.get_score_remove_seen_block(first, min(first + _BLOCK_USERS, model.n_users))
        lists += retrieve_recommend_from_score(np.ascontiguousarray(scores), [], LENGTH, 1)

    def frame() -> pd.DataFrame:
        cells = [(user, *cell) for user, own in enumerate(lists) for cell in own]
        return ranked(*zip(*cells, strict=True))

    return frame
