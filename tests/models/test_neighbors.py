import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorec import Ratings, make_model, metrics
from evorec.core.errors import InputError
from evorec.data import holdout
from evorec.evaluation import evaluate, scored_ratings
from evorec.evaluation.tuning import Training, tune
from evorec.models.neighbors.knn import ItemKNN
from evorec.similarity import Similarity, WeightedDifference
from evorec.studies.gapso.published import PREDICTION_RULE
from evorec.studies.invenire.matrices import mahout
from tests.synthetic import from_matrix, matrices


def slow_prediction(
    matrix, similarity, user, item, k, neighborhood, weights, center, min_neighbors
):
    others = [
        v
        for v in np.argsort(-similarity, kind="stable")
        if v != user and not np.isnan(similarity[v])
    ]
    others = others[:k] if neighborhood == "fixed" else others
    others = [
        v
        for v in others
        if not np.isnan(matrix[v, item]) and (weights != "positive" or similarity[v] > 0)
    ][:k]
    total = similarity[others].sum() if weights == "mahout" else np.abs(similarity[others]).sum()
    if len(others) < min_neighbors or not total:
        return np.nan
    means = {v: np.nanmean(matrix[v]) * (center == "mean") for v in [user, *others]}
    return np.clip(
        means[user] + sum(similarity[v] * (matrix[v, item] - means[v]) for v in others) / total,
        1,
        5,
    )


@pytest.mark.parametrize("weights", ["positive", "signed", "mahout"])
@pytest.mark.parametrize("neighborhood", ["raters", "fixed"])
@given(
    matrix=matrices(),
    k=st.integers(2, 4),
    center=st.sampled_from(["mean", "none"]),
    least=st.integers(1, 2),
)
def test_both_models_match_the_formula(neighborhood, weights, matrix, k, center, least):
    rule = {
        "k": k,
        "neighborhood": neighborhood,
        "weights": weights,
        "center": center,
        "min_neighbors": least,
    }
    ratings, items = from_matrix(matrix, (1, 5)), np.arange(matrix.shape[1])
    similarity = Similarity(ratings.by_user, ratings.by_item, "pearson").matrix()[0]
    expected = [slow_prediction(matrix, similarity, 0, item, **rule) for item in items]
    for name, data, pairs in (
        ("user-knn", ratings, {"user": 0, "item": items}),
        ("item-knn", ratings.transposed(), {"user": items, "item": 0}),
    ):
        model = make_model(name, similarity="pearson", shrinkage=0, **rule).fit(data)
        np.testing.assert_allclose(
            model.predict(pd.DataFrame(pairs), fallback=False), expected, atol=1e-9
        )


@pytest.mark.parametrize(
    ("name", "k", "shrinkage", "rmse"),
    [("user-knn", 60, 25, 0.9366), ("item-knn", 40, 2500, 0.9306)],
)
def test_u1_matches_mymedialite(u1, name, k, shrinkage, rmse):
    model = make_model(name, k=k, similarity="pearson", shrinkage=shrinkage).fit(u1.train)
    assert evaluate(model, u1.test, "ratings").headline().mean == pytest.approx(rmse, abs=0.0005)


@pytest.mark.parametrize(
    ("measure", "rmse", "made"), [("tanimoto", 1.0280, 18_975), ("loglikelihood", 1.0273, 19_305)]
)
def test_u1_matches_mahout(u1, measure, rmse, made):
    scored = scored_ratings(mahout(measure, 60).fit(u1.train), u1.test).query("own")
    assert metrics.pooled(metrics.rmse, scored) == pytest.approx(rmse, abs=0.002)
    assert len(scored) == made


def test_one_shared_item_carries_no_weight_by_default():
    frame = pd.DataFrame({"user": list("aabb"), "item": [1, 2, 1, 3], "rating": [5, 1, 5, 2]})
    model = make_model("user-knn", similarity="cosine").fit(Ratings.from_frame(frame))
    assert np.isnan(model.predict(pd.DataFrame({"user": ["a"], "item": [3]}), fallback=False)).all()


def test_150000_users_need_no_square_array():
    rng, users = np.random.default_rng(0), np.repeat(np.arange(150_000), 3)
    frame = pd.DataFrame(
        {
            "user": users,
            "item": rng.integers(100, size=len(users)) * 3 + np.tile([0, 1, 2], 150_000),
        }
    )
    model = make_model("user-knn").fit(
        Ratings.from_frame(frame.assign(rating=rng.integers(1, 6, len(users))))
    )
    assert len(model.recommend([0, 1, 2])) == 30


