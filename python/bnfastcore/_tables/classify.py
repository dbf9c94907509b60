"""Says what a column is: an identifier, a measurement, or a discrete variable with its states."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, listed
from bnfastcore._schema import DEFAULT_MISSING, Label, Name, Variable, as_number, spelling
from bnfastcore._tables import arrays, column_types, continuous, dates, identifiers, variants
from bnfastcore._tables.column import MOST_LEVELS, ColumnReader, Remarks
from bnfastcore._tables.options import Values
from bnfastcore._tables.raw import Distinct, RawTable
from bnfastcore._tables.table import Discrete, Measurement

_TICKS = frozenset(("x", "y", "yes", "true", "1", "1.0", "✓", "✔", "checked", "ticked", "selected"))
# Beside any other single label, so large a share of blanks in so many rows is no accident.
_FEWEST_ROWS_OF_TICKS = 10
_UNTICKED_SHARE = 0.2
_LARGEST_LEVEL = 1e100


@dataclass(frozen=True)
class Said:
    """What options, the file or a network say of one column, in place of the rules."""

    is_measurement: bool = False
    is_nominal: bool = False
    # Asked for by name, so it stays even if it looks like an identifier.
    is_wanted: bool = False
    # Every number is to be a state, so only its name can show that it identifies rows.
    keeps_numbers: bool = False
    # The variable whose markers of missing values it shares.
    known: Variable | None = None


def classified(
    table: RawTable, place: int, options: Values, said: Said, counts: NDArray[np.uint32]
) -> tuple[Discrete | Measurement | None, Remarks]:
    """Return None for a column that is left out."""
    name = table.names[place]
    if not said.is_nominal and str(name) not in options.states and name not in table.value_labels:
        markers = options.markers(name)
        if markers is None:
            markers = said.known.missing_values if said.known else DEFAULT_MISSING
        numbers = continuous.stored_floats(table.columns[place], markers)
        if numbers is not None and continuous.has_many_fractions(numbers, MOST_LEVELS):
            source_type = column_types.source_type(table.columns[place].type)
            variable = Variable(name, missing_values=markers, source_type=source_type)
            return Measurement(variable, numbers), Remarks()
    reader = ColumnReader(table, place, options, said.known, is_measured=said.is_measurement)
    return _Classifier(table, reader, said, counts).classified()


class _Classifier:
    def __init__(
        self, table: RawTable, reader: ColumnReader, said: Said, counts: NDArray[np.uint32]
    ) -> None:
        self._reader, self._said, self._name = reader, said, reader.name
        self._rows, self._is_from_text = table.rows, table.is_text
        self._uses = reader.distinct.weights(counts) if len(counts) else reader.uses
        self._done: dict[str, list[Label]] = {}

    def classified(self) -> tuple[Discrete | Measurement | None, Remarks]:
        reader, said = self._reader, self._said
        column: Discrete | Measurement
        if (declared := reader.options.states.get(str(self._name))) is not None:
            column = self._declared(declared)
        elif not len(reader.present):
            if said.is_wanted:
                raise InputError(f"column {brief(self._name)} has no values")
            return None, Remarks(done={"empty": []})
        else:
            is_code = said.is_nominal or reader.is_categorical
            may_be_measured = not (is_code or identifiers.names_codes(self._name))
            if not said.is_wanted and self._is_row_index():
                return None, Remarks(done={"identifier": []})
            if may_be_measured and len(reader.present) > MOST_LEVELS:
                reader.read_as_measurement()
            if not said.is_wanted and self._is_identifier():
                return None, Remarks(done={"identifier": []})
            is_measured = said.is_measurement or (may_be_measured and self._is_measurement())
            column = self._measurement() if is_measured else self._discrete()
        labels = column.variable.labels
        remarks = reader.remarks(has_numbers=not (labels and isinstance(labels[0], str)))
        return column, replace(remarks, done=remarks.done | self._done)

    def _numbers(self) -> NDArray[np.float64]:
        numbers = np.unique(self._reader.cells.numbers[self._reader.present])
        return numbers[~np.isnan(numbers)]

    def _is_row_index(self) -> bool:
        present = self._reader.present
        observations, is_numeric = self._uses[present].sum(), self._reader.cells.is_numeric
        return identifiers.is_row_index(self._name, len(present), observations, is_numeric)

    def _is_identifier(self) -> bool:
        cells, present = self._reader.cells, self._reader.present
        present = present[self._uses[present] > 0]
        is_few_codes = len(present) < identifiers.FEWEST_PLAIN and cells.is_numeric
        if self._reader.is_time or not len(present) or is_few_codes:
            return False
        if cells.is_numeric or self._has_few_strays():
            numbers, observations = self._numbers(), self._uses[present].sum()
            by_name = self._said.keeps_numbers
            return continuous.are_whole(numbers) and identifiers.are_numbers(
                self._name, numbers, observations, by_name
            )
        if pa.types.is_binary(cells.values.type):
            text = pa.array([value.hex() for value in cells.values.take(present).to_pylist()])
            return identifiers.are_texts(self._name, text, self._uses[present])
        return cells.is_text and (
            identifiers.are_texts(
                self._name, arrays.chosen(cells.values, present), self._uses[present]
            )
        )

    def _has_few_strays(self) -> bool:
        """Whether it is numbers with a little text, which is not codes such as 007."""
        cells, present = self._reader.cells, self._reader.present
        strays = int(np.isnan(cells.numbers[present]).sum())
        numbers = len(present) - strays
        if numbers <= MOST_LEVELS or (strays > 3 and 10 * strays > numbers):
            return False
        return not any(str(stray).isdecimal() for stray in self._reader.strays())

    def _is_measurement(self) -> bool:
        """docs/tables.md states the rule."""
        numbers = self._numbers()
        has_fractions = (numbers != numbers.round()).any() and not self._reader.is_time
        seldom_repeats = has_fractions and len(numbers) > 4 and 2 * len(numbers) > self._rows
        if len(numbers) <= MOST_LEVELS and not seldom_repeats:
            return False
        if example := self._section_number():
            raise InputError(
                f"column {brief(self._name)} has {brief(example)}, as versions and sections do; "
                "name it in nominal= if these are codes, or in continuous= if they are numbers"
            )
        return self._reader.cells.is_numeric or self._has_few_strays()

    def _section_number(self) -> str | None:
        """Return a value such as 3.10, if its last zero seems to count."""
        cells = self._reader.cells
        if not (cells.is_text and cells.is_numeric) or cells.mark == "," or self._reader.is_time:
            return None
        if not cells.has(r"^\d+\.[12]0$") or not cells.has(r"^\d+\.[1-9]$"):
            return None
        if cells.has(r"\.0\d|\.\d{3}|\.[3-9]0$|^-"):
            return None
        return next(str(text) for text in cells.values.to_pylist() if re.search(r"\.[12]0$", text))

    def _measurement(self) -> Measurement:
        reader = self._reader
        if strays := reader.strays():
            raise InputError(
                f"column {brief(self._name)} is a measurement, but has {listed(strays, 3)} among "
                "its numbers; name what means no value in missing_values=, or the column in "
                "nominal= to keep every value as a state"
            )
        if doubtful := reader.take_out_nines(are_codes=False):
            raise InputError(
                f"column {brief(self._name)} has {doubtful[0]:.15g}, apart from its other numbers; "
                "if that means no value, name it in missing_values=, and if not, give this column "
                "an empty list there"
            )
        return Measurement(reader.variable(), reader.numbers())

    def _declared(self, labels: list[Label]) -> Discrete:
        try:
            plain = Distinct.of(self._name, pa.array(labels)).values.to_pylist()
        except (pa.ArrowException, OverflowError, UnicodeError):
            plain = []
        if not 0 < len(plain) == len(labels) < _core.MAX_STATES:
            raise InputError(
                f"the states of {brief(self._name)} must be distinct labels of one type, "
                f"not {brief(labels)}"
            )
        variable = replace(self._variable(plain, is_declared=True), source_type=None)
        return Discrete(variable, self._reader.conform(variable, "add it to states="))

    def _variable(self, labels: list[Label], *, is_declared: bool) -> Variable:
        reader = self._reader
        order = "ordered" if reader.is_ordered else "unordered"
        variable = reader.variable(
            labels=tuple(labels),
            categorical=order if is_declared else None,
            ignore_case=bool(reader.options.ignore_case),
        )
        return replace(variable, source_type=reader.distinct.source_type)

    def _discrete(self) -> Discrete:
        reader = self._reader
        if reader.cells.is_numeric and not reader.is_categorical and not self._said.is_nominal:
            reader.take_out_nines(are_codes=True)
        if len(reader.present) >= _core.MAX_STATES:
            raise TooLargeError(
                f"column {brief(self._name)} has {len(reader.present):,} states; "
                f"the limit is {_core.MAX_STATES - 1:,}. Leave it out with exclude="
            )
        values = self._typed_values()
        merged = self._merged(values) if isinstance(values[0], str) else {}
        values = [merged.get(value, value) for value in values]
        labels = list(dict.fromkeys(values))
        if not reader.is_categorical:
            labels.sort()
            self._refuse_signs_among_codes(labels)
        if self._is_tick_box(labels):
            self._done["tick box"], labels = labels, [*labels, None]
        variable = self._variable(labels, is_declared=reader.is_categorical)
        # New rows are to be read alike.
        if any(variable.find(typed) is None for typed in merged):
            variable = replace(variable, ignore_case=True)
        code_of = {label: code for code, label in enumerate(labels)}
        levels = self._levels(labels)
        variable = replace(variable, is_ordinal=bool(levels) and not reader.is_categorical)
        column = reader.coded(variable, [code_of[value] for value in values])
        return Discrete(variable, column.with_levels(levels) if levels else column)

    def _levels(self, labels: list[Label]) -> list[float]:
        """Return the numbers that the states stand for, if they are in an order that matters."""
        known = self._said.known
        is_known = known is not None and (known.is_ordinal or known.categorical == "ordered")
        if len(labels) < 3 or (self._said.is_nominal and not is_known):
            return []
        if self._reader.is_categorical:
            return list(map(float, range(len(labels)))) if self._reader.is_ordered else []
        numbers = [float(label) for label in labels if isinstance(label, int | float)]
        are_apart = len(set(numbers)) == len(labels) and max(map(abs, numbers)) < _LARGEST_LEVEL
        return numbers if are_apart else []

    def _typed_values(self) -> list[Label]:
        """Return the label of each value that is present."""
        reader = self._reader
        cells, text = reader.cells, reader.cells.values
        if cells.is_missing.any():
            text = arrays.chosen(text, reader.present)
        values: list[Label] = text.to_pylist()
        if not cells.is_text or reader.is_categorical or reader.distinct.source_type:
            return values
        if cells.is_numeric and not reader.is_time and not self._section_number():
            numbers = cells.numbers[reader.present]
            # A frame's strings stay strings, unless they spell one number in two ways.
            if self._is_from_text or len(set(numbers)) < len(set(values)):
                return continuous.as_labels(numbers)
        if self._is_from_text and {value.lower() for value in values} <= {"true", "false"}:
            return [value.lower() == "true" for value in values]
        if self._is_from_text:
            values = [unicodedata.normalize("NFC", value) for value in values]
        return self._iso_dates(text) or values

    def _iso_dates(self, text: Any) -> list[str] | None:
        """As states, dates of one spelling need not be understood. A frame's stay as they are."""
        try:
            spellings = dates.in_iso(self._name, text, self._reader.options.day_first)
        except dates.AmbiguousDatesError:
            if dates.have_one_spelling(text):
                return None
            raise
        is_kept = spellings and not self._is_from_text and dates.have_one_spelling(text)
        return None if is_kept else spellings

    def _merged(self, values: list[str]) -> dict[str, str]:
        uses: dict[str, float] = defaultdict(float)
        for value, count in zip(values, self._uses[self._reader.present], strict=True):
            uses[value] += count
        ignore_case = self._reader.options.ignore_case
        merged = variants.merged(self._name, uses, ignore_case)
        if merged and not ignore_case:
            self._done["merged"] = list(next(iter(merged.items())))
        return merged

    def _refuse_signs_among_codes(self, labels: list[Label]) -> None:
        others = [label for label in labels if isinstance(label, str) and as_number(label) is None]
        are_signs = others and all(
            re.fullmatch(r"[-\u2013\u2014*_.:/ ]+", label) for label in others
        )
        if are_signs and len(labels) > 2 * len(others) and self._reader.recognises:
            raise InputError(
                f"column {brief(self._name)} has {listed(others)} among its numbers; if that means "
                "no value, name it in missing_values=, and if not, give this column an empty list "
                "there"
            )

    def _is_tick_box(self, labels: list[Label]) -> bool:
        if len(labels) > 1 or self._reader.options.markers(self._name) is not None:
            return False
        is_text, blanks = isinstance(labels[0], str), self._reader.is_missing().mean()
        is_long = self._rows >= _FEWEST_ROWS_OF_TICKS
        if spelling.folded(str(labels[0])) in _TICKS:
            return bool(blanks and (is_long or (is_text and not self._reader.cells.markers_found)))
        return bool(is_text and is_long and blanks > _UNTICKED_SHARE)


def following(known: Variable, name: Name, options: Values) -> Values:
    """Return the options that merge a column's labels as this variable's were merged."""
    if options.ignore_case is not None:
        return options
    texts = [label for label in known.labels if isinstance(label, str)]
    were_kept_apart = bool(variants.merged(name, dict.fromkeys(texts, 1), ignore_case=True))
    return replace(options, ignore_case=known.ignore_case or (False if were_kept_apart else None))
