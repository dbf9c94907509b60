"""Importance sampling beside pyAgrum's samplers: honest errors, and the time to reach 0.01.

Ten leaves are observed, as a drawn row has them, and every other variable's posterior is asked for.
The error is the largest over all states. Each sampler has one thread, and is timed in CPU seconds.
"""

from __future__ import annotations

import argparse
import time
from typing import Any

import numpy as np
import pyagrum

import bnfastcore as bn
import tables
from bnfastcore._model.inference import Sampling
from bnfastcore._model.queries import marginals
from reporting import header, row

LEAVES, ERROR, FEWEST_DRAWS = 10, 0.01, 1000
SAMPLERS = (
    "WeightedSampling",
    "ImportanceSampling",
    "GibbsSampling",
    "LoopyWeightedSampling",
    "LoopyImportanceSampling",
    "LoopyGibbsSampling",
)

Answers = dict[Any, Any]


def observed_leaves(net: bn.Network, seed: int) -> dict[str, str]:
    parents = {parent for parent, _ in net.arcs}
    leaves = [str(name) for name in net.variables if name not in parents]
    world = net.sample(1, seed=seed).to_pylist()[0]
    return {
        it: world[it] for it in np.random.default_rng(seed).permutation(leaves)[:LEAVES].tolist()
    }


def largest_error(found: Answers, exact: Answers) -> float:
    return float(
        max(abs(found[it][state] - exact[it][state]) for it in exact for state in exact[it])
    )


def ours(net: bn.Network, evidence: dict[str, str], exact: Answers) -> tuple[int, float, Answers]:
    """Double the draws until the error is reached. The seconds are those of all runs together."""
    draws, started = FEWEST_DRAWS, time.process_time()
    while True:
        # A query would be exact here, so the sampler is called from within.
        sampling = Sampling(samples=draws, seed=draws, threads=1, most_exact_cells=0)
        found = marginals(net._net, list(exact), evidence, sampling=sampling)
        if largest_error(found, exact) <= ERROR:
            return draws, time.process_time() - started, found
        draws *= 2


def theirs(
    model: Any, sampler: str, evidence: dict[str, str], exact: Answers, seconds: float
) -> tuple[float, float]:
    """Return the error after a run of about so many seconds, and its true CPU time."""
    started = time.process_time()
    engine = getattr(pyagrum, sampler)(model)
    engine.setEpsilon(1e-12)
    engine.setMinEpsilonRate(1e-12)
    engine.setMaxIter(10**9)
    engine.setMaxTime(seconds)
    engine.setEvidence(evidence)
    engine.makeInference()
    used = time.process_time() - started
    found = {it: dict(zip(exact[it], engine.posterior(it).tolist(), strict=True)) for it in exact}
    return largest_error(found, exact), used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=["andes", "link"])
    parser.add_argument("--queries", type=int, default=5)
    parser.add_argument(
        "--times", type=float, default=5, help="pyAgrum's time, in multiples of ours"
    )
    parser.add_argument("--samplers", nargs="*", default=SAMPLERS)
    given = parser.parse_args()
    pyagrum.setNumberOfThreads(1)
    header(
        "Network",
        "Draws",
        "Effective",
        "Seconds",
        "Most standard errors off",
        *(f"{it}: error (seconds)" for it in given.samplers),
    )
    for name in given.networks:
        net = tables.classic_network(name)
        model = net.to_pyagrum()
        for seed in range(given.queries):
            evidence = observed_leaves(net, seed)
            exact = {it: net.query(it, evidence)[it] for it in net.variables if it not in evidence}
            draws, seconds, found = ours(net, evidence, exact)
            off = max(
                abs(found[it][state] - exact[it][state]) / found[it].standard_errors[state]
                for it in exact
                for state in exact[it]
            )
            effective = min(it.effective_samples for it in found.values())
            peers = [
                theirs(model, it, evidence, exact, given.times * seconds) for it in given.samplers
            ]
            row(
                name,
                f"{draws:,}",
                f"{effective:,.0f}",
                f"{seconds:.2f}",
                f"{off:.1f}",
                *(f"{error:.3f} ({used:.1f})" for error, used in peers),
            )


if __name__ == "__main__":
    main()
