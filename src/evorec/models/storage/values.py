"""Models, settings and arrays as JSON, with the arrays in members of an archive."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from evorec import optimize
from evorec.core.errors import InputError
from evorec.core.plugins import Plugins
from evorec.core.settings import Settings
from evorec.data import Ratings
from evorec.models.base import Model
from evorec.models.registry import (
    OWN_OPTIMIZERS,
    class_name,
    make_model,
    model_class,
    model_name,
    model_names,
)
from evorec.models.state import broken_part, learned
from evorec.models.storage.migrations import unpacked
from evorec.similarity import CustomMeasure, WeightedDifference
from evorec.similarity.measures import OWN_MEASURES, as_measure

_PARTS: dict[str, Any] = {
    part.__name__: part
    for part in (WeightedDifference, *map(vars(optimize).get, optimize.__all__))
    if isinstance(part, type) and issubclass(part, Settings)
}


def to_plain(model: Model) -> Any:
    """A model's name and settings, with nothing that it learned, in a form for JSON."""
    return Writer(None).value(model, fitted=False)


def from_plain(stored: Any) -> Model:
    return Reader(None).value(stored)


class Writer:
    def __init__(self, archive: Any) -> None:
        self._archive = archive

    def value(self, value: Any, fitted: bool = True) -> Any:
        """Models among the settings are only recipes, so they are written as not `fitted`."""
        if isinstance(value, Model):
            return self._model(value, fitted and value.is_fitted)
        if type(value) in _PARTS.values():
            return {"part": type(value).__name__, "settings": self._each(value.settings())}
        if isinstance(value, CustomMeasure):
            return {"measure": _measure_name(value), "genes": value.genes}
        if isinstance(value, optimize.Optimizer):
            name = class_name(OWN_OPTIMIZERS, type(value))
            if name is None:
                raise _unnamed(f"The optimiser {type(value).__name__}")
            return {"optimizer": name, "settings": self._each(value.settings())}
        if sparse.issparse(value):
            matrix = value.tocsr()
            return {"csr": self.value([matrix.data, matrix.indices, matrix.indptr, matrix.shape])}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            member = f"{len(self._archive.namelist())}.npy"
            with self._archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, value, allow_pickle=False)
            return {"array": member}
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": self._each(value, fitted)}
        if isinstance(value, list | tuple):
            return [self.value(part, fitted) for part in value]
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        raise InputError(f"A model that holds a {type(value).__name__} cannot be saved.")

    def _model(self, model: Model, fitted: bool) -> dict[str, Any]:
        name = model_name(model)
        if name not in model_names() or model_class(name) is not type(model):
            raise _unnamed(name)
        state = None
        if fitted:
            # Asking for each part finds those that are computed on first use, once and for all.
            names = learned(model) if model.state is None else model.state
            state = self._each({part: getattr(model, part) for part in names})
        return {"model": name, "settings": self._each(model.settings(), False), "state": state}

    def _each(self, named: dict[str, Any], fitted: bool = True) -> dict[str, Any]:
        return {name: self.value(value, fitted) for name, value in named.items()}


class Reader:
    ratings: Ratings

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self._read: set[str] = set()

    def value(self, stored: Any) -> Any:
        match stored:
            case {"model": name, "settings": settings, "state": state}:
                model = make_model(name, **self._each(settings))
                return model if state is None else self._fitted(model, self._each(state))
            case {"part": name, "settings": settings}:
                return _PARTS[name](**self._each(settings))
            case {"measure": name, "genes": genes}:
                return _stored_measure(name, genes)
            case {"optimizer": name, "settings": settings}:
                return _required(OWN_OPTIMIZERS, name)(**self._each(settings))
            case {"csr": parts}:
                data, indices, starts, shape = self.value(parts)
                matrix = sparse.csr_array((data, indices, starts), tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"user_bitsets": words}:
                return unpacked(self.value(words), self.ratings.n_users)
            case {"array": member}:
                return self._array(member)
            case {"dict": named}:
                return self._each(named)
            case list():
                return [self.value(part) for part in stored]
        return stored

    def _fitted(self, model: Model, state: dict[str, Any]) -> Model:
        vars(model)["_ratings"] = self.ratings
        if part := broken_part(model, state):
            raise InputError(f"It is damaged: {model_name(model)}'s {part} is not as it must be.")
        vars(model).update(state)
        return model

    def _array(self, member: str) -> NDArray[Any]:
        """Each member is read once and its header checked, so no file outgrows its stated size."""
        with self._archive.open(member) as stream:
            npy.read_magic(stream)
            shape, _, dtype = npy.read_array_header_1_0(stream)
            size = math.prod(shape) * dtype.itemsize
            if member in self._read or size > self._archive.getinfo(member).file_size:
                raise ValueError(member)
            self._read.add(member)
            stream.seek(0)
            array = npy.read_array(stream, allow_pickle=False)
            stream.read(io.DEFAULT_BUFFER_SIZE)  # reaching the end checks the member's CRC
        return array

    def _each(self, named: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(value) for name, value in named.items()}


def _unnamed(what: str) -> InputError:
    return InputError(f"{what} cannot be saved until evorec.register gives it a name.")


def _measure_name(measure: CustomMeasure) -> str:
    for name, own in OWN_MEASURES.candidates(measure.compiled.py_func.__module__ or "").items():
        if getattr(as_measure(own), "compiled", None) is measure.compiled:
            return name
    raise _unnamed(f"The measure {measure.name}")


def _stored_measure(name: str, genes: dict[str, float]) -> CustomMeasure:
    measure = as_measure(_required(OWN_MEASURES, name))
    if list(genes) != list(measure.genes):
        raise InputError(
            f"Its measure {name!r} had the genes {list(genes)}, and the one of that name now has "
            f"{list(measure.genes)}."
        )
    return measure.with_genes(**genes)


def _required(plugins: Plugins, name: str) -> Any:
    found = plugins.find(name)
    if found is None:
        raise InputError(
            f"It needs the {plugins.kind} {name!r}, and a file holds no code. Define that, and "
            "give it this name with evorec.register."
        )
    return found
