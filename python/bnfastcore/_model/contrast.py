"""What an effect compares, and what it follows, from the user's words to the engine's."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema import Label, Variable, spelled


@dataclass(frozen=True)
class Followed:
    """An outcome's mean, or the probability of one of its states."""

    variable: Variable
    state: int | None

    @classmethod
    def of(cls, outcome: Variable, label: object) -> Followed:
        name = brief(outcome.name)
        if outcome.is_continuous and label is not None:
            raise InputError(f"{name} is continuous, so label= does not apply")
        if label is not None:
            return cls(outcome, outcome.code(label))
        if outcome.is_continuous or (outcome.numbers and outcome.known_states > 2):
            return cls(outcome, None)
        if outcome.known_states > 2 and not outcome.is_ordered:
            raise InputError(
                f"the states of {name} have no order, so say in label= which to follow; "
                f"it has {listed(outcome.labels)}"
            )
        return cls(outcome, outcome.known_states - 1)

    @property
    def label(self) -> Label:
        return None if self.state is None else self.variable.labels[self.state]

    @property
    def numbers(self) -> list[float]:
        """Of a discrete outcome whose mean is followed: each state's, and NaN for no value."""
        if self.state is not None:
            return []
        return [math.nan if label is None else float(label) for label in self.variable.labels]

    def __str__(self) -> str:
        name = self.variable.name
        return f"the mean of {name}" if self.state is None else f"P({name} = {spelled(self.label)})"


def given_values(between: object) -> list[Any] | None:
    if between is None:
        return None
    values = checks.items(between, "between")
    if len(values) != 2:
        raise InputError(f"between must be two values of the cause, not {len(values)}")
    return values


def compared(
    cause: Variable, between: list[Any] | None, rare: Collection[int]
) -> list[float] | None:
    """Return two states or numbers. None leaves it to the engine, which takes the quartiles."""
    name = brief(cause.name)
    if between is not None:
        values = [cause.observed(value) for value in between]
        if cause.edges is not None and values[0] == values[1]:
            raise InputError(f"both values of {name} are in its bin {cause.labels[values[0]]}")
        return values
    if cause.is_continuous:
        return None
    states = [state for state in range(cause.known_states) if state not in rare]
    if len(states) < 2:
        raise InputError(f"fewer than two states of {name} are in enough rows to be compared")
    if len(states) > 2 and not cause.is_ordered:
        raise InputError(
            f"the states of {name} have no order, so say in between= which two to compare; "
            f"it has {listed(cause.labels)}"
        )
    return [states[0], states[-1]]


def labelled(cause: Variable, between: list[float]) -> tuple[Any, Any]:
    first, second = (end if cause.is_continuous else cause.labels[int(end)] for end in between)
    return first, second
