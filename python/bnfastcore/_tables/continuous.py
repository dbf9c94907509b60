"""Columns of numbers that stay numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._base.options import DEFAULT_BINS
from bnfastcore._schema import Name, as_number
from bnfastcore._tables import arrays, binning, markers
from bnfastcore._tables.binning import Floats
from bnfastcore._tables.options import Numbers

# Most measurements show within so many rows that they have many values.
_FIRST_ROWS = 64


def stored_floats(column: Any, missing_values: Iterable[str]) -> Floats | None:
    """Return a column that is floats already, if no cell of it needs interpreting."""
    if column.type not in (pa.float32(), pa.float64()):
        return None
    if any(as_number(marker) is not None for marker in missing_values):
        return None
    numbers = arrays.numbers(column)
    ends = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return None if any(map(markers.is_nines, ends)) else numbers


def are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == numbers.round()).all())


def as_labels(numbers: Floats) -> list[Any]:
    return list(map(int if are_whole(numbers) else float, numbers))


def has_many_fractions(numbers: Floats, many: int) -> bool:
    """Whether a glance shows a measurement. Identifiers and codes are whole."""
    first = numbers[:_FIRST_ROWS]
    first = np.unique(first[~np.isnan(first)])
    return len(first) > many and bool((first != first.round()).any())


def fit_scale(name: Name, numbers: Floats, counts: Floats, options: Numbers) -> _core.Scale:
    """``numbers`` are by row, with NaN for a missing value."""
    _refuse_infinities(name, numbers)
    bins = options.bins_of(name) or DEFAULT_BINS
    edges: tuple[float, ...] = ()
    if isinstance(bins, Iterable) or options.binning == "uniform":
        weights = counts if len(counts) else np.ones(len(numbers))
        edges = binning.binned(name, numbers, weights, bins, "uniform").edges or ()
        bins = DEFAULT_BINS
    with engine_errors(prefix=f"column {brief(name)}: "):
        return _core.Scale.fit(
            numbers,
            counts,
            copula=options.numeric == "copula",
            recorded=options.numeric == "auto",
            bins=bins,
            edges=edges,
        )


def column(name: Name, numbers: Floats, scale: _core.Scale) -> _core.Column:
    _refuse_infinities(name, numbers)
    with engine_errors(prefix=f"column {brief(name)}: "):
        return _core.Column.continuous(numbers, scale)


def _refuse_infinities(name: Name, numbers: Floats) -> None:
    if len(rows := np.flatnonzero(np.isinf(numbers))):
        raise InputError(
            f"column {brief(name)} is continuous, but has {numbers[rows[0]]} in row {rows[0] + 1}; "
            "if that means no value, name it in missing_values="
        )
