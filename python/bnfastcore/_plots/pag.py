"""A PAG's picture. Its legend says what each kind of edge claims."""

from __future__ import annotations

from collections.abc import Sequence

from bnfastcore._base.errors import require
from bnfastcore._model.graph import Graph
from bnfastcore._model.marked_graph import Edge, Mark
from bnfastcore._model.pag import MEANINGS, VISIBLE, PartialAncestralGraph
from bnfastcore._plots import layout, nodes
from bnfastcore._plots.drawing import Drawing, Line, Link, Node, Sample
from bnfastcore._plots.picture import Picture

# Two of Okabe and Ito's colours. Width and marks tell the kinds apart without them.
_LINES = {VISIBLE: Line("#0072b2", 2.4), "<->": Line("#d55e00")}
_UNSETTLED = Line("#aab4be", dashed=True)
_UNSETTLED_MEANING = "probably joined, but the rows do not settle how"


def picture(pag: PartialAncestralGraph, centres: Sequence[int], depth: int) -> Picture:
    require("pygraphviz", "drawing a PAG", "plot")
    names = pag.variables.names
    shown = pag.graph.neighbourhood(centres, depth) if centres else set(range(len(names)))
    drawing = Drawing({variable: Node(str(names[variable])) for variable in sorted(shown)})

    def draw(edges: Sequence[Edge], line: Line, meaning: str) -> None:
        if links := [Link(edge, line, [meaning]) for edge in edges if shown.issuperset(edge.pair)]:
            drawing.links += links
            drawing.legend.append((Sample(line, edges[0].at_b, edges[0].at_a), meaning))

    for kind, edges in pag.by_kind.items():
        draw(edges, _LINES.get(kind, Line()), "visible: " * (kind == VISIBLE) + MEANINGS[kind])
    unsettled = [Edge(a, b, Mark.TAIL, Mark.TAIL) for a, b in pag.engine.unsettled]
    draw(unsettled, _UNSETTLED, _UNSETTLED_MEANING)
    parents: list[list[int]] = [[] for _ in names]
    for arc in (edge for edge in pag.mag if edge.is_arc):
        parents[arc.b].append(arc.a)
    nodes.show_tiers(drawing, Graph(pag.variables, parents), pag.knowledge.tiers)
    if centres:
        nodes.show_centres(drawing, centres, len(names))
    return Picture(lambda kind: layout.render(drawing, kind))
