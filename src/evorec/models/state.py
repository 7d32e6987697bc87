"""Declaring what a model learns, so that a saved one can be checked before any kernel reads it.

A size is "users", "items", a number, a function of the model, or any other name, which must then
stand for one size throughout the model.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

Size = str | int | Callable[[Any], int]


class Sizes:
    """The sizes that one model's parts must agree on."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._named = {"users": model.ratings.n_users, "items": model.ratings.n_items}

    def value(self, size: Size, found: int = 0) -> int:
        """The number that a size stands for. A new name takes the one that was `found`."""
        if isinstance(size, str):
            return self._named.setdefault(size, found)
        return size if isinstance(size, int) else size(self.model)

    def match(self, sizes: tuple[Size, ...], shape: tuple[int, ...]) -> bool:
        return len(sizes) == len(shape) and shape == tuple(map(self.value, sizes, shape))


class Part:
    """One attribute of a fitted model."""

    def __init__(self, *shape: Size) -> None:
        self.shape = shape

    def holds(self, value: Any, sizes: Sizes) -> bool:
        raise NotImplementedError


class Array(Part):
    """An array of finite numbers or of flags. With no sizes, one plain number."""

    def holds(self, value: Any, sizes: Sizes) -> bool:
        array = np.asarray(value)
        is_plain = isinstance(value, np.ndarray if self.shape else int | float)
        if not (is_plain and array.dtype.kind in "biuf" and sizes.match(self.shape, array.shape)):
            return False
        return bool(np.isfinite(array).all())


class Codes(Array):
    """Whole numbers from 0 up to, but not including, a size."""

    def __init__(self, *shape: Size, below: Size) -> None:
        super().__init__(*shape)
        self.below = below

    def holds(self, value: Any, sizes: Sizes) -> bool:
        codes = np.asarray(value)
        if not (super().holds(value, sizes) and codes.dtype.kind in "iu"):
            return False
        return bool(((codes >= 0) & (codes < sizes.value(self.below))).all())


class Sparse(Part):
    """A SciPy matrix by rows, of finite numbers."""

    def holds(self, value: Any, sizes: Sizes) -> bool:
        if not (sparse.issparse(value) and sizes.match(self.shape, value.shape)):
            return False
        return bool(np.isfinite(value.data).all()) and _rows_fit(value)


class SortedSparse(Sparse):
    """The same, with each row's columns in ascending order and none twice."""

    def holds(self, value: Any, sizes: Sizes) -> bool:
        return super().holds(value, sizes) and value.has_canonical_format


class Either(Part):
    """One of two parts."""

    def __init__(self, first: Part, second: Part) -> None:
        self.parts = first, second

    def holds(self, value: Any, sizes: Sizes) -> bool:
        return any(part.holds(value, sizes) for part in self.parts)


class Named(Part):
    """Any number of another part, each under a name."""

    def __init__(self, part: Part) -> None:
        self.part = part

    def holds(self, value: Any, sizes: Sizes) -> bool:
        return isinstance(value, dict) and all(self.part.holds(v, sizes) for v in value.values())


class Text(Part):
    def holds(self, value: Any, sizes: Sizes) -> bool:
        return isinstance(value, str)


class Fitted(Part):
    """A fitted model, or with a size a list of so many, on the same ratings."""

    def holds(self, value: Any, sizes: Sizes) -> bool:
        if self.shape and not (isinstance(value, list) and sizes.match(self.shape, (len(value),))):
            return False
        models = value if self.shape else [value]
        return all(getattr(model, "is_fitted", False) for model in models)


def learned(model: Any) -> dict[str, Any]:
    """What a model has learned so far: its declared state, or else all that `_fit` set."""
    attributes = vars(model)
    if model.state is not None:
        return {name: attributes[name] for name in model.state if name in attributes}
    not_learned = {"_ratings", "_given", *model.settings()}
    return {
        name: value
        for name, value in attributes.items()
        if name not in not_learned and not _is_derived(model, name)
    }


def broken_part(model: Any, parts: dict[str, Any]) -> str | None:
    """The name of a part that is missing, surplus or not as declared, if there is one.

    A part that the model can derive may be missing.
    """
    if model.state is None:
        return None
    sizes = Sizes(model)
    for name, part in model.state.items():
        if not (part.holds(parts[name], sizes) if name in parts else _is_derived(model, name)):
            return str(name)
    return next(iter(parts.keys() - model.state.keys()), None)


def _is_derived(model: Any, name: str) -> bool:
    return isinstance(getattr(type(model), name, None), cached_property)


def _rows_fit(matrix: sparse.csr_array) -> bool:
    """Kernels size their buffers by the width, which no row may therefore exceed."""
    return bool(np.diff(matrix.indptr).max(initial=0) <= matrix.shape[1])
