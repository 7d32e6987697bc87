from random import Random
from types import SimpleNamespace

import moocore
import numpy as np
import pytest
from deap import base, tools
from scipy.stats import ks_2samp

from evorec.optimize import NSGA2, Box
from evorec.optimize.crowding import survivors
from evorec.optimize.nsga2 import _PolynomialBox


@pytest.mark.parametrize(("power", "limit"), [(0.5, 0.023), (2, 0.039)], ids=["ZDT1", "ZDT2"])
def test_the_exact_front_is_approached(power, limit):
    """With 30 genes, whose front is f2 = 1 − f1^power. The limits are 1.5 times pymoo's IGD."""

    def zdt(x):
        g = 1 + 9 * x[:, 1:].mean(axis=1)
        return np.column_stack((x[:, 0], g * (1 - (x[:, 0] / g) ** power)))

    f1 = np.linspace(0, 1, 100)
    box = Box([0] * 30, [1] * 30)
    fronts = [NSGA2().minimize(zdt, box, evaluations=10_000, seed=seed) for seed in range(3)]
    exact = np.column_stack((f1, 1 - f1**power))
    assert np.median([moocore.igd(front.values, exact) for front in fronts]) < limit


def test_the_operators_have_the_distributions_of_deaps(monkeypatch):
    monkeypatch.setattr(tools.crossover, "random", Random(1))
    monkeypatch.setattr(tools.mutation, "random", Random(2))
    space = _PolynomialBox(Box([-1], [3]), crossover_index=2, mutation_index=3)
    random = Random(0)
    ours, theirs = ([([-0.8], [1.5], [2.5]) for _ in range(5000)] for _ in range(2))
    for first, second, mutant in ours:
        space.cross(first, second, random)
        space.mutate(mutant, 0.7, random)
    for first, second, mutant in theirs:
        tools.cxSimulatedBinaryBounded(first, second, 2, -1, 3)
        tools.mutPolynomialBounded(mutant, 3, -1, 3, 0.7)
    assert ks_2samp(ours, theirs).statistic.max() < 0.04


def test_a_fixed_gene_stays_fixed():
    def objective(points):
        return np.column_stack((points[:, 0], -points[:, 0]))

    front = NSGA2(mutation=2).minimize(objective, Box([0, 5], [1, 5]), evaluations=500, seed=0)
    assert set(front.points[:, 1]) == {5}


@pytest.mark.parametrize("levels", [3, 1000])
@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_the_survivors_are_deaps(levels, objectives):
    fitness = type("Fitness", (base.Fitness,), {"weights": (-1.0,) * objectives})
    values = np.random.default_rng(0).integers(levels, size=(80, objectives)).astype(float)
    for count in (4, 40, 80):
        everyone = [SimpleNamespace(row=j, fitness=fitness(tuple(v))) for j, v in enumerate(values)]
        expected = tools.selNSGA2(everyone, count, nd="log")
        rows, distances = survivors(values, count)
        assert rows.tolist() == [one.row for one in expected]
        assert distances.tolist() == [one.fitness.crowding_dist for one in expected]
