"""Finding the header row, and the role of each column."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evorec.core.errors import InputError
from evorec.data.reading.options import Column, ReadOptions
from evorec.data.reading.values import MISSING, are_numbers, look_like_times, mostly_numbers

_NAMES = {
    "user": "user u customer client member visitor reader reviewer rater person account listener",
    "item": "item i movie film product book song track article joke game artist business "
    "asin isbn sku",
    "rating": "rating ratings score stars star rate overall starrating userrating bookrating",
    "timestamp": "timestamp time date datetime ts unixtime unixreviewtime",
}
# When the row's own event happened, unlike a release date or a time spent watching.
_EVENT = "(rating|rated|review(ed)?|order(ed)?|purchased?|invoice|transaction|event|created)"
_EVENT_TIME = re.compile(f"{_EVENT}(date|time|datetime|timestamp|at|on)|date(of)?{_EVENT}")
_PREFERRED = re.compile("id$|timestamp$|^unix|^(date|time|datetime|ts)$")  # among names of one role
_TOP_ROWS, _BODY_ROWS = 40, 2000
_FEW_VALUES, _MANY_VALUES = 21, 101  # distinct values that a rating scale has, and cannot have
_ADVICE = (
    "Name them with --user-column, --item-column and --rating-column (or --clicks if there are no "
    "ratings). For a table with a column for each item, use --layout wide."
)


class Table(NamedTuple):
    """The rows under the header, each column's name if there is a header, and the lines above."""

    body: pd.DataFrame
    names: dict[int, str] | None
    skipped: int

    def label(self, column: int) -> str:
        return (self.names or {}).get(column) or f"column {column + 1}"


def role_of(name: str) -> str | None:
    """The role that a column's name implies: `userId`, `USER_ID` and `user_id:token` are alike."""
    stem = re.sub(r"ids?$", "", _letters(name)) or _letters(name)
    if _EVENT_TIME.fullmatch(stem):
        return "timestamp"
    return next((role for role, names in _NAMES.items() if stem in names.split()), None)


