"""A network's picture, put together from what was asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, TooLargeError, brief, require
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Evidence
from bnfastcore._model.marked_graph import MarkedGraph
from bnfastcore._plots import layout, links, nodes, page
from bnfastcore._plots.drawing import Drawing, Link, Node
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Variables

MOST_DRAWN = 3000


@dataclass(frozen=True, kw_only=True)
class View:
    """The options of `Network.plot`, checked, with numbers for names."""

    centres: Sequence[int]
    depth: int
    evidence: Evidence | None
    do: Evidence | None
    cpdag: bool
    tiers: Sequence[Sequence[int]]
    strengths: links.Strengths | None
    reference: MarkedGraph | None
    legend: bool | None

    @classmethod
    def checked(
        cls,
        net: BayesNet,
        *,
        around: object,
        depth: object,
        cpdag: object,
        tiers: object,
        strengths: object,
        legend: object,
        **as_given: Any,
    ) -> View:
        if around is None and depth != 1:
            raise InputError("depth= needs around=")
        if strengths is not None and not isinstance(strengths, links.Strengths):
            raise InputTypeError(f"strengths must be a bootstrap's result, not {brief(strengths)}")
        if cpdag is None:
            cpdag = net.report is not None and net.report.goal == "structure"
        return cls(
            centres=[] if around is None else net.variables.indices(around),
            depth=checks.whole(depth, "depth"),
            cpdag=_switch(cpdag, "cpdag"),
            tiers=net.knowledge.tiers if tiers is None else _tiers(net.variables, tiers),
            strengths=strengths,
            legend=None if legend is None else _switch(legend, "legend"),
            **as_given,
        )


def _switch(value: object, option: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{option} must be True, False or None, not {brief(value)}")
    return bool(value)


def _tiers(variables: Variables, tiers: object) -> list[list[int]]:
    lists = [variables.indices(tier) for tier in checks.items(tiers, "tiers")]
    counts = Counter(member for tier in lists for member in set(tier))
    for variable, count in counts.most_common(1):
        if count > 1:
            raise InputError(f"{brief(variables.names[variable])} is in two tiers")
    return lists


def network(net: BayesNet, view: View, article: str = "") -> Picture:
    """A page has the article below the graph."""
    require("pygraphviz", "drawing a network", "plot")
    drawing = _plain(net, view)
    nodes.show_tiers(drawing, net.graph, view.tiers)
    if view.evidence is not None or view.do is not None:
        nodes.show_posteriors(drawing, net, view.evidence, view.do)
    is_marked = bool(drawing.legend)
    if view.centres:
        nodes.show_centres(drawing, view.centres, len(net.variables))
    links.show_undirected(drawing)
    if view.strengths is not None:
        links.show_strengths(drawing, view.strengths)
    elif gains := net.get_gains():
        links.show_gains(drawing, net.graph, gains)
    if view.reference is not None:
        links.show_difference(drawing, view.reference)
    links.show_cuts(drawing, nodes.given(net.variables, view.do))
    # Boxes, arrows and bands speak for themselves.
    is_marked |= any((view.cpdag, view.strengths is not None, view.reference))
    bare = replace(drawing, legend=[])
    still = drawing if (is_marked if view.legend is None else view.legend) else bare
    return Picture(
        lambda kind: layout.render(still, kind),
        lambda: page.write(net, bare if view.legend is False else drawing, article),
    )


def _plain(net: BayesNet, view: View) -> Drawing:
    names = net.variables.names
    graph = net.cpdag() if view.cpdag else net.graph.marked()
    shown = set(range(len(names)))
    if view.centres:
        shown = graph.neighbourhood(view.centres, view.depth)
        if view.reference:
            shown |= view.reference.neighbourhood(view.centres, view.depth)
    if len(shown) > MOST_DRAWN:
        raise TooLargeError(
            f"{len(shown):,} variables are too many to draw; the limit is {MOST_DRAWN:,}. "
            "around= draws the neighbourhood of a few"
        )
    return Drawing(
        {variable: Node(str(names[variable])) for variable in sorted(shown)},
        [Link(edge) for edge in graph.edges if shown.issuperset(edge.pair)],
    )
