"""Exact queries on a network, in its own names and labels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, TypeAlias

from bnfastcore._base.errors import engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Label, Name

Evidence: TypeAlias = Mapping[Any, Label]


def cpt(net: BayesNet, name: Name) -> dict[tuple[Label, ...], dict[Label, float]]:
    child = net.variables.index(name)
    labels = net.variables[child].labels
    rows = net.get_model().table(child).reshape(-1, len(labels))
    return {
        given: dict(zip(labels, row.tolist(), strict=True))
        for given, row in zip(_configurations(net, net.graph.parents[child]), rows, strict=True)
    }


def marginals(
    net: BayesNet, names: Name | Iterable[Name] | None, evidence: Evidence | None
) -> dict[Name, dict[Label, float]]:
    variables, tree = net.variables, net.get_tree()
    targets = range(len(variables)) if names is None else dict.fromkeys(variables.indices(names))
    with engine_errors(variables.names):
        posteriors = tree.marginals(list(targets), variables.evidence(evidence))
    # On a wide network, a loop in Python here would take longer than the inference.
    chosen = list(variables if names is None else map(variables.__getitem__, targets))
    by_label = map(dict, map(zip, [it.labels for it in chosen], posteriors))
    return dict(zip([it.name for it in chosen], by_label, strict=True))


def joint(
    net: BayesNet, names: Iterable[Name], evidence: Evidence | None
) -> dict[tuple[Label, ...], float]:
    targets, tree = net.variables.indices(names), net.get_tree()
    with engine_errors(net.variables.names):
        posterior = tree.joint(targets, net.variables.evidence(evidence))
    pairs = zip(_configurations(net, targets), posterior, strict=True)
    return {labels: share for labels, share in pairs}  # noqa: C416  (dict() would not see Ctrl-C)


def most_probable(net: BayesNet, evidence: Evidence | None) -> dict[Name, Label]:
    tree = net.get_tree()
    with engine_errors(net.variables.names):
        codes = tree.most_probable(net.variables.evidence(evidence))
    return {it.name: it.labels[code] for it, code in zip(net.variables, codes, strict=True)}


def _configurations(net: BayesNet, indices: Iterable[int]) -> Iterable[tuple[Label, ...]]:
    return product(*(net.variables[index].labels for index in indices))
