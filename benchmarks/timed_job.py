"""Time one library on one job in a process of its own.

Usage: python timed_job.py LIBRARY JOB DATA FOLDER. It reads FOLDER/DATA.{train,test}.csv, and
writes the output and the measurements beside them.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

import pandas as pd
from peak import peak_megabytes

_WARM_UP_ROWS = 2000
# A job runs five times, but a long one stops after 12 seconds and a short one goes on for 3.
_REPEATS, _LEAST_SECONDS, _MOST_SECONDS = 5, 3, 12


def main(library: str, job: str, data: str, folder: str) -> None:
    train, test = (pd.read_csv(Path(folder, f"{data}.{part}.csv")) for part in ("train", "test"))
    peers = "peer_jobs" if "rating" in train else "click_jobs"
    prepare = getattr(import_module("own_jobs" if library == "evorec" else peers), library)
    prepare(job, data, train[:_WARM_UP_ROWS], train[:_WARM_UP_ROWS])()  # imports and compiles

    cpu_seconds: list[float] = []
    wall_seconds: list[float] = []
    while sum(wall_seconds) < (_MOST_SECONDS if len(wall_seconds) < _REPEATS else _LEAST_SECONDS):
        work = prepare(job, data, train, test)
        cpu, wall = time.process_time(), time.perf_counter()
        output = work()
        wall_seconds.append(time.perf_counter() - wall)
        cpu_seconds.append(time.process_time() - cpu)

    measured = {
        "cpu_seconds": cpu_seconds,
        "wall_seconds": wall_seconds,
        "peak_mb": peak_megabytes(),
    }
    output = output() if callable(output) else output
    is_lists = isinstance(output, pd.DataFrame)
    frame = output[["user", "item", "rank"]] if is_lists else test.assign(prediction=output)
    stem = f"{data}.{job}.{library}"
    frame.to_csv(Path(folder, f"{stem}.csv"), index=False)
    Path(folder, f"{stem}.json").write_text(json.dumps(measured))


if __name__ == "__main__":
    main(*sys.argv[1:])
