"""NSGA-II, with its own operators for real genes."""

import operator
from random import Random
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from evorec.core.settings import NonNegative, Probability
from evorec.optimize.crowding import survivors
from evorec.optimize.genetic import vary
from evorec.optimize.multi import FrontSearch
from evorec.optimize.search import Proposals, Streams, first_population
from evorec.optimize.spaces import Box, Genes, Points, Space


class NSGA2(FrontSearch):
    """Parents and children compete to survive, by their front and then by crowding distance.

    A `Box` is searched by simulated binary crossover and polynomial mutation, and any other space
    by its own operators.
    """

    population: Annotated[int, Field(ge=4, multiple_of=4)] = 100
    """The number of points in a generation."""
    crossover: Probability = 0.9
    """The chance that a pair of parents is crossed."""
    mutation: NonNegative = 1.0
    """The expected number of genes that change in a child."""
    crossover_index: NonNegative = 15.0
    """In a `Box`, a greater index keeps children closer to their parents."""
    mutation_index: NonNegative = 20.0
    """In a `Box`, a greater index makes mutations smaller."""

    def propose(self, space: Space, start: Points, streams: Streams) -> Proposals:
        if type(space) is Box:  # a subclass has chosen its own operators
            space = _PolynomialBox(space, self.crossover_index, self.mutation_index)
        points = first_population(space, self.population, start, streams.numpy)
        gene_rate = self.mutation / points.shape[1]
        values = yield points
        while True:
            kept, distances = survivors(values, self.population)
            points = points[kept]
            values = values[kept]
            rivals = list(map(_Standing, values.tolist(), distances.tolist()))
            parents = points[_crowded_tournaments(rivals, streams.python)]
            children = vary(parents, space, self.crossover, gene_rate, streams.python)
            values = np.vstack((values, (yield children)))
            points = np.vstack((points, children))


class _Standing(NamedTuple):
    values: list[float]
    distance: float

    def dominates(self, other: "_Standing") -> bool:
        return all(map(operator.le, self.values, other.values)) and self.values != other.values


def _crowded_tournaments(rivals: list[_Standing], random: Random) -> list[int]:
    """The places of as many winners as there are rivals, each of whom plays two matches."""
    size = len(rivals)
    shuffles = [random.sample(range(size), size) for _ in range(2)]
    matches = [
        (shuffled[place], shuffled[place + 1])
        for four in range(0, size, 4)
        for shuffled in shuffles
        for place in (four, four + 2)
    ]
    return [a if _wins(rivals[a], rivals[b], random) else b for a, b in matches]


def _wins(first: _Standing, second: _Standing, random: Random) -> bool:
    """The one that dominates wins, or else the less crowded, or else either."""
    if first.dominates(second):
        return True
    if second.dominates(first):
        return False
    if first.distance != second.distance:
        return first.distance > second.distance
    return random.random() <= 0.5


class _PolynomialBox(Box):
    """Steps with polynomial distributions, whose tails are cut off at the walls of the box."""

    def __init__(self, box: Box, crossover_index: float, mutation_index: float) -> None:
        super().__init__(box.low, box.high)
        self._walls = list(zip(box.low.tolist(), box.high.tolist(), strict=True))
        self._crossover_power = crossover_index + 1
        self._mutation_power = mutation_index + 1

    def cross(self, first: Genes, second: Genes, random: Random) -> None:
        """Simulated binary crossover: half the genes move apart or together about their middle."""
        for gene, (low, high) in enumerate(self._walls):
            lower, upper = sorted((first[gene], second[gene]))
            radius = (upper - lower) / 2
            if radius == 0 or random.random() < 0.5:
                continue
            middle = lower + radius
            quantile = random.random()
            below = max(middle - radius * self._spread(quantile, (middle - low) / radius), low)
            above = min(middle + radius * self._spread(quantile, (high - middle) / radius), high)
            first[gene], second[gene] = (below, above) if random.random() < 0.5 else (above, below)

    def mutate(self, genes: Genes, rate: float, random: Random) -> None:
        """Polynomial mutation: a step toward either wall, and mostly a short one."""
        for gene, (low, high) in enumerate(self._walls):
            if low == high or random.random() >= rate:
                continue
            wall = random.choice((low, high))
            room = abs(wall - genes[gene]) / (high - low)
            past_the_wall = (1 - room) ** self._mutation_power
            step = 1 - random.uniform(past_the_wall, 1) ** (1 / self._mutation_power)
            moved = genes[gene] + step * (low - high if wall == low else high - low)
            genes[gene] = min(max(moved, low), high)

    def _spread(self, quantile: float, widest: float) -> float:
        """A quantile of β ≤ `widest`, where P(β ≤ b) = bᵖ/2 up to 1, and 1 − b⁻ᵖ/2 beyond."""
        power = self._crossover_power
        twice_the_chance = quantile * (2 - max(widest, 1) ** -power)
        if twice_the_chance <= 1:
            return twice_the_chance ** (1 / power)
        return (2 - twice_the_chance) ** (-1 / power)
