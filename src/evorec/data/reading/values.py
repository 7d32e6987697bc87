"""Columns of text as ids, ratings and times. Errors name the line and the value."""

import numpy as np
import pandas as pd

from evorec.core.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "\\n")  # in ratings and times, never ids

_NUMBER = r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
_GROUPED = r"[-+]?[1-9]\d{0,2}(,\d{3})+"
_DAY_AND_MONTH = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"
_DATE = r"\d[-/.]\d+[-/.]\d"
_COMPACT_DATE = r"(19|20)\d{6}(\d{6})?"  # 20240105, or 20240105103000
EPOCH_SECONDS = 1e8  # 1973: a number this large is a time, not a rating
_LATEST_SECONDS = 1e11  # beyond the year 5000, so larger numbers count thousandths or less


def are_numbers(column: pd.Series) -> pd.Series:
    return column.str.fullmatch(_NUMBER)


def mostly_numbers(column: pd.Series) -> bool:
    values = column[~column.str.lower().isin(MISSING)]
    return len(values) > 0 and bool(are_numbers(values).mean() > 0.9)


def are_dates(column: pd.Series) -> pd.Series:
    return column.str.contains(_DATE)


def look_like_times(column: pd.Series) -> bool:
    values = column[~column.str.lower().isin(MISSING)]
    large = pd.to_numeric(values, errors="coerce") >= EPOCH_SECONDS
    dated = are_dates(values) | values.str.contains(r"\d.*[A-Za-z]{3}.*\d|[A-Za-z]{3}.*\d{4}")
    return len(values) > 0 and bool((large | dated).all())


def parse_ids(column: pd.Series, role: str) -> pd.Series:
    """Whole numbers if every id is written as one, and else text, so that `007` stays `007`."""
    _refuse(column, column == "", f"has no {role}")
    _refuse(column, column.str.contains("\n", regex=False), "has a quote that is not closed")
    codes, labels = pd.factorize(column)
    if labels.str.fullmatch(r"(0|[1-9]\d{0,17})(\.0)?").all():
        labels = labels.str.removesuffix(".0").astype(np.int64)
    return pd.Series(labels[codes], column.index)


def parse_ratings(column: pd.Series, decimal: str | None) -> pd.Series:
    """Numbers, with NaN for an empty rating."""
    codes, labels = pd.factorize(column)
    text = pd.Series(labels).str.replace("−", "-")
    commas = text.str.contains(",", regex=False)
    if decimal is None and commas.any():
        if text[commas].str.fullmatch(_GROUPED).all():
            unclear = "has a comma that could mark decimals or thousands. Use --decimal"
            _refuse(column, commas.to_numpy()[codes], unclear)
        text = text.str.replace(",", ".")
    elif decimal:
        mark = "," if decimal == "." else "."
        text = text.str.replace(rf"[{mark}](\d{{3}})\b", r"\1", regex=True).str.replace(
            decimal, "."
        )
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    odd = ~np.isfinite(numbers) & ~text.str.lower().isin(MISSING).to_numpy()
    _refuse(column, odd[codes], "has a rating that is not a finite number")
    return pd.Series(numbers[codes], column.index)


def parse_times(column: pd.Series, day_first: bool | None) -> list[pd.Series]:
    """Epoch seconds or dates. There are two readings where day and month could be either way."""
    lengths = column.str.len()
    if column.str.isdecimal().all() and (lengths.between(9, 18) & (lengths != 14)).all():
        return [_as_seconds(column.astype("int64[pyarrow]").astype(np.int64))]
    text = column.mask(column.str.lower().isin(MISSING))
    present = text.dropna()
    if are_numbers(present).all() and not present.str.fullmatch(_COMPACT_DATE).all():
        return [_as_seconds(pd.to_numeric(text.str.replace(",", ".")))]
    orders = [False, True] if day_first is None else [day_first]
    if day_first is None and present.str.match(r"\d{1,2}\.\d{1,2}\.").all():
        orders = [True]  # dots are only ever written day first
    readings = [
        _dates(text, order) for order in orders[: 1 + present.str.match(_DAY_AND_MONTH).any()]
    ]
    failures = [reading.isna() & text.notna() for reading in readings]
    valid = [
        reading for reading, failed in zip(readings, failures, strict=True) if not failed.any()
    ]
    if not valid:
        advice = "has a timestamp that cannot be read. To ignore times, use --timestamp-column none"
        _refuse(column, min(failures, key=sum), advice)
    return valid


def _dates(text: pd.Series, day_first: bool) -> pd.Series:
    parts = (
        text.str.extract(_DAY_AND_MONTH + "(.*)") if text.str.match(_DAY_AND_MONTH).any() else None
    )
    if parts is not None:
        day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
        century = np.where(parts[2].str.len() == 4, "", np.where(parts[2] < "69", "20", "19"))
        rewritten = (
            century + parts[2] + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[3]
        )
        text = rewritten.fillna(text).mask(pd.to_numeric(month) > 12)
    return pd.to_datetime(text, format="mixed", utc=True, errors="coerce")


def _as_seconds(numbers: pd.Series) -> pd.Series:
    while numbers.abs().max() > _LATEST_SECONDS and np.isfinite(numbers.max()):
        numbers = numbers / 1000
    return numbers


def _refuse(column: pd.Series, bad: pd.Series, problem: str) -> None:
    if bad.any():
        place = int(np.argmax(np.asarray(bad)))
        value, (what, _, advice) = column.iloc[place], problem.partition(". ")
        shown = f": {value[:60]!r}" if value else ""
        raise InputError(f"line {column.index[place]} {what}{shown}. {advice}".strip(" .") + ".")
