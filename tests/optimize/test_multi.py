import numpy as np
import pytest

from evorec.optimize import NSGA2, ArchiveSearch, Bits, Box, Front, FrontSearch


def zdt1(x):
    g = 1 + 9 * x[:, 1:].mean(axis=1)
    return np.column_stack((x[:, 0], g * (1 - np.sqrt(x[:, 0] / g))))


def test_nsga2_finds_the_front_of_zdt1_and_random_search_does_not():
    """The front is f2 = 1 − √f1, which dominates an area of 2/3."""
    box = Box([0] * 8, [1] * 8)
    evolved, drawn = (
        s.minimize(zdt1, box, evaluations=6000, seed=0)
        for s in (NSGA2(population=60), FrontSearch())
    )
    assert evolved.hypervolume([1, 1]) == pytest.approx(2 / 3, abs=0.01)
    assert np.median(evolved.values[:, 1] - (1 - np.sqrt(evolved.values[:, 0]))) < 0.005
    assert drawn.hypervolume([1, 1]) < 0.3


def test_a_front_worked_out_by_hand():
    values = np.array([[3, 0], [0, 4], [1, 1], [2, 2], [1, 1]], float)
    front = Front.of(np.arange(5)[:, None], values)
    assert front.points[:, 0].tolist() == [1, 2, 0]
    assert front.hypervolume([4, 5]) == 1 * 1 + 2 * 4 + 1 * 5
    assert front.spacing() == pytest.approx(np.std([4, 3, 3], ddof=1))


def test_the_archive_is_limited_and_keeps_both_ends():
    def line(bits):
        return np.column_stack((bits.sum(axis=1), -bits.sum(axis=1)))

    front = ArchiveSearch(archive=3).minimize(line, Bits(6), evaluations=2000, seed=0)
    assert (len(front), front.values[0, 0], front.values[-1, 0]) == (3, 0, 6)
