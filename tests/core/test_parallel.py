import os
import signal
from functools import partial

import numba
import pytest
from distributed import LocalCluster

from evorec.core.errors import InputError
from evorec.core.parallel import cluster, parallel_map
from evorec.data import random_folds
from evorec.evaluation import Training, cross_validate, tune
from tests.synthetic import small


def summaries(ratings, folds):
    scores = cross_validate(small("bmf", epochs=5), random_folds(ratings, folds))
    return {task: score.summary() for task, score in scores.items()}


def test_workers_give_the_serial_results(ratings, monkeypatch):
    results = []
    for workers in (1, 2):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", workers)
        results.append(summaries(ratings, 3))
    assert results[0] == results[1]


def test_a_cluster_gives_the_serial_results_when_a_worker_is_killed(ratings, tmp_path, monkeypatch):
    def job(marker, folds):
        if folds == 4 and marker and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return summaries(ratings, folds), os.getpid()

    def tuned():
        return tune(small("bmf", epochs=5), Training.of(ratings), 3)["ratings"].changes

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    serial, changes = parallel_map(partial(job, None), range(2, 7)), tuned()
    local = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, cluster(local.scheduler_address):
        spread = parallel_map(partial(job, tmp_path / "killed"), range(2, 7))
        assert tuned() == changes
    assert int((tmp_path / "killed").read_text()) != os.getpid()
    assert [scores for scores, _ in spread] == [scores for scores, _ in serial]
    assert os.getpid() not in {pid for _, pid in spread}


def test_a_malformed_address_is_a_clear_error():
    with cluster("nonsense://127.0.0.1"), pytest.raises(InputError, match="Dask scheduler"):
        parallel_map(abs, [1, 2])
