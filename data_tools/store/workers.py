"""Running a step's jobs: in a process for each core, or on a Dask cluster that shares the workspace's disk."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from data_tools.errors import InputError, explain

SCHEDULER_VARIABLE = "F3D_DASK"  # the scheduler's address, or the path of its file
_CONNECT_SECONDS = 20
_PARENT_CHECK_SECONDS = 0.25

Call = Callable[[], int]


def run_calls(calls: Sequence[Call], workers: int) -> Iterator[int]:
    """Each one's result, as it comes."""
    scheduler = os.environ.get(SCHEDULER_VARIABLE)
    return _on_cluster(calls, scheduler) if scheduler else run_here(calls, workers)


def run_here(calls: Sequence[Call], workers: int) -> Iterator[int]:
    """On this machine, even if there is a cluster."""
    # joblib restarts a worker whose caches have grown, which loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pool = Parallel(
        min(workers, len(calls)),
        return_as="generator_unordered",
        batch_size=1,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    )
    return pool(map(delayed(_call), calls))


def _end_with_parent(parent_id: int) -> None:
    """A command that is killed outright can't stop its workers, so each watches for it."""

    def watch() -> None:
        while os.getppid() == parent_id:  # an orphan gets a new parent
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _on_cluster(calls: Sequence[Call], scheduler: str) -> Iterator[int]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError(
            f"${SCHEDULER_VARIABLE} needs Dask: `pip install distributed`, or f3dkit's dask extra."
        ) from error
    try:
        where = {"scheduler_file" if Path(scheduler).is_file() else "address": scheduler}
        client = Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"${SCHEDULER_VARIABLE} is {scheduler}, which can't be reached: {explain(error)}") from error
    with client:
        if any(threads > 1 for threads in client.nthreads().values()):  # GL contexts and HDF5 handles are per process
            raise InputError(f"The workers of {scheduler} have several threads. Start them with --nthreads 1.")
        try:
            for future in as_completed(client.map(_call, calls, pure=False), loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise InputError(f"A job kept ending its worker on {scheduler}, perhaps for lack of memory.") from error


def _call(call: Call) -> int:
    with threadpool_limits(1, "blas"):  # on our thin matrices, its threads only spin
        return call()
