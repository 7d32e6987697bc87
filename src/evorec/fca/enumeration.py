"""The whole concept lattice of a small context."""

from collections.abc import Sequence

import numpy as np

from evorec.core import bitsets
from evorec.core.bitsets import Bitset
from evorec.core.errors import TooLargeError
from evorec.fca.context import Concept, Concepts, Context
from evorec.fca.sets import Sets


def lattice(context: Context, limit: int = 100_000) -> Concepts:
    """Every formal concept, largest extent first. Refuses as soon as there are over `limit`."""
    return Concepts(context, Sets.of(map(bitsets.members, all_extents(context, limit))))


def all_extents(context: Context, limit: int) -> Bitset:
    """The extents of `lattice`, as bitsets.

    They are exactly the intersections of items' users, so each item in turn is intersected with
    all the extents so far. Their number can grow exponentially with the context.
    """
    users = context.items_of.height
    extents = {(1 << users) - 1}
    for owners in context.users_of.each():
        column = int.from_bytes(bitsets.pack(*Sets.of([owners]), users).tobytes(), "little")
        extents |= {extent & column for extent in extents}
        if len(extents) > limit:
            raise TooLargeError(
                f"The lattice has more than {limit:,} concepts. "
                "Use a smaller context, a higher limit, or grhc."
            )
    ordered = sorted(extents, key=lambda extent: (-extent.bit_count(), extent))
    packed = b"".join(extent.to_bytes((users + 63) // 64 * 8, "little") for extent in ordered)
    return np.frombuffer(packed, np.uint64).reshape(len(ordered), -1).copy()


def covers(concepts: Sequence[Concept]) -> list[tuple[int, int]]:
    """The edges (upper, lower) of the Hasse diagram: inclusions with no concept in between."""
    extents = [set(concept.extent) for concept in concepts]
    below = np.array([[lower < upper for lower in extents] for upper in extents])
    return [(upper, lower) for upper, lower in np.argwhere(below & ~(below @ below)).tolist()]
