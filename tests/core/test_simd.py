import numba
import numpy as np
from scipy.special import expit

from evorec.core.simd import FLOATS, at_least, load, sigmoid, store, totals


def test_sigmoid_matches_scipy_out_to_infinity():
    @numba.njit
    def apply(values):
        for start in range(0, len(values), FLOATS):
            store(values, start, sigmoid(load(values, start)))
        return values

    extremes = [
        sign * size for sign in (-1, 1) for size in (0, 1e-30, 79, 81, 200, 1e9, 3e38, np.inf)
    ]
    values = np.append(np.linspace(-30, 30, 160_000), extremes).astype(np.float32)
    np.testing.assert_allclose(apply(values.copy()), expit(values.astype(float)), rtol=0, atol=2e-7)


def test_totals_are_the_sums_of_consecutive_vectors():
    rows = np.random.default_rng(0).integers(-999, 999, (FLOATS + 1, FLOATS)).astype(np.float32)
    out = np.empty(FLOATS, np.float32)
    numba.njit(lambda rows, out: store(out, 0, totals(rows, FLOATS)))(rows, out)
    assert out.tolist() == rows[1:].sum(axis=1).tolist()


def test_at_least_sets_a_bit_for_each_unsigned_byte():
    values = np.random.default_rng(0).permutation(256)[:64].astype(np.uint8)
    bits = numba.njit(lambda values, bound: at_least(load(values, 0), bound))
    for bound in (0, int(values[7]), 128, 255):
        assert bits(values, bound) == sum(1 << j for j in range(64) if values[j] >= bound)
