import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from evorec import fca, make_model
from evorec.core.errors import InputError
from evorec.data import Ratings
from evorec.data.synthetic import long_tail_events
from evorec.evaluation import evaluate
from evorec.fca.genetic import outsiders_brood
from evorec.fca.sets import Sets
from evorec.models.rating_model import own_scores
from tests.memory import peak_bytes
from tests.synthetic import small


@pytest.fixture
def has(ratings):
    return ratings.by_user.to_scipy().toarray() > 0


def confidences(has, concepts, user, votes=None):
    others = [
        [v for v in c.extent if v != user]
        for c in concepts
        if user in c.extent and len(c.extent) > 1
    ]
    votes = has if votes is None else votes
    similarity = 1 - cdist(has[[user]], has, "jaccard")[0]
    shares = np.array([votes[o].mean(axis=0) for o in others])
    return shares, np.array([similarity[o].mean() for o in others])


def scores_of(model, user):
    return own_scores(model, model.ratings.histories.take(np.array([user])))[0]


@pytest.mark.parametrize("kind", ["max", "weighted", "rated"])
@pytest.mark.parametrize(
    ("name", "changes"),
    [("grhc", {}), ("acga", {}), ("acga", {"beta": 12, "mutation": "published"})],
)
def test_each_confidence_matches_its_formula(ratings, has, name, changes, kind):
    model = small(name, confidence=kind, **changes).fit(ratings)
    children = list(model.concepts)
    parents = list(fca.grhc(model.concepts.context, 2))
    votes = (ratings.by_user.to_dense(1) - 1) / 4 if kind == "rated" else has
    for user in range(0, 60, 3):
        own = children if any(user in c.extent for c in children) else parents
        shares, similarity = confidences(has, own, user, votes)
        expected = shares.max(axis=0) if kind == "max" else np.average(shares, 0, similarity**8)
        found = np.nan_to_num(scores_of(model, user))
        np.testing.assert_allclose(found[~has[user]], expected[~has[user]], atol=1e-6)


def test_categories_multiply_the_similarity_by_the_cosine_of_tastes(ratings, has):
    flags = np.random.default_rng(0).random((ratings.n_items, 3)) < 0.4
    kinds = ["|".join(np.array(list("abc"))[row]) or None for row in flags]
    described = ratings.with_items(pd.DataFrame({"item": ratings.item_ids.labels, "kind": kinds}))
    model = small("grhc", confidence="weighted", categories="kind").fit(described)
    tastes = has @ np.column_stack((flags, ~flags.any(axis=1))).astype(float)
    similarity = (1 - cdist(has, has, "jaccard")) * (1 - cdist(tastes, tastes, "cosine"))
    for user in (0, 7):
        others = [[v for v in c.extent if v != user] for c in model.concepts if user in c.extent]
        weights = [similarity[user, o].mean() ** 8 for o in others]
        expected = np.average([has[o].mean(axis=0) for o in others], 0, weights)
        np.testing.assert_allclose(scores_of(model, user)[~has[user]], expected[~has[user]])
    assert len(small("acga", categories="kind").fit(described).recommend_new([100, 101])) == 10
    with pytest.raises(InputError, match=r"column of the item table, but it has kind"):
        small("grhc", categories="genres").fit(described)
    with pytest.raises(InputError, match="there is none"):
        small("acga", categories="kind").fit(ratings)


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_guided_mutation_leaves_everyone_a_concept_with_the_shared_items(ratings, shared):
    concepts = small("acga", alpha=3, beta=8, shared=shared).fit(ratings).concepts
    assert concepts.intents.sizes.min() >= shared
    assert concepts.holders.sizes.min() >= 1


def test_a_newcomer_breeds_the_child_that_they_would_in_training(has):
    rules = fca.Breeding(beta=8, prune=True, persistent=True, shared=2, local_parent=True)
    similarity = 1 - cdist(has, has, "jaccard")
    last = len(has) - 1
    context = fca.Context.from_matrix(has)
    parents = fca.grhc(context, 3)
    inside = fca.acga(parents, lambda users: similarity[users], rules)
    own = Sets.of(parent.extent[:-1] for parent in parents if last in parent.extent)
    row = np.append(similarity[last, :-1], 0)
    brood = outsiders_brood(fca.Concepts(context, own), np.flatnonzero(has[last]), row, rules)
    outside = {(*child.extent, last) for child in fca.Concepts(context, brood)}
    assert len(outside) > 1
    assert outside <= {child.extent for child in inside}


@pytest.mark.parametrize("gamma", [2 / 3, 0.7])
def test_a_confidence_exactly_at_gamma_passes(ratings, has, gamma):
    model = small("acga", confidence="max", reading="literal").fit(ratings)
    concepts = list(model.concepts)
    best = np.array(
        [
            confidences(has, concepts, u)[0].max(axis=0, initial=0) * ~has[u]
            for u in range(60)
            if any(u in c.extent and len(c.extent) > 1 for c in concepts)
        ]
    )
    assert (best == gamma).any()
    assert len(model.racs(gamma)) == (best >= gamma).sum()


@pytest.mark.parametrize("name", ["grhc", "acga"])
def test_reasons_are_true(ratings, name):
    model = small(name).fit(ratings)
    items_of = ratings.to_frame().groupby("user")["item"].agg(set)
    for user, item in model.recommend(n=1)[["user", "item"]].itertuples(index=False):
        reason = model.explain(user, item)
        assert set(reason.items) == set.intersection(*items_of[[user, *reason.users]])
        assert reason.supporters == sum(item in items for items in items_of[list(reason.users)]) > 0
        assert f"{reason.supporters} of the {len(reason.users)} people" in str(reason)


@pytest.mark.parametrize("kind", ["max", "weighted"])
def test_confidences_match_their_formula_on_sparse_data(kind):
    """Here few people vote, and `max` keeps no table."""
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(700), 3)
    items = (users + rng.integers(8, size=len(users))) % 700
    ratings = Ratings.from_frame(pd.DataFrame({"user": users, "item": items}).drop_duplicates())
    has = ratings.by_user.to_scipy().toarray() > 0
    model = make_model("grhc", alpha=1, confidence=kind).fit(ratings)
    concepts = list(model.concepts)
    judged = [c.extent[0] for c in concepts if len(c.extent) > 1][:20]
    assert len(judged) == 20
    for user in judged:
        shares, similarity = confidences(has, concepts, user)
        expected = shares.max(axis=0) if kind == "max" else np.average(shares, 0, similarity**8)
        np.testing.assert_allclose(np.nan_to_num(scores_of(model, user)), expected)


@pytest.mark.parametrize("name", ["grhc", "acga"])
def test_memory_follows_the_events_and_is_foreseen(name):
    def peak_and_forecast(size):
        ratings = Ratings.from_frame(long_tail_events(size, size // 2, 10 * size))
        model = make_model(name)
        forecast = model.memory_needed(ratings)
        peak = peak_bytes(lambda: model.fit(ratings).recommend(ratings.user_ids.labels[:1]))
        return peak, forecast

    peak_and_forecast(100)  # compiles
    before, _ = peak_and_forecast(400)
    peak, forecast = peak_and_forecast(4000)
    assert peak < 20 * before
    assert peak / 4 < forecast < 4 * peak


def test_default_lists_on_u1(u1):
    ndcg = {
        n: -evaluate(make_model(n).fit(u1.train), u1.test, "lists").loss
        for n in ("acga", "grhc", "popular")
    }
    assert ndcg["acga"] > max(ndcg["grhc"], 1.25 * ndcg["popular"])
