"""Exact inference beside pyAgrum's LazyPropagation, on the same networks and evidence."""

from __future__ import annotations

import statistics
from typing import Any

import numpy as np
import pyagrum
import pyarrow as pa

import bnfastcore as bn
import tables
from reporting import cpu_timed, header, row

NETWORKS = ("alarm", "hailfinder", "andes", "pigs")
QUERIES, BATCH = 30, 10_000
# pyAgrum answers a batch a row at a time, so a part of it gives its rate.
ROWS_FOR_PYAGRUM = 300

Evidence = dict[str, Any]


def cases(net: bn.Network, count: int, observed: float) -> list[Evidence]:
    """Draw rows, and keep a fresh random share of each one's cells."""
    rng = np.random.default_rng(0)
    rows = net.sample(count, seed=0).to_pylist()
    return [{name: it for name, it in each.items() if rng.random() < observed} for each in rows]


def their_posteriors(engine: Any, evidence: Evidence, names: list[str]) -> list[Any]:
    engine.setEvidence(evidence)
    engine.makeInference()
    return [engine.posterior(name) for name in names]


def all_marginals(net: bn.Network) -> tuple[float, float]:
    model = net.to_pyagrum()
    engine, names = pyagrum.LazyPropagation(model), list(map(str, net.variables))
    queries = cases(net, QUERIES, 0.1)
    ours = [cpu_timed(net.query, evidence=evidence)[1] for evidence in queries]
    theirs = [cpu_timed(their_posteriors, engine, evidence, names)[1] for evidence in queries]
    return statistics.median(ours), statistics.median(theirs)


def batch(net: bn.Network) -> tuple[float, float]:
    """Time one variable's posterior in each row, where half of the cells are missing."""
    target = max(map(str, net.variables), key=lambda name: len(net.parents[name]))
    rows = [{it: each[it] for it in each if it != target} for each in cases(net, BATCH, 0.5)]
    table = pa.table({name: [each.get(str(name)) for each in rows] for name in net.variables})
    model = net.to_pyagrum()
    engine = pyagrum.LazyPropagation(model)
    engine.setTargets({target})
    theirs = sum(
        cpu_timed(their_posteriors, engine, it, [target])[1] for it in rows[:ROWS_FOR_PYAGRUM]
    )
    ours = min(cpu_timed(net.predict_proba, table, target)[1] for _ in range(2))
    return ours, theirs * BATCH / ROWS_FOR_PYAGRUM


def main() -> None:
    header(
        "Network",
        "All marginals, ms",
        "pyAgrum",
        "Times faster",
        "10,000 rows, s",
        "pyAgrum",
        "Times faster",
    )
    for name in NETWORKS:
        net = tables.classic_network(name)
        (one, their_one), (many, their_many) = all_marginals(net), batch(net)
        row(
            name,
            f"{1e3 * one:.3f}",
            f"{1e3 * their_one:.2f}",
            f"{their_one / one:.0f}",
            f"{many:.3f}",
            f"{their_many:.1f}",
            f"{their_many / many:.0f}",
        )
    wide = bn.learn(
        tables.draw("random2000", 5000).dataset(), score="bic", treewidth=5, time_limit=8
    )
    seconds = [cpu_timed(wide.query, evidence=it)[1] for it in cases(wide, QUERIES, 0.1)]
    row("random2000, learned at treewidth 5", f"{1e3 * statistics.median(seconds):.1f}", *[""] * 5)


if __name__ == "__main__":
    main()
