"""What a goal may do with a raw table's measurements, as options of `read_table`."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from bnfastcore._base.errors import InputError
from bnfastcore._learning.folds import Sample
from bnfastcore._learning.trials import Choices
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.options import DEFAULT_BINS
from bnfastcore._tables.unread import Unread

# A column with this share of its rows at one value, such as 0, is binned. A normal distribution
# could gain without bound there, in any group of rows that has no other value.
_HEAVY_TIE = 0.25
# The most bins for a target, which keeps only those that pay.
_SUPERVISED_BINS = 32
# For the whole row's likelihood.
_DEPENDENCE_BINS = 8


def first_look(sample: Sample, *, quiet: bool = True) -> Dataset:
    """Return all the rows, with every column continuous that could be."""
    if _is_open(sample):
        with suppress(InputError):  # an infinity, or missing="state"
            return sample.all_rows({"numeric": "gaussian"}, quiet=quiet)
    return sample.all_rows({}, quiet=quiet)


def has_measurements(data: Dataset) -> bool:
    return any(it.is_continuous or it.edges or it.could_be_continuous for it in data._variables)


def _is_open(sample: Sample) -> bool:
    """A `Dataset` is already read, and bins=None asks for a state for each number."""
    source = sample.source
    return isinstance(source, Unread) and source.given.get("bins", DEFAULT_BINS) is not None


def treatments(sample: Sample, data: Dataset, goal: str, target: Name | None) -> list[Choices]:
    """Return those worth a trial, the likeliest first. ``data`` is the `first_look`."""
    if sample.unread is None or not _is_open(sample) or not has_measurements(data):
        return [{}]
    given = sample.unread.given
    order: tuple[str, ...]
    if goal == "structure":
        count, binning, order = DEFAULT_BINS, "dependence", ("gaussian", "copula", "bins")
    elif target is None:
        count, binning, order = _DEPENDENCE_BINS, "dependence", ("copula", "gaussian", "bins")
    elif target in data.continuous:
        count, binning, order = _DEPENDENCE_BINS, "supervised", ("gaussian", "copula")
    else:
        count, binning, order = _SUPERVISED_BINS, "supervised", ("copula", "gaussian", "bins")
    # The user's own list of measurements, or of bins by column, is left as it is.
    is_listed = "continuous" in given or isinstance(given.get("bins"), Mapping)
    tied = [] if is_listed or "numeric" in given else _heavily_tied(data, target)
    found: list[Choices] = []
    for numeric in [given["numeric"]] if "numeric" in given else order:
        found.append({"numeric": numeric})
        if numeric == "bins":
            found[-1] |= {"binning": binning} | ({} if "bins" in given else {"bins": count})
        elif tied:
            found[-1] |= {"binning": binning, "bins": dict.fromkeys(tied, given.get("bins", count))}
    for treatment in found:
        treatment |= {"binning": given["binning"]} if "binning" in given else {}
    return found


def _heavily_tied(data: Dataset, target: Name | None) -> list[Name]:
    names = []
    for variable, column in zip(data._variables, data._codes.columns(), strict=True):
        if variable.is_continuous and variable.name != target:
            values = column.values()
            _, ties = np.unique(values[~np.isnan(values)], return_counts=True)
            names += [variable.name] if ties.max() > _HEAVY_TIE * ties.sum() else []
    return names
