"""An outcome across the range of a number that is set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief
from bnfastcore._model import effects, statements
from bnfastcore._model.contrast import Followed
from bnfastcore._schema import Label, Name, Variable

if TYPE_CHECKING:
    from bnfastcore._model.estimates import Adjustment, Study

# Each costs two passes over the rows.
_MOST_VALUES = 1000


@dataclass(frozen=True, kw_only=True)
class CurveRecord:
    """The fields of `EffectCurve`, which describes them."""

    cause: Name
    outcome: Name
    label: Label
    values: tuple[float, ...]
    means: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    level: float
    adjustment: tuple[Name, ...]
    rows: int
    _followed: str = field(repr=False)
    _statement: str = field(repr=False)


def curve(
    study: Study,
    cause: Name,
    outcome: Name,
    sets: Sequence[Adjustment | None],
    values: object,
    label: object,
    level: object,
    assumption: str,
) -> CurveRecord:
    variables, confidence = study.variables, effects.checked_level(level)
    index = variables.index(cause)
    setter, followed = (
        variables[index],
        Followed.of(study.variable(outcome, label is not None), label),
    )
    if not (setter.is_continuous or setter.numbers or setter.edges is not None):
        raise InputError(f"{brief(cause)} is no number, so it has no curve; effect compares states")
    if len(sets) > 1:
        raise InputError(
            f"the curve of {brief(outcome)} by {brief(cause)} depends on directions that the rows "
            "do not settle; learn with tiers=, or see the range that effect gives"
        )
    if (adjustment := sets[0]) is None:
        raise InputError(f"{brief(outcome)} comes before {brief(cause)}, so there is no curve")
    if values is None:
        rare = study.support.rare.get(index, ())
        numbers = [number for state, number in enumerate(setter.numbers) if state not in rare]
    else:
        numbers = [_number(setter, value) for value in checks.items(values, "values")]
        checks.whole(len(numbers), "the number of values", 1, _MOST_VALUES)
    found = study.curve(index, followed, adjustment, numbers, confidence)
    names = effects.named(variables, [*adjustment.needed, *adjustment.optional])
    among = f" where {study.subgroup_text}" * bool(study.subgroup)
    return CurveRecord(
        cause=setter.name,
        outcome=followed.variable.name,
        label=followed.label,
        values=tuple(found.values),
        means=tuple(mean.value for mean in found.means),
        low=tuple(mean.low for mean in found.means),
        high=tuple(mean.high for mean in found.means),
        level=confidence,
        adjustment=names,
        rows=found.rows,
        _followed=str(followed),
        _statement=f"With {setter.name} set to each value, this is {followed}{among}, and its "
        f"{100 * confidence:g}% interval. It is estimated from {found.rows:,} rows, "
        f"{statements.adjusted(names)}. {assumption}",
    )


def _number(cause: Variable, value: object) -> float:
    if (number := cause.number(value)) is None:
        raise InputError(f"values must be numbers of {brief(cause.name)}, not {brief(value)}")
    return number
