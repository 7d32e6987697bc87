"""Measures that see only which columns two rows have, and not their values.

Each takes what those in `corated` do, and the `sizes` of the rows to compare with.
"""

import numpy as np
from scipy.special import xlogy

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data import Rows


def tanimoto(rows: Rows, columns: Rows, targets: Ints, sizes: Ints) -> tuple[Floats, Ints]:
    """|A ∩ B| / |A ∪ B|, also known as Jaccard's index."""
    return _tanimoto(rows, columns, targets, sizes)


def loglikelihood(rows: Rows, columns: Rows, targets: Ints, sizes: Ints) -> tuple[Floats, Ints]:
    """1 − 1/(1 + G²), for the 2 × 2 table of which row has which of the columns in use."""
    both = _common(rows, columns, targets)
    own, other = rows.sizes[targets, None], sizes
    total = max(np.count_nonzero(columns.sizes), own.max(initial=0))
    counts = np.arange(total + 1)
    entropy = xlogy(counts, counts)
    cells = entropy[both] + entropy[own - both] + entropy[other - both]
    cells += entropy[np.maximum(total - own - other + both, 0)]
    margins = (entropy[own] + entropy[total - own]) + (entropy[other] + entropy[total - other])
    # Rounding would otherwise give independent rows a tiny similarity of either sign.
    independent = both * np.int64(total) == own * other
    g2 = np.where(independent, 0, np.maximum(2 * (cells - margins + entropy[total]), 0))
    return np.where(both > 0, 1 - 1 / (1 + g2), np.nan), both


@kernel
def _tanimoto(rows: Rows, columns: Rows, targets: Ints, sizes: Ints) -> tuple[Floats, Ints]:
    common = _common(rows, columns, targets)
    out = np.empty(common.shape)
    for place, target in enumerate(targets):
        own = rows.starts[target + 1] - rows.starts[target]
        for other in range(len(sizes)):
            both = common[place, other]
            out[place, other] = both / (own + sizes[other] - both) if both else np.nan
    return out, common


@kernel
def _common(rows: Rows, columns: Rows, targets: Ints) -> Ints:
    common = np.zeros((len(targets), columns.width), np.int32)
    for place, target in enumerate(targets):
        counts = common[place]
        for column in rows.columns[rows.starts[target] : rows.starts[target + 1]]:
            for other in columns.columns[columns.starts[column] : columns.starts[column + 1]]:
                counts[np.uint32(other)] += 1
    return common
