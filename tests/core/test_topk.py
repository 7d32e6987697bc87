import numpy as np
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
