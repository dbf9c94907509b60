"""Turns one column into a variable and its codes or numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, listed
from bnfastcore._schema import Label, Name, Variable, are_bin_labels, folded, spelled
from bnfastcore._schema.scalars import NARROW_FLOATS
from bnfastcore._tables import binning, continuous, suspects
from bnfastcore._tables.cells import Cells, interpret
from bnfastcore._tables.options import DEFAULT_BINS, Values
from bnfastcore._tables.raw import Distinct, RawTable

# A number that means "no value" is among the few least or greatest.
_ENDS = 6
NO_COUNTS = np.empty(0, np.uint32)


@dataclass
class Encoded:
    variable: Variable
    # None for a column that is left out.
    column: _core.Column | None
    cells: Cells = field(default_factory=Cells.none)
    # What the user should hear about it: keys of `notices.MESSAGES`, each with an example or None.
    remarks: dict[str, object] = field(default_factory=dict)


def encode(table: RawTable, place: int, options: Values, counts: NDArray[np.uint32]) -> Encoded:
    """Find a column's variable. Floats that are plainly continuous need no `ColumnEncoder`."""
    name = table.names[place]
    is_wanted = options.names_measurement(name) or options.leaves_to_rule(name)
    if options.numeric != "bins" and is_wanted and not table.is_coded:
        markers = options.markers(name)
        numbers = continuous.stored_floats(table, place, markers)
        if numbers is not None and continuous.is_plain_measurement(numbers):
            scale = continuous.fit_scale(name, numbers, counts, options)
            variable = Variable(name, missing_values=markers, scale=scale)
            return Encoded(variable, continuous.column(name, numbers, scale))
    return ColumnEncoder(table, place, options, counts).encode()


def conform(
    table: RawTable,
    place: int,
    options: Values,
    counts: NDArray[np.uint32],
    known: Variable,
    remedy: str | None,
) -> Encoded:
    """Encode a column as this variable's; see `ColumnEncoder.conform`."""
    if known.scale is not None:
        markers = options.markers(known.name, known.missing_values)
        if (numbers := continuous.stored_floats(table, place, markers)) is not None:
            return Encoded(known, continuous.column(known.name, numbers, known.scale))
    return ColumnEncoder(table, place, options, counts, known).conform(known, remedy)


def unobserved(variable: Variable, rows: int) -> _core.Column:
    if variable.scale is not None:
        return _core.Column.continuous(np.full(rows, np.nan), variable.scale)
    states = len(variable.labels)
    return _core.Column(np.zeros(rows, np.int32), [states], states)


