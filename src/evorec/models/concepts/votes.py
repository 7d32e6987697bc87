"""From each person's weights on the training users to their scores for the items."""

import numpy as np

from evorec.core.arrays import Floats
from evorec.core.kernels import kernel
from evorec.data import Rows
from evorec.data.products import sparse_product

_SIDE_BY_SIDE = 4  # people for whom a vote is added in the time that a sparse product takes for one


def tallied(votes: Rows, by_user: Rows, by_item: Rows) -> Rows | Floats:
    """votes·by_user, whose transpose is `by_item`. Each person's voters must ascend.

    Where most users vote, it is quicker to add each event for all people at once. Either way the
    same terms are added in the same order.
    """
    terms = by_user.sizes[votes.columns].sum()
    if terms < len(by_user.columns) * (votes.height / _SIDE_BY_SIDE + 1):
        return sparse_product(votes, by_user)
    return _for_all_at_once(votes, by_item).T


@kernel
def _for_all_at_once(votes: Rows, by_item: Rows) -> Floats:
    people = len(votes.starts) - 1
    lanes = (people + 15) // 16 * 16  # whole vectors, so that the inner loop has no remainder
    weights = np.zeros((votes.width, lanes))
    for person in range(people):
        for cell in range(votes.starts[person], votes.starts[person + 1]):
            weights[votes.columns[cell], person] = votes.values[cell]
    scores = np.zeros((len(by_item.starts) - 1, lanes))
    for item in range(len(scores)):
        for cell in range(by_item.starts[item], by_item.starts[item + 1]):
            user = np.uint32(by_item.columns[cell])
            value = by_item.values[cell]
            for lane in range(lanes):
                scores[item, lane] += value * weights[user, lane]
    return scores[:, :people]
