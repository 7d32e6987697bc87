import os
import pickle
import signal
from functools import partial

import dask
import numba
import pytest
from distributed import LocalCluster

from evorec.core import dask_jobs
from evorec.core.deadline import until
from evorec.core.errors import InputError, OutOfTimeError, WorkerError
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


def test_a_worker_keeps_an_unpacked_job_until_it_is_released():
    """Each parcel here is dropped at once, as a borrowed replica is."""
    packed = pickle.dumps(partial(next, iter(range(9))))
    counts = [dask_jobs._parcel("job", packed).run(None) for _ in range(2)]
    dask_jobs._release()
    assert [*counts, dask_jobs._parcel("job", packed).run(None)] == [0, 1, 0]


def test_a_malformed_address_is_a_clear_error():
    with cluster("nonsense://127.0.0.1"), pytest.raises(InputError, match="Dask scheduler"):
        parallel_map(abs, [1, 2])


def test_a_killed_worker_is_a_clear_error_and_later_jobs_run(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    with pytest.raises(WorkerError, match="worker process was killed"):
        parallel_map(signal.raise_signal, [signal.SIGKILL] * 2)
    assert parallel_map(abs, [-1, -2]) == [1, 2]


@pytest.fixture
def empty_cluster(monkeypatch):
    monkeypatch.setattr(dask_jobs, "_POLL_SECONDS", 0.05)
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        local = LocalCluster(
            n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
    with local, cluster(local.scheduler_address):
        yield local


def test_a_scheduler_with_no_workers_is_reported_and_then_given_up(
    empty_cluster, monkeypatch, caplog
):
    monkeypatch.setattr(dask_jobs, "_SECONDS_WITHOUT_WORKERS", 0.1)
    with pytest.raises(WorkerError, match="has no workers"):
        parallel_map(abs, [1, 2])
    assert caplog.text.count("Waiting for a worker") == 1


def test_a_late_worker_is_waited_for_and_its_death_is_a_clear_error(empty_cluster, monkeypatch):
    monkeypatch.setattr(dask_jobs.logger, "warning", lambda *_: empty_cluster.scale(1))
    assert parallel_map(abs, [-1, -2]) == [1, 2]
    with pytest.raises(WorkerError, match="died"):
        parallel_map(signal.raise_signal, [signal.SIGKILL])


def test_a_scheduler_that_closes_is_a_clear_error(empty_cluster, monkeypatch):
    monkeypatch.setattr(dask_jobs.logger, "warning", lambda *_: empty_cluster.close())
    with pytest.raises(WorkerError, match="dropped the jobs"):
        parallel_map(abs, [1, 2])


def test_waiting_for_a_worker_ends_at_the_deadline(empty_cluster):
    with until(0), pytest.raises(OutOfTimeError):
        parallel_map(abs, [1, 2])
