"""Why an item was recommended."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from evorec.data import Ratings

_ITEMS_NAMED = 3


@dataclass(frozen=True)
class Reason:
    """A sentence, and the facts behind it in the user's own ids.

    `items` are the user's items that it rests on. Where it is a concept, `users` are the other
    people who share those items, and `supporters` is how many of them have the recommended one.
    """

    summary: str
    items: tuple[Any, ...] = ()
    users: tuple[Any, ...] = ()
    supporters: int | None = None

    def describe(self, title: Callable[[Any], str] = str) -> str:
        """The sentence, with each item named by `title`."""
        return self.summary + (": " + "; ".join(map(title, self.items)) if self.items else "")

    def __str__(self) -> str:
        return self.describe()


def because_of_items(
    ratings: Ratings, history: sparse.csr_array, weights: Any, item: int
) -> Reason | None:
    """The items of a one-row history that add most to `(history @ weights)[item]`."""
    column = weights[:, [item]]
    shares = history.toarray()[0] * (column.toarray() if sparse.issparse(column) else column)[:, 0]
    best = np.argsort(-shares, kind="stable")[:_ITEMS_NAMED]
    labels = ratings.item_ids.labels[best[shares[best] > 0]].tolist()
    return Reason("It goes with items that you have", tuple(labels)) if labels else None
