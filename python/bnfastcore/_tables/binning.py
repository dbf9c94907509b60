"""Which numbers are measurements, and where their bins' edges go."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name, Variable, bin_labels, plain

Floats = NDArray[np.float64]

# More distinct values than this are measurements: for whole numbers, and for others.
_MOST_CODES = 500
MOST_LEVELS = 16
# What a saved network can hold.
_LARGEST_SAVED = 1e308


def is_measurement(numbers: Floats, rows: int) -> bool:
    """Judge a column by its distinct numbers, sorted. docs/tables.md states the rule."""
    count = len(numbers)
    seldom_repeats = 2 * count > rows
    if (numbers != np.round(numbers)).any():
        return count > MOST_LEVELS or (seldom_repeats and count > 4)
    is_spread = count > MOST_LEVELS and numbers[-1] - numbers[0] > 10 * count
    return count > _MOST_CODES or (seldom_repeats and bool(is_spread))


def could_be_continuous(numbers: Floats, rows: int) -> bool:
    """As `is_measurement`, where no bins are at stake, so that whole numbers such as ages count."""
    return len(numbers) > MOST_LEVELS or is_measurement(numbers, rows)


def binned(
    name: Name, numbers: Floats, weights: NDArray[Any], bins: object, binning: str
) -> Variable:
    """Return the variable for these numbers. ``bins`` is their number, or their inner edges."""
    order = np.argsort(numbers)
    order = order[np.isfinite(numbers[order]) & (weights[order] > 0)]
    numbers, weights = numbers[order], weights[order]
    option = f"the bins of {brief(name)}"
    if not isinstance(bins, Iterable):
        edges = edges_of(
            numbers, weights, checks.whole(bins, option, 2, _core.MAX_STATES - 1), binning
        )
    else:
        edges = [checks.real(plain(edge), option) for edge in checks.items(bins, option)]
        edges = [edge for edge in edges if not math.isinf(edge)]
        if not edges or any(map(math.isnan, edges)) or any(a >= b for a, b in pairwise(edges)):
            raise InputError(f"{option} must be ascending edges, not {brief(bins)}")
    cuts = np.searchsorted(numbers, edges, side="right")
    bounds = [*edges[:1], *edges, *(edge + max(1, abs(edge) / 10) for edge in edges[-1:])] or [0, 0]
    medians = [
        float(_quantiles(part, shares, [0.5])[0]) if len(part) else (low + high) / 2
        for part, shares, (low, high) in zip(
            np.split(numbers, cuts), np.split(weights, cuts), pairwise(bounds), strict=True
        )
    ]
    return Variable(
        name,
        bin_labels(edges),
        tuple(edges),
        tuple(medians),
        extent=(float(numbers[0]), float(numbers[-1]))
        if len(numbers) and np.abs(numbers).max() < _LARGEST_SAVED
        else None,
        whole=bool(len(numbers) and (numbers == np.round(numbers)).all()),
    )


def _quantiles(numbers: Floats, weights: NDArray[Any], levels: Any) -> Floats:
    running = np.cumsum(weights)
    return np.asarray(numbers[np.searchsorted(running, running[-1] * np.asarray(levels))])


def edges_of(numbers: Floats, weights: NDArray[Any], bins: int, binning: str) -> list[float]:
    """Fitted bins start as quantile bins."""
    return _core.bin_edges(numbers, weights, bins, binning == "uniform")
