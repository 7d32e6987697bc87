"""Each member against its formula, written the slow way."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from evorec import Ratings, make_model
from evorec.data import holdout, holdout_last, holdout_latest
from evorec.models.serving import dense_scores
from tests.synthetic import event_logs, synthetic_frame

HISTORY = {"recency": 0.7, "pause": 0.4, "disliked": -0.2, "unliked": 0.3, "liked": 0.9}
COUNTING = HISTORY | {"fade": 1.5}
ITEM = COUNTING | {
    "source_discount": 0.7,
    "target_discount": 0.3,
    "user_discount": 0.6,
    "shrinkage": 2.0,
    "sharpness": 1.4,
}
USER = COUNTING | {
    "source_discount": 0.4,
    "user_discount": 0.6,
    "sharpness": 1.7,
    "vote_discount": 0.2,
    "target_discount": 0.3,
}
KERNELS = ["item-kernel", "sequence-kernel", "user-kernel", "pair-kernel"]
FILTERS = ["spectral", "coarse-spectral"]


class Slow:
    """A log's x, y and d, event by event."""

    def __init__(self, frame, memory=1000):
        frame = frame.assign(timestamp=frame["timestamp"] * 40)
        self.ratings = ratings = Ratings.from_frame(frame, (1, 5))
        frame = frame.assign(
            user=ratings.user_ids.codes(frame["user"]), item=ratings.item_ids.codes(frame["item"])
        )
        later = [(frame["timestamp"] > time).mean() for time in frame["timestamp"]]
        frame["y"] = np.where(frame["rating"] >= 4, 1, 0.3) * np.exp(-1.5 * np.array(later))
        self.x = np.zeros((ratings.n_users, ratings.n_items))
        self.y = np.zeros_like(self.x)
        self.histories = []
        levels = {1: -0.2, 2: 0.05, 3: 0.3, 4: 0.9, 5: 1}
        for user, own in frame.groupby("user"):
            own = own.sort_values("timestamp", kind="stable")
            own["place"] = (1 + 0.4 * np.log1p(own["timestamp"].diff() / 10)).fillna(0).cumsum()
            for number, event in enumerate(own.itertuples()):
                age = own["place"].max() - event.place
                remembered = len(own) - number <= memory
                self.x[user, event.item] = remembered * levels[event.rating] * (1 + age) ** -0.7
                self.y[user, event.item] = event.y
            self.histories.append(own)
        self.d = (self.y > 0).sum(axis=0)
        self.n = (self.y > 0).sum(axis=1)

    def scores(self, model):
        return np.nan_to_num(dense_scores(model.fit(self.ratings), self.ratings.histories))

    def voters(self):
        sim = (self.x * self.d**-0.4) @ self.y.T / self.n**0.6
        np.fill_diagonal(sim, 0)
        sim = np.where(sim > 1e-12, sim, 0)
        return (sim / np.maximum(sim.max(axis=1, keepdims=True), 1e-300)) ** 1.7 * self.n**-0.2


def kernel_weights(counts, degrees):
    weights = (counts / (np.outer(degrees**0.7, degrees**0.3) + 2)) ** 1.4
    np.fill_diagonal(weights, 0)
    return weights


@given(event_logs())
def test_item_kernel(frame):
    slow = Slow(frame, memory=3)
    weights = kernel_weights((slow.y.T * slow.n**-0.6) @ slow.y, slow.y.sum(axis=0))
    scores = slow.scores(make_model("item-kernel", memory=3, **ITEM))
    np.testing.assert_allclose(scores, np.maximum(slow.x @ weights, 0), atol=1e-12)


