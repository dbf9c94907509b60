"""How far a network's arcs may be read as causes, and which interventions they can answer for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions

_REMEDY = "fit, given the graph as a list of arcs, takes it as causal"


def causal_knowledge(net: BayesNet) -> _core.Knowledge:
    """Return what is known of directions. All are, in a graph that the user gave."""
    if net.origin == "classifier":
        raise InputError(
            "this network's arcs were chosen to predict a target, and say nothing of causes; "
            f"learn it with goal='structure', or state the graph: {_REMEDY}"
        )
    if net.origin == "given":
        return replace(net.knowledge, required=net.graph.arcs).for_engine()
    return net.knowledge.for_engine()


def unsure_neighbours(net: BayesNet, variable: int) -> list[int]:
    """Return those whose arc the class directs, but only as the families are biased to."""
    if net.origin == "given":
        return []
    compelled = {edge.pair for edge in net.graph.cpdag(net.knowledge).edges if edge.is_arc}
    pairs = (edge.pair for edge in net.cpdag().edges if not edge.is_arc and variable in edge.pair)
    return [sum(pair) - variable for pair in pairs if compelled & {pair, pair[::-1]}]


def check_intervention(
    net: BayesNet, conditions: Conditions, targets: Sequence[int], sampling: _core._Sampling
) -> None:
    """Refuse a query under ``do`` that the graph's class, or the rows, leave open."""
    if not conditions.intervened:
        return
    knowledge, parents, names = causal_knowledge(net), net.graph.parents, net.variables.names
    values, support = dict(conditions.observed), net.get_support()
    asked = [*targets, *(likelihood.variable for likelihood in conditions.likelihoods)]
    for index, value in zip(conditions.intervened, conditions.settings, strict=True):
        support.check_setting(net.variables[index], index, value)
    free = [index for index in {*asked, *values} if index not in conditions.intervened]
    unsure = (
        (index, other)
        for index in conditions.intervened
        for other in unsure_neighbours(net, index)
        if other not in conditions.intervened and not _core.d_separated(parents, [index], free, [])
    )
    edge = _core.deciding_edge(parents, knowledge, conditions.intervened, list(values), asked)
    if edge := edge or next(unsure, None):
        setter, other = (brief(names[end]) for end in edge)
        raise InputError(
            f"what setting {setter} does depends on whether it causes {other} or the reverse, "
            f"which the rows do not settle. If you know, learn with tiers= or required=; "
            f"{_REMEDY}; and effect gives the range over both"
        )
    for index in conditions.intervened if support.sample_size else ():
        confounders = _core.confounders_of(parents, index, free)
        if share := net.get_inference().share_lacking(
            index, values[index], confounders, conditions.observed, support.sample_size, sampling
        ):
            label = net.variables[index].labels[values[index]]
            raise InputError(
                f"the rows have no overlap: {brief(names[index])} is hardly ever {brief(label)} "
                f"at some values of {listed(names[one] for one in confounders)}, which "
                f"{share:.0%} of the population have. Give those as evidence where it does occur"
            )
