"""One variable: its states, and which of them a value means."""

from __future__ import annotations

import bisect
import numbers
from dataclasses import dataclass
from functools import cached_property

from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema.labels import DEFAULT_MISSING, Label, Name, folded, spelled
from bnfastcore._schema.numerals import as_number


@dataclass(frozen=True)
class Variable:
    name: Name
    labels: tuple[Label, ...] = ()
    # Of a binned variable: state i takes the numbers in (edges[i - 1], edges[i]], and an imputed
    # number is the median of those that it had.
    edges: tuple[float, ...] | None = None
    medians: tuple[float, ...] | None = None
    # Whether the column was an "ordered" or "unordered" categorical.
    categorical: str | None = None
    # How its values were read, so that new rows are read alike.
    missing_values: tuple[str, ...] = DEFAULT_MISSING
    ignore_case: bool = False

    @cached_property
    def _codes(self) -> dict[Label, int]:
        codes: dict[Label, int] = {}
        for code, label in enumerate(self.labels):
            codes[self._folded(spelled(label))] = code
            if isinstance(label, bool):
                codes.update(dict.fromkeys((str(label).lower(), str(label).upper()), code))
        return codes | {label: code for code, label in enumerate(self.labels)}

    def _folded(self, text: str) -> str:
        return folded(text.strip()) if self.ignore_case else text.strip()

    def find(self, value: object) -> int | None:
        """Return the state of a label, of its spelling, or of a raw number."""
        try:
            code = self._codes.get(value)
        except TypeError:
            return None
        if code is None and value is not None:
            text = self._folded(str(value))
            # Our CSV files put an apostrophe before a label that looks like a formula.
            code = self._codes.get(text, self._codes.get(text.removeprefix("'")))
        if code is None and (number := as_number(value)) is not None:
            if self.edges is not None:
                return bisect.bisect_left(self.edges, number)
            whole = str(int(number)) if number.is_integer() else number
            return self._codes.get(number, self._codes.get(whole))
        return code

    def code(self, value: object) -> int:
        code = self.find(value)
        if code is None:
            also = "" if self.edges is None else ", and takes numbers such as 1234.5"
            raise InputError(
                f"{brief(self.name)} has no state {brief(value)}; "
                f"it has {listed(self.labels)}{also}"
            )
        return code

    def means_missing(self, value: object) -> bool:
        if value is None or type(value).__name__ in ("NAType", "NaTType"):
            return True
        if isinstance(value, numbers.Real) and value != value:
            return True
        text = str(value).strip()
        return not text or text in self.missing_values or as_number(value) in self._missing_numbers

    @cached_property
    def _missing_numbers(self) -> set[float]:
        return {number for number in map(as_number, self.missing_values) if number is not None}
