"""The whole concept lattice of a small context."""

from collections.abc import Sequence

import numpy as np

from evorec.core.errors import TooLargeError
from evorec.fca.context import Concept, Concepts, Context


def lattice(context: Context, limit: int = 100_000) -> Concepts:
    """Every formal concept, largest extent first. Refuses as soon as there are over `limit`.

    The extents are exactly the intersections of items' users, so each item in turn is intersected
    with all the extents so far. Their number can grow exponentially with the context.
    """
    everyone, *columns = (
        int.from_bytes(bits.tobytes(), "little") for bits in (context.all_users, *context.users_of)
    )
    extents = {everyone}
    for column in columns:
        extents |= {extent & column for extent in extents}
        if len(extents) > limit:
            raise TooLargeError(
                f"The lattice has more than {limit:,} concepts. "
                "Use a smaller context, a higher limit, or grhc."
            )
    ordered = sorted(extents, key=lambda extent: (-extent.bit_count(), extent))
    packed = b"".join(extent.to_bytes(context.all_users.nbytes, "little") for extent in ordered)
    return Concepts(context, np.frombuffer(packed, np.uint64).reshape(len(ordered), -1).copy())


def covers(concepts: Sequence[Concept]) -> list[tuple[int, int]]:
    """The edges (upper, lower) of the Hasse diagram: inclusions with no concept in between."""
    extents = [set(concept.extent) for concept in concepts]
    below = np.array([[lower < upper for lower in extents] for upper in extents])
    return [(upper, lower) for upper, lower in np.argwhere(below & ~(below @ below)).tolist()]
