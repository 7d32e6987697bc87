"""Running jobs through a Dask scheduler. Only a program that names one imports this."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

from distributed import Client, KilledWorker
from distributed.protocol import pickle

from evorec.core.deadline import check_deadline
from evorec.core.errors import InputError, WorkerError
from evorec.core.threads import computed_once

Item = TypeVar("Item")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_SECONDS_WITHOUT_WORKERS = 30.0  # time enough for a worker to start, or to be replaced


def on_cluster(address: str, job: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
    with _connected(address) as client:
        futures = [client.submit(partial(job, item), pure=False) for item in items]
        yield from _results(futures, client, address)


@contextmanager
def held_on_cluster(
    address: str, job: Callable[[Item], Result]
) -> Iterator[Callable[[list[Item]], list[Result]]]:
    """A function that runs the job on each item. Each worker gets the job once, and keeps it."""
    with _connected(address) as client:
        parcel = client.submit(_parcel, uuid4().hex, pickle.dumps(job), pure=False)
        # Dask drops a result's spare replicas between calls, so each worker has one of its own.
        copies: dict[str, Any] = {}

        def results_of(items: list[Item]) -> list[Result]:
            workers = list(client.nthreads())
            for worker in set(workers) - set(copies):
                near = {"workers": [worker], "allow_other_workers": True}
                copies[worker] = client.submit(_same, parcel, pure=False, **near)
            held = cycle([copies[worker] for worker in workers] or [parcel])
            futures = [
                client.submit(partial(_Parcel.run, item=item), next(held), pure=False)
                for item in items
            ]
            return list(_results(futures, client, address))

        yield results_of
        client.run(_release, on_error="ignore")


class _Parcel:
    """A job that travels as bytes, and is unpacked once wherever it runs."""

    def __init__(self, name: str, packed: bytes) -> None:
        self._name = name
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _parcel, (self._name, self._packed)

    def __sizeof__(self) -> int:
        return len(self._packed)  # so that the scheduler moves tasks to it, and not it to tasks

    def run(self, item: Any) -> Any:
        _last_run[:] = [self]
        return self._job(item)

    @computed_once
    def _job(self) -> Callable[[Any], Any]:
        return pickle.loads(self._packed)


_parcels: WeakValueDictionary[str, _Parcel] = WeakValueDictionary()
# After a worker dies, another may hold only borrowed replicas, which Dask drops between tasks.
_last_run: list[_Parcel] = []


def _parcel(name: str, packed: bytes) -> _Parcel:
    """This process's own. An idle worker may take over a task, which brings another's along."""
    return _parcels.setdefault(name, _Parcel(name, packed))


def _release() -> None:
    _last_run.clear()


def _same(parcel: _Parcel) -> _Parcel:
    return parcel


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not reach a Dask scheduler at {address}: {error}") from None
    with client, warnings.catch_warnings():
        # Data travels inside a task, so that the scheduler can rerun it if a worker is lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        yield client


def _results(futures: list[Any], client: Client, address: str) -> Iterator[Any]:
    try:
        for future in futures:
            _wait_for(future, client, address)
            yield future.result()
    except KilledWorker as error:
        raise WorkerError(
            "Every Dask worker that took one of the jobs died, perhaps for lack of memory."
        ) from error
    except CancelledError as error:
        raise WorkerError(f"The Dask scheduler at {address} dropped the jobs.") from error


def _wait_for(future: Any, client: Client, address: str) -> None:
    """Dask would wait for ever on a scheduler that has no workers, or has lost them all."""
    give_up_at = None
    while not _finishes_soon(future):
        check_deadline()
        if client.nthreads():
            give_up_at = None
        elif give_up_at is None:
            give_up_at = time.monotonic() + _SECONDS_WITHOUT_WORKERS
            logger.warning("Waiting for a worker to join the Dask scheduler at %s.", address)
        elif time.monotonic() > give_up_at:
            raise WorkerError(
                f"The Dask scheduler at {address} has no workers. "
                f"Start one with `dask worker {address}`."
            )


def _finishes_soon(future: Any) -> bool:
    try:
        future.exception(timeout=_POLL_SECONDS)  # returns a job's own TimeoutError
    except TimeoutError:
        return False
    return True
