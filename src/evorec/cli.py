"""The `evorec` command: argument parsing and printing only."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from evorec.core.errors import EvorecError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def evorec() -> None:
    """Evolutionary and combined collaborative filtering."""


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="ml-100k, ml-1m, jester or filmtrust.")],
    file: Annotated[Path | None, typer.Option(help="A copy that you already have.")] = None,
) -> None:
    """Download a data set, check it, and print where its ratings are."""
    from evorec.data import fetch_dataset

    print(fetch_dataset(name, file))


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("evorec").setLevel(logging.INFO)
    try:
        app()
    except (EvorecError, OSError) as error:
        sys.exit(f"Error: {error}")
