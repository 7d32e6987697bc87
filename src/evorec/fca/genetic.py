"""ACGA: approximate concepts bred from the concepts that hold each user."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evorec.core import bitsets
from evorec.core.arrays import Floats, Ints
from evorec.core.bitsets import Bitset
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.core.topk import top_k
from evorec.data import Rows
from evorec.fca.context import Concept, Concepts, Context

_REACH = 10  # persistent mutation looks among this many times β of the nearest users
_TOLERANCE = 1e-12  # equal means must compare equal, whatever order they were summed in


class Breeding(NamedTuple):
    """One generation's rules. The defaults are the paper's, read literally; 0 means no limit.

    Selection keeps a child with at least `beta` users and `alpha` items whose extent similarity is
    at least the lower parent's. Any other child is mutated, or dropped without `mutation`. With
    `prune`, it is dropped too if it then has too few users or too low a similarity. Each user
    breeds from their `max_parents` most similar concepts, and keeps `max_children` likewise.

    `persistent` is our own mutation. It passes over a user who would empty the intent, goes on
    when similarity stops rising, and is also applied to each parent on its own.
    """

    alpha: int = 2
    beta: int = 2
    mutation: bool = True
    prune: bool = False
    max_parents: int = 0
    max_children: int = 0
    persistent: bool = False


def acga(parents: Concepts, similarities: Callable[[Ints], Floats], rules: Breeding) -> Concepts:
    """The distinct children of one generation. `similarities` gives users' rows, with no NaN."""
    context, members, holders = parents.context, parents.members, parents.holders
    users, reach = np.arange(len(context.items_of)), _REACH if rules.persistent else 1

    def breed(part: slice) -> Bitset:
        rows = similarities(users[part])
        broods = [parents.extents[:0]]
        for user, row, nearest in zip(
            users[part], rows, _nearest(rows, rules.beta * reach), strict=True
        ):
            own = holders.row(user)[0]
            fitness = extent_similarities(members, own, user, row)
            best = np.argsort(-fitness, kind="stable")[: rules.max_parents or None]
            extents = parents.extents[own[best]]
            children, scores = _breed(context, extents, fitness[best], user, row, nearest, rules)
            if rules.max_children:
                children = bitsets.distinct(children[np.argsort(-scores, kind="stable")])
            broods.append(children[: rules.max_children or None])
        return bitsets.distinct(np.concatenate(broods))

    return Concepts(
        context, bitsets.distinct(np.concatenate(map_blocks(breed, len(users), len(users))))
    )


def crossover(context: Context, first: Concept, second: Concept) -> Concept:
    """The users of both concepts, and all that they have in common."""
    return context.concept_of_users(set(first.extent) & set(second.extent))


def mutate(context: Context, child: Concept, user: int, similarity: Floats, beta: int) -> Concept:
    """Add the users most like `user`, ties to the lowest, until there are `beta`.

    It stops early if the intent would empty, or the extent similarity would not rise.
    """
    row = np.asarray(similarity, np.float64)
    extent = bitsets.pack(
        np.array([0, len(child.extent)]), np.array(child.extent, np.int32), len(row)
    )[0]
    _mutate(context, extent, user, row, _nearest(row[None], beta)[0], Breeding(beta=beta))
    return context.concept_of_users(bitsets.members(extent).tolist())


def extent_similarity(concept: Concept, user: int, similarity: Floats) -> float:
    """The mean similarity of a concept's other users to `user`, or 0 if there are none."""
    return _mean_similarity(np.array(concept.extent, np.int32), user, np.asarray(similarity, float))


@kernel
def extent_similarities(members: Rows, concepts: Ints, user: int, similarity: Floats) -> Floats:
    """`extent_similarity` for each of these concepts."""
    out = np.empty(len(concepts))
    for j, concept in enumerate(concepts):
        extent = members.columns[members.starts[concept] : members.starts[concept + 1]]
        out[j] = _mean_similarity(extent, user, similarity)
    return out


def _nearest(similarities: Floats, count: int) -> Ints:
    return top_k(similarities, min(count, similarities.shape[1]))[0]


@kernel
def _mean_similarity(extent: Ints, user: int, similarity: Floats) -> float:
    total, others = 0.0, 0
    for member in extent:
        total += similarity[np.uint32(member)] * (member != user)
        others += member != user
    return total / max(others, 1)


@kernel
def _breed(
    context: Context,
    parents: Bitset,
    fitness: Floats,
    user: int,
    similarity: Floats,
    nearest: Ints,
    rules: Breeding,
) -> tuple[Bitset, Floats]:
    pairs, words = len(parents) * (len(parents) + 1) // 2, parents.shape[1]
    children, scores, born = np.empty((pairs, words), np.uint64), np.empty(pairs), 0
    for a in range(len(parents)):
        for b in range(a + rules.persistent):
            child, bar = children[born], min(fitness[a], fitness[b]) - _TOLERANCE
            for word in range(words):
                child[word] = parents[a, word] & parents[b, word]
            extent = bitsets.members(child)
            score = _mean_similarity(extent, user, similarity)
            fit = len(extent) >= rules.beta and score >= bar
            if not rules.mutation:
                # Only here does α matter: mutation leaves a child with β users as it is.
                intent = bitsets.intersection(context.items_of, extent, context.all_items)
                fit = fit and bitsets.size(intent) >= rules.alpha
            elif len(extent) < rules.beta:
                score = _mutate(context, child, user, similarity, nearest, rules)
                fit = bitsets.size(child) >= rules.beta and score >= bar
            if fit or (rules.mutation and not rules.prune):
                scores[born] = score
                born += 1
    return children[:born], scores[:born]


@kernel
def _mutate(
    context: Context, child: Bitset, user: int, similarity: Floats, nearest: Ints, rules: Breeding
) -> float:
    """Mutate in place, and return the new extent similarity."""
    extent = bitsets.members(child)
    intent = bitsets.intersection(context.items_of, extent, context.all_items)
    score, count = _mean_similarity(extent, user, similarity), len(extent)
    for other in nearest:
        if count >= rules.beta:
            break
        if bitsets.holds(child, other):
            continue
        items = context.items_of[other]
        shares_an_item = bitsets.overlap(intent, items) > 0
        if not rules.persistent and not (shares_an_item and similarity[other] > score + _TOLERANCE):
            break
        if not shares_an_item:
            continue
        for word in range(len(intent)):
            intent[word] &= items[word]
        bitsets.add(child, other)
        score, count = (score * (count - 1) + similarity[other]) / count, count + 1
    return score
