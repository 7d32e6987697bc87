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
from evorec.core.topk import strongest
from evorec.data import Rows
from evorec.data.scale import Scale
from evorec.data.strongest import keep_strongest
from evorec.similarity import corated, heuristics, overlap
from evorec.similarity.custom import CustomMeasure, Summary, measure
from evorec.similarity.difference import WeightedDifference
from evorec.similarity.layout import TERM_COST, Layout, count_terms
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
OVERLAPS = ("tanimoto", "loglikelihood")
Measure = MeasureName | WeightedDifference | InstanceOf[CustomMeasure]

OWN_MEASURES = Plugins("measure")


def as_measure(given: Any) -> Any:
    """A plain function or a registered name as a `CustomMeasure`. Anything else stays as it is."""
    if isinstance(given, str) and given not in MEASURE_NAMES:
        given = OWN_MEASURES.find(given) or given
    return measure(given) if callable(given) else given


MeasureSetting = Annotated[Measure | Literal["pearson-baseline"], BeforeValidator(as_measure)]

_MEASURES: dict[str, Callable[[Rows, Rows, Ints], tuple[Floats, Ints]]] = {
    "euclidean": corated.euclidean,
    "cosine": corated.cosine,
    "msd": corated.mean_squared_difference,
}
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
        queries = self.rows if queries is None else queries
        return self._compare(queries, targets, Layout.of_all(queries, targets, self.columns))

    def to_others(self, own: Ints, queries: Rows | None = None) -> Floats | Rows:
        """`block` for the rows `own`, with NaN for each against itself.

        Where few pairs share a column, only those are computed and given. With `queries`, this is
        for all its rows: `own` then holds each one's row in the matrix, or −1.
        """
        places = np.arange(len(own))
        targets = own if queries is None else places
        queries = self.rows if queries is None else queries
        height = self.rows.height
        if TERM_COST * count_terms(queries, targets, self.columns) >= len(own) * height:
            block = self.block(targets, queries)
            block[places[own >= 0], own[own >= 0]] = np.nan
            return block
        layout = Layout.of_sharing(queries, targets, self.columns)
        values = self._compare(queries, targets, layout)[0]
        others = np.asarray(layout.others)
        values[others == own[layout.places[0]]] = np.nan
        starts = np.searchsorted(layout.places[0], np.arange(len(own) + 1))
        return Rows(starts, others, values, height)

    def nearest(self, own: Ints, k: int, queries: Rows | None = None) -> Rows:
        """The positive similarities among the k largest of `to_others`, best first."""
        similarities = self.to_others(own, queries)
        if not isinstance(similarities, Rows):
            return Rows.from_scipy(strongest(similarities, k))
        kept = keep_strongest(similarities, k)
        # In one order either way, so that a sum over them never depends on the rest of the block.
        order = np.lexsort((kept.columns, -kept.values, kept.rows))
        return kept._replace(columns=kept.columns[order], values=kept.values[order])

    @computed_once
    def usual_width(self) -> int:
        """About how many numbers `to_others` takes for each row."""
        terms = np.square(self.columns.sizes, dtype=float).sum() / self.rows.height
        return min(int(TERM_COST * terms), self.rows.height)

    def matrix(self) -> Floats:
        """Every row against every row, on all threads. Its size is the square of their number."""
        everyone = np.arange(self.rows.height)
        blocks = map_blocks(lambda part: self.block(everyone[part]), len(everyone), len(everyone))
        return np.concatenate(blocks)

    def _compare(self, queries: Rows, targets: Ints, layout: Layout) -> Floats:
        chosen = _OBJECTS.get(self.measure, self.measure)
        if isinstance(chosen, CustomMeasure):
            own = Summary.of(queries.take(targets)).take(layout.places)
            rows = self.rows if layout.columns is self.columns else layout.columns.transposed()
            others = self._summary.take(layout.others)
            means = self._column_means[layout.sources]
            values, common = chosen.compare(layout, rows, own, others, means, self._ends)
        elif isinstance(chosen, WeightedDifference) or chosen in OVERLAPS:
            sizes = queries.starts[targets + 1] - queries.starts[targets]
            values, common = self._by_sizes(chosen, layout, sizes[layout.places])
        else:
            values, common = self._by_values(chosen, layout)
        shrink(values.reshape(-1), common.reshape(-1), float(self.shrinkage))
        return values

    def _by_sizes(self, chosen: Measure, layout: Layout, own: Ints) -> corated.Compared:
        """The measures that need the sizes of the whole rows."""
        other = self._sizes[layout.others]
        if isinstance(chosen, WeightedDifference):
            return chosen.compare(layout, own, other, self.scale.span)
        both = overlap.count_common(layout.queries, layout.columns, layout.targets)
        if chosen == "tanimoto":
            return overlap.tanimoto(both, own, other), both
        return overlap.loglikelihood(both, own, other, self._used_columns, self._entropies), both

    def _by_values(self, name: str, layout: Layout) -> corated.Compared:
        queries, targets, columns = layout[:3]
        if name == "spearman":
            levels = self._levels if columns is self.columns else Levels.of(columns)
            return spearman(queries, targets, levels)
        if name == "pip":
            means = self._column_means[layout.sources]
            return heuristics.pip(queries, columns, targets, means, *self._ends)
        if name == "pearson":
            origin = self.columns.values[0] if len(self.columns.values) else 0.0
            return corated.pearson(queries, columns, targets, origin)
        return _MEASURES[name](queries, columns, targets)

    @property
    def _ends(self) -> tuple[float, float]:
        return float(self.scale.low), float(self.scale.low + self.scale.span)

    @computed_once
    def _sizes(self) -> Ints:
        return self.rows.sizes

    @computed_once
    def _summary(self) -> Summary:
        return Summary.of(self.rows)

    @computed_once
    def _column_means(self) -> Floats:
        return Summary.of(self.columns).means

    @computed_once
    def _used_columns(self) -> int:
        return int(np.count_nonzero(self.columns.sizes))

    @computed_once
    def _entropies(self) -> Floats:
        return overlap.entropies(self.columns.height)

    @computed_once
    def _levels(self) -> Levels:
        return Levels.of(self.columns)


@kernel
def shrink(values: Floats, common: Ints, shrinkage: float) -> None:
    """Multiply in place by (n − 1)/(n − 1 + shrinkage)."""
    if shrinkage:
        for j in range(len(values)):
            values[j] *= (common[j] - 1) / (common[j] - 1 + shrinkage)
