"""The whole model, on synthetic walks in which each item tends to lead to the next."""

import itertools
import os
import signal
import time
from contextlib import suppress

import numba
import numpy as np
import pandas as pd
import pytest

import evorec
from evorec import Ratings, make_model
from evorec.core.errors import InputError
from evorec.data import holdout, holdout_last, holdout_latest
from evorec.evaluation import evaluate
from evorec.models.evolved import evolution
from evorec.models.evolved.roster import suited_members
from evorec.models.evolved.validation import Queries
from tests.synthetic import synthetic_frame

QUICK = {"members": ("sequence-kernel", "pair-kernel", "spectral"), "trials": 1}


def walks(users=300, items=80, steps=8):
    rng = np.random.default_rng(0)
    moves = rng.choice([1, 2, 3, 11], (users, steps), p=[0.5, 0.25, 0.15, 0.1])
    visited = (rng.integers(items, size=(users, 1)) + moves.cumsum(axis=1)) % items
    times = rng.integers(10**6, size=(users, 1)) + rng.integers(1, 9999, moves.shape).cumsum(axis=1)
    columns = {"item": visited.ravel(), "timestamp": 16 * 10**8 + times.ravel()}
    return pd.DataFrame({"user": np.repeat(np.arange(users), steps), **columns})


def ndcg(model, test, **options):
    return evaluate(model, test, "lists", metrics=["ndcg@10"], **options).summary()["ndcg@10"]


def assert_same(first, second):
    assert first.genome == second.genome
    pd.testing.assert_frame_equal(first.recommend(), second.recommend(), check_exact=True)


@pytest.fixture(scope="module")
def split():
    return holdout_last(Ratings.from_frame(walks()))


@pytest.fixture(scope="module")
def model(split):
    return make_model("evolved", ranker="trees", **QUICK).fit(split.train)


def test_it_finds_the_next_step_far_better_than_a_model_with_no_order(model, split):
    # Knowing the moves' chances gives .5 + .25/log₂3 + .15/2 + .1/log₂5 = .776.
    assert 0.68 < ndcg(model, split.test) < 0.82
    assert ndcg(make_model("rp3beta").fit(split.train), split.test) < 0.55


def test_evolution_finds_the_direction_of_the_walks(split):
    train, held = holdout_last(split.train)
    wrong = make_model("sequence-kernel", recency=0.0, backward=1.3).fit(train)
    fitness = evolution.Fitness(wrong, Queries.of(train, held, False, 0))
    genes, progress = evolution.evolve(fitness, evorec.optimize.CMAES(), 81, 0)
    assert progress[0] == pytest.approx(fitness({}), abs=0.005)
    assert fitness(genes) > 1.3 * progress[0]
    assert genes["recency"] > 0.5
    assert genes["backward"] < 1
    assert genes["unliked"] == wrong.unliked  # clicks give it no hold


def test_fitness_is_the_librarys_ndcg(ratings):
    train, held = holdout(ratings)
    member = make_model("user-kernel").fit(train)
    expected = evaluate(member, held, "lists", metrics=["ndcg@50"]).summary()["ndcg@50"]
    assert evolution.Fitness(member, Queries.of(train, held, False, 0))({}) == pytest.approx(
        expected
    )


def test_its_genome_fits_it_again_with_no_search(model, split, monkeypatch):
    monkeypatch.setattr(evolution.Fitness, "__call__", None)
    assert_same(make_model("evolved", genes=model.genome, ranker="trees").fit(split.train), model)
    assert model.genome != make_model("evolved", **QUICK | {"trials": 0}).fit(split.train).genome


def test_trees_are_saved_and_an_update_keeps_them_and_the_genes(model, split, tmp_path):
    evorec.save_model(model, tmp_path / "model")
    loaded = evorec.load_model(tmp_path / "model")
    assert_same(loaded, model)
    updated = loaded.updated(split.test)
    assert (updated.genome, updated.trees) == (model.genome, model.trees)
    assert "Tree=0" in updated.trees
    last = split.test.to_frame().set_index("user")["item"]
    first = updated.recommend(n=1).set_index("user")["item"]
    assert ((first - last) % 80 == 1).mean() > 0.8


