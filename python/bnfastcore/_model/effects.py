"""What setting one variable does to another, and how far the equivalence class settles that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors, escaped
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.inference import Sampling
from bnfastcore._schema import Label, Name, Variable, spelled


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The total effect of setting a cause. Printing it gives a plain statement.

    Attributes
    ----------
    cause, outcome
        Their names.
    between
        The two values of the cause that are compared.
    label
        The state of a discrete outcome whose probability is followed.
    value
        The change in that probability, or in a continuous outcome's mean, as the network's own
        arcs have it. For a continuous cause it is per unit.
    low, high
        The least and the greatest value over the equivalence class. They are no confidence
        interval: the parameters are taken as known.
    identified
        Whether all graphs of the class give the same effect.
    adjustment
        Variables to adjust for, by the network's own arcs. None if no directed path leads from
        the cause to the outcome.
    standard_error
        The largest of those of ``value``, ``low`` and ``high``; 0 if no sampling was needed.
    """

    cause: Name
    outcome: Name
    between: tuple[Any, Any]
    label: Label
    value: float
    low: float
    high: float
    identified: bool
    adjustment: tuple[Name, ...] | None
    standard_error: float
    _statement: str

    def __str__(self) -> str:
        return escaped(self._statement)

    def __repr__(self) -> str:
        doubt = "" if self.identified else f", not identified: {self.low:.3g} to {self.high:.3g}"
        return f"<Effect of {self.cause!r} on {self.outcome!r}: {self.value:.3g}{doubt}>"


def effect(
    net: BayesNet, cause: Name, outcome: Name, between: object, label: object, sampling: Sampling
) -> Effect:
    variables = net.variables
    indices = variables.index(cause), variables.index(outcome)
    setter, followed = variables[indices[0]], variables[indices[1]]
    state = _followed_state(followed, label)
    with engine_errors(variables.names):
        found = net.get_inference().effect(
            *indices, _values(setter, between), state, net.knowledge.for_engine(), sampling
        )
    first, second = (
        value if setter.is_continuous else setter.labels[int(value)] for value in found.between
    )
    adjusted = found.adjustments[0]
    result = Effect(
        cause=setter.name,
        outcome=followed.name,
        between=(first, second),
        label=None if state is None else followed.labels[state],
        value=found.value,
        low=found.low,
        high=found.high,
        identified=found.identified,
        adjustment=None if adjusted is None else tuple(variables.names[one] for one in adjusted),
        standard_error=found.standard_error,
        _statement="",
    )
    return replace(result, _statement=_statement(result, setter, followed))


def _values(cause: Variable, between: object) -> list[float] | None:
    if between is None:
        return None if cause.is_continuous else [0, _last_state(cause)]
    values = checks.items(between, "between")
    if len(values) != 2:
        raise InputError(f"between must be two values of the cause, not {len(values)}")
    return [cause.observed(value) for value in values]


def _followed_state(outcome: Variable, label: object) -> int | None:
    if not outcome.is_continuous:
        return _last_state(outcome) if label is None else outcome.code(label)
    if label is not None:
        raise InputError(f"{brief(outcome.name)} is continuous, so label= does not apply")
    return None


def _last_state(variable: Variable) -> int:
    """That of a missing value does not count."""
    return len(variable.labels) - 1 - (variable.labels[-1:] == (None,))


def _statement(effect: Effect, cause: Variable, outcome: Variable) -> str:
    followed = (
        f"the mean of {outcome.name}"
        if outcome.is_continuous
        else f"P({outcome.name} = {spelled(effect.label)})"
    )
    first, second = (
        f"{end:.4g}" if cause.is_continuous else spelled(end) for end in effect.between
    )
    value, low, high = (
        f"{change:+.3g}" if change else "0" for change in (effect.value, effect.low, effect.high)
    )
    unit = " per unit" * cause.is_continuous
    setting = f"setting {cause.name} to {second} rather than {first} changes {followed} by"
    if effect.adjustment is None:
        own = f"no directed path leads from {cause.name} to {outcome.name}, so the effect is 0."
    elif effect.adjustment:
        adjusted = ", ".join(map(str, effect.adjustment))
        own = f"{setting} {value}{unit}. Adjust for {adjusted}."
    else:
        own = f"{setting} {value}{unit}. No adjustment is needed."
    if effect.standard_error:
        own += f" Sampling adds a standard error of {effect.standard_error:.2g}."
    if effect.identified:
        return own[0].upper() + own[1:]
    return (
        f"The effect of {cause.name} on {outcome.name} is not identified: it depends on the "
        f"direction of edges that the data do not settle. Among the equivalent graphs, {setting} "
        f"between {low} and {high}{unit}. By this network's own arcs, {own}"
    )
