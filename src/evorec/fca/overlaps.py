"""Which of one person's items other users have.

Every concept bred for a person has only items of theirs, so an intent is a bitset over those
alone: a few words, however large the catalogue.
"""

from typing import NamedTuple

import numpy as np

from evorec.core import bitsets
from evorec.core.arrays import Bools, Ints
from evorec.core.bitsets import Bitset
from evorec.core.kernels import kernel
from evorec.fca.context import Context
from evorec.fca.sets import Sets, row


class Workspace(NamedTuple):
    """Look-up tables that one person after another uses, and leaves blank."""

    marked: Bools  # for each user
    lines: Ints  # for each user: their line in `Overlaps.bits`, or −1
    places: Ints  # for each item: its place among the person's, or −1

    @classmethod
    def of(cls, context: Context) -> "Workspace":
        users = context.items_of.height
        items = context.users_of.height
        return cls(
            np.zeros(users, bool), np.full(users, -1, np.int32), np.full(items, -1, np.int32)
        )


class Overlaps(NamedTuple):
    """A line of `bits` for each user met so far. The person's nearest come first, in order."""

    bits: Bitset
    users: Ints
    met: Ints  # one number: the lines in use
    everything: Bitset
    scratch: Ints


@kernel
def opened(items_of: Sets, items: Ints, nearest: Ints, others: int, space: Workspace) -> Overlaps:
    """The overlaps of the nearest users with these items, and room for so many others."""
    for place, item in enumerate(items):
        space.places[item] = place
    room = min(len(nearest) + others, len(space.lines))
    everything = bitsets.full(len(items))
    overlaps = Overlaps(
        np.empty((room, len(everything)), np.uint64),
        np.empty(room, np.int32),
        np.zeros(1, np.int64),
        everything,
        np.empty(len(items) + 1, np.int32),
    )
    _meet(items_of, nearest, overlaps, space)
    return overlaps


@kernel
def close(overlaps: Overlaps, items: Ints, space: Workspace) -> None:
    for item in items:
        space.places[item] = -1
    for user in overlaps.users[: overlaps.met[0]]:
        space.lines[user] = -1


@kernel
def intent_of(items_of: Sets, extent: Ints, overlaps: Overlaps, space: Workspace) -> Bitset:
    """The person's items that all these users have."""
    _meet(items_of, extent, overlaps, space)
    intent = overlaps.everything.copy()
    for user in extent:
        line = space.lines[user]
        for word in range(len(intent)):
            intent[word] &= overlaps.bits[line, word]
    return intent


@kernel
def _meet(items_of: Sets, users: Ints, overlaps: Overlaps, space: Workspace) -> None:
    for user in users:
        if space.lines[user] < 0:
            line = overlaps.met[0]
            overlaps.met[0] += 1
            overlaps.users[line] = user
            space.lines[user] = line
            bits = overlaps.bits[line]
            bits[:] = 0
            bitsets.add_places(bits, row(items_of, user), space.places, overlaps.scratch)
