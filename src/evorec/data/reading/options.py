"""Overrides for each thing that the reader would otherwise work out."""

from typing import Literal

from evorec.core.settings import Settings

Column = str | int | None  # a name, or a position from 1


class ReadOptions(Settings):
    """On the command line, each is an option with dashes: `--user-column`.

    `timestamp_column="none"` ignores timestamps, and `clicks=True` ignores ratings.
    """

    user_column: Column = None
    item_column: Column = None
    rating_column: Column = None
    timestamp_column: Column = None
    clicks: bool = False
    layout: Literal["long", "wide"] = "long"
    header: bool | None = None
    separator: str | None = None
    quotes: bool | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    scale: tuple[float, float] | None = None
    sheet: str | None = None
