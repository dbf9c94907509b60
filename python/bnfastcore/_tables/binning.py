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
from bnfastcore._schema import Name, Variable, bin_labels

Floats = NDArray[np.float64]

# More distinct values than this are measurements: for whole numbers, and for others.
_MOST_CODES = 500
_MOST_LEVELS = 16


def is_measurement(numbers: Floats, rows: int) -> bool:
    """Judge a column by its distinct numbers, sorted. docs/tables.md states the rule."""
    count = len(numbers)
    seldom_repeats = 2 * count > rows
    if (numbers != np.round(numbers)).any():
        return count > _MOST_LEVELS or (seldom_repeats and count > 4)
    is_spread = count > _MOST_LEVELS and numbers[-1] - numbers[0] > 10 * count
    return count > _MOST_CODES or (seldom_repeats and bool(is_spread))


def binned(
    name: Name, numbers: Floats, weights: NDArray[Any], bins: object, binning: str
) -> Variable:
    """Return the variable for these numbers. ``bins`` is their number, or their inner edges."""
    order = np.argsort(numbers)
    order = order[np.isfinite(numbers[order]) & (weights[order] > 0)]
    numbers, weights = numbers[order], weights[order]
    option = f"the bins of {brief(name)}"
    if not isinstance(bins, Iterable):
        edges = _edges(
            numbers, weights, checks.whole(bins, option, 2, _core.MAX_STATES - 1), binning
        )
    else:
        edges = [checks.real(edge, option) for edge in checks.items(bins, option)]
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
    return Variable(name, bin_labels(edges), tuple(edges), tuple(medians))


def _quantiles(numbers: Floats, weights: NDArray[Any], levels: Any) -> Floats:
    running = np.cumsum(weights)
    return np.asarray(numbers[np.searchsorted(running, running[-1] * np.asarray(levels))])


def _edges(numbers: Floats, weights: NDArray[Any], bins: int, binning: str) -> list[float]:
    if len(numbers) < 2 or numbers[0] == numbers[-1]:
        return []
    levels = np.arange(1, bins) / bins
    if binning == "uniform":
        edges = np.unique(numbers[0] * (1 - levels) + numbers[-1] * levels)
    else:
        # A bin ends at its edge, so the largest number can be no edge; the one below it is.
        edges = np.unique(
            np.minimum(_quantiles(numbers, weights, levels), numbers[numbers < numbers[-1]][-1])
        )
    # Edges are rounded up to what the labels show, by under a hundredth of the narrowest bin.
    narrowest = float(np.diff(np.unique([numbers[0], *edges, numbers[-1]])).min())
    digits = 2 - math.floor(math.log10(min(narrowest, 1e300)))
    return sorted({_rounded_up(float(edge), digits) for edge in edges})


def _rounded_up(edge: float, digits: int) -> float:
    nearest = round(edge, digits)
    return nearest if nearest >= edge else max(edge, round(edge + 10.0**-digits, digits))
