"""Compares scores and goals on known networks: wrong edges, and nats lost on a fresh row."""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np

import bnfastcore as bn
import tables
from reporting import header, row

NETWORKS = ["insurance", "alarm", "mildew", "hailfinder", "win95pts", "andes"]
CHOICES: list[dict[str, Any]] = [
    {"score": "bic"},
    {"score": "bdeu"},
    {"score": "qnml"},
    {"goal": "structure"},
    {"goal": "prediction"},
]


def measured(name: str, rows: int, seed: int) -> list[tuple[int, float]]:
    """Return each choice's distance from the true equivalence class, and its loss."""
    truth = tables.classic_network(name)
    shuffled = np.random.default_rng(seed).permutation(truth.variables).tolist()
    data = bn.read_table(truth.sample(rows, seed=seed).select(shuffled), states=truth.states)
    fresh = truth.sample(5000, seed=1000 + seed)
    best = truth.log_likelihood(fresh).mean()
    nets = [bn.learn(data, **options) for options in CHOICES]
    return [
        (bn.compare(it, truth).shd_cpdag, best - it.log_likelihood(fresh).mean()) for it in nets
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", default=NETWORKS)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--samples", type=int, default=3)
    given = parser.parse_args()
    header("Network", *(next(iter(options.values()), "bic") for options in CHOICES))
    for name in given.names:
        means = np.mean([measured(name, given.rows, seed) for seed in range(given.samples)], axis=0)
        row(name, *(f"{wrong:.0f}; {loss:.3f}" for wrong, loss in means))


if __name__ == "__main__":
    main()
