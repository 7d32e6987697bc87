import time
from typing import ClassVar

import numba
import numpy as np
import pandas as pd
import pytest

from evorec import Ratings, make_model, metrics
from evorec.core.errors import InputError
from evorec.data import Split, holdout_latest, random_folds
from evorec.data.synthetic import long_tail_events
from evorec.evaluation import Training, cross_validate, evaluate, scored_ratings, standings, tune
from evorec.evaluation.cutoffs import Cells
from evorec.evaluation.league import League
from evorec.evaluation.matches import Match
from evorec.models import MODELS, RatingModel
from evorec.models.ensembles.rank_blend import RankBlend
from evorec.models.factors.svdpp import SVDPlusPlus
from evorec.models.storage import to_plain
from evorec.optimize import GA, Choice, Range
from tests.synthetic import small


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)


class Constant(RatingModel):
    value: float = 5.0
    search_space: ClassVar = {"value": Range(1.0, 5.0)}
    fits: ClassVar[list] = []

    def _fit(self, ratings):
        self.fits.append(self.value)

    def _estimate(self, pairs):
        return np.full(len(pairs.users), self.value)


def test_tuning_spends_its_budget_and_keeps_the_best_trial(ratings):
    training = Training.of(ratings)
    best = tune(Constant(), training, 20, tasks=["ratings"])["ratings"]
    assert len(Constant.fits) == 20 + 1  # the best is fitted once more, rather than sent back
    assert best.model.value == min(
        Constant.fits, key=lambda value: abs(value - training.validation.values.mean())
    )


def test_changing_the_test_ratings_changes_nothing_that_was_fitted_or_tuned(split, monkeypatch):
    def spy(match, task, fit, changes):
        lists = fit.model.recommend(["u0", "u1"]).to_dict()
        predictions = fit.model.predict(pairs).tolist() if task == "ratings" else None
        learned[-1].append((to_plain(fit.model), changes, lists, predictions))
        return result(match, task, fit, changes)

    result = Match._result
    learned, losses, pairs = [], [], split.test.to_frame()
    monkeypatch.setattr(Match, "_result", spy)
    for test in (
        split.test,
        Ratings.from_frame(pairs.assign(rating=6 - pairs["rating"])).subset(np.arange(100)),
    ):
        learned.append([])
        models = [small(name) for name in MODELS if name not in ("buy-again", "content")]
        league = League.of(models, trials=2).play([Split(split.train, test)])
        losses.append(standings.standings(league, "ratings")["rmse"].min())
        assert not league.left_out()
    assert len(learned[0]) > len(MODELS)
    assert learned[0] == learned[1]
    assert losses[1] > 1.5 * losses[0]


def test_a_blend_in_the_league_reuses_its_members_and_equals_its_own_fit(split, monkeypatch):
    blend = make_model("blend", members=["svdpp", "item-knn"], validation=0.2)
    league = League.of([blend, "svdpp", "item-knn"], trials=1)
    expected = evaluate(blend.replace().fit(split.train), split.test, "ratings").loss
    fits, fit = [], SVDPlusPlus._fit
    monkeypatch.setattr(SVDPlusPlus, "_fit", lambda *given: fits.append(fit(*given)))
    assert league.play([split]).results("ratings")["blend"][0].score.loss == expected
    assert len(fits) == 2  # with the validation ratings, and without


def test_a_models_result_does_not_depend_on_who_else_plays(split):
    blend = make_model("rank-blend", members=["rp3beta", "popular"], evaluations=60, searches=1)
    scores = [
        League.of([blend, *others], trials=3).play([split]).results("lists")["rank-blend"][0].score
        for others in ([], ["popular"], ["popular", make_model("rp3beta", k=1)], ["rp3beta"])
    ]
    assert len({score.loss for score in scores}) == 1


def test_variants_of_one_model_play_with_the_settings_that_they_were_given(split):
    variants = {f"k={k}": make_model("user-knn", k=k) for k in (7, 50)}
    results = League.of(variants, trials=3).play([split]).results("ratings")
    assert [own[0].model.k for own in results.values()] == [7, 50]
    with pytest.raises(InputError, match="name them"):
        League.of(list(variants.values()))


def test_a_blend_validates_as_it_is_tested(ratings, monkeypatch):
    held = []
    monkeypatch.setattr(
        RankBlend, "_loss", lambda _, members, relevant: held.append(relevant) or sum_of
    )
    split = holdout_latest(ratings)
    League.of([small("rank-blend")], trials=1).play([split])
    small("rank-blend").fit(split.train)
    start = np.quantile(split.train.timestamps, 0.79)
    assert [own.timestamps.min() > start for own in held] == [True, True]


def sum_of(points):
    return points.sum(axis=1)


