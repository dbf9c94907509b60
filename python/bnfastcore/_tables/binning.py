"""A measurement as a discrete variable: its bins, and where its numbers lie in them."""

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

# What a saved network can hold.
_LARGEST_SAVED = 1e308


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
