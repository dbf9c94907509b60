"""Rules for the missing values of single columns, and the questions that rows show were skipped."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, counted, listed, warn
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._tables import binning
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.table import Discrete, in_bins

# A number that may be skipped is in so many bins, beside the state of a gap.
_BINS = 12
# A group of at least so many rows was not asked, if at most this share of it has a value.
_FEWEST_SKIPPED = 20
_STRAY_SHARE = 0.01
# Those who were asked must mostly have answered, or the column is just a sparse one.
_ANSWERED_SHARE = 0.8
# A glance takes one row in so many, which has several times the answers that strays could be.
_GLANCE_STEP = 20


def with_rules(data: Dataset, rules: Mapping[str, str]) -> Dataset:
    """Apply each named column's rule. Under "em" it keeps its missing values."""
    names: dict[str, list[Name]] = {rule: [] for rule in ("em", "state", "drop", "error")}
    for name, rule in rules.items():
        names[rule].append(data.variables[data._variables.index(name)])
    gappy = data.missing
    if refused := [name for name in names["error"] if name in gappy]:
        raise InputError(
            f"column {brief(refused[0])} has {counted(gappy[refused[0]], 'missing value')}; "
            "set its rule in missing= to em, state or drop"
        )
    data = _without_rows(data, [name for name in names["drop"] if name in gappy])
    return with_gaps_as_states(data, names["state"])


def with_skips(data: Dataset, ruled: Collection[str] = ()) -> Dataset:
    """Make a gap a state wherever another column's states plainly say who was not asked."""
    if not data._codes.has_missing:
        return data
    columns, counts = data._codes.columns(), data._counts()
    gates = {
        name: column.codes()
        for name, column in zip(data.variables, columns, strict=True)
        if column.scale is None and column.states * _FEWEST_SKIPPED <= counts.sum()
    }
    sizes = {name: np.bincount(codes, counts) for name, codes in gates.items()}
    if not gates:
        return data
    glance, skipped = _Glance(gates, sizes, counts), {}
    for name, column in zip(data.variables, columns, strict=True):
        if str(name) in ruled or not column.missing:
            continue
        is_gap = column.codes() == column.states
        rows = np.flatnonzero(is_gap)
        gaps, total = counts[rows].sum(), counts.sum()
        for gate in glance.possible_gates(is_gap, gaps) if gaps >= _FEWEST_SKIPPED else ():
            codes = gates[gate]
            states = columns[data._variables.index(gate)].states
            size = sizes[gate][:states]
            own = np.bincount(codes[rows], counts[rows], len(sizes[gate]))[:states]
            unasked = (size >= _FEWEST_SKIPPED) & (own >= (1 - _STRAY_SHARE) * size)
            skips, asked = own[unasked].sum(), total - size[unasked].sum()
            if 2 * skips >= gaps and gaps - skips < (1 - _ANSWERED_SHARE) * asked:
                skipped[name] = gate
                break
    if skipped:
        name, gate = next(iter(skipped.items()))
        warn(
            f"took a gap in {listed(skipped)} as a skipped question, which stays empty: "
            f"{brief(name)} has no value for some states of {brief(gate)}; "
            f"missing={{{brief(name)}: 'em'}} fills it instead"
        )
    return with_gaps_as_states(data, skipped)


class _Glance:
    """Rules most pairs out at once, by states that a few rows show to have too many answers."""

    def __init__(
        self,
        gates: Mapping[Name, NDArray[Any]],
        sizes: Mapping[Name, NDArray[Any]],
        counts: NDArray[Any],
    ) -> None:
        rows = np.flatnonzero(counts)
        self._names, self._rows = list(gates), rows[:: min(_GLANCE_STEP, len(rows) // 100 + 1)]
        self._sizes = np.concatenate(list(sizes.values()))
        self._starts = np.cumsum([0, *map(len, sizes.values())])[:-1]
        self._states = np.column_stack([own[self._rows] for own in gates.values()]) + self._starts

    def possible_gates(self, is_gap: NDArray[np.bool_], gaps: float) -> list[Name]:
        answered = self._states[~is_gap[self._rows]].ravel()
        answers = np.bincount(answered, minlength=len(self._sizes))
        unasked = self._sizes * (answers <= _STRAY_SHARE * self._sizes + 1)
        # A gate's own gaps may count here, which only lets more through.
        most_skips = np.add.reduceat(unasked, self._starts)
        return [self._names[place] for place in np.flatnonzero(2 * most_skips >= gaps)]


def with_gaps_as_states(data: Dataset, names: Collection[Name]) -> Dataset:
    """Give these columns the further state None, if they have gaps."""
    if not (names := set(names) & data.missing.keys()):
        return data
    pairs = zip(data._variables, data._codes.columns(), strict=True)
    columns = [
        _with_state(variable, column, data)
        if variable.name in names
        else Discrete(variable, column)
        for variable, column in pairs
    ]
    changed = copy(data)
    changed._variables = Variables(own.variable for own in columns)
    changed._codes = data._codes.with_columns([own.column for own in columns])
    if (table := data._table) is not None:
        kept = zip(table.columns, columns, strict=True)
        changed._table = replace(
            table, columns=[new if new.variable.name in names else old for old, new in kept]
        )
    return changed


def _with_state(variable: Variable, column: _core.Column, data: Dataset) -> Discrete:
    if variable.is_continuous:
        values = column.values()
        bins = binning.binned(variable.name, values, data._counts(), _BINS, "quantile")
        binned = in_bins(variable, bins, values)
        variable, column = replace(binned.variable, is_ordinal=True), binned.column
    states = column.states + 1
    levels = list(column.levels or (variable.medians if variable.is_ordinal else None) or ())
    # A gap is no step of the scale, but needs a place. Its own term makes up for that.
    levels += [2 * levels[-1] - levels[0] + 1] if levels else []
    column = _core.Column(column.codes(), range(states), states).with_levels(levels)
    return Discrete(replace(variable, labels=(*variable.labels, None)), column)


def _without_rows(data: Dataset, names: list[Name]) -> Dataset:
    if not names:
        return data
    columns = [data._codes.columns()[data._variables.index(name)] for name in names]
    rows = np.flatnonzero(np.all([own.codes() < own.states for own in columns], axis=0))
    if not len(rows):
        raise InputError(f"every row has a missing value in {listed(names)}")
    warn(
        f"dropped {data.rows - len(rows):,} of {counted(data.rows, 'row')} "
        f"for their missing values in {listed(names)}"
    )
    kept = copy(data)
    kept._codes, kept._table = data._codes.take(rows), None
    return kept