def test_a_deadline_stops_a_model_that_has_started(split):
    endless = make_model("bmf", epochs=10**9)
    league = League.of([endless], trials=1).play([split], deadline=time.time() + 0.3)
    assert "time budget" in league.left_out()["bmf"]


def test_tuning_takes_choices_and_an_optimiser(ratings):
    class Chosen(Constant):
        search_space: ClassVar = {"value": Choice([1.0, 3.0, 5.0])}

    best = tune(Chosen(), Training.of(ratings), 13, optimizer=GA(population=4))["ratings"]
    assert best.changes == {"value": 3.0}


def test_standings_rank_test_and_advise(ratings):
    league = League.of(["baseline", "user-knn", "popular"], trials=1).play(random_folds(ratings, 2))
    table = standings.standings(league, "ratings")
    assert table.index.tolist() == ["user-knn", "baseline"]
    assert table["p"]["baseline"] < 0.001
    assert standings.advice(league, "ratings").startswith("To predict ratings, use user-knn")


def test_cross_validation_pools_the_folds(ratings):
    folds, model = random_folds(ratings, 3), make_model("baseline")
    scored = pd.concat(scored_ratings(model.fit(train), test) for train, test in folds)
    summary = cross_validate(model, folds)["ratings"].summary()
    assert (summary["rmse"], summary["mae"]) == pytest.approx(
        [metrics.pooled(m, scored) for m in (metrics.rmse, metrics.mae)]
    )


def test_evaluation_reports_fallbacks_and_takes_ids_as_text(split):
    frame = split.test.to_frame()[:10].astype({"item": str})
    frame.loc[:2, "user"] = "stranger"
    frame.loc[3, "item"] = "unknown"
    score = evaluate(make_model("baseline").fit(split.train), Ratings.from_frame(frame), "ratings")
    assert score.summary()["fallback"] == pytest.approx(1 / 7)
    assert score.others["first visits"].summary()["fallback"] == 1


def test_evaluation_refuses_a_leak_and_an_unknown_task(ratings, split):
    model = make_model("baseline").fit(split.train)
    with pytest.raises(InputError, match=f"{len(split.train):,} test ratings"):
        evaluate(model, ratings, "ratings")
    with pytest.raises(InputError, match="not 'rating'"):
        evaluate(model, split.test, "rating")


def test_a_test_set_of_low_ratings_does_not_bring_its_own_scale(split):
    low = Ratings.from_frame(split.test.to_frame().query("rating <= 3"))
    with pytest.raises(InputError, match="4 or more"):
        evaluate(make_model("popular").fit(split.train), low, "lists")


def test_the_advice_gives_the_blends_error_without_times(split):
    blend = make_model("blend", members=["svdpp", "item-knn"], validation=0.2)
    league = League.of([blend, "baseline"], trials=1).play([split])
    untimed = evaluate(blend.fit(split.train), split.test.without_times(), "ratings").headline()
    assert f"its RMSE is {untimed.mean:.4f}" in standings.advice(league, "ratings")


def test_invenire_evolves_for_the_measure_that_the_league_judges_it_by():
    assert League.of().models["invenire"].fitness == "ndcg"


def test_a_forecast_weighs_validation_hits_up_to_the_test_set():
    # At 0.9, 10 cells are listed and 1 is a hit: 9 stay, and 4 of 8 test ratings are among them.
    unseen = np.repeat(np.float32([0.5, 0.9]), [90, 10])
    cells = Cells(unseen, np.float32([0.5, 0.9]), relevant=2)
    assert cells.forecast(8) == pytest.approx((2 * 4 / (9 + 8), 0.9))


def test_the_best_cutoff_matches_a_search_over_all_of_them(split):
    model = small("grhc", confidence="max").fit(split.train)
    cells, held = Cells.of(model, split.test), split.test.to_frame()

    def f1(gamma):
        listed = model.racs(gamma)
        return 2 * len(listed.merge(held, on=["user", "item"])) / (len(listed) + len(held))

    assert cells.at(0.5)["f1"] == pytest.approx(f1(0.5))
    assert cells.at(cells.best_cutoff())["f1"] == pytest.approx(
        max(map(f1, np.unique(cells.held).astype(float)))
    )


@pytest.mark.parametrize(("name", "setting"), [("rp3beta", "beta"), ("ials", "confidence")])
def test_on_very_sparse_data_tuning_goes_past_the_usual_range(name, setting):
    clicks = Ratings.from_frame(long_tail_events(3000, 3000, 24_000, seed=0))
    model = make_model(name)
    best = tune(model, Training.of(clicks), 6)["lists"].changes[setting]
    low, high = model.search_space[setting]
    assert not low <= best <= high
