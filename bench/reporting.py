"""Timing, Markdown tables and figures, alike for all benchmarks."""

from __future__ import annotations

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def timed(call: Callable[..., Result], /, *arguments: Any, **options: Any) -> tuple[Result, float]:
    started = time.perf_counter()
    result = call(*arguments, **options)
    return result, time.perf_counter() - started


def cpu_timed(
    call: Callable[..., Result], /, *arguments: Any, **options: Any
) -> tuple[Result, float]:
    """Unlike wall time, this barely depends on what else the machine is doing."""
    started = time.process_time()
    result = call(*arguments, **options)
    return result, time.process_time() - started


def peak_megabytes() -> float:
    """Return this process's peak resident memory."""
    status = Path("/proc/self/status")
    if status.exists():  # unlike getrusage, this does not count what the parent held
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def panels(count: int, per_row: int = 3) -> list[Any]:
    from matplotlib.figure import Figure

    columns, rows = min(count, per_row), -(-count // per_row)
    figure = Figure(figsize=(3.5 * columns, 2.8 * rows), layout="constrained")
    all_axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for axes in all_axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return all_axes


def save(axes: Any, name: str) -> None:
    axes.figure.savefig(FIGURES / f"{name}.png", dpi=90)
