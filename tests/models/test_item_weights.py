from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import cosine_similarity

from evorec import Ratings, load_model, make_model, save_model
from evorec.core.errors import InputError, TooLargeError
from tests.memory import peak_bytes
from tests.synthetic import small, synthetic_frame


@pytest.fixture
def x(ratings):
    table = np.zeros((ratings.n_users, ratings.n_items))
    table[ratings.users, ratings.items] = np.where(ratings.values >= 4, 1, 0.3)
    return table


def test_ease_is_a_ridge_regression_of_each_item_on_the_others(ratings, x):
    weights = make_model("ease", regularization=5).fit(ratings).weights
    expected = Ridge(5, fit_intercept=False).fit(np.delete(x, 3, axis=1), x[:, 3]).coef_
    np.testing.assert_allclose(weights[:, 3], np.insert(expected, 3, 0), atol=1e-6)


def test_dropout_minimises_the_mean_error_over_every_way_to_hide_items(ratings, x):
    few = ratings.to_frame().query("item < 104")
    x = x[:, :4]
    kept = np.array(list(product([0, 1], repeat=3)))
    chances = np.where(kept, 0.75, 0.25).prod(axis=1)
    inputs = np.vstack([x[:, :3] * way / 0.75 for way in kept])
    ridge = Ridge(5, fit_intercept=False)
    ridge.fit(inputs, np.tile(x[:, 3], len(kept)), np.repeat(chances, len(x)))
    model = make_model("ease", regularization=5, dropout=0.25)
    weights = model.fit(Ratings.from_frame(few, scale=ratings.scale)).weights
    np.testing.assert_allclose(weights[:3, 3], ridge.coef_, atol=1e-6)


def test_with_neighbors_an_item_is_regressed_on_the_nearest_alone(ratings, x):
    has = (x > 0).astype(float)
    nearest = np.argsort(-cosine_similarity(has.T)[3], kind="stable")[1:7]
    inputs = x[:, nearest]
    penalties = np.diag(40 + (inputs**2).sum(axis=0) / 2)
    expected = np.zeros(ratings.n_items)
    expected[nearest] = np.linalg.solve(inputs.T @ inputs + penalties, inputs.T @ x[:, 3])
    weights = make_model("ease", neighbors=6).fit(ratings).weights.toarray()
    np.testing.assert_allclose(weights[:, 3], expected, atol=1e-6)


@pytest.mark.parametrize("model", [make_model("ease"), make_model("timed-ease", window=1.3)])
@pytest.mark.parametrize("dropout", [0, 0.4])
def test_with_every_item_as_a_neighbor_the_approximation_is_exact(ratings, model, dropout):
    dense = model.replace(regularization=5, dropout=dropout).fit(ratings)
    local = dense.adapted(neighbors=ratings.n_items)
    np.testing.assert_allclose(local.weights.toarray(), dense.weights, atol=1e-6)
    pd.testing.assert_frame_equal(local.recommend(n=3), dense.recommend(n=3), atol=1e-5)
    pd.testing.assert_frame_equal(local.similar_items([100]), dense.similar_items([100]), atol=1e-5)
    user = ratings.user_ids.labels[0]
    assert local.explain(user, 103) == dense.explain(user, 103)


