"""A file of ratings."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evorec.core.errors import InputError
from evorec.data.ratings import Ratings, is_latest
from evorec.data.reading.cells import read_grid
from evorec.data.reading.columns import Table, find_roles, role_of, split_header
from evorec.data.reading.options import ReadOptions
from evorec.data.reading.values import parse_ids, parse_ratings, parse_times

logger = logging.getLogger(__name__)

_DATE_ADVICE = "Say which comes first with --day-first or --month-first."


@dataclass(frozen=True)
class Reading:
    """The ratings in a file, and what was understood on the way."""

    ratings: Ratings
    form: str
    columns: dict[str, str]
    lines_above: int
    empty_ratings: int
    repeats: int


def read_ratings(path: str | Path, **options: Any) -> Ratings:
    """Read text in any usual dialect, `.gz`, `.zip`, `.xlsx` or `.parquet`. See `ReadOptions`."""
    return inspect_file(path, **options).ratings


def inspect_file(path: str | Path, **options: Any) -> Reading:
    """`read_ratings`, with an account of how the file was read."""
    given = ReadOptions(**options)
    with naming_file(path):
        cells, form = read_grid(Path(path).expanduser(), given)
        if given.layout == "wide":
            frame, above = _from_wide(cells, given)
            columns = {"user": "the first column", "item": "the header", "rating": "the cells"}
        else:
            table = split_header(cells, given)
            roles, above = find_roles(table, given), table.skipped
            frame = _from_long(table, roles, given)
            columns = {role: table.label(roles[role]) for role in frame}
        ratings = Ratings.from_frame(frame, given.scale)
    empty = int(frame["rating"].isna().sum()) if "rating" in frame else 0
    return Reading(ratings, form, columns, above, empty, len(frame) - empty - len(ratings))


def read_history(path: str | Path, clicks: bool) -> pd.DataFrame:
    """One person's items and, unless they are clicks, ratings: named columns, or in that order."""
    wanted = ["item"] if clicks else ["item", "rating"]
    with naming_file(path):
        table = split_header(read_grid(Path(path), ReadOptions()).cells, ReadOptions(), len(wanted))
        named = {role_of(table.label(column)): column for column in table.body}
        if not table.names and table.body.shape[1] == len(wanted):
            named = dict(zip(wanted, table.body, strict=True))
        if not named.keys() >= set(wanted):
            raise InputError(f"expected the columns {' and '.join(wanted)}.")
        history = parse_ids(table.body[named["item"]], "item").to_frame("item")
        return (
            history
            if clicks
            else history.assign(rating=parse_ratings(table.body[named["rating"]], None))
        )


@contextmanager
def naming_file(path: str | Path) -> Iterator[None]:
    """Start the message of any error in the block with the file's name."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _from_long(table: Table, roles: dict[str, int], given: ReadOptions) -> pd.DataFrame:
    body = table.body
    if not table.names and body.iloc[0, 0] == "":
        raise InputError(f"line {body.index[0]} has no user. If it lists items, use --layout wide.")
    frame = pd.DataFrame({role: parse_ids(body[roles[role]], role) for role in ("user", "item")})
    if "rating" in roles:
        frame["rating"] = parse_ratings(body[roles["rating"]], given.decimal)
    if "timestamp" in roles:
        first, *other = parse_times(body[roles["timestamp"]], given.day_first)
        if not other or first.rank().equals(other[0].rank()):
            return frame.assign(timestamp=first)
        pairs = frame.groupby(["user", "item"]).ngroup().to_numpy()
        disputed = is_latest(pairs, pd.Index(first)) != is_latest(pairs, pd.Index(other[0]))
        if disputed.any():
            line = body.index[disputed][0]
            raise InputError(
                f"line {line} repeats a rating, and whether {body.at[line, roles['timestamp']]!r} "
                "is "
                "the latest depends on the order of day and month, which is ambiguous. "
                f"{_DATE_ADVICE}"
            )
        logger.warning("The timestamps are ignored: day and month are ambiguous. %s", _DATE_ADVICE)
    return frame


def _from_wide(cells: pd.DataFrame, given: ReadOptions) -> tuple[pd.DataFrame, int]:
    """The header is the first row that names every column after the first."""
    complete = (cells.iloc[:, 1:] != "").all(axis=1).to_numpy()
    above = int(complete.argmax())
    if cells.shape[1] < 2 or not complete.any() or (cells[:above] != "").sum(axis=1).gt(2).any():
        raise InputError("--layout wide needs a header that names an item for every column.")
    body, items = cells[above + 1 :], parse_ids(cells.iloc[above, 1:], "item")
    rows, columns = np.nonzero((body.iloc[:, 1:] != "").to_numpy())
    values = pd.Series(body.iloc[:, 1:].to_numpy()[rows, columns], body.index[rows], dtype=str)
    frame = {
        "user": parse_ids(body.iloc[rows, 0], "user").to_numpy(),
        "item": items.to_numpy()[columns],
        "rating": parse_ratings(values, given.decimal).to_numpy(),
    }
    rated = pd.DataFrame(frame)
    return rated.dropna()[["user", "item"]] if given.clicks else rated, above
