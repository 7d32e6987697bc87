"""ACGA: approximate concepts bred from the concepts that hold each user."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import int64
from numba.typed import Dict

from evorec.core import bitsets
from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.core.topk import cutoff_by_column
from evorec.data import Rows
from evorec.fca.context import Concept, Concepts, Context
from evorec.fca.overlaps import Overlaps, Workspace, close, intent_of, opened
from evorec.fca.sets import Sets, distinct, interned, joined, row

_BLOCK_USERS = 32
_REACH = 10  # persistent mutation looks among this many times β of the nearest users
_FOCUS = 8  # the power of similarity by which users count toward a local parent's items
_TOLERANCE = 1e-12  # equal means must compare equal, whatever order they were summed in


class Breeding(NamedTuple):
    """One generation's rules. The defaults are the paper's, read literally; 0 means no limit.

    Selection keeps a child with at least `beta` users and `alpha` items whose extent similarity is
    at least the lower parent's. Any other child is mutated, or dropped without `mutation`. With
    `prune`, it is dropped too if it then has too few users or too low a similarity. Each user
    breeds from their `max_parents` most similar concepts, and keeps `max_children` likewise.

    `persistent` is our own mutation. It passes over a user who would empty the intent, goes on
    when similarity stops rising, and is also applied to each parent on its own. No mutation
    leaves fewer than `shared` items in an intent; the paper's stops before it leaves none.

    `local_parent` is ours too. Each user gets one more parent: the `shared` items of theirs that
    the most similar users have, and the nearest β users who have them. It sets no bar for its
    children, and stands in for them if none is fit.
    """

    alpha: int = 2
    beta: int = 2
    mutation: bool = True
    prune: bool = False
    max_parents: int = 0
    max_children: int = 0
    persistent: bool = False
    shared: int = 1
    local_parent: bool = False


class Breeder(NamedTuple):
    """The person whom concepts are bred for. `user` is −1 for someone outside the context, who
    counts as a member of every concept though no extent lists them."""

    user: int
    items: Ints
    similarity: Floats  # to every user
    nearest: Ints  # the users that mutation may add, most similar first


def acga(
    parents: Concepts, similarities: Callable[[Ints], Floats | Rows], rules: Breeding
) -> Concepts:
    """The distinct children of one generation.

    `similarities` gives users' rows, with no NaN. They may be sparse: a user with no cell then has
    a similarity of 0, and mutation never adds them.
    """
    context = parents.context
    holders = parents.holders
    users = np.arange(context.items_of.height)

    def breed(part: slice) -> Sets:
        rows = _cells(similarities(users[part]))
        space = Workspace.of(context)
        broods = _broods(context, parents.extents, holders, part.start, rows, rules, space)
        return distinct(broods)

    children = Sets.stacked(map_blocks(breed, len(users), max_rows=_BLOCK_USERS))
    return Concepts(context, distinct(children))


def outsiders_brood(parents: Concepts, items: Ints, similarity: Floats, rules: Breeding) -> Sets:
    """The extents of the children that someone outside the context breeds from these parents."""
    alike = np.flatnonzero(similarity > 0).astype(np.int32)
    nearest = _nearest(alike, similarity[alike], rules)
    breeder = Breeder(-1, items.astype(np.int32), similarity, nearest)
    own = np.arange(len(parents), dtype=np.int32)
    context = parents.context
    return _brood(context, parents.extents, own, breeder, rules, Workspace.of(context))


def crossover(context: Context, first: Concept, second: Concept) -> Concept:
    """The users of both concepts, and all that they have in common."""
    return context.concept_of_users(set(first.extent) & set(second.extent))


def mutate(context: Context, child: Concept, user: int, similarity: Floats, beta: int) -> Concept:
    """Add the users most like `user`, ties to the lowest, until there are `beta`.

    It stops early if the intent would empty, or the extent similarity would not rise.
    """
    rules = Breeding(beta=beta)
    everyone = _cells(np.asarray(similarity)[None])
    nearest = _nearest(everyone.columns, everyone.values, rules)
    breeder = Breeder(user, context.items_of.row(user), everyone.values, nearest)
    extent = np.array(context.concept_of_users(child.extent).extent, np.int32)
    space = Workspace.of(context)
    overlaps = opened(context.items_of, breeder.items, nearest, len(extent), space)
    mutant, _ = _mutated(context.items_of, extent, breeder, rules, overlaps, space)
    return context.concept_of_users(mutant.tolist())


def extent_similarity(concept: Concept, user: int, similarity: Floats) -> float:
    """The mean similarity of a concept's other users to `user`, or 0 if there are none."""
    return _mean_similarity(np.array(concept.extent, np.int32), user, np.asarray(similarity, float))


