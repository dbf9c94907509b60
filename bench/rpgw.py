"""RPGw against random orderings on one cache: their rates, their scores, and their improvements."""

from __future__ import annotations

import argparse
import subprocess
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnfastcore as bn
import reporting
import tables
from reporting import header, row

SEEDS = 5
COINS = {"RPGw": 0.5, "random": 1.0}
ORDERINGS, SECONDS, SCORE = 2, 3, 4

Trace = NDArray[np.float64]


def traces(sets: bn.ParentSets, program: str, seconds: float) -> dict[str, list[Trace]]:
    command = [program, str(seconds), "2", str(SEEDS)]
    blocks = sets._sets.to_jkl().encode()
    printed = subprocess.run(command, input=blocks, capture_output=True, check=True)
    lines = np.loadtxt(printed.stdout.splitlines())
    return {
        name: [lines[(lines[:, 0] == coin) & (lines[:, 1] == seed)] for seed in range(SEEDS)]
        for name, coin in COINS.items()
    }


def lead(runs: dict[str, list[Trace]], orderings: float) -> str:
    """Return RPGw's mean lead after so many orderings, and in how many seeds it is ahead."""
    paired, random = (
        np.array([trace[trace[:, ORDERINGS] <= orderings][-1, SCORE] for trace in runs[name]])
        for name in COINS
    )
    return f"{(paired - random).mean():+,.0f} ({(paired > random + 1e-6).sum()} of {SEEDS})"


def draw(axes: Any, name: str, runs: dict[str, list[Trace]]) -> None:
    top = max(trace[-1, SCORE] for of_coin in runs.values() for trace in of_coin)
    for place, (label, of_coin) in enumerate(runs.items()):
        for seed, trace in enumerate(of_coin):
            style = {"color": f"C{place}", "alpha": 0.6, "label": None if seed else label}
            axes.step(
                trace[:, ORDERINGS],
                trace[:, SCORE] - top,
                ".-",
                where="post",
                ms=3,
                lw=0.8,
                **style,
            )
    axes.set(title=name, xscale="log", xlabel="orderings", ylabel="BIC below the best")
    axes.legend(frameon=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built bench/cpp/orderings")
    parser.add_argument(
        "networks", nargs="*", default=["alarm", "andes", "diabetes", "link", "munin", "random2000"]
    )
    parser.add_argument("--seconds", type=float, default=2, help="for each run")
    given = parser.parse_args()
    header(
        "Table",
        "Sets",
        "Random, a second",
        "RPGw, a second",
        "RPGw's lead at equal orderings",
        "At equal time",
    )
    panels = reporting.panels(len(given.networks))
    for name, axes in zip(given.networks, panels, strict=True):
        data = tables.draw(name, 10_000 if name == "alarm" else 5000).dataset()
        sets = bn.parent_sets(data, time_limit=10, threads=2)
        runs = traces(sets, given.program, given.seconds)
        ends = {label: np.array([it[-1] for it in of_coin]) for label, of_coin in runs.items()}
        rates = [
            np.median(ends[it][:, ORDERINGS] / ends[it][:, SECONDS]) for it in ("random", "RPGw")
        ]
        fewest = min(end[:, ORDERINGS].min() for end in ends.values())
        row(
            name,
            f"{len(sets):,}",
            *(f"{it:,.0f}" for it in rates),
            lead(runs, fewest),
            lead(runs, np.inf),
        )
        draw(axes, name, runs)
    reporting.save(panels[0], "rpgw")


if __name__ == "__main__":
    main()
