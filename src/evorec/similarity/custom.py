"""A similarity written as a plain function, which numba compiles into the loop over all pairs."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from numbers import Real
from threading import Lock
from typing import Any, NamedTuple, Self, overload

import numba
import numpy as np
from numba.core import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError, PluginError
from evorec.core.plugins import blaming
from evorec.data import Rows
from evorec.similarity.common import Common, gather
from evorec.similarity.layout import Layout

Function = Callable[..., float | None]

_compile = partial(numba.njit, nogil=True, error_model="numpy")
_LOOP_LOCK = Lock()  # or each thread would compile a loop of its own
_NUMBERS = (types.Float, types.Integer, types.Boolean)


class Pair(NamedTuple):
    """The sizes and means of two whole rows, and the ends of the rating scale.

    `high` is always above `low`, so their difference can be divided by.
    """

    size_x: int
    size_y: int
    mean_x: float
    mean_y: float
    low: float
    high: float


class Gene(NamedTuple):
    """One of a measure's numbers, and the range in which it evolves."""

    name: str
    value: float
    low: float
    high: float


class Summary(NamedTuple):
    """The sizes and means of whole rows."""

    sizes: Ints
    means: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Summary":
        totals = np.bincount(rows.rows, rows.values, rows.height)
        return cls(rows.sizes, totals / np.maximum(rows.sizes, 1))

    def take(self, rows: Ints | slice) -> "Summary":
        return Summary(self.sizes[rows], self.means[rows])


@dataclass(frozen=True)
class CustomMeasure:
    """A function that `measure` has made a similarity of, with a value for each of its genes."""

    compiled: Any
    genome: tuple[Gene, ...]
    takes_means: bool

    @property
    def name(self) -> str:
        return self.compiled.py_func.__name__

    @property
    def genes(self) -> dict[str, float]:
        """Each gene's value."""
        return {gene.name: gene.value for gene in self.genome}

    def with_genes(self, /, **values: float) -> Self:
        """The same measure with other values, which may lie outside the genes' ranges."""
        for name, value in values.items():
            if name not in self.genes:
                known = ", ".join(self.genes) or "none"
                raise InputError(f"The measure {self.name} has no gene {name!r}. It has: {known}.")
            if not _is_finite(value):
                raise InputError(f"The measure {self.name} cannot take {name}={value!r}.")
        genome = [
            gene._replace(value=float(values.get(gene.name, gene.value))) for gene in self.genome
        ]
        return replace(self, genome=tuple(genome))

    def compare(
        self,
        layout: Layout,
        rows: Rows,
        own: Summary,
        others: Summary,
        column_means: Floats,
        ends: tuple[float, float],
    ) -> tuple[Floats, Ints]:
        """The similarities to the layout's `rows`, and the numbers of common columns."""
        queries = layout.queries
        targets = layout.targets
        with _LOOP_LOCK:
            loop = _loop_over(self.compiled, self.takes_means, len(self.genome))
        common = Common.room_for(rows, column_means if self.takes_means else None)
        genes = tuple(self.genes.values())
        with blaming(f"The measure {self}"):
            values, counts = loop(
                queries, targets, layout.columns, own, others, ends, common, genes
            )
        if np.isinf(values).any():
            place, other = np.argwhere(np.isinf(values))[0]
            raise PluginError(
                f"The measure {self} gave NaN or infinity, for "
                f"{_shown(queries.row(targets[place]), rows.row(other))}. "
                "Return None where a similarity is undefined."
            )
        return values, counts

    def __repr__(self) -> str:
        genes = ", ".join(f"{name}={value:g}" for name, value in self.genes.items())
        return f"{self.name}({genes})" if genes else self.name


@overload
def measure(function: Function, /, **ranges: tuple[float, float]) -> CustomMeasure: ...
@overload
def measure(**ranges: tuple[float, float]) -> Callable[[Function], CustomMeasure]: ...
def measure(function: Any = None, /, **ranges: Any) -> Any:
    """Make a similarity of `function(x, y, pair)`, as `@measure` or `@measure(gene=(low, high))`.

    `x` and `y` are two rows' ratings in their common columns, of which there is at least one, and
    `pair` is a `Pair`. A fourth parameter named `means` gets each such column's mean rating.
    Every further one is a gene, which starts at its default or else in the middle of its range.
    The function returns a number, higher for more alike, or None where it is undefined. The
    arrays are its own, to change if it likes.
    """
    if function is None:
        return partial(measure, **ranges)
    function = getattr(function, "py_func", function)
    if not inspect.isfunction(function):
        raise InputError(f"A measure must be a plain function, not {function!r}.")
    name = function.__name__
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < 3 or any(p.kind > p.POSITIONAL_OR_KEYWORD for p in parameters):
        raise InputError(f"The measure {name} must take x, y, pair and then its genes, with no *.")
    takes_means = len(parameters) > 3 and parameters[3].name == "means"
    genes = parameters[3 + takes_means :]
    if surplus := ranges.keys() - {gene.name for gene in genes}:
        raise InputError(f"The measure {name} has no gene {min(surplus)!r} after x, y and pair.")
    genome = tuple(_gene(name, gene, ranges.get(gene.name)) for gene in genes)
    return CustomMeasure(_compiled(function), genome, takes_means)


