"""Burmeister's `.cxt` format, in which FCA's tools exchange contexts.

Its lines: `B`, a name or none, the two sizes, a blank, a name for each object and then for each
attribute, and a row of `X` and `.` for each object. Here objects are users, and attributes items.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from evorec.core.errors import InputError
from evorec.core.files import write_atomically
from evorec.fca.context import Context

_MARKS = frozenset("Xx.")


def read_cxt(path: str | Path, encoding: str = "utf-8-sig") -> Context:
    """The context in a file, with its names as labels."""
    path = Path(path).expanduser()
    try:
        lines = [line.strip() for line in path.read_text(encoding).rstrip().split("\n")]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f'{path} is not {encoding} text. Try encoding="cp1252".') from None
    match lines:
        case ["B", _, users, items, *body] if users.isdecimal() and items.isdecimal():
            height = int(users)
            width = int(items)
        case _:
            raise InputError(f"{path} must open with lines for B, a name or none, and two sizes.")
    needed = 2 * height + width
    if body[:1] == [""]:
        body = body[1:]
    if len(body) != needed:
        raise InputError(
            f"{path} has {len(body):,} lines of names and crosses, and its {height:,} objects and "
            f"{width:,} attributes need {needed:,}."
        )
    rows = body[height + width :]
    for number, row in enumerate(rows, len(lines) - height + 1):
        if len(row) != width or not _MARKS.issuperset(row):
            raise InputError(f"Line {number} of {path} must be {width} marks, each X or a dot.")
    crosses = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width) != ord(".")
    return Context.from_matrix(pd.DataFrame(crosses, body[:height], body[height : height + width]))


def write_cxt(context: Context, path: str | Path) -> None:
    """Write a context, whole or not at all, with its labels as names."""
    names = [str(label) for label in (*context.user_labels, *context.item_labels)]
    for name in names:
        if "\n" in name or "\r" in name:
            raise InputError(f"A name in a .cxt file is one line, and {name!r} is not.")
    width = context.users_of.height
    lines = ["B", "", str(context.items_of.height), str(width), "", *names]
    for items in context.items_of.each():
        marks = np.full(width, b".")
        marks[items] = b"X"
        lines.append(marks.tobytes().decode())
    write_atomically(Path(path).expanduser(), "\n".join([*lines, ""]))
