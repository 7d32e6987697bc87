import numpy as np
import pytest

from evorec.optimize import CMAES, Box


def test_a_narrow_slanted_valley_is_followed_to_its_end():
    def rosenbrock(x):
        return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)

    found = CMAES().minimize(rosenbrock, Box([-2] * 3, [2] * 3), evaluations=2000, seed=0)
    assert found.best == pytest.approx(1, abs=1e-4)


def test_the_start_is_the_mean_and_the_step_a_share_of_each_range():
    seen = []

    def objective(points):
        seen.extend(points)
        return points.sum(axis=1)

    start = np.array([[0.3, 700], [0.9, 100]])
    optimizer = CMAES(population=400, step=0.01)
    optimizer.minimize(objective, Box([0, 0], [1, 1000]), evaluations=402, seed=0, start=start)
    assert np.array_equal(seen[:2], start)
    assert np.mean(seen[2:], axis=0) == pytest.approx([0.3, 700], rel=0.01)
    assert np.std(seen[2:], axis=0) == pytest.approx([0.01, 10], rel=0.15)


@pytest.mark.parametrize(
    ("low", "high", "best"),
    [([0], [3], [1]), ([2], [3], [2]), ([0, 5], [3, 5], [1, 5]), ([4, 5], [4, 5], [4, 5])],
)
def test_one_gene_an_optimum_on_the_edge_and_fixed_genes(low, high, best):
    def objective(points):
        return ((points - 1) ** 2).sum(axis=1)

    found = CMAES().minimize(objective, Box(low, high), evaluations=1000, seed=0)
    assert found.best == pytest.approx(best, abs=1e-4)


def test_infinite_fitness_everywhere_is_no_error():
    def objective(points):
        return np.full(len(points), np.inf)

    assert CMAES().minimize(objective, Box([0], [1]), evaluations=900, seed=0).fitness == np.inf


def test_another_machines_rounding_does_not_move_a_seeded_search(monkeypatch):
    def best():
        box = Box([-1] * 30, [2] * 30)
        return CMAES().minimize(lambda x: (x**2).sum(axis=1), box, evaluations=100, seed=0).best

    def eigh_with_other_rounding(matrix):
        return eigh(matrix + np.diag(rng.normal(0, 1e-15, len(matrix))))

    eigh = np.linalg.eigh
    rng = np.random.default_rng(0)
    expected = best()
    monkeypatch.setattr(np.linalg, "eigh", eigh_with_other_rounding)
    assert best() == pytest.approx(expected, abs=1e-9)
