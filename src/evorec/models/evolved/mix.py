"""A weighted sum of the members' votes and the items' facts."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from evorec.core.arrays import Bools, Floats, Ints, Singles
from evorec.core.threads import on_threads
from evorec.metrics.lists import ideal_gains
from evorec.models.evolved.candidates import Candidates, in_blocks
from evorec.models.evolved.evolution import elite_mean
from evorec.models.evolved.facts import FACTS
from evorec.models.evolved.validation import best_first, ndcg_of
from evorec.optimize import CMAES

RANKING_LENGTH = 20
SHORTLIST = 60  # of the mix's best candidates, which evolution and the trees reorder

_FAINT_VOTE = 0.02  # the logarithm of a vote levels off below this
_PRIOR_TOTAL = 5.0  # with no examples, the members share this weight equally
_PRIOR_PEOPLE = 1.0  # the pull toward that is this over the number of people
_MOST_PEOPLE = 6000  # a few dozen weights need no more
_EVALUATIONS = 120
_OPTIMIZER = CMAES(population=12, step=0.1)


class Examples(NamedTuple):
    """People's candidates, which of them are relevant, and how many items are in all."""

    candidates: Candidates
    hits: Bools
    relevant_counts: Ints

    @classmethod
    def joined(cls, blocks: list[Self]) -> Self:
        candidates, hits, counts = zip(*blocks, strict=True)
        return cls(Candidates.joined(candidates), np.concatenate(hits), np.concatenate(counts))

    def of_people(self, people: Ints | slice) -> Self:
        candidates = self.candidates.of_people(people)
        return type(self)(candidates, self.hits[people], self.relevant_counts[people])

    def shortlisted(self, weights: Floats) -> Self:
        """Each person's best candidates by the mix, best first."""
        places = best_first(mixed(self.candidates, weights), self.candidates.items, SHORTLIST)
        hits = np.take_along_axis(self.hits, places, axis=1)
        return type(self)(self.candidates.at(places), hits, self.relevant_counts)

    def ndcg(self, scores: Floats) -> Floats:
        """Each person's, when their candidates are ranked by these scores."""
        places = best_first(scores, self.candidates.items, RANKING_LENGTH)
        return ndcg_of(np.take_along_axis(self.hits, places, axis=1), self.relevant_counts)


def term_names(votes: list[str]) -> list[str]:
    return [*votes, *(f"log {vote}" for vote in votes), *FACTS]


def terms(candidates: Candidates) -> Singles:
    """People × candidates × `term_names`. A vote's logarithm is scaled to run from 0 to 1."""
    votes = candidates.votes
    logarithms = np.log1p(np.maximum(votes, 0) / _FAINT_VOTE) / np.float32(
        np.log1p(1 / _FAINT_VOTE)
    )
    return np.concatenate((votes, logarithms, candidates.facts), axis=2)


def mixed(candidates: Candidates, weights: Floats) -> Floats:
    def block(part: slice) -> Floats:
        return _weighted(terms(candidates.of_people(part)), weights)

    return np.concatenate(in_blocks(block, len(candidates.items)))


def equal_weights(votes: int) -> Floats:
    """The mix before it has seen an example: every vote counts the same, and no fact counts."""
    return np.concatenate((np.full(2 * votes, _PRIOR_TOTAL / (2 * votes)), np.zeros(len(FACTS))))


def likeliest_weights(examples: Examples) -> Floats:
    """The weights under which a softmax over each person's candidates best finds their hits.

    The problem is convex, so Newton's method gives evolution a sound point to start from.
    """
    examples = examples.of_people(slice(_MOST_PEOPLE))
    prior = equal_weights(examples.candidates.votes.shape[2])
    people = len(examples.hits)
    if not people:
        return prior
    values = terms(examples.candidates)
    absent = np.where(examples.candidates.items >= 0, 0, -1e9)
    targets = examples.hits / ideal_gains(examples.relevant_counts, RANKING_LENGTH)[:, None]
    targets /= targets.sum()
    masses = targets.sum(axis=1, keepdims=True)
    pull = _PRIOR_PEOPLE / people

    def log_chances(part: slice, weights: Floats) -> Floats:
        return special.log_softmax(values[part] @ weights + absent[part], axis=1)

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        def block(part: slice) -> Floats:
            logs = log_chances(part, weights)
            errors = masses[part] * np.exp(logs) - targets[part]
            return np.append(np.tensordot(errors, values[part]), -(targets[part] * logs).sum())

        sums = np.sum(in_blocks(block, people), axis=0)
        away = weights - prior
        return sums[-1] + pull * (away @ away) / 2, sums[:-1] + pull * away

    def curvature(weights: Floats) -> Floats:
        def block(part: slice) -> Floats:
            chances = np.exp(log_chances(part, weights))
            spread = values[part] - chances[:, None] @ values[part]
            spread *= np.sqrt(masses[part] * chances)[..., None]
            flat = spread.reshape(-1, len(weights))
            return flat.T @ flat

        return np.sum(in_blocks(block, people), axis=0) + pull * np.eye(len(weights))

    with threadpool_limits(1, "blas"):
        return optimize.minimize(
            loss_and_slope, prior, jac=True, hess=curvature, method="trust-exact", tol=1e-5
        ).x


def evolved_weights(examples: Examples, start: Floats, seed: int) -> Floats:
    """Evolve each weight, between 0 and twice its start, for nDCG itself."""
    shortlists = examples.of_people(slice(_MOST_PEOPLE)).shortlisted(start)
    values = terms(shortlists.candidates)

    def fitness(point: Floats) -> float:
        return float(shortlists.ndcg(_weighted(values, 2 * point * start)).mean())

    def of_population(points: Floats) -> Floats:
        return np.array(on_threads([partial(fitness, point) for point in points]))

    middle = np.full(len(start), 0.5)
    return 2 * start * elite_mean(of_population, middle, _OPTIMIZER, _EVALUATIONS, seed)[0]


def _weighted(values: Singles, weights: Floats) -> Floats:
    # Not BLAS, whose last bits depend on how many rows it is given.
    return np.einsum("pct,t->pc", values, weights.astype(np.float32)).astype(np.float64)
