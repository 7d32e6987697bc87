import json
import os
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evorec.data import Rows
from evorec.data.scale import Scale
from evorec.similarity import MeasureName, Neighborhood, Similarity, WeightedDifference
from evorec.similarity.common import TILE
from evorec.similarity.neighbors import weighted_means
from tests.similarity.test_custom import everything
from tests.synthetic import from_matrix, matrices

# Cases recorded from Apache Mahout 0.7, which are not part of this repository.
MAHOUT = Path(os.environ.get("MAHOUT_CASES", "no such file"))


def correlation(x, y):
    return np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else np.nan


def g_squared(a, b):
    table = pd.crosstab(a, b).to_numpy()
    return (
        stats.chi2_contingency(table, False, "log-likelihood").statistic
        if table.shape == (2, 2)
        else 0
    )


def slow(measure, matrix, a, b):
    has = ~np.isnan(matrix)
    both, used = has[a] & has[b], has.any(axis=0)
    x, y = matrix[a, both], matrix[b, both]
    if not both.any():
        return np.nan
    formulas = {
        "pearson": lambda: correlation(x, y),
        "spearman": lambda: correlation(stats.rankdata(x), stats.rankdata(y)),
        "cosine": lambda: x @ y / np.sqrt((x @ x) * (y @ y)) if x.any() and y.any() else np.nan,
        "euclidean": lambda: 1 / (1 + np.sqrt(np.mean((x - y) ** 2))),
        "msd": lambda: 1 / (1 + np.mean((x - y) ** 2)),
        "tanimoto": lambda: both.sum() / (has[a] | has[b]).sum(),
        "loglikelihood": lambda: 1 - 1 / (1 + g_squared(has[a, used], has[b, used])),
    }
    return formulas[measure]()


def similarities(matrix, measure, shrinkage=0):
    ratings = from_matrix(matrix)
    return Similarity(ratings.by_user, ratings.by_item, measure, shrinkage, Scale(1, 5)).matrix()


@pytest.mark.parametrize(
    "measure", ["pearson", "spearman", "cosine", "euclidean", "msd", "tanimoto", "loglikelihood"]
)
@given(matrix=matrices(values=(-2.5, 0, 0.1, 1, 4), most=6), shrinkage=st.sampled_from([0, 3]))
def test_measures_match_their_formulas(measure, matrix, shrinkage):
    common = (~np.isnan(matrix[0]) & ~np.isnan(matrix)).sum(axis=1)
    factors = (common - 1) / (common - 1 + shrinkage) if shrinkage else 1
    expected = np.array([slow(measure, matrix, 0, b) for b in range(len(matrix))]) * factors
    np.testing.assert_allclose(similarities(matrix, measure, shrinkage)[0], expected, atol=1e-9)


@pytest.mark.parametrize("levels", [5, 12, 13, 1000])
def test_spearman_on_long_rows_with_few_or_many_levels(levels):
    rng = np.random.default_rng(0)
    matrix = rng.integers(levels, size=(TILE + 9, 90)) / 4
    matrix[rng.random(matrix.shape) < rng.random((len(matrix), 1))] = np.nan
    chosen = [0, *range(len(matrix) - 20, len(matrix))]
    found = similarities(matrix, "spearman")[np.ix_(chosen, chosen)]
    np.testing.assert_allclose(found, pd.DataFrame(matrix[chosen].T).corr("spearman"), atol=1e-12)


@given(matrices())
def test_weighted_difference_matches_its_formula(matrix):
    weights = np.array([0.9, 0.3, 0.05, -0.4, -0.7])
    measure = WeightedDifference(weights=tuple(weights), sharpness=2, jaccard_power=0.5)
    for b, found in enumerate(similarities(matrix, measure)[0]):
        gaps = pd.Series(np.abs(matrix[0] - matrix[b])).dropna().astype(int)
        s = weights[gaps].mean() / 5 if len(gaps) else np.nan
        expected = np.sign(s) * s**2 * slow("tanimoto", matrix, 0, b) ** 0.5
        assert found == pytest.approx(expected, nan_ok=True, abs=1e-12)


@pytest.mark.parametrize("measure", [*get_args(MeasureName), everything], ids=str)
@pytest.mark.parametrize("step", [1, 0.01])
def test_leaving_out_the_pairs_that_share_nothing_changes_no_bit(measure, step):
    rng = np.random.default_rng(0)
    matrix = np.round(rng.uniform(1, 5, (900, 120)) / step) * step
    in_one_group = np.arange(900)[:, None] % 20 == np.arange(120) % 20
    matrix[rng.random(matrix.shape) > np.where(in_one_group, 0.6, 0.002)] = np.nan
    matrix[7] = np.nan
    ratings = from_matrix(matrix)
    similarity = Similarity(ratings.by_user, ratings.by_item, measure, 2, Scale(1, 5))
    own = np.array([7, 899, 3, 3, *range(100, 140)])
    dense = similarity.block(own)
    dense[np.arange(len(own)), own] = np.nan

    sparse = similarity.to_others(own)
    assert isinstance(sparse, Rows)
    np.testing.assert_array_equal(sparse.to_dense(np.nan), dense)
    assert not len(similarity.nearest(own[:1], 5).columns)

    nearest = similarity.nearest(own, 5, ratings.by_user.take(own))
    for place, row in enumerate(dense):
        best = np.argsort(-row, kind="stable")[:5]
        assert nearest.row(place)[0].tolist() == best[row[best] > 0].tolist()

    wanted = np.arange(len(own) + 1) * 120, np.tile(np.arange(120), len(own)), ratings.by_item
    for rule in (Neighborhood.of(5, "raters", "positive"), Neighborhood.of(5, "fixed", "signed")):
        expected = weighted_means(dense, *wanted, rule)
        np.testing.assert_array_equal(weighted_means(sparse, *wanted, rule), expected)


@pytest.mark.skipif(not MAHOUT.exists(), reason="MAHOUT_CASES does not name a file")
def test_measures_match_mahout():
    cases = json.loads(MAHOUT.read_text())["cases"]
    assert len(cases) == 93
    for case in cases:
        found = similarities(np.array(case["ratings"], float), case["similarity"])[
            case["a"], case["b"]
        ]
        expected = np.nan if case["expected"] is None else case["expected"]
        assert found == pytest.approx(expected, abs=1e-6, nan_ok=True), case
