"""Evidence and interventions, from the user's names and labels to the engine's terms."""

from __future__ import annotations

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief, listed
from bnfastcore._model import within_bins
from bnfastcore._schema import Label, Variable, Variables, as_number, spelled

Evidence: TypeAlias = Mapping[Any, Label]


@dataclass(frozen=True)
class Between:
    """Evidence that a value is from ``low`` to ``high``, both included. None leaves an end open.

    The ends are numbers or, for an ordered categorical, labels.

    Examples
    --------
    >>> print(Between(60, None))
    60 or more
    """

    low: Any = None
    high: Any = None

    def __post_init__(self) -> None:
        if self.low is None and self.high is None:
            raise InputError("Between needs a low end, a high end or both")

    def _numbers(self, variable: Variable) -> tuple[float, float]:
        """Return the ends as a variable reads them, with infinity for an open one."""
        low = -math.inf if self.low is None else variable.number(self.low)
        high = math.inf if self.high is None else variable.number(self.high)
        if low is None or high is None or low > high:
            raise InputError(
                f"the ends for {brief(variable.name)} must be numbers, the lower first, "
                f"not {brief(self.low)} and {brief(self.high)}"
            )
        return low, high

    def __str__(self) -> str:
        if self.low is None:
            return f"{spelled(self.high)} or less"
        return spelled(self.low) + (
            " or more" if self.high is None else f" to {spelled(self.high)}"
        )


_UNCERTAIN = (Between, Set, Mapping)


@dataclass
class Conditions:
    """What a query takes as given. Variables are numbers here."""

    # Each with the code of its state, or its number. Those that were set are among them.
    observed: list[tuple[int, Any]]
    intervened: list[int] = field(default_factory=list)
    likelihoods: list[_core.Likelihood] = field(default_factory=list)
    # The values of those that were set, as the user gave them.
    settings: list[object] = field(default_factory=list)

    @classmethod
    def of(cls, variables: Variables, evidence: object, do: object = None) -> Conditions:
        given = checks.row(evidence, "evidence")
        # A number between two states of an ordinal variable is evidence for both.
        for variable in variables.ordinal:
            if variable.name in given and (near := variable.neighbours(given[variable.name])):
                given = {**given, variable.name: near}
        # Evidence may have thousands of values, but has few types.
        kinds = {kind for kind in set(map(type, given.values())) if issubclass(kind, _UNCERTAIN)}
        if not kinds and do is None:
            return cls(variables.evidence(evidence))
        certain = {name: value for name, value in given.items() if type(value) not in kinds}
        uncertain = [(variables.index(name), given[name]) for name in given if name not in certain]
        observed = variables.evidence(certain if kinds else evidence)
        settings = [_setting(variables, *setting) for setting in checks.row(do, "do").items()]
        seen = set()
        for index, _ in (*observed, *uncertain, *settings):
            if index in seen:
                raise InputError(
                    f"{brief(variables.names[index])} is given twice, as evidence or do"
                )
            seen.add(index)
        return cls(
            observed + settings,
            [index for index, _ in settings],
            [_core.Likelihood(at, *likelihood(variables[at], value)) for at, value in uncertain],
            list(checks.row(do, "do").values()),
        )


def ranges_within_bins(variables: Variables, *conditions: object) -> dict[int, tuple[float, float]]:
    """Return the least and greatest number of each binned variable that was given numbers."""
    ranges = {}
    for name, value in (pair for given in conditions for pair in checks.row(given, "do").items()):
        index = variables.find(name)
        if index is None or variables[index].edges is None:
            continue
        if isinstance(value, Between):
            ranges[index] = value._numbers(variables[index])
        elif not isinstance(value, _UNCERTAIN) and not variables[index].means_missing(value):
            number = variables[index].number(value)
            ranges |= {} if number is None else {index: (number, number)}
    return ranges


def _setting(variables: Variables, name: object, value: object) -> tuple[int, Any]:
    """Unlike in evidence, a missing value is a mistake here."""
    index = variables.index(name)
    if isinstance(value, _UNCERTAIN):
        raise InputTypeError(f"do sets {brief(name)} to one value, not to {brief(value)}")
    return index, variables[index].observed(value)


def likelihood(variable: Variable, value: Any) -> tuple[list[float], list[float]]:
    """Return the weights and, for a continuous variable, the edges between them."""
    if variable.scale is not None:
        if not isinstance(value, Between):
            raise InputError(
                f"{brief(variable.name)} is continuous, so it takes a number or Between, "
                f"not {brief(value)}"
            )
        return _interval(variable, value, variable.scale.whole)
    if isinstance(value, Between):
        return _shares(variable, value), []
    if isinstance(value, Set):
        weights = dict.fromkeys(map(variable.code, value), 1.0)
    else:
        weights = {
            variable.code(label): checks.real(value[label], "a likelihood") for label in value
        }
        if len(weights) < len(value):
            raise InputError(f"a state of {brief(variable.name)} has two likelihoods")
    return [weights.get(code, 0.0) for code in range(len(variable.labels))], []


def _interval(variable: Variable, ends: Between, whole: bool) -> tuple[list[float], list[float]]:
    low, high = ends._numbers(variable)
    if whole:  # a whole number stands for all that round to it
        low = math.ceil(low) - 0.5 if math.isfinite(low) else low
        high = math.floor(high) + 0.5 if math.isfinite(high) else high
    if low >= high:
        raise InputError(f"the evidence {ends} leaves {brief(variable.name)} no room")
    weights = [0.0] * math.isfinite(low) + [1.0] + [0.0] * math.isfinite(high)
    return weights, [end for end in (low, high) if math.isfinite(end)]


def _shares(variable: Variable, ends: Between) -> list[float]:
    """Return how much of each state lies between the ends."""
    labels = [label for label in variable.labels if label is not None]
    numbers = [number for number in map(as_number, labels) if number is not None]
    if variable.edges is not None:
        shares = within_bins.shares_between(variable, *ends._numbers(variable)).tolist()
    elif len(numbers) == len(labels):
        low, high = ends._numbers(variable)
        shares = [float(low <= number <= high) for number in numbers]
    elif variable.categorical == "ordered":
        first = 0 if ends.low is None else variable.code(ends.low)
        last = len(labels) if ends.high is None else variable.code(ends.high)
        shares = [float(first <= code <= last) for code in range(len(labels))]
    else:
        raise InputError(
            f"the states of {brief(variable.name)} have no order, so it takes a set of them "
            f"and not Between; it has {listed(labels)}"
        )
    return [*shares, 0.0][: len(variable.labels)]
