"""RACS: recommending from concepts, by the share of a concept's other users who have an item."""

import numpy as np

from evorec.core import bitsets
from evorec.core.arrays import Bools, Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.fca.context import Concept, Concepts, Context
from evorec.fca.genetic import extent_similarities
from evorec.fca.sets import Sets, row

_STRIP = 128  # items at a time, so that all users' confidences for them stay in the cache
_BYTE = 255


def confidence(context: Context, concept: Concept, user: int, item: int) -> float:
    """The share of the concept's other users who have the item, or 0 if there are none."""
    others = set(concept.extent) - {user}
    return len(others.intersection(context.common_users([item]))) / max(len(others), 1)


def best_confidences(concepts: Concepts, served: Bools | None = None) -> Floats:
    """Users × items: the highest confidence in any concept that holds the user.

    It is meant for the items that a user lacks. Only the `served` users' rows are filled.
    """
    context = concepts.context
    users = context.items_of.height
    served = np.ones(users, bool) if served is None else served
    extents = concepts.extents
    # Two different shares of fewer than 2¹² users never round to the same single.
    precision = np.float32 if extents.sizes.max(initial=0) < 4096 else np.float64
    best = np.empty((users, context.users_of.height), precision)
    wanted = np.flatnonzero(extents.to_scipy(users) @ served & (extents.sizes > 1))

    def fill(items: slice) -> None:
        has = np.zeros((users, _STRIP), np.uint8)
        for place, item in enumerate(range(items.start, items.stop)):
            has[context.users_of.row(item), place] = 1
        strip = np.zeros(has.shape, precision)
        _raise_confidences(extents, wanted, has, strip)
        best[:, items] = strip[:, : items.stop - items.start]

    map_blocks(fill, context.users_of.height, max_rows=_STRIP)
    best[~served] = 0
    return best


def nearest_fitting(
    concepts: Concepts, items: Ints, similarity: Floats, user: int, count: int
) -> list[Ints]:
    """The extents of the `count` most similar concepts whose items are all among these, each
    without `user`."""
    has = np.zeros(concepts.context.users_of.height, bool)
    has[items] = True
    fitting = _fitting(concepts.intents, has)
    closeness = extent_similarities(concepts.extents, fitting, user, similarity)
    nearest = fitting[np.argsort(-closeness, kind="stable")[:count]]
    return [extent[extent != user] for extent in map(concepts.extents.row, nearest)]


@kernel
def voter_weights(
    extents: Sets, concepts: Ints, user: int, similarity: Floats, power: float, votes: Floats
) -> tuple[Ints, Floats]:
    """The users with a weight in Σ w·confidence / Σ w, ascending, and their weights.

    w is the extent similarity to a power. The confidence is a mean over a concept's users, so the
    whole sum is one weighted vote. The `user` is in each of the concepts, or is −1. `votes` has a
    zero for every user, and is left so.
    """
    weights = concept_weights(extents, concepts, user, similarity, power)
    reached = np.zeros((len(votes) + 63) // 64, np.uint64)
    terms = 0
    for j, concept in enumerate(concepts):
        extent = row(extents, concept)
        share = weights[j] / max(len(extent) - (user >= 0), 1)
        for member in extent:
            votes[np.uint32(member)] += share
        terms += len(extent)
        if terms < len(votes):  # past that, it is quicker to look at every user
            for member in extent:
                bitsets.add(reached, member)
    if user >= 0:
        votes[user] = 0
    voters = bitsets.members(reached if terms < len(votes) else bitsets.full(len(votes)))
    shares = np.empty(len(voters))
    found = 0
    for voter in voters:
        voters[found] = voter
        shares[found] = votes[voter]
        found += votes[voter] > 0
        votes[voter] = 0
    return voters[:found], shares[:found]


@kernel
def concept_weights(
    extents: Sets, concepts: Ints, user: int, similarity: Floats, power: float
) -> Floats:
    """w / Σ w for each of these concepts. One with nobody else in it has no weight."""
    weights = extent_similarities(extents, concepts, user, similarity)
    highest = weights.max() if len(weights) else 0.0
    total = 0.0
    for j, value in enumerate(weights):
        weights[j] = (value / highest) ** power if value > 0 else 0.0
        total += weights[j]
    return weights / max(total, 1.0)


@kernel
def _fitting(intents: Sets, has: Bools) -> Ints:
    fits = np.zeros(len(intents.starts) - 1, np.bool_)
    for concept in range(len(fits)):
        for item in intents.numbers[intents.starts[concept] : intents.starts[concept + 1]]:
            fits[concept] = has[item]
            if not has[item]:
                break
    return np.flatnonzero(fits).astype(np.int32)


@kernel
def _raise_confidences(extents: Sets, concepts: Ints, has: Ints, best: Floats) -> None:
    counts = np.empty(_STRIP, np.int32)
    tally = np.empty(_STRIP, np.uint8)  # bytes are added four times as fast
    shares = np.empty(_STRIP, best.dtype)
    for concept in concepts:
        extent = row(extents, concept)
        counts[:] = 0
        for start in range(0, len(extent), _BYTE):
            tally[:] = 0
            for user in extent[start : start + _BYTE]:
                for item in range(_STRIP):
                    tally[item] += has[np.uint32(user), item]
            for item in range(_STRIP):
                counts[item] += tally[item]
        for item in range(_STRIP):
            shares[item] = counts[item] / (len(extent) - 1)
        for user in extent:
            for item in range(_STRIP):
                best[np.uint32(user), item] = max(best[np.uint32(user), item], shares[item])
