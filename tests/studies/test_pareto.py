from itertools import product

import numpy as np
import pandas as pd
import pytest

from evorec.optimize import Front
from evorec.studies.pareto import claims, example, experiments
from evorec.studies.pareto.problem import PublishedProblem


@pytest.mark.parametrize("liked", example.LIKES)
def test_the_archive_and_the_closed_form_are_the_enumerated_front(liked):
    lists = np.array(list(product((0, 1), repeat=len(liked))))
    problem = PublishedProblem(liked)
    for front in (
        problem.solve(experiments.ALGORITHMS[experiments.PRINTED], 100, 0),
        problem.closed_form(),
    ):
        np.testing.assert_array_equal(front.values, Front.of(lists, problem(lists)).values)


def test_unevenness_sees_a_gap_between_two_clusters():
    assert experiments.unevenness(np.array([2.0, 2.0, 2.0])) == 0
    assert experiments.unevenness(np.array([1.0, 10.0, 1.0])) == pytest.approx(27**0.5 / 4)


def test_each_control_fails_the_rule_that_the_exact_front_passes():
    problems = [PublishedProblem(liked) for liked in example.LIKES] * 3
    qualities = pd.DataFrame(experiments.quality(each, each.closed_form()) for each in problems)
    runs = pd.concat(qualities.assign(algorithm=name, items=8) for name in experiments.SEARCHES)
    controls = pd.DataFrame(
        experiments.controls(each, each.closed_form(), seed) for seed, each in enumerate(problems)
    )
    *tested, practice = claims.fronts(runs, controls)
    assert {(c.verdict, c.control.verdict) for c in tested} == {("reproduced", "not reproduced")}
    assert practice.verdict == "not testable"
