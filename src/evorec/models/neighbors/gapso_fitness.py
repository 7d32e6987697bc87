"""The error of user kNN as a function of its similarity's genes, for a population at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats, Ints, offsets
from evorec.core.kernels import kernel
from evorec.core.simd import DOUBLES, aligned_zeros, load, splat, store
from evorec.core.threads import map_blocks
from evorec.data import Ratings, Rows
from evorec.models.biases import fit_biases
from evorec.models.neighbors.neighborhood import Center, centers
from evorec.similarity import CustomMeasure, Neighborhood, Similarity
from evorec.similarity.difference import difference_counts, log_jaccard, sharpen, weigh
from evorec.similarity.measures import shrink
from evorec.similarity.neighbors import dense_means, keep_nearest, weighted_means

PLAIN_GENES = (1.0, 0.0, 0.0)  # sharpness, Jaccard power and shrinkage that change nothing
_BLOCK_WIDTH = 8192  # about a target's predictions for a whole population


class _Targets(NamedTuple):
    """The scored users: how they compare with everyone, and the items to predict for them."""

    users: Ints
    counts: Ints
    common: Ints
    overlaps: Floats
    starts: Ints
    items: Ints


class SimilarityFitness(ABC):
    """The mean over users of each user's MAE on `scored`, predicting from `train`.

    Where there is no neighbour, the prediction is the centre (or the baseline, with no centring).
    """

    def __init__(self, train: Ratings, scored: Ratings, rule: Neighborhood, center: Center) -> None:
        self._train = train
        self._rule = rule
        self._users = np.flatnonzero(scored.user_counts)
        rows = scored.by_user
        columns = train.by_item
        sizes = scored.user_counts[self._users]
        self._starts = offsets(sizes)
        self._items = rows.columns.astype(np.int64)

        baseline = fit_biases(train)
        raters = centers(center, train, baseline, columns.columns, columns.rows)
        self._deviations = columns.with_values(columns.values - raters)
        self._centers = centers(center, train, baseline, rows.rows, self._items)
        uncentered = center == "none"
        self._fallback = baseline.estimate(rows.rows, self._items) if uncentered else self._centers
        self._ratings = rows.values
        self._shares = np.repeat(1 / (sizes * len(self._users)), sizes)

    def __call__(self, genomes: Floats) -> Floats:
        """The fitness of each row."""
        neighbor_means = self._neighbor_means(genomes)

        def errors(part: slice) -> Floats:
            pairs = slice(self._starts[part.start], self._starts[part.stop])
            predictions = neighbor_means(part) + self._centers[pairs]
            np.copyto(predictions, self._fallback[pairs], where=np.isnan(predictions))
            misses = np.abs(self._train.scale.clip(predictions) - self._ratings[pairs])
            return (misses * self._shares[pairs]).sum(axis=1)

        return np.sum(map_blocks(errors, len(self._users), _BLOCK_WIDTH), axis=0)

    @abstractmethod
    def _neighbor_means(self, genomes: Floats) -> Callable[[slice], Floats]:
        """For a slice of the scored users: genomes × their pairs, of the neighbours' deviation."""


class CustomFitness(SimilarityFitness):
    """A genome holds a value for each of the measure's genes."""

    def __init__(
        self,
        train: Ratings,
        scored: Ratings,
        rule: Neighborhood,
        center: Center,
        measure: CustomMeasure,
    ) -> None:
        super().__init__(train, scored, rule, center)
        self._measure = measure

    def _neighbor_means(self, genomes: Floats) -> Callable[[slice], Floats]:
        train = self._train
        similarities = []
        for genome in genomes.tolist():
            measure = self._measure.with_genes(
                **dict(zip(self._measure.genes, genome, strict=True))
            )
            similarities.append(Similarity(train.by_user, train.by_item, measure, 0, train.scale))

        def means(part: slice) -> Floats:
            starts = self._starts[part.start : part.stop + 1]
            items = self._items[starts[0] : starts[-1]]
            out = np.empty((len(genomes), len(items)))
            for row, similarity in zip(out, similarities, strict=True):
                block = similarity.to_others(self._users[part])
                row[:] = weighted_means(
                    block, starts - starts[0], items, self._deviations, self._rule
                )
            return out

        return means


