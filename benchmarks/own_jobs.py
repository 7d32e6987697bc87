"""The benchmark's jobs in evorec. See `peer_jobs.py`."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from click_settings import IALS, ITEM_KNN, LENGTH, RP3BETA

from evorec import Ratings, make_model

_MODELS = {
    "user-knn": make_model("user-knn", k=60),
    "item-knn": make_model("item-knn", k=40),
    "bmf": make_model("bmf", factors=40, epochs=100),
    "svdpp": make_model("svdpp", factors=50, epochs=50),
    "top-10": make_model("user-knn", k=60),
}
_ON_CLICKS = {"rp3beta": RP3BETA, "item-knn": ITEM_KNN, "ials": IALS}


def evorec(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Callable[[], Any]:
    ratings = Ratings.from_frame(train)
    if ratings.clicks:
        return lambda: make_model(job, **_ON_CLICKS[job]).fit(ratings).recommend(n=LENGTH)
    if job == "top-10":
        return lambda: _MODELS[job].replace().fit(ratings).recommend(n=10)
    return lambda: _MODELS[job].replace().fit(ratings).predict(test)
