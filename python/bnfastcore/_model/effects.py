"""What setting one variable does to another, by a network's own parameters or by rows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._model import contrast, statements
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.contrast import Followed
from bnfastcore._model.effect_values import Effect, Estimate
from bnfastcore._model.identification import causal_knowledge, unsure_neighbours
from bnfastcore._model.inference import Sampling
from bnfastcore._model.support import Support
from bnfastcore._schema import Name, Variable, Variables

if TYPE_CHECKING:
    from bnfastcore._model.estimates import Adjustment, Study

# Each costs a few regressions.
_MOST_ADJUSTMENTS = 64


def own(
    net: BayesNet, cause: Name, outcome: Name, between: object, label: object, sampling: Sampling
) -> Effect:
    variables, knowledge, support = net.variables, causal_knowledge(net), net.get_support()
    indices = variables.index(cause), variables.index(outcome)
    setter, followed = variables[indices[0]], Followed.of(variables[indices[1]], label)
    values = _values(setter, indices[0], contrast.given_values(between), support)
    with engine_errors(variables.names):
        found = net.get_inference().effect(
            *indices,
            values,
            followed.state,
            knowledge,
            sampling,
            followed.numbers,
            support.sample_size,
        )
        has_path = found.adjustments != [None]
        # With a path, these are what the distributions along it hold fixed.
        sets = _core.covariates_for(
            net.graph.parents, *indices, knowledge, has_path or net.origin == "given", [], False
        )
    estimates = _in_order(
        Estimate(value, None if set_ is None else named(variables, set_), overlap=overlap)
        for set_, value, overlap in zip(
            found.adjustments, found.values, found.overlaps, strict=True
        )
    )
    least, ends = _nearest_to_0(estimates), (found.low, found.high)
    may_be_missed = not has_path and net.origin != "given" and sets != [None]
    if may_be_missed:
        ends = (-math.inf, math.inf) if followed.state is None or setter.is_continuous else (-1, 1)
    effect = Effect(
        cause=setter.name,
        outcome=followed.variable.name,
        between=contrast.labelled(setter, found.between),
        label=followed.label,
        value=least.value,
        identified=found.identified and not may_be_missed,
        low=ends[0],
        high=ends[1],
        estimates=estimates,
        adjustment=least.adjustment,
        overlap=least.overlap,
        standard_error=found.standard_error,
    )
    held = named(variables, {member for part in sets[0] or () for member in part})
    return replace(effect, _statement=statements.own(effect, setter, followed, held, may_be_missed))


def doubted(net: BayesNet, effect: Effect) -> Effect:
    """An effect is not identified if it rests on an arrow that `BayesNet.cpdag` leaves out."""
    cause, outcome = map(net.variables.index, (effect.cause, effect.outcome))
    unsure = [
        other
        for other in unsure_neighbours(net, cause)
        if other == outcome or not _core.d_separated(net.graph.parents, [other], [outcome], [cause])
    ]
    if not unsure or not effect.identified:
        return effect
    doubt = statements.unsure_direction(effect.cause, net.variables.names[unsure[0]])
    return replace(effect, identified=False, _statement=f"{doubt} {effect._statement}")


def adjustments(net: BayesNet, cause: Name, outcome: Name, study: Study) -> list[Adjustment | None]:
    """Return what to adjust for in each graph of the class; None where the outcome comes first."""
    from bnfastcore._model.estimates import Adjustment

    indices = net.variables.index(cause), net.variables.index(outcome)
    with engine_errors(net.variables.names):
        sets = _core.covariates_for(
            net.graph.parents,
            *indices,
            causal_knowledge(net),
            net.origin == "given",
            study.subgroup,
            True,
        )
    if len(sets) > _MOST_ADJUSTMENTS:
        raise InputError(
            f"the undirected edges at {cause!r} allow {len(sets):,} adjustment sets; the limit is "
            f"{_MOST_ADJUSTMENTS}. Direct some by learning with tiers=, required= or forbidden="
        )
    return [None if lists is None else Adjustment(*lists) for lists in sets]


def assumption(net: BayesNet, cause: Name) -> str:
    """Unless tiers place the cause, what is adjusted for rests on the search's directions."""
    index, known = net.variables.index(cause), net.knowledge
    is_placed = any(index in tier for tier in (*known.tiers, known.roots))
    if net.origin == "given" or (is_placed and not unsure_neighbours(net, index)):
        return statements.NO_HIDDEN_CAUSE
    return statements.LEARNED_ARROWS


def from_rows(
    study: Study,
    cause: Name,
    outcome: Name,
    sets: Sequence[Adjustment | None],
    *,
    between: object = None,
    label: object = None,
    level: object = None,
    assumption: str = statements.NO_HIDDEN_CAUSE,
) -> Effect:
    variables, confidence = study.variables, checked_level(level)
    index, given = variables.index(cause), contrast.given_values(between)
    setter = study.variable(cause, any(variables[index].number(end) is None for end in given or ()))
    followed = Followed.of(study.variable(outcome, label is not None), label)
    values = _values(setter, index, given, study.support)
    estimates, ends, outer = [], [], []
    for adjustment in sets:
        if adjustment is None:
            estimates.append(Estimate(0, None, (0, 0)))
            ends.append(0.0)
            continue
        found = study.effect(setter, followed, adjustment, values, confidence)
        change, values = found.change, found.between  # all compare the same values
        names = named(variables, [*adjustment.needed, *adjustment.optional])
        interval = change.low, change.high
        estimates.append(
            Estimate(
                change.value, names, interval, change.standard_error, found.overlap, found.rows
            )
        )
        ends += [found.least, found.greatest]
        reach = change.high - change.value
        outer += [found.least - reach, found.greatest + reach]
    least = _nearest_to_0(in_order := _in_order(estimates))
    effect = Effect(
        cause=setter.name,
        outcome=followed.variable.name,
        between=contrast.labelled(setter, values or list(study.support.ranges.get(index, (0, 0)))),
        label=followed.label,
        value=least.value,
        interval=(min(outer + ends), max(outer + ends)),
        level=confidence,
        identified=len(estimates) == 1 and least.overlap == 1,
        low=min(ends),
        high=max(ends),
        estimates=in_order,
        adjustment=least.adjustment,
        overlap=least.overlap,
        standard_error=least.standard_error,
        rows=max((estimate.rows for estimate in estimates if estimate.rows), default=None),
    )
    text = statements.from_rows(effect, setter, followed, study.subgroup_text, assumption)
    return replace(effect, _statement=text)


def checked_level(level: object) -> float:
    confidence = 0.95 if level is None else checks.real(level, "level")
    if not 0 < confidence < 1:
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {confidence:g}")
    return confidence


def _values(
    cause: Variable, index: int, given: list[object] | None, support: Support
) -> list[float] | None:
    values = contrast.compared(cause, given, support.rare.get(index, ()))
    for value in given or ():
        support.check_setting(cause, index, value)
    return values


def named(variables: Variables, indices: Iterable[int]) -> tuple[Name, ...]:
    return tuple(variables.names[index] for index in sorted(indices))


def _in_order(estimates: Iterable[Estimate]) -> tuple[Estimate, ...]:
    return tuple(sorted(estimates, key=lambda estimate: (not estimate.overlap, estimate.value)))


def _nearest_to_0(estimates: Sequence[Estimate]) -> Estimate:
    """Which graph of its class a search returns is chance, so that graph's value would be too."""
    return min(estimates, key=lambda estimate: (not estimate.overlap, abs(estimate.value)))
