"""Dynamic networks: arcs beside PCMCI+, forecasts beside a VAR, and a large system.

Needs andrey-core for `arcs`, and statsmodels for `forecasts`.
"""

from __future__ import annotations

import argparse
import importlib
import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnfastcore as bn
import reporting

Arc = tuple[Any, int, Any]
SEEDS = range(3)


def draw(series: int, steps: int, lags: int, seed: int) -> tuple[NDArray[Any], set[Arc]]:
    """Each series follows its last value and up to three earlier series, at lags from 0."""
    random = np.random.default_rng([seed, series, steps])
    values, arcs = np.empty((steps + 200, series)), set()
    for effect in range(series):
        column = random.normal(size=len(values))
        for cause in random.permutation(effect)[: random.integers(4)].tolist():
            lag = int(random.integers(lags + 1))
            weight = random.choice([-1, 1]) * random.uniform(0.15, 0.5)
            column += weight * np.roll(values[:, cause], lag)
            arcs.add((cause, lag, effect))
        memory = random.uniform(0.3, 0.9)
        column = np.convolve(column, memory ** np.arange(200))[: len(values)]
        values[:, effect] = column / column.std()
        arcs.add((effect, 1, effect))
    places = random.permutation(series).tolist()
    shuffled = values[200:, np.argsort(places)]
    return shuffled, {(places[cause], lag, places[effect]) for cause, lag, effect in arcs}


def wrong(found: list[Arc], edges: list[Any], truth: set[Arc]) -> int:
    """An arc that is reversed, or left without a direction, counts once."""
    claimed = {*found, *((a, 0, b) for a, b in edges)}
    extra = [(a, lag, b) for a, lag, b in claimed - truth if lag or (b, 0, a) not in truth]
    return len(extra) + len(truth - set(found))


def ours(values: NDArray[Any], lags: int) -> tuple[list[Arc], list[Any]]:
    found = bn.learn_dynamic(values, lags=lags, threads=1, progress=False).cpdag()
    return found.arcs, found.edges


def pcmci(values: NDArray[Any], lags: int) -> tuple[list[Arc], list[Any]]:
    andrey = importlib.import_module("andrey")
    found = andrey.pcmciplus(values, tau_max=lags, pc_alpha=0.001).structure
    marks = np.array([found.lag(lag).to_numpy() for lag in range(lags + 1)])
    arcs = [(cause, lag, effect) for lag, effect, cause in np.argwhere(marks == 2).tolist()]
    return arcs, np.argwhere(np.triu(marks[0] * marks[0].T == 1)).tolist()


def compare_arcs() -> None:
    reporting.header("Series", "Steps", "Wrong arcs", "Seconds", "PCMCI+'s", "Seconds")
    for learner in (ours, pcmci):
        learner(draw(5, 100, 3, 0)[0], 3)  # so that imports are not timed
    for series, steps in ((10, 500), (30, 500), (30, 2000), (100, 1000)):
        systems, cells = [draw(series, steps, 3, seed) for seed in SEEDS], []
        for learner in (ours, pcmci):
            started = time.process_time()
            mistakes = np.mean([wrong(*learner(values, 3), truth) for values, truth in systems])
            cells += [f"{mistakes:.1f}", f"{(time.process_time() - started) / len(SEEDS):.2f}"]
        reporting.row(series, f"{steps:,}", *cells)


def compare_forecasts() -> None:
    """From 50 origins after the rows learned from, for each of five steps ahead."""
    regression = importlib.import_module("statsmodels.tsa.api").VAR
    reporting.header("Series", "Steps", "Error over VAR's", "Covered", "By VAR")
    for series, steps in ((5, 200), (10, 500), (30, 1000)):
        results = []
        for seed in SEEDS:
            values, _ = draw(series, steps + 505, 2, seed)
            net = bn.learn_dynamic(values[:steps], lags=2, threads=1, progress=False)
            peer = regression(values[:steps]).fit(2)
            for origin in range(steps, steps + 500, 10):
                table, truth = net.forecast(values[:origin], 5), values[origin : origin + 5]
                own = [
                    np.column_stack([table[f"{name}{part}"] for name in range(series)])
                    for part in ("", " low", " high")
                ]
                for mean, low, high in (own, peer.forecast_interval(values[:origin], 5)):
                    results += [
                        np.mean((mean - truth) ** 2),
                        np.mean((low < truth) & (truth < high)),
                    ]
        error, covered, peers_error, by_peer = np.reshape(results, (-1, 4)).mean(axis=0)
        ratio = np.sqrt(error / peers_error)
        reporting.row(series, f"{steps:,}", f"{ratio:.3f}", f"{covered:.1%}", f"{by_peer:.1%}")


def large() -> None:
    values, truth = draw(500, 5000, 2, 0)
    started = time.process_time()
    net = bn.learn_dynamic(values, lags=2, threads=1, progress=False)
    learned = time.process_time()
    net.forecast(values, 10)
    seconds = (f"{learned - started:.1f}", f"{time.process_time() - learned:.1f}")
    mistakes = wrong(net.cpdag().arcs, net.cpdag().edges, truth)
    reporting.header("True arcs", "Wrong", "Seconds", "To forecast 10 steps", "Peak MB")
    reporting.row(f"{len(truth):,}", mistakes, *seconds, f"{reporting.peak_megabytes():.0f}")


if __name__ == "__main__":
    parts = {"arcs": compare_arcs, "forecasts": compare_forecasts, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    warnings.simplefilter("ignore")
    parts[parser.parse_args().part]()
