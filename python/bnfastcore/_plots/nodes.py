"""What the boxes of a picture say. Each function marks the nodes, and explains its marks."""

from __future__ import annotations

import colorsys
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace

from bnfastcore._base import checks
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Between, Conditions, Evidence
from bnfastcore._model.graph import Graph
from bnfastcore._model.queries import marginals
from bnfastcore._plots import posteriors
from bnfastcore._plots.drawing import Box, Drawing
from bnfastcore._schema import Variables, spelled

_OBSERVED, _SET = Box("#fdebc8", "#c98a1b"), Box("#d5efdf", "#2b8a57")
_IN_NO_TIER = Box("#ffffff", "#aab4be")
_CENTRE_WIDTH = 2.5


def show_tiers(drawing: Drawing, graph: Graph, tiers: Sequence[Sequence[int]]) -> None:
    """As bands, or as colours where the graph is too large for layers."""
    tier_of = {
        node: place for place, tier in enumerate(tiers) for node in tier if node in drawing.nodes
    }
    for place in sorted(set(tier_of.values())):
        title, members = f"tier {place + 1}", [node for node in tiers[place] if node in tier_of]
        if drawing.is_layered:
            drawing.bands[title] = members
        else:
            _mark(drawing, members, Box(_tint(place / len(tiers))), title)
    if tier_of:
        _mark(drawing, drawing.nodes.keys() - tier_of, _IN_NO_TIER, "in no tier")
    if drawing.bands:
        # A variable in no tier goes below its parents.
        for rank, variable in enumerate(graph.topological_order):
            lowest = max((tier_of[parent] for parent in graph.parents[variable]), default=0)
            place = tier_of.setdefault(variable, lowest)
            if variable in drawing.nodes:
                drawing.nodes[variable].depth = place, rank


def _tint(share: float) -> str:
    """From blue through violet to red, which leaves amber and green to evidence."""
    return "#" + bytes(map(round, colorsys.hsv_to_rgb(0.52 + 0.55 * share, 0.35, 255))).hex()


def _mark(drawing: Drawing, variables: Collection[int], box: Box, meaning: str) -> None:
    for variable in variables:
        drawing.nodes[variable].box = box
    if variables:
        drawing.legend.append((box, meaning))


def show_centres(drawing: Drawing, centres: Sequence[int], variables: int) -> None:
    for variable in centres:
        node = drawing.nodes[variable]
        node.box = replace(node.box, width=_CENTRE_WIDTH)
    meaning = f"drawn around: {len(drawing.nodes):,} of {variables:,} variables"
    drawing.legend.append((Box(width=_CENTRE_WIDTH), meaning))


def show_posteriors(
    drawing: Drawing, net: BayesNet, evidence: Evidence | None, do: Evidence | None
) -> None:
    """The legend lists all that is given, since what is not drawn moves the posteriors too."""
    names = net.variables.names
    answers = marginals(net, [names[node] for node in drawing.nodes], evidence, do=do)
    for variable, node in drawing.nodes.items():
        node.label = posteriors.label(names[variable], answers[names[variable]])
    for values, box, verb in ((do, _SET, "set"), (evidence, _OBSERVED, "observed")):
        for variable, value in given(net.variables, values).items():
            meaning = f"{verb}: {names[variable]} {_described(value)}"
            if variable in drawing.nodes:
                drawing.nodes[variable].box = box
            else:
                meaning += " (not drawn)"
            drawing.legend.append((box, meaning))


def given(variables: Variables, values: Evidence | None) -> dict[int, object]:
    """Return the values that count, which a missing one does not, as the user wrote them."""
    conditions = Conditions.of(variables, values)
    counted = {variable for variable, _ in conditions.observed}
    counted |= {likelihood.variable for likelihood in conditions.likelihoods}
    return {
        variable: value
        for name, value in checks.row(values, "evidence").items()
        if (variable := variables.find(name)) is not None and variable in counted
    }


def _described(value: object) -> str:
    if isinstance(value, Between):
        return f"is {value}"
    if isinstance(value, Set):
        return f"is one of {', '.join(sorted(map(spelled, value)))}"
    if isinstance(value, Mapping):
        pairs = (f"{spelled(label)}: {weight:g}" for label, weight in value.items())
        return f"has the likelihoods {', '.join(pairs)}"
    return f"= {spelled(value)}"
