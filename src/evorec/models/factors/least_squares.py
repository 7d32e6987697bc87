"""One side's vectors in weighted least squares over all cells, while the other side's stay fixed.

A row's vector solves A·p = Σ c·q over its cells, with A = QᵀQ + λI + Σ (c − 1)·q·qᵀ. A cell whose
confidence c is 0 counts as empty.
"""

import numpy as np

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.kernels import kernel
from evorec.core.simd import FLOATS, load, prefetch, splat, store, total
from evorec.core.threads import map_blocks
from evorec.data import Rows

_STEPS = 2  # of conjugate gradients
_SOLVED = 1e-20  # a squared residual
_NOISE = 1e-7  # of the largest eigenvalue; single precision holds nothing below it
_BLOCK_ROWS = 512
_AHEAD = 6  # cells


class LeastSquares:
    """Exact solutions, for a few rows."""

    def __init__(self, others: Floats, regularization: float) -> None:
        self._others = others.astype(np.float64, copy=False)
        gram = self._others.T @ self._others
        self._with_no_events = gram + regularization * np.eye(len(gram))

    def system(self, columns: Ints, confidences: Floats) -> Floats:
        """A, for one row's cells."""
        own = self._others[columns]
        extra = np.where(confidences > 0, confidences - 1, 0)
        return self._with_no_events + (own.T * extra) @ own

    def solutions(self, rows: Rows) -> Floats:
        found = np.empty((rows.height, self._others.shape[1]))
        for row in range(rows.height):
            columns, confidences = rows.row(row)
            pull = confidences @ self._others[columns]
            found[row] = np.linalg.solve(self.system(columns, confidences), pull)
        return found


def improve(vectors: Singles, rows: Rows, others: Singles, regularization: float) -> None:
    """Move every row's vector most of the way to its solution, in place.

    In the coordinates where QᵀQ + λI is the identity, a step of conjugate gradients costs only the
    row's own cells, and few steps are needed. A vector's length is a multiple of 16.
    """
    grams = map_blocks(lambda part: others[part].T @ others[part], len(others), 1, _BLOCK_ROWS)
    spreads, axes = np.linalg.eigh(np.sum(grams, axis=0, dtype=np.float64))
    lengths = np.sqrt(spreads.clip(_NOISE * spreads[-1]) + regularization)
    shrinking = (axes / lengths).astype(np.float32)
    stretching = (axes * lengths).astype(np.float32)
    whitened = np.empty_like(others)

    def whiten(part: slice) -> None:
        np.matmul(others[part], shrinking, out=whitened[part])

    def solve(part: slice) -> None:
        own = vectors[part] @ stretching
        starts = rows.starts[part.start : part.stop + 1]
        _descend(own, starts, rows.columns, rows.values, whitened)
        np.matmul(own, shrinking.T, out=vectors[part])

    map_blocks(whiten, len(others), 1, _BLOCK_ROWS)
    map_blocks(solve, len(vectors), 1, _BLOCK_ROWS)


@kernel
def _descend(
    vectors: Singles, starts: Ints, columns: Ints, values: Floats, others: Singles
) -> None:
    """Conjugate gradients on A = I + Σ (c − 1)·q·qᵀ."""
    width = vectors.shape[1]
    residual = np.empty(width, np.float32)
    direction = np.empty(width, np.float32)
    turned = np.empty(width, np.float32)
    for row in range(len(vectors)):
        vector = vectors[row]
        first, last = starts[row], starts[row + 1]
        if not values[first:last].any():
            vector[:] = 0
            continue
        _product(vector, first, last, columns, values, others, 1.0, turned)
        for j in range(width):
            residual[j] = -turned[j]
            direction[j] = -turned[j]
        error = _dot(residual, 0, residual, width)
        for _ in range(_STEPS):
            if error < _SOLVED:
                break
            _product(direction, first, last, columns, values, others, 0.0, turned)
            stride = error / _dot(direction, 0, turned, width)
            for j in range(width):
                vector[j] += stride * direction[j]
                residual[j] -= stride * turned[j]
            earlier_error = error
            error = _dot(residual, 0, residual, width)
            momentum = error / earlier_error
            for j in range(width):
                direction[j] = residual[j] + momentum * direction[j]


@kernel
def _product(
    vector: Singles,
    first: int,
    last: int,
    columns: Ints,
    values: Floats,
    others: Singles,
    target: float,
    out: Singles,
) -> None:
    """A·vector − target·Σ c·q."""
    width = len(vector)
    for lane in range(0, width, FLOATS):
        store(out, lane, load(vector, lane))
    for cell in range(np.uint64(first), np.uint64(last)):
        if target:  # the first pass over these cells
            coming = columns[min(int(np.int64(cell)) + _AHEAD, len(columns) - 1)] * width
            for lane in range(0, width, FLOATS):
                prefetch(others, coming + lane)
        confidence = values[cell]
        start = columns[cell] * width
        extra = confidence - 1 if confidence > 0 else 0.0
        share = np.float32(extra) * _dot(others, start, vector, width)
        share -= np.float32(target * confidence)
        for lane in range(0, width, FLOATS):
            store(out, lane, load(out, lane) + load(others, start + lane) * share)


@kernel
def _dot(table: Singles, start: int, vector: Singles, width: int) -> float:
    sums = splat(np.float32(0))
    for lane in range(0, width, FLOATS):
        sums = sums + load(table, start + lane) * load(vector, lane)
    return total(sums)
