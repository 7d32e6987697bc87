"""Counts that fade with time: everyone's, and each person's own."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats
from evorec.core.settings import Positive
from evorec.core.threads import computed_once
from evorec.data import Histories, Rows
from evorec.data.events import EventLog
from evorec.data.times import day_length
from evorec.models.base import Model
from evorec.models.basic.popular import SameForAll
from evorec.models.reasons import Reason
from evorec.models.serving import Scores
from evorec.models.strengths import damped
from evorec.optimize import Range

_TREND_HALF_LIFE = 3.0
_MOST_HALVINGS = 500  # keeps very old events above zero, so that they still break ties


class _FadingCounts(Model):
    """A liked event counts 2^(−age/half-life). With no times, each counts once."""

    state: ClassVar = {}

    def _faded(self, events: EventLog | Histories, half_life: float) -> Floats:
        counts = np.where(events.values >= self.ratings.scale.liked, damped(events.weights), 0.0)
        if events.seconds is None:
            return counts
        halvings = (self.ratings.end - events.seconds) / (half_life * self._day)
        halvings = np.nan_to_num(halvings, nan=_MOST_HALVINGS)
        return counts * 0.5 ** halvings.clip(-_MOST_HALVINGS, _MOST_HALVINGS)

    def _trend(self, half_life: float) -> Floats:
        """Each item's share of everyone's faded count."""
        log = self.ratings.event_log
        counts = np.bincount(log.items, self._faded(log, half_life), self.ratings.n_items)
        return counts / (counts.sum() + 1)

    @computed_once
    def _day(self) -> float:
        seconds = self.ratings.event_log.seconds
        return 1.0 if seconds is None else day_length(seconds)


class Trending(_FadingCounts, SameForAll):
    """What everyone liked lately: Σ 2^(−age/half_life) over an item's liked events.

    People with no history get this list too.
    """

    half_life: Positive = _TREND_HALF_LIFE
    """In days. Timestamps that are a counter are read as if the log spanned a year."""

    in_short: ClassVar = "What everyone has been picking lately."
    search_space: ClassVar = {"half_life": Range(0.5, 90.0)}

    @computed_once
    def popularity(self) -> Floats:
        return self._trend(self.half_life)

    def reason(self, history: Histories, item: int) -> Reason | None:
        if not self.popularity[item]:
            return None
        place = np.count_nonzero(self.popularity > self.popularity[item]) + 1
        return Reason(f"It is number {place} among the items picked most lately")


class BuyAgain(_FadingCounts):
    """What this person liked lately: Σ 2^(−age/half_life) over their own events on an item.

    Trending items break ties, and fill the rest of a list.
    """

    repeats: bool = True
    half_life: Positive = 180.0
    """In days. Timestamps that are a counter are read as if the log spanned a year."""

    in_short: ClassVar = "What this person has picked before, most often and most lately."
    search_space: ClassVar = {"half_life": Range(10.0, 1000.0)}

    @computed_once
    def popularity(self) -> Floats:
        return self._trend(_TREND_HALF_LIFE)

    def score_histories(self, histories: Histories) -> Scores:
        cells = (self._faded(histories, self.half_life), (histories.people, histories.items))
        counts = sparse.csr_array(cells, (len(histories), histories.width))  # adds up repeats
        counts.eliminate_zeros()
        own = Rows.from_scipy(counts)
        return own.with_values(own.values * (1 + self.popularity[own.columns]))

    def reason(self, history: Histories, item: int) -> Reason | None:
        times = np.count_nonzero(history.items == item)
        if not times:
            return None
        return Reason(
            "You had it once before" if times == 1 else f"You had it {times} times before"
        )
