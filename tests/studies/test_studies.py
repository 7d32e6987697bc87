from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from evorec import load_dataset
from evorec.core.errors import InputError
from evorec.evaluation import Interval
from evorec.optimize import Front
from evorec.studies import gapso, pareto, selection
from evorec.studies.claims import all_of, gain_claim, most_of
from evorec.studies.invenire import claims, published, search
from evorec.studies.invenire.matrices import mahout, matrices, without_some


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.05, 0.12, "reproduced"),
        (0.01, 0.05, "partly"),
        (-0.01, 0.2, "not reproduced"),
        (np.nan, np.nan, "not reproduced"),
    ],
)
def test_the_rule_for_a_gain(low, high, verdict):
    assert gain_claim("", 0.1, Interval(0.04, low, high, 0), "").verdict == verdict


def test_the_rule_for_many_checks():
    verdicts = [most_of(checks) for checks in ([1, 1, 1], [1, 1, 0], [1, 0], [])]
    assert verdicts == ["reproduced", "partly", "not reproduced", "not reproduced"]


def test_the_thesiss_own_table_passes_the_rule_for_specialists():
    errors = published.TABLE_4_6.stack().rename("error").reset_index()
    blocks = pd.concat(errors.assign(block=block) for block in range(2))
    assert claims.growth(blocks)[0].verdict == "reproduced"
    blocks.loc[blocks["method"] == "specialist", "error"] += 0.02
    assert claims.growth(blocks)[0].verdict == "not reproduced"


@pytest.mark.parametrize(
    ("error", "verdict"), [(0.21, "reproduced"), (0.26, "partly"), (0.4, "not reproduced")]
)
def test_a_transferred_mix_must_beat_a_middling_one(error, verdict):
    errors = pd.DataFrame({"invenire": [error] * 3, "specialist": 0.2, search.MEDIAN: 0.3})
    assert claims.transfer("V", errors, "specialist").verdict == verdict


def test_the_rule_for_several_checks():
    assert [all_of(c) for c in ([1, 1], [1, 0], [0, 0], [])] == [
        "reproduced",
        "partly",
        "not reproduced",
        "not reproduced",
    ]


@pytest.mark.parametrize(
    ("maes", "verdict"),
    [
        ([0.9, 0.7, 0.8, 0.9], "reproduced"),
        ([0.9, 0.7, 0.5, 0.6], "partly"),
        ([0.9, 0.7, 0.6, 0.5], "not reproduced"),
    ],
)
def test_gapsos_verdict_follows_the_curve(maes, verdict):
    cells = product(
        range(3),
        [*gapso.OPTIMIZERS, *gapso.TRADITIONAL],
        zip([10, 120, 250, 500], maes, strict=True),
    )
    rows = [
        (gapso.AS_PUBLISHED, fold, name, k, mae + fold * k * 1e-6, 0.5, 0.5)
        for fold, name, (k, mae) in cells
    ]
    curves = pd.DataFrame(
        rows, columns=["protocol", "fold", "measure", "k", "mae", "precision", "recall"]
    )
    assert [claim.verdict for claim in gapso.curve_claims(curves)] == [
        verdict,
        "not reproduced",
        "not reproduced",
    ]


def test_gapsos_published_protocol_scores_other_users(split):
    protocol = gapso.as_published(split, 0)
    learners, scored = (
        set(part.to_frame()["user"]) for part in (protocol.learning, protocol.scored)
    )
    assert (len(learners), learners & scored) == (48, set())


@pytest.fixture(scope="module")
def matrix(ratings):
    return matrices(ratings, 1)[0]


@pytest.mark.parametrize("removals", [0, 4])
def test_removals_touch_only_the_target_user(matrix, removals):
    known, rest, kept = matrix.known, matrix.rest, matrix.thinned(10 - removals).known
    keys = [r.users * r.n_items + r.items for r in (known, kept)]
    model = mahout("pearson", 9).fit(known.subset((known.users != 5) | np.isin(*keys)))
    expected = model.estimate(rest.pairs.subset(rest.users == 5), fallback=False)
    assert not np.isnan(expected).all()
    np.testing.assert_allclose(
        matrix.predictions("pearson", removals, 9)[rest.users == 5], expected
    )


def test_dynamic_programming_matches_enumeration(matrix):
    tables = matrix.tables(3, 4, ["pearson", "tanimoto", "euclidean"], k=9).every
    mixes = search.space_of(tables).every_point()[:, :3]
    every = np.array([[*mix, *removed] for mix in mixes for removed in product(range(4), repeat=3)])
    expected = Front.of(every, search.objectives(tables, every, "thesis"))
    np.testing.assert_allclose(search.exact_front(tables).values, expected.values)


def test_the_ga_finds_the_optimum_on_m_and_a_self_mix_gains_only_under_the_thesis_fitness():
    (matrix,) = matrices(load_dataset("ml-1m"), 1)
    tables = matrix.tables().every
    optimum = tables.fitness(search.ranked(tables)[:1])[0]
    assert (
        np.mean([search.evolve(tables, seed=seed).fitness == optimum for seed in range(60)]) >= 0.95
    )
    copies = matrix.tables(techniques=["tanimoto"] * 3).every
    assert search.thesis_gain(copies) > 0.01
    assert np.ptp(copies.fitness(search.ranked(copies))) == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"removals": 10}, "Cannot remove 10"),
        ({"techniques": []}, "at least one"),
        ({"length": 99}, "cannot be met"),
    ],
)
def test_impossible_experiments(matrix, settings, message):
    with pytest.raises(InputError, match=message):
        matrix.tables(**settings)


def test_more_removals_than_anyone_has(ratings):
    with pytest.raises(InputError, match="Cannot remove"):
        without_some(ratings, 99, 0)


@pytest.mark.parametrize("inverted", [False, True])
def test_selection_keeps_its_three_parts_apart_and_only_the_oracle_sees_the_test_set(
    ratings, inverted
):
    played = selection.play(ratings, 0, 2, inverted)
    parts = (played.train, played.choosing.ratings, played.test.ratings)
    assert (
        len(pd.concat(part.to_frame() for part in parts).drop_duplicates())
        == sum(map(len, parts))
        == len(ratings)
    )
    assert len(played.test.ratings) / len(ratings) == pytest.approx(
        0.6 if inverted else 0.2, abs=0.01
    )
    expected = (
        selection.ALGORITHMS["user-knn"].replace().fit(played.train).predict(parts[2].to_frame())
    )
    np.testing.assert_allclose(played.test.predictions[:, 0], expected)
    flipped = selection.Part(replace(parts[2], values=6 - parts[2].values), played.test.predictions)
    before, after = selection.combined(played), selection.combined(replace(played, test=flipped))
    assert [name for name in before if (before[name] != after[name]).any()] == [
        "oracle (sees the test set)"
    ]


@pytest.mark.parametrize("liked", pareto.EXAMPLE)
def test_the_archive_and_the_closed_form_are_the_enumerated_front(liked):
    problem = pareto.PublishedProblem(liked)
    for front in (problem.solve(pareto.ALGORITHMS[pareto.PRINTED], 100, 0), problem.closed_form()):
        np.testing.assert_array_equal(front.values, problem.enumerated().values)