@kernel
def extent_similarities(extents: Sets, concepts: Ints, user: int, similarity: Floats) -> Floats:
    """`extent_similarity` for each of these concepts."""
    out = np.empty(len(concepts))
    for j, concept in enumerate(concepts):
        out[j] = _mean_similarity(row(extents, concept), user, similarity)
    return out


def _cells(table: Floats | Rows) -> Rows:
    if isinstance(table, Rows):
        return table
    height, width = table.shape
    columns = np.tile(np.arange(width, dtype=np.int32), height)
    return Rows(np.arange(height + 1) * width, columns, table.astype(np.float64).ravel(), width)


@kernel
def _broods(
    context: Context,
    extents: Sets,
    holders: Sets,
    first: int,
    similarities: Rows,
    rules: Breeding,
    space: Workspace,
) -> Sets:
    """The children of the users from `first` on, who each have a row of similarities."""
    similarity = np.zeros(similarities.width)
    children = []
    for place in range(len(similarities.starts) - 1):
        user = first + place
        cells = slice(similarities.starts[place], similarities.starts[place + 1])
        others = similarities.columns[cells]
        values = similarities.values[cells]
        for j, other in enumerate(others):
            similarity[np.uint32(other)] = values[j]
        nearest = _nearest(others, values, rules)
        breeder = Breeder(user, row(context.items_of, user), similarity, nearest)
        brood = _brood(context, extents, row(holders, user), breeder, rules, space)
        for child in range(len(brood.starts) - 1):
            children.append(row(brood, child))
        for other in others:
            similarity[np.uint32(other)] = 0
    return joined(children)


@kernel
def _nearest(users: Ints, similarities: Floats, rules: Breeding) -> Ints:
    """Those whom mutation may add, most similar first, and ties to the lowest."""
    count = rules.beta * (_REACH if rules.persistent else 1)
    scratch = np.empty(len(users) + 1)
    threshold, last_tie = cutoff_by_column(similarities, users, count, scratch)
    cells = np.empty(len(users), np.int64)
    found = 0
    for j, value in enumerate(similarities):
        if value > threshold or (value == threshold and users[j] <= last_tie):
            cells[found] = j
            scratch[found] = -users[j]
            found += 1
    cells = cells[_descending(scratch[:found])]
    return users[cells[_descending(similarities[cells])]]


@kernel
def _descending(values: Floats) -> Ints:
    return np.argsort(-values, kind="mergesort")


@kernel
def _brood(
    context: Context, extents: Sets, own: Ints, breeder: Breeder, rules: Breeding, space: Workspace
) -> Sets:
    fitness = extent_similarities(extents, own, breeder.user, breeder.similarity)
    best = _descending(fitness)[: rules.max_parents or len(own)]
    parents = [row(extents, own[j]) for j in best]
    bars = [fitness[j] for j in best]
    relatives = 1  # the breeder, and the parents' users
    for parent in parents:
        relatives += len(parent)
    overlaps = opened(context.items_of, breeder.items, breeder.nearest, relatives, space)
    if rules.local_parent:
        for local in _local_parent(breeder, rules, overlaps):
            parents.append(local)
            bars.append(0.0)
    children, scores = _breed(context.items_of, parents, bars, breeder, rules, overlaps, space)
    close(overlaps, breeder.items, space)
    if rules.local_parent and not children:
        return joined(parents[len(best) :])
    if not rules.max_children:
        return joined(children)
    fittest = children[:0]
    places = Dict.empty(int64, int64)
    for j in _descending(scores):
        if len(fittest) < rules.max_children:
            interned(children[j], fittest, places)
    return joined(fittest)


