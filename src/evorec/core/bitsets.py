"""Sets of small numbers as arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from evorec.core.arrays import Ints
from evorec.core.kernels import kernel

Bitset = NDArray[np.uint64]  # one set, or a set in each row


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    """The number of bits set in a word."""
    return types.int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@kernel
def lowest(word: np.uint64) -> int:
    """The position of the lowest bit set in a word."""
    return popcount((word - np.uint64(1)) & ~word)


@kernel
def pack(starts: Ints, numbers: Ints, width: int) -> Bitset:
    """Set r holds `numbers[starts[r]:starts[r + 1]]`, which all lie below `width`."""
    sets = np.zeros((len(starts) - 1, (width + 63) // 64), np.uint64)
    for row in range(len(sets)):
        for number in numbers[starts[row] : starts[row + 1]]:
            add(sets[row], number)
    return sets


@kernel
def full(width: int) -> Bitset:
    """The set of all numbers below `width`."""
    bits = np.full((width + 63) // 64, ~np.uint64(0))
    if width % 64:
        bits[-1] >>= np.uint64(64 - width % 64)
    return bits


@kernel
def add(bits: Bitset, number: int) -> None:
    bits[number >> 6] |= np.uint64(1) << np.uint64(number & 63)


@kernel
def add_places(bits: Bitset, numbers: Ints, places: Ints, scratch: Ints) -> None:
    """Add each number's place, unless that is −1. `scratch` must be longer than the set can be."""
    found = 0
    for number in numbers:  # with no branch, which the processor could not predict
        place = places[np.uint32(number)]
        scratch[np.uint32(found)] = place
        found += place >= 0
    for j in range(found):
        bits[np.uint32(scratch[j] >> 6)] |= np.uint64(1) << np.uint64(scratch[j] & 63)


@kernel
def holds(bits: Bitset, number: int) -> bool:
    return bits[number >> 6] >> np.uint64(number & 63) & np.uint64(1) != 0


@kernel
def overlap(first: Bitset, second: Bitset) -> int:
    """The size of the intersection."""
    count = 0
    for word in range(len(first)):
        count += popcount(first[word] & second[word])
    return count


@kernel
def size(bits: Bitset) -> int:
    return overlap(bits, bits)


@kernel
def members(bits: Bitset) -> Ints:
    """The numbers in a set, ascending."""
    out = np.empty(size(bits), np.int32)
    found = 0
    for word in range(len(bits)):
        rest = bits[word]
        while rest:
            out[found] = 64 * word + lowest(rest)
            rest &= rest - np.uint64(1)
            found += 1
    return out
