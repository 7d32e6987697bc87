"""Search spaces: how to draw, cross and mutate points so that they stay valid.

Operators work in place on lists and draw on the global `random`, as DEAP's own do.
"""

import random
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from deap import tools
from numpy.typing import NDArray

from evorec.core.errors import InputError

Points = NDArray[Any]  # one point in each row
Genes = list[Any]


class Space(Protocol):
    def sample(self, count: int, rng: np.random.Generator) -> Points: ...

    def cross(self, first: Genes, second: Genes) -> None: ...

    def mutate(self, genes: Genes, rate: float) -> None:
        """Change each gene with probability `rate`."""


class Box:
    """Real vectors between `low` and `high`."""

    def __init__(self, low: Sequence[float] | Points, high: Sequence[float] | Points) -> None:
        self.low, self.high = np.asarray(low, np.float64), np.asarray(high, np.float64)
        matching = self.low.ndim == 1 and self.low.shape == self.high.shape
        if not (matching and np.all(np.isfinite(self.widths) & (self.widths >= 0))):
            raise InputError("A box needs one finite low and high for each gene, with low ≤ high.")

    @property
    def widths(self) -> Points:
        return self.high - self.low

    def sample(self, count: int, rng: np.random.Generator) -> Points:
        return rng.uniform(self.low, self.high, (count, len(self.low)))

    def cross(self, first: Genes, second: Genes) -> None:
        """Arithmetic crossover, with a coefficient in [0, 1] for each gene."""
        tools.cxBlend(first, second, alpha=0)

    def mutate(self, genes: Genes, rate: float) -> None:
        """x + r·N(0, 1) with r uniform in [0, 1], in units of half the gene's range."""
        tools.mutGaussian(genes, 0, list(random.random() * self.widths / 2), rate)
        genes[:] = self.clip(np.array(genes)).tolist()

    def clip(self, points: Points) -> Points:
        return np.clip(points, self.low, self.high)