@pytest.mark.parametrize(
    "rule", [PREDICTION_RULE, {"neighborhood": "raters", "center": "baseline"}]
)
def test_gapsos_fitness_is_the_error_of_the_knn_that_it_describes(ratings, rule):
    genomes = np.random.default_rng(0).uniform(
        [-1] * 5 + [0.5, 0, 0], [1] * 5 + [3, 1, 20], (11, 8)
    )
    (train, held), expected = holdout(ratings), []
    for *weights, sharpness, power, shrinkage in genomes:
        measure = WeightedDifference(weights=weights, sharpness=sharpness, jaccard_power=power)
        knn = make_model("user-knn", k=9, similarity=measure, shrinkage=shrinkage, **rule).fit(
            train
        )
        scored = scored_ratings(knn, held)
        if rule["center"] == "mean":
            scored["prediction"] = scored["prediction"].where(
                scored["own"], train.user_means[held.users]
            )
        expected.append(metrics.mae(scored).mean())
    np.testing.assert_allclose(make_model("gapso", k=9, **rule).fitness(ratings)(genomes), expected)


def test_on_clicks_both_models_vote_by_the_cosine_of_sets(ratings):
    clicks = Ratings.from_frame(ratings.events[["user", "item"]])
    has = clicks.by_user.to_dense()

    def nearest(sets):
        sizes = np.sqrt(sets.sum(axis=1))
        cosines = sets @ sets.T / (np.outer(sizes, sizes) + 10) * (1 - np.eye(len(sets)))
        return cosines * (np.argsort(np.argsort(-cosines, kind="stable")) < 5)

    users = nearest(has)
    expected = {"item-knn": has @ nearest(has.T), "user-knn": users @ has / users.sum(1)[:, None]}
    for name, scores in expected.items():
        model = make_model(name, k=5).fit(clicks)
        np.testing.assert_allclose(model.score_histories(clicks.histories).to_dense(), scores)
        with pytest.raises(InputError, match="fitted on clicks"):
            model.predict(clicks.events)
    with pytest.raises(InputError, match="pearson compares ratings"):
        make_model("item-knn", similarity="pearson").fit(clicks)


@pytest.mark.parametrize("settings", [{}, {"shrinkage": 7}, {"list_shrinkage": 2}])
def test_default_lists_go_by_the_cosine_of_votes(ratings, settings):
    votes = np.nan_to_num((ratings.by_user.to_dense(np.nan) - 1) / 4)

    def nearest(rows, usual_shrinkage):
        norms = np.linalg.norm(rows, axis=1)
        divisors = np.outer(norms, norms) + settings.get("list_shrinkage", usual_shrinkage)
        cosines = rows @ rows.T / divisors * (1 - np.eye(len(rows)))
        return cosines * (np.argsort(np.argsort(-cosines, kind="stable")) < 5)

    users = nearest(votes, 0)
    expected = {
        "item-knn": votes @ nearest(votes.T, 10),
        "user-knn": users @ votes / users.sum(1)[:, None],
    }
    for name, scores in expected.items():
        model = make_model(name, k=5, **settings).fit(ratings)
        np.testing.assert_allclose(model.score_histories(ratings.histories).to_dense(), scores)


@pytest.mark.parametrize("name", ["user-knn", "item-knn"])
def test_the_default_predicts_as_pearson_baseline_does_and_lists_better(u1, name):
    default = make_model(name).fit(u1.train)
    named = make_model(name, similarity="pearson-baseline").fit(u1.train)
    pairs = u1.test.to_frame()
    np.testing.assert_array_equal(default.predict(pairs), named.predict(pairs))
    ours, theirs = (metrics.ndcg(m.recommend(), u1.test.liked()).mean() for m in (default, named))
    assert ours > theirs
    assert name == "item-knn" or ours > 0.4172  # LensKit's, in benchmarks/peers.py


@pytest.mark.parametrize(("columns", "setting"), [(2, "shrinkage"), (3, "list_shrinkage")])
def test_tuning_tries_a_slight_shrinkage_for_lists(ratings, columns, setting):
    tried = []

    class Watched(ItemKNN):
        def _fit(self, ratings):
            tried.append(self.given().get(setting, np.inf))
            super()._fit(ratings)

    events = Ratings.from_frame(ratings.to_frame()[["user", "item", "rating"][:columns]])
    tune(Watched(), Training.of(events), 8, tasks=["lists"])
    assert min(tried) < 10


@pytest.mark.parametrize("similarity", [None, "pearson"])
def test_a_newcomers_list_is_the_one_that_they_would_get_in_training(ratings, similarity):
    frame = ratings.to_frame()
    model = make_model("user-knn", similarity=similarity, k=9)
    expected = model.replace().fit(ratings).recommend(["u5"], 5)
    model.fit(Ratings.from_frame(frame[frame["user"] != "u5"]))
    pd.testing.assert_frame_equal(model.recommend_new(frame[frame["user"] == "u5"], 5), expected)