def _gene(owner: str, parameter: inspect.Parameter, ends: Any) -> Gene:
    name = parameter.name
    is_pair = isinstance(ends, tuple | list) and len(ends) == 2
    if not (is_pair and all(map(_is_finite, ends)) and ends[0] < ends[1]):
        raise InputError(
            f"The gene {name} of the measure {owner} needs a range from low to high, as in "
            f"@measure({name}=(0, 1))."
        )
    value = sum(ends) / 2 if parameter.default is parameter.empty else parameter.default
    if not _is_finite(value):
        raise InputError(f"The measure {owner} cannot take {name}={value!r}.")
    return Gene(name, float(value), float(ends[0]), float(ends[1]))


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


@cache
def _compiled(function: Function) -> Any:
    """A compiled function keeps its identity when it is sent to a worker and back."""
    return _compile(boundscheck=True, forceinline=True)(function)


@cache
def _loop_over(function: Any, takes_means: bool, gene_count: int) -> Any:
    """A kernel that gives NaN where `function` gives None, and infinity where it is not finite."""
    _require_number(function, takes_means, gene_count)

    @_compile()
    def loop(
        queries: Rows,
        targets: Ints,
        columns: Rows,
        own: Summary,
        others: Summary,
        scale: tuple[float, float],
        common: Common,
        genes: tuple[float, ...],
    ) -> tuple[Floats, Ints]:
        out = np.empty((len(targets), columns.width))
        counts = np.empty(out.shape, np.int32)
        step = np.uint64(own.sizes.shape[1] > 1)  # numba cannot broadcast without a copy
        for place, target in enumerate(targets):
            last = 0
            while last < columns.width:
                first = last
                last = gather(queries, target, columns, first, common)
                for other in range(np.uint64(first), np.uint64(last)):
                    start = np.uint32(common.starts[other])
                    end = common.ends[other]
                    counts[place, other] = end - start
                    out[place, other] = np.nan
                    if end == start:
                        continue
                    pair = Pair(
                        own.sizes[place, other * step],
                        others.sizes[other],
                        own.means[place, other * step],
                        others.means[other],
                        scale[0],
                        scale[1],
                    )
                    x = _view(common.x, start, end)
                    y = _view(common.y, start, end)
                    if takes_means:
                        value = function(x, y, pair, _view(common.extra, start, end), *genes)
                    else:
                        value = function(x, y, pair, *genes)
                    if value is not None:
                        number = value + 0.0
                        out[place, other] = number if math.isfinite(number) else np.inf
        return out, counts

    return loop


def _require_number(function: Any, takes_means: bool, gene_count: int) -> None:
    """Compile the function alone, so that numba's message is about its own lines."""
    name = function.py_func.__name__
    values = types.float64[::1]
    pair = numba.typeof(Pair(1, 1, 0.0, 0.0, 0.0, 1.0))
    signature = (values, values, pair, *[values] * takes_means, *[types.float64] * gene_count)
    with blaming(f"Compiling the measure {name}"):
        try:
            function.compile(signature)
        except (NumbaError, UnsupportedBytecodeError) as error:
            raise PluginError(
                f"numba cannot compile the measure {name}. It may use NumPy, math, and functions "
                f"that have @numba.njit.\n{error}"
            ) from None
    returned = function.overloads[signature].signature.return_type
    if not isinstance(getattr(returned, "type", returned), _NUMBERS):
        raise PluginError(f"The measure {name} must return one number, and it returns {returned}.")


@intrinsic
def _view(typing: Any, array: Any, start: Any, end: Any) -> Any:
    """`array[start:end]` with no checks and no reference count, which cost as much as a measure."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = context.make_array(array)(context, builder, arguments[0])
        first = context.cast(builder, arguments[1], start, types.intp)
        last = context.cast(builder, arguments[2], end, types.intp)
        view = context.make_array(array)(context, builder)
        context.populate_array(
            view,
            data=builder.gep(whole.data, [first]),
            shape=[builder.sub(last, first)],
            strides=whole.strides,
            itemsize=whole.itemsize,
            meminfo=None,
        )
        return view._getvalue()

    return array(array, start, end), build


def _shown(first: tuple[Ints, Floats], second: tuple[Ints, Floats]) -> str:
    _, in_first, in_second = np.intersect1d(first[0], second[0], return_indices=True)
    with np.printoptions(threshold=8):
        return f"x={first[1][in_first]} and y={second[1][in_second]}"
