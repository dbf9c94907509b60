"""Names and labels: everything about variables that the engine does not see."""

from __future__ import annotations

import bisect
import difflib
import math
import numbers
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from bnfastcore import _checks
from bnfastcore._errors import InputError, InputTypeError, brief, listed

Name: TypeAlias = str | int
# A string, number, boolean, date or time; None for the state that stands for a missing value.
Label: TypeAlias = Any

DEFAULT_MISSING = ("NA", "N/A", "NaN", "?")


def as_name(value: object) -> Name:
    """Whole numbers stay numbers, as in frames; anything else becomes text."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    return str(value)


def as_number(value: object) -> float | None:
    """Return the number that a value is or spells."""
    try:
        number = float(value) if isinstance(value, str | numbers.Real) else math.nan
    except (ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number


def folded(text: str) -> str:
    """Return text without what typing varies: case, the form of characters, and a final period."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def spelled(label: Label) -> str:
    """Return a label as files and pictures show it."""
    return "(missing)" if label is None else str(label)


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


class Variables:
    """Variables in order, found by name. The name 3 and the name "3" are the same."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self._variables = tuple(variables)
        self.names = tuple(variable.name for variable in self._variables)
        self._indices = {str(name): index for index, name in enumerate(self.names)}
        if len(self._indices) < len(self.names):
            twice = Counter(map(str, self.names)).most_common(1)[0][0]
            raise InputError(f"two variables are named {brief(twice)}")

    def __len__(self) -> int:
        return len(self._variables)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._variables)

    def __getitem__(self, index: int) -> Variable:
        return self._variables[index]

    def find(self, name: object) -> int | None:
        return self._indices.get(str(name))

    def index(self, name: object) -> int:
        index = self.find(name)
        if index is None:
            close = difflib.get_close_matches(str(name), self._indices, n=1)
            hint = (
                f"did you mean {brief(close[0])}?" if close else f"there are {listed(self.names)}"
            )
            raise InputError(f"there is no variable {brief(name)}; {hint}")
        return index

    def indices(self, names: object) -> list[int]:
        """Accept one name or several."""
        return [self.index(name) for name in _checks.one_or_many(names)]

    def arcs(self, arcs: object, option: str) -> list[tuple[int, int]]:
        pairs = [
            _checks.one_or_many(arc) for arc in _checks.items(() if arcs is None else arcs, option)
        ]
        for pair in pairs:
            if len(pair) != 2:
                raise InputError(
                    f"{option} must be a list of (parent, child) pairs, but has {listed(pair)}"
                )
        return [(self.index(parent), self.index(child)) for parent, child in pairs]

    def graph(self, graph: object, option: str) -> list[list[int]]:
        """Accept a network, or a mapping from variables to their parents."""
        parents = getattr(graph, "parents", graph)
        if not isinstance(parents, Mapping):
            raise InputTypeError(
                f"{option} must be a network or a mapping from names to parents, not {brief(graph)}"
            )
        lists: list[list[int]] = [[] for _ in self._variables]
        for child, its_parents in parents.items():
            lists[self.index(child)] = self.indices(its_parents)
        return lists

    def evidence(self, evidence: object) -> list[tuple[int, int]]:
        """Accept a mapping from names to values. A missing value is no observation."""
        pairs = []
        for name, value in _checks.mapping(evidence, "evidence").items():
            variable = self[index := self.index(name)]
            is_label = isinstance(value, str | int) and value in variable.labels
            if is_label or not variable.means_missing(value):
                pairs.append((index, variable.code(value)))
            elif variable.labels[-1] is None:
                pairs.append((index, len(variable.labels) - 1))
        return pairs

    def labels(self) -> dict[Name, tuple[Label, ...]]:
        return {variable.name: variable.labels for variable in self._variables}

    def state_counts(self) -> list[int]:
        return [len(variable.labels) for variable in self._variables]
