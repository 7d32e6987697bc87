"""Nearest neighbours under a chosen similarity measure."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from evorec.core.arrays import Ints
from evorec.core.errors import InputError
from evorec.core.settings import Count, NonNegative
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Histories, Ratings, Rows
from evorec.data.products import sparse_product
from evorec.data.strongest import keep_strongest
from evorec.models.base import Change
from evorec.models.identities import identical_users, own_users
from evorec.models.neighbors.neighborhood import NeighborModel
from evorec.models.reasons import Reason, because_of_weights
from evorec.models.serving import Scores
from evorec.models.sparse_weights import affected_items, with_rows
from evorec.models.state import Sparse
from evorec.optimize import Range
from evorec.similarity import CustomMeasure, Measure, Similarity
from evorec.similarity.measures import OVERLAPS, MeasureSetting
from evorec.similarity.shared import Cosine

_COSINES = (None, "pearson-baseline", "cosine")
_CLICK_MEASURES = (*_COSINES, *OVERLAPS)


class KNN(NeighborModel):
    """By default, predictions use `pearson-baseline`, and lists the cosine of two rows' votes.

    A vote is a rating's place on the scale, and 0 where there is none, so that cosine goes mostly
    by what was rated. It is x·y/(‖x‖·‖y‖ + λ). On clicks it stands for either named cosine too.
    """

    similarity: MeasureSetting | None = None
    """One measure for both predictions and lists: one of `evorec.similarity`, your own, or
    `pearson-baseline`, the cosine of the baseline's residuals."""
    shrinkage: NonNegative | None = None
    """λ in (n − 1)/(n − 1 + λ), which multiplies a similarity on n ratings; 0 means none. On
    ratings it is 400 for users and 1,000 for items by default. On clicks it is 10, and is also
    the λ of the cosine of votes."""
    list_shrinkage: NonNegative = 0.0
    """λ in the cosine of votes on ratings, where `shrinkage` is then for predictions alone."""

    takes_clicks: ClassVar[bool] = True
    search_space: ClassVar = {"k": Range(15, 200), "shrinkage": Range(25.0, 3000.0)}
    state: ClassVar = {}

    _RATING_SHRINKAGE: ClassVar[float] = 400.0
    _CLICK_SHRINKAGE: ClassVar[float] = 10.0
    # These measures already favour the pairs that share much, as all do on clicks.
    _WEIGHING_OVERLAP: ClassVar = (*OVERLAPS, "jmsd", "pip")
    _SLIGHT_SHRINKAGES: ClassVar = Range(0.5, 300.0)

    def search_space_on(self, ratings: Ratings) -> Mapping[str, Any]:
        if ratings.clicks or self.similarity in self._WEIGHING_OVERLAP:
            return {**self.search_space, "shrinkage": self._SLIGHT_SHRINKAGES}
        if self.similarity is None:
            return {**self.search_space, "list_shrinkage": self._SLIGHT_SHRINKAGES}
        return self.search_space

    def _fit(self, ratings: Ratings) -> None:
        takes_clicks = isinstance(self.similarity, CustomMeasure)
        if ratings.clicks and not (takes_clicks or self.similarity in _CLICK_MEASURES):
            raise InputError(
                f"{self.similarity} compares ratings, and these are clicks. Use cosine, tanimoto "
                "or loglikelihood."
            )

    @property
    def _shrinkage(self) -> float:
        usual = self._CLICK_SHRINKAGE if self.ratings.clicks else self._RATING_SHRINKAGE
        return usual if self.shrinkage is None else self.shrinkage

    @property
    def _compares_votes(self) -> bool:
        """Whether lists find their neighbours by `_vote_cosine`."""
        return self.similarity is None or (self.ratings.clicks and self.similarity in _COSINES)

    @computed_once
    def _vote_cosine(self) -> Cosine:
        members = self.ratings.by_user if self.between_items else self.ratings.by_item
        shrinkage = self._shrinkage if self.ratings.clicks else self.list_shrinkage
        return Cosine(self._votes(members), shrinkage)

    def _nearest_by_votes(self, rated: Rows, own: Ints) -> Rows:
        return keep_strongest(self._vote_cosine.of(self._votes(rated), own), self.k)

    def _make_similarity(self) -> Similarity:
        measure: Measure
        if self.similarity is None or self.similarity == "pearson-baseline":
            measure = "cosine"
            users, items = self._residuals_by_user, self._residuals_by_item
        else:
            measure = self.similarity
            users, items = self.ratings.by_user, self.ratings.by_item
        rows, columns = (items, users) if self.between_items else (users, items)
        return Similarity(rows, columns, measure, self._shrinkage, self.ratings.scale)