class DifferenceFitness(SimilarityFitness):
    """A genome is the `steps` weights and, optionally, sharpness, Jaccard power and shrinkage.

    How often two users differ by each number of steps does not depend on the genes, so it is
    counted once.
    """

    def __init__(
        self, train: Ratings, scored: Ratings, rule: Neighborhood, center: Center, steps: int
    ) -> None:
        super().__init__(train, scored, rule, center)
        self.steps = steps
        users = self._users
        counts = difference_counts(train.by_user, train.by_item, users, steps, train.scale.span)
        common = counts.sum(axis=1, dtype=np.int32)
        overlaps = log_jaccard(common, train.user_counts[users, None], train.user_counts)
        self._targets = _Targets(users, counts, common, overlaps, self._starts, self._items)

    def _neighbor_means(self, genomes: Floats) -> Callable[[slice], Floats]:
        if genomes.shape[1] == self.steps:
            genomes = np.hstack((genomes, np.tile(PLAIN_GENES, (len(genomes), 1))))
        rule = self._rule
        means = _fixed_means if rule == Neighborhood.of(rule.k, "fixed", "signed") else _means
        return lambda part: means(
            genomes, self._targets, part.start, part.stop, self._deviations, rule
        )


@kernel
def _similarities(genome: Floats, targets: _Targets, target: int, out: Floats) -> None:
    weigh(targets.counts[target], targets.common[target], genome[:-3], out)
    sharpen(out, targets.overlaps[target], genome[-3], genome[-2])
    shrink(out, targets.common[target], genome[-1])
    out[targets.users[target]] = np.nan


@kernel
def _means(
    genomes: Floats, targets: _Targets, first: int, last: int, deviations: Rows, rule: Neighborhood
) -> Floats:
    starts = targets.starts[first : last + 1] - targets.starts[first]
    items = targets.items[targets.starts[first] : targets.starts[last]]
    out = np.empty((len(genomes), len(items)))
    similarities = np.empty((last - first, deviations.width))
    for g, genome in enumerate(genomes):
        for target in range(first, last):
            _similarities(genome, targets, target, similarities[target - first])
        out[g] = dense_means(similarities, starts, items, deviations, rule)
    return out


@kernel
def _fixed_means(
    genomes: Floats, targets: _Targets, first: int, last: int, deviations: Rows, rule: Neighborhood
) -> Floats:
    """`_means` under the paper's rule, for a vector of genomes at once.

    Every genome sums over the same raters, with weight 0 for those that are not its neighbours.
    """
    width, offset = deviations.width, targets.starts[first]
    out = np.empty((len(genomes), targets.starts[last] - offset))
    row, scratch, sums = np.empty(width), np.empty(width), np.empty((2, DOUBLES))
    weights = aligned_zeros(width * DOUBLES, np.float64).reshape(width, DOUBLES)
    for target in range(first, last):
        for batch in range(0, len(genomes), DOUBLES):
            lanes = min(DOUBLES, len(genomes) - batch)
            for lane in range(lanes):
                _similarities(genomes[batch + lane], targets, target, row)
                keep_nearest(row, rule.k, scratch, 0.0)
                for user in range(width):
                    weights[user, lane] = row[user]
            for pair in range(targets.starts[target], targets.starts[target + 1]):
                item = targets.items[pair]
                start, stop = deviations.starts[item], deviations.starts[item + 1]
                raters, values = deviations.columns[start:stop], deviations.values[start:stop]
                weighted = total = splat(0.0)
                for j in range(len(raters)):
                    weight = load(weights, raters[j] * DOUBLES)
                    weighted, total = weighted + weight * values[j], total + abs(weight)
                store(sums, 0, weighted)
                store(sums, DOUBLES, total)
                for lane in range(lanes):
                    out[batch + lane, pair - offset] = sums[0, lane] / sums[1, lane]
    return out
