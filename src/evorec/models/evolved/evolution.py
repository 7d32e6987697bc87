"""Evolving one member's genes for nDCG."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.parallel import shared_job
from evorec.data import Ratings
from evorec.data.splits import usual_kind
from evorec.models.base import Model
from evorec.models.basic.recent import BuyAgain, Trending
from evorec.models.evolved.member import Member
from evorec.models.evolved.spectral import SpectralFilter
from evorec.models.evolved.validation import Queries, best_first
from evorec.optimize import Box, Optimizer, Range

Genes = dict[str, float]

FITNESS_LENGTH = 50  # nDCG is smoother here than at 10

_MOST_PEOPLE = 5000
_MOST_EVENTS = 100_000  # in the histories that each trial scores
_RECENT_EVENTS = 50  # about as many as count, when the next event is what is asked for
_ELITE_SHARE = 0.1


class Evolution(NamedTuple):
    """A search's answer, and the best fitness so far after each evaluation."""

    genes: Genes
    progress: Floats


@dataclass(frozen=True)
class Fitness:
    """The mean nDCG of a fitted member with other genes.

    The spectral filter is judged as it is used, on other members' `candidates`, if there are any.
    """

    member: Model
    queries: Queries
    candidates: Ints | None = None

    def __call__(self, genes: Genes) -> float:
        member = self.member.adapted(**genes)
        histories = self.queries.histories
        if isinstance(member, SpectralFilter) and self.candidates is not None:
            scores = member.score_candidates(histories, self.candidates)
            places = best_first(scores, self.candidates, FITNESS_LENGTH)
            lists = np.take_along_axis(self.candidates, places, axis=1)
        else:
            lists = member.top_items(histories, FITNESS_LENGTH).items
        return float(self.queries.ndcg(lists).mean())


def genes_of(member: Model) -> Genes:
    """A fitted member's genes. A model that is slow to fit, such as EASE, is given none."""
    if isinstance(member, Member):
        return member.genes_for(member.ratings)
    return {"half_life": member.half_life} if isinstance(member, Trending | BuyAgain) else {}


def live_genes(member: Model) -> dict[str, Range]:
    """The range of each gene that can change a fitted member's lists."""
    ratings = member.ratings
    if isinstance(member, Member):
        idle = member.idle_genes(ratings)
    else:
        idle = {"half_life"} if ratings.event_log.seconds is None else set()
    return {name: member.search_space[name] for name in genes_of(member) if name not in idle}


def search_sample(queries: Queries, train: Ratings) -> Queries:
    """As many of the first people as keep a trial quick."""
    sizes = queries.histories.sizes
    costs = np.minimum(sizes, _RECENT_EVENTS) if usual_kind(train) == "last" else sizes
    affordable = int(np.searchsorted(np.cumsum(costs), _MOST_EVENTS))
    return queries.take(slice(min(max(affordable, _MOST_PEOPLE // 10), _MOST_PEOPLE)))


def evolve(
    fitness: Fitness,
    optimizer: Optimizer,
    evaluations: int,
    seed: int,
    seconds: float | None = None,
) -> Evolution:
    """Search the live genes, starting from the member's own."""
    own = genes_of(fitness.member)
    ranges = live_genes(fitness.member)

    def genes_at(point: Floats) -> Genes:
        return own | {
            name: ranges[name].at(place) for name, place in zip(ranges, point, strict=True)
        }

    with shared_job(fitness) as of_population:
        best, progress = elite_mean(
            lambda points: np.array(of_population([genes_at(point) for point in points])),
            np.array([_place(span, own[name]) for name, span in ranges.items()]),
            optimizer,
            evaluations,
            seed,
            seconds,
        )
    return Evolution(genes_at(best), progress)


def elite_mean(
    fitness: Callable[[Floats], Floats],
    start: Floats,
    optimizer: Optimizer,
    evaluations: int,
    seed: int,
    seconds: float | None = None,
) -> tuple[Floats, Floats]:
    """Maximise over the unit cube, and give the mean of the best tenth, and the progress.

    nDCG on a sample is jagged, so the single best point is partly luck.
    """
    cube = Box(np.zeros(len(start)), np.ones(len(start)))
    search = optimizer.begin(cube, evaluations=evaluations, seconds=seconds, seed=seed, start=start)
    points = []
    scores = []
    while (generation := search.ask()) is not None:
        points.append(generation)
        scores.append(fitness(generation))
        search.tell(-scores[-1])
    ranked = np.concatenate(points)[np.argsort(-np.concatenate(scores), kind="stable")]
    elite = ranked[: max(round(_ELITE_SHARE * len(ranked)), 1)]
    return elite.mean(axis=0), -search.result().history


def _place(span: Range, value: float) -> float:
    """The place at which `span.at` gives this value, or the nearer end."""
    low, high = span
    value = min(max(value, low), high)
    return float(
        np.log(value / low) / np.log(high / low) if low > 0 else (value - low) / (high - low)
    )
