"""One variable: its states or its scale, and what a value means for it."""

from __future__ import annotations

import bisect
import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema import spelling
from bnfastcore._schema.bins import bin_labels
from bnfastcore._schema.labels import DEFAULT_MISSING, Label, Name, spelled
from bnfastcore._schema.numerals import as_number, is_code
from bnfastcore._schema.scalars import as_shown, as_time, is_time, plain, time_as_number

# From here on, a float no longer tells whole numbers apart.
_LARGEST_WHOLE = 2**53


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
    # The column's type, where its values do not equal their labels: "float32", "period[M]", ...
    # For a measurement, the kind of time that its numbers stand for; see `time_as_number`.
    source_type: str | None = None
    # Of a binned variable: its least and greatest number, and whether all were whole.
    extent: tuple[float, ...] | None = None
    whole: bool = False
    # Whether its states are numbers of some scale, so that one between them means something too.
    is_ordinal: bool = False
    # Of a continuous variable, which has no labels.
    scale: _core.Scale | None = None

    @property
    def is_continuous(self) -> bool:
        return self.scale is not None

    @property
    def is_copula(self) -> bool:
        return self.scale is not None and bool(self.scale.knots)

    @property
    def known_states(self) -> int:
        """The number of states, without a last one that stands for no value."""
        return len(self.labels) - (self.labels[-1:] == (None,))

    @property
    def numbers(self) -> tuple[Any, ...]:
        """The known states, if they are numbers and no codes."""
        is_number = self.labels and type(self.labels[0]) in (int, float)
        return self.labels[: self.known_states] if is_number and not self.categorical else ()

    @property
    def is_ordered(self) -> bool:
        """Whether the order of the states means more than the alphabet's."""
        if self.categorical:
            return self.categorical == "ordered"
        return self.edges is not None or not any(
            isinstance(own, str | bytes) for own in self.labels
        )

    @property
    def labels_as_parent(self) -> tuple[Label, ...]:
        """What a discrete child tells apart: the states, or a continuous variable's bins."""
        return self.labels if self.scale is None else bin_labels(self.scale.edges)

    @cached_property
    def _codes(self) -> dict[Label, int]:
        codes: dict[Label, int] = {}
        for code, label in enumerate(self.labels):
            text = spelled(label).strip()
            codes[text] = code
            if text.startswith("'"):  # a CSV file is read without the apostrophe before a formula
                codes.setdefault(text[1:], code)
            if isinstance(label, bool):
                codes.update(dict.fromkeys((str(label).lower(), str(label).upper()), code))
        return codes | {label: code for code, label in enumerate(self.labels)}

    @cached_property
    def _codes_by_meaning(self) -> dict[object, int]:
        meanings = ((_time_or_interval(label), code) for code, label in enumerate(self.labels))
        return {meaning: code for meaning, code in meanings if meaning is not None}

    @cached_property
    def _codes_as_typed(self) -> dict[str, int]:
        texts = {code: label for code, label in enumerate(self.labels) if isinstance(label, str)}
        return spelling.unambiguous(texts, self._as_typed)

    def _as_typed(self, text: str) -> str:
        if self.ignore_case:
            return spelling.unaccented(spelling.folded(text))
        return spelling.normal(text) if spelling.is_code(text) else spelling.folded(text)

    def number(self, value: object) -> float | None:
        """Return the number that a value is, spells or, as a date or a time, stands for."""
        if isinstance(value := plain(value), bool):
            return None
        number = as_number(value)
        if is_time(self.source_type):
            if digits := re.fullmatch(r"(19|20)(\d\d)(\d\d)(\d\d)(\.0)?", str(value).strip()):
                value = digits.expand(r"\1\2-\3-\4")
            if (time := time_as_number(value, self.source_type)) is not None:
                return time
        return number

    def find(self, value: object, *, heeds_case: bool = False) -> int | None:
        """Return the state of a label, of another form or spelling of it, or of a raw number."""
        try:
            code = self._codes.get(value)
        except (TypeError, ValueError):
            code = None
        if code is not None or (value := plain(value)) is None:
            return code
        text = spelled(value).strip()
        # Our CSV files put an apostrophe before a label that looks like a formula.
        code = self._codes.get(text, self._codes.get(text.removeprefix("'")))
        if code is not None:
            return code
        if (number := self.number(value)) is None:
            by_meaning = self._codes_by_meaning.get(_time_or_interval(value))
            as_typed = {} if heeds_case else self._codes_as_typed
            return as_typed.get(self._as_typed(text), by_meaning)
        number = as_shown(number, self.source_type)
        if self.edges is not None:
            return bisect.bisect_left(self.edges, number)
        if not isinstance(self.labels[0], float) and abs(number) >= _LARGEST_WHOLE:
            return None
        if isinstance(self.labels[0], str) and is_code(text):
            return None
        whole = str(int(number)) if number.is_integer() else number
        return self._codes.get(number, self._codes.get(whole))

    def nearest(self, number: float) -> int | None:
        """Return the state that is nearest to a number, if the states are numbers and no codes."""
        distances = [abs(label - number) for label in self.numbers]
        return distances.index(min(distances)) if distances else None

    def neighbours(self, value: object) -> dict[Label, float] | None:
        """For a number that is no state of an ordinal variable: those beside it, by nearness."""
        number = self.number(value) if self.is_ordinal and self.find(value) is None else None
        if number is None or not math.isfinite(number) or self.means_missing(value):
            return None
        levels = [label for label in self.labels if label is not None]
        if len(levels) < 2:
            return None
        high = min(max(bisect.bisect_left(levels, number), 1), len(levels) - 1)
        share = min(max((number - levels[high - 1]) / (levels[high] - levels[high - 1]), 0), 1)
        return {levels[high - 1]: 1 - share, levels[high]: share}

    def code(self, value: object) -> int:
        code = self.find(value)
        if code is None:
            also = "" if self.edges is None else ", and takes numbers such as 1234.5"
            raise InputError(
                f"{brief(self.name)} has no state {brief(value)}; "
                f"it has {listed(self.labels)}{also}"
            )
        return code

    def observed(self, value: object) -> Any:
        """Return a value as the engine takes it: the code of a state, or a number."""
        if not self.is_continuous:
            return self.code(value)
        if (number := self.number(value)) is None:
            raise InputError(
                f"{brief(self.name)} is continuous, so it takes a number, not {brief(value)}"
            )
        return number

    def means_missing(self, value: object) -> bool:
        if (value := plain(value)) is None:
            return True
        text = spelled(value).strip()
        meaning = _meaning(value, self.source_type)
        return not text or text in self.missing_values or meaning in self._missing_meanings

    @cached_property
    def _missing_meanings(self) -> set[object]:
        return {_meaning(marker, self.source_type) for marker in self.missing_values} - {None}


def _time_or_interval(value: object) -> object:
    """pandas makes an interval's whole ends floats once its column has a missing value."""
    text = str(value)
    return re.sub(r"\.0(?=[,\])])", "", text) if text.startswith(("(", "[")) else as_time(value)


def _meaning(value: object, source_type: str | None) -> object:
    number = as_number(value)
    return as_time(value) if number is None else as_shown(number, source_type)
