"""Independent jobs, such as folds, seeds and trials, on this machine's cores or a Dask cluster.

A job must depend on its argument alone, so results never depend on where it ran. It keeps to
its caller's deadline, and knows the names that its caller registered, wherever it runs.
"""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.util import find_spec
from types import ModuleType
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError
from tqdm import tqdm

from evorec.core.deadline import check_deadline, current_deadline, until
from evorec.core.errors import InputError, WorkerError
from evorec.core.plugins import adopt, registered
from evorec.core.threads import on_threads, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_address: ContextVar[str | None] = ContextVar("address", default=None)
_inside_job: ContextVar[bool] = ContextVar("inside_job", default=False)


def parallel_map(
    job: Callable[[Item], Result], items: Iterable[Item], progress: str | None = None
) -> list[Result]:
    """`job` of each item, in order. `progress` labels a bar. Jobs within a job run one by one."""
    listed = list(items)
    hidden = progress is None or _inside_job.get()
    return list(
        tqdm(parallel_results(job, listed), progress, len(listed), leave=False, disable=hidden)
    )


@contextmanager
def shared_job(job: Callable[[Item], Result]) -> Iterator[Callable[[list[Item]], list[Result]]]:
    """A function that gives `job` of each item, for a job that holds much data and is used often.

    Threads share the data. On a cluster, it goes to each worker once for the whole block.
    """
    if address := scheduler_address():
        call = partial(_run, registered(), partial(_in_time, current_deadline(), job))
        with _dask_jobs().held_on_cluster(address, call) as results_of:
            yield results_of
    else:
        yield lambda items: on_threads([partial(job, item) for item in items])


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the block's jobs to the Dask scheduler at this address, if one is given.

    `EVOREC_SCHEDULER` does the same for a whole program, such as a notebook.
    """
    token = _address.set(address)
    try:
        yield
    finally:
        _address.reset(token)


def scheduler_address() -> str | None:
    """The Dask scheduler that jobs started here would go to, if there is one."""
    return None if _inside_job.get() else _address.get() or os.environ.get("EVOREC_SCHEDULER")


def progress_bar(label: str, total: int) -> tqdm:
    """A bar for the steps of a long task. It stays hidden for a second, and within a job."""
    return tqdm(None, label, total, leave=False, disable=_inside_job.get(), delay=1)


def parallel_results(job: Callable[[Item], Result], items: list[Item]) -> Iterable[Result]:
    """`parallel_map`, giving each result as soon as it and those before it are ready."""
    job = partial(_in_time, current_deadline(), job)
    call = partial(_run, registered(), job)
    if _inside_job.get():
        return map(job, items)
    if address := scheduler_address():
        return _dask_jobs().on_cluster(address, call, items)
    if min(thread_count(), len(items)) < 2:
        return map(job, items)
    return _on_cores(call, items)


def _on_cores(job: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
    try:
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            # Memory maps are read-only, and numba would compile every kernel again for them.
            pool = joblib.Parallel(thread_count(), return_as="generator", max_nbytes=None)
            results = pool(joblib.delayed(job)(item) for item in items)
        with warnings.catch_warnings():
            # loky replaces a worker whose memory has grown. No job is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield from results
    except TerminatedWorkerError as error:
        raise WorkerError(
            "A worker process was killed, perhaps for lack of memory. "
            "With NUMBA_NUM_THREADS=1, jobs run one at a time and need less."
        ) from error


def _dask_jobs() -> ModuleType:
    if not find_spec("distributed"):
        raise InputError("A scheduler needs Dask, which comes with evorec's `dask` extra.")
    from evorec.core import dask_jobs

    return dask_jobs


def _in_time(deadline: float, job: Callable[[Item], Result], item: Item) -> Result:
    with until(deadline):
        check_deadline()
        return job(item)


def _run(plugins: Any, job: Callable[[Item], Result], item: Item) -> Result:
    adopt(plugins)
    token = _inside_job.set(True)
    try:
        return job(item)
    finally:
        _inside_job.reset(token)
