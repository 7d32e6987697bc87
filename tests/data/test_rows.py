import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from evorec.data import Rows
from evorec.data.products import dense_product

cells = st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 3)), st.integers(-2, 2))


def listed(rows):
    return list(zip(rows.rows, rows.columns, rows.values, strict=True))


@given(cells)
def test_cells_come_out_sorted_and_keep_their_zeros(values):
    rows, columns = np.array(list(values), int).reshape(-1, 2).T.copy()
    matrix = Rows.from_cells(rows, columns, np.array(list(values.values()), float), (6, 4))
    assert listed(matrix) == sorted((r, c, value) for (r, c), value in values.items())
    flipped = matrix.transposed()
    assert listed(flipped) == sorted((c, r, value) for (r, c), value in values.items())
    assert (matrix.height, matrix.width, flipped.height, flipped.width) == (6, 4, 4, 6)


def test_a_dense_product_is_scipys():
    left, right = (
        sparse.random_array(shape, density=0.3, format="csr", rng=0) for shape in ((9, 6), (6, 11))
    )
    np.testing.assert_allclose(dense_product(left, right), left.toarray() @ right.toarray())
