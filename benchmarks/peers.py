"""evorec beside Surprise, LensKit and Cornac, on the same splits and one thread each.

A peer's finished job is kept in build/bench and not run again, since Surprise's SVD++ takes half
an hour on ML-1M. Delete that folder to time everything afresh.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from recording import on_threads, record
from tqdm import tqdm

from evorec import load_dataset, metrics
from evorec.data import Split, consecutive_folds, holdout

FOLDER, PEERS_PYTHON = Path("build/bench"), "build/peers/bin/python"
# Surprise and Cornac make user-kNN lists only by predicting every pair, which is far slower.
JOBS = {
    "user-knn": ["surprise", "lenskit", "cornac"],
    "item-knn": ["surprise", "lenskit", "cornac"],
    "bmf": ["surprise", "cornac"],
    "svdpp": ["surprise"],
    "top-10": ["lenskit"],
}


def measure(
    library: str, job: str, data: str, split: Split, threads: int = 1
) -> tuple[dict, pd.DataFrame]:
    stem = FOLDER / f"{data}.{job}.{library}"
    if library == "evorec" or not Path(f"{stem}.json").exists():
        python = sys.executable if library == "evorec" else PEERS_PYTHON
        on_threads(threads, python, "benchmarks/timed_job.py", library, job, data, str(FOLDER))
    output = pd.read_csv(f"{stem}.csv")
    if job == "top-10":
        accuracy = {"ndcg": metrics.ndcg(output, split.test.liked()).mean()}
    else:
        accuracy = {"rmse": metrics.pooled(metrics.rmse, output.fillna(split.train.values.mean()))}
    return json.loads(Path(f"{stem}.json").read_text()) | accuracy, output


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    splits = {
        "ml-100k": consecutive_folds(load_dataset("ml-100k"))[0],
        "ml-1m": holdout(load_dataset("ml-1m"), 0.1),
    }
    rows, threaded = [], []
    for data, split in splits.items():
        for name, part in split._asdict().items():
            part.to_frame()[["user", "item", "rating"]].to_csv(
                FOLDER / f"{data}.{name}.csv", index=False
            )
        for job, peers in tqdm(JOBS.items(), data):
            own, output = measure("evorec", job, data, split)
            for library in ("evorec", *peers):
                found = own if library == "evorec" else measure(library, job, data, split)[0]
                slower = found["cpu_seconds"] / own["cpu_seconds"]
                rows.append(
                    {"data": data, "job": job, "library": library, "times evorec's": slower} | found
                )
            if "knn" in job or job == "top-10":
                two, again = measure("evorec", job, data, split, threads=2)
                seconds = own["wall_seconds"], two["wall_seconds"]
                threaded.append(
                    (data, job, *seconds, seconds[0] / seconds[1], output.equals(again))
                )
    table = pd.DataFrame(rows).rename(columns={"cpu_seconds": "CPU seconds", "peak_mb": "peak MB"})
    columns = ["data", "job", "library", "CPU seconds", "times evorec's", "peak MB", "rmse", "ndcg"]
    record("peers", table[columns].round({"peak MB": 0}))
    record(
        "threads",
        pd.DataFrame(
            threaded,
            columns=["data", "job", "seconds on 1", "seconds on 2", "speed-up", "identical"],
        ),
    )


if __name__ == "__main__":
    main()
