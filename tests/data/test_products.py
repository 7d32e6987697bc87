import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from evorec.data import Rows
from evorec.data.products import sparse_product
from evorec.data.strongest import keep_strongest


@given(st.integers(0, 1000), st.sampled_from([0.03, 0.2, 0.9]), st.integers(1, 6))
def test_sparse_products_and_their_strongest_cells_match_dense_ones(seed, density, k):
    rng = np.random.default_rng(seed)
    left, right = (
        rng.integers(-1, 3, shape) * (rng.random(shape) < density) for shape in ((7, 9), (9, 40))
    )
    product = sparse_product(*(Rows.from_scipy(sparse.csr_array(m)) for m in (left, right)))
    expected = left @ right
    np.testing.assert_array_equal(product.to_dense(), expected)
    assert len(product.values) == np.count_nonzero(expected)
    ranks = np.argsort(np.argsort(-expected, kind="stable"))
    strongest = expected * (ranks < k) * (expected > 0)
    np.testing.assert_array_equal(keep_strongest(product, k).to_dense(), strongest)
