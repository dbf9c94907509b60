"""Effects from rows: their error, and how often the 95% interval holds the truth.

The graph is learned from the same rows that give the estimate, with tiers and without. Then the
check: how often it raises an alarm on a network's own samples, and finds a planted fault.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnfastcore as bn
from reporting import header, row

Floats = NDArray[np.float64]
Table = dict[str, Any]

COVARIATES = ["age", "income", "grade", "urban", "site"]
TIERS = [COVARIATES, ["cause"], ["mediator"], ["outcome"]]
KINDS = ("linear", "curved", "products", "varying effect", "yes or no", "counts", "dose")


def logistic(value: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-value)))


def simulate(kind: str, rows: int, seed: int) -> tuple[Table, float]:
    """Return a table, and the true effect of setting the cause to 1 and not 0."""
    random, size = np.random.default_rng(seed), rows + 50_000
    age, income, grade, urban, slip, noise = random.normal(size=(6, size))
    grade, urban = np.clip(np.round(grade), -2, 2), 1.0 * (urban > 0)
    site = random.integers(0, 4, size)
    terms = np.array([age, income, grade, 2 * urban - 1, np.array([-1, 1, 0.5, -0.5])[site]])
    if kind == "curved":
        terms[:3] = (age**2 - 1) / 1.4, 1.5 * np.sin(1.5 * income), 1.5 * np.abs(grade) - 1.1
    if kind == "products":
        terms[1:3] = age * income, grade * (2 * urban - 1)
    pull, base = random.uniform(-0.3, 0.7, (2, 5)) @ terms
    treated = 1.0 * (random.random(size) < logistic(pull))
    cause: Any = pull + random.normal(size=size) if kind == "dose" else treated

    def expected(value: Floats | float) -> Floats:
        direct = 0.3 + 0.5 * (age + 1) * urban if kind == "varying effect" else 0.3
        total = np.asarray(base + direct * value + 0.5 * (0.4 * value + slip))
        if kind == "counts":
            return np.asarray(np.exp(total / 2))
        return logistic(total) if kind == "yes or no" else total

    outcome: Any = expected(cause) + noise
    if kind in ("counts", "yes or no"):
        mean = expected(cause)
        outcome = random.poisson(mean) if kind == "counts" else random.random(size) < mean
    covariates = np.round(50 + 10 * age), np.exp(income), grade, urban, np.array([*"nesw"])[site]
    table = dict(zip(COVARIATES, covariates, strict=True))
    table |= {"cause": cause, "mediator": 0.4 * cause + slip, "outcome": outcome}
    truth = float(np.mean(expected(1) - expected(0)))
    return {name: column[:rows] for name, column in table.items()}, truth


def least_squares(table: Table) -> float:
    sites = [table["site"] == site for site in "nesw"]
    terms = np.array([table[name] for name in ["cause", *COVARIATES[:4]]] + sites, float).T
    return float(np.linalg.lstsq(terms, 1.0 * table["outcome"], rcond=None)[0][0])


def effects(rows: int, tables: int) -> None:
    header("Table", "Error: least squares", "Own", "From rows", "Covers", "Covers, with no tiers")
    for kind in KINDS:
        errors, covers = [], []
        for seed in range(tables):
            table, truth = simulate(kind, rows, seed)
            tiered, plain = (bn.learn(table, tiers=tiers, threads=1) for tiers in (TIERS, None))
            own = tiered.effect("cause", "outcome", between=(0, 1))
            found = [
                net.effect("cause", "outcome", between=(0, 1), data=table)
                for net in (tiered, plain)
            ]
            values = np.array([least_squares(table), own.value, found[0].value])
            errors.append((values - truth) / np.std(table["outcome"]))
            ends = [effect.interval or (0, 0) for effect in found]
            covers.append([low <= truth <= high for low, high in ends])
        error = np.sqrt(np.mean(np.square(errors), axis=0))
        shares = np.mean(covers, axis=0)
        row(kind, *(f"{one:.3f}" for one in error), *(f"{share:.0%}" for share in shares))


def checks(rows: int, tables: int) -> None:
    beans = bn.load("examples/beans.json")
    penguins, lawn = (bn.learn(f"examples/{name}.csv") for name in ("penguins", "lawn"))

    def own_rows(net: bn.Network) -> Callable[[int], bool]:
        return lambda seed: not net.check(net.sample(rows, seed=seed)).passed

    def removed_arc(seed: int) -> bool:
        table, arc = beans.sample(rows, seed=seed), beans.arcs[seed % len(beans.arcs)]
        net = bn.fit(table, [other for other in beans.arcs if other != arc])
        return any({one.variable, one.other} == set(arc) for one in net.check(table).findings)

    def curve_as_line(seed: int) -> bool:
        x, noise = np.random.default_rng(seed).normal(size=(2, rows))
        table = {"x": x, "y": x + 0.15 * x**2 + noise}
        net = bn.fit(table, [("x", "y")], numeric="gaussian")
        return any(finding.kind == "curve" for finding in net.check(table).findings)

    header("Rows", "Tables with the finding")
    for title, trial in {
        "lawn's own": own_rows(lawn),
        "beans' own": own_rows(beans),
        "penguins' own": own_rows(penguins),
        "beans, with an arc removed": removed_arc,
        "x + 0.15 x² + noise, fitted as a line": curve_as_line,
    }.items():
        row(title, f"{np.mean([trial(seed) for seed in range(tables)]):.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--tables", type=int, default=40, help="of each kind")
    given = parser.parse_args()
    warnings.simplefilter("ignore", bn.DataWarning)
    effects(given.rows, given.tables)
    checks(given.rows, given.tables)