@pytest.mark.parametrize("name", ["ease", "timed-ease", "pareto", "invenire", "rank-blend"])
def test_a_large_catalogue_needs_no_square_of_memory(name, monkeypatch, tmp_path):
    monkeypatch.setenv("EVOREC_MEMORY_GB", "0.5")
    items = np.tile(np.arange(10_200), 2)
    users = np.concatenate((np.arange(10_200) // 60, (np.arange(10_200) + 30) // 60))
    model = small(name).fit(Ratings.from_frame(pd.DataFrame({"user": users, "item": items})))
    save_model(model, tmp_path / "large.evorec")
    lists = load_model(tmp_path / "large.evorec").recommend([7], n=3)
    pd.testing.assert_frame_equal(lists, model.recommend([7], n=3))
    assert lists["item"].between(7 * 60 - 60, 7 * 60 + 90).all()


def test_an_update_may_outgrow_the_dense_form(earlier_and_later, monkeypatch):
    earlier, later = earlier_and_later
    monkeypatch.setattr("evorec.models.linear.ease._MOST_DENSE_ITEMS", earlier.n_items)
    later = pd.concat([later, later[:1].assign(item=9999)])
    updated = make_model("ease").fit(earlier).updated(later)
    assert (updated.weights != make_model("ease").fit(updated.ratings).weights).nnz == 0


def test_an_update_regresses_its_items_afresh(earlier_and_later):
    earlier, later = earlier_and_later
    updated = make_model("ease", neighbors=6).fit(earlier).updated(later)
    items = updated.ratings.item_ids.codes(later["item"])
    expected = updated.replace().fit(updated.ratings).weights.toarray()
    np.testing.assert_array_equal(updated.weights.toarray()[:, items], expected[:, items])


def test_an_update_with_dropout_equals_a_fit(earlier_and_later):
    earlier, later = earlier_and_later
    updated = make_model("ease", dropout=0.3).fit(earlier).updated(later[:1])
    expected = updated.replace().fit(updated.ratings).weights
    np.testing.assert_allclose(updated.weights, expected, atol=1e-6)


def test_timed_ease_matches_its_formula(ratings):
    gram = 5 * np.eye(ratings.n_items)
    frame = ratings.to_frame().eval("timestamp = timestamp // 100000")
    for _, rows in frame.groupby("user"):
        places, items = rows["timestamp"].rank().to_numpy(), rows["item"] - 100
        apart = np.abs(places[:, None] - places)
        gram[np.ix_(items, items)] += np.exp(-apart / 2) * (apart <= 10)
    inverse = np.linalg.inv(gram)
    found = (
        make_model("timed-ease", window=2, regularization=5).fit(ratings.from_frame(frame)).weights
    )
    np.testing.assert_allclose(found, np.eye(len(gram)) - inverse / inverse.diagonal(), atol=1e-6)


def test_rp3beta_matches_its_formula(ratings, x):
    walk = (x.T / x.sum(axis=0)[:, None]) ** 0.8 @ (x / x.sum(axis=1)[:, None]) ** 0.8
    expected = walk / ratings.item_counts**0.4 * (1 - np.eye(len(walk)))
    expected[expected < np.sort(expected)[:, [-5]]] = 0
    np.testing.assert_allclose(
        make_model("rp3beta", k=5, alpha=0.8, beta=0.4).fit(ratings).weights.toarray(), expected
    )


def test_the_reason_names_the_items_that_add_most(ratings, x):
    model = make_model("ease", regularization=5, disliked=0.3).fit(ratings)
    item = model.recommend(["u0"], 1)["item"][0]
    assert (
        list(model.explain("u0", item).items)
        == (100 + np.argsort(-x[0] * model.weights[:, item - 100])[:3]).tolist()
    )


def test_a_model_that_cannot_fit_says_so_with_its_estimate(u1, monkeypatch):
    monkeypatch.setenv("EVOREC_MEMORY_GB", "0.01")
    with pytest.raises(TooLargeError, match=r"EASE needs about 0\.\d+ GB"):
        make_model("ease").fit(u1.train)


def test_exact_ease_holds_one_matrix_of_doubles_and_one_of_singles(u1, monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 1)  # each thread holds a block too
    model = make_model("ease").fit(u1.train)  # compiles
    peak = peak_bytes(lambda: model.replace().fit(u1.train))
    assert model.memory_needed(u1.train) == pytest.approx(peak, rel=0.1)
    assert peak < 13 * u1.train.n_items**2


@pytest.fixture(scope="module")
def earlier_and_later():
    """The later events bring a new user, a new item, and more of a known user's items."""
    frame = synthetic_frame(80, 90).query("(index * 7) % 10 < 3 and (user != 'u1' or item != 151)")
    later = pd.DataFrame({"user": ["u1", "u1", "new", "new"], "item": [999, 151, 999, 101]})
    return Ratings.from_frame(frame), later.assign(rating=[5, 2, 4, 5], timestamp=17 * 10**8)


@pytest.mark.parametrize(
    ("name", "settings", "tolerance"),
    [
        ("ease", {"regularization": 5}, 1e-6),
        ("timed-ease", {"regularization": 5}, 1e-6),
        ("rp3beta", {}, 1e-12),
    ],
)
def test_an_update_gives_the_weights_of_a_fit(
    earlier_and_later, name, settings, tolerance, monkeypatch
):
    earlier, later = earlier_and_later
    assert not len(later.merge(earlier.events, on=["user", "item"]))
    model = make_model(name, **settings).fit(earlier)
    expected = model.replace().fit(Ratings.from_frame(pd.concat([earlier.events, later]))).weights
    monkeypatch.setattr(type(model), "_fit", None)
    assert abs(model.updated(later).weights - expected).max() < tolerance


def test_eases_diagonal_can_be_found_again_from_its_weights(ratings):
    model = make_model("ease").fit(ratings)
    diagonal = vars(model).pop("diagonal")
    np.testing.assert_allclose(model.diagonal, diagonal, rtol=1e-6)


def test_too_little_regularization_is_a_message():
    twins = pd.DataFrame({"user": np.repeat(range(900), 2), "item": [1, 2] * 900})
    with pytest.raises(InputError, match="regularization=1e-14 is too small"):
        make_model("ease", regularization=1e-14).fit(Ratings.from_frame(twins))


@pytest.mark.parametrize("name", ["ease", "timed-ease", "rp3beta", "ials", "item-knn", "acga"])
def test_a_dislike_does_not_pull_in_what_a_like_does(ratings, name):
    model = small(name).fit(ratings)
    liked, disliked = (
        model.recommend_new(pd.DataFrame({"item": [100, 101], "rating": rating}))["item"].tolist()
        for rating in (5, 1)
    )
    popular = make_model("popular").fit(ratings).recommend_new([100, 101])["item"].tolist()
    assert liked != disliked == popular
