"""Models by name. A model's module is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import Any

from evorec.core.errors import InputError
from evorec.models.base import Model

MODELS = {
    "baseline": "evorec.models.baseline:Baseline",
    "popular": "evorec.models.popular:Popular",
    "user-knn": "evorec.models.knn:UserKNN",
    "item-knn": "evorec.models.knn:ItemKNN",
    "bmf": "evorec.models.bmf:BiasedMF",
    "svdpp": "evorec.models.svdpp:SVDPlusPlus",
    "ease": "evorec.models.ease:EASE",
    "timed-ease": "evorec.models.timed_ease:TimedEASE",
    "rp3beta": "evorec.models.rp3beta:RP3Beta",
    "ials": "evorec.models.ials:ImplicitALS",
    "bayesian-fm": "evorec.models.bayesian_fm:BayesianFM",
    "gapso": "evorec.models.gapso:EvolvedKNN",
    "invenire": "evorec.models.invenire:Invenire",
    "per-user": "evorec.models.per_user:PerUser",
    "grhc": "evorec.models.concepts:GRHC",
    "acga": "evorec.models.concepts:ACGA",
    "pareto": "evorec.models.pareto:ParetoLists",
    "blend": "evorec.models.blend:Blend",
    "rank-blend": "evorec.models.rank_blend:RankBlend",
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models: {', '.join(MODELS)}.")
    return resolve_name(MODELS[name])


def make_model(name: str, /, **settings: Any) -> Model:
    """An unfitted model. A setting that the model does not have is an error."""
    return model_class(name)(**settings)


def as_model(model: Model | str) -> Model:
    """The model itself, or the one of that name with its defaults."""
    return make_model(model) if isinstance(model, str) else model


def model_name(model: Model) -> str:
    """A model's name in the registry, or the name of its class if it has none."""
    location = f"{type(model).__module__}:{type(model).__name__}"
    return {place: name for name, place in MODELS.items()}.get(location, type(model).__name__)
