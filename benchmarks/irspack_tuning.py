"""irspack's own Optuna search over its own ranges. Runs in the peers' environment.

Usage: python irspack_tuning.py MINUTES FOLDER. The models share the minutes evenly, and each may
finish its last trial. Refitting and listing are not on the clock. Each model's lists and its
search's result are written to FOLDER.
"""

import json
import logging
import sys
import time
from pathlib import Path

import irspack
import numpy as np
import optuna
import pandas as pd
from click_jobs import as_matrix, irspack_lists
from click_settings import LENGTH
from irspack.utils import rowwise_train_test_split
from scipy import sparse

# Not its dense EASE or its SLIM, which fit the whole catalogue against every item.
MODELS = ["RP3beta", "AsymmetricCosineKNN", "AsymmetricCosineUserKNN", "IALS"]
VALIDATION_USERS = 3000
VALIDATION_SHARE = 0.2


def main(minutes: float, folder: Path) -> None:
    clicks = as_matrix(pd.read_csv(folder / "gowalla.train.csv"))
    shuffled = clicks[np.random.default_rng(0).permutation(clicks.shape[0])]
    kept, held = rowwise_train_test_split(
        shuffled[:VALIDATION_USERS], VALIDATION_SHARE, random_state=0
    )
    inner = sparse.vstack((kept, shuffled[VALIDATION_USERS:]), "csr")
    evaluator = irspack.Evaluator(held, cutoff=LENGTH, n_threads=1)
    searches = {}
    for name in MODELS:
        recommender = getattr(irspack, f"{name}Recommender")
        start = time.perf_counter()
        best, trials = recommender.tune(
            inner,
            evaluator,
            n_trials=10**6,
            timeout=60 * minutes / len(MODELS),
            tuning_random_seed=0,
            logger=logging.getLogger(__name__),
            n_threads=1,
        )
        searches[name] = {"seconds": time.perf_counter() - start, "trials": len(trials)}
        lists = irspack_lists(recommender(clicks, **best | {"n_threads": 1}).learn())
        lists().to_csv(folder / f"gowalla.tuned.{name}.csv", index=False)
    (folder / "gowalla.tuned.json").write_text(json.dumps(searches))


if __name__ == "__main__":
    optuna.logging.disable_default_handler()
    main(float(sys.argv[1]), Path(sys.argv[2]))
