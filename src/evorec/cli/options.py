"""Arguments that several commands share, and printing."""

import contextlib
import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evorec.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from evorec.data import Ratings, Titles
    from evorec.data.reading import Reading


def _from_home(path: Path | None) -> Path | None:
    """Shells leave the ~ in --out=~/file as it is."""
    return path and Path(path).expanduser()


def output(description: str) -> Any:
    return Option(help=description, callback=_from_home)


Data = Annotated[str, Argument(help="A data set's name, such as ml-100k, or a file.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
ModelName = Annotated[str, Option("--model", help="A model's name, such as user-knn or blend.")]
Changes = Annotated[list[str] | None, Option("--set", help="A setting, such as k=60. Repeatable.")]
Length = Annotated[int, Option("-n", min=1, help="The length of a list.")]
Seed = Annotated[int, Option(min=0, help="The seed of the split.")]
TestShare = Annotated[float, Option(help="The share of the ratings to test on.")]
ByTime = Annotated[bool, Option("--by-time", help="Test on the latest ratings.")]
TitlesFile = Annotated[Path | None, Option("--titles", help="A file of items and their titles.")]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler to run jobs on.")]


def _reading_options(
    user_column: Annotated[str | None, Option(help="A name, or a position from 1.")] = None,
    item_column: Annotated[str | None, Option(help="A name, or a position from 1.")] = None,
    rating_column: Annotated[str | None, Option(help="A name, or a position from 1.")] = None,
    timestamp_column: Annotated[str | None, Option(help="A name, a position, or none.")] = None,
    clicks: Annotated[bool | None, Option("--clicks", help="Every row is a like.")] = None,
    layout: Annotated[str | None, Option(help="long, or wide for a column per item.")] = None,
    header: Annotated[bool | None, Option(help="Whether the file has a header.")] = None,
    separator: Annotated[str | None, Option(help="One character, tab, space or ::.")] = None,
    quotes: Annotated[bool | None, Option(help="Whether quotes enclose values.")] = None,
    encoding: Annotated[str | None, Option(help="Such as utf-8 or shift-jis.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="In dates.")] = None,
    scale: Annotated[
        tuple[float, float] | None, Option(help="The lowest and highest rating.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The sheet of a spreadsheet.")] = None,
) -> None:
    """Only its signature is used."""


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading a file. The command gets those that were given as `reading`."""
    extra = inspect.signature(_reading_options).parameters
    own = [p for name, p in inspect.signature(command).parameters.items() if name != "reading"]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        values = {name: given.pop(name) for name in extra}
        command(reading={name: v for name, v in values.items() if v is not None}, **given)

    wrapper.__signature__ = inspect.Signature([*own, *extra.values()])  # type: ignore[attr-defined]
    return wrapper


def read_data(data: str | Path, reading: dict[str, Any]) -> "Reading":
    from evorec.data import load_dataset
    from evorec.data.catalog import DATASETS
    from evorec.data.reading import Reading, inspect_file

    if data not in DATASETS:
        if not Path(data).expanduser().exists():
            raise InputError(
                f"There is no file or data set {data}. The data sets: {', '.join(DATASETS)}."
            )
        return inspect_file(data, **reading)
    if reading:
        raise InputError(f"{data} is a named data set, and the options for reading apply to files.")
    return Reading(load_dataset(str(data)), "named data set", {}, 0, 0, 0)


def titles_for(data: str, file: Path | None, ratings: "Ratings") -> "Titles":
    from evorec.data import load_titles

    return checked_titles(file, ratings) if file else load_titles(data)


def checked_titles(file: Path, ratings: "Ratings") -> "Titles":
    from evorec.data import read_titles

    titles = read_titles(file)
    if not (ratings.item_ids.codes(list(titles.by_id)) >= 0).any():
        example = ratings.item_ids.labels[0]
        raise InputError(f"{file}: none of its items is among the rated ones, such as {example}.")
    return titles


def parse_settings(changes: list[str] | None) -> dict[str, Any]:
    """`name=value` pairs. Values are JSON where they can be, and `members` is a list by commas."""
    settings: dict[str, Any] = {}
    for change in changes or ():
        name, equals, text = change.partition("=")
        if not equals:
            raise InputError(f"--set takes name=value, not {change!r}.")
        name = name.strip().replace("-", "_")
        settings[name] = [part.strip() for part in text.split(",")] if name == "members" else text
        with contextlib.suppress(json.JSONDecodeError):
            settings[name] = json.loads(text)
    return settings


def require_free(out: Path, force: bool, *inputs: str | Path | None) -> None:
    """Refuse an output that would replace something. Not even --force replaces an input."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give a file's name.")
    if out.exists():
        paths = [Path(given).expanduser() for given in inputs if given]
        if any(path.exists() and out.samefile(path) for path in paths):
            raise InputError(f"{out} is one of the inputs. Choose another name.")
        if not force:
            raise InputError(f"{out} exists. Choose another name, or replace it with --force.")


def print_json(document: Any) -> None:
    """NaN becomes null, as JSON has no such number."""
    text = json.dumps(
        document, default=lambda value: value.item() if hasattr(value, "item") else str(value)
    )
    print(json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1))


def print_table(frame: "pd.DataFrame") -> None:
    from evorec.report.tables import to_plain

    print(to_plain(frame))
