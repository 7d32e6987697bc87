"""Recommendations from formal concepts, which explain themselves."""

from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from evorec import fca
from evorec.core.arrays import Bools, Floats, Ints, offsets
from evorec.core.errors import InputError
from evorec.core.settings import Count, NonNegative
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Histories, Ratings, Rows
from evorec.data.products import sparse_product
from evorec.fca.genetic import extent_similarities
from evorec.fca.heuristic import forecast_members, greedy_extent
from evorec.fca.racs import concept_weights, nearest_fitting, voter_weights
from evorec.fca.sets import Sets, distinct
from evorec.models.base import Change, Model
from evorec.models.concepts.categories import CategoryTastes, require_categories
from evorec.models.concepts.jaccard import Jaccard, dense_rows
from evorec.models.concepts.votes import tallied
from evorec.models.identities import identical_users, own_users
from evorec.models.reasons import Reason
from evorec.models.serving import Rules, Scores, as_dense
from evorec.models.state import Array, SortedSparse
from evorec.optimize import Range

_AT_GAMMA = 1e-7  # confidences are stored as singles, and one exactly at γ must pass
_JOINED = 50  # the concepts that a newcomer joins: others would have next to no weight
_TABLE_CELLS = 100  # for each event: `max` keeps a table of users × items if it is no larger
_EVENT_BYTES = 24  # its weight in a similarity, and in a vote both by user and by item
_CELL_BYTES = 12  # three tables of singles, while one is built
_MEMBER_BYTES = 16  # for one user in one extent: listed both ways, and copied while that is built


class Membership(NamedTuple):
    """The numbers of one person's concepts among `concepts`, and their own code there, or −1."""

    concepts: fca.Concepts
    own: Ints
    user: int