class ColumnEncoder:
    def __init__(
        self,
        table: RawTable,
        place: int,
        options: Values,
        counts: NDArray[np.uint32],
        known: Variable | None = None,
    ) -> None:
        self._table, self._options, self._counts = table, options, counts
        self._name = name = table.names[place]
        self._type = table.columns[place].type
        self._distinct = Distinct.of(name, table.columns[place])
        declared = options.declared(name)
        labels = set(map(spelled, known.labels if known else declared or ()))
        markers = options.markers(name, known.missing_values) if known else options.markers(name)
        if self._is_categorical and options.missing_values is None and not known:
            markers = ()  # a frame's categories are declared states
        self._markers = tuple(marker for marker in markers if marker not in labels)
        stored = table.stored_numbers.get(name, {})
        self._cells = interpret(
            self._distinct.values,
            self._markers,
            options.decimal,
            stored,
            self._distinct.source_type,
        )
        self._present = np.flatnonzero(~self._cells.is_missing)
        self._remarks: dict[str, object] = {}
        self._could_be_continuous = False

    @property
    def _is_categorical(self) -> bool:
        return pa.types.is_dictionary(self._type) and not self._table.is_text

    @property
    def _is_left_to_rule(self) -> bool:
        is_declared = self._is_categorical or self._table.is_coded
        return not is_declared and self._options.leaves_to_rule(self._name)

    def encode(self) -> Encoded:
        """Find the column's states, or its scale."""
        if (declared := self._options.declared(self._name)) is not None:
            return self.conform(
                self._as_read(_declared_variable(self._name, declared)), "add it to states="
            )
        if not len(self._present):
            raise InputError(
                f"column {brief(self._name)} has no values; leave it out with exclude="
            )
        cells = self._cells
        numbers = np.unique(cells.numbers[self._present])
        numbers = numbers[~np.isnan(numbers)]
        is_whole = bool((numbers == np.round(numbers)).all() and np.isfinite(numbers).all())
        if suspects.is_identifier(self._name, cells, numbers, self._table.rows):
            self._remarks["identifier"] = None
        if (total := suspects.total(cells, self._distinct)) is not None:
            self._remarks["total"] = [total]
        if self._wants_scale(numbers):
            return self._continuous(numbers)
        self._could_be_continuous = (
            cells.is_numeric
            and self._is_left_to_rule
            and len(numbers) > binning.MOST_LEVELS
            and "identifier" not in self._remarks
        )
        if self._wants_bins(numbers):
            weights = self._distinct.weights(self._counts)[self._present]
            bins, _ = self._bins()
            variable = binning.binned(
                self._name, cells.numbers[self._present], weights, bins, self._options.binning
            )
            return self.conform(self._as_read(variable))
        if len(self._present) >= _core.MAX_STATES:
            if "identifier" in self._remarks:
                return Encoded(Variable(self._name), None, cells, {"left out": None})
            raise TooLargeError(
                f"column {brief(self._name)} has {len(self._present):,} states; "
                f"the limit is {_core.MAX_STATES - 1:,}. "
                "Leave it out with exclude=, or give it bins="
            )
        values = self._typed_values(len(numbers), is_whole)
        labels = list(dict.fromkeys(values))
        if not self._is_categorical:
            labels.sort()
        if not self._is_categorical and not self._table.is_coded:
            self._remark_on_markers(labels)
        if not cells.is_text and len(labels) < len(values) and not cells.is_numeric:
            self._remarks["nanoseconds"] = None
        if isinstance(labels[0], str):
            labels, values = self._merge_cases(labels, values)
        if (
            len(labels) > max(30, self._table.rows**0.5)
            and cells.is_numeric
            and "identifier" not in self._remarks
            and not self._table.is_coded
            and self._options.bins_of(self._name)[0] is not None
        ):
            self._remarks["many states"] = None
        variable = self._as_read(Variable(self._name, tuple(labels)))
        code_of = {label: code for code, label in enumerate(labels)}
        return self._encoded(variable, [code_of[value] for value in values])

    def conform(self, variable: Variable, remedy: str | None = None) -> Encoded:
        """Use these states. Another value is an error with this ``remedy``, or else missing."""
        if variable.scale is not None:
            return self._conform_numbers(variable, variable.scale, remedy)
        cells, present = self._cells, self._present
        codes = np.full(len(present), -1)
        is_number = ~np.isnan(cells.numbers[present])
        if variable.edges is not None:
            codes[is_number] = np.searchsorted(variable.edges, cells.numbers[present][is_number])
        by_label = np.flatnonzero(codes < 0)
        uses = cache(lambda: self._distinct.weights(self._counts[:0]))
        for place, value in zip(
            by_label, cells.values.take(present[by_label]).to_pylist(), strict=True
        ):
            code = variable.find(value)
            if code is None and is_number[place]:
                found = map(variable.find, self._other_forms(present[place]))
                code = next((it for it in found if it is not None), None)
            # A frame may declare a category that no row has.
            if code is None and remedy and uses()[present[place]]:
                if is_number[place] and are_bin_labels(variable.labels):
                    remedy = "the edges of its bins are lost, and only a .json file keeps them"
                raise InputError(
                    f"column {brief(self._name)} has the value {brief(value)}, "
                    "which is not among its states "
                    f"{listed(variable.labels)}; {remedy}"
                )
            codes[place] = len(variable.labels) if code is None else code
        return self._encoded(variable, codes)

    def _conform_numbers(
        self, variable: Variable, scale: _core.Scale, remedy: str | None
    ) -> Encoded:
        if remedy and (strays := self._strays()):
            raise InputError(
                f"column {brief(self._name)} is continuous, but has {listed(strays, 3)}; {remedy}"
            )
        column = continuous.column(self._name, self.numbers(), scale)
        return Encoded(variable, column, self._cells.without_values(), self._remarks)

    def _continuous(self, distinct: NDArray[np.float64]) -> Encoded:
        scale = continuous.fit_scale(self._name, self.numbers(), self._counts, self._options)
        self._remark_on_markers([*distinct[:_ENDS].tolist(), *distinct[_ENDS:][-_ENDS:].tolist()])
        if "markers" in self._remarks:
            self._remarks["numeric markers"] = self._remarks.pop("markers")
        return self.conform(Variable(self._name, missing_values=self._markers, scale=scale))

    def _other_forms(self, index: int) -> Iterator[object]:
        """Yield what else a network's label for a number may be."""
        if self._cells.is_text and self._distinct.source_type is None:
            yield self._cells.numbers[index].item()
        elif self._distinct.source_type in ("decimal", *NARROW_FLOATS):
            stored = self._distinct.stored[index : index + 1]
            yield stored[0].as_py()
            yield stored.cast(pa.float64())[0].as_py()  # 0.10000000149, as Arrow widens it

    def example(self) -> Label:
        """Return a value that is not missing, if there is one."""
        return self._cells.values[self._present[0]].as_py() if len(self._present) else None

    def numbers(self) -> NDArray[np.float64]:
        """Return each row's number, or NaN."""
        cells = self._cells
        return np.append(np.where(cells.is_missing, np.nan, cells.numbers), np.nan)[
            self._distinct.indices
        ]

    def is_missing(self) -> NDArray[np.bool_]:
        """Return whether each row has no value."""
        return np.append(self._cells.is_missing, True)[self._distinct.indices]

    def _as_read(self, variable: Variable) -> Variable:
        if self._is_categorical and variable.edges is None:
            variable = replace(
                variable, categorical="ordered" if self._type.ordered else "unordered"
            )
        return replace(
            variable,
            missing_values=self._markers,
            could_be_continuous=self._could_be_continuous,
            ignore_case=bool(self._options.ignore_case),
            source_type=self._distinct.source_type
            if self._options.declared(self._name) is None
            else None,
        )

    def _encoded(self, variable: Variable, present_codes: Any) -> Encoded:
        states = len(variable.labels)
        if variable.categorical and isinstance(variable.labels[0], str):
            self._cells.ambiguous = self._cells.mark = None  # no number was read
        codes = np.full(
            len(self._distinct.values) + 1, states - 1 if variable.labels[-1] is None else states
        )
        codes[self._present] = present_codes
        return Encoded(
            variable,
            _core.Column(self._distinct.indices, codes.tolist(), states),
            self._cells,
            self._remarks,
        )

    def _wants_scale(self, numbers: NDArray[np.float64]) -> bool:
        by_name = self._options.names_measurement(self._name)
        by_rule = self._is_left_to_rule and binning.could_be_continuous(numbers, self._table.rows)
        if self._options.numeric == "bins" or not (by_name or by_rule):
            return False
        return self._has_only_numbers(len(numbers), by_name, "continuous")

    def _bins(self) -> tuple[Any, bool]:
        """Return the column's bins, and whether an option asks for them by name."""
        bins, by_name = self._options.bins_of(self._name)
        if self._options.names_measurement(self._name):
            return DEFAULT_BINS if bins is None else bins, True
        return bins, by_name

    def _wants_bins(self, numbers: NDArray[np.float64]) -> bool:
        bins, by_name = self._bins()
        if bins is None or (not by_name and (self._is_categorical or self._table.is_coded)):
            return False
        is_asked = by_name or (self._options.fits_bins and self._could_be_continuous)
        if not is_asked and not binning.is_measurement(numbers, self._table.rows):
            return False
        if not self._has_only_numbers(len(numbers), by_name, "binned"):
            return False
        if not self._options.bins_of(self._name)[1] and not self._options.fits_bins:
            self._remarks["binned"] = None
        return True

    def _has_only_numbers(self, distinct: int, by_name: bool, fate: str) -> bool:
        """A little text among a measurement's numbers is an error, since it means "no value"."""
        strays = self._strays()
        are_few = len(strays) <= 3 or (
            10 * len(strays) <= distinct and "identifier" not in self._remarks
        )
        if strays and (by_name or (are_few and not all(str(it).isdecimal() for it in strays))):
            raise InputError(
                f"column {brief(self._name)} is to be {fate}, "
                f"but has {listed(strays, 3)} among its numbers; name what means "
                "no value in missing_values=, "
                "or keep every value as a state with bins=None for this column"
            )
        if by_name:
            self._remarks.pop("identifier", None)
        return not strays

    def _strays(self) -> list[Label]:
        """Return the values that are neither missing nor numbers."""
        places = self._present[np.isnan(self._cells.numbers[self._present])]
        return list(self._cells.values.take(places).to_pylist())

    def _remark_on_markers(self, labels: list[Label]) -> None:
        found = suspects.markers(self._name, labels, self._table.rows)
        if found and not self._options.has_markers(self._name):
            self._remarks["markers"] = found

    def _typed_values(self, distinct_numbers: int, is_whole: bool) -> list[Label]:
        """Return the label of each value that is present."""
        cells = self._cells
        values: list[Label] = cells.values.take(self._present).to_pylist()
        if not cells.is_text or self._is_categorical or self._distinct.source_type:
            return values
        # A frame's strings stay strings, unless they spell one number in two ways.
        if cells.is_numeric and (self._table.is_text or distinct_numbers < len(set(values))):
            numbers = cells.numbers[self._present].tolist()
            if not is_whole and (twins := _dotted_twins(values)):
                self._remarks["dotted"] = twins
            return list(map(int, numbers)) if is_whole else list(numbers)
        if self._table.is_text and {value.lower() for value in values} <= {"true", "false"}:
            return [value.lower() == "true" for value in values]
        if str(self._name) in values and self._table.is_text:
            self._remarks["own name"] = None
        return values

    def _merge_cases(self, labels: list[str], values: list[str]) -> tuple[list[str], list[str]]:
        spellings = defaultdict(list)
        for label in labels:
            spellings[folded(label)].append(label)
        if len(spellings) == len(labels):
            return labels, values
        if not self._options.ignore_case:
            self._remarks["cases"] = next(group for group in spellings.values() if len(group) > 1)
            return labels, values
        uses: dict[str, float] = defaultdict(float)
        for value, weight in zip(
            values, self._distinct.weights(self._counts)[self._present], strict=True
        ):
            uses[value] += weight
        commonest = {key: max(group, key=uses.__getitem__) for key, group in spellings.items()}
        kept = set(commonest.values())
        return [label for label in labels if label in kept], [
            commonest[folded(value)] for value in values
        ]


def _dotted_twins(values: list[str]) -> list[str]:
    """Return two such as 3.1 and 3.10, which may be versions or sections."""
    spellings = set(values)
    twins = ([it, it + "0"] for it in values if re.fullmatch(r"\d+\.[1-9]", it))
    return next((it for it in twins if it[1] in spellings), [])


def _declared_variable(name: Name, labels: list[Label]) -> Variable:
    try:
        plain = Distinct.of(name, pa.array(labels)).values.to_pylist()
    except (pa.ArrowException, OverflowError, UnicodeError):
        plain = []
    if not 0 < len(plain) == len(labels) < _core.MAX_STATES:
        raise InputError(
            f"the states of {brief(name)} must be distinct labels of one type, not {brief(labels)}"
        )
    return Variable(name, tuple(plain), categorical="unordered")
