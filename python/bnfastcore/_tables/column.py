"""Reads one column's cells: as missing values, as numbers, or as a known variable's states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema import DEFAULT_MISSING, Label, Variable, are_bin_labels, spelled
from bnfastcore._schema.scalars import NARROW_FLOATS, is_time
from bnfastcore._tables import amounts, arrays, continuous, dates, labelled, markers
from bnfastcore._tables.cells import Cells, interpret
from bnfastcore._tables.options import Values
from bnfastcore._tables.raw import Distinct, RawTable

NO_COUNTS = np.empty(0, np.uint32)
# A column of more distinct numbers than this is a measurement.
MOST_LEVELS = 16
# So many values tell whether a column may be dates or amounts.
_GLANCE = 8


@dataclass
class Remarks:
    """What the user should hear about a column, and what other columns may settle."""

    # The markers of missing values that it has.
    markers: list[str] = field(default_factory=list)
    # As in `Cells`.
    mark: str | None = None
    ambiguous: str | None = None
    seems_grouped: bool = False
    # Whether its NA may be a place.
    has_doubtful_na: bool = False
    # By a key of `notices.MESSAGES`, examples of what was done.
    done: dict[str, list[Label]] = field(default_factory=dict)


class ColumnReader:
    """All work is on the distinct values. ``known`` is the variable that the column is for."""

    def __init__(
        self,
        table: RawTable,
        place: int,
        options: Values,
        known: Variable | None = None,
        *,
        is_measured: bool = False,
    ) -> None:
        self.name = name = table.names[place]
        self.options, self._known, self._remarks = options, known, Remarks()
        column = table.columns[place]
        self.is_categorical = pa.types.is_dictionary(column.type) and not table.is_text
        self.markers = self._markers(options.markers(name))
        is_measured = is_measured or bool(known and (known.is_continuous or known.edges))
        if labels := table.value_labels.get(name):
            if is_measured or labelled.is_measured(column, labels):
                self.markers += tuple(labelled.no_answers(column, labels) * self.recognises)
            else:
                self.is_categorical = True
                self.markers = self._markers(options.markers(name))
                column = labelled.as_categories(
                    name, column, labels, self.markers, name in table.ordinal
                )
        self.is_ordered = self.is_categorical and column.type.ordered
        self.distinct = Distinct.of(name, column)
        # The kind of time that the numbers stand for, or else the source's type.
        self.source_type = self.distinct.source_type
        self._stored = table.stored_numbers.get(name, {})
        self.cells = self._interpreted(self.distinct.values)
        if self.recognises and "NA" in self.cells.markers_found and not known:
            self._settle_na()
        if is_measured:
            self.read_as_measurement()

    def _markers(self, given: tuple[str, ...] | None) -> tuple[str, ...]:
        known = self._known
        own = known.missing_values if known else () if self.is_categorical else DEFAULT_MISSING
        # A variable that was read by the user's list has few of the usual markers.
        self.recognises = given is None and len(set(DEFAULT_MISSING) - set(own)) <= 1
        wanted = (*own, *markers.ANYWHERE * self.recognises) if given is None else given
        declared = self.options.states.get(str(self.name), ())
        labels = known.labels if known and given is None else declared
        states = set(map(spelled, labels))
        return tuple(marker for marker in dict.fromkeys(wanted) if marker not in states)

    def _interpreted(self, values: Any) -> Cells:
        source_type = self.distinct.source_type
        return interpret(values, self.markers, self.options.decimal, self._stored, source_type)

    def _settle_na(self) -> None:
        """Where a column also has empty cells, those are its missing values."""
        cells = self.cells
        is_region = markers.is_region(arrays.chosen(cells.values, self.present[:1000]).to_pylist())
        has_blanks = cells.is_missing.sum() > 1 or self.distinct.indices.max() == len(cells.values)
        if is_region or (is_region is None and has_blanks):
            self.markers = tuple(marker for marker in self.markers if marker != "NA")
            self.cells = self._interpreted(self.distinct.values)
        else:
            self._remarks.has_doubtful_na = is_region is None

    @property
    def present(self) -> NDArray[np.intp]:
        return (~self.cells.is_missing).nonzero()[0]

    @property
    def is_time(self) -> bool:
        return is_time(self.source_type)

    def strays(self) -> list[Label]:
        """Return the values that are neither missing nor numbers."""
        cells = self.cells
        return list(
            arrays.chosen(cells.values, ~cells.is_missing & np.isnan(cells.numbers)).to_pylist()
        )

    def read_as_measurement(self) -> None:
        """Take dates, times and amounts for numbers too, if most values are such."""
        cells, present = self.cells, self.present
        if pa.types.is_temporal(cells.values.type):
            cells.numbers, self.source_type = dates.stored(cells.values)
        elif cells.is_numeric and (not self._known or is_time(self._known.source_type)):
            days = dates.from_digits(cells.numbers[present])
            if days is not None:
                cells.numbers, self.source_type = cells.numbers.copy(), dates.IN_DIGITS
                cells.numbers[present] = days
        if cells.is_numeric or not cells.is_text:
            return
        if self._known and set(self._known.labels) & set(self.strays()):
            return  # the labels of its bins
        unread = present[np.isnan(cells.numbers[present])]
        glance = arrays.chosen(cells.values, unread[:_GLANCE]).to_pylist()
        if any(map(dates.looks_like, glance)):
            numbers, kind = dates.parsed(self.name, cells.values, self.options.day_first)
            if 2 * np.isfinite(numbers).sum() > len(present):
                cells.numbers, self.source_type = numbers, kind
                cells.mark = cells.ambiguous = None
        elif any(character.isdigit() for text in glance for character in text):
            bare = self._interpreted(amounts.without_ornaments(self.name, cells.values))
            if 2 * np.isfinite(bare.numbers).sum() > len(present):
                self.cells = cells = replace(bare, values=cells.values)
                if limits := amounts.limits(cells.values):
                    self._remarks.done["limit"] = limits
        if self.recognises and 2 * np.isfinite(cells.numbers).sum() > len(present):
            is_marker = pc.match_substring_regex(cells.values, markers.AMONG_NUMBERS)
            self._take_as_missing(
                cells.values.filter(is_marker).to_pylist(), arrays.flags(is_marker)
            )

    def take_out_nines(self, *, are_codes: bool, like: Sequence[float] = ()) -> list[float]:
        """Take codes such as -999 as missing, and return those that are in doubt.

        ``like`` are further numbers that the column is known to have.
        """
        if not self.recognises or self.is_time:
            return []
        cells = self.cells
        is_finite = ~cells.is_missing & np.isfinite(cells.numbers)
        numbers, places = np.unique(np.append(cells.numbers[is_finite], like), return_inverse=True)
        uses = np.bincount(places, np.append(self.uses[is_finite], np.ones(len(like))))
        sure, doubtful = markers.among(numbers, uses, are_codes=are_codes)
        sure = [number for number in sure if not (self._known and number in self._known.labels)]
        if like and len(numbers) <= MOST_LEVELS:  # too few to tell what is far
            sure = [number for number in sure if number < -90 and min(like) >= 0]
        self._take_as_missing([f"{number:.15g}" for number in sure], np.isin(cells.numbers, sure))
        return doubtful

    def _take_as_missing(self, spellings: list[str], is_marker: Any) -> None:
        self.cells.is_missing = self.cells.is_missing | np.asarray(is_marker, bool)
        self.cells.markers_found += spellings
        self.markers += tuple(spellings)

    @cached_property
    def uses(self) -> NDArray[Any]:
        """The number of rows that have each distinct value."""
        return self.distinct.weights(NO_COUNTS)

    def variable(self, **fields: Any) -> Variable:
        """Return a variable that says how this column was read."""
        unseen = set(markers.ANYWHERE * self.recognises).difference(
            DEFAULT_MISSING, self.cells.markers_found
        )
        kept = tuple(marker for marker in dict.fromkeys(self.markers) if marker not in unseen)
        return Variable(self.name, missing_values=kept, source_type=self.source_type, **fields)

    def remarks(self, *, has_numbers: bool = True) -> Remarks:
        cells = self.cells
        remarks = replace(self._remarks, markers=cells.markers_found)
        if has_numbers:
            remarks.mark, remarks.ambiguous = cells.mark, cells.ambiguous
            remarks.seems_grouped = cells.seems_grouped
        return remarks

    def numbers(self) -> NDArray[np.float64]:
        """Return each row's number, or NaN."""
        numbers = np.where(self.cells.is_missing, np.nan, self.cells.numbers)
        return np.asarray(np.append(numbers, np.nan)[self.distinct.indices])

    def is_missing(self) -> NDArray[np.bool_]:
        """Return whether each row has no value."""
        return np.asarray(np.append(self.cells.is_missing, True)[self.distinct.indices])

    def example(self) -> Label:
        """Return a value that is not missing, if there is one."""
        return next(iter(arrays.chosen(self.cells.values, self.present[:1]).to_pylist()), None)

    def coded(self, variable: Variable, present_codes: Any) -> _core.Column:
        states = len(variable.labels)
        codes = np.full(len(self.cells.values) + 1, states - (variable.labels[-1] is None))
        codes[self.present] = present_codes
        return _core.Column(self.distinct.indices, codes.tolist(), states)

    def conform(
        self, variable: Variable, remedy: str | None = None, *, nearest: bool = False
    ) -> _core.Column:
        """Use this variable's states or scale.

        Another value is an error with this ``remedy``, or else missing. With ``nearest``, a number
        takes the nearest state of a variable whose states are numbers.
        """
        if edges := variable.edges if variable.scale is None else variable.scale.edges:
            self.take_out_nines(are_codes=False, like=(*edges, *(variable.extent or ())))
        if variable.scale is not None:
            if remedy and (strays := self.strays()):
                raise InputError(
                    f"column {brief(self.name)} is continuous, but has {listed(strays, 3)}; "
                    + remedy
                )
            return continuous.column(self.name, self.numbers(), variable.scale)
        if self.options.ignore_case:
            variable = replace(variable, ignore_case=True)
        find = partial(variable.find, heeds_case=self.options.ignore_case is False)
        present = self.present
        numbers, codes = self.cells.numbers[present], np.full(len(present), -1)
        is_number = ~np.isnan(numbers)
        if variable.edges is not None:
            codes[is_number] = np.searchsorted(variable.edges, numbers[is_number])
        for place in np.flatnonzero(codes < 0):
            found = map(find, self._forms(present[place], variable))
            code = next((code for code in found if code is not None), None)
            if code is None and is_number[place] and (nearest or (remedy and variable.is_ordinal)):
                code = variable.nearest(numbers[place])
            # A frame may declare a category that no row has.
            if code is None and self.uses[present[place]]:
                self._unseen(present[place], variable, remedy)
            codes[place] = len(variable.labels) if code is None else code
        return self.coded(variable, codes)

    def _unseen(self, index: int, variable: Variable, remedy: str | None) -> None:
        value = self.cells.values[index].as_py()
        if remedy is None:
            self._remarks.done.setdefault("unseen", []).append(value)
            return
        if not np.isnan(self.cells.numbers[index]) and are_bin_labels(variable.labels):
            remedy = "the edges of its bins are lost, and only a .json file keeps them"
        raise InputError(
            f"column {brief(self.name)} has the value {brief(value)}, "
            f"which is not among its states {listed(variable.labels)}; {remedy}"
        )

    def _forms(self, index: int, variable: Variable) -> Iterator[object]:
        """Yield what a network's label for a value may be, the likeliest first."""
        stored, source_type = self.distinct.stored[index : index + 1], self.distinct.source_type
        if getattr(stored.type, "unit", None) == "ns" and isinstance(variable.labels[0], str):
            yield stored.cast(pa.string())[0].as_py()
        yield (value := self.cells.values[index].as_py())
        if source_type in ("decimal", *NARROW_FLOATS):
            yield stored[0].as_py()
            yield stored.cast(pa.float64())[0].as_py()  # 0.10000000149, as Arrow widens it
        elif not np.isnan(number := self.cells.numbers[index]):
            yield number.item()
        elif isinstance(value, str) and dates.looks_like(value):
            yield self._iso_dates.get(value, value)

    @cached_property
    def _iso_dates(self) -> dict[str, str]:
        text = arrays.chosen(self.cells.values, self.present)
        spellings = dates.in_iso(self.name, text, self.options.day_first)
        return dict(zip(text.to_pylist(), spellings, strict=True)) if spellings else {}


def unobserved(variable: Variable, rows: int) -> _core.Column:
    if variable.scale is not None:
        return _core.Column.continuous(np.full(rows, np.nan), variable.scale)
    states = len(variable.labels)
    return _core.Column(np.zeros(rows, np.int32), [states], states)