def split_header(cells: pd.DataFrame, options: ReadOptions, width: int = 2) -> Table:
    """Skip any title or comment, and tell whether the first real row is a header.

    A real row has at least `width` cells.
    """
    top, sample = cells[:_TOP_ROWS], cells[: _TOP_ROWS + _BODY_ROWS]
    given = {options.user_column, options.item_column, options.rating_column} - {None}
    named = [
        len({role_of(cell) for cell in row} - {None}) >= width
        or any(cell in given and not cell.isdecimal() for cell in row)
        for row in top.to_numpy()
    ]
    filled = (sample != "").sum(axis=1).to_numpy()
    usual = max(int(np.median(filled[len(filled) // 2 :])), width)
    numeric = [c for c in cells if mostly_numbers(sample[c][len(sample) // 2 :])]

    def is_data(row: int) -> bool:
        return all(
            are_numbers(top[c][row : row + 1]).all() or _blank(top[c].iloc[row]) for c in numeric
        )

    def is_real(row: int) -> bool:
        comment = top.iloc[row, 0].startswith("#") and not (
            numeric and is_data(row) and filled[row] >= usual
        )
        return not comment and (filled[row] >= usual or (filled[row] >= width and is_data(row)))

    headers = [
        row
        for row in range(len(top))
        if named[row] and (row == 0 or not numeric or not is_data(row))
    ]
    if headers and options.header is not False:
        # A title can name the columns too, so the last such row before the data is the header.
        first = next(row for row in headers if row + 1 not in headers)
        has_header = True
    else:
        first = next(filter(is_real, range(len(top))), 0)
        # With no numbers to go by, one name of a column is enough if no other row repeats it.
        lone_name = role_of(top.iloc[first, 0]) == "user" or (
            not numeric
            and any(role_of(c) and (cells[n] == c).sum() == 1 for n, c in top.iloc[first].items())
        )
        has_header = (lone_name or not is_data(first)) if options.header is None else options.header
    body = cells[first + has_header :]
    if body.empty:
        raise InputError("it has a header and no rows.")
    names = dict(cells.iloc[first]) if has_header else None
    return Table(_used_columns(body, names), names, first)


def find_roles(table: Table, options: ReadOptions) -> dict[str, int]:
    """The columns of the user and the item, and of the rating and timestamp if there are any."""
    given = {role: getattr(options, f"{role}_column") for role in _NAMES}
    unwanted = {"rating"} if options.clicks else set()
    unwanted |= {"timestamp"} if given["timestamp"] == "none" else set()
    roles = {r: locate(table, c) for r, c in given.items() if c is not None and r not in unwanted}
    if len(set(roles.values())) < len(roles):
        raise InputError("one column was given two roles.")
    free = [c for c in table.body if c not in roles.values() and not _is_index(table, c)]
    wanted = [role for role in _NAMES if role not in roles]
    if table.names:
        roles |= _by_name(table, free, [role for role in wanted if role not in unwanted])
    else:
        roles |= _by_position(table, free, wanted, options.clicks)
    others = [c for c in free if c not in roles.values() and role_of(table.label(c)) is None]
    unsure = table.names and "rating" not in {*roles, *unwanted} and others
    if not {"user", "item"} <= roles.keys() or unsure:
        raise _cannot_tell(table)
    return {role: roles[role] for role in _NAMES if role in roles and role not in unwanted}


def locate(table: Table, column: Column) -> int:
    """The column that has this name, or else this position."""
    matches = [c for c, name in (table.names or {}).items() if name == str(column)]
    if not matches and str(column).isdecimal() and int(str(column)) - 1 in table.body:
        matches = [int(str(column)) - 1]
    if len(matches) != 1 or matches[0] not in table.body:
        raise InputError(f"expected one column {column!r}, but the columns are {_listing(table)}.")
    return matches[0]


def _by_name(table: Table, free: list[int], wanted: list[str]) -> dict[str, int]:
    roles = {}
    for role in wanted:
        found = [c for c in free if role_of(table.label(c)) == role]
        best = [c for c in found if _PREFERRED.search(_letters(table.label(c)))] or found
        if len(best) > 1:
            labels = " and ".join(map(table.label, best))
            raise InputError(f"{labels} could each be the {role}. Choose with --{role}-column.")
        if best:
            roles[role] = best[0]
    return roles


def _by_position(table: Table, free: list[int], wanted: list[str], clicks: bool) -> dict[str, int]:
    """User, item and rating in that order, and a column of times anywhere after the ids."""
    sample, ids = table.body[:_BODY_ROWS], [role for role in wanted if role in ("user", "item")]
    roles, rest = dict(zip(ids, free, strict=False)), free[len(ids) :]
    times = [c for c in rest if look_like_times(sample[c])]
    rest = [c for c in rest if c not in times]
    if "timestamp" in wanted and len(times) == 1:
        roles["timestamp"] = times[0]
    if "rating" in wanted and not clicks and (rest or len(times) > 1):
        if len(rest) != 1 or _rating_is_elsewhere(table.body, [roles[r] for r in ids], rest[0]):
            raise _cannot_tell(table)
        roles["rating"] = rest[0]
    return roles


def _rating_is_elsewhere(body: pd.DataFrame, ids: Sequence[int], rating: int) -> bool:
    """Whether a supposed id column looks more like ratings than the supposed ratings do."""
    for column in ids:
        values = pd.Series(body[column].unique())
        if len(values) <= _MANY_VALUES and are_numbers(values).all():
            if values.str.contains(r"[.,]\d*[1-9]").any():
                return True
            others = pd.Series(body[rating].unique())
            whole = not others.str.contains("[.,]").any()
            if whole and len(values) <= _FEW_VALUES and len(others) > _MANY_VALUES:
                return True
    return False


def _used_columns(body: pd.DataFrame, names: dict[int, str] | None) -> pd.DataFrame:
    filled = body != ""
    last = max((c for c, name in (names or {}).items() if name), default=np.inf)
    beyond = filled.loc[:, filled.columns > last].any(axis=1)
    if beyond.any():
        raise InputError(
            f"line {beyond.idxmax()} has more values than the header has names. "
            "Values that hold the separator, such as decimal commas, need quotes."
        )
    return body[[c for c in body if (names or {}).get(c) or filled[c].any()]]


def _is_index(table: Table, column: int) -> bool:
    """Whether this is the row index that pandas or R saves before the real columns."""
    if column != table.body.columns[0]:
        return False
    if table.names:
        return table.names[column] in ("", "index") or table.names[column].startswith("Unnamed")
    first = table.body[column][:_BODY_ROWS]
    return table.body.shape[1] > 3 and first.tolist() == list(map(str, range(len(first))))


def _blank(cell: str) -> bool:
    return cell.lower() in MISSING


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.partition(":")[0].lower())


def _listing(table: Table) -> str:
    examples = table.body.iloc[0]
    shown = [f"{table.label(c)} ({examples[c][:20]!r})" for c in table.body.columns[:12]]
    return ", ".join(shown) + ", …" * (table.body.shape[1] > len(shown))


def _cannot_tell(table: Table) -> InputError:
    advice = _ADVICE + " If those names are a row of data, use --no-header." * bool(table.names)
    return InputError(f"the roles of its columns cannot be told: {_listing(table)}. {advice}")
