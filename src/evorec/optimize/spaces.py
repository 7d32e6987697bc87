"""Search spaces: how to draw, cross and mutate points so that they stay valid.

Operators work in place on lists and draw on the global `random`, as DEAP's own do.
"""

import math
import random
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from deap import tools
from numpy.typing import NDArray

from evorec.core.errors import InputError, TooLargeError

Points = NDArray[Any]  # one point in each row
Genes = list[Any]

_MAX_ENUMERATED = 1_000_000


class Space(Protocol):
    def sample(self, count: int, rng: np.random.Generator) -> Points: ...

    def cross(self, first: Genes, second: Genes) -> None: ...

    def mutate(self, genes: Genes, rate: float) -> None:
        """Change each gene with probability `rate`."""


class Range(NamedTuple):
    """The values of one setting: whole numbers if both ends are, on a log scale if low > 0."""

    low: float
    high: float

    def at(self, place: float) -> float:
        """The value at a place from 0 to 1, to three significant digits."""
        low, high = self
        value = low * (high / low) ** place if low > 0 else low + (high - low) * place
        whole = isinstance(low, int) and isinstance(high, int)
        return round(value) if whole else float(f"{value:.3g}")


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


class Composition:
    """`parts` whole numbers that sum to `total`, then for each part a level from 0 to `top_level`.

    Crossover cuts at one or two points between the parts, which travel with their levels, and
    then repairs the sum at random.
    """

    def __init__(self, total: int, parts: int, top_level: int = 0, cuts: Literal[1, 2] = 1) -> None:
        if total < 1 or parts < 1 or top_level < 0:
            raise InputError("A composition needs a total and a number of parts of at least 1.")
        self.total, self.parts, self.top_level, self.cuts = total, parts, top_level, cuts

    def sample(self, count: int, rng: np.random.Generator) -> Points:
        """Every composition is equally likely."""
        shares = rng.multinomial(self.total, rng.dirichlet(np.ones(self.parts), count))
        return np.hstack((shares, rng.integers(self.top_level + 1, size=shares.shape)))

    def every_point(self, level: int = 0) -> Points:
        """All the compositions, with every part at one level."""
        count = math.comb(self.total + self.parts - 1, self.total)
        if count > _MAX_ENUMERATED:
            raise TooLargeError(f"There are {count:,} points. The limit is {_MAX_ENUMERATED:,}.")
        draws = combinations_with_replacement(range(self.parts), self.total)
        shares = np.array([np.bincount(draw, minlength=self.parts) for draw in draws])
        return np.hstack((shares, np.full(shares.shape, level)))

    def cross(self, first: Genes, second: Genes) -> None:
        n = self.parts
        if n < 2 or first == second:
            return
        pairs = [list(zip(genes[:n], genes[n:], strict=True)) for genes in (first, second)]
        (tools.cxOnePoint if self.cuts == 1 else tools.cxTwoPoint)(*pairs)
        for genes, crossed in zip((first, second), pairs, strict=True):
            genes[:n], genes[n:] = zip(*crossed, strict=True)
            while surplus := sum(genes[:n]) - self.total:
                part = random.randrange(n)
                genes[part] = max(genes[part] + (-1 if surplus > 0 else 1), 0)

    def mutate(self, genes: Genes, rate: float) -> None:
        """A part takes some units from another that has any; a level is drawn afresh."""
        n = self.parts
        for part in range(n):
            if random.random() < rate and genes[part] < self.total:
                donor = random.choice([j for j in range(n) if genes[j] and j != part])
                moved = min(random.randint(1, genes[donor]), random.randint(1, genes[donor]))
                genes[part], genes[donor] = genes[part] + moved, genes[donor] - moved
            if self.top_level and random.random() < rate:
                genes[n + part] = random.randint(0, self.top_level)


class Subsets:
    """`size` distinct numbers below `count`, in ascending order."""

    def __init__(self, count: int, size: int) -> None:
        if not 1 <= size <= count:
            raise InputError(f"Cannot choose {size} of {count}.")
        self.count, self.size = count, size

    def sample(self, count: int, rng: np.random.Generator) -> Points:
        return np.sort(rng.random((count, self.count)).argsort(axis=1)[:, : self.size], axis=1)

    def cross(self, first: Genes, second: Genes) -> None:
        """Both children keep what the parents share, and are dealt the rest."""
        shared, rest = set(first) & set(second), sorted(set(first) ^ set(second))
        random.shuffle(rest)
        first[:], second[:] = sorted([*shared, *rest[::2]]), sorted([*shared, *rest[1::2]])

    def mutate(self, genes: Genes, rate: float) -> None:
        for place in range(self.size):
            if random.random() < rate and (newcomer := random.randrange(self.count)) not in genes:
                genes[place] = newcomer
        genes.sort()


class Bits:
    """Strings of `length` zeros and ones, with one-point crossover."""

    def __init__(self, length: int) -> None:
        if length < 2:
            raise InputError(f"A bit string needs at least 2 bits, not {length}.")
        self.length = length

    def sample(self, count: int, rng: np.random.Generator) -> Points:
        return rng.integers(2, size=(count, self.length))

    def cross(self, first: Genes, second: Genes) -> None:
        tools.cxOnePoint(first, second)

    def mutate(self, genes: Genes, rate: float) -> None:
        """Flip one random bit, with the probability length × rate."""
        if random.random() < rate * self.length:
            genes[random.randrange(self.length)] ^= 1
