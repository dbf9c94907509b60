"""A dynamic network's picture: the present, below as much of the past as it depends on."""

from __future__ import annotations

from collections.abc import Sequence

from bnfastcore._base.errors import TooLargeError, require
from bnfastcore._model.dynamic_net import DynamicNet
from bnfastcore._plots import layout, links
from bnfastcore._plots.drawing import Box, Drawing, Link, Node
from bnfastcore._plots.graphs import MOST_DRAWN
from bnfastcore._plots.picture import Picture

_PAST = Box("#ffffff", "#aab4be")


def network(dynamic: DynamicNet, centres: Sequence[int]) -> Picture:
    """With ``centres``, it has only the arcs into and out of those variables, at any lag."""
    require("pygraphviz", "drawing a network", "plot")
    net, slots, changing = dynamic.net, dynamic.slots, set(dynamic.slices.changing)
    edges = [edge for edge in net.cpdag().edges if dynamic.is_shown(edge.pair)]
    if centres:
        edges = [edge for edge in edges if {slots[edge.a][0], edge.b} & set(centres)]
    shown = set(centres or range(len(dynamic.variables))).union(*(edge.pair for edge in edges))
    if len(shown) > MOST_DRAWN:
        raise TooLargeError(
            f"{len(shown):,} variables and lags are too many to draw; the limit is "
            f"{MOST_DRAWN:,}. around= draws the arcs of a few"
        )
    nodes = {column: Node(str(net.variables.names[column])) for column in sorted(shown)}
    drawing = Drawing(nodes, [Link(edge) for edge in edges])
    ranks = {column: rank for rank, column in enumerate(net.graph.topological_order)}

    def depth(column: int) -> tuple[int, ...]:
        return slots[column][0] in changing, slots[column][1], ranks[column]

    for column in sorted(shown, key=depth):
        variable, step, _ = slots[column]
        node = nodes[column]
        node.box = _PAST if step else node.box
        if drawing.is_layered:
            title = "static" if variable not in changing else f"t{step}" if step else "t"
            drawing.bands.setdefault(title, []).append(column)
            node.depth = depth(column)
    links.show_undirected(drawing)
    if gains := net.get_gains():
        links.show_gains(drawing, net.graph, gains)
    return Picture(lambda kind: layout.render(drawing, kind))
