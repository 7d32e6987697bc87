"""What the ranker knows about a candidate besides its votes.

Each fact is a logarithm, and relative to the other items, so that it keeps its meaning when the
members are fitted again on more events.
"""

from collections.abc import Sequence

import numpy as np

from evorec.core.arrays import Floats, Ints, Singles
from evorec.data import Histories, Ratings
from evorec.models.base import Model
from evorec.models.evolved.item_kernel import ItemKernel
from evorec.models.evolved.member import later_shares, per_ratings
from evorec.models.evolved.spectral import SpectralFilter

FACTS = (
    "popularity",  # its number of users
    "lateness",  # how late in histories it comes
    "trend",  # how late in the log it comes
    "rating",  # its mean rating
    "popularity gap",  # from the person's own items
    "lateness gap",
    "inflow",  # the score that the first item kernel gives it, summed over everyone
    "outflow",  # the sum of its row in that kernel
    "coverage",  # how much of it the first spectral filter holds
)

_FLOOR = 0.05  # of the mean; a logarithm levels off below this
_TREND_FADE = 20.0  # so that the latest twentieth of the log counts most
_PRIOR_EVENTS = 2  # an item's means are drawn toward everyone's by this many events
_LEAST_SPREAD = 0.01  # below this, items differ by little more than rounding


def facts_about(items: Ints, histories: Histories, members: Sequence[Model]) -> Singles:
    """People × their candidate `items` × `FACTS`. A fact with no member to give it is 0."""
    table = _item_table(members[0].ratings)
    facts = np.zeros((*items.shape, len(FACTS)), np.float32)
    facts[..., :4] = table[items]
    usual = _history_means(table[histories.items, :2], histories)
    facts[..., 4:6] = np.abs(facts[..., :2] - usual[:, None])
    for member in reversed(members):
        if isinstance(member, ItemKernel):
            facts[..., 6:8] = np.log(member.flows[items] + _FLOOR)
        if isinstance(member, SpectralFilter):
            facts[..., 8] = np.log(member.coverage[items] + _FLOOR)
    return facts


def _history_means(values: Floats, histories: Histories) -> Floats:
    """Each person's mean over their events, in which the latest count most."""
    weights = np.ones(len(values)) if histories.seconds is None else 1 / _ages(histories)
    firsts = histories.starts[:-1]
    sums = np.add.reduceat(values * weights[:, None], firsts)
    return sums / np.add.reduceat(weights, firsts)[:, None]


@per_ratings
def _item_table(ratings: Ratings) -> Floats:
    """Items × the first four facts."""
    histories = ratings.histories
    events = np.bincount(histories.items, minlength=ratings.n_items)

    def lift(values: Floats) -> Floats:
        """How far an item's mean of these lies from everyone's, in standard deviations."""
        sums = np.bincount(histories.items, values, ratings.n_items)
        lifts = np.log((sums / values.mean() + _PRIOR_EVENTS) / (events + _PRIOR_EVENTS))
        return lifts / max(lifts[histories.items].std(), _LEAST_SPREAD)

    counts = ratings.item_counts
    popularity = np.log(counts / counts[counts > 0].mean() + _FLOOR)
    lateness = np.zeros(len(counts)) if histories.seconds is None else lift(1 / _ages(histories))
    trend = lift(np.exp(-_TREND_FADE * later_shares(ratings)))
    rating = lift(ratings.scale.position(histories.values) + _FLOOR)
    return np.column_stack((popularity, lateness, trend, rating))


def _ages(histories: Histories) -> Ints:
    """1 for each person's latest event, 2 for the one before, and so on."""
    return np.repeat(histories.starts[1:], histories.sizes) - np.arange(len(histories.items))
