"""Which user has which item, and the two derivation operators."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from evorec.core.errors import InputError
from evorec.data import Ratings, Rows
from evorec.fca.sets import Sets, intersections


class Concept(NamedTuple):
    """Users E and items I with E* = I. It is a formal concept if I* = E too, else approximate."""

    extent: tuple[int, ...]
    intent: tuple[int, ...]


class _Incidence(NamedTuple):
    """What kernels see of a context."""

    items_of: Sets
    users_of: Sets


class Context(_Incidence):
    """Each user's items and each item's users.

    Methods speak in row and column numbers, for which `user_labels` and `item_labels` hold names.
    """

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """From a users × items table in which anything but zero means the user has the item.

        It may be a SciPy matrix, which is never made dense, or a frame, whose labels are kept.
        """
        cells = _nonzero_cells(matrix)
        by_user = Rows.from_cells(cells.row, cells.col, np.ones(cells.nnz), cells.shape)
        context = cls._from_rows(by_user, by_user.transposed())
        if isinstance(matrix, pd.DataFrame):
            vars(context).update(user_labels=matrix.index, item_labels=matrix.columns)
        return context

    @classmethod
    def from_ratings(cls, ratings: Ratings) -> Self:
        """A user has every item that they rated. Their ids are the labels."""
        context = cls._from_rows(ratings.by_user, ratings.by_item)
        vars(context).update(
            user_labels=ratings.user_ids.labels, item_labels=ratings.item_ids.labels
        )
        return context

    @classmethod
    def _from_rows(cls, by_user: Rows, by_item: Rows) -> Self:
        return cls(Sets(by_user.starts, by_user.columns), Sets(by_item.starts, by_item.columns))

    @cached_property
    def user_labels(self) -> pd.Index:
        """The name of each row, or else its number."""
        return pd.RangeIndex(self.items_of.height)

    @cached_property
    def item_labels(self) -> pd.Index:
        """The name of each column, or else its number."""
        return pd.RangeIndex(self.users_of.height)

    def labeled(self, concept: Concept) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """A concept's users and its items, by their labels."""
        users = self.user_labels[list(concept.extent)]
        items = self.item_labels[list(concept.intent)]
        return tuple(users), tuple(items)

    def common_items(self, users: Iterable[int]) -> tuple[int, ...]:
        """E*: the items that all these users have."""
        return _derive(self.items_of, self.users_of, users)

    def common_users(self, items: Iterable[int]) -> tuple[int, ...]:
        """I*: the users who have all these items."""
        return _derive(self.users_of, self.items_of, items)

    def concept_of_items(self, items: Iterable[int]) -> Concept:
        """The formal concept (I*, I**)."""
        return self.concept_of_users(self.common_users(items))

    def concept_of_users(self, users: Iterable[int]) -> Concept:
        """The approximate concept (E, E*)."""
        extent = tuple(sorted(set(users)))
        return Concept(extent, self.common_items(extent))


@dataclass(frozen=True, eq=False)
class Concepts:
    """A sequence of concepts, held as their extents. Intents follow from the context."""

    context: Context
    extents: Sets

    def __len__(self) -> int:
        return self.extents.height

    def __getitem__(self, number: int) -> Concept:
        return self.context.concept_of_users(self.extents.row(range(len(self))[number]).tolist())

    def __iter__(self) -> Iterator[Concept]:
        return (self[number] for number in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self):,} concepts>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each concept, with the labels of its `users` and of its `items`."""
        return pd.DataFrame(map(self.context.labeled, self), columns=["users", "items"])

    @cached_property
    def intents(self) -> Sets:
        """The items of each concept."""
        return intersections(self.context.items_of, self.context.users_of, self.extents)

    @cached_property
    def holders(self) -> Sets:
        """For each user, the concepts that hold them."""
        return Sets.from_scipy(self.extents.to_scipy(self.context.items_of.height).tocsc())


def _nonzero_cells(matrix: Any) -> sparse.coo_array:
    wanted = "A context needs a table of numbers with rows and columns, and 0 for no item."
    try:
        table = matrix if sparse.issparse(matrix) else np.asarray(matrix, np.float64)
        cells = sparse.coo_array(table, copy=True)
    except (TypeError, ValueError):
        raise InputError(wanted) from None
    if cells.ndim != 2 or 0 in cells.shape or np.isnan(cells.data).any():
        raise InputError(wanted)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    return cells


def _derive(sets: Sets, transposed: Sets, numbers: Iterable[int]) -> tuple[int, ...]:
    chosen = np.fromiter(numbers, np.int32)
    if ((chosen < 0) | (chosen >= sets.height)).any():
        raise InputError(f"Expected numbers from 0 to {sets.height - 1}, not {chosen.tolist()}.")
    return tuple(intersections(sets, transposed, Sets.of([np.unique(chosen)])).numbers.tolist())
