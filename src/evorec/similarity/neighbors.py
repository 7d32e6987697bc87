"""From similarities to a weighted mean of the neighbours' values."""

from typing import Literal, NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.topk import cutoff
from evorec.data import Rows
from evorec.similarity.shortlist import grade, nearest, workspace

Scope = Literal["raters", "fixed"]
Weights = Literal["positive", "signed", "mahout"]


class Neighborhood(NamedTuple):
    """Which rows take part in a prediction, and how they are weighted. See `UserKNN`."""

    k: int
    fixed: bool
    positive_only: bool
    signed_total: bool
    min_neighbors: int

    @classmethod
    def of(cls, k: int, scope: Scope, weights: Weights, min_neighbors: int = 1) -> "Neighborhood":
        return cls(k, scope == "fixed", weights == "positive", weights == "mahout", min_neighbors)


@kernel
def weighted_means(
    similarities: Floats, starts: Ints, wanted: Ints, columns: Rows, rule: Neighborhood
) -> Floats:
    """Σ s·value / Σ |s| over the neighbours in each wanted column; NaN with too few of them.

    Row t of `similarities`, with NaN for the target itself, wants the columns
    `wanted[starts[t]:starts[t + 1]]`.
    """
    out, width = np.empty(len(wanted)), similarities.shape[1]
    graded, work = np.empty(width, np.uint8), workspace(width)
    raters, values, cells = columns.columns, columns.values, work.cells
    for target in range(len(similarities)):
        row = similarities[target]
        if rule.fixed:
            row = row.copy()
            keep_nearest(row, rule.k, work.scratch, np.nan)
        grade(row, 0.0 if rule.positive_only else -np.inf, graded)
        for pair in range(starts[target], starts[target + 1]):
            start, stop = columns.starts[wanted[pair]], columns.starts[wanted[pair] + 1]
            found = nearest(row, graded, raters, start, stop, rule.k, work)
            weighted = signed = absolute = 0.0
            for j in range(found):
                weight = row[np.uint32(raters[cells[j]])]
                weighted += weight * values[cells[j]]
                signed += weight
                absolute += abs(weight)
            total = signed if rule.signed_total else absolute
            out[pair] = weighted / total if found >= rule.min_neighbors and total else np.nan
    return out


@kernel
def keep_nearest(row: Floats, k: int, scratch: Floats, fill: float) -> None:
    """Overwrite all but the k largest similarities with `fill`."""
    threshold, ties = cutoff(row, k, scratch)
    surplus = -ties
    for j in range(len(row)):
        surplus += row[j] == threshold
        row[j] = row[j] if row[j] >= threshold else fill
    j = len(row)
    while surplus > 0 and threshold != fill:
        j -= 1
        tied = row[j] == threshold
        row[j] = fill if tied else row[j]
        surplus -= tied
