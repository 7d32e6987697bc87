"""Search with several objectives, all minimised: the objective gives a column for each."""

from dataclasses import dataclass
from typing import Annotated, Any

import moocore
import numpy as np
from deap import base, tools
from pydantic import Field
from scipy.spatial import KDTree

from evorec.core.arrays import Floats
from evorec.core.settings import Count, Probability, Settings
from evorec.optimize.base import Objective, OwnRandom, checked_scores, first_population
from evorec.optimize.genetic import Individual, vary
from evorec.optimize.spaces import Points, Space


@dataclass(frozen=True)
class Front:
    """Points that no other dominates, one for each distinct row of `values`, in sorted order."""

    points: Points
    values: Floats

    @classmethod
    def of(cls, points: Points, values: Floats) -> "Front":
        kept = np.flatnonzero(moocore.is_nondominated(values))
        kept = kept[np.lexsort(values[kept].T[::-1])]
        return cls(points[kept], values[kept])

    def __len__(self) -> int:
        return len(self.points)

    def merged(self, points: Points, values: Floats) -> "Front":
        return Front.of(np.vstack((self.points, points)), np.vstack((self.values, values)))

    def hypervolume(self, reference: Any) -> float:
        """The volume that the front dominates, up to a reference point that is worse in all."""
        return float(moocore.hypervolume(self.values, ref=reference))

    def spacing(self) -> float:
        """Schott's spacing: the standard deviation of the L1 distances to nearest neighbours."""
        if len(self) < 2:
            return 0.0
        return float(KDTree(self.values).query(self.values, k=2, p=1)[0][:, 1].std(ddof=1))


class FrontSearch(Settings):
    """Returns the front of all the points that it scored. This base class draws them at random."""

    population: Annotated[int, Field(ge=2)] = 100

    def minimize(
        self,
        objective: Objective,
        space: Space,
        *,
        evaluations: int,
        seed: int,
        start: Points | None = None,
    ) -> Front:
        """Score at most `evaluations` points. Those in `start` open the first population."""
        rng, own_random = np.random.default_rng(seed), OwnRandom(seed)
        points = first_population(space, self.population, evaluations, start, rng)
        values = checked_scores(objective, points)
        front, left = self._limited(Front.of(points, values)), evaluations - len(points)
        survivors: list[Individual] = []
        while left:
            with own_random.as_global():
                points = self._next(points, values, survivors, space, rng)[:left]
            values = checked_scores(objective, points)
            front, left = self._limited(front.merged(points, values)), left - len(points)
        return front

    def _next(
        self,
        points: Points,
        values: Floats,
        survivors: list[Individual],
        space: Space,
        rng: np.random.Generator,
    ) -> Points:
        """The next generation, from the last one. `survivors` is the search's own to update."""
        return space.sample(self.population, rng)

    def _limited(self, front: Front) -> Front:
        return front


class ArchiveSearch(FrontSearch):
    """Fan's algorithm as printed: cross adjacent pairs, mutate, and update an archive.

    There is no selection, and one gene mutates when a random number is *above* `mutation`.
    The paper does not say how a full archive is cut; here it is thinned evenly.
    """

    archive: Count = 500
    crossover: Probability = 0.8
    mutation: Probability = 0.2

    def _next(
        self,
        points: Points,
        values: Floats,
        survivors: list[Individual],
        space: Space,
        rng: np.random.Generator,
    ) -> Points:
        return vary(points.tolist(), space, self.crossover, (1 - self.mutation) / points.shape[1])

    def _limited(self, front: Front) -> Front:
        kept = np.linspace(0, len(front) - 1, min(len(front), self.archive)).round().astype(int)
        return Front(front.points[kept], front.values[kept])


class NSGA2(FrontSearch):
    """NSGA-II. `mutation` is the expected number of genes that change in a child."""

    population: Annotated[int, Field(ge=4, multiple_of=4)] = 100
    crossover: Probability = 0.9
    mutation: Annotated[float, Field(ge=0)] = 1.0

    def _next(
        self,
        points: Points,
        values: Floats,
        survivors: list[Individual],
        space: Space,
        rng: np.random.Generator,
    ) -> Points:
        newcomers = map(Individual, points.tolist(), map(_Minimized, values.tolist()))
        survivors[:] = tools.selNSGA2([*survivors, *newcomers], self.population, nd="log")
        parents = tools.selTournamentDCD(survivors, self.population)
        return vary(parents, space, self.crossover, self.mutation / points.shape[1])


class _Minimized(base.Fitness):  # type: ignore[misc]
    """DEAP's fitness for any number of objectives, without `creator`'s globals."""

    def __init__(self, values: list[float]) -> None:
        self.wvalues, self._values = tuple(-value for value in values), values

    @property
    def values(self) -> list[float]:
        return self._values
