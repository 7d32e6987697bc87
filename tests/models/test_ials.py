import numpy as np
import pytest

from evorec import make_model
from evorec.models.factors.retrieval import ItemIndex


def exact_vectors(confidences, others, regularization):
    """Each row's weighted ridge regression over all its cells."""
    found = []
    for row in confidences:
        weights = np.where(row > 0, row, 1)
        system = (others.T * weights) @ others + regularization * np.eye(others.shape[1])
        found.append(np.linalg.solve(system, (weights * (row > 0)) @ others))
    return np.array(found)


@pytest.mark.parametrize("factors", [3, 20])
def test_training_ends_where_both_sides_are_exact_solutions(ratings, factors):
    model = make_model("ials", factors=factors, epochs=300, regularization=4).fit(ratings)
    confidences = np.zeros((ratings.n_users, ratings.n_items))
    by_stars = 3 * np.array([np.nan, 0, 0.15, 0.15, 1, 1])
    confidences[ratings.users, ratings.items] = by_stars[ratings.values.astype(int)]
    users = model.user_vectors.astype(float)
    items = model.item_vectors.astype(float)
    assert np.abs(users @ items.T).max() > 0.5
    np.testing.assert_allclose(users, exact_vectors(confidences, items, 4), atol=1e-3)
    np.testing.assert_allclose(items, exact_vectors(confidences.T, users, 4), atol=1e-3)


@pytest.mark.parametrize("regularization", [1e-14, 1e12])
def test_extreme_regularization_gives_finite_vectors_and_full_lists(ratings, regularization):
    model = make_model("ials", factors=200, regularization=regularization).fit(ratings)
    assert np.isfinite(model.user_vectors).all()
    assert np.isfinite(model.item_vectors).all()
    assert len(model.recommend([ratings.user_ids.labels[0]], 3)) == 3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_index_finds_what_scoring_every_item_finds(dtype):
    rng = np.random.default_rng(0)
    # Whole numbers are exact and give ties, and their lengths have a long tail.
    items = rng.integers(-2, 3, (700, 5)) * rng.zipf(2, (700, 1)).clip(max=50)
    people = rng.integers(-2, 3, (40, 5))
    people[0] = 0
    allowed = rng.random(700) < 0.8
    counts = rng.choice([1, 5, 30, 900], 40)
    found = ItemIndex(items.astype(dtype)).best(people.astype(dtype), counts, allowed)
    listable = np.flatnonzero(allowed & items.any(axis=1))
    for person, vector in enumerate(people):
        scores = items[listable] @ vector
        best = np.argsort(-scores, kind="stable")[: counts[person] * vector.any()]
        cells = {
            item: score for item, score in zip(*found.row(person), strict=True) if score == score
        }
        assert cells == dict(zip(listable[best], scores[best], strict=True))
