"""What setting one variable does to another, and how far the equivalence class settles that."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions
from bnfastcore._model.inference import Sampling, inference_given
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior
from bnfastcore._schema import Label, Name, Variable, spelled

# Values of an adjustment set, each with its probability.
_Strata: TypeAlias = dict[tuple[Any, ...], float]

# An adjustment set's configurations are summed over up to so many, and past that so many are
# drawn. Each costs two queries.
_MOST_STRATA = 4096
_DRAWN_STRATA = 1000
# The draws of a query that cannot be exact are shared among the strata, down to so few each.
_SAMPLES_IN_ALL = 20_000
_FEWEST_SAMPLES = 200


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
        return self._statement

    def __repr__(self) -> str:
        doubt = "" if self.identified else f", not identified: {self.low:.3g} to {self.high:.3g}"
        return f"<Effect of {self.cause!r} on {self.outcome!r}: {self.value:.3g}{doubt}>"


class _Change(NamedTuple):
    """The ends differ only where the network rules the cause's value out in some stratum."""

    low: float = 0
    high: float = 0
    variance: float = 0


def effect(
    net: BayesNet, cause: Name, outcome: Name, between: object, label: object, sampling: Sampling
) -> Effect:
    variables = net.variables
    indices = variables.index(cause), variables.index(outcome)
    with engine_errors(variables.names):
        own, *others = _core.adjustments(net.graph.parents, *indices, net.knowledge.for_engine())
        contrast = _Contrast(net, *indices, between, label, sampling)
        changes = [_Change() if own is None else contrast.by_intervention()]
        changes += [_Change() if it is None else contrast.by_adjustment(it) for it in others]
    setter, followed = contrast.cause, contrast.outcome
    result = Effect(
        cause=setter.name,
        outcome=followed.name,
        between=contrast.between,
        label=None if followed.is_continuous else followed.labels[contrast.state],
        value=changes[0].low,
        low=min(it.low for it in changes),
        high=max(it.high for it in changes),
        identified=not others,
        adjustment=None if own is None else tuple(variables.names[it] for it in own),
        standard_error=math.sqrt(max(it.variance for it in changes)),
        _statement="",
    )
    return replace(result, _statement=_statement(result, setter, followed))


