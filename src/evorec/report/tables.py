"""A frame as Markdown, plain text or CSV, in which any text stays text."""

import io
import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_MARKDOWN = re.compile(r"([\\`*_<>|$\[\]&])")
# Text that looks guarded already is guarded again, so that reading can tell the two apart.
_FORMULA = re.compile(r"'*(?![-+]?\d+(\.\d+)?%?( \[[-+\d.%, ]+\])?\Z)[=+\-@\t\r]")
_ID_COLUMNS = ["user", "item", "similar"]


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with a named index as its first columns, and plain text column names."""
    columns = [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    return frame.set_axis(columns, axis=1).reset_index(drop=not any(frame.index.names))


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Every cell as it is shown: numbers to four decimals, and NaN as a blank."""
    table = flat(frame)
    return pd.DataFrame({name: _column_text(name, table[name]) for name in table})


def to_markdown(frame: pd.DataFrame) -> str:
    cells = as_text(frame)
    rules = ["--:" if numeric else ":--" for numeric in numeric_columns(frame)]
    header, *rows = ([*map(escape_markdown, row)] for row in (cells.columns, *cells.to_numpy()))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rules, *rows))


def to_plain(frame: pd.DataFrame) -> str:
    """Aligned columns for a terminal."""
    cells = as_text(frame)
    columns = []
    for name, numeric in zip(cells, numeric_columns(frame), strict=True):
        texts = [name, *cells[name]]
        width = max(map(len, texts))
        columns.append([text.rjust(width) if numeric else text.ljust(width) for text in texts])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Measures keep eight digits. Ids keep all of theirs, and never have an exponent.
    """
    table = flat(frame).rename(columns=_defuse)
    for name in table.columns.intersection(_ID_COLUMNS):
        table[name] = table[name].astype(object).map(_id_text, na_action="ignore")
    text = table.columns[~pd.Index(numeric_columns(table))]
    table[text] = table[text].map(_defuse)
    return table.to_csv(index=False, float_format="%.8g", lineterminator="\n")


def from_csv(text: str) -> pd.DataFrame:
    """The table that `to_csv` wrote, without its guarding apostrophes."""
    table = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="")
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].map(_restore)
    return table.rename(columns=_restore)


def numeric_columns(frame: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in flat(frame).dtypes]


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", text).replace("\n", " ")


def _id_text(label: Any) -> str:
    if isinstance(label, float | np.floating):
        return np.format_float_positional(label, trim="-")
    return str(label)


def _defuse(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _restore(value: Any) -> Any:
    return value.removeprefix("'") if isinstance(value, str) and _FORMULA.match(value) else value


def _column_text(name: str, column: pd.Series) -> pd.Series:
    if column.dtype.kind != "f":
        return column.astype(object).map(lambda value: _cell_text(value, 4))
    if name == "p":
        return column.map(lambda p: "<0.0001" if p < 0.0001 else _cell_text(p, 4))
    if "seconds" in name:
        return column.map(lambda seconds: _cell_text(seconds, 3 if seconds < 1 else 1))
    size, whole = column.abs().max(), (column.dropna() % 1 == 0).all()
    decimals = 0 if whole and size > 1 else 1 if size >= 100 else 4
    return column.map(lambda value: _cell_text(value, decimals))


def _cell_text(value: Any, decimals: int) -> str:
    if isinstance(value, Real) and value != value:
        return ""
    return f"{value:z.{decimals}f}" if isinstance(value, float) else str(value)
