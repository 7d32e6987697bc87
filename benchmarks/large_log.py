"""`evolved` with given genes on a large synthetic log, on two threads: time and peak memory.

    python benchmarks/large_log.py [EVENTS]

There is a user for each 25 events and an item for each 100. The latest events are held out, to
check that the lists beat `popular`. Only the full size is recorded in the docs.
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
from evorec.data.synthetic import long_tail_events
from evorec.report.tables import to_plain

EVENTS = 50_000_000
LISTED_USERS = 100_000
HELD_SHARE = 0.05
LENGTH = 10
# The members that `evolved` picks itself at the full size, with their default genes.
GENES = {
    name: {}
    for name in ("sequence-kernel", "user-kernel", "trending", "spectral", "coarse-spectral")
}


def measure(events: int) -> dict[str, str]:
    frame = long_tail_events(events // 25, events // 100, round((1 + HELD_SHARE) * events))
    held = frame[["user", "item"]].iloc[events:].copy()
    start = time.perf_counter()
    log = evorec.Ratings.from_frame(frame.iloc[:events])
    del frame
    model = evorec.make_model("evolved", genes=GENES).fit(log)
    fitted = time.perf_counter()
    users = np.random.default_rng(0).permutation(log.user_ids.labels)[:LISTED_USERS]
    lists = model.recommend(users, LENGTH)
    listed = time.perf_counter()
    peak = peak_megabytes()
    popular = evorec.make_model("popular").fit(log).recommend(users, LENGTH)
    wanted = held["user"].isin(users).sum()
    return {
        "synthetic events": f"{len(log):,}",
        "users": f"{log.n_users:,}",
        "items": f"{log.n_items:,}",
        "fit, s": f"{fitted - start:.0f}",
        "users listed": f"{lists['user'].nunique():,}",
        "lists, s": f"{listed - fitted:.0f}",
        "peak GB": f"{peak / 1000:.1f}",
        "later events found": f"{len(lists.merge(held)) / wanted:.1%}",
        "by popular": f"{len(popular.merge(held)) / wanted:.1%}",
    }


def in_own_process(events: int) -> pd.DataFrame:
    measured = json.loads(on_threads(2, sys.executable, __file__, "measure", str(events)))
    return pd.DataFrame([measured]).set_index("synthetic events")


def main(events: int) -> None:
    in_own_process(20_000)  # compiles
    table = in_own_process(events)
    if events == EVENTS:
        record("large-log", table, Path("docs/evolved.md"))
    else:
        print(to_plain(table))


if __name__ == "__main__":
    if sys.argv[1:2] == ["measure"]:
        print(json.dumps(measure(int(sys.argv[2]))))
    else:
        main(int(float(sys.argv[1])) if sys.argv[1:] else EVENTS)
