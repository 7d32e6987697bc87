"""Search that knows nothing about ratings.

Every optimiser takes a function that scores a whole population at once, a space, a budget and a
seed: `GAPSO().minimize(objective, Box(low, high), evaluations=600, seed=0)`.
"""

from evorec.optimize.base import Optimizer, RandomSearch, Result
from evorec.optimize.genetic import GA
from evorec.optimize.spaces import Box, Space
from evorec.optimize.swarm import GAPSO, PSO

__all__ = ["GA", "GAPSO", "PSO", "Box", "Optimizer", "RandomSearch", "Result", "Space"]
