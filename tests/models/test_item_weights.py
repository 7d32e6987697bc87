import numpy as np
import pytest
from sklearn.linear_model import Ridge

from evorec import make_model
from evorec.core.errors import TooLargeError


@pytest.fixture
def x(ratings):
    table = np.zeros((ratings.n_users, ratings.n_items))
    table[ratings.users, ratings.items] = np.where(ratings.values >= 4, 1, 0.3)
    return table


def test_ease_is_a_ridge_regression_of_each_item_on_the_others(ratings, x):
    weights = make_model("ease", regularization=5).fit(ratings).weights
    expected = Ridge(5, fit_intercept=False).fit(np.delete(x, 3, axis=1), x[:, 3]).coef_
    np.testing.assert_allclose(weights[:, 3], np.insert(expected, 3, 0), atol=1e-6)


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
    model = make_model("ease", regularization=5).fit(ratings)
    item = model.recommend(["u0"], 1)["item"][0]
    assert (
        list(model.explain("u0", item).items)
        == (100 + np.argsort(-x[0] * model.weights[:, item - 100])[:3]).tolist()
    )


def test_a_model_that_cannot_fit_says_so_with_its_estimate(u1, monkeypatch):
    monkeypatch.setenv("EVOREC_MEMORY_GB", "0.01")
    with pytest.raises(TooLargeError, match=r"EASE needs about 0\.\d+ GB"):
        make_model("ease").fit(u1.train)
