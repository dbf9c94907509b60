"""Wrong directions on tables with experiments in them, with and without `interventions=`.

A fifth of the variables are chosen at random. Half the rows are observed. In each of the others one
of those variables is set: to a uniform state, or to a normal number of its own mean and variance.
"""

from __future__ import annotations

import argparse
import graphlib
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnfastcore as bn
import tables
from reporting import header, row

Column = NDArray[Any]
# From a variable's name and the columns so far: its values, and those an experiment would set.
Draw = Callable[[str, dict[str, Column]], tuple[Column, Column]]


def discrete(name: str, rows: int, rng: np.random.Generator) -> tuple[tables.Parents, Draw]:
    net = tables.classic_network(name)

    def draw(child: str, columns: dict[str, Column]) -> tuple[Column, Column]:
        natural = tables.drawn_given_parents(net, child, columns, rows, rng)
        return natural, rng.integers(len(net.states[child]), size=rows)

    return net.parents, draw


def gaussian(name: str, rows: int, rng: np.random.Generator) -> tuple[tables.Parents, Draw]:
    fits = json.loads(tables.classic_file(f"{name}.json").read_text())["cpds"]

    def draw(child: str, columns: dict[str, Column]) -> tuple[Column, Column]:
        fit = fits[child]
        mean = sum(fit["coefficients"][it][0] * columns[it] for it in fit["parents"])
        values = rng.normal(mean, fit["variance"][0] ** 0.5, rows)
        return values, rng.normal(values.mean(), values.std(), rows)

    return {child: fit["parents"] for child, fit in fits.items()}, draw


NETWORKS = {"alarm": discrete, "ecoli70": gaussian, "magic-niab": gaussian}


def experiment(name: str, rows: int, seed: int) -> tuple[tables.Parents, dict[str, Column]]:
    """Return the true graph, and shuffled columns with one more, "set"."""
    rng = np.random.default_rng(seed)
    parents, draw = NETWORKS[name](name, rows, rng)
    shuffled = rng.permutation(list(parents)).tolist()
    targets = rng.choice(shuffled, round(len(parents) / 5), replace=False)
    which = np.where(np.arange(rows) < rows // 2, "", rng.choice(targets, rows))
    columns: dict[str, Column] = {}
    for child in graphlib.TopologicalSorter(parents).static_order():
        natural, forced = draw(child, columns)
        columns[child] = np.where(which == child, forced, natural)
    return parents, {it: columns[it] for it in shuffled} | {"set": which}


def mistakes(net: bn.Network, truth: tables.Parents) -> tuple[int, int, int, int]:
    """Count reversed arcs, those that the class asserts, its open edges, and wrong pairs."""
    found, cpdag = bn.compare(net, truth), net.cpdag()
    asserted = set(found.reversed) & set(cpdag.arcs)
    wrong_pairs = found.extra + found.missing
    return len(found.reversed), len(asserted), len(cpdag.edges), len(wrong_pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(NETWORKS))
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--tables", type=int, default=10, help="for each network")
    parser.add_argument("--goal", help="default: none, so BIC")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    header(
        "Network",
        "Interventions",
        "Reversed",
        "Of those, with an arrow",
        "Open",
        "Extra or missing",
    )
    for name in given.networks:
        drawn = [experiment(name, given.rows, seed) for seed in range(given.tables)]
        numbers: dict[str, Any] = {"numeric": "gaussian"} if NETWORKS[name] is gaussian else {}
        uses: dict[str, Any] = {"ignored": {"exclude": ["set"]}, "given": {"interventions": "set"}}
        for use, options in uses.items():
            counts = []
            for truth, columns in drawn:
                data = bn.read_table(columns, **numbers, **options)
                net = bn.learn(
                    data,
                    goal=given.goal,
                    score=None if given.goal else "bic",
                    threads=given.threads,
                )
                counts.append(mistakes(net, truth))
            row(name, use, *(f"{it:.1f}" for it in np.mean(counts, axis=0)))


if __name__ == "__main__":
    main()
