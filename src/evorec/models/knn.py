"""Nearest neighbours under a chosen similarity measure."""

from typing import Literal

from evorec.core.settings import Count, NonNegative
from evorec.models.neighborhood import NeighborModel
from evorec.similarity import Measure, Similarity


class KNN(NeighborModel):
    """`similarity` is any measure of `evorec.similarity`, or `pearson-baseline`: the cosine of
    the ratings' residuals from the baseline. With n ratings in common, it is multiplied by
    (n − 1)/(n − 1 + shrinkage); a shrinkage of 0 means none.
    """

    similarity: Measure | Literal["pearson-baseline"] = "pearson-baseline"
    shrinkage: NonNegative = 400.0

    def _make_similarity(self) -> Similarity:
        users, items = self.ratings.by_user, self.ratings.by_item
        measure = self.similarity
        if measure == "pearson-baseline":
            baseline, measure = self.baseline.estimate, "cosine"
            users = users.with_values(users.values - baseline(users.rows, users.columns))
            items = items.with_values(items.values - baseline(items.columns, items.rows))
        rows, columns = (items, users) if self.between_items else (users, items)
        return Similarity(rows, columns, measure, self.shrinkage, self.ratings.scale.span)


class UserKNN(KNN):
    """Predicts from the users most like this one. See `NeighborModel` and `KNN`."""

    k: Count = 50
