"""`evolved` from a cold start on two threads: searching, fitting, listing for all, and one request.

Each data set gets a process of its own, so that the peak memory is its own. No test is scored.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peak import peak_megabytes
from recording import on_threads, record

import evorec
from evorec.studies.evolved.protocols import protocol_for

DATA = {"gowalla": False, "beauty": True, "online-retail": True, "ml-1m": False, "ml-100k": True}
REQUESTS = 200


def measure(data: str) -> dict[str, str]:
    train = protocol_for(data, features=DATA[data]).rounds[-1].train
    start = time.perf_counter()
    cpu_start = time.process_time()
    model = evorec.make_model("evolved").fit(train)
    fitted = time.perf_counter()
    users = model.recommend(n=20)["user"].unique()
    listed = time.perf_counter()
    cpu_seconds = time.process_time() - cpu_start
    requests = []
    for user in np.random.default_rng(0).choice(users, REQUESTS):
        asked = time.perf_counter()
        model.recommend([user])
        requests.append(1000 * (time.perf_counter() - asked))
    peak = peak_megabytes()
    return {
        "search and fit, s": f"{fitted - start:.0f}",
        "lists for all, s": f"{listed - fitted:.1f}",
        "both, CPU s": f"{cpu_seconds:.0f}",
        "peak GB": f"{peak / 1000:.1f}",
        "one request, median ms": f"{np.median(requests):.1f}",
        "95th percentile": f"{np.quantile(requests, 0.95):.1f}",
    }


def main() -> None:
    on_threads(2, sys.executable, __file__, "ml-100k")  # compiles
    rows = {data: json.loads(on_threads(2, sys.executable, __file__, data)) for data in DATA}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("data")
    record("evolved", table, Path("docs/evolved.md"))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        main()
