"""Networks as the objects of other libraries."""

from __future__ import annotations

from typing import Any

from bnfastcore._base.errors import InputError, listed, require
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._schema import spelled


def to_networkx(net: BayesNet) -> Any:
    graph, gains = net.graph, net.get_gains()
    names = graph.variables.names
    result = require("networkx", "to_networkx", "networkx").DiGraph()
    result.add_nodes_from(
        (node.name, {} if node.is_continuous else {"states": node.labels})
        for node in graph.variables
    )
    result.add_edges_from(
        (names[parent], names[child], {"gain": gains[place]} if gains else {})
        for place, (parent, child) in enumerate(graph.arcs)
    )
    return result


def tree_decomposition(graph: Graph) -> Any:
    tree = require("networkx", "tree_decomposition", "networkx").Graph()
    names = graph.variables.names
    bags = [
        frozenset(names[member] for member in (variable, *separator))
        for variable, separator in enumerate(graph.separators)
    ]
    # The roots of separate parts hang on the last bag, so that the whole is one tree.
    *others, last = graph.elimination_order
    tree.add_nodes_from(bags)
    tree.add_edges_from(
        (bags[own], bags[next(iter(graph.separators[own]), last)]) for own in others
    )
    return tree


def to_pgmpy(net: BayesNet) -> Any:
    graph, variables = net.graph, net.graph.variables
    if variables.continuous:
        return _linear_gaussian_pgmpy(net)
    result = require("pgmpy.models", "to_pgmpy").DiscreteBayesianNetwork()
    factors = require("pgmpy.factors.discrete", "to_pgmpy")
    result.add_nodes_from(variables.names)
    result.add_edges_from([(variables.names[a], variables.names[b]) for a, b in graph.arcs])
    for child, variable in enumerate(variables):
        parents = [variables[parent] for parent in graph.parents[child]]
        result.add_cpds(
            factors.TabularCPD(
                variable.name,
                len(variable.labels),
                net.table(child).reshape(-1, len(variable.labels)).T,
                evidence=[parent.name for parent in parents] or None,
                evidence_card=[len(parent.labels) for parent in parents] or None,
                state_names={member.name: list(member.labels) for member in (variable, *parents)},
            )
        )
    return result


def _linear_gaussian_pgmpy(net: BayesNet) -> Any:
    names = net.variables.names
    model = net.get_model()
    kinds = set(map(model.kind, range(len(names))))
    if kinds != {"linear-gaussian"} or any(variable.is_copula for variable in net.variables):
        raise InputError(
            "pgmpy holds networks that are all discrete or all linear Gaussian, "
            "but this one is mixed or has a copula or curves; numeric='bins' gives the first kind, "
            "and for a table of measurements numeric='gaussian' the second"
        )
    result = require("pgmpy.models", "to_pgmpy").LinearGaussianBayesianNetwork()
    factors = require("pgmpy.factors.continuous", "to_pgmpy")
    result.add_nodes_from(names)
    result.add_edges_from(net.graph.named_arcs)
    for child, parents in enumerate(net.graph.parents):
        line = model.summary(child)
        beta, sd = [*line["intercept"], *line["coefficients"]], line["sd"][0]
        result.add_cpds(
            factors.LinearGaussianCPD(names[child], beta, sd, [names[parent] for parent in parents])
        )
    return result


def to_pyagrum(net: BayesNet) -> Any:
    if net.variables.continuous:
        raise InputError(
            "pyAgrum holds only discrete variables, but this network has the continuous "
            f"{listed(net.variables.continuous)}; numeric='bins' avoids them"
        )
    graph = net.graph
    agrum = require("pyagrum", "to_pyagrum")
    result = agrum.BayesNet()
    nodes = [
        result.add(agrum.LabelizedVariable(str(node.name), "", list(map(spelled, node.labels))))
        for node in graph.variables
    ]
    for child, parents in enumerate(graph.parents):
        # In pyAgrum's CPTs the parent that was added first varies fastest.
        for parent in reversed(parents):
            result.addArc(nodes[parent], nodes[child])
        result.cpt(nodes[child]).fillWith(net.table(child).tolist())
    return result