@kernel
def _local_parent(breeder: Breeder, rules: Breeding, overlaps: Overlaps) -> list[Ints]:
    """One extent, or none if nobody shares an item with the breeder."""
    nearest = breeder.nearest
    left = overlaps.everything.copy()
    lines = [line for line, other in enumerate(nearest) if other != breeder.user]
    chosen = 0
    while chosen < rules.shared and len(breeder.items):
        support = np.zeros(len(breeder.items))
        for line in lines:
            weight = breeder.similarity[nearest[line]] ** _FOCUS
            for word in range(len(left)):
                rest = overlaps.bits[line, word] & left[word]
                while rest:
                    support[64 * word + bitsets.lowest(rest)] += weight
                    rest &= rest - np.uint64(1)
        best = int(support.argmax())
        if not support[best]:
            break
        left[best >> 6] ^= np.uint64(1) << np.uint64(best & 63)
        lines = [line for line in lines if bitsets.holds(overlaps.bits[line], best)]
        chosen += 1
    lines = lines[: rules.beta - 1]
    extent: Ints = np.empty(len(lines) + (breeder.user >= 0), np.int32)
    for size, line in enumerate(lines):
        _insert(extent, size, nearest[line])
    if breeder.user >= 0:
        _insert(extent, len(lines), breeder.user)
    return [extent for _ in range(min(chosen, 1))]


@kernel
def _insert(extent: Ints, size: int, user: int) -> None:
    """Add a user to the first `size`, which stay in order."""
    while size and extent[size - 1] > user:
        extent[size] = extent[size - 1]
        size -= 1
    extent[size] = user


@kernel
def _mean_similarity(extent: Ints, user: int, similarity: Floats) -> float:
    total = 0.0
    others = 0
    for member in extent:
        total += similarity[np.uint32(member)] * (member != user)
        others += member != user
    return total / max(others, 1)


@kernel
def _breed(
    items_of: Sets,
    parents: list[Ints],
    fitness: list[float],
    breeder: Breeder,
    rules: Breeding,
    overlaps: Overlaps,
    space: Workspace,
) -> tuple[list[Ints], Floats]:
    children = parents[:0]
    scores = np.empty(len(parents) * (len(parents) + 1) // 2)
    wanted = rules.beta - (breeder.user < 0)  # users in the extent
    marked = space.marked
    for a, first in enumerate(parents):
        for user in first:
            marked[np.uint32(user)] = True
        common = np.empty(len(first) + 1, np.int32)
        for b in range(a + rules.persistent):
            size = 0
            for user in parents[b]:
                common[np.uint32(size)] = user
                size += marked[np.uint32(user)]
            child: Ints = common[:size]
            bar = min(fitness[a], fitness[b]) - _TOLERANCE
            if rules.mutation and size < wanted:
                child, score = _mutated(items_of, child, breeder, rules, overlaps, space)
            else:
                score = _mean_similarity(child, breeder.user, breeder.similarity)
            fit = len(child) >= wanted and score >= bar
            if fit and not rules.mutation:
                # Only here does α matter: mutation leaves a child with β users as it is.
                fit = bitsets.size(intent_of(items_of, child, overlaps, space)) >= rules.alpha
            if fit or (rules.mutation and not rules.prune):
                scores[len(children)] = score
                children.append(child.copy())
        for user in first:
            marked[np.uint32(user)] = False
    return children, scores[: len(children)]


@kernel
def _mutated(
    items_of: Sets,
    child: Ints,
    breeder: Breeder,
    rules: Breeding,
    overlaps: Overlaps,
    space: Workspace,
) -> tuple[Ints, float]:
    """The new extent, and its extent similarity."""
    similarity = breeder.similarity
    nearest = breeder.nearest
    bits = overlaps.bits
    intent = intent_of(items_of, child, overlaps, space)
    score = _mean_similarity(child, breeder.user, similarity)
    size = len(child)
    extent = np.empty(size + len(nearest), np.int32)
    in_child = np.zeros(len(nearest) + 1, np.bool_)
    for j, user in enumerate(child):
        extent[j] = user
        in_child[min(space.lines[user], len(nearest))] = True
    count = size + (breeder.user < 0)
    for line in range(len(nearest)):
        if count >= rules.beta:
            break
        if in_child[line]:
            continue
        shared = 0
        for word in range(len(intent)):
            shared += bitsets.popcount(intent[word] & bits[line, word])
        shares_enough = shared >= rules.shared
        other = nearest[line]
        if not rules.persistent and not (shares_enough and similarity[other] > score + _TOLERANCE):
            break
        if not shares_enough:
            continue
        for word in range(len(intent)):
            intent[word] &= bits[line, word]
        _insert(extent, size, other)
        size += 1
        score = (score * (count - 1) + similarity[other]) / count
        count += 1
    return extent[:size], score
