"""The contract that every model keeps.

A user or item is *unknown* if it has no training rating. A prediction that involves one, or for
which a model has no estimate, falls back on the baseline μ + b_u + b_i with the unknown bias at
zero. An unknown user's list holds the most liked items, which also fill the end of any list that
a model cannot complete. Unknown items are never recommended.
"""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError
from evorec.core.kernels import map_blocks
from evorec.core.settings import Settings
from evorec.core.topk import top_k
from evorec.data import Pairs, Ratings
from evorec.data.ratings import epoch_seconds, require_columns, require_ids
from evorec.models.biases import Biases, fit_biases


class Lists(NamedTuple):
    """A row of item codes for each user, best first, and their scores; padded with −1 and NaN."""

    items: Ints
    scores: Floats


class Model(Settings):
    """A recommender. Subclasses declare settings as attributes, and write `_fit` and `_scores`.

    `fit`, `predict` and `recommend` speak in the user's ids. `estimate`, `scores` and `top_items`
    are the same operations on the codes of the training ratings, for models built on models.
    """

    predicts_ratings: ClassVar[bool] = False

    def fit(self, ratings: Ratings) -> Self:
        """Learn from these ratings, forgetting any earlier ones."""
        if not isinstance(ratings, Ratings):
            raise InputError("fit takes Ratings. Make them with Ratings.from_frame(frame).")
        if not len(ratings):
            raise InputError("There are no ratings to learn from.")
        if ratings.clicks and self.predicts_ratings:
            raise InputError(f"{type(self).__name__} predicts ratings, and these are clicks.")
        fresh = self.replace()  # so that a failed fit leaves this model as it was
        fresh._ratings = ratings
        fresh._fit(ratings)
        self.__dict__ = fresh.__dict__
        return self

    def predict(self, pairs: pd.DataFrame, fallback: bool = True) -> Floats:
        """A rating for each row of user, item and, optionally, timestamp.

        Without `fallback`, NaN where the model has no estimate of its own.
        """
        require_columns(pairs, "user", "item")
        require_ids(pairs)
        users = self.ratings.user_ids.codes(pairs["user"])
        items = self.ratings.item_ids.codes(pairs["item"])
        seconds = epoch_seconds(pairs["timestamp"]) if "timestamp" in pairs else None
        return self.estimate(Pairs(users, items, seconds), fallback)

    def recommend(self, users: Iterable[Any] | None = None, n: int = 10) -> pd.DataFrame:
        """The n best unseen items for these users, or for all, as user, item, score and rank.

        A list is shorter than n only if the user has seen all the other items.
        """
        ratings = self.ratings
        if not isinstance(n, Integral) or n < 1:
            raise InputError(f"A list's length must be a whole number of at least 1, not {n!r}.")
        if users is None:
            users = ratings.user_ids.labels[ratings.user_counts > 0]
        labels, codes = ratings.user_ids.distinct(users)
        lists = self.top_items(codes, min(n, ratings.n_items))
        rows, places = np.nonzero(lists.items >= 0)
        columns = {
            "user": labels[rows],
            "item": ratings.item_ids.labels[lists.items[rows, places]],
            "score": lists.scores[rows, places],
            "rank": places + 1,
        }
        return pd.DataFrame(columns)

    @property
    def ratings(self) -> Ratings:
        """The training ratings."""
        if "_ratings" not in self.__dict__:
            raise InputError(f"{type(self).__name__} is not fitted yet. Call fit(ratings) first.")
        return self._ratings

    def estimate(self, pairs: Pairs, fallback: bool = True) -> Floats:
        """`predict` on codes, with −1 for an unknown id."""
        raise InputError(f"{type(self).__name__} only recommends. It does not predict ratings.")

    def scores(self, users: Ints) -> Floats:
        """Known users × all items: what lists are ranked by. NaN for seen and unknown items."""
        scores = self._scores(users)
        return self._without_excluded(users, self._with_popular_last(scores))

    def top_items(self, users: Ints, n: int) -> Lists:
        """`recommend` on codes, with −1 for an unknown id."""
        known = (users >= 0) & (self.ratings.user_counts[users] > 0)
        lists = Lists(np.full((len(users), n), -1), np.full((len(users), n), np.nan))
        if known.any():
            lists.items[known], lists.scores[known] = self._top_items(users[known], n)
        popularity = np.where(self.ratings.item_counts > 0, self.popularity, np.nan)
        lists.items[~known], lists.scores[~known] = top_k(popularity[None], n)
        return lists

    @cached_property
    def popularity(self) -> Floats:
        """For each item, about the share of users who liked it, with ties broken by any rating."""
        ratings = self.ratings
        users = np.count_nonzero(ratings.user_counts) + 1
        return (ratings.liked().item_counts + ratings.item_counts / users) / users

    def _fit(self, ratings: Ratings) -> None:
        """Learn whatever `_scores` and `_estimate` need."""

    def _scores(self, users: Ints) -> Floats:
        """A block of known users × all items, higher for better; NaN for no opinion."""
        raise NotImplementedError

    def _top_items(self, users: Ints, n: int) -> Lists:
        """Known users' lists. A model that builds lists whole overrides this, not `_scores`."""
        width = max(self.ratings.n_items, self.ratings.n_users)
        blocks = map_blocks(lambda part: top_k(self.scores(users[part]), n), len(users), width)
        return Lists(*map(np.concatenate, zip(*blocks, strict=True)))

    def _with_popular_last(self, scores: Floats) -> Floats:
        scores = np.array(scores, np.float64)
        blank = np.isnan(scores)
        if blank.any():
            lowest = np.fmin.reduce(scores, axis=1, keepdims=True, initial=0)
            np.copyto(scores, lowest - 1 + self.popularity, where=blank)
        return scores

    def _without_excluded(self, users: Ints, scores: Floats) -> Floats:
        rows = self.ratings.by_user
        places, cells = rows.cells(users)
        scores[places, rows.columns[cells]] = np.nan
        scores[:, self.ratings.item_counts == 0] = np.nan
        return scores


