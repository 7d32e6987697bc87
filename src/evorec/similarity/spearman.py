"""Pearson's correlation of the ranks within two rows' common columns. Ties take mid-ranks.

Each row's values become levels: 0 for its lowest value, 1 for the next. Ranks then follow
from counting levels. Ranks are doubled, so every sum is a whole number, and exact.
"""

from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints, offsets
from evorec.core.kernels import kernel
from evorec.data import Rows
from evorec.similarity.corated import Compared, correlation

_FEW_LEVELS = 12  # up to here, a table of levels × levels for each pair is the quicker way


class Levels(NamedTuple):
    """A matrix's transpose with levels for values.

    All rows' levels are also numbered through: row r has the slots from `firsts[r]` to
    `firsts[r + 1]`, and `slots` holds that of each cell of the transpose.
    """

    columns: Rows
    firsts: Ints
    slots: Ints
    most: int

    @classmethod
    def of(cls, columns: Rows) -> "Levels":
        levels, counts = _levels(columns.columns, columns.values, columns.width)
        firsts = offsets(counts)
        slots = (firsts[columns.columns] + levels).astype(np.uint32)
        return cls(columns.with_values(levels), firsts, slots, int(counts.max(initial=1)))


def spearman(queries: Rows, targets: Ints, levels: Levels) -> Compared:
    """The target queries against all the rows that have these `levels`."""
    own = queries.take(targets)
    own_levels, own_counts = _levels(own.rows, own.values, own.height)
    own = own.with_values(own_levels)
    if max(levels.most, own_counts.max(initial=0)) <= _FEW_LEVELS:
        return _by_tables(own, own_counts, levels.columns, levels.most)
    return _by_slots(own, levels)


def _levels(rows: Ints, values: Floats, height: int) -> tuple[Floats, Ints]:
    """Each cell's level within its row, and each row's number of levels."""
    return _number_levels(rows.astype(np.int32, copy=False), values, np.argsort(values), height)


@kernel
def _number_levels(rows: Ints, values: Floats, ascending: Ints, height: int) -> tuple[Floats, Ints]:
    levels = np.empty(len(values))
    counts = np.zeros(height, np.int64)
    previous = np.full(height, np.nan)
    for cell in ascending:
        row = rows[cell]
        counts[row] += values[cell] != previous[row]
        levels[cell] = counts[row] - 1
        previous[row] = values[cell]
    return levels, counts


@kernel
def _by_tables(own: Rows, own_counts: Ints, columns: Rows, levels: int) -> Compared:
    """Takes a target's levels in turn, and counts the levels that all other rows have there."""
    width = columns.width
    out = np.empty((len(own_counts), width))
    common = np.empty(out.shape, np.int32)
    table = np.zeros((levels, width), np.int32)
    for place in range(len(out)):
        y_counts = np.zeros((levels, width))
        x_rank_sums = np.zeros((levels, width))  # less n each, which cancels as Σ y's ranks is 0
        x_cubes = np.zeros(width)
        n = np.zeros(width)
        ties = np.empty(width)
        for x_level in range(own_counts[place]):
            for cell in range(own.starts[place], own.starts[place + 1]):
                if own.values[cell] == x_level:
                    _count_levels(columns, own.columns[cell], table)
            ties[:] = 0
            for level in range(levels):
                for other in range(width):
                    ties[other] += table[level, other]
            for level in range(levels):
                for other in range(width):
                    count = table[level, other]
                    y_counts[level, other] += count
                    x_rank_sums[level, other] += count * (2 * n[other] + ties[other])
                    table[level, other] = 0
            for other in range(width):
                n[other] += ties[other]
                x_cubes[other] += ties[other] ** 3
        for other in range(width):
            size = n[other]
            lower = syy = sxy = 0.0
            for level in range(levels):
                tied = y_counts[level, other]
                rank = 2 * lower + tied - size
                syy += tied * rank * rank
                sxy += rank * x_rank_sums[level, other]
                lower += tied
            sxx = (size**3 - x_cubes[other]) / 3
            out[place, other] = correlation(1.0, 0.0, sxx, 0.0, syy, sxy)
            common[place, other] = size
    return out, common


