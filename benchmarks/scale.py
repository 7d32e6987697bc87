"""Time and memory to fit and serve 1,000 top-10 lists, on synthetic ratings with a long tail."""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import evorec

SIZES = {100_000: (2_000, 1_500), 1_000_000: (12_000, 4_000), 10_000_000: (70_000, 10_000)}
MODELS = ["user-knn", "item-knn", "bmf", "ease", "gapso"]
FOLDER = Path("build/bench")


def synthetic(count: int, users: int, items: int) -> pd.DataFrame:
    """Log-normal activity, Zipf popularity, and ratings from five hidden factors."""
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, 1, users), 1 / (np.arange(items) + 20)
    drawn = [rng.choice(len(w), int(1.6 * count), p=w / w.sum()) for w in weights]
    user, item = np.divmod(pd.unique(drawn[0] * items + drawn[1])[:count], items)
    p, q = (rng.normal(0, 0.55, (size, 5)).astype(np.float32) for size in (users, items))
    taste = np.einsum("ij,ij->i", p[user], q[item]) + rng.normal(3.5, 0.7, count)
    return pd.DataFrame({"user": user, "item": item, "rating": taste.round().clip(1, 5)})


def measure(name: str, path: str) -> None:
    small = evorec.Ratings.from_frame(synthetic(1000, 100, 100))
    evorec.make_model(name).fit(small).recommend()  # compiles
    ratings, start = evorec.Ratings.from_frame(pd.read_parquet(path)), time.perf_counter()
    evorec.make_model(name).fit(ratings).recommend(ratings.user_ids.labels[:1000], 10)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([time.perf_counter() - start, round(peak)]))


def main() -> None:
    from recording import PAGE, on_threads, record

    from evorec.report import figures

    rows = []
    FOLDER.mkdir(parents=True, exist_ok=True)
    for count, shape in SIZES.items():
        path = FOLDER / f"synthetic-{count}.parquet"
        synthetic(count, *shape).to_parquet(path)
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
