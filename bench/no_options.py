"""Times the call with no options, from a pandas frame, beside the quickest peers on one thread.

They are FLOP on Gaussian tables and Andrey's GES on discrete ones (pip install flopsearch
andrey-core). Times are CPU seconds.
"""

from __future__ import annotations

import argparse
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

import bnfastcore as bn
import linear
import tables
from reporting import cpu_timed, header, row

# Variables, mean degree and rows.
GAUSSIAN = [(50, 8, 1000), (100, 8, 1000), (200, 4, 1000), (25, 16, 50_000)]
DISCRETE = ["child", "alarm", "hailfinder", "andes"]
# GES is not run on these.
LARGE = ["pigs", "diabetes", "link"]
ROWS = 5000


def flop(frame: pd.DataFrame) -> tuple[tables.Parents, float]:
    import flopsearch

    from gaussian import member

    cpdag, seconds = cpu_timed(flopsearch.flop, frame.to_numpy(), 2.0, restarts=0)
    return member(cpdag, list(frame)), seconds


def ges(frame: pd.DataFrame) -> tuple[tables.Parents, float]:
    import andrey

    from gaussian import member

    found, seconds = cpu_timed(andrey.ges, frame)
    cpdag = pd.DataFrame(0, frame.columns, frame.columns)
    for first, second, kind in found.structure.oriented_edges():
        cpdag.loc[first, second] = 1 if kind == "directed" else 2
    return member(cpdag.to_numpy(), list(frame)), seconds


def compare(title: str, frame: pd.DataFrame, truth: tables.Parents, peer: Any) -> None:
    net, seconds = cpu_timed(bn.learn, frame, threads=1)
    theirs: list[object] = ["", "", ""]
    if peer is not None:
        parents, taken = peer(frame)
        theirs = [peer.__name__.upper(), f"{taken:.2f}", bn.compare(parents, truth).shd_cpdag]
    row(title, f"{seconds:.2f}", bn.compare(net.parents, truth).shd_cpdag, *theirs)


def categorical(name: str, rows: int, seed: int) -> tuple[pd.DataFrame, tables.Parents]:
    drawn = tables.draw(name, rows, seed=seed)
    return pd.DataFrame(drawn.columns).astype("category"), drawn.parents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    # The first calls import and compile.
    numbers, states = pd.DataFrame(linear.draw(6, 2, 200, 0)[0]), categorical("child", 200, 0)[0]
    for peer, frame in ((flop, numbers), (ges, states)):
        peer(frame)
        bn.learn(frame)
    header("Table (variables)", "Seconds", "Wrong edges", "Peer", "Seconds", "Wrong edges")
    with threadpool_limits(1):
        for name in DISCRETE + LARGE:
            frame, truth = categorical(name, ROWS, seed)
            compare(f"{name} ({frame.shape[1]})", frame, truth, ges if name in DISCRETE else None)
        for variables, degree, rows in GAUSSIAN:
            columns, truth = linear.draw(variables, degree, rows, seed)
            title = f"Gaussian, degree {degree}, {rows:,} rows ({variables})"
            compare(title, pd.DataFrame(columns), truth, flop)


if __name__ == "__main__":
    main()
