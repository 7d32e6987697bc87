"""From similarities to a weighted mean of the neighbours' values."""

from typing import Literal, NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.topk import cutoff
from evorec.data import Rows
from evorec.similarity.shortlist import Grades, Workspace, grade, nearest, workspace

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


def weighted_means(
    similarities: Floats | Rows, starts: Ints, wanted: Ints, columns: Rows, rule: Neighborhood
) -> Floats:
    """Σ s·value / Σ |s| over the neighbours in each wanted column; NaN with too few of them.

    Row t of `similarities`, with NaN for the target itself, wants the columns
    `wanted[starts[t]:starts[t + 1]]`.
    """
    if isinstance(similarities, Rows):
        return _sparse_means(similarities, starts, wanted, columns, rule)
    return dense_means(similarities, starts, wanted, columns, rule)


@kernel
def dense_means(
    similarities: Floats, starts: Ints, wanted: Ints, columns: Rows, rule: Neighborhood
) -> Floats:
    """`weighted_means` for kernels."""
    out = np.empty(len(wanted))
    graded = np.empty(similarities.shape[1], np.uint8)
    work = workspace(len(graded))
    for target in range(len(similarities)):
        _grade_eligible(similarities[target], rule, work.scratch, graded)
        pairs = slice(starts[target], starts[target + 1])
        _means(similarities[target], graded, wanted[pairs], columns, rule, work, out[pairs])
    return out


@kernel
def _sparse_means(
    similarities: Rows, starts: Ints, wanted: Ints, columns: Rows, rule: Neighborhood
) -> Floats:
    out = np.empty(len(wanted))
    row = np.empty(similarities.width)  # read only where it has a grade
    graded = np.zeros(len(row), np.uint8)
    grades = np.empty(len(row), np.uint8)
    work = workspace(len(row))
    for target in range(len(starts) - 1):
        cells = slice(similarities.starts[target], similarities.starts[target + 1])
        others = similarities.columns[cells]
        values = similarities.values[cells]
        _grade_eligible(values, rule, work.scratch, grades)
        for j, other in enumerate(others):
            row[other] = values[j]
            graded[other] = grades[j]
        pairs = slice(starts[target], starts[target + 1])
        _means(row, graded, wanted[pairs], columns, rule, work, out[pairs])
        for other in others:
            graded[other] = 0
    return out


@kernel
def _grade_eligible(row: Floats, rule: Neighborhood, scratch: Floats, out: Grades) -> None:
    """Grade a target's similarities, with 0 for the rows that cannot be its neighbours."""
    if rule.fixed:
        row = row.copy()
        keep_nearest(row, rule.k, scratch, np.nan)
    grade(row, 0.0 if rule.positive_only else -np.inf, out)


@kernel
def _means(
    row: Floats,
    graded: Grades,
    wanted: Ints,
    columns: Rows,
    rule: Neighborhood,
    work: Workspace,
    out: Floats,
) -> None:
    """One target's means."""
    starts, raters, values, _ = columns
    cells = work.cells
    for pair, column in enumerate(wanted):
        found = nearest(row, graded, raters, starts[column], starts[column + 1], rule.k, work)
        weighted = signed = absolute = 0.0
        for j in range(found):
            weight = row[np.uint32(raters[cells[j]])]
            weighted += weight * values[cells[j]]
            signed += weight
            absolute += abs(weight)
        total = signed if rule.signed_total else absolute
        out[pair] = weighted / total if found >= rule.min_neighbors and total else np.nan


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
