"""Recommendations from approximate concepts, bred from GRHC's."""

from typing import ClassVar, Literal, Self

import numpy as np

from evorec import fca
from evorec.core.arrays import Bools, Floats, Ints
from evorec.core.settings import Count
from evorec.core.threads import computed_once
from evorec.data import Ratings, Rows
from evorec.fca.genetic import outsiders_brood
from evorec.fca.racs import nearest_fitting
from evorec.fca.sets import Sets, distinct
from evorec.models.base import Change
from evorec.models.concepts.grhc import GRHC, Membership
from evorec.models.state import Array, SortedSparse
from evorec.optimize import Range
from evorec.similarity.corated import mean_absolute_difference


class ACGA(GRHC):
    """Scores as `GRHC` does, from the approximate concepts bred from GRHC's. See `fca.Breeding`."""

    alpha: Count = 6
    beta: Count = 25
    """The number of users that mutation fills a concept up to."""
    shared: Count = 3
    """How many items `guided` mutation leaves a concept's users in common, where the data allow.
    More make longer reasons and poorer lists."""
    reading: Literal["practical", "literal"] = "practical"
    """`practical` has Jaccard's similarity and `guided` mutation, drops unfit children, and
    serves a user who is in no child from GRHC's concepts. `literal` has the paper's similarity,
    which is a distance, and keeps every child."""
    children: Count = 1
    """The children that each user contributes, under the practical reading."""
    prune: bool | None = None
    """Whether unfit children are dropped, in place of the reading's choice."""
    mutation: Literal["guided", "published", "persistent", "none"] | None = None
    """The mutation, in place of the reading's. `persistent` fills each child up to `beta` users.
    `guided` also keeps `shared` items, and adds a parent that is built around the user."""
    max_parents: Count | None = 20
    """The most concepts that each user breeds from. None lifts the cap."""

    in_short: ClassVar = "Like grhc, with groups that are bred to be more like the person."
    search_space: ClassVar = {
        "alpha": Range(4, 14),
        "beta": Range(15, 60),
        "power": Range(4.0, 16.0),
    }
    state: ClassVar = {
        "extents": SortedSparse("concepts", "users"),
        "parent_extents": SortedSparse("parents", "users"),
        "placed": Array("users"),
    }

    def breed(self, parents: fca.Concepts) -> fca.Concepts:
        """One generation of children."""
        practical = self.reading == "practical"
        return fca.acga(parents, self._jaccards if practical else self._differences, self._rules)

    def _members_needed(self, ratings: Ratings) -> float:
        in_parents = super()._members_needed(ratings)
        held_by = in_parents / ratings.n_users
        parents = min(self.max_parents or held_by, held_by)
        brood = self.children if self.reading == "practical" else parents**2 / 2
        # A child is filled up to β, or is the overlap of two parents: about a quarter of either.
        return in_parents + brood * (self.beta * ratings.n_users + in_parents / 4)

    def _fit(self, ratings: Ratings) -> None:
        parents = fca.grhc(self._context, self.alpha)
        self.extents = self._stored(self.breed(parents).extents)
        reserve = parents.extents if self.reading == "practical" else Sets.of([])
        self.parent_extents = self._stored(reserve)

    def _update(self, previous: Self, change: Change) -> None:
        super()._update(previous, change)
        if change.small:
            self.parent_extents = self._stored(previous._parents.extents)

    @computed_once
    def _rules(self) -> fca.Breeding:
        practical = self.reading == "practical"
        mutation = self.mutation or ("guided" if practical else "published")
        return fca.Breeding(
            alpha=self.alpha,
            beta=self.beta,
            mutation=mutation != "none",
            prune=practical if self.prune is None else self.prune,
            max_parents=self.max_parents or 0,
            max_children=self.children if practical else 0,
            persistent=mutation in ("persistent", "guided"),
            shared=self.shared if mutation == "guided" else 1,
            local_parent=mutation == "guided",
        )

    def _newcomers_own(self, items: Ints, similarity: Floats, user: int) -> list[Ints]:
        parent = super()._newcomers_own(items, similarity, user)
        if self.reading == "literal":
            return parent
        count = self.max_parents or len(self._parents)
        joined = nearest_fitting(self._parents, items, similarity, user, count)
        parents = fca.Concepts(self._context, distinct(Sets.of([*joined, *parent])))
        if user >= 0:
            similarity = similarity.copy()
            similarity[user] = 0
        return list(outsiders_brood(parents, items, similarity, self._rules).each()) or parent

    def _jaccards(self, users: Ints) -> Rows:
        return self._similarities(self.ratings.by_user.take(users))

    def _differences(self, users: Ints) -> Floats:
        differences = mean_absolute_difference(self.ratings.by_user, self.ratings.by_item, users)[0]
        return np.nan_to_num(differences, copy=False)

    @computed_once
    def _parents(self) -> fca.Concepts:
        return fca.Concepts(self._context, Sets.from_scipy(self.parent_extents))

    @computed_once
    def _in_no_child(self) -> Bools:
        return np.bincount(self.concepts.extents.numbers, minlength=self.ratings.n_users) == 0

    def _held_by(self, user: int) -> Membership:
        concepts = self._parents if self._in_no_child[user] else self.concepts
        return Membership(concepts, concepts.holders.row(user), user)

    @computed_once
    def _best_confidences(self) -> Floats:
        best = fca.best_confidences(self.concepts)
        if len(self._parents) and self._in_no_child.any():
            return np.maximum(best, fca.best_confidences(self._parents, self._in_no_child))
        return best
