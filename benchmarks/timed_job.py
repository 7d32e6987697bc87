"""Time one library on one job in a process of its own.

Usage: python timed_job.py LIBRARY JOB DATA FOLDER. It reads FOLDER/DATA.{train,test}.csv, and
writes the output and the measurements beside them.
"""

import json
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

import pandas as pd

_WARM_UP_ROWS = 2000
_REPEATS, _REPEAT_SECONDS = 5, 12  # short jobs are repeated, and the fastest run counts


def main(library: str, job: str, data: str, folder: str) -> None:
    train, test = (pd.read_csv(Path(folder, f"{data}.{part}.csv")) for part in ("train", "test"))
    prepare = getattr(import_module("own_jobs" if library == "evorec" else "peer_jobs"), library)
    prepare(job, data, train[:_WARM_UP_ROWS], train[:_WARM_UP_ROWS])()  # imports and compiles

    runs: list[tuple[float, float]] = []
    while len(runs) < _REPEATS and sum(cpu for cpu, _ in runs) < _REPEAT_SECONDS:
        work = prepare(job, data, train, test)
        cpu, wall = time.process_time(), time.perf_counter()
        output = work()
        runs.append((time.process_time() - cpu, time.perf_counter() - wall))

    stem = f"{data}.{job}.{library}"
    frame = output[["user", "item", "rank"]] if job == "top-10" else test.assign(prediction=output)
    frame.to_csv(Path(folder, f"{stem}.csv"), index=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    measured = {
        "cpu_seconds": min(cpu for cpu, _ in runs),
        "wall_seconds": min(wall for _, wall in runs),
        "peak_mb": peak / (2**20 if sys.platform == "darwin" else 2**10),
    }
    Path(folder, f"{stem}.json").write_text(json.dumps(measured))


if __name__ == "__main__":
    main(*sys.argv[1:])
