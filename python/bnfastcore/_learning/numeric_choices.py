"""The ways in which a goal may model a table's measurements, as options of `read_table`."""

from __future__ import annotations

from typing import Any

import numpy as np

from bnfastcore._base.options import DEFAULT_BINS
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.table import Measurement, Table

# A column with this share of its rows at one value, such as 0, is binned. A normal distribution
# could gain without bound there, in any group of rows that has no other value.
_HEAVY_TIE = 0.25
# The most bins for a target, which keeps only those that pay.
_SUPERVISED_BINS = 32
# For the whole row's likelihood.
_DEPENDENCE_BINS = 8


def numeric_choices(data: Dataset, goal: str, target: Name | None) -> list[dict[str, Any]]:
    """Return those worth a trial, the likeliest first."""
    table: Table | None = data._table
    if table is None:
        return [{}]
    order: tuple[str, ...]
    if goal == "structure":  # bins hide dependences and make false ones
        count, binning, order = DEFAULT_BINS, "dependence", ("gaussian", "copula")
    elif target is None:
        count, binning, order = _DEPENDENCE_BINS, "dependence", ("copula", "gaussian", "bins")
    elif target in data.continuous:
        count, binning, order = _DEPENDENCE_BINS, "supervised", ("gaussian", "copula")
    else:
        count, binning, order = _SUPERVISED_BINS, "supervised", ("copula", "gaussian", "bins")
    said = table.numbers
    given = said.bins_by_name
    in_bins = {"numeric": "bins", "binning": said.binning or binning, "bins": said.bins}
    in_bins |= {} if given else {"bins": count}
    if said.model == "bins" and "bins" in order and given.get(None, count) is not None:
        return [in_bins]
    if said.model != "auto" or None in given or not data.continuous:
        return [{}]
    binned = [
        str(name)
        for name, column in table.measurements.items()
        if not said.names(name) and name != target and not _suits_a_normal(column)
    ]
    as_numbers: dict[str, Any] = {}
    if binned or given:
        as_numbers = {"bins": dict.fromkeys(binned, count) | dict(given)}
        as_numbers |= {"binning": said.binning or ("quantile" if given else binning)}
    if said.continuous is not None:  # once `numeric` is named, the list is of all that are
        as_numbers["continuous"] = [it for it in map(str, data.continuous) if it not in binned]
    return [in_bins if it == "bins" else {"numeric": it, **as_numbers} for it in order]


def _suits_a_normal(column: Measurement) -> bool:
    numbers = column.numbers
    _, ties = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    return column.is_bounded and bool(ties.max() <= _HEAVY_TIE * ties.sum())
