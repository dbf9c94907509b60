"""The columns that say how a row counts: how often, how much, in which group and experiment."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._base.option import is_name
from bnfastcore._schema import DEFAULT_MISSING, Name, Variable, Variables
from bnfastcore._tables import frames, groups
from bnfastcore._tables.column import NO_COUNTS, ColumnReader
from bnfastcore._tables.options import Selection, Values
from bnfastcore._tables.raw import Distinct, RawTable

# Of an observation. A lighter row places no bin's edge and no end of a range.
_LIGHTEST = 1e-3
# Counts are suspect only if they are mostly this large, vary, and are given for this many rows.
_LARGE_COUNT = 20
_MANY_ROWS = 40


@dataclass(frozen=True)
class Observations:
    # Each is empty if the table has none.
    counts: NDArray[np.uint32] = field(default_factory=lambda: NO_COUNTS)
    weights: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    # By a variable's name, the rows in which it was set.
    interventions: Mapping[Name, NDArray[np.intp]] = field(default_factory=dict)
    groups: NDArray[np.uint32] = field(default_factory=lambda: NO_COUNTS)

    @classmethod
    def of(
        cls, table: RawTable, found: Variables, selection: Selection, values: Values
    ) -> Observations:
        given: dict[str, Any] = {}
        if selection.counts is not None:
            given["counts"] = _counts(table, found.index(selection.counts), values)
        if selection.weights is not None:
            given["weights"] = _weights(table, found.index(selection.weights), values)
        if selection.has_groups:
            given["groups"] = groups.numbered(table, found.index(selection.groups))
        if isinstance(selection.interventions, Mapping):
            given["interventions"] = {
                found.names[found.index(name)]: _flagged_rows(table, found, name, flags)
                for name, flags in selection.interventions.items()
            }
        elif selection.interventions is not None:
            given["interventions"] = _named_rows(table, found, selection.interventions, values)
        return cls(**given)

    def effective_counts(self) -> NDArray[np.float64]:
        """Return the observations that each row stands for; none if all count once."""
        if not len(self.weights):
            return self.counts.astype(np.float64)
        own = self.weights / self.weights.max()
        weights = own * (self.counts if len(self.counts) else 1)
        weights *= weights.sum() / (weights @ own or 1)
        return np.where(weights < _LIGHTEST * min(1, weights.max()), 0, weights)

    def codes(self, variables: Variables, columns: Sequence[_core.Column]) -> _core.Dataset:
        """An intervention on a column that was left out changes no family."""
        by_index = ((variables.find(name), rows) for name, rows in self.interventions.items())
        interventions = {index: rows for index, rows in by_index if index is not None}
        with engine_errors(variables.names):
            codes = _core.Dataset(columns, self.counts, self.weights, interventions)
            return codes.with_groups(self.groups) if len(self.groups) else codes

    def refuse_survey_weights(self, column: object, variables: Variables) -> None:
        """True frequencies have small counts, unless each possible row is common and comes once."""
        counts = self.counts[self.counts > 0]
        if len(self.weights) or len(counts) < _MANY_ROWS or counts.min() == counts.max():
            return
        possible = sum(map(math.log, variables.state_counts())) - math.log(len(counts))
        is_full_table = not variables.continuous and -math.log(2) < possible < math.log(10)
        if not is_full_table and np.median(counts) >= _LARGE_COUNT and np.mean(counts <= 2) < 0.02:
            raise InputError(
                f"the counts in {brief(column)} look like survey weights: they claim "
                f"{counts.sum(dtype=np.int64):,} observations, yet hardly any row occurs only once "
                "or twice. Name the column in weights=; or if they are true counts, give weights= "
                "a column of ones"
            )


def _numbers(table: RawTable, place: int, values: Values) -> NDArray[np.float64]:
    return ColumnReader(table, place, Values(decimal=values.decimal)).numbers()


def _require(table: RawTable, place: int, is_valid: NDArray[np.bool_], rule: str) -> None:
    if len(faults := np.flatnonzero(~is_valid)):
        value = table.columns[place][int(faults[0])].as_py()
        raise InputError(
            f"column {brief(table.names[place])} has {brief(value)} in row {faults[0] + 1}, "
            f"but {rule}"
        )


def _counts(table: RawTable, place: int, values: Values) -> NDArray[np.uint32]:
    numbers = _numbers(table, place, values)
    _require(
        table,
        place,
        (numbers >= 0) & (numbers <= _core.MAX_ROWS) & (numbers == np.round(numbers)),
        f"counts must be whole numbers from 0 to {_core.MAX_ROWS:,}; "
        "weights= takes fractional weights",
    )
    return numbers.astype(np.uint32)


def _weights(table: RawTable, place: int, values: Values) -> NDArray[np.float64]:
    numbers = _numbers(table, place, values)
    is_valid = np.isfinite(numbers) & (numbers >= 0)
    _require(table, place, is_valid, "weights must be finite and not negative")
    if not numbers.any():
        raise InputError(f"every weight in column {brief(table.names[place])} is zero")
    return numbers


def _flagged_rows(table: RawTable, found: Variables, name: Name, flags: object) -> NDArray[np.intp]:
    """``flags`` is the name of a column of truth values, or such a column itself."""
    if is_name(flags):
        place = found.index(flags)
    else:
        own, place = frames.read({f"interventions[{brief(name)}]": flags}), 0
        if own.rows != (rows := table.rows if table.kept is None else len(table.kept)):
            raise InputError(f"{own.names[0]} has {own.rows:,} rows, not {rows:,}")
        table = own if table.kept is None else own.without(~table.kept)
    truth = Variable(table.names[place], (False, True))
    column = ColumnReader(table, place, Values()).conform(truth)
    _require(table, place, column.codes() < 2, "it must say True or False, or 1 or 0")
    return np.flatnonzero(column.codes())


def _named_rows(
    table: RawTable, found: Variables, column: Name, values: Values
) -> dict[Name, NDArray[np.intp]]:
    cells, rows = table.columns[found.index(column)], np.arange(table.rows)
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        cells, rows = pc.list_flatten(cells), pc.list_parent_indices(cells).to_numpy()
    distinct = Distinct.of(column, cells)
    markers = values.markers(column)
    nothing = Variable(column, missing_values=DEFAULT_MISSING if markers is None else markers)
    cells_naming = defaultdict(list)
    for code, cell in enumerate(distinct.values.to_pylist()):
        if found.find(cell) is None and nothing.means_missing(cell):
            continue
        for index in _variables_named(found, column, cell):
            cells_naming[found.names[index]].append(code)
    return {
        name: np.unique(rows[np.isin(distinct.indices, codes)])
        for name, codes in cells_naming.items()
    }


def _variables_named(found: Variables, column: Name, cell: object) -> Iterator[int]:
    if isinstance(cell, float) and cell.is_integer():  # as pandas holds numbers among gaps
        cell = int(cell)
    is_one = found.find(cell) is not None
    for name in [cell] if is_one else filter(None, map(str.strip, re.split("[,;|]", str(cell)))):
        if (index := found.find(name)) is None:
            raise InputError(
                f"column {brief(column)} says that {brief(name)} was set, but the table has no "
                "such column; if it means that nothing was, name it in missing_values="
            )
        yield index
