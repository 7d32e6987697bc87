import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorec.core.topk import top_k


@given(
    st.lists(st.sampled_from([np.nan, -1.0, 0.0, 0.5, 2.0, 3.0]), min_size=1, max_size=40),
    st.integers(1, 12),
)
def test_top_k_is_a_stable_sort_without_nan(values, k):
    expected = sorted((j for j, v in enumerate(values) if v == v), key=lambda j: -values[j])[:k]
    columns, scores = top_k(np.array([values]), k)
    assert columns[0].tolist() == expected + [-1] * (k - len(expected))
    assert scores[0, : len(expected)].tolist() == [values[j] for j in expected]


@pytest.mark.parametrize("levels", [3, 50, 10**6])
@pytest.mark.parametrize("k", [1, 7, 60])
def test_long_rows_give_the_same_as_a_sort(levels, k):
    rng = np.random.default_rng(0)
    scores = rng.integers(levels, size=(6, 1009)).astype(float)
    scores[1, rng.random(1009) < 0.98] = np.nan
    scores[2, 5:] = -np.inf
    scores[3].sort()
    expected = np.argsort(-scores, kind="stable")[:, :k]
    expected[np.isnan(np.take_along_axis(scores, expected, 1))] = -1
    np.testing.assert_array_equal(top_k(scores, k)[0], expected)
