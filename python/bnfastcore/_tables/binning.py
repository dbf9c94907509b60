"""Which numbers are measurements, and where their bins' edges go."""

from __future__ import annotations

import heapq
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
    """``numbers`` are finite and sorted. Fitted bins start as quantile bins."""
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
        edges = _with_lost_edges(numbers, weights, edges, bins)
    # Edges are rounded up to what the labels show, by under a hundredth of the narrowest bin.
    narrowest = float(np.diff(np.unique([numbers[0], *edges, numbers[-1]])).min())
    digits = 2 - math.floor(math.log10(min(narrowest, 1e300)))
    rounded = np.array([_rounded_up(float(edge), digits) for edge in edges])
    # An edge stays as it is if rounding would take it past a value that many rows have.
    running = np.cumsum(weights)
    old, new = (running[np.searchsorted(numbers, it, "right") - 1] for it in (edges, rounded))
    return sorted(set(np.where(new - old > running[-1] / bins / 4, edges, rounded).tolist()))


def _with_lost_edges(numbers: Floats, weights: NDArray[Any], edges: Floats, bins: int) -> Floats:
    """Ties make quantiles coincide. Halve the fullest bins of several values until none is lost."""
    if len(edges) == bins - 1:
        return edges
    values, firsts = np.unique(numbers, return_index=True)
    below = np.append(0, np.cumsum(weights))[np.append(firsts, len(numbers))]
    cuts = np.searchsorted(values, edges, "right").tolist()
    fullest = sorted((below[a] - below[b], a, b) for a, b in pairwise([0, *cuts, len(values)]))
    while fullest and len(cuts) < bins - 1:
        _, start, end = heapq.heappop(fullest)
        if end - start > 1:
            shares = below[start + 1 : end] - (below[start] + below[end]) / 2
            cuts.append(cut := start + 1 + int(np.abs(shares).argmin()))
            for a, b in ((start, cut), (cut, end)):
                heapq.heappush(fullest, (below[a] - below[b], a, b))
    return np.asarray(values[np.sort(cuts) - 1])


def _rounded_up(edge: float, digits: int) -> float:
    nearest = round(edge, digits)
    return nearest if nearest >= edge else max(edge, round(edge + 10.0**-digits, digits))
