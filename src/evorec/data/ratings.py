"""Who rated what, and how."""

import dataclasses
import logging
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Floats, Ints, ratio
from evorec.core.errors import InputError
from evorec.core.threads import computed_once
from evorec.data.ids import Ids
from evorec.data.rows import Rows
from evorec.data.scale import Scale

logger = logging.getLogger(__name__)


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
    """At most one rating for each user and item. Make one with `from_frame`.

    `users` and `items` hold codes. A subset keeps its parent's ids and scale, so the codes of
    a training set and of its test set agree, and some of them may have no rating.
    """

    users: Ints
    items: Ints
    values: Floats
    timestamps: pd.Index | None
    user_ids: Ids
    item_ids: Ids
    scale: Scale
    clicks: bool = False

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, scale: tuple[float, float] | None = None) -> Self:
        """From the columns user, item, rating and, if there is one, timestamp.

        Rows with an empty rating are left out. Where a user rated an item twice, the latest
        rating wins: by timestamp, and then by position. Both counts are logged. The scale is the
        range of the ratings unless it is given. A frame with nothing but user, item and timestamp
        holds clicks, which all count as liked.
        """
        require_columns(frame, "user", "item")
        clicks = set(frame.columns) <= {"user", "item", "timestamp"}
        if not clicks:
            require_columns(frame, "rating")
        values = np.ones(len(frame)) if clicks else _numbers(frame["rating"])
        rated = ~np.isnan(values)
        frame, values = frame[rated], values[rated]
        if frame.empty:
            raise InputError("There are no ratings.")
        require_ids(frame)
        if not rated.all():
            logger.warning("Left out %d rows with an empty rating.", (~rated).sum())

        user_ids, users = Ids.factorize(frame["user"])
        item_ids, items = Ids.factorize(frame["item"])
        timestamps = _times(frame["timestamp"]) if "timestamp" in frame else None
        latest = is_latest(users * len(item_ids) + items, timestamps)
        if not latest.all():
            logger.warning("Left out %d repeated ratings; the latest wins.", (~latest).sum())
        checked = _scale(values[latest], scale)
        every_row = cls(users, items, values, timestamps, user_ids, item_ids, checked, clicks)
        return every_row.subset(latest)

    def to_frame(self) -> pd.DataFrame:
        """The columns that `from_frame` takes."""
        columns = {
            "user": self.user_ids.labels[self.users],
            "item": self.item_ids.labels[self.items],
        }
        if not self.clicks:
            columns["rating"] = self.values
        if self.timestamps is not None:
            columns["timestamp"] = self.timestamps
        return pd.DataFrame(columns)

    def subset(self, keep: Bools | Ints) -> Self:
        """The ratings that a mask or distinct positions select."""
        return dataclasses.replace(
            self,
            users=self.users[keep],
            items=self.items[keep],
            values=self.values[keep],
            timestamps=None if self.timestamps is None else self.timestamps[keep],
        )

    def with_user(self, history: pd.DataFrame) -> Self:
        """These ratings and one more user's, who gets the last code. Other codes do not change.

        `history` has the columns item and, unless these are clicks, rating.
        """
        columns = ["item"] if self.clicks else ["item", "rating"]
        require_columns(history, *columns)
        own = self.from_frame(history[columns].assign(user=0), self.scale)
        items = self.item_ids.codes(own.item_ids.labels[own.items])
        if unknown := own.item_ids.labels[own.items[items < 0]].tolist():
            if len(unknown) == len(own):
                raise InputError(f"None of these items is known: {unknown}.")
            logger.warning("Left out items that are not known: %s.", unknown)
        known, times = items >= 0, self.timestamps
        return dataclasses.replace(
            self,
            users=np.append(self.users, np.full(known.sum(), self.n_users)),
            items=np.append(self.items, items[known]),
            values=np.append(self.values, own.values[known]),
            timestamps=times
            if times is None
            else times.append(times[[times.argmax()] * known.sum()]),
            user_ids=self.user_ids.with_new("new user"),
        )

    def compacted(self) -> Self:
        """The same ratings, without the ids that have none."""
        return self.from_frame(self.to_frame(), self.scale)

    def without_times(self) -> Self:
        return dataclasses.replace(self, timestamps=None)

    def liked(self) -> Self:
        """The ratings in the top quarter of the scale."""
        return self.subset(self.values >= self.scale.liked)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        users, items = np.count_nonzero(self.user_counts), np.count_nonzero(self.item_counts)
        kind = "clicks" if self.clicks else f"ratings ({self.scale.low:g} to {self.scale.high:g})"
        return f"<{len(self):,} {kind}, {users:,} users, {items:,} items>"

    @property
    def pairs(self) -> Pairs:
        seconds = None if self.timestamps is None else epoch_seconds(self.timestamps)
        return Pairs(self.users, self.items, seconds)

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @computed_once
    def user_counts(self) -> Ints:
        return np.bincount(self.users, minlength=self.n_users)

    @computed_once
    def item_counts(self) -> Ints:
        return np.bincount(self.items, minlength=self.n_items)

    @computed_once
    def user_means(self) -> Floats:
        """Each user's mean rating, or the overall mean for a user with none."""
        rows = self.by_user
        totals = np.bincount(rows.rows, rows.values, self.n_users)
        return ratio(totals, self.user_counts, float(rows.values.mean()))

    @computed_once
    def by_user(self) -> Rows:
        return Rows.from_cells(self.users, self.items, self.values, (self.n_users, self.n_items))

    @computed_once
    def by_item(self) -> Rows:
        return self.by_user.transposed()

    def transposed(self) -> Self:
        """The same ratings with the roles of users and items swapped."""
        return dataclasses.replace(
            self, users=self.items, items=self.users, user_ids=self.item_ids, item_ids=self.user_ids
        )


