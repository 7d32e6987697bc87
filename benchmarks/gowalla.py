"""A large catalogue: evorec beside its peers, every list model, and `evolved` beside a tuned peer.

Usage: python gowalla.py [peers] [models] [tuning]; by default all three. Everything runs on one
thread, on the published split, and is scored by the same code.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from click_settings import LENGTH
from peak import peak_megabytes
from peers import FOLDER, PEERS_PYTHON, against_the_fastest, cost, run, write_split
from recording import on_threads, record

from evorec import make_model, metrics
from evorec.core.threads import thread_count
from evorec.data import published_split, sample_users
from evorec.models import MODELS, model_class

JOBS = {
    "rp3beta": ["similaripy", "irspack"],
    "item-knn": ["similaripy", "implicit", "irspack"],
    "ials": ["implicit", "irspack"],
}
MINUTES = 4
WARM_UP_USERS = 1000
NEEDS_FEATURES = "content"


def accuracy(lists: pd.DataFrame) -> dict[str, float]:
    relevant = published_split("gowalla").test
    names = (f"recall@{LENGTH}", f"ndcg@{LENGTH}")
    return {name: metrics.named(name)(lists, relevant).mean() for name in names}


def peers() -> None:
    rows = []
    for job, libraries in JOBS.items():
        for library in ("evorec", *libraries):
            measured, lists = run(library, job, "gowalla")
            row = {"data": "gowalla", "job": job, "library": library}
            rows.append(row | cost(measured) | accuracy(lists))
    table = pd.DataFrame(rows)
    record("gowalla-fastest", against_the_fastest(table, [f"ndcg@{LENGTH}"]).drop(columns="data"))
    record("gowalla-peers", table.drop(columns="data"))


def fit_and_list(name: str, minutes: float | None = None) -> dict[str, float]:
    """In this process, which has fitted no other model."""
    train = published_split("gowalla").train
    few = sample_users(train, WARM_UP_USERS).compacted()
    make_model(name).fit(few).recommend(few.user_ids.labels[:5])  # compiles
    start = time.process_time()
    model = make_model(name, **({"minutes": minutes} if minutes else {})).fit(train)
    fitted = time.process_time()
    lists = model.recommend(n=LENGTH)
    costs = {"fit, s": fitted - start, "lists, s": time.process_time() - fitted}
    return costs | {"peak MB": peak_megabytes()} | accuracy(lists)


def in_own_process(name: str, minutes: float | None = None) -> dict[str, float]:
    arguments = json.dumps([name, minutes])
    return json.loads(on_threads(1, sys.executable, __file__, "--one", arguments))


def models() -> None:
    names = [name for name in MODELS if model_class(name).takes_clicks and name != NEEDS_FEATURES]
    with ThreadPoolExecutor(thread_count()) as pool:
        rows = list(pool.map(in_own_process, names))
    table = pd.DataFrame(rows, pd.Index(names, name="model"))
    table["fit, s"] = table["fit, s"].map("{:.1f}".format)
    record("gowalla-models", table)


def tuning() -> None:
    on_threads(1, PEERS_PYTHON, "benchmarks/irspack_tuning.py", str(MINUTES), str(FOLDER))
    rows = []
    for name, search in json.loads((FOLDER / "gowalla.tuned.json").read_text()).items():
        lists = pd.read_csv(FOLDER / f"gowalla.tuned.{name}.csv")
        rows.append({"library": "irspack", "model": name} | search | accuracy(lists))
    own = pd.Series(in_own_process("evolved", MINUTES))
    row = {"library": "evorec", "model": "evolved", "seconds": own["fit, s"], "trials": ""}
    rows.append(row | own.filter(like="@").to_dict())
    record("gowalla-tuning", pd.DataFrame(rows))


if __name__ == "__main__" and sys.argv[1:2] == ["--one"]:
    print(json.dumps(fit_and_list(*json.loads(sys.argv[2]))))
elif __name__ == "__main__":
    write_split("gowalla", published_split("gowalla"))
    parts = {part.__name__: part for part in (peers, models, tuning)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
