"""GRHC: one large concept for each user, built greedily.

The first step takes the person's most common item, and every later one stays among its users. So
people with the same first item share a small table of bitsets: their items × that item's users.
"""

import numpy as np
import pandas as pd

from evorec.core import bitsets
from evorec.core.arrays import Ints, offsets
from evorec.core.bitsets import Bitset
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.fca.context import Concepts, Context
from evorec.fca.sets import Sets, distinct, interned, joined, row, taken

_BLOCK_PEOPLE = 512
_SAMPLED_ONE_IN = 32
_LEAST_SAMPLE = 64


def grhc(context: Context, alpha: int = 2) -> Concepts:
    """For each user with items, start from everyone and add that user's items one at a time.

    Each step takes the item that keeps the most users (ties to the lowest), while there are fewer
    than `alpha` items or the area |E|·|I| grows. Intents are closed and duplicates dropped.
    """
    extents, chosen = _greedy_extents(context, context.items_of, alpha)
    in_order = pd.unique(chosen[context.items_of.sizes > 0])
    return Concepts(context, distinct(taken(extents, in_order)))


def greedy_extent(context: Context, items: Ints, alpha: int, absent: int = -1) -> Ints:
    """The users who remain after `grhc`'s steps over these items. None if none has any.

    The user `absent` is left out from the start.
    """
    extents, chosen = _greedy_extents(context, Sets.of([items]), alpha, absent)
    return extents.row(chosen[0])


def forecast_members(context: Context, alpha: int) -> float:
    """The sum of the sizes of `grhc`'s extents, from a sample of the users. It errs on the high
    side: the others are taken to find new extents at the rate of those found only once."""
    users = context.items_of.height
    sample = np.arange(0, users, min(users // _LEAST_SAMPLE + 1, _SAMPLED_ONE_IN))
    extents, chosen = _greedy_extents(context, taken(context.items_of, sample), alpha)
    is_rare = np.bincount(chosen, minlength=extents.height) == 1
    return float(extents.sizes @ np.where(is_rare, users / len(sample), 1))


def _greedy_extents(
    context: Context, people: Sets, alpha: int, absent: int = -1
) -> tuple[Sets, Ints]:
    """Extents, of which a few may be alike, and which one is each person's."""
    firsts = _first_items(context, people, absent)
    order = np.argsort(firsts, kind="stable")

    def block(part: slice) -> tuple[Sets, Ints]:
        return _extents(context, people, order[part], firsts, alpha, absent)

    extents, numbers = zip(*map_blocks(block, len(order), max_rows=_BLOCK_PEOPLE), strict=True)
    shifts = offsets(np.array([own.height for own in extents]))[:-1]
    chosen = np.empty_like(order)
    chosen[order] = np.concatenate(numbers) + np.repeat(shifts, list(map(len, numbers)))
    return Sets.stacked(extents), chosen


@kernel
def _first_items(context: Context, people: Sets, absent: int) -> Ints:
    """Each person's item with the most users, or −1."""
    starts = context.users_of.starts
    owners = starts[1:] - starts[:-1]
    if absent >= 0:
        for item in row(context.items_of, absent):
            owners[item] -= 1
    firsts = np.full(len(people.starts) - 1, -1)
    for person in range(len(firsts)):
        most = 0
        for item in row(people, person):
            if owners[item] > most:
                firsts[person] = item
                most = owners[item]
    return firsts


@kernel
def _extents(
    context: Context, people: Sets, block: Ints, firsts: Ints, alpha: int, absent: int
) -> tuple[Sets, Ints]:
    """Extents for people in order of their first item, and which one is each person's."""
    extents: list[Ints] = [np.zeros(0, np.int32)]
    known = {0: 0}
    chosen = np.zeros(len(block), np.int64)
    lines = np.full(len(context.users_of.starts) - 1, -1, np.int32)
    places = np.full(len(context.items_of.starts) - 1, -1, np.int32)
    stop = 0
    while stop < len(block):
        start = stop
        first = firsts[block[start]]
        while stop < len(block) and firsts[block[stop]] == first:
            stop += 1
        if first < 0:
            continue
        items: list[int] = []
        for person in block[start:stop]:
            for item in row(people, person):
                if lines[item] < 0:
                    lines[item] = len(items)
                    items.append(item)
        users = row(context.users_of, first)
        table = _table(context.users_of, items, users, absent, places)
        for place in range(start, stop):
            bits = _greedy(table, lines, row(people, block[place]), first, alpha)
            extent = bitsets.members(bits)
            for j in range(len(extent)):
                extent[j] = users[extent[j]]
            chosen[place] = interned(extent, extents, known)
        for item in items:
            lines[item] = -1
    return joined(extents), chosen


@kernel
def _table(users_of: Sets, items: list[int], users: Ints, absent: int, places: Ints) -> Bitset:
    """For each item, the places among `users` of those who have it."""
    for place, user in enumerate(users):
        places[user] = -1 if user == absent else place
    table = np.zeros((len(items), (len(users) + 63) // 64), np.uint64)
    found = np.empty(len(users) + 1, np.int32)
    for line, item in enumerate(items):
        bitsets.add_places(table[line], row(users_of, item), places, found)
    for user in users:
        places[user] = -1
    return table


@kernel
def _greedy(table: Bitset, lines: Ints, items: Ints, first: int, alpha: int) -> Bitset:
    extent = table[lines[first]].copy()
    area = bitsets.size(extent)
    bounds = np.full(len(items), area)  # no item keeps more users than it did a step before
    for j, item in enumerate(items):
        if item == first:
            bounds[j] = 0
    for count in range(2, len(items) + 1):
        best = -1
        kept = area // count if count > alpha else 0  # the number to beat
        for j, item in enumerate(items):
            if bounds[j] > kept:
                bounds[j] = bitsets.overlap(extent, table[lines[item]])
                if bounds[j] > kept:
                    best = j
                    kept = bounds[j]
        if best < 0:
            break
        bounds[best] = 0
        area = kept * count
        for word in range(len(extent)):
            extent[word] &= table[lines[items[best]], word]
    return extent
