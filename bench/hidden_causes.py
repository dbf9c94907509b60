"""Counts the true and the false causal claims of a CPDAG and a PAG, when causes are hidden."""

from __future__ import annotations

import argparse
import time
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

import bnfastcore as bn
import linear
import tables
from reporting import header, row

NETWORKS = ["gaussian50", "mixed30", "alarm", "insurance", "child"]


def drawn(name: str, rows: int, seed: int) -> tuple[Mapping[str, Any], tables.Parents]:
    """``name`` is that of a classic network, or ``gaussian`` or ``mixed`` and a size."""
    kind = name.rstrip("0123456789")
    if kind not in ("gaussian", "mixed"):
        table = tables.draw(name, rows, seed=seed)
        return table.columns, table.parents
    size = int(name.removeprefix(kind))
    return linear.draw(size, 3, rows, seed, discrete=size // 3 * (kind == "mixed"))


def claims(edges: list[tuple[Any, str, Any]], dag: Any, joined: set[frozenset[Any]]) -> list[int]:
    """Each tail and arrowhead is a claim. An edge that the true PAG lacks is one false claim."""
    found = []
    for a, mark, b in edges:
        if frozenset((a, b)) not in joined:
            found.append(False)
            continue
        ends = ((mark[0], nx.has_path(dag, a, b)), (mark[2], nx.has_path(dag, b, a)))
        found += [(sign == "-") == causes for sign, causes in ends if sign != "o"]
    return [sum(found), len(found) - sum(found)]


def measured(name: str, rows: int, hidden: float, seed: int) -> list[float]:
    columns, parents = drawn(name, rows, seed)
    dag = nx.from_dict_of_lists(parents, nx.DiGraph).reverse()
    forks = sorted(variable for variable in dag if dag.out_degree(variable) > 1)
    gone = np.random.default_rng(seed).permutation(forks)[: round(hidden * len(dag))]
    table = {variable: column for variable, column in columns.items() if variable not in gone}
    cpdag = bn.learn(table, threads=1).cpdag()
    started = time.process_time()
    pag = bn.learn_pag(table, threads=1)
    seconds = time.process_time() - started
    difference = bn.compare(pag, dag)
    pairs = [(a, b) for a, _, b in pag.edges if (a, b) not in difference.extra]
    joined = set(map(frozenset, pairs + difference.missing))
    arcs = [(a, "-->", b) for a, b in cpdag.arcs] + [(a, "o-o", b) for a, b in cpdag.edges]
    marks = [mark for _, mark, _ in pag.edges]
    figures = claims(arcs, dag, joined) + claims(pag.edges, dag, joined)
    return [*figures, marks.count("<->"), len(marks), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", default=NETWORKS)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--hidden", type=float, default=0.15, help="the share of the variables")
    given = parser.parse_args()
    header("Network", "CPDAG: true; false", "PAG: true; false", "`<->` of all edges", "CPU seconds")
    for name in given.names:
        runs = [measured(name, given.rows, given.hidden, seed) for seed in range(given.samples)]
        *counts, seconds = np.sum(runs, axis=0)
        cells = "{:.0f}; {:.0f}|{:.0f}; {:.0f}|{:.0f} of {:.0f}".format(*counts).split("|")
        row(name, *cells, f"{seconds / given.samples:.1f}")


if __name__ == "__main__":
    main()
