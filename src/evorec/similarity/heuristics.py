"""Two published measures. JMSD is written just as your own would be.

The formulas follow the CF4J library, which credits JMSD to Bobadilla, Serradilla and Bernal
(2010), and PIP to Ahn (2008).
"""

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.data import Rows
from evorec.similarity.corated import Compared
from evorec.similarity.custom import Pair, measure


@measure
def jmsd(x: Floats, y: Floats, pair: Pair) -> float:
    """Jaccard's index × (1 − the mean squared difference), on a scale from 0 to 1."""
    n = len(x)
    squares = 0.0
    for j in range(n):
        squares += (x[j] - y[j]) ** 2
    jaccard = n / (pair.size_x + pair.size_y - n)
    return jaccard * (1 - squares / (n * (pair.high - pair.low) ** 2))


@kernel
def pip(
    rows: Rows, columns: Rows, targets: Ints, means: Floats, low: float, high: float
) -> Compared:
    """Σ proximity × impact × popularity. Two ratings disagree if the scale's middle m parts them.

    Proximity is (2(high − low) + 1 − d)², with d = |x − y|, doubled if they disagree.
    Impact is (|x − m| + 1)(|y − m| + 1), or its reciprocal if they disagree.
    Popularity is 1, plus ((x + y)/2 − μ)² if both lie on one side of the column's mean μ.
    """
    sums = np.zeros((len(targets), columns.width))
    common = np.zeros(sums.shape, np.int32)
    terms = np.empty(columns.width)
    for place, target in enumerate(targets):
        for cell in range(rows.starts[target], rows.starts[target + 1]):
            column = rows.columns[cell]
            cells = slice(columns.starts[column], columns.starts[column + 1])
            # A whole column's terms come first, so that the processor does several at once.
            _pip_terms(rows.values[cell], columns.values[cells], means[column], low, high, terms)
            for j, other in enumerate(columns.columns[cells]):
                sums[place, np.uint32(other)] += terms[np.uint32(j)]
                common[place, np.uint32(other)] += 1
    return np.where(common > 0, sums, np.nan), common


@kernel
def _pip_terms(x: float, ys: Floats, mean: float, low: float, high: float, out: Floats) -> None:
    middle = (low + high) / 2
    farthest = 2 * (high - low) + 1
    for j in range(len(ys)):
        y = ys[j]
        disagree = (x - middle) * (y - middle) < 0
        same_side = (x - mean) * (y - mean) > 0
        proximity = (farthest - abs(x - y) * (2.0 if disagree else 1.0)) ** 2
        strength = (abs(x - middle) + 1) * (abs(y - middle) + 1)
        impact = 1 / strength if disagree else strength
        popularity = 1 + ((x + y) / 2 - mean) ** 2 if same_side else 1.0
        out[j] = proximity * impact * popularity