@given(event_logs())
def test_sequence_kernel(frame):
    slow = Slow(frame)
    counts = np.zeros((slow.ratings.n_items,) * 2)
    degrees = np.zeros(slow.ratings.n_items)
    for own in slow.histories:
        events = list(own.itertuples())
        for a, first in enumerate(events):
            degrees[first.item] += first.y
            for b, second in enumerate(events):
                delta = (round(2 * second.place) - round(2 * first.place)) / 2
                if 0 < abs(a - b) <= 2:
                    g = delta**-0.8 if b > a else 0.3 * (-delta) ** -1.2
                    counts[first.item, second.item] += len(own) ** -0.6 * first.y * second.y * g
    order = {"window": 2, "forward_decay": 0.8, "backward_decay": 1.2, "backward": 0.3}
    scores = slow.scores(make_model("sequence-kernel", **ITEM, **order))
    expected = np.maximum(slow.x @ kernel_weights(counts, degrees), 0)
    np.testing.assert_allclose(scores, expected, atol=1e-12)


@given(event_logs())
def test_user_kernel(frame):
    slow = Slow(frame)
    expected = slow.voters() @ slow.y / slow.d**0.3
    np.testing.assert_allclose(slow.scores(make_model("user-kernel", **USER)), expected, atol=1e-9)


@given(event_logs())
def test_pair_kernel(frame):
    slow = Slow(frame)
    expected = np.zeros_like(slow.x)
    for (person, voter), weight in np.ndenumerate(slow.voters()):
        items = slow.histories[voter].drop_duplicates("item", keep="last")["item"].tolist()
        for b, j in enumerate(items):
            match = 0
            for a, i in enumerate(items):
                g = 0.8 ** (b - a - 1) if a < b else 0.4 * 0.5 ** (a - b - 1)
                match += (a != b) * slow.x[person, i] * slow.d[i] ** -0.4 * g
            expected[person, j] += weight * slow.y[voter, j] * max(match, 0) ** 2 / slow.d[j] ** 0.3
    reach = {"forward_reach": 0.8, "backward_reach": 0.5, "backward": 0.4}
    scores = slow.scores(make_model("pair-kernel", **USER, **reach))
    np.testing.assert_allclose(scores, expected, atol=1e-9)


def test_kernels_keep_only_the_k_strongest():
    slow = Slow(synthetic_frame(30, 25))
    whole = make_model("item-kernel", **ITEM).fit(slow.ratings).weights.toarray()
    kept = make_model("item-kernel", k=4, **ITEM).fit(slow.ratings).weights.toarray()
    np.testing.assert_allclose(kept, whole * (whole >= np.sort(whole)[:, [-4]]))
    voters = slow.voters()
    sim = voters * slow.n**0.2
    expected = (voters * (sim >= np.sort(sim)[:, [-3]])) @ slow.y / slow.d**0.3
    np.testing.assert_allclose(slow.scores(make_model("user-kernel", k=3, **USER)), expected)


@pytest.mark.parametrize(("name", "power"), [("spectral", 0.5), ("coarse-spectral", 0.25)])
def test_spectral_filter(name, power):
    slow = Slow(synthetic_frame(40, 30))
    values = slow.ratings.by_user.to_dense()
    matrix = np.select([values >= 4, values > 0], [1, 0.4]) / np.sqrt(slow.n)[:, None]
    _, sigma, directions = np.linalg.svd(matrix / slow.d**power)
    v = directions[:3].T
    tastes = (slow.x * slow.d**-0.2) @ v
    expected = (tastes * (sigma[:3] / sigma[0]) ** 1.5) @ v.T * slow.d**0.6
    genes = {"source_discount": 0.2, "target_boost": 0.6, "sharpness": 1.5}
    model = make_model(name, rank=3, passes=40, **HISTORY, **genes)
    np.testing.assert_allclose(slow.scores(model), expected, atol=1e-4)
    candidates = np.tile([7, 2, 29], (40, 1))
    histories = slow.ratings.histories
    np.testing.assert_allclose(
        model.score_candidates(histories, candidates), expected[:, [7, 2, 29]], atol=1e-4
    )
    along = tastes @ (v.T / np.linalg.norm(v, axis=1))
    scores, band_fits = model.scores_and_band_fits(histories, candidates)
    np.testing.assert_array_equal(scores, model.score_candidates(histories, candidates))
    np.testing.assert_allclose(band_fits[..., -1], along[:, [7, 2, 29]], atol=1e-4)


