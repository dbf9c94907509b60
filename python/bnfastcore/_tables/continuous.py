"""Columns of numbers that stay numbers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._schema import Name, as_number
from bnfastcore._tables import binning, suspects
from bnfastcore._tables.binning import Floats
from bnfastcore._tables.options import DEFAULT_BINS, Values
from bnfastcore._tables.raw import RawTable

# Most measurements show within so many rows that they have many values.
_FIRST_ROWS = 64


def stored_floats(table: RawTable, place: int, markers: Iterable[str]) -> Floats | None:
    """Return a column that is floats already, if no cell of it needs interpreting."""
    column = table.columns[place]
    if column.type not in (pa.float32(), pa.float64()):
        return None
    if any(as_number(marker) is not None for marker in markers):
        return None
    return np.asarray(column.to_numpy(zero_copy_only=False), np.float64)


def is_plain_measurement(numbers: Floats) -> bool:
    """Whether a glance shows many values, and nothing that `suspects` would remark on."""
    first = numbers[:_FIRST_ROWS]
    if len(np.unique(first[~np.isnan(first)])) <= binning.MOST_LEVELS:
        return False
    # IDs and markers of missing values are whole, and a total is the greatest.
    ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
    return bool((ends != np.round(ends)).all()) and ends[1] not in numbers[-suspects.LAST_ROWS :]


def fit_scale(
    name: Name, numbers: Floats, counts: NDArray[np.uint32], options: Values
) -> _core.Scale:
    """``numbers`` are by row, with NaN for a missing value."""
    _refuse_infinities(name, numbers)
    bins, _ = options.bins_of(name)
    bins = DEFAULT_BINS if bins is None else bins
    edges: tuple[float, ...] = ()
    if isinstance(bins, Iterable) or options.binning == "uniform":
        weights = counts if len(counts) else np.ones(len(numbers))
        edges = binning.binned(name, numbers, weights, bins, options.binning).edges or ()
        bins = DEFAULT_BINS
    bins = checks.whole(bins, f"the bins of {brief(name)}", 2, _core.MAX_STATES - 1)
    with engine_errors(prefix=f"column {brief(name)}: "):
        return _core.Scale.fit(
            numbers, counts, copula=options.numeric == "copula", bins=bins, edges=edges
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
