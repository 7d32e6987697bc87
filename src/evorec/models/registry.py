"""Models by name. A model's module is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

from evorec.core.errors import InputError
from evorec.models.base import Model

MODELS = {
    "baseline": "evorec.models.baseline:Baseline",
    "user-knn": "evorec.models.knn:UserKNN",
    "gapso": "evorec.models.gapso:EvolvedKNN",
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models: {', '.join(MODELS)}.")
    return resolve_name(MODELS[name])


def make_model(name: str, /, **settings: Any) -> Model:
    """An unfitted model. A setting that the model does not have is an error."""
    return model_class(name)(**settings)
