"""NSGA-II's choice of survivors: by front, and then by crowding distance."""

import moocore
import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel


def survivors(values: Floats, count: int) -> tuple[Ints, Floats]:
    """The rows of `values` that survive, best front first, and their crowding distances."""
    ranks = moocore.pareto_rank(values)
    order = np.lexsort((*values.T[::-1], ranks))
    places, distances = _survivors(values[order], ranks[order].astype(np.int64), count)
    return order[places], distances[places]


@kernel
def _survivors(values: Floats, ranks: Ints, count: int) -> tuple[Ints, Floats]:
    """For rows in order of rank. The last front to enter does so least crowded first."""
    places = np.arange(len(values))
    distances = np.zeros(len(values))
    first = 0
    while first < min(count, len(values)):
        last = first + int(np.count_nonzero(ranks == ranks[first]))
        _add_distances(values[first:last], distances[first:last])
        if last >= min(count, len(values)):
            for place, row in enumerate(np.argsort(-distances[first:last], kind="mergesort")):
                places[first + place] = first + row
        first = last
    return places[:count], distances


@kernel
def _add_distances(front: Floats, distances: Floats) -> None:
    """The mean gap between a point's two neighbours, as a share of each objective's range."""
    size, objectives = front.shape
    order = np.arange(size)
    for objective in range(objectives):
        own = front[:, objective]
        order = order[np.argsort(own[order], kind="mergesort")]
        distances[order[0]] = distances[order[-1]] = np.inf
        span = own[order[-1]] - own[order[0]]
        for j in range(1, size - 1 if span else 0):
            distances[order[j]] += (own[order[j + 1]] - own[order[j - 1]]) / (objectives * span)