class RatingModel(Model):
    """A model that also predicts ratings. Subclasses write `_fit` and `_estimate`.

    Ranking by predicted rating alone fills a list with items that one person loved, so lists rank
    by log(1 + the item's number of ratings) + `RATING_WEIGHT` × the prediction's place on the scale.
    """

    predicts_ratings: ClassVar[bool] = True
    RATING_WEIGHT: ClassVar[float] = 2.0  # the best nDCG@10 on ML-100K validation ratings

    def estimate(self, pairs: Pairs, fallback: bool = True) -> Floats:
        ratings, (users, items, _) = self.ratings, pairs
        known = (users >= 0) & (items >= 0)
        known &= (ratings.user_counts[users] > 0) & (ratings.item_counts[items] > 0)
        estimates = np.full(len(users), np.nan)
        if known.any():
            estimates[known] = ratings.scale.clip(self._estimate(pairs.subset(known)))
        blank = np.isnan(estimates)
        if fallback and blank.any():
            estimates[blank] = self.baseline.estimate(users[blank], items[blank])
        return estimates

    @cached_property
    def baseline(self) -> Biases:
        return fit_biases(self.ratings)

    def _estimate(self, pairs: Pairs) -> Floats:
        """Ratings for known users and items; NaN for no estimate."""
        raise NotImplementedError

    def _estimate_all(self, users: Ints) -> Floats:
        """A block of known users × all items. Override it where a matrix product is faster."""
        items = np.arange(self.ratings.n_items)
        pairs = Pairs(np.repeat(users, len(items)), np.tile(items, len(users)))
        return self.estimate(pairs).reshape(len(users), len(items))

    def _scores(self, users: Ints) -> Floats:
        place = self.ratings.scale.position(self._estimate_all(users))
        return np.log1p(self.ratings.item_counts) + self.RATING_WEIGHT * place
