"""Runs one learner on one table, in a process of its own, for peers.py.

Each gets BIC, no bound on parents, the table already in memory, and its strongest search that
ends by itself. Only the search is timed.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from reporting import peak_megabytes, timed

Arcs = list[tuple[str, str]]


def _bnfastcore(frame: Any, threads: int, cap: float) -> Callable[[], Arcs]:
    import bnfastcore as bn

    data = bn.read_table(frame, nominal=True)
    return lambda: [(str(a), str(b)) for a, b in bn.learn(data, score="bic", threads=threads).arcs]


def _pgmpy(frame: Any, threads: int, cap: float) -> Callable[[], Arcs]:
    from pgmpy.causal_discovery import HillClimbSearch

    search = HillClimbSearch(scoring_method="bic-d", return_type="dag", show_progress=False)
    return lambda: list(search.fit(frame).causal_graph_.edges())


def _pyagrum(frame: Any, threads: int, cap: float) -> Callable[[], Arcs]:
    import pyagrum

    learner = pyagrum.BNLearner(frame)
    learner.useScoreBIC().useNoPrior().useGreedyHillClimbing()
    learner.setNumberOfThreads(threads)
    learner.setMaxTime(0.9 * cap)  # it then returns what it has
    name_of = learner.nameFromId
    return lambda: [(name_of(a), name_of(b)) for a, b in learner.learnDAG().arcs()]


def _pybnesian(frame: Any, threads: int, cap: float) -> Callable[[], Arcs]:
    import pybnesian

    options = {"bn_type": pybnesian.DiscreteBNType(), "score": "bic", "operators": ["arcs"]}
    return lambda: list(pybnesian.hc(frame, **options).arcs())


IN_PYTHON = {
    "bnfastcore": _bnfastcore,
    "pgmpy": _pgmpy,
    "pyAgrum": _pyagrum,
    "PyBNesian": _pybnesian,
}


def main(learner: str, table: str, result: str, threads: str, cap: str) -> None:
    frame = pd.read_csv(table, dtype=object).astype("category")
    search = IN_PYTHON[learner](frame, int(threads), float(cap))
    print("ready", flush=True)
    arcs, seconds = timed(search)
    Path(result).write_text(
        json.dumps({"arcs": arcs, "seconds": seconds, "megabytes": peak_megabytes()})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
