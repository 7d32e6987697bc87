"""Time and memory to fit and serve 1,000 top-10 lists, on synthetic ratings with a long tail."""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from peak import peak_megabytes

import evorec
from evorec.data.synthetic import long_tail_events

SIZES = {100_000: (2_000, 1_500), 1_000_000: (12_000, 4_000), 10_000_000: (70_000, 10_000)}
MODELS = ["user-knn", "item-knn", "bmf", "ease", "gapso"]
FOLDER = Path("build/bench")


def measure(name: str, path: str) -> None:
    small = evorec.Ratings.from_frame(long_tail_events(100, 100, 1000, rated=True))
    evorec.make_model(name).fit(small).recommend()  # compiles
    ratings = evorec.Ratings.from_frame(pd.read_parquet(path))
    start = time.perf_counter()
    evorec.make_model(name).fit(ratings).recommend(ratings.user_ids.labels[:1000], 10)
    print(json.dumps([time.perf_counter() - start, peak_megabytes()]))


def main() -> None:
    from recording import PAGE, on_threads, record

    from evorec.report import figures

    rows = []
    FOLDER.mkdir(parents=True, exist_ok=True)
    for count, shape in SIZES.items():
        path = FOLDER / f"synthetic-{count}.parquet"
        long_tail_events(*shape, count, rated=True).drop(columns="timestamp").to_parquet(path)
        for name in MODELS:
            measured = json.loads(on_threads(2, sys.executable, __file__, name, str(path)))
            rows.append((count, name, *measured))
    table = pd.DataFrame(rows, columns=["ratings", "model", "seconds", "peak MB"])
    record("scale", table)
    title = "Fitting and serving 1,000 top-10 lists on synthetic ratings, with two threads"
    figure = figures.lines(table, "ratings", ["seconds", "peak MB"], "model", title, log="xy")
    PAGE.with_name("scale.png").write_bytes(figures.to_png(figure))


if __name__ == "__main__" and sys.argv[1:]:
    measure(*sys.argv[1:])
elif __name__ == "__main__":
    main()
