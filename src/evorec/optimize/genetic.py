"""A generational genetic algorithm."""

from random import Random
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from evorec.core.arrays import Floats
from evorec.core.settings import Count, Probability
from evorec.optimize.search import Proposals, Streams, first_population
from evorec.optimize.single import Optimizer
from evorec.optimize.spaces import Bits, Points, Space


class GA(Optimizer):
    """Tournament selection, the space's crossover and mutation, and one elite."""

    population: Annotated[int, Field(ge=2)] = 30
    """The number of points in a generation."""
    crossover: Probability = 0.8
    """The chance that a pair of parents is crossed."""
    mutation: Probability = 0.2
    """The chance that a gene changes."""
    tournament: Count = 2
    """Each parent is the best of this many points drawn at random."""
    elite_replaces: Literal["random", "worst"] = "random"
    """The child whose place the elite takes. The elite is not scored again."""

    def propose(self, space: Space, start: Points, streams: Streams) -> Proposals:
        points = first_population(space, self.population, start, streams.numpy)
        fitness = yield points
        while True:
            elite = points[fitness.argmin()]
            elite_fitness = fitness.min()
            points = self.breed(points, fitness, space, streams.python)
            fitness = yield points
            at_random = self.elite_replaces == "random"
            place = streams.numpy.integers(len(points)) if at_random else fitness.argmax()
            points[place] = elite
            fitness[place] = elite_fitness

    def breed(self, points: Points, fitness: Floats, space: Space, random: Random) -> Points:
        """As many children as there are points."""
        fitness_at = fitness.tolist().__getitem__
        winners = [
            min([random.randrange(len(points)) for _ in range(self.tournament)], key=fitness_at)
            for _ in range(len(points))
        ]
        return vary(points[winners], space, self.crossover, self.mutation, random)


def vary(
    parents: Points, space: Space, crossover: float, mutation: float, random: Random
) -> Points:
    """Copies of the parents, crossed in adjacent pairs and then mutated."""
    # Long bit strings would spend most of a search on their way to lists and back.
    as_bytes = type(space) is Bits
    children: Any = list(map(bytearray, parents.astype(np.uint8))) if as_bytes else parents.tolist()
    for first, second in zip(children[::2], children[1::2], strict=False):
        if random.random() < crossover:
            space.cross(first, second, random)
    for child in children:
        space.mutate(child, mutation, random)
    return np.array(children).astype(parents.dtype) if as_bytes else np.array(children)
