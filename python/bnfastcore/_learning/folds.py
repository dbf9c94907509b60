"""Some of a table's observations, to learn from or to hold out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import engine_errors
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import with_missing_rule

Counts: TypeAlias = NDArray[np.uint32]

# Equal rows are copies if chance explains under this share of them, and none is a common pattern.
_BY_CHANCE = 0.05
_COMMON_SHARE = 0.1
_COMMON_ROWS = 10


@dataclass(frozen=True)
class Sample:
    """A fold is a count for each row, so that the observations of one row can be parted."""

    data: Dataset
    missing: str
    # None for the whole table.
    counts: Counts | None = None

    @property
    def whole(self) -> Dataset:
        """Every row, with the bins and scales of the whole table."""
        return replace(self, counts=None).all_rows({})

    def table(self, choices: Mapping[str, Any]) -> Dataset:
        """Return the table to learn from. Only the whole one comes with notices."""
        if self.counts is not None:
            return self.training(self.all_rows(choices))
        return with_missing_rule(self._view(choices), self.missing)

    def all_rows(self, choices: Mapping[str, Any]) -> Dataset:
        """Return every row of the source, with bins and scales that saw only this sample."""
        data = self._view(choices)
        return with_missing_rule(data, "state") if self.missing == "state" else data

    def _view(self, choices: Mapping[str, Any]) -> Dataset:
        table = self.data._table
        if table is None or (self.counts is None and not choices):
            return self.data
        view: Dataset = table.view(choices, self.counts)
        return view

    def training(self, all_rows: Dataset) -> Dataset:
        """Unlike `with_missing_rule` this keeps every state, which held-out rows may have."""
        options = _core.Options()
        options.missing = self.missing
        with engine_errors(all_rows.variables):
            codes = _core.with_missing_rule(part(all_rows, self.counts)._codes, options)
        return Dataset(all_rows._variables, codes)

    def folds(
        self,
        folds: int,
        target: int | None,
        seed: int,
        most_rows: int | None = None,
        originals: NDArray[np.intp] | None = None,
    ) -> Iterator[tuple[Sample, Counts]]:
        """Yield each fold's sample to learn from, and the counts that it holds out.

        Each fold gets its share of each of a target's states or bins. Given `originals_of_copies`,
        a row goes where its original does.
        """
        data, random = self.whole, np.random.default_rng([seed, self.counts is None])
        counts = (data._counts() if self.counts is None else self.counts) * (data._weights() > 0)
        if len(groups := data._codes.units()):
            for held_out, rest in _by_group(counts, groups, folds, most_rows, random):
                yield replace(self, counts=rest), held_out
            return
        units = np.arange(data.rows) if originals is None else originals
        order = random.permutation(np.unique(units[counts > 0]))[:most_rows]
        counts = counts * np.isin(units, order)
        row_of = np.zeros(data.rows, np.intp)
        row_of[units[counts > 0]] = np.flatnonzero(counts)
        rows = row_of[order]
        single, repeated = order[counts[rows] == 1], rows[counts[rows] > 1]
        if target is not None:
            states = data._codes.columns()[target].codes()
            single = single[np.argsort(states[row_of[single]], kind="stable")]
        left = counts[repeated].astype(np.int64)
        for fold in range(folds):
            held_out = counts * np.isin(units, single[fold::folds])
            held_out[repeated] = random.binomial(left, 1 / (folds - fold))
            left -= held_out[repeated]
            yield replace(self, counts=counts - held_out), held_out


def _by_group(
    counts: Counts,
    groups: NDArray[np.uint32],
    folds: int,
    most_rows: int | None,
    random: np.random.Generator,
) -> Iterator[tuple[Counts, Counts]]:
    """Yield what each fold holds out, which is whole groups, and the rest."""
    order = random.permutation(np.unique(groups[counts > 0]))
    if most_rows is not None:
        rows = np.bincount(groups, counts > 0)[order].cumsum()
        order = order[: max(folds, int(np.searchsorted(rows, most_rows)))]
    counts = counts * np.isin(groups, order)
    for fold in range(folds):
        held_out = counts * np.isin(groups, order[fold::folds]) * (len(order) > 1)
        yield held_out, counts - held_out


def originals_of_copies(data: Dataset) -> NDArray[np.intp] | None:
    """If rows were repeated, as oversampling does, number the distinct ones by their content.

    A fold that learned from a row's copy would be judged on what it has seen.
    """
    if len(data._codes.counts()):
        return None
    columns = [
        column.codes() if column.scale is None else column.values()
        for column in data._codes.columns()
    ]
    hashes = np.zeros(data.rows, np.uint64)
    for column in columns:
        bits = column.view(np.uint64) if column.dtype == np.float64 else column
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ bits) * np.uint64(0x9E3779B97F4A7C15)
    _, originals, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    if not 1 < sizes.max() <= max(_COMMON_ROWS, _COMMON_SHARE * data.rows):
        return None
    pairs = float(data.rows) ** 2
    for column in columns:
        pairs *= ((np.unique(column, return_counts=True)[1] / data.rows) ** 2).sum()
    return originals if pairs < _BY_CHANCE * (sizes * (sizes - 1.0)).sum() else None


def part(data: Dataset, counts: Counts | None) -> Dataset:
    """Return the rows whose count is not 0, with those counts."""
    if counts is None:
        return data
    rows = np.flatnonzero(counts)
    with engine_errors(data.variables):
        codes = data._codes.take(rows)
        # The engine is faster on rows that are known to count once.
        if len(codes.counts()):
            codes = codes.with_counts(counts[rows])
    return Dataset(data._variables, codes)
