"""The covariance matrix adaptation evolution strategy, on the `cmaes` library."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evorec.core.arrays import ratio
from evorec.core.errors import InputError
from evorec.optimize.search import Proposals, Streams
from evorec.optimize.single import Optimizer
from evorec.optimize.spaces import Box, Points, Space


class CMAES(Optimizer):
    """Draws each generation from a normal distribution, and moves that toward the better half.

    The first mean is the first row of `start`, or else the middle of the box, and is scored too.
    Once the distribution has collapsed, the search begins again from a random point.
    """

    population: Annotated[int, Field(ge=4)] = 10
    """The number of points in a generation."""
    step: Annotated[float, Field(gt=0, le=1)] = 0.2
    """The first standard deviation, as a share of each gene's range."""

    def propose(self, space: Space, start: Points, streams: Streams) -> Proposals:
        # Slow to import, and most programs never need it.
        from evorec.optimize.cma_draws import RepeatableCMA

        if not isinstance(space, Box):
            raise InputError("CMA-ES can only search a Box.")
        points = start if len(start) else (space.low + space.widths / 2)[None]
        yield points
        free = space.widths > 0
        if not free.any():
            return
        mean = ratio(points[0] - space.low, space.widths)[free]
        cube = np.tile([0.0, 1.0], (len(mean), 1))
        while True:
            seed = int(streams.numpy.integers(2**32))
            strategy = RepeatableCMA(
                mean, self.step, cube, seed=seed, population_size=self.population
            )
            while True:
                places = np.zeros((self.population, len(free)))
                places[:, free] = [strategy.ask() for _ in places]
                fitness = yield space.clip(space.low + places * space.widths)
                finite = fitness.clip(-1e300, 1e300)  # the stopping rule subtracts them
                strategy.tell(list(zip(places[:, free], finite, strict=True)))
                if strategy.should_stop():
                    break
            mean = streams.numpy.random(len(mean))
