"""A network against a table. Importing this imports pyarrow, which is slow."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors, warn
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.check_values import CheckRecord, Finding, Profile
from bnfastcore._schema import Variable, spelled
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.observed import Observed

# In the engine's order, each with its sentence.
_KINDS = {
    "dependence": "{variable} depends on {other}{given}, though no arc joins them",
    "level": "{variable} has {level} than the network gives it",
    "curve": "{variable} follows {other} along another curve than was fitted",
    "interaction": "how {variable} follows {other} changes with another of its parents",
    "spread": "the spread of {variable} {spread}",
    "shape": "the distribution of {variable} has another shape than was fitted",
}
# The engine holds a few numbers for each cell. So many rows show all that matters.
_MOST_CELLS, _ENOUGH_ROWS = 20_000_000, 5000
_SAMPLES = 10_000
_BARS = 16
# A chart's ends leave out so many rows, and a state needs so many to be named.
_FEWEST_SHOWN = 5


def check(
    net: BayesNet, data: object, reading: Mapping[str, Any], alpha: object, seed: object
) -> CheckRecord:
    return of_rows(net, Observed(data, net.variables, reading, net.recipe).codes, alpha, seed)


def of_rows(net: BayesNet, codes: _core.Dataset, alpha: object, seed: object) -> CheckRecord:
    model, names, own_seed = net.get_model(), net.variables.names, checks.seed(seed)
    level = checks.real(alpha, "alpha")
    if codes.rows > (most := max(_ENOUGH_ROWS, _MOST_CELLS // len(names))):
        warn(f"checked {most:,} of the table's {codes.rows:,} rows, drawn at random")
        counted = np.flatnonzero(Dataset(net.variables, codes)._counts())
        codes = codes.take(np.sort(np.random.default_rng(own_seed).permutation(counted)[:most]))
    with engine_errors(names):
        found = _core.check_model(model, codes, level, own_seed)
        samples = model.sample(_SAMPLES, own_seed).columns()
    weights, was_set = Dataset(net.variables, codes)._weights(), codes.interventions()
    # What was set in a row changes all that follows from it, so only the others compare.
    for rows in was_set.values():
        weights[rows] = 0
    profiles = {
        variable.name: _profile(net, variable, profile, column, drawn, weights)
        for variable, profile, column, drawn in zip(
            net.variables, found.profiles, codes.columns(), samples, strict=True
        )
    }
    return CheckRecord(
        findings=tuple(_finding(net, finding) for finding in found.findings),
        alpha=level,
        rows=codes.observations,
        independences=found.independences,
        distances={
            name: float(np.abs(np.subtract(profile.of_rows, profile.of_samples)).sum() / 2)
            for name, profile in profiles.items()
            if any(profile.of_rows)
        },
        _profiles=profiles,
    )


def _finding(net: BayesNet, found: _core.Finding) -> Finding:
    names, variable = net.variables.names, net.variables[found.variable]
    kind, other = list(_KINDS)[found.kind], None if found.other < 0 else names[found.other]
    given = tuple(names[parent] for parent in net.graph.parents[found.variable])
    sentence = _KINDS[kind].format(
        variable=variable.name,
        other=other,
        given=f" given {', '.join(map(str, given))}" * bool(given),
        level="another mean" if variable.is_continuous else "other probabilities",
        spread="is not as fitted" if other is None else f"changes with {other}, unlike the fit's",
    )
    p_value = math.exp(found.log_p)
    sureness = f"p = {p_value:.1g}" if p_value > 1e-12 else "p < 1e-12"
    return Finding(
        kind=kind,
        variable=variable.name,
        other=other,
        given=given,
        p_value=p_value,
        size=found.size,
        _statement=f"{sentence} (size {found.size:.2f}, {sureness})",
    )


def _profile(
    net: BayesNet,
    variable: Variable,
    found: _core.Profile,
    column: _core.Column,
    drawn: _core.Column,
    weights: NDArray[np.float64],
) -> Profile:
    labels, edges = list[str](), list[float]()
    if variable.is_continuous:
        is_seen = ~np.isnan(column.values()) & (weights > 0)
        values = column.values()[is_seen]
        edges = _edges(values if len(values) else drawn.values())
        of_rows = np.histogram(values.clip(edges[0], edges[-1]), edges, weights=weights[is_seen])[0]
        of_samples = np.histogram(drawn.values().clip(edges[0], edges[-1]), edges)[0]
    else:
        states = len(variable.labels)
        of_rows = np.bincount(column.codes(), weights, states)[:states]
        of_samples = np.bincount(drawn.codes(), minlength=states)
        shown = np.sort(np.argsort(-of_rows, kind="stable")[:_BARS])
        shown = shown[of_rows[shown] >= _FEWEST_SHOWN]
        labels = [spelled(variable.labels[state]) for state in shown]
        of_rows, of_samples = (
            np.append(own[shown], [np.delete(own, shown).sum()] * (len(shown) < states))
            for own in (of_rows, of_samples)
        )
        labels += ["(others)"] * (len(shown) < states)
    is_mean = found.state < 0
    return Profile(
        calibration=found.calibration,
        parent=None if found.parent < 0 else net.variables.names[found.parent],
        followed="mean" if is_mean else f"share of {spelled(variable.labels[found.state])}",
        trend=found.trend,
        labels=labels,
        edges=edges,
        of_rows=(of_rows / (of_rows.sum() or 1)).tolist(),
        of_samples=(of_samples / of_samples.sum()).tolist(),
    )


def _edges(values: NDArray[np.float64]) -> list[float]:
    """Return round edges for a histogram, whose outer bars also hold all beyond them."""
    tail = min(0.25, max(0.005, _FEWEST_SHOWN / len(values)))
    low, high = np.quantile(values, [tail, 1 - tail])
    span = (high - low) or np.ptp(values) or abs(high) or 1
    power = 10.0 ** math.floor(math.log10(span / _BARS))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= span / _BARS)
    # A bar for each whole number, or for the same count of them.
    is_whole = bool((values == values.round()).all())
    step, shift = (max(step, 1), 0.5) if is_whole else (step, 0)
    steps = range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    return [number * step - shift for number in steps]
