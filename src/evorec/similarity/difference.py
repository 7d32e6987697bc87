"""The weighted-difference measure, whose weights the GAPSO paper evolves."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.settings import NonNegative, Positive, Settings
from evorec.data import Rows
from evorec.similarity.layout import Layout


class WeightedDifference(Settings):
    """s = (1/D) Σ w_d·v_d, where v_d is the share of common items whose ratings differ by d steps.

    There are D weights. A step is 1/(D − 1) of the scale and differences are rounded to steps,
    so five weights suit any scale and are exact from 1 to 5. The default is the paper's example.
    The similarity is sign(s)·|s|^sharpness·Jaccard^jaccard_power, which by default is s.
    """

    weights: Annotated[tuple[float, ...], Field(min_length=2)] = (1.0, 0.5, 0.0, -0.5, -1.0)
    sharpness: Positive = 1.0
    jaccard_power: NonNegative = 0.0

    def compare(self, layout: Layout, own: Ints, other: Ints, span: float) -> tuple[Floats, Ints]:
        """The similarities of rows of these sizes, and their numbers of common items."""
        steps = len(self.weights)
        counts = difference_counts(layout.queries, layout.columns, layout.targets, steps, span)
        common = counts.sum(axis=1, dtype=np.int32)
        values = np.empty(common.shape)
        weights = np.array(self.weights)
        overlaps = log_jaccard(common, own, other) if self.jaccard_power else np.zeros(common.shape)
        for row, out in enumerate(values):
            weigh(counts[row], common[row], weights, out)
            sharpen(out, overlaps[row], self.sharpness, self.jaccard_power)
        return values, common


@kernel
def difference_counts(rows: Rows, columns: Rows, targets: Ints, steps: int, span: float) -> Ints:
    """counts[target, d, other]: the common items on which two rows differ by d steps."""
    counts = np.zeros((len(targets), steps, columns.width), np.int32)
    per_unit = (steps - 1) / span
    for place, target in enumerate(targets):
        for cell in range(rows.starts[target], rows.starts[target + 1]):
            column, x = rows.columns[cell], rows.values[cell]
            for j in range(columns.starts[column], columns.starts[column + 1]):
                step = min(int(abs(x - columns.values[j]) * per_unit + 0.5), steps - 1)
                counts[place, step, columns.columns[j]] += 1
    return counts


def log_jaccard(common: Ints, own_sizes: Ints, other_sizes: Ints) -> Floats:
    shared = np.maximum(common, 1)
    return np.log(shared / np.maximum(own_sizes + other_sizes - common, 1))


@kernel
def weigh(counts: Ints, common: Ints, weights: Floats, out: Floats) -> None:
    """One target's s against every row, NaN with nothing in common."""
    out[:] = 0
    for step, weight in enumerate(weights):
        row = counts[step]
        for other in range(len(out)):
            out[other] += weight * row[other]
    for other in range(len(out)):
        out[other] /= common[other] * len(weights)


@kernel
def sharpen(values: Floats, overlaps: Floats, sharpness: float, jaccard_power: float) -> None:
    """s ← sign(s)·|s|^sharpness·Jaccard^jaccard_power, given the logarithm of Jaccard's index."""
    if sharpness != 1 or jaccard_power != 0:
        for j, value in enumerate(values):
            if abs(value) > 0:
                exponent = sharpness * np.log(abs(value)) + jaccard_power * overlaps[j]
                values[j] = np.copysign(np.exp(exponent), value)
