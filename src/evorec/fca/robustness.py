"""How little a concept depends on any particular users."""

import numpy as np

from evorec.core import bitsets
from evorec.core.arrays import Floats
from evorec.core.errors import InputError
from evorec.fca.context import Concepts
from evorec.fca.enumeration import all_extents


def stability(concepts: Concepts, limit: int = 100_000) -> Floats:
    """For each formal concept (E, I): the share of the subsets C of E for which C* is still I.

    This is intensional stability, and exact. Each subset of E yields this concept or one below
    it, so a concept's count is 2^|E| less the counts of all those below. That takes the whole
    lattice, which `limit` bounds, and time in the square of its size.
    """
    extents = all_extents(concepts.context, limit)[::-1]  # smallest first
    places = {extent.tobytes(): place for place, extent in enumerate(extents)}
    given = bitsets.pack(*concepts.extents, concepts.context.items_of.height)
    wanted = [places.get(extent.tobytes()) for extent in given]
    if None in wanted:
        raise InputError(
            f"Stability is for formal concepts, and number {wanted.index(None)} is approximate."
        )
    subsets = np.array(
        [1 << size for size in np.bitwise_count(extents).sum(axis=1).tolist()], object
    )
    counts = subsets.copy()  # Python's integers, since these outgrow any float
    for place, extent in enumerate(extents):
        below = ~(extents[:place] & ~extent).any(axis=1)
        counts[place] -= counts[:place][below].sum()
    return (counts / subsets).astype(np.float64)[np.array(wanted, np.int64)]
