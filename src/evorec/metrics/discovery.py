"""How far lists reach beyond the obvious, judged by the training ratings."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from evorec.core.arrays import Floats, ratio
from evorec.core.threads import map_blocks
from evorec.data import Ratings, Rows
from evorec.data.products import sparse_product


def novelty(lists: pd.DataFrame, train: Ratings) -> pd.Series:
    """The mean self-information of a list's items, in bits."""
    items = train.item_ids.codes(lists["item"])
    rarest = np.log2(np.count_nonzero(train.user_counts))
    bits = np.where(items >= 0, self_information(train)[items], rarest)
    return pd.Series(bits, lists.index, name="novelty").groupby(lists["user"]).mean()


def diversity(lists: pd.DataFrame, train: Ratings) -> pd.Series:
    """The mean cosine distance between a list's items, each a vector of who rated it.

    NaN for a list of one item.
    """
    owners, users = pd.factorize(lists["user"])
    items = train.item_ids.codes(lists["item"])
    rated = (items >= 0) & (train.item_counts[items] > 0)
    members = sparse.csr_array(
        (np.ones(rated.sum()), (owners[rated], items[rated])), (len(users), train.n_items)
    )
    lengths = np.sqrt(np.maximum(train.item_counts, 1))
    listed = Rows.from_scipy(members)
    listed = listed.with_values(listed.values / lengths[listed.columns])
    audiences = train.by_item.with_values(np.ones(len(train)))

    def squared_norms(part: slice) -> Any:
        sums = sparse_product(listed.take(np.arange(part.start, part.stop)), audiences)
        return np.bincount(sums.rows, sums.values**2, sums.height)

    # For unit vectors, the squared norm of their sum is their number plus all pairs' cosines.
    norms = np.concatenate(map_blocks(squared_norms, len(users), max_rows=32))
    sizes = np.bincount(owners, minlength=len(users))
    cosines = ratio(norms - members.sum(axis=1), sizes * (sizes - 1))
    return pd.Series(1 - cosines, users.rename("user"), name="diversity")


def catalog_coverage(lists: pd.DataFrame, train: Ratings) -> float:
    """The share of the items with a training rating that appear in any list."""
    items = np.unique(train.item_ids.codes(lists["item"]))
    listed = np.count_nonzero(train.item_counts[items[items >= 0]])
    return float(listed / np.count_nonzero(train.item_counts))


def self_information(train: Ratings) -> Floats:
    """−log₂ of the share of users who rated each item. An unrated item counts as rated once."""
    return np.log2(np.count_nonzero(train.user_counts) / np.maximum(train.item_counts, 1))
