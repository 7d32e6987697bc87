"""What all nearest-neighbour models share."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError
from evorec.core.settings import Count
from evorec.core.threads import computed_once, map_blocks, on_threads
from evorec.data import Histories, Pairs, Ratings, Rows
from evorec.data.products import sparse_product
from evorec.data.rows import grouped
from evorec.models.biases import Biases
from evorec.models.identities import own_users
from evorec.models.rating_model import RatingModel
from evorec.models.reasons import Reason
from evorec.models.serving import Scores
from evorec.similarity import Neighborhood, Similarity
from evorec.similarity.neighbors import Scope, Weights, weighted_means

Center = Literal["baseline", "mean", "none"]

_BLOCK_TARGETS = 32  # few enough to share even a small batch evenly between threads


class NeighborModel(RatingModel):
    """r̂(a, i) = c(a, i) + Σ s(a, u)·(r(u, i) − c(u, i)) / Σ |s(a, u)|, over a's neighbours u.

    Lists are a vote: each of the k nearest adds its rating's place on the scale, weighted by s.
    Users' similarities are computed when they are needed, a block at a time, and never stored.
    """

    k: Count = 60
    """The number of neighbours. Ties go to the lower id."""
    neighborhood: Scope = "raters"
    """`raters` takes the k nearest who rated the item, and `fixed` the k nearest overall."""
    center: Center = "baseline"
    """c: the `baseline` estimate, the `mean` rating of a or u, or `none`."""
    min_neighbors: Count = 1
    """With fewer, there is no estimate."""
    weights: Weights = "positive"
    """`positive` uses only positive similarities, `signed` all, and `mahout` all over Σ s."""

    ranks_by_rating: ClassVar[bool] = False
    between_items: ClassVar[bool] = False

    def predict(self, pairs: pd.DataFrame, fallback: bool = True) -> Floats:
        # These are a fifth of a small job, so they are shared between threads too.
        ratings = self.ratings
        preparations: list[Callable[[], Any]] = [
            lambda: self.baseline,
            lambda: self._coded(pairs),
            lambda: (ratings.by_item, ratings.user_counts, ratings.item_counts),
        ]
        coded = on_threads(preparations)[1]
        return self.estimate(coded, fallback)

    def estimates_by_k(self, pairs: Pairs, ks: Sequence[int]) -> Floats:
        """A row of estimates for each k, at the cost of one similarity pass. NaN for none."""
        targets = pairs.items if self.between_items else pairs.users
        wanted = pairs.users if self.between_items else pairs.items
        deviations = self._deviations
        rules = [self.rule(k) for k in ks]
        starts, wanted, order = grouped(targets, wanted, np.arange(len(targets)), deviations.width)
        distinct = np.flatnonzero(np.diff(starts))
        starts = np.append(starts[distinct], len(order))
        means = np.empty((len(ks), len(order)))

        def fill(part: slice) -> None:
            similarities = self._similarity.to_others(distinct[part])
            bounds = starts[part.start : part.stop + 1]
            own = slice(bounds[0], bounds[-1])
            for row, rule in zip(means, rules, strict=True):
                row[order[own]] = weighted_means(
                    similarities, bounds - bounds[0], wanted[own], deviations, rule
                )

        map_blocks(fill, len(distinct), self._similarity.usual_width, _BLOCK_TARGETS)
        return self.ratings.scale.clip(means + self._centers(pairs.users, pairs.items))

    def rule(self, k: int | None = None) -> Neighborhood:
        return Neighborhood.of(k or self.k, self.neighborhood, self.weights, self.min_neighbors)

    def score_histories(self, histories: Histories) -> Scores:
        nearest = self._nearest_users(histories)
        votes = sparse_product(nearest, self._training_votes)
        totals = np.bincount(nearest.rows, nearest.values, nearest.height)
        return votes.with_values(votes.values / np.repeat(totals, votes.sizes))

    def reason(self, history: Histories, item: int) -> Reason | None:
        nearest = self._nearest_users(history).columns
        raters, values = self.ratings.by_item.row(item)
        values = values[np.isin(raters, nearest)]
        if not len(values):
            return None
        did = "picked it" if self.ratings.clicks else f"rated it, {values.mean():.3g} on average"
        summary = f"{len(values)} of the {len(nearest)} people most like you {did}"
        return Reason(summary, supporters=len(values))

    def _check(self) -> None:
        if self.min_neighbors > self.k:
            raise InputError(f"min_neighbors={self.min_neighbors} cannot be met with k={self.k}.")

    def _make_similarity(self) -> Similarity:
        raise NotImplementedError

    @computed_once
    def _similarity(self) -> Similarity:
        return self._make_similarity()

    def _compared_rows(self, histories: Histories) -> Rows:
        """Histories in the form that `_similarity` compares."""
        return histories.rated

    def _nearest_users(self, histories: Histories) -> Rows:
        """The positive similarities among each person's k nearest."""
        queries = None if histories.stored else self._compared_rows(histories)
        return self._similarity.nearest(own_users(self.ratings, histories), self.k, queries)

    def _votes(self, rated: Rows) -> Rows:
        return rated.with_values(self.ratings.scale.position(rated.values))

    @computed_once
    def _training_votes(self) -> Rows:
        return self._votes(self.ratings.by_user)

    def _estimate(self, pairs: Pairs) -> Floats:
        return self.estimates_by_k(pairs, [self.k])[0]

    def _centers(self, users: Ints, items: Ints) -> Floats:
        return centers(self.center, self.ratings, self.baseline, users, items, self.between_items)

    @computed_once
    def _residuals_by_user(self) -> Rows:
        return self.baseline.user_residuals(self.ratings.by_user, self.baseline.users)

    @computed_once
    def _residuals_by_item(self) -> Rows:
        return self.baseline.item_residuals(self.ratings.by_item)

    @computed_once
    def _deviations(self) -> Rows:
        """r − c, in a row for each item (or user) that neighbours are looked up for."""
        if self.center == "baseline":
            return self._residuals_by_user if self.between_items else self._residuals_by_item
        if self.between_items:
            rows = self.ratings.by_user
            return rows.with_values(rows.values - self._centers(rows.rows, rows.columns))
        rows = self.ratings.by_item
        return rows.with_values(rows.values - self._centers(rows.columns, rows.rows))


def centers(
    center: Center,
    ratings: Ratings,
    baseline: Biases,
    users: Ints,
    items: Ints,
    between_items: bool = False,
) -> Floats:
    """What neighbours' ratings are measured from."""
    if center == "baseline":
        return baseline.estimate(users, items)
    if center == "none":
        return np.zeros(len(users))
    return ratings.transposed().user_means[items] if between_items else ratings.user_means[users]
