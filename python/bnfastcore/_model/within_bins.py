"""Where a binned variable's numbers lie within their bins, about which its CPT says nothing."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore._schema import Variable

_Floats: TypeAlias = NDArray[np.float64]

# A share of a bin is found to nine digits.
_HALVINGS = 32


def log_density(variable: Variable, numbers: _Floats) -> _Floats:
    """Return each number's log-density given its bin, and 0 for NaN.

    It is uniform in an inner bin. In an outer one it is exponential, with the bin's median.
    """
    edges, medians = np.array(variable.edges), np.array(variable.medians)
    if not len(edges):  # a constant, whose spread is unknown: any fixed density will do
        return np.where(np.isnan(numbers), 0, -np.abs(numbers - medians[0]) - math.log(2))
    # A bin includes its upper edge, which may be its median. The next bin's gives a scale then.
    below = (edges[0] - medians[0] or medians[1] - edges[0]) / math.log(2)
    above = (medians[-1] - edges[-1]) / math.log(2)
    widths = np.array([below, *np.diff(edges), above])
    outside = np.maximum((edges[0] - numbers) / below, (numbers - edges[-1]) / above).clip(0)
    logs = -np.log(widths)[np.searchsorted(edges, numbers)] - outside
    return np.where(np.isnan(numbers), 0, logs)


def draw(
    variable: Variable,
    codes: NDArray[Any],
    random: np.random.Generator,
    low: float = -math.inf,
    high: float = math.inf,
) -> _Floats:
    """Return a number in each code's bin and from ``low`` to ``high``; NaN for a missing value."""
    levels = random.random(len(codes))
    if low == -math.inf and high == math.inf:
        return _quantiles(variable, codes, levels)
    if low == high:
        return np.full(len(codes), low)
    first, last = _levels(variable, low, high).take(codes, axis=1, mode="clip")
    return _quantiles(variable, codes, first + levels * (last - first)).clip(low, high)


def shares_between(variable: Variable, low: float, high: float) -> _Floats:
    """Return the share of each bin's numbers that lie from ``low`` to ``high``."""
    return np.diff(_levels(variable, low, high), axis=0).ravel()


def _levels(variable: Variable, low: float, high: float) -> _Floats:
    """Return the share of each bin below ``low``, and that up to ``high``, by bisection."""
    bins = len(variable.medians or ())
    codes, ends = np.tile(np.arange(bins), 2), np.repeat([np.nextafter(low, -np.inf), high], bins)
    levels = np.zeros(2 * bins)
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        levels += step * (_quantiles(variable, codes, levels + step) <= ends)
    return levels.reshape(2, bins)


def _quantiles(variable: Variable, codes: NDArray[Any], levels: _Floats) -> _Floats:
    """Return the number at each level of each code's bin.

    Each side of a bin's median gets half, uniformly. Beyond the outer medians the density falls
    exponentially, as far as the column's range.
    """
    edges, medians = np.array(variable.edges), np.array(variable.medians)
    knots = np.insert(medians, np.arange(1, len(medians)), edges)
    places = 2 * (codes + levels) - 1
    numbers = np.interp(places, np.arange(len(knots)), knots)
    if len(edges):
        lowest, highest = variable.extent or (-math.inf, math.inf)
        numbers -= _tail(-places, knots[1] - knots[0], knots[0] - lowest)
        numbers += _tail(places - (len(knots) - 1), knots[-1] - knots[-2], highest - knots[-1])
    bins = np.minimum(codes, len(edges))
    low, high = np.append(-np.inf, edges)[bins], np.append(edges, np.inf)[bins]
    numbers = numbers.clip(np.nextafter(low, np.inf), high)
    if variable.whole:
        numbers = numbers.round().clip(np.floor(low) + 1, np.floor(high))
    return np.where(codes < len(medians), numbers, np.nan)


def _tail(levels: _Floats, scale: float, length: float) -> _Floats:
    """Return the quantiles of a truncated exponential distribution; 0 at levels below 0."""
    if scale <= 0 or length <= 0:
        return np.zeros(len(levels))
    return np.asarray(-scale * np.log1p(levels.clip(0, 1 - 2**-53) * math.expm1(-length / scale)))
