"""Search with several objectives, all minimised: the objective gives a column for each."""

from dataclasses import dataclass
from typing import Annotated, Any

import moocore
import numpy as np
from pydantic import Field

from evorec.core.arrays import Floats
from evorec.core.errors import InputError
from evorec.core.settings import Count, Probability
from evorec.optimize.genetic import vary
from evorec.optimize.search import Proposals, Strategy, Streams, first_population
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
        from scipy.spatial import KDTree  # a tenth of every command's start, if imported above

        if len(self) < 2:
            return 0.0
        return float(KDTree(self.values).query(self.values, k=2, p=1)[0][:, 1].std(ddof=1))


class FrontSearch(Strategy[Front]):
    """Returns the front of all the points that it scored. This base class draws them at random."""

    population: Annotated[int, Field(ge=2)] = 100
    """The number of points in a generation."""

    def propose(self, space: Space, start: Points, streams: Streams) -> Proposals:
        yield first_population(space, self.population, start, streams.numpy)
        while True:
            yield space.sample(self.population, streams.numpy)

    def _record(self) -> "_Archive":
        return _Archive(type(self).__name__)


class ArchiveSearch(FrontSearch):
    """Fan's algorithm as printed: cross adjacent pairs, mutate, and update an archive.

    There is no selection. The paper does not say how a full archive is cut; here it is thinned
    evenly.
    """

    archive: Count = 500
    """The most points that the front may hold."""
    crossover: Probability = 0.8
    """The chance that a pair is crossed."""
    mutation: Probability = 0.2
    """One gene mutates when a random number is *above* this."""

    def propose(self, space: Space, start: Points, streams: Streams) -> Proposals:
        points = first_population(space, self.population, start, streams.numpy)
        gene_rate = (1 - self.mutation) / points.shape[1]
        while True:
            yield points
            points = vary(points, space, self.crossover, gene_rate, streams.python)

    def _record(self) -> "_Archive":
        return _Archive(type(self).__name__, self.archive)


class _Archive:
    """The front so far, thinned evenly to at most `limit` points."""

    def __init__(self, optimizer: str, limit: int | None = None) -> None:
        self._optimizer = optimizer
        self._limit = limit
        self._front: Front | None = None

    def add(self, points: Points, scores: Floats) -> Floats:
        if scores.ndim != 2 or scores.shape[1] < 2:
            raise InputError(
                f"{self._optimizer} needs a column for each of two or more objectives, but the "
                f"scores have the shape {scores.shape}. For one objective, use GA or CMAES."
            )
        if self._front is None:
            front = Front.of(points, scores)
        elif (before := self._front.values.shape[1]) == scores.shape[1]:
            front = self._front.merged(points, scores)
        else:
            raise InputError(f"There were {before} objectives, and now {scores.shape[1]}.")
        if self._limit is not None and len(front) > self._limit:
            kept = np.linspace(0, len(front) - 1, self._limit).round().astype(int)
            front = Front(front.points[kept], front.values[kept])
        self._front = front
        return scores

    def converged(self) -> bool:
        return False

    def outcome(self) -> Front:
        assert self._front is not None
        return self._front
