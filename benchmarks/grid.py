"""Every model and similarity, and each call, on synthetic ratings at one size and at ten times it.

Usage: python grid.py [NAME ...]. Names limit the run to those rows, and the others are kept.
Each model has a process of its own, with one thread, and is timed on the processor's clock.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import pandas as pd
from grid_calls import SHAPES, SIZES
from recording import PAGE, on_threads, record

from evorec.core.threads import thread_count
from evorec.models import MODELS
from evorec.similarity import MeasureName

FOLDER = Path("build/bench/grid")
ROWS = ["reading", *MODELS, *(f"user-knn:{name}" for name in get_args(MeasureName))]
MOST_GROWTH = 20
LAST_COLUMNS = ["command", "peak MB"]


def kept(name: str) -> Path:
    return FOLDER / f"{name.replace(':', '.')}.json"


def measure(name: str) -> None:
    kept(name).write_text(on_threads(1, sys.executable, "benchmarks/grid_calls.py", name))
    print(name, flush=True)


def results() -> pd.DataFrame:
    """A row for each model, shape and call, with its figure at both sizes."""
    rows = [[name, *row] for name in ROWS for row in json.loads(kept(name).read_text())]
    table = pd.DataFrame(rows, columns=["model", "shape", "size", "call", "figure"])
    wide = table.pivot_table("figure", ["model", "shape", "call"], "size", sort=False)
    small, large = SIZES
    return wide.assign(growth=wide[large] / wide[small]).reset_index()


def rounded(figure: float) -> str:
    return "" if pd.isna(figure) else f"{figure:,.0f}" if figure >= 10 else f"{figure:.1f}"


def main(names: list[str]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    due = [name for name in ROWS if name in (names or ROWS) or not kept(name).exists()]
    with ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(measure, due))
    table = results()
    table.round(2).to_csv(PAGE.with_name("grid.csv"), index=False)
    shown = table[(table["shape"] == list(SHAPES)[-1]) & (table["model"] != "reading")]
    costs = shown.pivot_table(list(SIZES)[-1], "model", "call", sort=False)
    costs = costs[[*costs.columns.drop(LAST_COLUMNS), *LAST_COLUMNS]]
    record("grid", costs.map(rounded).rename_axis(columns=None))
    steep = table[table["growth"] > MOST_GROWTH]
    worst = steep.groupby(["model", "call"], sort=False)["growth"].max().reset_index()
    cells = worst["call"] + " " + worst["growth"].map("{:.0f}".format)
    calls = cells.groupby(worst["model"], sort=False).agg(", ".join)
    record("growth", calls.to_frame(f"grows over {MOST_GROWTH} times"))


if __name__ == "__main__":
    main(sys.argv[1:])
