"""The benchmark's jobs in Surprise, LensKit and Cornac. Runs in the peers' environment.

Each function builds its library's data structures, untimed, and returns the work to time. Settings
match evorec's where a library has them. Regularisation is the best of 0.02, 0.05, 0.1 and 0.15 for
Cornac's MF on validation ratings, at the job's number of epochs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Work = Callable[[], Any]

_MF_REGULARIZATION = {"ml-100k": 0.1, "ml-1m": 0.05}
_SVDPP_REGULARIZATION = 0.05


def surprise(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    import surprise as lib

    ratings = lib.Dataset.load_from_df(train, lib.Reader()).build_full_trainset()
    rows = list(test.itertuples(index=False, name=None))

    def knn(k: int, user_based: bool) -> Any:
        options = {"name": "pearson_baseline", "user_based": user_based}
        return lib.KNNBaseline(k=k, sim_options=options, verbose=False)

    make = {
        "user-knn": lambda: knn(60, True),
        "item-knn": lambda: knn(40, False),
        "bmf": lambda: lib.SVD(40, 100, reg_all=_MF_REGULARIZATION[data], random_state=0),
        "svdpp": lambda: lib.SVDpp(
            50, 50, reg_all=_SVDPP_REGULARIZATION, random_state=0, cache_ratings=True
        ),
    }[job]
    return lambda: np.array([row.est for row in make().fit(ratings).test(rows)])


def lenskit(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    from lenskit import batch
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.knn import ItemKNNScorer, UserKNNScorer
    from lenskit.pipeline import predict_pipeline, topn_pipeline

    names = {"user": "user_id", "item": "item_id"}
    ratings = from_interactions_df(train.rename(columns=names))
    pairs = test.rename(columns=names)[["user_id", "item_id"]]
    wanted = ItemListCollection.from_df(pairs, "user_id")

    def predict() -> Any:
        scorer = UserKNNScorer(max_nbrs=60) if job == "user-knn" else ItemKNNScorer(max_nbrs=40)
        pipeline = predict_pipeline(scorer)
        pipeline.train(ratings)
        scores = batch.predict(pipeline, wanted, n_jobs=1).to_df()
        return pairs.merge(scores, how="left")["score"].to_numpy().clip(1, 5)

    def recommend() -> Any:
        pipeline = topn_pipeline(UserKNNScorer(max_nbrs=60, feedback="implicit"), n=10)
        pipeline.train(ratings)
        lists = batch.recommend(pipeline, train["user"].unique(), n=10, n_jobs=1).to_df()
        return lists.rename(columns={new: old for old, new in names.items()})

    return recommend if job == "top-10" else predict


def cornac(job: str, data: str, train: pd.DataFrame, test: pd.DataFrame) -> Work:
    from cornac import models
    from cornac.data import Dataset

    ratings = Dataset.from_uir(list(train.itertuples(index=False, name=None)), seed=0)
    users = test["user"].map(ratings.uid_map).fillna(ratings.num_users).astype(int).tolist()
    items = test["item"].map(ratings.iid_map).fillna(ratings.num_items).astype(int).tolist()
    quiet = {"seed": 0, "verbose": False}  # a seed also keeps Cornac on one thread
    make = {
        "user-knn": lambda: models.UserKNN(k=60, similarity="pearson", **quiet),
        "item-knn": lambda: models.ItemKNN(k=40, similarity="cosine", mean_centered=True, **quiet),
        "bmf": lambda: models.MF(
            k=40, max_iter=100, learning_rate=0.005, lambda_reg=_MF_REGULARIZATION[data], **quiet
        ),
    }[job]

    def predict() -> Any:
        model = make().fit(ratings)
        return np.array([model.rate(user, item) for user, item in zip(users, items, strict=True)])

    return predict