def require_ratings(ratings: object) -> None:
    if not isinstance(ratings, Ratings):
        raise InputError("Expected Ratings. Make them with Ratings.from_frame(frame).")


def require_columns(frame: pd.DataFrame, *names: str) -> None:
    """Refuse anything but a frame that has each of these columns once."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a DataFrame with the columns {', '.join(names)}.")
    found = list(frame.columns)
    for name in names:
        if found.count(name) != 1:
            raise InputError(f"Expected one column named {name!r}, but the columns are {found}.")


def require_ids(frame: pd.DataFrame) -> None:
    """Refuse a frame in which a user or an item is blank."""
    for name in ("user", "item"):
        blank = frame[name].isna()
        if blank.any():
            raise InputError(f"Row {frame.index[blank][0]} has no {name}.")


def epoch_seconds(timestamps: pd.Index | pd.Series) -> Floats:
    """Dates as seconds since 1970, numbers as they are, and blanks as NaN."""
    times = _times(timestamps)
    if times.dtype.kind == "M":
        times = (pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC")).total_seconds()
    return times.to_numpy(np.float64, na_value=np.nan)


def _numbers(column: pd.Series) -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    odd = column[~np.isfinite(values)].dropna().astype(str)
    odd = odd[odd.str.strip() != ""]
    if len(odd):
        raise InputError(f"Row {odd.index[0]} has the rating {odd.iloc[0]!r}, not a finite number.")
    return values


def _times(column: pd.Index | pd.Series) -> pd.Index:
    if column.dtype.kind not in "iufM":
        # Text would be put in alphabetical order, and the wrong repeat would win.
        raise InputError("Timestamps must be numbers or dates. Convert text with pd.to_datetime.")
    return pd.Index(column)


def is_latest(pairs: Ints, timestamps: pd.Index | None) -> Bools:
    """Which rows are the last of their pair: by time, and then by position."""
    ordered = np.sort(pairs)
    if (ordered[1:] != ordered[:-1]).all():
        return np.ones(len(pairs), bool)
    frame = pd.DataFrame({"pair": pairs, "time": 0 if timestamps is None else timestamps})
    repeated = frame[frame["pair"].duplicated(keep=False)]
    in_order = repeated.sort_values("time", kind="stable", na_position="first")
    return ~frame.index.isin(in_order.index[in_order["pair"].duplicated(keep="last")])


def _scale(values: Floats, given: tuple[float, float] | None) -> Scale:
    seen = Scale(float(values.min()), float(values.max()))
    if given is None:
        return seen
    if not -np.inf < given[0] <= seen.low <= seen.high <= given[1] < np.inf:
        outside = seen.high if seen.high > given[1] else seen.low
        raise InputError(f"The rating {outside:g} is not within {given[0]:g} to {given[1]:g}.")
    return Scale(float(given[0]), float(given[1]))
