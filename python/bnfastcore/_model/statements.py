"""The sentences in which an effect is printed."""

from __future__ import annotations

from collections.abc import Sequence

from bnfastcore._model.contrast import Followed
from bnfastcore._model.effect_values import Effect, Estimate
from bnfastcore._schema import Name, Variable, spelled

NO_HIDDEN_CAUSE = "It assumes that no cause is hidden."
LEARNED_ARROWS = (
    "It assumes that no cause is hidden, and that the learned arrows are right, which they often "
    "are not; tiers= can say what comes before the cause."
)
_OWN = "This is the network's own figure, which has no interval; data= estimates one from the rows."
_MOST_LISTED = 12


def own(
    effect: Effect, cause: Variable, followed: Followed, held: Sequence[Name], may_be_missed: bool
) -> str:
    """``held`` are the variables that the figure is adjusted for."""
    if all(estimate.adjustment is None for estimate in effect.estimates):
        return _no_path(effect, may_be_missed)
    if len(effect.estimates) > 1:
        text = _open_direction(effect, cause, followed)
    else:
        text = _single(effect, cause, followed, f"It is {adjusted(held)}.")
    if effect.standard_error:
        text += f" Sampling adds a standard error of {effect.standard_error:.2g}."
    return f"{text} {_OWN}"


def from_rows(
    effect: Effect, cause: Variable, followed: Followed, subgroup: str, assumption: str
) -> str:
    if effect.rows is None:
        return _no_path(effect, may_be_missed=False)
    among = f"Where {subgroup}: " if subgroup else ""
    if len(effect.estimates) == 1:
        basis = f"It is estimated from {effect.rows:,} rows, {adjusted(effect.adjustment or ())}."
        text = _single(effect, cause, followed, basis)
        return f"{among}{text[0].lower() if among else text[0]}{text[1:]} {assumption}"
    lines = [f"{among}{_open_direction(effect, cause, followed)} The rows give:"]
    for estimate in effect.estimates[:_MOST_LISTED]:
        if estimate.adjustment is None:
            lines.append(f"  0, if {effect.outcome} comes first")
            continue
        where = f", in the {estimate.overlap:.0%} with overlap" * (estimate.overlap < 1)
        lines.append(f"  {_figure(estimate, effect.level)}, {adjusted(estimate.adjustment)}{where}")
    if (more := len(effect.estimates) - _MOST_LISTED) > 0:
        lines.append(f"  and {more:,} more, in .estimates")
    return "\n".join([*lines, assumption])


def unsure_direction(cause: Name, other: Name) -> str:
    return (
        f"Not identified: the rows do not settle whether {cause} causes {other} or the reverse, "
        "and tiers= can. What follows takes the network's own arrow."
    )


def adjusted(names: Sequence[Name]) -> str:
    *others, last = map(str, names or ["nothing"])
    return f"adjusted for {', '.join(others)}{' and ' * bool(others)}{last}"


def _no_path(effect: Effect, may_be_missed: bool) -> str:
    text = (
        f"No effect of {effect.cause} on {effect.outcome} was found: no directed path of the graph "
        "leads from the one to the other."
    )
    if may_be_missed:
        return f"{text} A search drops weak arcs, so that is no sure 0; data= estimates it."
    return f"{text} It is 0 as far as the graph's directions are right."


def _setting(effect: Effect, cause: Variable, followed: Followed) -> str:
    first, second = (
        f"{end:.4g}" if cause.is_continuous else spelled(end) for end in effect.between
    )
    return f"setting {cause.name} to {second} rather than {first} changes {followed} by"


def _single(effect: Effect, cause: Variable, followed: Followed, basis: str) -> str:
    (estimate,) = effect.estimates
    unit, setting = " per unit" * cause.is_continuous, _setting(effect, cause, followed)
    change = f"{setting} {_figure(estimate, effect.level, unit)}. {basis}"
    if effect.identified:
        return f"S{change[1:]}"
    whole = (
        f"The effect of {effect.cause} on {effect.outcome} is not identified: there is no overlap "
        f"in {1 - estimate.overlap:.0%} of the population, where only one of the two values "
        f"occurs. So it may be anything from {_signed(effect.low)} to {_signed(effect.high)}."
    )
    return f"{whole} In the rest, {change}" if estimate.overlap else whole


def _open_direction(effect: Effect, cause: Variable, followed: Followed) -> str:
    return (
        f"The effect of {effect.cause} on {effect.outcome} is not identified: it depends on "
        "directions that the rows do not settle, and that tiers= could. Over those "
        f"directions, {_setting(effect, cause, followed)} between {_signed(effect.low)} and "
        f"{_signed(effect.high)}{' per unit' * cause.is_continuous}."
    )


def _figure(estimate: Estimate, level: float | None, unit: str = "") -> str:
    if estimate.interval is None or level is None:
        return _signed(estimate.value) + unit
    low, high = map(_signed, estimate.interval)
    return f"{_signed(estimate.value)}{unit} ({100 * level:g}% interval {low} to {high})"


def _signed(change: float) -> str:
    if abs(change) >= 999.5 and abs(change) < 1e9:
        return f"{change:+,.0f}"
    return f"{change:+.3g}" if change else "0"
