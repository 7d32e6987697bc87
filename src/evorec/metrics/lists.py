"""How many relevant items a list holds, and how early.

Each metric has a value for every user with a relevant item; a user with no list scores 0. Lists
are cut at `n`, and one that is shorter is still divided by `n`. With `n=None`, whole lists count.
"""

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats, Ints
from evorec.data import Ratings


def precision(lists: pd.DataFrame, relevant: Ratings, n: int | None = None) -> pd.Series:
    """Relevant items in the list, over its length."""
    counts = hit_counts(lists, relevant, n)
    return (counts["hits"] / (n or counts["listed"].clip(lower=1))).rename("precision")


def recall(lists: pd.DataFrame, relevant: Ratings, n: int | None = None) -> pd.Series:
    """Relevant items in the list, over all the user's relevant items."""
    counts = hit_counts(lists, relevant, n)
    return (counts["hits"] / counts["relevant"]).rename("recall")


def f1(lists: pd.DataFrame, relevant: Ratings, n: int | None = None) -> pd.Series:
    """The harmonic mean of precision and recall."""
    counts = hit_counts(lists, relevant, n)
    return (2 * counts["hits"] / ((n or counts["listed"]) + counts["relevant"])).rename("f1")


def ndcg(lists: pd.DataFrame, relevant: Ratings, n: int = 10) -> pd.Series:
    """Σ 1/log₂(rank + 1) over the relevant items in the list, over its best possible."""
    users, ranks, hits = _judge(lists, relevant, n)
    gains = np.bincount(users, hits * discounts(n)[ranks - 1], relevant.n_users)
    judged = relevant.user_counts > 0
    values = gains[judged] / ideal_gains(relevant.user_counts[judged], n)
    return pd.Series(values, _judged_users(relevant), name="ndcg")


def hit_counts(lists: pd.DataFrame, relevant: Ratings, n: int | None = None) -> pd.DataFrame:
    """Each user's number of hits, of listed items and of relevant items."""
    users, _, hits = _judge(lists, relevant, n)
    counts = {
        "hits": np.bincount(users, hits, relevant.n_users),
        "listed": np.bincount(users, minlength=relevant.n_users),
        "relevant": relevant.user_counts,
    }
    return pd.DataFrame(counts)[relevant.user_counts > 0].set_axis(_judged_users(relevant))


def discounts(n: int) -> Floats:
    return 1 / np.log2(np.arange(n) + 2)


def ideal_gains(relevant_counts: Ints, n: int) -> Floats:
    """The discounted gain of the best list for users with these numbers of relevant items."""
    return np.concatenate(([0], np.cumsum(discounts(n))))[np.minimum(relevant_counts, n)]


def _judge(lists: pd.DataFrame, relevant: Ratings, n: int | None) -> tuple[Ints, Ints, Floats]:
    users, items = relevant.user_ids.codes(lists["user"]), relevant.item_ids.codes(lists["item"])
    ranks = lists["rank"].to_numpy(np.int64)
    width = relevant.n_items
    hits = (items >= 0) & np.isin(users * width + items, relevant.users * width + relevant.items)
    kept = (users >= 0) & (ranks <= (n or np.inf))
    return users[kept], ranks[kept], hits[kept].astype(np.float64)


def _judged_users(relevant: Ratings) -> pd.Index:
    return relevant.user_ids.labels[relevant.user_counts > 0].rename("user")
