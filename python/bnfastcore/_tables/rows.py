"""New rows for a network to be queried on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._tables import build, frames, output
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.encode import NO_COUNTS, ColumnEncoder
from bnfastcore._tables.options import Layout, Values
from bnfastcore._tables.raw import RawTable

# Gives a number for each of a binned variable's codes, and NaN for the state of a missing value.
_InBins: TypeAlias = Callable[[Variable, NDArray[Any]], NDArray[np.float64]]


def _medians(variable: Variable, codes: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.append(variable.medians or (), np.nan)[codes])


@dataclass
class Source:
    """A table with reading options, for the command line, which has no `read_table` to call."""

    table: object
    layout: Layout = field(default_factory=Layout)
    values: Values = field(default_factory=Values)


class Rows:
    """A user's table, matched to a network's variables by name."""

    def __init__(
        self,
        source: object,
        known: Variables,
        unseen: str,
        ignored: Collection[Name] = (),
    ) -> None:
        given = source if isinstance(source, Source) else Source(source)
        source = self.source = given.table
        self._known, self._values = known, given.values
        if isinstance(source, Dataset) and list(source._variables) == list(known):
            self.codes, self._table = source._codes, None
            return
        if isinstance(source, Dataset):
            _refuse_other_bins(source, known)
        table = self._table = build.raw_table(source, given.layout, known)
        if frames.kind_of(source) == "numpy" and table.names == list(range(len(table.names))):
            table.names = _names_by_position(len(table.names), known, ignored)
        # What a target's own column holds is no evidence, and need not even be valid.
        unread = set(map(str, ignored))
        columns = [
            pa.nulls(table.rows) if str(name) in unread else it
            for name, it in zip(table.names, table.columns, strict=True)
        ]
        evidence = replace(table, columns=columns)
        self.codes = build.conformed(
            evidence, known, unseen, values=self._values, optional=ignored
        )._codes

    def table(self) -> RawTable:
        """Return all the source's columns. The list of names is the caller's own."""
        table = self._table or output.raw_table(Dataset(self._known, self.codes))
        return replace(table, names=list(table.names))

    def readers(self) -> Iterator[tuple[Variable, ColumnEncoder, NDArray[Any]]]:
        """Yield each discrete variable that has a column, a reader of its cells, and its codes."""
        table = self.table()
        place_of = table.places()
        for variable, column in zip(self._known, self.codes.columns(), strict=True):
            place = place_of.get(str(variable.name))
            if place is not None and not variable.is_continuous:
                yield variable, self._reader(table, place, variable), column.codes()

    def _reader(self, table: RawTable, place: int, variable: Variable) -> ColumnEncoder:
        return ColumnEncoder(table, place, self._values, NO_COUNTS, variable)

    def filled(self, complete: _core.Dataset, in_bins: _InBins = _medians) -> Any:
        """Return the table, with its missing values taken from ``complete``."""
        table = self.table()
        place_of = table.places()
        changed = {}
        for variable, before, after in zip(
            self._known, self.codes.columns(), complete.columns(), strict=True
        ):
            place = place_of.get(str(variable.name))
            if place is not None and not before.missing and not table.is_text:
                continue
            filled = output.Filled(variable, output.values_of(variable, after))
            if place is None:
                place = len(table.names)
                table.names.append(variable.name)
            elif variable.is_continuous:
                filled = _numbers_in_own_type(filled, table.columns[place], before)
            else:
                gaps = before.codes() >= len(variable.labels)
                filled = self._in_own_terms(table, place, filled, after.codes(), gaps, in_bins)
            changed[place] = filled
        return output.with_columns(self.source, table, changed)

    def _in_own_terms(
        self,
        table: RawTable,
        place: int,
        filled: output.Filled,
        codes: NDArray[Any],
        gaps: NDArray[np.bool_],
        in_bins: _InBins,
    ) -> output.Filled:
        """Give a column of labels the observed cells and the type of the source's, where it can."""
        variable, own = filled.variable, table.columns[place]
        reader = self._reader(table, place, variable)
        if variable.medians is not None:
            numbers = reader.numbers()
            gaps = gaps | (codes >= len(variable.medians))
            if not np.isnan(numbers[~gaps]).any():  # raw numbers, not the bins' labels
                numbers = np.where(gaps, in_bins(variable, codes), numbers)
                values = pa.array(numbers, from_pandas=True)
                if not table.is_text and not isinstance(reader.example(), str | None):
                    values = _with_observed(values, own, gaps)
                return output.Filled(variable, values)
        if table.is_text or type(reader.example()) is not type(variable.labels[0]):
            return filled
        row_of_state = np.full(len(variable.labels), -1)
        row_of_state[codes[~gaps]] = np.flatnonzero(~gaps)
        donors = np.where(gaps, row_of_state[codes], np.arange(len(codes)))
        if (donors < 0).any():
            return output.Filled(variable, _with_observed(filled.values, own, gaps), gaps)
        with suppress(pa.ArrowNotImplementedError):
            return output.Filled(variable, own.take(donors), gaps, donors)
        return replace(filled, gaps=gaps, donors=donors)


def _numbers_in_own_type(filled: output.Filled, own: Any, before: _core.Column) -> output.Filled:
    if not (pa.types.is_floating(own.type) or pa.types.is_integer(own.type)):
        return filled
    return replace(filled, values=_with_observed(filled.values, own, np.isnan(before.values())))


def _with_observed(values: Any, own: Any, gaps: NDArray[np.bool_]) -> Any:
    """Fill the gaps of ``own`` from ``values``. If its type cannot hold them, return those."""
    if pa.types.is_dictionary(own.type) or isinstance(own.type, pa.BaseExtensionType):
        return values
    try:
        return pc.if_else(gaps, pc.if_else(gaps, values, None).cast(own.type), own)
    except pa.ArrowException:
        return values


def _refuse_other_bins(data: Dataset, known: Variables) -> None:
    for variable in data._variables:
        index = known.find(variable.name)
        if index is not None and variable.edges not in (None, known[index].edges):
            raise InputError(
                f"{brief(variable.name)} was binned differently from the network's; "
                "pass the raw table, or read it with like=network"
            )


def _names_by_position(width: int, known: Variables, ignored: Collection[Name]) -> list[Name]:
    """An array has no names: its columns are the variables in order, with or without the target."""
    for names in (list(known.names), [name for name in known.names if name not in ignored]):
        if len(names) == width:
            return names
    raise InputError(f"the array has {width} columns, but the network has {len(known)} variables")
