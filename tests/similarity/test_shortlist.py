import numpy as np
import pytest

from evorec.similarity.shortlist import grade, nearest, workspace

WIDTH = 300
ROWS = {
    "spread": lambda rng: rng.normal(0, 0.2, WIDTH),
    "tied": lambda rng: rng.choice([-1, -0.5, -0.0, 0, 0.25, 0.5, 1], WIDTH),
    "within one grade": lambda rng: 0.5 + rng.integers(0, 9, WIDTH) * 2.0**-53,
    "beyond the grades": lambda rng: rng.normal(0, 1, WIDTH) * 10.0 ** rng.integers(-30, 30, WIDTH),
    "in the top grade": lambda rng: rng.uniform(1, 4, WIDTH),
    "negative": lambda rng: -rng.random(WIDTH),
}


@pytest.mark.parametrize("floor", [0, -np.inf])
@pytest.mark.parametrize("kind", ROWS)
def test_the_nearest_raters_are_the_first_of_a_stable_sort(kind, floor):
    rng, work, graded = np.random.default_rng(0), workspace(WIDTH), np.empty(WIDTH, np.uint8)
    similarities = np.where(rng.random(WIDTH) < 0.1, np.nan, ROWS[kind](rng))
    grade(similarities, float(floor), graded)
    for size in (WIDTH, 129, 128, 65, 64, 63, 1, 0):  # falling, so that old grades lie behind
        raters = np.concatenate(([0] * 5, np.sort(rng.permutation(WIDTH)[:size]), [0] * 5))
        eligible = [cell for cell in range(5, 5 + size) if similarities[raters[cell]] > floor]
        ranked = sorted(eligible, key=lambda cell: -similarities[raters[cell]])
        for k in (1, 2, 20, 64, max(len(ranked) - 1, 1), WIDTH + 1):
            found = nearest(similarities, graded, raters, 5, 5 + size, k, work)
            assert work.cells[:found].tolist() == sorted(ranked[:k])
