"""evorec beside Surprise, LensKit and Cornac, on the same splits and one thread each.

A peer's finished job is kept in build/bench and not run again, since Surprise's SVD++ takes half
an hour on ML-1M. Delete that folder to time everything afresh.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from recording import on_threads, record
from tqdm import tqdm

from evorec import load_dataset, metrics
from evorec.data import Split, consecutive_folds, holdout

FOLDER = Path("build/bench")
PEERS_PYTHON = "build/peers/bin/python"
# Surprise and Cornac make user-kNN lists only by predicting every pair, which is far slower.
JOBS = {
    "user-knn": ["surprise", "lenskit", "cornac"],
    "item-knn": ["surprise", "lenskit", "cornac"],
    "bmf": ["surprise", "cornac"],
    "svdpp": ["surprise"],
    "top-10": ["lenskit"],
}
THREADED_JOBS = ["user-knn", "item-knn", "top-10"]
THREAD_ROUNDS = 3


def run(library: str, job: str, data: str, threads: int = 1) -> tuple[dict, pd.DataFrame]:
    """A job's measurements, with the seconds of every repeat, and its output."""
    stem = FOLDER / f"{data}.{job}.{library}"
    if library == "evorec" or not Path(f"{stem}.json").exists():
        python = sys.executable if library == "evorec" else PEERS_PYTHON
        on_threads(threads, python, "benchmarks/timed_job.py", library, job, data, str(FOLDER))
    return json.loads(Path(f"{stem}.json").read_text()), pd.read_csv(f"{stem}.csv")


def measure(library: str, job: str, data: str, split: Split) -> dict:
    measured, output = run(library, job, data)
    if job == "top-10":
        accuracy = {"ndcg": metrics.ndcg(output, split.test.liked()).mean()}
    else:
        accuracy = {"rmse": metrics.pooled(metrics.rmse, output.fillna(split.train.values.mean()))}
    return {"data": data, "job": job, "library": library} | cost(measured) | accuracy


def cost(measured: dict) -> dict:
    return {"CPU seconds": np.min(measured["cpu_seconds"]), "peak MB": round(measured["peak_mb"])}


def write_split(data: str, split: Split) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, part in split._asdict().items():
        columns = ["user", "item"] if part.clicks else ["user", "item", "rating"]
        part.to_frame()[columns].to_csv(FOLDER / f"{data}.{name}.csv", index=False)


def against_the_fastest(table: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """For each job, how evorec compares with the fastest peer."""
    jobs = table.set_index(["data", "job"])
    is_own = (table["library"] == "evorec").to_numpy()
    own = jobs[is_own]
    peer = jobs[~is_own].sort_values("CPU seconds").groupby(["data", "job"]).head(1).loc[own.index]
    columns = {
        "fastest peer": peer["library"],
        "times faster": (peer["CPU seconds"] / own["CPU seconds"]).map("{:,.1f}".format),
    }
    columns |= {f"{name}, ours less theirs": own[name] - peer[name] for name in measures}
    return pd.DataFrame(columns).reset_index()


def on_two_threads(job: str, data: str) -> dict:
    """One thread and two take turns, so that a busy spell on the machine slows both."""
    seconds, outputs = {1: [], 2: []}, []
    for threads in [1, 2] * THREAD_ROUNDS:
        measured, output = run("evorec", job, data, threads)
        seconds[threads] += measured["wall_seconds"]
        outputs.append(output)
    return {
        "data": data,
        "job": job,
        "ms on 1": f"{1000 * min(seconds[1]):,.1f}",
        "ms on 2": f"{1000 * min(seconds[2]):,.1f}",
        "speed-up": f"{min(seconds[1]) / min(seconds[2]):.2f}",
        "of medians": f"{np.median(seconds[1]) / np.median(seconds[2]):.2f}",
        "identical": all(output.equals(outputs[0]) for output in outputs),
    }


def main() -> None:
    splits = {
        "ml-100k": consecutive_folds(load_dataset("ml-100k"))[0],
        "ml-1m": holdout(load_dataset("ml-1m"), 0.1),
    }
    rows = []
    for data, split in splits.items():
        write_split(data, split)
        for job, peers in tqdm(JOBS.items(), data):
            rows += [measure(library, job, data, split) for library in ("evorec", *peers)]
    table = pd.DataFrame(rows)
    record("fastest", against_the_fastest(table, ["rmse", "ndcg"]))
    record("peers", table)
    threaded = [on_two_threads(job, data) for data in splits for job in THREADED_JOBS]
    record("threads", pd.DataFrame(threaded))


if __name__ == "__main__":
    main()
