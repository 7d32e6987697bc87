"""Checks around the methods of other people's models, so that a mistake there is named.

Kernels trust the shapes that they are given, and blends call their members' methods directly. So
the methods themselves are wrapped, when their class is defined.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats
from evorec.core.errors import PluginError
from evorec.core.plugins import blaming
from evorec.data import Pairs, Ratings, Rows
from evorec.models.serving import Lists, Scores

_PROBED_AT_ONCE = 64  # users


class OnlyNaNError(PluginError):
    """A model that has no opinion on anything."""


def guard_methods(cls: type) -> None:
    """Wrap each method that evorec calls and did not write."""
    for name in _CHECKS:
        method = inspect.getattr_static(cls, name, None)
        if not inspect.isfunction(method) or hasattr(method, "guarded"):
            continue
        if (method.__module__ or "").partition(".")[0] != "evorec":
            setattr(cls, name, _guarded(name, method))


def _guarded(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(model: Any, *arguments: Any, **keywords: Any) -> Any:
        return _checked_call(name, method, model, arguments, keywords)

    vars(call)["guarded"] = True
    return call


def _checked_call(
    name: str,
    method: Callable[..., Any],
    model: Any,
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    culprit = f"{type(model).__name__}.{name}"
    check: Any = _CHECKS[name]

    def run(*asked: Any) -> Any:
        return check(method(model, *asked), culprit, model.ratings.n_items, *asked)

    with blaming(culprit):
        # evorec passes no keywords, so with any the caller is the model's own code.
        if keywords or check is None:
            return method(model, *arguments, **keywords)
        result = run(*arguments)
        if name not in _PROBES or not _only_nan(result):
            return result
        # A few people may well get no opinion. A model that has none for anyone is broken.
        if all(_only_nan(run(asked)) for asked in _PROBES[name](model.ratings)):
            raise OnlyNaNError(f"{culprit} gives nothing but NaN, for every user.")
        return result


def _array(result: Any, culprit: str, *shapes: tuple[int, ...]) -> Floats:
    array = np.asarray(result)
    if array.dtype.kind not in "biuf":
        raise PluginError(f"{culprit} must return an array of numbers, not {result!r:.80}.")
    if array.shape not in shapes:
        allowed = " or ".join(map(str, shapes))
        raise PluginError(f"{culprit} must have the shape {allowed}, and not {array.shape}.")
    return array.astype(np.float64, copy=False)


def _table(result: Any, culprit: str, items: int, people: Any, own: Any = slice(None)) -> Floats:
    return _array(result, culprit, (len(people), len(np.arange(items)[own])))


def _estimates(result: Any, culprit: str, items: int, pairs: Pairs) -> Floats:
    return _array(result, culprit, (len(pairs.users),))


def _scores(result: Any, culprit: str, items: int, people: Any) -> Scores:
    shape = (len(people), items)
    if not (isinstance(result, Rows) or sparse.issparse(result)):
        return _array(result, culprit, shape, (items,))
    matrix = result.to_scipy(result.values) if isinstance(result, Rows) else result.tocsr()
    if matrix.shape != shape:
        raise PluginError(f"{culprit} must have the shape {shape}, and not {matrix.shape}.")
    matrix = matrix.copy()
    matrix.check_format(full_check=True)
    matrix.sum_duplicates()
    return Rows.from_scipy(matrix)


def _lists(result: Any, culprit: str, items: int, people: Any, n: int, rules: Any) -> Lists:
    codes, scores = (_array(part, culprit, (len(people), n)) for part in result)
    if not np.isin(codes, np.arange(-1, items)).all():
        raise PluginError(f"{culprit} must list item codes below {items}, and −1 for none.")
    if np.isnan(scores[codes >= 0]).any():
        raise PluginError(f"{culprit} lists an item with the score NaN.")
    return Lists(codes.astype(np.int64), scores)


def _only_nan(result: Scores) -> bool:
    values = result.values if isinstance(result, Rows) else result
    return bool(values.size and np.isnan(values).all())


def _users(ratings: Ratings) -> Iterator[Any]:
    users = np.flatnonzero(ratings.user_counts)
    for start in range(0, len(users), _PROBED_AT_ONCE):
        yield users[start : start + _PROBED_AT_ONCE]


def _histories(ratings: Ratings) -> Iterator[Any]:
    return map(ratings.histories.take, _users(ratings))


def _pairs(ratings: Ratings) -> Iterator[Pairs]:
    """The training pairs, and as many that are mostly new."""
    yield ratings.pairs
    yield ratings.pairs._replace(items=np.random.default_rng(0).permutation(ratings.items))


_CHECKS: dict[str, Callable[..., Any] | None] = {
    "_fit": None,
    "_update": None,
    "reason": None,
    "_scores": _table,
    "estimate_all": _table,
    "score_histories": _scores,
    "_similar": _scores,
    "_estimate": _estimates,
    "_lists": _lists,
}
_PROBES: dict[str, Callable[[Ratings], Iterator[Any]]] = {
    "_scores": _users,
    "estimate_all": _histories,
    "score_histories": _histories,
    "_estimate": _pairs,
}
