"""Nearest neighbours under a chosen similarity measure."""

from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from evorec.core.arrays import Ints
from evorec.core.errors import InputError
from evorec.core.settings import Count, NonNegative
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Histories, Ratings, Rows
from evorec.data.products import keep_strongest, sparse_product
from evorec.models.base import Change
from evorec.models.identities import identical_users, own_users
from evorec.models.neighbors.neighborhood import NeighborModel
from evorec.models.reasons import Reason, because_of_weights
from evorec.models.serving import Scores
from evorec.models.sparse_weights import affected_items, with_rows
from evorec.models.state import Sparse
from evorec.optimize import Range
from evorec.similarity import CustomMeasure, Measure, Similarity
from evorec.similarity.measures import MeasureSetting
from evorec.similarity.shared import SetCosine

_COSINES = ("pearson-baseline", "cosine")
_CLICK_MEASURES = (*_COSINES, "tanimoto", "loglikelihood")


class KNN(NeighborModel):
    """On clicks, either cosine is n/(√(a·b) + shrinkage), for sets of a and b that share n."""

    similarity: MeasureSetting = "pearson-baseline"
    """A measure of `evorec.similarity`, your own, or the cosine of the baseline's residuals."""
    shrinkage: NonNegative | None = None
    """λ in (n − 1)/(n − 1 + λ), which multiplies a similarity on n ratings; 0 means none. On
    ratings it is 400 for users and 1,000 for items by default, and on clicks 10."""

    takes_clicks: ClassVar[bool] = True
    search_space: ClassVar = {"k": Range(15, 200), "shrinkage": Range(25.0, 3000.0)}
    state: ClassVar = {}

    _RATING_SHRINKAGE: ClassVar[float] = 400.0
    _CLICK_SHRINKAGE: ClassVar[float] = 10.0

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
    def _compares_sets(self) -> bool:
        return self.ratings.clicks and self.similarity in _COSINES

    @computed_once
    def _set_cosine(self) -> SetCosine:
        members = self.ratings.by_user if self.between_items else self.ratings.by_item
        return SetCosine(members, self._shrinkage)

    def _make_similarity(self) -> Similarity:
        measure: Measure
        if self.similarity == "pearson-baseline":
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
        if not self._compares_sets:
            return super()._nearest_users(histories)
        cosines = self._set_cosine.of(histories.rated, own_users(self.ratings, histories))
        return keep_strongest(cosines, self.k)


class ItemKNN(KNN):
    """Predicts from the user's ratings of the items most like this one: `UserKNN`, transposed.

    In a list, each of a person's items votes for its k nearest. An update finds those afresh for
    the items of its users.
    """

    k: Count = 60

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
            if self._compares_sets:
                cosines = self._set_cosine.of(self.ratings.by_item.take(own), own)
                return keep_strongest(cosines, self.k)
            return self._similarity.nearest(own, self.k)

        width = 1 if self._compares_sets else self._similarity.usual_width
        nearest = Rows.stacked(map_blocks(block, len(items), width, max_rows=64))
        return nearest.to_scipy(nearest.values)