def test_an_update_gives_a_copy_of_an_item_about_its_direction(ratings):
    model = make_model("spectral", passes=20).fit(ratings)
    vectors = model.updated(ratings.events.query("item == 100").assign(item=999)).vectors
    np.testing.assert_array_equal(vectors[:-1], model.vectors)
    np.testing.assert_allclose(vectors[-1], vectors[0], atol=0.02)


def test_content():
    slow = Slow(synthetic_frame(20, 12))
    tags = np.random.default_rng(0).random((12, 4)) < 0.6
    cells = ["|".join(np.array(list("abcd"))[row]) for row in tags]
    slow.ratings = slow.ratings.with_items(pd.DataFrame({"item": range(100, 112), "tags": cells}))
    f = tags * np.log(1 + tags.any(axis=1).sum() / tags.sum(axis=0)) ** 2
    f /= np.maximum(np.linalg.norm(f, axis=1, keepdims=True), 1e-9) ** 0.5
    expected = np.maximum(slow.x @ f @ f.T, 0) * (1 + slow.d) ** 0.3
    model = make_model("content", rarity=2, length_discount=0.5, target_boost=0.3, **HISTORY)
    np.testing.assert_allclose(slow.scores(model), expected, atol=1e-12)


def test_a_weight_counts_by_its_logarithm():
    frame = pd.DataFrame({"user": 1, "item": [1, 2], "weight": [1, 15]})
    ratings = Ratings.from_frame(frame)
    weights = make_model("user-kernel").fit(ratings).history_weights(ratings.histories)
    np.testing.assert_allclose(weights.values, [1, 2])


@pytest.mark.parametrize(
    ("name", "plain"), [("sequence-kernel", "item-kernel"), ("pair-kernel", "user-kernel")]
)
def test_with_no_times_the_kernels_of_order_are_the_plain_ones(name, plain, ratings):
    ratings = ratings.without_times()
    genes = make_model(plain).genes_for(ratings)
    lists = [make_model(each, **genes).fit(ratings).recommend() for each in (name, plain)]
    pd.testing.assert_frame_equal(*lists)


def test_recency_and_fading_follow_the_split(ratings):
    def usual(split):
        genes = make_model("user-kernel").genes_for(split(ratings).train)
        return genes["recency"], genes["fade"]

    assert [usual(split) for split in (holdout, holdout_latest, holdout_last)] == [
        (0, 0),
        (0.3, 2),
        (1, 0),
    ]


@pytest.mark.parametrize("name", KERNELS + FILTERS)
@pytest.mark.parametrize("disliked", [0.0, -0.3])
def test_a_low_rating_pulls_in_nothing_that_a_high_one_does(name, disliked, ratings):
    model = make_model(name, disliked=disliked).fit(ratings)
    lists = [
        set(model.recommend_new(pd.DataFrame({"item": [100], "rating": [stars]}), 5)["item"])
        for stars in (1, 5)
    ]
    most_liked = set(make_model("popular").fit(ratings).recommend_new([100], 5)["item"])
    assert lists[0] != lists[1]
    assert lists[0] & lists[1] <= most_liked


@pytest.mark.parametrize("name", KERNELS)
def test_no_score_depends_on_an_ids_value(name):
    def renamed(frame):
        return frame.assign(user=frame["user"].str[::-1], item=frame["item"] * 37 % 101)

    def lists(frame):
        return make_model(name).fit(Ratings.from_frame(frame)).recommend(n=8)

    both = (renamed(lists(synthetic_frame())), lists(renamed(synthetic_frame())))
    pd.testing.assert_frame_equal(*(each.set_index(["user", "item"]).sort_index() for each in both))