class _Contrast:
    """The outcome's expectation at one value of the cause, less that at another."""

    def __init__(
        self,
        net: BayesNet,
        cause: int,
        outcome: int,
        between: object,
        label: object,
        sampling: Sampling,
    ) -> None:
        self._net, self._cause, self._outcome, self._sampling = net, cause, outcome, sampling
        self.cause, self.outcome = net.variables[cause], net.variables[outcome]
        if self.outcome.is_continuous and label is not None:
            raise InputError(f"{brief(self.outcome.name)} is continuous, so label= does not apply")
        self.state = _last_state(self.outcome) if label is None else self.outcome.code(label)
        self._values = self._default_values() if between is None else self._given_values(between)
        first, second = self._values
        if first == second:
            raise InputError(f"an effect needs two different values of {brief(self.cause.name)}")
        is_continuous, labels = self.cause.is_continuous, self.cause.labels
        self._unit = second - first if is_continuous else 1
        self.between = (first, second) if is_continuous else (labels[first], labels[second])

    def _default_values(self) -> list[Any]:
        if not self.cause.is_continuous:
            return [0, _last_state(self.cause)]
        prior = self._posterior(self._cause, Conditions([]), self._sampling)
        return [prior.quantile(0.25), prior.quantile(0.75)]

    def _given_values(self, between: object) -> list[Any]:
        values = checks.items(between, "between")
        if len(values) != 2:
            raise InputError(f"between must be two values of the cause, not {len(values)}")
        return [self.cause.observed(value) for value in values]

    def _posterior(self, target: int, conditions: Conditions, sampling: Sampling) -> Any:
        inference = inference_given(self._net, conditions, sampling)
        codes = range(len(self._net.variables[target].labels))
        return next(iter(inference.marginals([target], [codes])))

    def _expectation(self, conditions: Conditions, sampling: Sampling) -> _Change:
        answer = self._posterior(self._outcome, conditions, sampling)
        if isinstance(answer, ContinuousPosterior):
            return _Change(answer.mean, answer.mean, answer.standard_error**2)
        error = answer.standard_errors[self.state] if isinstance(answer, SampledPosterior) else 0
        return _Change(answer[self.state], answer[self.state], error**2)

    def _difference(self, before: _Change, after: _Change) -> _Change:
        low, high = sorted(
            it / self._unit for it in (after.low - before.high, after.high - before.low)
        )
        return _Change(low, high, (before.variance + after.variance) / self._unit**2)

    def by_intervention(self) -> _Change:
        expectations = (
            self._expectation(
                Conditions([(self._cause, value)], [self._cause]), self._sampling.stream(turn)
            )
            for turn, value in enumerate(self._values)
        )
        return self._difference(*expectations)

    def by_adjustment(self, adjusted: list[int]) -> _Change:
        """Another graph of the class has the same distribution, so this network answers for it."""
        exact = self._exact_strata(adjusted)
        strata = exact or self._drawn_strata(adjusted)
        sampling = replace(self._sampling, quiet=True, threads=1)
        if self._net.variables.continuous or sampling.samples:
            each = (sampling.samples or _SAMPLES_IN_ALL) // len(strata)
            sampling = replace(sampling, samples=max(_FEWEST_SAMPLES, each))
        changes = [
            self._in_stratum(list(zip(adjusted, stratum, strict=True)), sampling.stream(turn))
            for turn, stratum in enumerate(strata)
        ]
        shares, (lows, highs, variances) = np.array(list(strata.values())), np.transpose(changes)
        low, high, variance = shares @ lows, shares @ highs, shares**2 @ variances
        if not exact and math.isfinite(low):
            variance += shares @ (lows - low) ** 2 / _DRAWN_STRATA
        return _Change(float(low), float(high), float(variance))

    def _in_stratum(self, stratum: list[tuple[int, Any]], sampling: Sampling) -> _Change:
        def expectation(turn: int) -> _Change:
            given = Conditions([*stratum, (self._cause, self._values[turn])])
            try:
                return self._expectation(given, sampling.stream(turn))
            except _core.TooLargeError:
                raise
            except _core.Error:  # the value never occurs here, so anything might follow it
                return _Change(-math.inf, math.inf) if self.outcome.is_continuous else _Change(0, 1)

        return self._difference(expectation(0), expectation(1))

    def _exact_strata(self, adjusted: list[int]) -> _Strata | None:
        variables, nothing = self._net.variables, Conditions([])
        if all(it.is_continuous and not it.is_copula for it in variables):
            # In a linear network the effect is the same in every stratum.
            return {tuple(self._posterior(it, nothing, Sampling()).mean for it in adjusted): 1}
        sizes = [len(variables[it].labels) for it in adjusted]
        if not 0 < math.prod(sizes) <= _MOST_STRATA or self._sampling.samples:
            return None
        inference = inference_given(self._net, nothing, Sampling(quiet=True))
        joint = inference.joint(adjusted, product(*map(range, sizes)))
        if isinstance(joint, SampledPosterior):
            return None
        return {codes: share for codes, share in joint.items() if share > 0}

    def _drawn_strata(self, adjusted: list[int]) -> _Strata:
        drawn = self._net.get_model().sample(_DRAWN_STRATA, self._sampling.seed).columns()
        columns = [drawn[it].values() if drawn[it].scale else drawn[it].codes() for it in adjusted]
        counts = Counter(tuple(it[row].item() for it in columns) for row in range(_DRAWN_STRATA))
        return {stratum: count / _DRAWN_STRATA for stratum, count in counts.items()}


def _last_state(variable: Variable) -> int:
    """That of a missing value does not count."""
    return len(variable.labels) - 1 - (variable.labels[-1:] == (None,))


def _statement(effect: Effect, cause: Variable, outcome: Variable) -> str:
    followed = (
        f"the mean of {outcome.name}"
        if outcome.is_continuous
        else f"P({outcome.name} = {spelled(effect.label)})"
    )
    first, second = (f"{it:.4g}" if cause.is_continuous else spelled(it) for it in effect.between)
    value, low, high = (
        f"{it:+.3g}" if it else "0" for it in (effect.value, effect.low, effect.high)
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
