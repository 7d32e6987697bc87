"""One colour and marker for each method, throughout the compendium."""

from collections.abc import Iterable
from typing import Any

GREY = "#888888"
# Okabe and Ito's colour-blind-safe palette, with Tol's wine and indigo in place of its yellow.
_COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#882255", "#332288"]
_MARKERS = "os^Dv"

# Methods that share a figure are neighbours here, so that their colours differ.
_METHODS = [
    *("pearson", "spearman", "cosine", "msd", "tanimoto", "gapso", "ga", "pso"),
    *("user-knn", "item-knn", "euclidean", "loglikelihood", "svdpp", "invenire", "bmf", "blend"),
    *("timed-ease", "pareto", "bayesian-fm", "grhc", "ease", "acga", "rank-blend", "ials"),
    *("greedy", "rp3beta", "NSGA-II", "per-user", "printed algorithm"),
]
_CONTROLS = {
    "random": (GREY, "x"),
    "baseline": (GREY, "P"),
    "popular": (GREY, "X"),
    "example weights": ("black", "x"),
    "exact": ("black", "+"),
    "specialist": ("black", "+"),
    "median mix": (GREY, "x"),
}


def style_of(name: object, company: Iterable[object]) -> dict[str, Any]:
    """A named method's own style. Anything else takes a colour that is free in its company."""
    if name in _CONTROLS:
        return dict(zip(("color", "marker"), _CONTROLS[str(name)], strict=True))
    if name in _METHODS:
        place = _METHODS.index(str(name))
        return {"color": _COLORS[place % len(_COLORS)], "marker": _MARKERS[place % len(_MARKERS)]}
    names = list(dict.fromkeys(company))
    taken = {style_of(other, ())["color"] for other in names if other in _METHODS}
    free = [color for color in _COLORS if color not in taken] or _COLORS
    place = [other for other in names if other not in (*_METHODS, *_CONTROLS)].index(name)
    return {"color": free[place % len(free)], "marker": _MARKERS[(place + 1) % len(_MARKERS)]}
