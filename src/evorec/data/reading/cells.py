"""A file as a grid of text cells, indexed by line number."""

import csv
import gzip
import io
import zipfile
import zlib
from pathlib import Path, PurePath
from typing import IO, NamedTuple

import charset_normalizer
import clevercsv
import pandas as pd

from evorec.core.errors import InputError, TooLargeError
from evorec.data.reading.options import ReadOptions
from evorec.data.reading.values import are_numbers, mostly_numbers

MAX_BYTES = 2**30
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 18, 60
_DOUBLE_COLON = "\x1f"  # stands in for MovieLens's "::", since a separator is one character
_SEPARATOR_NAMES = {"\t": "tab", " ": "space", _DOUBLE_COLON: "::"}
_UNREADABLE = (
    OSError,
    EOFError,
    LookupError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


class Grid(NamedTuple):
    """Stripped cells with no blank row, a few words on the file's form, and text's separator."""

    cells: pd.DataFrame
    form: str
    separator: str = ""


def read_grid(path: Path, options: ReadOptions) -> Grid:
    if not path.is_file():
        raise InputError("there is no such file.")
    try:
        suffix, content = _unpack(path)
        if suffix in (".xlsx", ".xls"):
            grid = Grid(_numbered(_sheet(content, options.sheet)), "spreadsheet")
        elif suffix == ".parquet":
            grid = Grid(_numbered(_parquet(content)), "Parquet")
        else:
            grid = _text(content, options)
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"it cannot be read ({str(error).strip()}).") from None
    cells = grid.cells.fillna("").apply(lambda column: column.str.strip())
    filled = (cells != "").to_numpy()
    if not filled.any():
        raise InputError("it is empty.")
    return grid._replace(cells=cells.loc[filled.any(axis=1), filled.any(axis=0)])


def _numbered(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1))


def _unpack(path: Path) -> tuple[str, bytes]:
    """The suffix and the bytes of the file, or of the one file inside it."""
    _require_size(path.stat().st_size)
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as stream:
            return PurePath(path.stem).suffix.lower(), _limited(stream)  # type: ignore[arg-type]
    if path.suffix.lower() != ".zip":
        return path.suffix.lower(), path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        files = [
            f for f in archive.infolist() if not f.is_dir() and PurePath(f.filename).name[0] != "."
        ]
        if len(files) != 1:
            raise InputError(f"it holds {len(files)} files, not one. Unpack the one you want.")
        _require_size(files[0].file_size)
        return PurePath(files[0].filename).suffix.lower(), archive.read(files[0])


def _limited(stream: IO[bytes]) -> bytes:
    content = stream.read(MAX_BYTES + 1)
    _require_size(len(content))
    return content


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            "it is over the limit of 1 GB. Load it yourself for Ratings.from_frame."
        )


def _sheet(content: bytes, name: str | None) -> pd.DataFrame:
    try:
        book = pd.ExcelFile(io.BytesIO(content))
    except ValueError:
        raise InputError(
            "it cannot be read as a spreadsheet. If it is text, name it .csv."
        ) from None
    sheets = pd.read_excel(book, name, header=None, dtype=str, na_filter=False)
    filled = {name: sheets} if name else {n: cells for n, cells in sheets.items() if cells.size}
    if len(filled) > 1:
        raise InputError(f"it has the sheets {list(filled)}. Choose one with --sheet.")
    return next(iter(filled.values()), pd.DataFrame())


def _parquet(content: bytes) -> pd.DataFrame:
    frame = pd.read_parquet(io.BytesIO(content), dtype_backend="numpy_nullable")
    frame = frame.reset_index(drop=not any(frame.index.names))
    header = pd.DataFrame([frame.columns], columns=frame.columns)
    return pd.concat([header.astype(str), frame.astype(str)]).set_axis(
        range(frame.shape[1]), axis=1
    )


def _text(content: bytes, options: ReadOptions) -> Grid:
    text, encoding = _decode(content, options.encoding)
    lines = [line for line in text[:_SAMPLE_BYTES].splitlines() if line.strip()]
    if not lines:
        return Grid(pd.DataFrame(), "")
    separator = _separator(lines, options.separator)
    if separator == _DOUBLE_COLON:
        text, lines = text.replace("::", separator), [s.replace("::", separator) for s in lines]
    counts = (len(line.split(None if separator == " " else separator)) for line in lines)
    cells = pd.read_csv(
        io.StringIO(text),
        sep=r"\s+" if separator == " " else separator,
        names=range(max(counts)),
        index_col=False,
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if options.quotes is False else csv.QUOTE_MINIMAL,
    )
    cells = _numbered(cells)
    if '"' in text and len(cells) < text.rstrip().count("\n") + 1:
        breaks = cells.fillna("").apply(lambda column: column.str.count("\n"))
        cells.index = breaks.index = cells.index + breaks.sum(axis=1).cumsum().shift(fill_value=0)
        if options.quotes is None:
            _refuse_swallowed_rows(cells, cells.where(breaks > 0).stack().dropna(), separator)
    name = _SEPARATOR_NAMES.get(separator, repr(separator))
    return Grid(cells, f"{encoding} text, separated by {name}", separator)


def _refuse_swallowed_rows(cells: pd.DataFrame, long: pd.Series, separator: str) -> None:
    """A stray quote joins all up to the next one into a cell, whose lines then look like rows."""
    lines = long.str.split("\n").str[1:].explode().astype(str)
    parts = lines.str.split(None if separator == " " else separator, expand=True)
    filled = cells.fillna("")[1:]
    numeric = [column for column in filled if mostly_numbers(filled[column])]
    width = (filled != "").sum(axis=1).median()
    like_rows = parts.notna().sum(axis=1) >= max(width, 2)
    for _, column in parts.reindex(columns=numeric).astype(str).fillna("").items():
        like_rows &= are_numbers(column.str.strip())
    if like_rows.any():
        raise InputError(
            f"line {like_rows.idxmax()[0]} has a quote that takes in the rows after it. If quotes "
            "are ordinary text in this file, use --no-quotes. If that is one value, use --quotes."
        )


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        return content.decode(encoding), encoding
    best = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if best is None or "\0" in str(best):
        raise InputError("it is not text in a usual encoding. Name its encoding with --encoding.")
    return str(best), best.encoding.replace("_", "-")


def _separator(lines: list[str], given: str | None) -> str:
    if given is not None:
        separator = {name: s for s, name in _SEPARATOR_NAMES.items()}.get(given, given)
        if len(separator := separator.replace("\\t", "\t")) != 1:
            raise InputError(f"--separator takes one character, tab, space or ::, not {given!r}.")
        return separator
    # Titles and comments are at the top, so the lines further down show the dialect best.
    sample = "\n".join(lines[: 2 * _SAMPLE_LINES][-_SAMPLE_LINES:]).replace("::", _DOUBLE_COLON)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[_DOUBLE_COLON, *",;\t| "])
    if dialect is None:
        raise InputError("its separator cannot be told. Name it with --separator.")
    return dialect.delimiter or ","
