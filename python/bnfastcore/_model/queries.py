"""Queries on a network, in its own names, labels and units."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions
from bnfastcore._model.evidence import Evidence as Evidence
from bnfastcore._model.inference import DEFAULT_SAMPLING, Query, Sampling
from bnfastcore._schema import Label, Name


def cpt(net: BayesNet, name: Name) -> dict[tuple[Label, ...], dict[Label, float]]:
    child = net.variables.index(name)
    if net.variables[child].is_continuous:
        raise InputError(f"{brief(name)} is continuous, so it has a regression() and no CPT")
    labels = net.variables[child].labels
    with engine_errors(net.variables.names):
        rows = net.table(child).reshape(-1, len(labels))
    return {
        given: dict(zip(labels, row.tolist(), strict=True))
        for given, row in zip(_configurations(net, net.graph.parents[child]), rows, strict=True)
    }


def regression(net: BayesNet, name: Name) -> dict[tuple[Label, ...], dict[str, Any]]:
    child = net.variables.index(name)
    if not net.variables[child].is_continuous:
        raise InputError(f"{brief(name)} is discrete, so it has a cpt() and no regression")
    summary = Summary(net, child)
    if not summary.parameters:
        raise InputError(
            f"{brief(name)} is more than a line with normal noise; distribution() describes it, "
            "and numeric='gaussian' gives a network of such lines"
        )
    regressors = [net.variables.names[parent] for parent in summary.regressors]

    def shown(key: str, numbers: list[float]) -> object:
        if key == "coefficients":
            return dict(zip(regressors, numbers, strict=True))
        return numbers[0] if len(numbers) == 1 else numbers

    return {
        given: {key: shown(key, rows[place].tolist()) for key, rows in summary.parameters.items()}
        for place, given in enumerate(_configurations(net, summary.coded))
    }


class Summary:
    """A distribution's parameters, each with a row for each configuration of its coded parents."""

    def __init__(self, net: BayesNet, child: int) -> None:
        model = net.get_model()
        self.regressors = model.regressors(child)
        self.coded = [
            parent for parent in net.graph.parents[child] if parent not in self.regressors
        ]
        rows = math.prod(len(net.variables[parent].labels_as_parent) for parent in self.coded)
        self.parameters: dict[str, NDArray[np.float64]] = {
            key: numbers.reshape(rows, len(numbers) // rows)
            for key, numbers in model.summary(child).items()
        }
        self.size = sum(numbers.size for numbers in self.parameters.values())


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
        query = Query(net, Conditions.of(variables, evidence, do), sampling)
        posteriors = query.marginals(list(targets), [target.labels for target in chosen])
    return dict(zip([target.name for target in chosen], posteriors, strict=True))


def joint(
    net: BayesNet,
    names: Iterable[Name],
    evidence: Evidence | None,
    do: Evidence | None,
    sampling: Sampling,
) -> dict[tuple[Label, ...], float]:
    targets = net.variables.indices(names)
    with engine_errors(net.variables.names):
        query = Query(net, Conditions.of(net.variables, evidence, do), sampling)
        return query.joint(targets, _configurations(net, targets))


def most_probable(
    net: BayesNet, evidence: Evidence | None, do: Evidence | None
) -> dict[Name, Label]:
    with engine_errors(net.variables.names):
        conditions = Conditions.of(net.variables, evidence, do)
        codes = Query(net, conditions, DEFAULT_SAMPLING).most_probable()
    return {
        variable.name: variable.labels[code]
        for variable, code in zip(net.variables, codes, strict=False)
    }


def _configurations(net: BayesNet, indices: Iterable[int]) -> Iterable[tuple[Label, ...]]:
    return product(*(net.variables[index].labels_as_parent for index in indices))
