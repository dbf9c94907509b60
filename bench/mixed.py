"""Learns conditional Gaussian networks beside bnlearn's tabu search and PyBNesian, on one thread.

The peers allow no continuous parent of a discrete variable, so tiers keep bnfastcore to the same.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import bnfastcore as bn
import linear
from reporting import header, row, timed

Found = tuple[Iterable[Sequence[str]], float]


def _bnlearn(frame: Any) -> Found:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), file.name]
        seconds, *arcs = subprocess.check_output(command, text=True).splitlines()
    return [arc.split() for arc in arcs], float(seconds)


def _pybnesian(frame: Any) -> Found:
    import pybnesian

    started = time.thread_time()
    found = pybnesian.hc(frame, bn_type=pybnesian.CLGNetworkType(), score="bic", operators=["arcs"])
    return found.arcs(), time.thread_time() - started


def compare(variables: int, rows: int, share: float) -> None:
    columns, truth = linear.draw(variables, 3, rows, seed=0, discrete=variables // 3)
    discrete = [name for name, it in columns.items() if linear.is_discrete(it)]
    frame = pd.DataFrame(columns)
    frame[discrete] = ("s" + frame[discrete].astype(str)).astype(object).astype("category")
    data = bn.read_table(frame, numeric="gaussian")
    tiers = [discrete, list(data.continuous)]
    true_score = linear.bic(columns, truth)

    def judged(parents: Any, seconds: float) -> list[object]:
        score = linear.bic(columns, parents) - true_score
        return [f"{seconds:.3g}", f"{score:+,.0f}", bn.compare(parents, truth).shd_cpdag]

    for name, peer in (("bnlearn", _bnlearn), ("PyBNesian", _pybnesian)):
        arcs, theirs = peer(frame)
        parents: dict[str, list[str]] = {it: [] for it in columns}
        for parent, child in arcs:
            parents[child].append(parent)
        net, ours = timed(
            bn.learn, data, score="bic", tiers=tiers, time_limit=share * theirs, threads=1
        )
        row(variables, name, *judged(parents, theirs), *judged(net.parents, ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variables", nargs="*", type=int, default=[30, 200])
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--share", type=float, default=0.05, help="of the peer's time")
    given = parser.parse_args()
    header("Variables", "Peer", "Seconds", "BIC", "SHD", "Ours: seconds", "BIC", "SHD")
    for variables in given.variables:
        compare(variables, given.rows, given.share)


if __name__ == "__main__":
    main()
