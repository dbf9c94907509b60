"""New rows for a network to be queried on."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, brief
from bnfastcore._base.option import Stage
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._tables import build, frames, output
from bnfastcore._tables.column import ColumnReader
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.options import Values, group
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.summary_rows import without_summaries

# Gives a number for each of a binned variable's codes, and NaN for the state of a missing value.
_InBins: TypeAlias = Callable[[Variable, NDArray[Any]], NDArray[np.float64]]


def _medians(variable: Variable, codes: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.append(variable.medians or (), np.nan)[codes])


@dataclass
class Source:
    """A table, with the options by which it is read."""

    table: object
    options: Mapping[str, Any] = field(default_factory=dict)
    # Whether it is to be written as text again, so that a file's numbers stay as they were typed.
    stays_text: bool = False


class Rows:
    """A user's table, matched to a network's variables by name."""

    def __init__(
        self, source: object, known: Variables, unseen: str, ignored: Collection[Name] = ()
    ) -> None:
        given = source if isinstance(source, Source) else Source(source)
        options = option_table.checked("a network's rows", Stage.ROWS, given.options)
        source = self.source = given.table
        self._known, self._values = known, group(Values, options)
        self._stays_text = given.stays_text
        if isinstance(source, Dataset):
            option_table.refuse(Stage.ROWS & ~Stage.THREADS, options, "a Dataset")
            if list(source._variables) == list(known):
                self.codes, self._table = source._codes, None
                return
            _refuse_other_bins(source, known)
        table = build.raw_table(source, options, known)
        # A frame gets an answer for each of its rows.
        if isinstance(source, str | os.PathLike):
            table = without_summaries(table, options.get("skip_footer"))
        elif options.get("skip_footer"):
            raise InputError("skip_footer= does not apply to a frame, whose every row is answered")
        if frames.kind_of(source) == "numpy" and table.names == list(range(len(table.names))):
            table.names = _names_by_position(len(table.names), known, ignored)
        self._table = table
        self.codes = build.conformed(table, known, unseen, options, ignored)._codes

    def table(self) -> RawTable:
        """Return all the source's columns. The list of names is the caller's own."""
        table = self._table or output.raw_table(Dataset(self._known, self.codes))
        return replace(table, names=list(table.names))

    def readers(self) -> Iterator[tuple[Variable, ColumnReader, NDArray[Any]]]:
        """Yield each discrete variable that has a column, a reader of its cells, and its codes."""
        table = self.table()
        place_of = table.places(self._known.names)
        for variable, column in zip(self._known, self.codes.columns(), strict=True):
            place = place_of.get(str(variable.name))
            if place is not None and not variable.is_continuous:
                yield variable, ColumnReader(table, place, self._values, variable), column.codes()

    def filled(self, complete: _core.Dataset, in_bins: _InBins = _medians) -> Any:
        """Return the table, with its missing values taken from ``complete``."""
        table = self.table()
        place_of = table.places(self._known.names)
        changed = {}
        for variable, before, after in zip(
            self._known, self.codes.columns(), complete.columns(), strict=True
        ):
            if (place := place_of.get(str(variable.name))) is None:
                changed[len(table.names)] = output.Filled(
                    variable, output.values_of(variable, after)
                )
                table.names.append(variable.name)
                continue
            own = output.as_written(table, table.columns[place])
            is_parsed = table.is_text and self._is_parsed(variable, own)
            if before.missing or is_parsed:
                reader = ColumnReader(table, place, self._values, variable)
                filled = _filled(
                    variable, reader, None if is_parsed else own, before, after, in_bins
                )
                changed[place] = replace(
                    filled, variable=replace(variable, name=table.names[place])
                )
        return output.with_columns(self.source, table, changed)

    def _is_parsed(self, variable: Variable, own: Any) -> bool:
        """Whether a file's column comes back as the numbers that it spells. +44 is no 44."""
        if self._stays_text or not pa.types.is_string(own.type):
            return False
        if variable.is_continuous or variable.edges is not None:
            return True
        is_code = pc.any(pc.match_substring_regex(own, r"^\s*\+|\d[eE]")).as_py()
        return not is_code and not isinstance(variable.labels[0], str)


def _filled(
    variable: Variable,
    reader: ColumnReader,
    own: Any,
    before: _core.Column,
    after: _core.Column,
    in_bins: _InBins,
) -> output.Filled:
    """Return a column without gaps. It keeps the cells and the type of ``own``, if there is one."""
    values, codes = output.values_of(variable, after), after.codes()
    gaps = before.codes() == before.states
    is_numbers = variable.is_continuous
    if variable.medians is not None:
        numbers, gaps = reader.numbers(), gaps | (codes >= len(variable.medians))
        if is_numbers := not np.isnan(numbers[~gaps]).any():  # and not the labels of the bins
            numbers = np.where(gaps, in_bins(variable, codes), numbers)
            values = output.measured(variable, numbers, whole=False)
    if own is None:
        return output.Filled(variable, values)
    if reader.cells.mark == "," and reader.cells.is_numeric:
        values = pc.replace_substring(values.cast(pa.string()), ".", ",")
    if not is_numbers:
        row_of_state = np.full(len(variable.labels), -1)
        row_of_state[codes[~gaps]] = np.flatnonzero(~gaps)
        donors = np.where(gaps, row_of_state[codes], np.arange(len(codes)))
        if (donors >= 0).all():
            with suppress(pa.ArrowNotImplementedError):
                values = own.take(donors)
            return output.Filled(variable, values, gaps, donors)
    return output.Filled(variable, _with_observed(values, own, gaps), gaps)


def _with_observed(values: Any, own: Any, gaps: NDArray[np.bool_]) -> Any:
    """Fill the gaps of ``own`` from ``values``. If its type cannot hold them, return those."""
    if pa.types.is_dictionary(own.type) or isinstance(own.type, pa.BaseExtensionType):
        return values
    try:
        fills = pc.if_else(gaps, values, None)
        return pc.if_else(gaps, fills.cast(own.type, safe=not pa.types.is_temporal(own.type)), own)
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
