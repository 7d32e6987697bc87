"""A file of item titles."""

from pathlib import Path

from evorec.core.errors import InputError
from evorec.data.ids import id_key
from evorec.data.reading.cells import read_grid
from evorec.data.reading.columns import role_of
from evorec.data.reading.options import ReadOptions
from evorec.data.reading.ratings_file import naming_file
from evorec.data.reading.values import parse_ids
from evorec.data.titles import Titles


def read_titles(path: str | Path) -> Titles:
    """The item is the first column and the title the second, unless a header names others."""
    with naming_file(path):
        cells = read_grid(Path(path).expanduser(), ReadOptions()).cells
        cells = cells[(cells != "").sum(axis=1) > 1]
        if cells.empty:
            raise InputError("expected a column of items and a column of titles.")
        names = cells.iloc[0].str.lower()
        titles = names.index[names.str.fullmatch(r"(\w+[ _]?)?(title|name)(:\w+)?")]
        items = [c for c, name in names.items() if name == "id" or role_of(name) == "item"]
        body = cells[1:] if items else cells
        item = items[0] if items else cells.columns[0]
        title = titles[0] if items and len(titles) else cells.columns.drop(item)[0]
        return Titles(
            dict(zip(map(id_key, parse_ids(body[item], "item")), body[title], strict=True))
        )
