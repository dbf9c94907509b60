"""Learns Gaussian networks beside FLOP (pip install flopsearch), on one thread each.

Both maximise BIC with twice the usual penalty, and bnfastcore has shares of FLOP's time.
"""

from __future__ import annotations

import argparse
from typing import Any

import flopsearch
import numpy as np

import bnfastcore as bn
import linear
import tables
from reporting import header, row, timed

# Variables, mean degree, rows, and FLOP's restarts.
PROBLEMS = [(50, 8, 1000, 20), (100, 8, 1000, 20), (25, 16, 50_000, 20), (500, 8, 1000, 0)]
SHARES = (0.01, 0.1)


def member(cpdag: Any, names: list[str]) -> tables.Parents:
    """Return a graph of the class in which 1 marks an arc, and 2 an edge.

    Maximum cardinality search orders the edges so that they make no new collider.
    """
    edges = (cpdag == 2) | (cpdag.T == 2)
    placed = np.zeros(len(names), bool)
    parents = {}
    while not placed.all():
        child = np.argmax(np.where(placed, -1, edges[placed].sum(axis=0)))
        found = np.flatnonzero((cpdag[:, child] == 1) | (edges[child] & placed))
        parents[names[child]], placed[child] = [names[it] for it in found], True
    return parents


def compare(variables: int, degree: int, rows: int, restarts: int, seed: int) -> None:
    columns, truth = linear.draw(variables, degree, rows, seed)
    true_score = linear.bic(columns, truth, penalty=2)

    def judged(parents: tables.Parents) -> str:
        score = linear.bic(columns, parents, penalty=2) - true_score
        return f"{score:+,.0f} ({bn.compare(parents, truth).shd_cpdag})"

    matrix = np.column_stack(list(columns.values()))
    cpdag, seconds = timed(flopsearch.flop, matrix, 2.0, restarts=restarts)
    data = bn.read_table(columns, numeric="gaussian")
    ours = [bn.learn(data, penalty=2, time_limit=it * seconds, threads=1) for it in SHARES]
    theirs = judged(member(cpdag, list(columns)))
    row(
        variables,
        degree,
        f"{rows:,}",
        f"{seconds:.1f}",
        theirs,
        *(judged(it.parents) for it in ours),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    header(
        "Variables",
        "Degree",
        "Rows",
        "FLOP: seconds",
        "FLOP",
        *(f"Ours in {it:.0%}" for it in SHARES),
    )
    for problem in PROBLEMS:
        compare(*problem, seed)


if __name__ == "__main__":
    main()
