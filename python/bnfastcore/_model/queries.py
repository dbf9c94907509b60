"""Queries on a network, in its own names, labels and units."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions
from bnfastcore._model.evidence import Evidence as Evidence
from bnfastcore._model.inference import DEFAULT_SAMPLING, Sampling, inference_given
from bnfastcore._schema import Label, Name


def cpt(net: BayesNet, name: Name) -> dict[tuple[Label, ...], dict[Label, float]]:
    child = net.variables.index(name)
    if net.variables[child].is_continuous:
        raise InputError(f"{brief(name)} is continuous, so it has a regression() and no CPT")
    labels = net.variables[child].labels
    rows = net.get_model().table(child).reshape(-1, len(labels))
    return {
        given: dict(zip(labels, row.tolist(), strict=True))
        for given, row in zip(_configurations(net, net.graph.parents[child]), rows, strict=True)
    }


def regression(net: BayesNet, name: Name) -> dict[tuple[Label, ...], dict[str, Any]]:
    variables, child = net.variables, net.variables.index(name)
    if not variables[child].is_continuous:
        raise InputError(f"{brief(name)} is discrete, so it has a cpt() and no regression")
    parents, gaussian = net.graph.parents[child], net.get_model().gaussian(child)
    regressors = [variables.names[it] for it in parents if variables[it].is_continuous]
    rows = zip(
        _configurations(net, (it for it in parents if not variables[it].is_continuous)),
        gaussian.intercepts.tolist(),
        gaussian.coefficients.reshape(len(gaussian.intercepts), len(regressors)).tolist(),
        (gaussian.variances**0.5).tolist(),
        strict=True,
    )
    return {
        given: {
            "intercept": intercept,
            "coefficients": dict(zip(regressors, coefficients, strict=True)),
            "sd": sd,
        }
        for given, intercept, coefficients, sd in rows
    }


def marginals(
    net: BayesNet,
    names: Name | Iterable[Name] | None,
    evidence: Evidence | None,
    *,
    do: Evidence | None = None,
    sampling: Sampling = DEFAULT_SAMPLING,
) -> dict[Name, Any]:
    variables = net.variables
    targets = range(len(variables)) if names is None else dict.fromkeys(variables.indices(names))
    chosen = list(variables if names is None else map(variables.__getitem__, targets))
    with engine_errors(variables.names):
        inference = inference_given(net, Conditions.of(variables, evidence, do), sampling)
        posteriors = inference.marginals(list(targets), [it.labels for it in chosen])
    return dict(zip([it.name for it in chosen], posteriors, strict=True))


def joint(
    net: BayesNet,
    names: Iterable[Name],
    evidence: Evidence | None,
    do: Evidence | None,
    sampling: Sampling,
) -> dict[tuple[Label, ...], float]:
    targets = net.variables.indices(names)
    with engine_errors(net.variables.names):
        inference = inference_given(net, Conditions.of(net.variables, evidence, do), sampling)
        return inference.joint(targets, _configurations(net, targets))


def most_probable(
    net: BayesNet, evidence: Evidence | None, do: Evidence | None
) -> dict[Name, Label]:
    with engine_errors(net.variables.names):
        conditions = Conditions.of(net.variables, evidence, do)
        codes = inference_given(net, conditions, DEFAULT_SAMPLING).most_probable()
    return {it.name: it.labels[codes[index]] for index, it in enumerate(net.variables)}


def _configurations(net: BayesNet, indices: Iterable[int]) -> Iterable[tuple[Label, ...]]:
    return product(*(net.variables[index].labels_as_parent for index in indices))
