import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from evorec import Ratings, make_model
from evorec.core.errors import DivergenceError
from evorec.data.splits import shuffled_places
from evorec.evaluation import evaluate
from evorec.models.factors.base import random_factors
from evorec.models.factors.gibbs import GibbsSampler
from tests.synthetic import from_matrix, synthetic_frame

TINY = Ratings.from_frame(synthetic_frame(12, 10), (1, 5))
GRID = pd.DataFrame(
    [(u, i) for u in TINY.user_ids.labels for i in TINY.item_ids.labels], columns=["user", "item"]
)


def exact_svdpp(model):
    """Every y is updated for every rating."""
    rows, users, start = model.start(TINY)
    (p, q, y, bu, bi, lu, li), rate = (part.astype(float) for part in start), model.learning_rate
    for _ in range(model.epochs):
        for visit in range(model.visits):
            for u in users:
                rated, values = rows.row(u)
                for j in range(
                    len(rated) * visit // model.visits, len(rated) * (visit + 1) // model.visits
                ):
                    i, norm = rated[j], len(rated) ** -0.5
                    whole, old = p[u] + norm * y[rated].sum(axis=0), q[i].copy()
                    error = values[j] - bu[u] - bi[i] - old @ whole
                    bu[u] += 0.07 * rate * (error - 0.005 * lu[u] * bu[u])
                    bi[i] += 0.07 * rate * (error - 0.005 * li[i] * bi[i])
                    p[u] += rate * (error * old - lu[u] * p[u])
                    q[i] += rate * (error * whole - li[i] * old)
                    y[rated] += rate * (error * norm * old - li[rated, None] * y[rated])
    p += TINY.by_user.to_scipy() @ y / np.sqrt(TINY.user_counts)[:, None]
    return (TINY.values.mean() + bu[:, None] + bi + p @ q.T).clip(1, 5).ravel()


@pytest.mark.parametrize(("visits", "tolerance"), [(10, 1e-4), (4, 0.01), (1, 0.05)])
def test_svdpp_matches_the_exact_form(visits, tolerance):
    model = make_model(
        "svdpp", factors=20, epochs=30, learning_rate=0.02, regularization=0.5, visits=visits
    )
    expected = exact_svdpp(model)
    assert expected.std() > 0.5
    np.testing.assert_allclose(model.fit(TINY).predict(GRID), expected, atol=tolerance)


def slow_bmf(ratings, factors, epochs):
    rng, order = np.random.default_rng(0), np.argsort(shuffled_places(ratings, 0))
    p, q = (
        random_factors(counts, factors, rng).astype(float)
        for counts in (ratings.user_counts, ratings.item_counts)
    )
    bu, bi, lu, li = (
        np.zeros(ratings.n_users),
        np.zeros(ratings.n_items),
        ratings.user_counts**-0.5,
        1.2 * ratings.item_counts**-0.5,
    )
    g, rate, last = logit((ratings.values.mean() - 1) / 4), 0.07, np.inf
    for _ in range(epochs):
        for u, i, r in zip(
            ratings.users[order], ratings.items[order], ratings.values[order], strict=True
        ):
            s = expit(g + bu[u] + bi[i] + p[u] @ q[i])
            c = 4 * (r - 1 - 4 * s) * s * (1 - s)
            p[u], q[i] = (
                p[u] + rate * (c * q[i] - lu[u] * p[u]),
                q[i] + rate * (c * p[u] - li[i] * q[i]),
            )
            bu[u] += rate * (c - 0.1 * lu[u] * bu[u])
            bi[i] += rate * (c - 0.1 * li[i] * bi[i])
        table = 1 + 4 * expit(g + bu[:, None] + bi + p @ q.T)
        loss = ((ratings.values - table[ratings.users, ratings.items]) ** 2).sum()
        loss += lu @ ((p**2).sum(axis=1) + 0.1 * bu**2) + li @ ((q**2).sum(axis=1) + 0.1 * bi**2)
        rate, last = rate * (1.05 if loss < last else 0.5), loss
    return table


def test_bmf_matches_its_definition():
    found = make_model("bmf", factors=20, epochs=60).fit(TINY).predict(GRID)
    np.testing.assert_allclose(found, slow_bmf(TINY, 20, 60).ravel(), atol=1e-3)


@pytest.mark.parametrize("factors", [1, 12, 13, 70])
def test_bmf_takes_wide_rounds_as_if_one_rating_at_a_time(factors):
    """With many users and items a round is longer than a run. 12 factors just fill a vector."""
    ratings = Ratings.from_frame(synthetic_frame(250, 250).sample(1500, random_state=0), (1, 5))
    model = make_model("bmf", factors=factors, epochs=3).fit(ratings)
    found = model.estimate_all(ratings.histories)
    np.testing.assert_allclose(found, slow_bmf(ratings, factors, 3), atol=1e-5)


@pytest.mark.parametrize("name", ["bmf", "svdpp"])
def test_divergence_is_an_error_that_keeps_the_model(name, ratings):
    model = make_model(name, learning_rate=50)
    with pytest.raises(DivergenceError, match="learning_rate"):
        model.fit(ratings)
    assert not model.is_fitted


@pytest.mark.parametrize(("name", "bound"), [("bmf", 0.925), ("svdpp", 0.925)])
def test_defaults_on_u1(u1, name, bound):
    assert evaluate(make_model(name).fit(u1.train), u1.test, "ratings").headline().mean <= bound


def test_a_gibbs_step_draws_from_the_exact_posterior():
    """Many users with the same ratings give many draws from one Gaussian."""
    values, rng = np.array([1.0, -0.5, 0.3, 2.0]), np.random.default_rng(0)
    ratings = from_matrix(np.tile(values, (20_000, 1)))
    users, items = (
        GibbsSampler(ratings.by_user, ratings.by_item, 2, rng),
        GibbsSampler(ratings.by_item, ratings.by_user, 2, rng),
    )
    items.vectors[:, :3], items.reliability = rng.normal(0, 1, (4, 3)), np.array([1, 2, 0.5, 1])
    users.draw_vectors(items, precision=3.0)
    design = np.column_stack((items.vectors[:, :2], np.ones(4)))
    weighted = 3 * design.T * items.reliability
    covariance = np.linalg.inv(weighted @ design + 10 * np.eye(3))
    draws = users.vectors[:, :3]
    np.testing.assert_allclose(
        draws.mean(axis=0), covariance @ weighted @ (values - items.vectors[:, 2]), atol=0.007
    )
    np.testing.assert_allclose(np.cov(draws.T), covariance, atol=0.002)
