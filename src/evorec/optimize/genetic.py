"""A generational genetic algorithm on DEAP."""

import random
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from deap import tools
from pydantic import Field

from evorec.core.arrays import Floats
from evorec.core.settings import Count, Probability
from evorec.optimize.base import Optimizer, Proposals
from evorec.optimize.spaces import Genes, Points, Space


class Individual(list[Any]):
    """Genes with a fitness, as DEAP's selection expects. DEAP prefers the greater fitness."""

    __slots__ = ("fitness",)

    def __init__(self, genes: Iterable[Any], fitness: Any) -> None:
        super().__init__(genes)
        self.fitness = fitness


class GA(Optimizer):
    """Tournament selection, the space's crossover and mutation, and one elite.

    `crossover` is a probability for each pair and `mutation` for each gene. The elite, which is
    not scored again, takes the place of a random child or of the worst.
    """

    population: Annotated[int, Field(ge=2)] = 30
    crossover: Probability = 0.8
    mutation: Probability = 0.2
    tournament: Count = 2
    elite_replaces: Literal["random", "worst"] = "random"

    def breed(self, points: Points, fitness: Floats, space: Space) -> Points:
        """As many children as there are points."""
        candidates = list(map(Individual, points.tolist(), (-fitness).tolist()))
        parents = tools.selTournament(candidates, len(candidates), self.tournament)
        return vary(parents, space, self.crossover, self.mutation)

    def _propose(
        self, points: Points, fitness: Floats, space: Space, rng: np.random.Generator
    ) -> Proposals:
        while True:
            elite, elite_fitness = points[fitness.argmin()], fitness.min()
            children = self.breed(points, fitness, space)
            points, fitness = children.copy(), (yield children).copy()
            at_random = self.elite_replaces == "random"
            place = rng.integers(len(points)) if at_random else fitness.argmax()
            points[place], fitness[place] = elite, elite_fitness


def vary(parents: Iterable[Genes], space: Space, crossover: float, mutation: float) -> Points:
    """Copies of the parents, crossed in adjacent pairs and then mutated."""
    children = [list(parent) for parent in parents]
    for first, second in zip(children[::2], children[1::2], strict=False):
        if random.random() < crossover:
            space.cross(first, second)
    for child in children:
        space.mutate(child, mutation)
    return np.array(children)
