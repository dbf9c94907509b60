"""Bins whose edges keep what a measurement tells about other columns.

Each measurement is cut finely, and dynamic programming finds the best way to merge neighbours.
"supervised" keeps the information about a target, with as many bins as BIC pays for. "dependence"
keeps the sum of that about the other columns (Hartemink 2001).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._tables import binning
from bnfastcore._tables.binning import Floats

# A column's code in each row, and how many there are. That number is the code of a missing value.
_Codes: TypeAlias = tuple[NDArray[Any], int]

# The places where an edge may go. The work grows with their square.
_FINE_BINS = {"supervised": 128, "dependence": 32}
# Rarer states than a column's most common ones are taken as one.
_MOST_STATES = {"supervised": 32, "dependence": 8}
# A column depends on few others. They are found in a sample of the rows.
_MOST_PARTNERS = 16
_ROWS_TO_FIND_PARTNERS = 2000


class FittedBins:
    def __init__(
        self, columns: Sequence[_core.Column], weights: Floats, method: str, target: int | None
    ) -> None:
        """``columns`` have quantile bins, and ``weights`` add up to the sample size."""
        self._rows = np.flatnonzero(weights)
        self._weights, self._method, self._target = weights[self._rows], method, target
        self._columns = {
            index: self._with_few_states(column)
            for index, column in enumerate(columns)
            if target in (None, index)
        }

    def edges(self, index: int, numbers: Floats, bins: int) -> list[float]:
        """Return the inner edges of at most so many bins; none if no other column can tell."""
        numbers = numbers[self._rows]
        most = max(bins, _FINE_BINS[self._method])
        fine = binning.edges_of(numbers, self._weights, most, "quantile")
        partners = self._partners(index)
        if not partners or not fine:
            return []
        if bins > _FINE_BINS[self._method]:
            return fine
        own = np.where(np.isnan(numbers), len(fine) + 1, np.searchsorted(fine, numbers))
        tables = [self._counts((own, len(fine) + 1), self._columns[other]) for other in partners]
        worth = np.sum([_log_likelihoods(table) for table in tables], axis=0)
        if self._method == "supervised":
            worth -= max(1, tables[0].shape[1] - 1) * np.log1p(self._weights.sum()) / 2
        return [fine[cut - 1] for cut in _best_cuts(worth, bins)]

    def _with_few_states(self, column: _core.Column) -> _Codes:
        codes = column.codes()[self._rows]
        uses = np.bincount(codes, self._weights, column.states + 1)[:-1]
        states = min(column.states, _MOST_STATES[self._method])
        ranks = np.argsort(np.argsort(-uses, kind="stable"))
        return np.append(np.minimum(ranks, states - 1), states).astype(np.uint8)[codes], states

    def _counts(self, first: _Codes, second: _Codes) -> Floats:
        height, width = first[1] + 1, second[1] + 1
        counts = np.bincount(first[0] * width + second[0], self._weights, height * width)
        return np.asarray(counts, np.float64).reshape(height, width)[:-1, :-1]

    def _partners(self, index: int) -> list[int]:
        if len(self._columns) - (index in self._columns) <= _MOST_PARTNERS:
            return [other for other in self._columns if other != index]
        sets = self._single_parents.of(index)
        return [parents[0] for _, parents in sets[:_MOST_PARTNERS] if parents]

    @cached_property
    def _single_parents(self) -> _core.ParentSets:
        """Those that gain most. The engine counts all pairs in bits, as a search does first."""
        step = -(-len(self._rows) // _ROWS_TO_FIND_PARTNERS)
        columns = []
        for codes, states in self._columns.values():
            sample = codes[::step].astype(np.int32)
            seen = states + int(sample.max() == states)  # a missing value is a state here
            columns.append(_core.Column(sample, range(states + 1), seen))
        options = _core.Options()
        options.score, options.max_parents, options.threads = "aic", 1, 1
        table = _core.Dataset(columns, np.empty(0, np.uint32))
        return _core.parent_sets(table, range(len(columns)), options, False, None)[0]


def _log_likelihoods(counts: Floats) -> Floats:
    """Return that of the partner in the fine bins from a up to b, as one bin, at [a, b]."""
    below = np.vstack([np.zeros(counts.shape[1]), counts.cumsum(axis=0)])
    starts, ends = np.triu_indices(len(below), 1)
    within = below[ends] - below[starts]
    logs = np.full((len(below), len(below)), -np.inf)
    logs[starts, ends] = _n_log_n(within).sum(axis=1) - _n_log_n(within.sum(axis=1))
    return logs


def _n_log_n(counts: Floats) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, np.finfo(float).tiny)))


def _best_cuts(worth: Floats, most: int) -> list[int]:
    """Return where to cut for the most worth, in two bins or more: others may need the column."""
    best, last_cuts, totals = worth[0], [], []
    for _ in range(min(most, len(worth) - 1) - 1):
        ways = best[:, None] + worth
        last_cuts.append(ways.argmax(axis=0))
        best = ways.max(axis=0)
        totals.append(best[-1])
    cuts = [len(worth) - 1]
    for before in reversed(last_cuts[: np.argmax(totals) + 1]):
        cuts.append(int(before[cuts[-1]]))
    return cuts[:0:-1]
