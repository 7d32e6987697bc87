"""A file of item titles."""

import re
from pathlib import Path

import pandas as pd

from evorec.core.errors import InputError
from evorec.data.ids import id_key
from evorec.data.reading.cells import read_grid
from evorec.data.reading.columns import role_of
from evorec.data.reading.options import ReadOptions
from evorec.data.reading.ratings_file import naming_file
from evorec.data.reading.values import are_numbers, parse_ids
from evorec.data.titles import Titles

_TITLE = re.compile(r"(.*?)[ _]?(title|name|description)(:\w+)?")


def read_titles(path: str | Path) -> Titles:
    """The item is the first column and the title the second, unless a header names others."""
    with naming_file(path):
        cells, _, separator = read_grid(Path(path).expanduser(), ReadOptions())
        cells = cells[(cells != "").sum(axis=1) > 1]
        if cells.empty:
            raise InputError("expected a column of items and a column of titles.")
        names, (item, title) = cells.iloc[0].str.lower(), cells.columns[:2]
        items = [c for c, name in names.items() if name == "id" or role_of(name) == "item"]
        if not are_numbers(names).any() and (items or names.map(_title_rank).notna().any()):
            cells, item = cells[1:], items[0] if items else item
            title = _title_column(names[names != ""].drop(item, errors="ignore"))
            last = names.index[names != ""][-1]
        else:
            last = title if (cells != "").sum(axis=1).min() == 2 else cells.columns[-1]
        if separator == " " and title == cells.columns[1]:
            cells[title] = [" ".join(row).strip() for row in cells.iloc[:, 1:].to_numpy()]
        elif (cut := (cells.loc[:, cells.columns > last] != "").any(axis=1)).any():
            raise InputError(
                f"line {cut.idxmax()} has more values than others. A title that holds the "
                "separator needs quotes."
            )
        return Titles(
            dict(zip(map(id_key, parse_ids(cells[item], "item")), cells[title], strict=True))
        )


def _title_rank(name: str) -> int | None:
    """How surely a column of this name holds the item's own title: 0 is surest."""
    if found := _TITLE.fullmatch(name):
        if found[1] and role_of(found[1]) != "item":
            return None  # such as a brand's or a category's name
        return ("title", "name", "description").index(found[2])
    return 3 if role_of(name) == "item" and not name.endswith("id") else None


def _title_column(names: pd.Series) -> int:
    ranks = names.map(_title_rank).dropna()
    if ranks.empty and len(names) != 1:
        raise InputError(f"which of {', '.join(names)} holds the titles? Name that column title.")
    return ranks.idxmin() if len(ranks) else names.index[0]
