"""A log of who rated or picked what, and when."""

import hashlib
import logging
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Floats, Ints, ratio
from evorec.core.errors import InputError
from evorec.core.threads import computed_once
from evorec.data import items as item_tables
from evorec.data.events import EventLog
from evorec.data.foreign import as_pandas
from evorec.data.frames import holds_clicks, usable_events
from evorec.data.histories import Histories
from evorec.data.ids import Ids
from evorec.data.rows import Rows
from evorec.data.scale import Scale
from evorec.data.times import checked_times
from evorec.data.titles import Titles

logger = logging.getLogger(__name__)

SplitKind = Literal["random", "time", "last"]


class Pairs(NamedTuple):
    """(user, item) codes to predict, with their times in epoch seconds where these are known."""

    users: Ints
    items: Ints
    seconds: Floats | None = None

    def subset(self, keep: Bools | Ints) -> "Pairs":
        seconds = None if self.seconds is None else self.seconds[keep]
        return Pairs(self.users[keep], self.items[keep], seconds)


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Every event, and a view of them with one value for each user and item. See `from_frame`.

    `events`, `event_log` and `histories` hold all the events. `len`, `to_frame`, `users`, `items`
    and `values` see only the latest event of each pair. `users` and `items` hold codes. A subset
    keeps its parent's ids and scale, so some codes may have no event.
    """

    event_log: EventLog
    user_ids: Ids
    item_ids: Ids
    scale: Scale
    clicks: bool = False
    scale_given: bool = False
    """Whether the scale was declared, and not taken from the ratings."""
    item_table: pd.DataFrame | None = None
    """Titles and features, with a row for each item code."""
    has_catalog: bool = False
    """Whether the item table is known apart from the events. One that was drawn from them would
    tell a training set which items are picked later."""
    split_kind: SplitKind | None = None
    """The kind of split that made this training set. Models validate in the same way."""
    held_from: str | None = None
    """For a test set, the `fingerprint` of the training set that it was split from."""
    may_repeat: bool = True
    """False once it is known that no pair has two events, which saves looking."""

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        scale: tuple[float, float] | None = None,
        items: pd.DataFrame | None = None,
    ) -> Self:
        """From the columns user and item and, optionally, rating, timestamp and weight.

        With no rating the events are clicks, which all count as liked. Rows with an empty rating
        or with a weight that is not above zero are left out, and counted. The scale is the range
        of the ratings unless it is given. `items` has a column `item`, and any feature columns.
        """
        frame = as_pandas(frame)
        clicks = holds_clicks(frame)
        frame = usable_events(frame)
        if frame.empty:
            raise InputError("There are no ratings.")
        user_ids, users = Ids.factorize(frame["user"])
        item_ids, item_codes = Ids.factorize(frame["item"])
        log = coded_events(frame, users, item_codes)
        checked = Scale.of(log.values, scale)
        ratings = cls(log, user_ids, item_ids, checked, clicks, scale is not None)
        if not clicks and (repeats := len(log) - len(ratings)):
            logger.warning("%d ratings are repeated; the latest is the pair's value.", repeats)
        return ratings if items is None else ratings.with_items(items)

    def to_frame(self) -> pd.DataFrame:
        """The latest event of each pair, in the columns that `from_frame` takes."""
        return self._frame(self._latest)

    @property
    def events(self) -> pd.DataFrame:
        """Every event, in the columns that `from_frame` takes."""
        return self._frame(self.event_log)

    def with_items(self, table: pd.DataFrame, catalog: bool = True) -> Self:
        """The same events with this item table. Items that are only in the table get codes.

        It is no `catalog` if it was drawn from the events.
        """
        table = item_tables.checked_table(as_pandas(table))
        if not (self.item_ids.codes(table["item"]) >= 0).any():
            raise InputError(
                "None of the item table's items is among those with events, such as "
                f"{self.item_ids.labels[self.items[0]]}."
            )
        item_ids = self.item_ids.extended(table["item"])
        features = item_tables.by_code(table, item_ids)
        return replace(self, item_ids=item_ids, item_table=features, has_catalog=catalog)

    def subset(self, keep: Bools | Ints) -> Self:
        """The pairs that a mask or distinct positions select, with all their events."""
        if self._latest_rows is None:
            return self.select_events(keep)
        kept_rows = np.zeros(len(self.event_log), bool)
        kept_rows[np.flatnonzero(self._is_latest)[keep]] = True
        return self.select_events(kept_rows[self._latest_rows])

    def select_events(self, keep: Bools | Ints) -> Self:
        """The events that a mask or distinct positions select."""
        may_repeat = self._latest_rows is not None
        return replace(self, event_log=self.event_log.take(keep), may_repeat=may_repeat)

    def compacted(self, keep_catalog: bool = False) -> Self:
        """The same events without the ids that have none, but for the item table's if asked."""
        log = self.event_log
        kept_items = self.item_counts > 0
        table = self.item_table
        if table is not None and keep_catalog:
            kept_items |= table.notna().any(axis=1).to_numpy()
        user_ids, user_codes = self.user_ids.only(self.user_counts > 0)
        item_ids, item_codes = self.item_ids.only(kept_items)
        if table is not None:
            table = table[kept_items].set_axis(item_codes[kept_items]).sort_index()
        log = replace(log, users=user_codes[log.users], items=item_codes[log.items])
        return replace(self, event_log=log, user_ids=user_ids, item_ids=item_ids, item_table=table)

    def without_times(self) -> Self:
        """The same events with no timestamps."""
        return replace(self, event_log=replace(self.event_log, timestamps=None))

    def liked(self) -> Self:
        """The pairs whose value is in the top quarter of the scale."""
        return self.subset(self.values >= self.scale.liked)

    def transposed(self) -> Self:
        """The same events with the roles of users and items swapped."""
        log = replace(self.event_log, users=self.event_log.items, items=self.event_log.users)
        swapped = replace(self, user_ids=self.item_ids, item_ids=self.user_ids, item_table=None)
        return replace(swapped, event_log=log, may_repeat=self._latest_rows is not None)

    def __len__(self) -> int:
        return len(self._latest)

    def __repr__(self) -> str:
        users = np.count_nonzero(self.user_counts)
        items = np.count_nonzero(self.item_counts)
        kind = "clicks" if self.clicks else f"ratings ({self.scale.low:g} to {self.scale.high:g})"
        if len(self.event_log) > len(self):
            kind += f" from {len(self.event_log):,} events"
        return f"<{len(self):,} {kind}, {users:,} users, {items:,} items>"

    @property
    def users(self) -> Ints:
        """Each pair's user code."""
        return self._latest.users

    @property
    def items(self) -> Ints:
        """Each pair's item code."""
        return self._latest.items

    @property
    def values(self) -> Floats:
        """Each pair's latest rating, or 1 for a click."""
        return self._latest.values

    @property
    def timestamps(self) -> pd.Index | None:
        """The time of each pair's latest event, as it was given."""
        return self._latest.timestamps

    @property
    def pairs(self) -> Pairs:
        """Each pair's codes, and its time in epoch seconds."""
        return Pairs(self.users, self.items, self._latest.seconds)

    @property
    def n_users(self) -> int:
        """The number of user codes, including any with no event."""
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        """The number of item codes, including any with no event."""
        return len(self.item_ids)

    @property
    def is_very_sparse(self) -> bool:
        """Whether under 0.5% of the table is filled, as in most large catalogues."""
        return len(self) < 0.005 * self.n_users * self.n_items

    @computed_once
    def titles(self) -> Titles:
        """From the item table's column `title`."""
        return item_tables.titles_in(self.item_table, self.item_ids)

    @computed_once
    def user_counts(self) -> Ints:
        """Each user's number of items."""
        return np.bincount(self.users, minlength=self.n_users)

    @computed_once
    def item_counts(self) -> Ints:
        """Each item's number of users."""
        return np.bincount(self.items, minlength=self.n_items)

    @computed_once
    def user_means(self) -> Floats:
        """Each user's mean rating, or the overall mean for a user with none."""
        rows = self.by_user
        totals = np.bincount(rows.rows, rows.values, self.n_users)
        return ratio(totals, self.user_counts, float(rows.values.mean()))

    @computed_once
    def by_user(self) -> Rows:
        """The pairs' values, in a row for each user."""
        return Rows.from_cells(self.users, self.items, self.values, (self.n_users, self.n_items))

    @computed_once
    def by_item(self) -> Rows:
        """The pairs' values, in a row for each item."""
        return self.by_user.transposed()

    @computed_once
    def histories(self) -> Histories:
        """Every user's events, oldest first."""
        return Histories.of(self.event_log, np.arange(self.n_users), self.n_items, stored=True)

    @computed_once
    def end(self) -> float:
        """The time of the latest event in epoch seconds, or NaN where there are no times."""
        seconds = self.event_log.seconds
        return np.nan if seconds is None else float(np.fmax.reduce(seconds, initial=np.nan))

    @computed_once
    def fingerprint(self) -> str:
        """Equal for ratings that no model could tell apart."""
        log = self.event_log
        shape = (self.n_users, self.n_items, self.scale, self.clicks, self.split_kind)
        digest = hashlib.sha256(repr(shape).encode())
        for column in (log.users, log.items, log.values, log.seconds, log.weights):
            digest.update(b"none" if column is None else np.ascontiguousarray(column, float).data)
        if self.item_table is not None:
            digest.update(pd.util.hash_pandas_object(self.item_table).to_numpy().tobytes())
        return digest.hexdigest()

    @computed_once
    def _latest_rows(self) -> Ints | None:
        """`EventLog.latest_rows`, or None where no pair has two events."""
        if not self.may_repeat:
            return None
        rows = self.event_log.latest_rows(self.n_users, self.n_items)
        return None if (rows == np.arange(len(rows))).all() else rows

    @property
    def _is_latest(self) -> Bools:
        return self._latest_rows == np.arange(len(self.event_log))

    @computed_once
    def _latest(self) -> EventLog:
        return self.event_log if self._latest_rows is None else self.event_log.take(self._is_latest)

    def _frame(self, log: EventLog) -> pd.DataFrame:
        columns = {
            "user": self.user_ids.labels[log.users],
            "item": self.item_ids.labels[log.items],
            "rating": None if self.clicks else log.values,
            "timestamp": log.timestamps,
            "weight": log.weights,
        }
        return pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None})


def coded_events(frame: pd.DataFrame, users: Ints, items: Ints) -> EventLog:
    """The log of a frame of `usable_events`, given the codes of its rows."""
    return EventLog(
        users,
        items,
        frame["rating"].to_numpy(np.float64, copy=True)
        if "rating" in frame
        else np.ones(len(frame)),
        checked_times(frame["timestamp"]) if "timestamp" in frame else None,
        frame["weight"].to_numpy(np.float64, copy=True) if "weight" in frame else None,
    )


def require_ratings(ratings: object) -> None:
    if not isinstance(ratings, Ratings):
        raise InputError("Expected Ratings. Make them with Ratings.from_frame(frame).")
