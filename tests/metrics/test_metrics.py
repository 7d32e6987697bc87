import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn import metrics as peer

from evorec import Ratings, make_model, metrics


@pytest.fixture
def scored(split):
    noise = np.random.default_rng(0).normal(0, 1, len(split.test))
    return split.test.to_frame().assign(prediction=(split.test.values + noise).round())


def test_errors_and_auc_match_scikit_learn(scored, ratings):
    found = {
        name: getattr(metrics, name)(scored, *extra)
        for name, extra in {"mae": (), "nrmse": (ratings.scale,), "roc_auc": (4,)}.items()
    }
    for user, rows in scored.groupby("user"):
        pair, liked = (rows["rating"], rows["prediction"]), rows["rating"] >= 4
        auc = peer.roc_auc_score(liked, pair[1]) if liked.nunique() == 2 else np.nan
        assert found["mae"][user] == pytest.approx(peer.mean_absolute_error(*pair))
        assert found["nrmse"][user] == pytest.approx(peer.root_mean_squared_error(*pair) / 4)
        assert found["roc_auc"][user] == pytest.approx(auc, nan_ok=True)


def test_a_missing_prediction_counts_only_against_coverage(ratings):
    scored = pd.DataFrame({"user": "a", "rating": [1, 5], "prediction": [3, np.nan]})
    assert (metrics.nmae(scored, ratings.scale)["a"], metrics.coverage(scored)["a"]) == (0.5, 0.5)


def test_half_life_worked_out_by_hand():
    scored = pd.DataFrame({"user": "a", "rating": [2, 4, 5], "prediction": [3, 2, 1]})
    expected = (1 / 2**0.25 + 2 / 2**0.5) / (2 + 1 / 2**0.25)
    assert metrics.half_life(scored, 3)["a"] == pytest.approx(expected)
    assert metrics.pooled_half_life(scored, 3) == pytest.approx(expected)


def test_list_metrics_match_their_definitions(split):
    train, liked = split.train, split.test.liked()
    lists = make_model("popular").fit(train).recommend(n=8)
    has = pd.crosstab(train.to_frame()["item"], train.to_frame()["user"])
    judged = [
        getattr(metrics, name)(lists, liked, 5) for name in ("ndcg", "precision", "recall", "f1")
    ]
    novelty, diversity = metrics.novelty(lists, train), metrics.diversity(lists, train)
    for user, relevant in liked.to_frame().groupby("user")["item"]:
        items = lists["item"][lists["user"] == user]
        ranking = [*items, *has.index.difference(items)]
        hits, truth = items[:5].isin(relevant).sum(), np.isin(ranking, relevant)
        ndcg = peer.ndcg_score([truth], [-np.arange(len(ranking))], k=5)
        expected = [ndcg, hits / 5, hits / len(relevant), 2 * hits / (5 + len(relevant))]
        assert [values[user] for values in judged] == pytest.approx(expected)
        assert novelty[user] == pytest.approx(-np.log2(has.loc[items].mean(axis=1)).mean())
        assert diversity[user] == pytest.approx(pdist(has.loc[items], "cosine").mean())


def test_a_short_list_does_not_inflate_precision():
    liked = Ratings.from_frame(pd.DataFrame({"user": ["a", "b"], "item": [1, 1]}))
    lists = pd.DataFrame({"user": ["a"], "item": [1], "rank": [1]})
    assert metrics.precision(lists, liked, 10).to_dict() == {"a": 0.1, "b": 0}
