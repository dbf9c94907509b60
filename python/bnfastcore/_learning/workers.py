"""Spreads tasks on one table over threads, processes or a Dask cluster."""

from __future__ import annotations

import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from bnfastcore import _core
from bnfastcore._base.errors import InputTypeError, brief
from bnfastcore._base.progress import Show

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Given the table, a task, and a callback for the engine that raises once the call is abandoned.
Job = Callable[[_core.Dataset, Task, Show | None], Outcome]

_SECONDS_BETWEEN_LOOKS = 0.02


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
    job: Job[Task, Outcome],
    table: _core.Dataset,
    tasks: Sequence[Task],
    show: Show | None,
    noun: str,
) -> list[Outcome]:
    """Return each task's outcome. No worker is sent the table more often than it must be."""
    workers = count(executor)
    batches: Sequence[Sequence[Task]] = [[task] for task in tasks]
    shared: Any = table
    check = None
    with ExitStack() as cleanup:
        if _is_dask(executor):
            shared = _shared_on_cluster(executor, table)
        elif isinstance(executor, futures.ThreadPoolExecutor):
            abandoned = threading.Event()
            cleanup.callback(abandoned.set)
            check = partial(_stop_if, abandoned)
        else:
            # Such an executor cannot address a worker, so each gets one batch with the table in it.
            size = -(-len(tasks) // workers)
            batches = [tasks[first : first + size] for first in range(0, len(tasks), size)]
        pending = [executor.submit(_run_batch, job, shared, batch, check) for batch in batches]
        for future in pending:
            cleanup.callback(future.cancel)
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


def _shared_on_cluster(client: Any, table: _core.Dataset) -> Any:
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
    job: Job[Task, Outcome], table: _core.Dataset, batch: Sequence[Task], check: Show | None
) -> list[Outcome]:
    return [job(table, task, check) for task in batch]


def _stop_if(abandoned: threading.Event, *_: object) -> None:
    if abandoned.is_set():
        raise futures.CancelledError
