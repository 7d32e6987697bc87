"""Particle swarm optimisation, alone and with genetic generations."""

import numpy as np
from pydantic import InstanceOf

from evorec.core.arrays import Floats
from evorec.core.errors import InputError
from evorec.core.settings import Count, NonNegative, Positive
from evorec.optimize.base import Optimizer, Proposals
from evorec.optimize.genetic import GA
from evorec.optimize.spaces import Box, Points, Space


class PSO(Optimizer):
    """v ← inertia·v + personal_pull·r₁·(own best − x) + global_pull·r₂·(best − x); x ← x + v.

    Particles start at rest. `max_velocity` is a share of each gene's range. The defaults are the
    usual constriction values.
    """

    inertia: NonNegative = 0.7298
    personal_pull: NonNegative = 1.49618
    global_pull: NonNegative = 1.49618
    max_velocity: Positive = 0.2

    def _propose(
        self, points: Points, fitness: Floats, space: Space, rng: np.random.Generator
    ) -> Proposals:
        if not isinstance(space, Box):
            raise InputError("A swarm can only search a Box.")
        velocity, limit = np.zeros(points.shape), self.max_velocity * space.widths
        own_best, own_fitness, stalled = points.astype(np.float64), fitness.copy(), 0
        while True:
            children = self._escape(points, fitness, space, stalled)
            if children is None:
                r1, r2 = rng.random((2, *points.shape))
                velocity = self.inertia * velocity + self.personal_pull * r1 * (own_best - points)
                velocity += self.global_pull * r2 * (own_best[own_fitness.argmin()] - points)
                velocity = np.clip(velocity, -limit, limit)
                points = space.clip(points + velocity)
            else:
                points, velocity, stalled = children, np.zeros(points.shape), 0
            fitness = yield points
            stalled = 0 if fitness.min() < own_fitness.min() else stalled + 1
            better = fitness < own_fitness
            own_best[better], own_fitness[better] = points[better], fitness[better]

    def _escape(self, points: Points, fitness: Floats, space: Box, stalled: int) -> Points | None:
        """Points to take in place of the swarm's next step, if any."""
        return None


class GAPSO(PSO):
    """PSO, except that after `stall` generations with no gain, `genetic` breeds the next one.

    Children start at rest and inherit the personal bests of the places that they take.
    """

    stall: Count = 2
    genetic: InstanceOf[GA] = GA()

    def _escape(self, points: Points, fitness: Floats, space: Box, stalled: int) -> Points | None:
        return self.genetic.breed(points, fitness, space) if stalled >= self.stall else None
