import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evorec.core import bitsets

sets = st.sets(st.integers(0, 199))


@given(sets, sets)
def test_bitsets_behave_like_sets(first, second):
    starts = np.array([0, len(first), len(first) + len(second)])
    packed = bitsets.pack(starts, np.array([*first, *second], np.int32), 200)
    assert bitsets.members(packed[0]).tolist() == sorted(first)
    assert bitsets.members(bitsets.full(len(first))).tolist() == list(range(len(first)))
    assert bitsets.overlap(*packed) == len(first & second)