@kernel
def _count_levels(columns: Rows, column: int, table: Ints) -> None:
    for cell in _cells(columns, column):
        table[np.uint32(columns.values[cell]), np.uint32(columns.columns[cell])] += 1


@kernel
def _by_slots(own: Rows, levels: Levels) -> Compared:
    """Walks a target's columns twice: to rank both sides, and then to multiply the ranks.

    A rank here is the number of lower values plus the number that are not higher, so n of them
    have the mean n.
    """
    columns, firsts, slots, _ = levels
    width = columns.width
    out = np.empty((len(own.starts) - 1, width))
    common = np.zeros(out.shape, np.int32)
    x_ranks = np.empty(len(slots), np.int32)
    y_ranks = np.empty(firsts[-1], np.int32)
    y_counts = np.zeros(firsts[-1], np.int32)
    for place in range(len(out)):
        cells = slice(own.starts[place], own.starts[place + 1])
        n = common[place]
        x_ties = _rank_target(own.columns[cells], own.values[cells], levels, x_ranks, y_counts, n)
        y_ties = _rank_others(firsts, n, y_counts, y_ranks)
        products = np.zeros(width, np.int64)
        for column in own.columns[cells]:
            for cell in _cells(columns, column):
                y_rank = y_ranks[slots[cell]]
                products[np.uint32(columns.columns[cell])] += x_ranks[cell] * y_rank
        for other in range(width):
            cube = np.int64(n[other]) ** 3
            sxx = (cube - n[other] - x_ties[other]) / 3
            syy = (cube - y_ties[other]) / 3
            sxy = float(products[other] - cube)
            out[place, other] = correlation(1.0, 0.0, sxx, 0.0, syy, sxy)
    return out, common


@kernel
def _rank_target(
    own_columns: Ints, own_levels: Floats, levels: Levels, ranks: Ints, y_counts: Ints, n: Ints
) -> Ints:
    """Rank the target beside every cell in its columns, and count those cells by slot and by row.

    Gives each row's Σ(t³ − t) over the target's ties of t values.
    """
    columns = levels.columns
    others = columns.columns
    slots = levels.slots
    ties = np.zeros(columns.width, np.int64)
    order = np.argsort(own_levels)
    ascending = own_columns[order]
    last = 0
    while last < len(order):
        first = last
        while last < len(order) and own_levels[order[last]] == own_levels[order[first]]:
            last += 1
        if last == first + 1:  # no tie, so one walk will do
            for cell in _cells(columns, ascending[first]):
                lower = n[np.uint32(others[cell])]
                n[np.uint32(others[cell])] = lower + 1
                ranks[cell] = 2 * lower + 1
                y_counts[slots[cell]] += 1
            continue
        for j in range(first, last):
            for cell in _cells(columns, ascending[j]):
                ranks[cell] = n[np.uint32(others[cell])]
        for j in range(first, last):
            for cell in _cells(columns, ascending[j]):
                n[np.uint32(others[cell])] += 1
                y_counts[slots[cell]] += 1
        for j in range(first, last):
            for cell in _cells(columns, ascending[j]):
                not_higher = n[np.uint32(others[cell])]
                ties[np.uint32(others[cell])] += (not_higher - ranks[cell]) ** 2 - 1
                ranks[cell] += not_higher
    return ties


@kernel
def _rank_others(firsts: Ints, n: Ints, counts: Ints, ranks: Ints) -> Ints:
    """Find each slot's rank, and clear its count t. Gives each row's Σt³."""
    cubes = np.zeros(len(n), np.int64)
    for other in range(len(n)):
        if n[other]:
            lower = total = 0
            for slot in range(np.uint64(firsts[other]), np.uint64(firsts[other + 1])):
                tied = int(counts[slot])
                counts[slot] = 0
                ranks[slot] = 2 * lower + tied
                lower += tied
                total += tied * tied * tied
            cubes[other] = total
    return cubes


@kernel
def _cells(rows: Rows, row: int) -> range:
    """Unsigned, which spares each index a check for a negative one."""
    return range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1]))
