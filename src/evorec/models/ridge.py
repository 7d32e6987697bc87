"""Penalised least squares."""

import numpy as np

from evorec.core.arrays import Floats
from evorec.data import Rows


def ridge(features: Floats, targets: Floats, penalty: float) -> Floats:
    """w that minimises ‖targets − features·w‖² + penalty·‖w‖²."""
    gram = features.T @ features + penalty * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ targets).astype(np.float64)


def ridge_by_row(rows: Rows, design: Floats, penalty: float) -> Floats:
    """`ridge` for each row, of its values on the lines of `design` that its columns name."""
    width = design.shape[1]
    outer = (design[:, :, None] * design[:, None, :]).reshape(len(design), width * width)
    grams = (rows.to_scipy() @ outer).reshape(rows.height, width, width)
    sums = rows.to_scipy(rows.values) @ design
    return np.linalg.solve(grams + penalty * np.eye(width), sums[:, :, None])[:, :, 0]
