"""Every similarity measure behind one class, computed a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, InstanceOf

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.plugins import Plugins
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Rows
from evorec.data.scale import Scale
from evorec.similarity import corated, heuristics, overlap
from evorec.similarity.custom import CustomMeasure, Summary, measure
from evorec.similarity.difference import WeightedDifference
from evorec.similarity.spearman import Levels, spearman

MeasureName = Literal[
    "pearson",
    "euclidean",
    "cosine",
    "spearman",
    "tanimoto",
    "loglikelihood",
    "msd",
    "weighted-difference",
    "jmsd",
    "pip",
]
MEASURE_NAMES = (*get_args(MeasureName), "pearson-baseline")
Measure = MeasureName | WeightedDifference | InstanceOf[CustomMeasure]

OWN_MEASURES = Plugins("measure")


def as_measure(given: Any) -> Any:
    """A plain function or a registered name as a `CustomMeasure`. Anything else stays as it is."""
    if isinstance(given, str) and given not in MEASURE_NAMES:
        given = OWN_MEASURES.find(given) or given
    return measure(given) if callable(given) else given


MeasureSetting = Annotated[Measure | Literal["pearson-baseline"], BeforeValidator(as_measure)]

_MEASURES: dict[str, Callable[[Rows, Rows, Ints], tuple[Floats, Ints]]] = {
    "pearson": corated.pearson,
    "euclidean": corated.euclidean,
    "cosine": corated.cosine,
    "msd": corated.mean_squared_difference,
}
_OVERLAPS = {"tanimoto": overlap.tanimoto, "loglikelihood": overlap.loglikelihood}
_OBJECTS: dict[Any, Measure] = {
    "weighted-difference": WeightedDifference(),
    "jmsd": heuristics.jmsd,
}
_UNIT_SCALE = Scale(0.0, 1.0)


@dataclass(frozen=True)
class Similarity:
    """Compares the `rows` of a matrix; `columns` is its transpose, and `scale` that of its values.

    With n columns in common, a similarity is multiplied by (n − 1)/(n − 1 + shrinkage), unless
    the shrinkage is 0. It is NaN where it is undefined, as it always is for n = 0.
    """

    rows: Rows
    columns: Rows
    measure: Measure = "pearson"
    shrinkage: float = 0.0
    scale: Scale = _UNIT_SCALE

    def block(self, targets: Ints, queries: Rows | None = None) -> Floats:
        """A row for each target, with its similarity to every row. Runs on the calling thread.

        The targets are rows of `queries` if that is given, and else of the matrix itself.
        """
        values, common = self._compare(self.rows if queries is None else queries, targets)
        shrink(values.reshape(-1), common.reshape(-1), float(self.shrinkage))
        return values

    def to_others(self, own: Ints, queries: Rows | None = None) -> Floats:
        """`block` for the rows `own`, with NaN for each against itself.

        With `queries`, for all its rows: `own` then holds each one's row in the matrix, or −1.
        """
        places = np.arange(len(own))
        values = self.block(own if queries is None else places, queries)
        values[places[own >= 0], own[own >= 0]] = np.nan
        return values

    def matrix(self) -> Floats:
        """Every row against every row, on all threads. Its size is the square of their number."""
        everyone = np.arange(self.rows.height)
        blocks = map_blocks(lambda part: self.block(everyone[part]), len(everyone), len(everyone))
        return np.concatenate(blocks)

    def _compare(self, queries: Rows, targets: Ints) -> tuple[Floats, Ints]:
        rows = self.rows
        columns = self.columns
        chosen = _OBJECTS.get(self.measure, self.measure)
        if isinstance(chosen, CustomMeasure):
            return chosen.compare(queries, targets, rows, columns, self._summary, self.scale)
        if isinstance(chosen, WeightedDifference):
            return chosen.compare(queries, columns, targets, rows.sizes, self.scale.span)
        if chosen == "spearman":
            return spearman(queries, targets, self._levels)
        if chosen == "pip":
            ends = float(self.scale.low), float(self.scale.low + self.scale.span)
            return heuristics.pip(queries, columns, targets, self._summary.column_means, *ends)
        if chosen in _OVERLAPS:
            return _OVERLAPS[chosen](queries, columns, targets, rows.sizes)
        return _MEASURES[chosen](queries, columns, targets)

    @computed_once
    def _summary(self) -> Summary:
        return Summary.of(self.rows, self.columns)

    @computed_once
    def _levels(self) -> Levels:
        return Levels.of(self.rows)


@kernel
def shrink(values: Floats, common: Ints, shrinkage: float) -> None:
    """Multiply in place by (n − 1)/(n − 1 + shrinkage)."""
    if shrinkage:
        for j in range(len(values)):
            values[j] *= (common[j] - 1) / (common[j] - 1 + shrinkage)
