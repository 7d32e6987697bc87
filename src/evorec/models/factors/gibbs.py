"""Gibbs steps for one side, users or items, of a Bayesian factorisation.

A row's vector x holds its factors and then its bias, with the prior
x ~ N(mean + |N|^−½ Σ_{j∈N} y_j, diag(1/τ)), where N are the columns that it rated, and
y ~ N(0, diag(1/λ)). Each x is drawn whole, which mixes faster than one factor at a time.
"""

import numpy as np

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.kernels import kernel
from evorec.core.simd import DOUBLES, FLOATS, aligned_zeros, load, splat, store
from evorec.core.threads import map_blocks
from evorec.data import Rows

_NOISE_PRIOR = 20.0  # a row's noise is drawn toward the common one, as if by this many ratings
_SPREAD_PRIOR = 0.1  # added to each sum of squares, which keeps τ and λ finite
_GRAM_ROWS = 4


class GibbsSampler:
    """The state of the chain for the rows of a matrix of centred ratings."""

    def __init__(self, rows: Rows, columns: Rows, rank: int, rng: np.random.Generator) -> None:
        self._rows, self._columns, self._rng, self.rank = rows, columns, rng, rank
        self._norms = (1 / np.sqrt(np.maximum(rows.sizes, 1))).astype(np.float32)
        self._implicit = rows.to_scipy(self._norms[rows.rows])
        width = -(-(rank + 2) // FLOATS) * FLOATS  # factors, a bias and a rating, in whole vectors
        self.vectors = np.zeros((rows.height, width), np.float32)
        self.vectors[:, :rank] = rng.normal(0, 0.1, (rows.height, rank))
        self.reliability = np.ones(rows.height)  # multiplies the precision of the row's ratings
        self._y = np.zeros((rows.width, width), np.float32)
        self._prior = np.zeros(self.vectors.shape, np.float32)
        self._tau, self._lambda = np.full((2, width), 10, np.float32)

    def draw_vectors(self, other: "GibbsSampler", precision: float) -> float:
        """Draw each x and its reliability. Returns the weighted sum of squared errors."""
        rows, squares = self._rows, np.empty(self._rows.height)
        noise = self._rng.standard_normal((rows.height, self.rank + 1))
        scales = np.sqrt(other.reliability).astype(np.float32)
        prior, weights = (self._prior, self._tau), precision * self.reliability

        def draw(part: slice) -> None:
            block = np.arange(part.start, part.stop)
            _draw(block, rows, other.vectors, scales, weights, prior, noise, self.vectors, squares)

        map_blocks(draw, rows.height)
        shape, rate = _NOISE_PRIOR + rows.sizes, _NOISE_PRIOR + precision * squares
        self.reliability = self._rng.gamma(shape / 2, 2 / rate)
        return float((self.reliability * squares).sum())

    def draw_prior(self) -> None:
        """Draw the mean, each y, and then τ and λ."""
        used, rng = self._rows.sizes > 0, self._rng
        residuals = self.vectors - self._implicit @ self._y
        certainty = 1 + self._tau * used.sum()
        mean = self._tau * residuals[used].sum(axis=0) / certainty
        residuals -= mean + rng.standard_normal(len(mean)) / np.sqrt(certainty)
        noise = rng.standard_normal(self._y.shape, np.float32)
        _draw_implicit(
            self._columns, self._norms, residuals, self._y, self._tau, self._lambda, noise
        )
        self._prior = self.vectors - residuals
        self._tau = self._draw_precisions(residuals[used])
        self._lambda = self._draw_precisions(self._y[self._columns.sizes > 0])

    def _draw_precisions(self, values: Singles) -> Singles:
        squares = (values.astype(np.float64) ** 2).sum(axis=0)
        return self._rng.gamma((1 + len(values)) / 2, 2 / (_SPREAD_PRIOR + squares)).astype(
            np.float32
        )


@kernel
def _draw(
    block: Ints,
    rows: Rows,
    others: Singles,
    scales: Singles,
    weights: Floats,
    prior: tuple[Singles, Singles],
    noise: Floats,
    out: Singles,
    squares: Floats,
) -> None:
    means, tau = prior
    width = others.shape[1]
    size = noise.shape[1]
    longest = np.max(rows.starts[block + 1] - rows.starts[block])
    design = aligned_zeros(longest * width, np.float32).reshape(longest, width)
    gram = np.zeros((width, width), np.float32)
    system = aligned_zeros(size * width, np.float64).reshape(size, width)
    x = np.empty(size)
    for row in block:
        first, count = rows.starts[row], rows.starts[row + 1] - rows.starts[row]
        # A line for each rating: the other side's factors, 1, and the rating less the other's bias.
        for j in range(count):
            other = rows.columns[first + j]
            for lane in range(0, width, FLOATS):
                store(design, j * width + lane, load(others, other * width + lane) * scales[other])
            design[j, size - 1] = scales[other]
            design[j, size] = scales[other] * (rows.values[first + j] - others[other, size - 1])
        _lower_gram(design, count, size + 1, gram)
        system[:] = 0
        for a in range(size):
            for b in range(a, size + 1):
                system[a, b] = weights[row] * gram[b, a]
            system[a, a] += tau[a]
            system[a, size] += tau[a] * means[row, a]
        _gaussian(system, noise[row], x)
        total = float(gram[size, size])
        for a in range(size):
            out[row, a], cross = x[a], 0.0
            for b in range(a):
                cross += gram[a, b] * x[b]
            total += x[a] * (2 * cross + gram[a, a] * x[a] - 2 * gram[size, a])
        squares[row] = max(total, 0.0)


@kernel
def _lower_gram(design: Singles, count: int, size: int, gram: Singles) -> None:
    """The lower triangle of ZᵀZ for the first `count` lines, four of its rows at a time."""
    width = design.shape[1]
    for a in range(0, size, _GRAM_ROWS):
        for lane in range(0, a + 1, FLOATS):
            s0 = s1 = s2 = s3 = splat(np.float32(0))
            for j in range(count):
                z = load(design, j * width + lane)
                s0 = s0 + z * design[j, np.uint32(a)]
                s1 = s1 + z * design[j, np.uint32(a + 1)]
                s2 = s2 + z * design[j, np.uint32(a + 2)]
                s3 = s3 + z * design[j, np.uint32(a + 3)]
            store(gram, a * width + lane, s0)
            store(gram, (a + 1) * width + lane, s1)
            store(gram, (a + 2) * width + lane, s2)
            store(gram, (a + 3) * width + lane, s3)


@kernel
def _gaussian(system: Floats, noise: Floats, x: Floats) -> None:
    """Draw x from N(A⁻¹b, A⁻¹) by Cholesky's method, given A's upper triangle with b beside it.

    Rows are changed in whole vectors, so what lies below the diagonal is never read as a value.
    """
    size, width = system.shape
    for a in range(size):
        root = np.sqrt(system[a, a])
        for lane in range(a - a % DOUBLES, size + 1, DOUBLES):
            store(system, a * width + lane, load(system, a * width + lane) / root)
        system[a, a] = root
        for b in range(a + 1, size):
            for lane in range(b - b % DOUBLES, size + 1, DOUBLES):
                taken = load(system, a * width + lane) * system[a, b]
                store(system, b * width + lane, load(system, b * width + lane) - taken)
        x[a] = system[a, size] + noise[a]
    for a in range(size - 1, -1, -1):
        x[a] /= system[a, a]
        for b in range(a):
            x[b] -= system[b, a] * x[a]


@kernel
def _draw_implicit(
    columns: Rows,
    norms: Singles,
    residuals: Singles,
    y: Singles,
    tau: Singles,
    lam: Singles,
    noise: Singles,
) -> None:
    """Draw each y given the others, and keep the residuals x − mean − |N|^−½ Σ y up to date."""
    width = y.shape[1]
    pull, change = np.empty(width, np.float32), np.empty(width, np.float32)
    for column in range(len(y)):
        members, mass = columns.columns[columns.starts[column] : columns.starts[column + 1]], 0.0
        for row in members:
            mass += norms[row] ** 2
        for lane in range(0, width, FLOATS):
            sums = splat(np.float32(0))
            for row in members:
                sums = sums + load(residuals, row * width + lane) * norms[row]
            store(pull, lane, sums)
        for k in range(width):
            certainty = tau[k] * mass + lam[k]
            mean = tau[k] * (pull[k] + mass * y[column, k]) / certainty
            change[k] = mean + noise[column, k] / np.sqrt(certainty) - y[column, k]
            y[column, k] += change[k]
        for lane in range(0, width, FLOATS):
            for row in members:
                at = row * width + lane
                store(residuals, at, load(residuals, at) - load(change, lane) * norms[row])
