"""The contract of models that also predict ratings.

A prediction for a user or an item with no training rating, or for which a model has no estimate,
falls back on the baseline μ + b_u + b_i, with the unknown bias at zero.
"""

from typing import ClassVar

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError
from evorec.core.threads import computed_once
from evorec.data import Histories, Pairs, Rows
from evorec.data.foreign import as_pandas
from evorec.data.frames import require_columns, require_ids
from evorec.data.times import epoch_seconds
from evorec.models.base import Model
from evorec.models.biases import Biases, fit_biases
from evorec.models.serving import Lists, Rules, Scores, best_scored, dense_scores

_RATING_WEIGHT = 2.0  # the best nDCG@10 on ML-100K validation ratings

Items = Ints | slice
EVERY_ITEM = slice(None)


class RatingModel(Model):
    """A model that also predicts ratings. Subclasses write `_fit` and `_estimate`.

    Ranking by predicted rating alone fills a list with items that one person loved, so lists rank
    by log(1 + the item's rating count) + 2 × the prediction's place on the scale.
    """

    predicts_ratings: ClassVar[bool] = True
    takes_clicks: ClassVar[bool] = False
    ranks_by_rating: ClassVar[bool] = True

    def predict(self, pairs: pd.DataFrame, fallback: bool = True) -> Floats:
        """A rating for each row of user, item and, optionally, timestamp.

        Without `fallback`, NaN where the model has no estimate of its own.
        """
        return self.estimate(self._coded(pairs), fallback)

    def estimate(self, pairs: Pairs, fallback: bool = True) -> Floats:
        """`predict` on codes, with −1 for an unknown id."""
        ratings = self.ratings
        if ratings.clicks:
            raise InputError("This model was fitted on clicks, so it does not predict ratings.")
        users, items, _ = pairs
        known = (users >= 0) & (items >= 0)
        known &= (ratings.user_counts[users] > 0) & (ratings.item_counts[items] > 0)
        estimates = np.full(len(users), np.nan)
        if known.any():
            estimates[known] = ratings.scale.clip(self._estimate(pairs.subset(known)))
        blank = np.isnan(estimates)
        if fallback and blank.any():
            estimates[blank] = self.baseline.estimate(users[blank], items[blank])
        return estimates

    def estimate_all(self, histories: Histories, items: Items = EVERY_ITEM) -> Floats:
        """A block of people × these items, within the scale.

        Unless a model overrides this, it is updated with the people that it was not trained on.
        """
        model, users = self._knowing(histories)
        codes = np.arange(self.ratings.n_items)[items]
        pairs = Pairs(np.repeat(users, len(codes)), np.tile(codes, len(users)))
        return model.estimate(pairs).reshape(len(users), len(codes))

    def score_histories(self, histories: Histories) -> Scores:
        if type(self)._scores is not Model._scores:
            return super().score_histories(histories)
        return self._ranking_scores(histories, EVERY_ITEM)

    @computed_once
    def baseline(self) -> Biases:
        return fit_biases(self.ratings)

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        """Only the items popular enough to reach a list, given the top rating, are scored."""
        has_scores = type(self)._scores is not Model._scores
        if has_scores or type(self).score_histories is not RatingModel.score_histories:
            return super()._lists(histories, n, rules)
        order = self._by_popularity[rules.allowed[self._by_popularity]]
        lacks = -self._log_counts[order]

        def contenders(people: Histories) -> Rows:
            last_needed = min(n + int(people.sizes.max()), len(order)) - 1
            items = order[: np.searchsorted(lacks, lacks[last_needed] + _RATING_WEIGHT, "right")]
            scores = self._ranking_scores(people, items)
            starts = len(items) * np.arange(len(people) + 1)
            return Rows(starts, np.tile(items, len(people)), scores.ravel(), people.width)

        return best_scored(contenders, histories, n, rules, len(order))

    def _ranking_scores(self, histories: Histories, items: Items) -> Floats:
        place = self.ratings.scale.position(self.estimate_all(histories, items))
        return self._log_counts[items] + _RATING_WEIGHT * place

    @computed_once
    def _log_counts(self) -> Floats:
        return np.log1p(self.ratings.item_counts)

    @computed_once
    def _by_popularity(self) -> Ints:
        return np.argsort(-self.ratings.item_counts, kind="stable").astype(np.int32)

    def _estimate(self, pairs: Pairs) -> Floats:
        """Ratings for known users and items; NaN for no estimate."""
        raise InputError(f"{type(self).__name__} must define _estimate.")

    def _coded(self, pairs: pd.DataFrame) -> Pairs:
        pairs = as_pandas(pairs)
        require_columns(pairs, "user", "item")
        require_ids(pairs)
        users = self.ratings.user_ids.codes(pairs["user"])
        items = self.ratings.item_ids.codes(pairs["item"])
        seconds = epoch_seconds(pairs["timestamp"]) if "timestamp" in pairs else None
        return Pairs(users, items, seconds)


def own_scores(model: Model, histories: Histories) -> Floats:
    """People × items, with 0 for no opinion and no popularity mixed in."""
    if isinstance(model, RatingModel) and model.ranks_by_rating:
        return model.estimate_all(histories)
    scores = dense_scores(model, histories)
    return np.where(np.isfinite(scores), scores, 0)