class GRHC(Model):
    """Scores an item by its confidence in the GRHC concepts that hold the user.

    A concept's confidence is the share of its other users who have the item. A newcomer gets a
    concept of their own, and joins the nearest of those whose items they have. An update keeps
    the concepts, and serves its new users in that way.
    """

    alpha: Count = 4
    """The least number of items that a user's concept is built on."""
    confidence: Literal["rated", "weighted", "max"] = "rated"
    """`max` scores by the highest confidence, as published, and `weighted` by a weighted mean.
    `rated` is `weighted` with each user counting by their rating's place on the scale."""
    power: NonNegative = 8.0
    """A concept's weight is its users' mean Jaccard similarity to the person, to this power."""
    categories: str | None = None
    """A column of the item table, with cells such as "Comedy|Drama". Similarity is then multiplied
    by the cosine of two people's numbers of items in each category."""

    in_short: ClassVar = "What groups of people who share items with this person also have."
    search_space: ClassVar = {"alpha": Range(2, 8), "power": Range(4.0, 24.0)}
    serving_settings: ClassVar = Model.serving_settings | {"confidence", "power"}
    state: ClassVar = {"extents": SortedSparse("concepts", "users"), "placed": Array("users")}

    @computed_once
    def concepts(self) -> fca.Concepts:
        """The concepts that were learned, in the codes of the training ratings."""
        return fca.Concepts(self._context, Sets.from_scipy(self.extents))

    @computed_once
    def placed(self) -> Bools:
        """The users that the concepts were built from."""
        return self.ratings.user_counts > 0

    def racs(self, gamma: float) -> pd.DataFrame:
        """Every unseen item with a confidence of at least γ, as user, item and score."""
        if not 0 < gamma <= 1:
            raise InputError(f"gamma must be above 0 and at most 1, not {gamma}.")
        ratings = self.ratings
        users = np.flatnonzero(ratings.user_counts)
        rules = Rules.of(self)._replace(repeats=False)

        def passing(part: slice) -> pd.DataFrame:
            histories = ratings.histories.take(users[part])
            confidences = as_dense(self.score_histories(histories), len(histories))
            scores = rules.applied(confidences, histories)
            people, items = np.nonzero(scores >= gamma - _AT_GAMMA)
            columns = {
                "user": ratings.user_ids.labels[histories.users[people]],
                "item": ratings.item_ids.labels[items],
                "score": scores[people, items],
            }
            return pd.DataFrame(columns)

        return pd.concat(map_blocks(passing, len(users), ratings.n_items), ignore_index=True)

    def score_histories(self, histories: Histories) -> Scores:
        scores = self._highest(histories) if self.confidence == "max" else self._voted(histories)
        return scores if isinstance(scores, Rows) else np.where(scores > 0, scores, np.nan)

    def reason(self, history: Histories, item: int) -> Reason | None:
        """The concept that adds most to the item's score."""
        ratings = self.ratings
        (concepts, own, user), similarity = next(self._memberships(history))
        if not len(own):
            return None
        owners, values = ratings.by_item.row(item)
        votes = np.zeros(ratings.n_users)
        votes[owners] = self._counted(values)
        shares = extent_similarities(concepts.extents, own, user, votes)  # a mean over the others
        if self.confidence != "max":
            shares *= concept_weights(concepts.extents, own, user, similarity, self.power)
        if not shares.any():
            return None
        extent, intent = concepts[own[shares.argmax()]]
        others = [member for member in extent if member != user]
        count = len(np.intersect1d(others, owners))
        common = np.intersect1d(intent, history.items)
        shared = "this item" if len(common) == 1 else f"these {len(common)} items"
        verb = "picked" if ratings.clicks else "rated"
        return Reason(
            f"It was {verb} by {count} of the {len(others)} people who share {shared} with you",
            tuple(ratings.item_ids.labels[common].tolist()),
            tuple(ratings.user_ids.labels[others].tolist()),
            count,
        )

    def memory_needed(self, ratings: Ratings) -> float:
        extents = _MEMBER_BYTES * self._members_needed(ratings)
        cell_bytes = _CELL_BYTES if self.confidence == "max" and _suits_a_table(ratings) else 0
        table = cell_bytes * ratings.n_users * ratings.n_items
        return extents + table + _EVENT_BYTES * len(ratings)

    def _members_needed(self, ratings: Ratings) -> float:
        """The sum of the extents' sizes that a fit is expected to hold."""
        return forecast_members(fca.Context.from_ratings(ratings), self.alpha)

    def _fit(self, ratings: Ratings) -> None:
        self.extents = self._stored(fca.grhc(self._context, self.alpha).extents)

    def _prepared_for(self, ratings: Ratings) -> Self:
        fresh = super()._prepared_for(ratings)
        if self.categories is not None:
            require_categories(ratings, self.categories)
        return fresh

    def _update(self, previous: Self, change: Change) -> None:
        if not change.small:
            self._fit(self.ratings)
            return
        self.extents = self._stored(previous.concepts.extents)
        self.placed = np.pad(previous.placed, (0, self.ratings.n_users - len(previous.placed)))

    def _stored(self, extents: Sets) -> sparse.csr_array:
        return extents.to_scipy(self.ratings.n_users)

    def _voted(self, histories: Histories) -> Scores:
        users = self.ratings.n_users
        scratch = np.zeros(users)
        ballots = [
            voter_weights(concepts.extents, own, user, similarity, self.power, scratch)
            for (concepts, own, user), similarity in self._memberships(histories)
        ]
        voters, weights = zip(*ballots, strict=True)
        votes = Rows(*Sets.of(voters), np.concatenate(weights), users)
        return tallied(votes, self._items, self._owners)

    def _highest(self, histories: Histories) -> Floats:
        if histories.stored and self.placed[histories.users].all() and _suits_a_table(self.ratings):
            return self._best_confidences[histories.users].astype(np.float64)
        best = np.zeros((len(histories), self.ratings.n_items))
        for highest, ((concepts, own, user), _) in zip(
            best, self._memberships(histories), strict=True
        ):
            others = Sets.of(extent[extent != user] for extent in map(concepts.extents.row, own))
            members = Rows(*others, np.ones(len(others.numbers)), self.ratings.n_users)
            counts = sparse_product(members, self._items)
            np.maximum.at(highest, counts.columns, counts.values / others.sizes[counts.rows])
        return best

    def _memberships(self, histories: Histories) -> Iterator[tuple[Membership, Floats]]:
        """Each person's concepts, and their similarity to every training user, which holds until
        the next person's is taken."""
        identical = identical_users(self.ratings, histories)
        is_placed = (identical >= 0) & self.placed[identical].astype(bool)
        rated = histories.rated
        # A dislike would otherwise bring a newcomer the same groups as a like.
        kept = np.repeat(is_placed, rated.sizes) | (rated.values > self.ratings.scale.disliked)
        kept |= rated.values >= self.ratings.scale.liked
        starts = offsets(np.bincount(rated.rows[kept], minlength=rated.height))
        rated = Rows(starts, rated.columns[kept], rated.values[kept], rated.width)
        users = own_users(self.ratings, histories).tolist()
        for person, similarity in enumerate(dense_rows(self._similarities(rated))):
            if is_placed[person]:
                yield self._held_by(int(identical[person])), similarity
            else:
                yield self._joined(rated.row(person)[0], similarity, users[person]), similarity

    def _held_by(self, user: int) -> Membership:
        return Membership(self.concepts, self.concepts.holders.row(user), user)

    def _joined(self, items: Ints, similarity: Floats, user: int) -> Membership:
        """A newcomer's concepts. If they are in training after all, they are left out of them."""
        own = self._newcomers_own(items, similarity, user)
        nearest = nearest_fitting(self.concepts, items, similarity, user, _JOINED)
        extents = distinct(Sets.of(extent for extent in (*nearest, *own) if len(extent)))
        numbers = np.arange(extents.height, dtype=np.int32)
        return Membership(fca.Concepts(self._context, extents), numbers, -1)

    def _newcomers_own(self, items: Ints, similarity: Floats, user: int) -> list[Ints]:
        """The extents, without `user`, that a fit would have built for this person."""
        return [greedy_extent(self._context, items, self.alpha, user)]

    @computed_once
    def _context(self) -> fca.Context:
        return fca.Context.from_ratings(self.ratings)

    def _similarities(self, people: Rows) -> Rows:
        """To the training users with whom these people share an item."""
        jaccard = self._jaccard.of(people)
        if self.categories is None:
            return jaccard
        cosines = self._tastes.cosines(people)[jaccard.rows, jaccard.columns]
        return jaccard.with_values(jaccard.values * cosines)

    @computed_once
    def _jaccard(self) -> Jaccard:
        return Jaccard(self.ratings)

    @computed_once
    def _tastes(self) -> CategoryTastes:
        return CategoryTastes(self.ratings, str(self.categories))

    @computed_once
    def _best_confidences(self) -> Floats:
        return fca.best_confidences(self.concepts)

    def _counted(self, values: Floats) -> Floats:
        """How much having an item counts, for each of these ratings."""
        rated = self.confidence == "rated"
        return self.ratings.scale.position(values) if rated else np.ones(len(values))

    @computed_once
    def _items(self) -> Rows:
        rows = self.ratings.by_user
        return rows.with_values(self._counted(rows.values))

    @computed_once
    def _owners(self) -> Rows:
        rows = self.ratings.by_item
        return rows.with_values(self._counted(rows.values))


def _suits_a_table(ratings: Ratings) -> bool:
    return ratings.n_users * ratings.n_items <= _TABLE_CELLS * len(ratings)
