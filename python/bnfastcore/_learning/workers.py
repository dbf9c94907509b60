"""Spreads tasks on one table over threads, processes or a Dask cluster."""

from __future__ import annotations

import os
import pickle
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bnfastcore._base.errors import InputTypeError, brief, require
from bnfastcore._base.progress import Show

Table = TypeVar("Table")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Given the table, a task, and a callback for the engine that raises once the call is abandoned.
Job = Callable[[Table, Task, Show | None], Outcome]

_SECONDS_BETWEEN_LOOKS = 0.02
# More would share the tasks out no better, and take seconds to cancel.
_MOST_BATCHES = 1000


def count(executor: Any) -> int:
    """Return how many tasks an executor runs at once."""
    if _is_dask(executor):
        return max(1, sum(executor.nthreads().values()))
    if not isinstance(executor, futures.Executor):
        raise InputTypeError(
            "executor must be a concurrent.futures executor or a Dask client, "
            f"not {brief(executor)}"
        )
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)


def run(
    executor: Any,
    job: Job[Table, Task, Outcome],
    table: Table,
    tasks: Sequence[Task],
    show: Show | None,
    noun: str,
) -> list[Outcome]:
    """Return each task's outcome. No worker is sent the table more often than it must be."""
    workers = count(executor)
    shared = _shared_on_cluster(executor, table) if _is_dask(executor) else table
    # Other executors cannot address a worker, so each gets one batch with the table in it.
    shares_table = _is_dask(executor) or isinstance(executor, futures.ThreadPoolExecutor)
    size = -(-len(tasks) // (max(workers, _MOST_BATCHES) if shares_table else workers))
    with ExitStack() as cleanup:
        check = _check_for(executor, cleanup)
        pending = []
        for first in range(0, len(tasks), size):
            batch = tasks[first : first + size]
            pending.append(executor.submit(_run_batch, job, shared, batch, check))
            cleanup.callback(pending[-1].cancel)
        outcomes: list[Outcome] = []
        started = time.perf_counter()
        for future in pending:
            while not _ends_soon(future):
                if show:
                    phase = f"{len(outcomes)} of {len(tasks)} {noun}"
                    show(phase, time.perf_counter() - started, float("-inf"))
            outcomes += future.result()
        return outcomes


def _is_dask(executor: object) -> bool:
    return hasattr(executor, "scatter") and hasattr(executor, "nthreads")


def _shared_on_cluster(client: Any, table: object) -> Any:
    """Unlike scattered data, a task's result is made again if the workers that hold it die."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(table))


def _ends_soon(future: Any) -> bool:
    """Sleeps rather than waits, since Dask's futures and the standard ones share no way to."""
    if not future.done():
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return bool(future.done())


def _run_batch(
    job: Job[Table, Task, Outcome], table: Table, batch: Sequence[Task], check: Show | None
) -> list[Outcome]:
    outcomes = []
    for task in batch:
        if check:  # a short task ends before the engine calls it
            check("starting", 0, float("-inf"))
        outcomes.append(job(table, task, check))
    return outcomes


def _check_for(executor: Any, cleanup: ExitStack) -> Show | None:
    """Return what stops a running task after the cleanup. Cancelling its future does not."""
    if _is_dask(executor):
        return partial(_stop_if, _cancelled_on_cluster)
    if isinstance(executor, futures.ThreadPoolExecutor):
        abandoned = threading.Event()
        cleanup.callback(abandoned.set)
        return partial(_stop_if, abandoned.is_set)
    if isinstance(executor, futures.ProcessPoolExecutor):
        # An event cannot be sent to a process that has started, but a folder's name can.
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bnfastcore-"))
        return partial(_stop_if, partial(_is_gone, Path(folder)))
    return None


def _stop_if(is_abandoned: Callable[[], bool], *_: object) -> None:
    if is_abandoned():
        raise futures.CancelledError


def _is_gone(folder: Path) -> bool:
    return not folder.exists()


def _cancelled_on_cluster() -> bool:
    worker = require("distributed", "a Dask cluster", "dask").get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"