class UserKNN(KNN):
    """Predicts and lists from the users most like this one. See `NeighborModel` and `KNN`."""

    k: Count = 50

    in_short: ClassVar = "What the people with the most similar histories chose."

    def _compared_rows(self, histories: Histories) -> Rows:
        if self.similarity != "pearson-baseline":
            return histories.rated
        # An identical user's bias is the same but for rounding, which could reorder ties.
        users = identical_users(self.ratings, histories)
        folded = self.baseline.fold_in(histories.rated)
        biases = np.where(users >= 0, self.baseline.users[users], folded)
        return self.baseline.user_residuals(histories.rated, biases)

    def _nearest_users(self, histories: Histories) -> Rows:
        if self._compares_votes:
            return self._nearest_by_votes(histories.rated, own_users(self.ratings, histories))
        return super()._nearest_users(histories)


class ItemKNN(KNN):
    """Predicts from the user's ratings of the items most like this one: `UserKNN`, transposed.

    In a list, each of a person's items votes for its k nearest. An update finds those afresh for
    the items of its users.
    """

    k: Count = 60
    list_shrinkage: NonNegative = 10.0

    in_short: ClassVar = "The items most like those that this person has."
    between_items: ClassVar[bool] = True
    state: ClassVar = {"neighbors": Sparse("items", "items")}

    _RATING_SHRINKAGE: ClassVar[float] = 1000.0

    def score_histories(self, histories: Histories) -> Scores:
        return sparse_product(self._votes(histories.rated), self._neighbor_rows)

    def reason(self, history: Histories, item: int) -> Reason | None:
        return because_of_weights(self.ratings, self._votes(history.rated), self.neighbors, item)

    @computed_once
    def neighbors(self) -> sparse.csr_array:
        """Each item's k nearest. Predictions do not need them, so they are found on first use."""
        return self._nearest_items(np.arange(self.ratings.n_items))

    def _fit(self, ratings: Ratings) -> None:
        super()._fit(ratings)
        if ratings.clicks:  # lists are all that it can be asked for
            self.neighbors = self._nearest_items(np.arange(ratings.n_items))

    def _update(self, previous: Self, change: Change) -> None:
        items = affected_items(self.ratings, change) if "neighbors" in vars(previous) else None
        if items is None:
            self._fit(self.ratings)
        else:
            self.neighbors = with_rows(previous.neighbors, items, self._nearest_items(items))

    def _similar(self, items: Ints) -> Scores:
        return self._neighbor_rows.take(items)

    @computed_once
    def _neighbor_rows(self) -> Rows:
        return Rows.from_scipy(self.neighbors)

    def _nearest_items(self, items: Ints) -> sparse.csr_array:
        def block(part: slice) -> Rows:
            own = items[part]
            if self._compares_votes:
                return self._nearest_by_votes(self.ratings.by_item.take(own), own)
            return self._similarity.nearest(own, self.k)

        width = 1 if self._compares_votes else self._similarity.usual_width
        nearest = Rows.stacked(map_blocks(block, len(items), width, max_rows=64))
        return nearest.to_scipy(nearest.values)
