"""Proves optima by `method="exact"`, on one thread, from tables that GOBNILP was also given."""

from __future__ import annotations

import argparse
import graphlib

import numpy as np

import bnfastcore as bn
import tables
from reporting import cpu_timed, header, row

# Network, rows and `max_parents`.
PROBLEMS = [
    ("insurance", 1000, 3),
    ("insurance", 10_000, 3),
    ("water", 5000, 3),
    ("mildew", 10_000, 3),
    ("alarm", 1000, 3),
    ("alarm", 10_000, 3),
    ("barley", 5000, 3),
    ("hailfinder", 1000, 3),
    ("hailfinder", 10_000, 3),
    ("hepar2", 5000, 3),
    ("win95pts", 500, 3),
    ("pathfinder", 1000, 3),
    ("win95pts", 5000, 3),
    ("munin1", 1000, 2),
    ("andes", 1000, 2),
    ("diabetes", 1000, 2),
]


def table(name: str, rows: int) -> bn.Dataset:
    net, rng = tables.classic_network(name), np.random.default_rng(1)
    columns: tables.Columns = {}
    for child in map(str, graphlib.TopologicalSorter(net.parents).static_order()):
        columns[child] = tables.drawn_given_parents(net, child, columns, rows, rng)
    return tables.encoded({it: columns[it] for it in sorted(columns) if np.ptp(columns[it])})


def closed_without_solver(data: bn.Dataset, max_parents: int, best: float) -> float:
    """Return the share of the way from each variable's best set to `best` that the bound goes."""
    sets = bn.parent_sets(data, max_parents=max_parents, exhaustive=True)
    report = bn.learn(sets, method="anneal", time_limit=1, threads=1).report
    assert report is not None and report.upper_bound is not None
    loosest = sum(sets.of(name)[0][0] for name in data.variables)
    return float((loosest - report.upper_bound) / (loosest - best))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK")
    parser.add_argument("--seconds", type=float, default=120)
    given = parser.parse_args()
    header("Network", "Rows", "Parents", "BIC", "Seconds", "Gap", "Closed without a solver")
    for name, rows, most in PROBLEMS:
        if given.names and name not in given.names:
            continue
        data = table(name, rows)
        net, took = cpu_timed(
            bn.learn, data, method="exact", max_parents=most, time_limit=given.seconds, threads=1
        )
        assert net.report is not None and net.score is not None
        closed = closed_without_solver(data, most, net.score)
        figures = f"{net.score:,.2f}", f"{took:.1f}", f"{net.report.gap:.1f}", f"{closed:.1%}"
        row(f"{name} ({len(data.variables)})", f"{rows:,}", most, *figures)


if __name__ == "__main__":
    main()