def test_the_thread_count_changes_nothing(model, split, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    assert_same(model.replace().fit(split.train), model)


def test_a_search_on_a_cluster_equals_the_serial_one_when_a_worker_is_killed(
    split, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    model = make_model("evolved", members=["sequence-kernel"], trials=2)
    serial = model.replace().fit(split.train)

    def note(name):
        with (tmp_path / name).open("a") as file:
            file.write(f"{os.getpid()}\n")

    def noted(name):
        return (tmp_path / name).read_text().split()

    class Watched(evolution.Fitness):
        def __setstate__(self, state):
            vars(self).update(state)
            note("received")

        def __call__(self, genes):
            note("tried")
            if len(noted("tried")) > 10:  # in the second of three generations
                with suppress(FileExistsError):
                    (tmp_path / "killed").touch(exist_ok=False)
                    note("killed")
                    os.kill(os.getpid(), signal.SIGKILL)
            return super().__call__(genes)

    monkeypatch.setattr("evorec.models.evolved.model.Fitness", Watched)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as local:
        monkeypatch.setenv("EVOREC_SCHEDULER", local.scheduler_address)
        model.fit(split.train)
    assert_same(model, serial)
    assert model.genome != model.replace(trials=0).fit(split.train).genome
    tried = noted("tried")
    (killed,) = noted("killed")
    assert len(tried) > 1 + 2 * len(evolution.live_genes(model.fitted[0]))  # some were tried again
    assert str(os.getpid()) not in tried
    assert tried[-1] != killed
    assert sorted(noted("received")) == sorted(set(tried))


def test_changing_test_events_changes_nothing_fitted(model):
    frame = walks()
    frame.loc[~frame["user"].duplicated(keep="last"), "item"] = np.arange(300) - 50
    assert_same(model.replace().fit(holdout_last(Ratings.from_frame(frame)).train), model)


def test_with_a_split_of_your_own_the_members_never_see_its_validation_events(split):
    train, held = holdout_last(split.train)
    strict = make_model("evolved", **QUICK).fit_with_validation(train, held)
    alone = make_model("sequence-kernel", **strict.genome["sequence-kernel"]).fit(train)
    assert (strict.fitted[0].weights != alone.weights).nnz == 0
    assert ndcg(strict, split.test, history=held) > 1.3 * ndcg(strict, split.test)
    assert_same(strict.refitted(split.train), strict.replace().fit(split.train))


def test_relabelling_moves_the_score_only_by_sampling_noise(model, split):
    frame = walks()
    frame = frame.assign(user=frame["user"] * 7 % 307, item=frame["item"] * 37 % 83)
    train, test = holdout_last(Ratings.from_frame(frame))
    assert ndcg(model.replace().fit(train), test) == pytest.approx(
        ndcg(model, split.test), abs=0.02
    )


def test_the_search_stops_when_its_minutes_are_up(split, monkeypatch):
    clock = itertools.count()
    trials = []
    fitness = evolution.Fitness.__call__
    monkeypatch.setattr(time, "monotonic", lambda: 5 * len(trials) + next(clock) / 1e6)
    monkeypatch.setattr(
        evolution.Fitness, "__call__", lambda *given: trials.append(1) or fitness(*given)
    )
    model = make_model("evolved", **QUICK | {"trials": 100, "minutes": 5}).fit(split.train)
    assert 30 <= len(trials) <= 30 + model.optimizer.population  # half of 300 s, at 5 s a trial
    assert ndcg(model, split.test) > 0.6


def test_a_long_list_begins_with_the_short_one(model):
    whole = model.recommend([0], 80)
    assert len(whole) == 80 - 7
    assert whole["score"].is_monotonic_decreasing
    pd.testing.assert_frame_equal(whole[:10], model.recommend([0]))


def test_its_reason_names_the_latest_item(model, split):
    last = split.train.events.query("user == 0")["item"].iloc[-1]
    assert model.explain(0, (last + 1) % 80).items[0] == last


def test_it_serves_as_paretos_base(split):
    base = make_model("evolved", genes={"sequence-kernel": {}})
    pareto = make_model("pareto", base=base, knob=0, evaluations=40, sweep=4).fit(split.train)
    expected = base.fit(split.train).recommend([0, 1])
    assert pareto.recommend([0, 1])["item"].tolist() == expected["item"].tolist()


def test_with_repeats_it_learns_that_people_buy_again():
    rng = np.random.default_rng(0)
    staples = rng.integers(60, size=(120, 3))
    users = rng.integers(120, size=2500)
    items = np.where(rng.random(2500) < 0.8, staples[users, rng.integers(3, size=2500)], users % 60)
    frame = pd.DataFrame({"user": users, "item": items, "timestamp": np.arange(2500)})
    train = holdout_latest(Ratings.from_frame(frame)).train
    model = make_model("evolved", repeats=True, trials=0).fit(train)
    first = model.recommend(n=1)
    assert (staples[first["user"]] == first[["item"]].to_numpy()).any(axis=1).mean() > 0.85
    trend = make_model("trending", **model.genome["trending"]).fit(train)
    pd.testing.assert_frame_equal(model.recommend(["stranger"]), trend.recommend(["stranger"]))


def test_a_dislike_does_not_pull_in_what_a_like_does(ratings):
    model = make_model("evolved", trials=0).fit(holdout(ratings).train)
    similar = set(model.similar_items([100], 10)["similar"])
    disliking, liking = (
        len(
            similar
            & set(model.recommend_new(pd.DataFrame({"item": [100], "rating": [stars]}))["item"])
        )
        for stars in (1, 5)
    )
    assert disliking <= 3 < 6 <= liking


def test_members_suit_the_data(ratings):
    plain = ["item-kernel", "user-kernel", "ease", "ials", "spectral", "coarse-spectral"]
    assert suited_members(ratings.without_times(), False) == plain
    assert {"trending", "buy-again"} <= set(suited_members(ratings, True))
    assert suited_members(holdout_last(ratings).train, False)[:2] == [
        "sequence-kernel",
        "pair-kernel",
    ]


ODD = {
    "two events": lambda f: f[:2],
    "one event each": lambda f: f.drop_duplicates("user"),
    "no times": lambda f: f.drop(columns="timestamp"),
    "one moment": lambda f: f.assign(timestamp=5),
    "some blank times": lambda f: f.assign(timestamp=f["timestamp"].mask(f.index % 3 == 0)),
    "nothing liked lately": lambda f: f.assign(rating=np.where(f["timestamp"].rank() < 9, 5, 1)),
    "weights": lambda f: f.drop(columns="rating").assign(weight=10.0 ** (f.index % 9 - 3)),
}


@pytest.mark.parametrize("form", ODD)
def test_odd_data_gets_full_lists_from_the_defaults(form):
    ratings = Ratings.from_frame(ODD[form](synthetic_frame(15, 12)))
    lists = make_model("evolved").fit(ratings).recommend(n=2)
    assert np.isfinite(lists["score"]).all()
    assert len(lists) == np.minimum(ratings.n_items - ratings.user_counts, 2).sum()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"members": []}, "at least one member"),
        ({"members": ["ease", "ease"]}, "each member once"),
        ({"members": ["typo"]}, "no model 'typo'"),
        ({"genes": {"spectral": {"typo": 1}}}, "no parameter 'typo'"),
        ({"genes": {"spectral": {}}, "members": ["ease"]}, "genes for spectral"),
    ],
)
def test_bad_settings_are_refused_before_any_fit(settings, message):
    with pytest.raises(InputError, match=message):
        make_model("evolved", **settings)
