"""Keeping each row's strongest cells: of a whole matrix, or of each row as soon as it is summed."""

from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.topk import contenders, cutoff_by_column
from evorec.data.rows import Rows


class Kept(NamedTuple):
    """Rows of at most k cells, filled one after another, and the room to choose them in."""

    starts: Ints
    columns: Ints
    values: Floats
    k: int
    scratch: Floats
    places: Ints

    @classmethod
    def empty(cls, height: int, width: int, k: int, cells: int | None = None) -> "Kept":
        """`cells` is the most that all the rows can offer, where that is known."""
        room = min(height * min(k, width), cells or height * width) + 1
        return cls(
            np.zeros(height + 1, np.int64),
            np.empty(room, np.int32),
            np.empty(room),
            min(k, width),
            np.empty(width + 1),
            np.empty(width + 1, np.int32),
        )

    def rows(self) -> Rows:
        size = self.starts[-1]
        return Rows(self.starts, self.columns[:size], self.values[:size], len(self.places) - 1)


def keep_strongest(rows: Rows, k: int) -> Rows:
    """`keep_row` for every row."""
    kept = Kept.empty(rows.height, rows.width, k, len(rows.columns))
    _keep_rows(kept, rows)
    return kept.rows()


@kernel
def _keep_rows(kept: Kept, rows: Rows) -> None:
    for row in range(len(rows.starts) - 1):
        cells = slice(rows.starts[row], rows.starts[row + 1])
        keep_row(kept, row, rows.columns[cells], rows.values[cells])


@kernel
def keep_row(kept: Kept, row: int, columns: Ints, values: Floats) -> None:
    """The positive values among the k largest, in their order. Ties go to the lower column."""
    count = contenders(values, kept.k, kept.scratch, kept.places)
    if count < len(values):
        places = np.sort(kept.places[:count])
        columns = columns[places]
        values = values[places]
    threshold, last_tie = cutoff_by_column(values, columns, kept.k, kept.scratch)
    size = kept.starts[row]
    for j in range(count):
        value = values[j]
        passes = (value > threshold) | ((value == threshold) & (columns[j] <= last_tie))
        kept.columns[np.uint64(size)] = columns[j]
        kept.values[np.uint64(size)] = value
        size += passes & (value > 0)
    kept.starts[row + 1] = size
