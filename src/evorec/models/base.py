"""The contract that every model keeps.

A model scores *histories*: a known user's is looked up, and a newcomer's is passed in. Someone
with no history gets the most liked items, which also fill any list that a model cannot complete.
"""

import logging
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError
from evorec.core.memory import require_memory
from evorec.core.settings import Settings
from evorec.core.threads import computed_once
from evorec.data import Histories, Ratings, Rows
from evorec.data.foreign import as_pandas
from evorec.data.frames import require_columns
from evorec.data.later_events import extended, new_histories, not_yet_in, one_item_each, with_people
from evorec.data.ratings import require_ratings
from evorec.models.guard import guard_methods
from evorec.models.reasons import Reason
from evorec.models.serving import Lists, Rules, Scores, best_scored, finished_lists
from evorec.models.state import Part, learned
from evorec.similarity.shared import SetCosine

logger = logging.getLogger(__name__)

_LONG_LIST = 100
_SMALL_CHANGE = 0.2  # of the earlier events


class Change(NamedTuple):
    """The users and the items of an update's events.

    A change is `small` if the events are few and within the scale, so that most of a fit holds.
    """

    users: Ints
    items: Ints
    small: bool


class Model(Settings):
    """A recommender. A subclass declares its settings, and writes `_fit` and one way to score:
    `score_histories`, or the simpler `_scores`, or `_lists` if it builds its lists whole.

    Methods that take `Histories` work on the codes of the training ratings, for models built on
    models. The others speak in the user's ids.
    """

    repeats: bool = False
    """Whether a list may hold items that the person already has."""

    in_short: ClassVar[str] = "A model of your own."  # one plain sentence, for reports
    predicts_ratings: ClassVar[bool] = False
    takes_clicks: ClassVar[bool] = True
    lists_new_items: ClassVar[bool] = False  # items that are only in the item table
    search_space: ClassVar[Mapping[str, Any]] = {}  # a `Range` or `Choice` for each tuned setting
    serving_settings: ClassVar[frozenset[str]] = frozenset({"repeats"})  # `_fit` reads none of them
    state: ClassVar[Mapping[str, Part] | None] = None  # by default, all that `_fit` sets is saved

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        guard_methods(cls)

    def fit(self, ratings: Ratings) -> Self:
        """Learn from these events, forgetting any earlier ones."""
        fresh = self._prepared_for(ratings)  # so that a failed fit leaves this model as it was
        fresh._fit(ratings)
        self.__dict__ = fresh.__dict__
        return self

    def updated(self, events: pd.DataFrame | Ratings, items: pd.DataFrame | None = None) -> Self:
        """A new model with these events too, and no new search. `items` replaces the item table."""
        ratings = self.ratings
        if not isinstance(events, Ratings):
            events = as_pandas(events)
            require_columns(events, "user", "item")
        if len(events):
            later = events if isinstance(events, Ratings) else Ratings.from_frame(events)
            ratings = extended(ratings, not_yet_in(ratings, later))
        return self._continued_on(ratings if items is None else ratings.with_items(items))

    def adapted(self, **changes: Any) -> Self:
        """A new model with other settings, fitted again only if they bear on what was learned."""
        changed = self.replace(**changes)
        own = self.settings()
        if any(own[name] != changes[name] for name in changes.keys() - self.serving_settings):
            return changed.fit(self.ratings)
        vars(changed).update(learned(self), _ratings=self.ratings)
        return changed

    def recommend(
        self,
        users: Iterable[Any] | None = None,
        n: int = 10,
        items: Iterable[Any] | None = None,
        exclude: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """The n best items for these users, or for all, as user, item, score and rank.

        Only `items` are listed, and never those in `exclude`. A list is shorter than n only if
        no other item may be listed.
        """
        names, histories = stored_histories(self.ratings, users)
        lists = self.top_items(histories, n, Rules.of(self, items, exclude))
        return lists.to_frame(names, self.ratings.item_ids.labels)

    def recommend_new(
        self,
        history: pd.DataFrame | Iterable[Any],
        n: int = 10,
        items: Iterable[Any] | None = None,
        exclude: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """`recommend` for a list of items, or a frame of item and any rating, timestamp or weight.

        With a `user` column, each person in it gets a list from their rows alone.
        """
        names, histories = new_histories(self.ratings, history)
        lists = self.top_items(histories, n, Rules.of(self, items, exclude))
        return lists.to_frame(names, self.ratings.item_ids.labels)

    def similar_items(
        self,
        items: Iterable[Any],
        n: int = 10,
        *,
        only: Iterable[Any] | None = None,
        exclude: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """The n items that go best with each of these, as item, similar, score and rank.

        They come from `only`, if that is given, and never from `exclude`.
        """
        ratings = self.ratings
        names, codes = ratings.item_ids.distinct(items, "items")
        if unknown := names[codes < 0].tolist():
            logger.warning("Items that are not known get the most liked ones: %s.", unknown)

        def alike(histories: Histories, n: int, rules: Rules) -> Lists:
            return best_scored(lambda own: self._similar(own.items), histories, n, rules, 1)

        rules = Rules.of(self, only, exclude)._replace(repeats=False)
        length = list_length(n, ratings)
        lists = finished_lists(self, alike, one_item_each(ratings, codes), length, rules)
        frame = lists.to_frame(names, ratings.item_ids.labels)
        return frame.rename(columns={"user": "item", "item": "similar"})

    def explain(self, user: Any, item: Any) -> Reason | None:
        """Why this item suits a user, or a history as `recommend_new` takes it.

        None where the model has no reason to give.
        """
        ratings = self.ratings
        if pd.api.types.is_list_like(as_pandas(user)):
            history = new_histories(ratings, user)[1]
        else:
            history = stored_histories(ratings, [user])[1]
        if len(history) > 1:
            raise InputError(f"A reason is for one person, and this history holds {len(history)}.")
        code = int(ratings.item_ids.codes([item])[0])
        known = len(history.items) and code >= 0 and Rules.of(self).allowed[code]
        return self.reason(history, code) if known else None

    def predict(self, pairs: pd.DataFrame, fallback: bool = True) -> Floats:
        """A rating for each row of user, item and, optionally, timestamp. See `RatingModel`."""
        raise InputError(f"{type(self).__name__} only recommends. It does not predict ratings.")

    def top_items(self, histories: Histories, n: int, rules: Rules | None = None) -> Lists:
        """Finished lists, of n items or of the whole catalogue if that is smaller."""
        length = list_length(n, self.ratings)
        return finished_lists(self, self._lists, histories, length, rules or Rules.of(self))

    def score_histories(self, histories: Histories) -> Scores:
        """How well each item suits each of a block of people, who all have events.

        A model that has only `_scores` is fitted again for people that it was not trained on.
        """
        if type(self)._scores is Model._scores and type(self)._lists is not Model._lists:
            lists = self.top_items(histories, _LONG_LIST, Rules.of(self)._replace(repeats=False))
            listed = lists.items >= 0
            shape = (len(histories), histories.width)
            people = np.nonzero(listed)[0]
            return Rows.from_cells(people, lists.items[listed], lists.scores[listed], shape)
        model, users = self._knowing(histories)
        return np.asarray(model._scores(users), np.float64)

    def reason(self, history: Histories, item: int) -> Reason | None:
        """`explain` for one person who has events."""
        return None

    def search_space_on(self, ratings: Ratings) -> Mapping[str, Any]:
        """What tuning searches on these events, where the ranges depend on them."""
        return self.search_space

    def memory_needed(self, ratings: Ratings) -> float:
        """The bytes of the largest arrays that grow faster than the ratings themselves."""
        return 0

    @property
    def is_fitted(self) -> bool:
        """Whether `fit` has run, or the model was loaded."""
        return "_ratings" in vars(self)

    @property
    def ratings(self) -> Ratings:
        """The training events."""
        if not self.is_fitted:
            raise InputError(f"{type(self).__name__} is not fitted yet. Call fit(ratings) first.")
        return vars(self)["_ratings"]

    @computed_once
    def popularity(self) -> Floats:
        """What fills lists, from 0 to 1: about the share of users who liked each item.

        Ties are broken by the number who rated it at all.
        """
        ratings = self.ratings
        users = np.count_nonzero(ratings.user_counts) + 1
        likes = np.bincount(ratings.items, ratings.values >= ratings.scale.liked, ratings.n_items)
        return (likes + ratings.item_counts / users) / users

    def _fit(self, ratings: Ratings) -> None:
        """Learn whatever scoring needs."""

    def _update(self, previous: Self, change: Change) -> None:
        """Learn as `_fit` does, with no search, from the model that had only the earlier events."""
        self._fit(self.ratings)

    def _scores(self, users: Ints) -> Floats:
        """A block of training users × all items, higher for better; NaN for no opinion."""
        raise InputError(f"{type(self).__name__} must define _scores or score_histories.")

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        """Lists that keep to the rules, for people who all have events. They may be short."""
        ratings = self.ratings
        width = max(ratings.n_items, ratings.n_users)
        return best_scored(self.score_histories, histories, n, rules, width)

    def _similar(self, items: Ints) -> Scores:
        """How well every item goes with each of these. By default, the cosine of their users."""
        return self._audience_cosine.of(self.ratings.by_item.take(items), items)

    @computed_once
    def _audience_cosine(self) -> SetCosine:
        return SetCosine(self.ratings.by_user)

    def _knowing(self, histories: Histories) -> tuple[Self, Ints]:
        """A model that has been trained on these histories, and their users' codes in it."""
        if histories.stored:
            return self, histories.users
        ratings, users = with_people(self.ratings, histories)
        return self._continued_on(ratings), users

    def _continued_on(self, ratings: Ratings) -> Self:
        """A new model on ratings that begin with this one's events, and keep their codes."""
        earlier = len(self.ratings.event_log)
        added = ratings.event_log.take(np.arange(earlier, len(ratings.event_log)))
        small = len(added) <= _SMALL_CHANGE * earlier and ratings.scale == self.ratings.scale
        fresh = self._prepared_for(ratings)
        fresh._update(self, Change(np.unique(added.users), np.unique(added.items), small))
        return fresh

    def _prepared_for(self, ratings: Ratings) -> Self:
        name = type(self).__name__
        require_ratings(ratings)
        if not len(ratings):
            raise InputError("There are no ratings to learn from.")
        if ratings.clicks and not self.takes_clicks:
            raise InputError(f"{name} predicts ratings, and these are clicks with no ratings.")
        if needed := self.memory_needed(ratings):
            require_memory(needed, name)
        fresh = self.replace()
        vars(fresh)["_ratings"] = ratings
        return fresh


def stored_histories(ratings: Ratings, users: Iterable[Any] | None) -> tuple[pd.Index, Histories]:
    """The ids and training histories of these users, or of all. An unknown user's is empty."""
    codes: Ints
    if users is None:
        codes = np.flatnonzero(ratings.user_counts)
        names = ratings.user_ids.labels[codes]
    else:
        names, codes = ratings.user_ids.distinct(users)
    return names, ratings.histories.take(codes)


def list_length(n: int, ratings: Ratings) -> int:
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"A list's length must be a whole number of at least 1, not {n!r}.")
    return min(int(n), ratings.n_items)
