import json

import numpy as np
import pytest

from evorec.compendium.archive import Archive
from evorec.evaluation import Interval
from evorec.report.results import Results
from evorec.studies.claims import above, all_of, below, gain_test, judge, most_of, timing


def between(low, high):
    return Interval((low + high) / 2, low, high, 0)


def gain_claim(claim, published, gain, basis, **options):
    return judge(claim, f"{published:.1%}", basis, gain_test(published), gain, **options)


NO_GAIN = ("No change", between(-0.01, 0.01))


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.05, 0.13, "reproduced"),
        (0.01, 0.05, "partly"),
        (-0.036, 0.26, "inconclusive"),
        (-0.01, 0.05, "not reproduced"),
        (np.nan, np.nan, "inconclusive"),
    ],
)
def test_the_rule_for_a_gain(low, high, verdict):
    assert gain_claim("", 0.12, between(low, high), "", control=NO_GAIN).verdict == verdict


@pytest.mark.parametrize(
    ("method", "control", "verdict"),
    [
        ((0.05, 0.2), (0.05, 0.2), "inconclusive"),
        ((0.05, 0.2), (0.01, 0.02), "reproduced"),
        ((0.01, 0.02), (0.01, 0.02), "inconclusive"),
        ((-0.02, -0.01), (0.05, 0.2), "not reproduced"),
    ],
)
def test_a_rule_that_its_control_passes_shows_nothing(method, control, verdict):
    claim = gain_claim("", 0.1, between(*method), "", control=("Chance", between(*control)))
    assert claim.verdict == verdict
    assert ("the control does as well" in claim.measured) == (verdict == "inconclusive")


def test_an_interval_on_both_sides_of_a_bar_decides_nothing():
    intervals = [between(2, 3), between(0, 2), between(-1, 0), between(1, 1)]
    assert [above(found, 1) for found in intervals] == [True, None, False, False]
    assert [below(found, 1) for found in intervals] == [False, None, True, False]


@pytest.mark.parametrize(
    ("checks", "of_all", "of_most"),
    [
        ([1, 1, 1], "reproduced", "reproduced"),
        ([1, 1, 0], "partly", "partly"),
        ([1, 0], "partly", "not reproduced"),
        ([1, 1, None], "inconclusive", "inconclusive"),
        ([0, None, None], "not reproduced", "inconclusive"),
        ([0, 0], "not reproduced", "not reproduced"),
        ([], "inconclusive", "inconclusive"),
    ],
)
def test_the_rules_for_several_checks(checks, of_all, of_most):
    assert all_of(checks) == of_all
    assert most_of(checks) == of_most


def test_the_ledger_holds_the_authors_claims_and_none_of_ours(tmp_path):
    gain = between(0.05, 0.15)
    readings = {"Read literally": between(0.01, 0.03)}
    Results(tmp_path / "study/run").claims(
        [
            gain_claim("Theirs", 0.1, gain, "", control=NO_GAIN, readings=readings),
            gain_claim("Ours", 0.1, gain, "", control=NO_GAIN, ours=True),
            timing("It is slow", "a day", "a second"),
        ]
    )
    (tmp_path / "manifest.json").write_text(json.dumps({"study/run": {}}))
    archive = Archive(tmp_path)
    ledger = archive.ledger().set_index("claim")
    assert ledger["verdict"].to_dict() == {"Theirs": "reproduced", "It is slow": "not testable"}
    assert ledger.loc["Theirs", "control"] == "No change: 0.0% [-1.0%, 1.0%]"
    assert ledger.loc["Theirs", "control verdict"] == "not reproduced"
    assert ledger.loc["Theirs", "other readings"] == "Read literally: 2.0% [1.0%, 3.0%] (partly)"
    assert archive.hypotheses()["claim"].tolist() == ["Ours"]
