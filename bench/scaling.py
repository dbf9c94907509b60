"""Draws how the time of a fixed search grows with rows, columns, states and threads.

The search is the same at every size: it builds the bit tables, and scores every single parent.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np

import bnfastcore as bn
import reporting
import tables
from reporting import header, row, timed

BASE = {"rows": 10_000, "columns": 200, "states": 3, "threads": 2}
SWEEPS: dict[str, Sequence[int]] = {
    "rows": (1000, 10_000, 100_000, 1_000_000),
    "columns": (50, 200, 800, 3200),
    "states": (2, 3, 5, 8, 12),
    "threads": range(1, (os.cpu_count() or 1) + 1),
}


def seconds_for(rows: int, columns: int, states: int, threads: int) -> float:
    codes, _ = tables.random_rows(columns, rows, np.random.default_rng(0), [states])
    data = tables.encoded(codes)
    options = {"max_parents": 1, "exhaustive": True, "threads": threads}
    return min(timed(bn.parent_sets, data, **options)[1] for _ in range(3))


def main() -> None:
    panels = reporting.panels(len(SWEEPS), per_row=2)
    header("Varied", "Sizes", "Seconds")
    for axes, (varied, sizes) in zip(panels, SWEEPS.items(), strict=True):
        seconds = [seconds_for(**BASE | {varied: size}) for size in sizes]
        row(
            varied, " / ".join(f"{it:,}" for it in sizes), " / ".join(f"{it:.3g}" for it in seconds)
        )
        axes.loglog(sizes, seconds, "o-")
        axes.set(xlabel=varied, ylabel="seconds")
        axes.set_xticks(sizes, [f"{it:,}" for it in sizes])
        axes.set_xticks([], minor=True)
    reporting.save(panels[0], "scaling")


if __name__ == "__main__":
    main()
