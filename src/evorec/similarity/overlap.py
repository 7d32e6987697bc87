"""Measures that see only which columns two rows have, and not their values.

Each takes the numbers of columns that pairs have in `both`, and the sizes of their `own` and
`other` rows, which broadcast to those.
"""

import numpy as np
from scipy.special import xlogy

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data import Rows


@kernel
def tanimoto(both: Ints, own: Ints, other: Ints) -> Floats:
    """|A ∩ B| / |A ∪ B|, also known as Jaccard's index."""
    out = np.empty(both.shape)
    for place in range(len(both)):
        sizes = own[place] + other
        for j in range(len(sizes)):
            shared = both[place, j]
            out[place, j] = shared / (sizes[j] - shared) if shared else np.nan
    return out


def entropies(most: int) -> Floats:
    """n·log n, for every n up to this one."""
    counts = np.arange(most + 1)
    return xlogy(counts, counts)


def loglikelihood(both: Ints, own: Ints, other: Ints, used: int, entropy: Floats) -> Floats:
    """1 − 1/(1 + G²), for the 2 × 2 table of which row has which of the `used` columns."""
    total = max(used, own.max(initial=0))
    cells = entropy[both] + entropy[own - both] + entropy[other - both]
    cells += entropy[np.maximum(total - own - other + both, 0)]
    margins = (entropy[own] + entropy[total - own]) + (entropy[other] + entropy[total - other])
    # Rounding would otherwise give independent rows a tiny similarity of either sign.
    independent = both * np.int64(total) == own * other
    g2 = np.where(independent, 0, np.maximum(2 * (cells - margins + entropy[total]), 0))
    return np.where(both > 0, 1 - 1 / (1 + g2), np.nan)


@kernel
def count_common(rows: Rows, columns: Rows, targets: Ints) -> Ints:
    """The number of columns that each target has in common with each row."""
    common = np.zeros((len(targets), columns.width), np.int32)
    for place, target in enumerate(targets):
        counts = common[place]
        for column in rows.columns[rows.starts[target] : rows.starts[target + 1]]:
            for other in columns.columns[columns.starts[column] : columns.starts[column + 1]]:
                counts[np.uint32(other)] += 1
    return common
