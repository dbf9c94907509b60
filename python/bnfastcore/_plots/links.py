"""What the lines of a picture say. Each function marks the links, and explains its marks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from bnfastcore._formats import dot
from bnfastcore._model.graph import Graph
from bnfastcore._model.marked_graph import Mark, MarkedGraph
from bnfastcore._plots.drawing import Drawing, Line, Link, Sample
from bnfastcore._schema import Name

# A direction that fewer replicates than this share agree on is taken as open.
CLEAR_DIRECTION = 0.75

# Three of Okabe and Ito's colours, which the colour-blind can tell apart.
_EXTRA, _MISSING, _REVERSED = "#d55e00", "#0072b2", "#cc79a7"
_PALE = "#aab4be"
# A difference must catch the eye, however weak its arc.
_THINNEST_DIFFERENCE = 1.6


@runtime_checkable
class Strengths(Protocol):
    """What a picture asks of `ArcStrengths`."""

    def strength(self, a: Name, b: Name) -> float: ...

    def direction(self, parent: Name, child: Name) -> float: ...


def show_gains(drawing: Drawing, graph: Graph, gains: Sequence[float]) -> None:
    by_arc = dict(zip(graph.arcs, zip(gains, dot.gain_widths(gains), strict=True), strict=True))
    samples = {}
    for link in drawing.links:
        gain, width = by_arc[link.edge.pair]
        link.line = replace(link.line, width=width)
        link.notes.append(f"gain {gain:,.1f}")
        samples[gain] = Sample(Line(width=width))
    for gain in sorted({min(samples), max(samples)} if samples else (), reverse=True):
        drawing.legend.append((samples[gain], f"gain in score: {gain:,.1f}"))


def show_strengths(drawing: Drawing, strengths: Strengths) -> None:
    for link in drawing.links:
        ends = drawing.nodes[link.edge.a].name, drawing.nodes[link.edge.b].name
        strength, direction = strengths.strength(*ends), strengths.direction(*ends)
        link.line = replace(link.line, width=_strength_width(strength))
        link.notes.append(f"strength {strength:.2f}")
        if link.edge.is_arc:
            link.notes.append(f"direction {direction:.2f}")
            if direction < CLEAR_DIRECTION:
                link.line = replace(link.line, hollow=True)
    for strength in (1, 0.5):
        line = Line(width=_strength_width(strength))
        drawing.legend.append((Sample(line), f"in {strength:.0%} of the replicates"))
    if any(link.line.hollow for link in drawing.links):
        meaning = f"under {CLEAR_DIRECTION:.0%} of those agree on the direction"
        drawing.legend.append((Sample(Line(hollow=True)), meaning))


def _strength_width(strength: float) -> float:
    """By the square, since the strengths that matter lie above one half."""
    return dot.width(strength**2)


def show_undirected(drawing: Drawing) -> None:
    undirected = [link for link in drawing.links if not link.edge.is_arc]
    for link in undirected:
        link.notes.append("direction not identified")
    if undirected:
        drawing.legend.append((Sample(Line(), Mark.TAIL), "direction not identified"))


def show_cuts(drawing: Drawing, fixed: Collection[int]) -> None:
    """An intervention cuts a variable off from its parents."""
    cut = [link for link in drawing.links if link.edge.b in fixed]
    for link in cut:
        link.line = Line(_PALE, dashed=True, hollow=link.line.hollow)
        link.notes.append("cut by the intervention")
    if cut:
        drawing.legend.append((Sample(Line(_PALE, dashed=True)), "cut by the intervention"))


def show_difference(drawing: Drawing, reference: MarkedGraph) -> None:
    both, extra, missing, turned = (
        (Line(_PALE), "in both"),
        (Line(_EXTRA, _THINNEST_DIFFERENCE), "not in the reference"),
        (Line(_MISSING, _THINNEST_DIFFERENCE, dashed=True), "only in the reference"),
        (Line(_REVERSED, _THINNEST_DIFFERENCE), "reversed in the reference"),
    )
    drawn = MarkedGraph(reference.variables, [link.edge for link in drawing.links])
    kinds = [
        turned if reference.reverses(edge) else both if reference.edge(*edge.pair) else extra
        for edge in drawn.edges
    ]
    for edge in reference.edges_not_in(drawn):
        if edge.a in drawing.nodes and edge.b in drawing.nodes:
            drawing.links.append(Link(edge, Line(dashed=True)))
            kinds.append(missing)
    for link, (look, meaning) in zip(drawing.links, kinds, strict=True):
        link.line = replace(link.line, colour=look.colour, width=max(link.line.width, look.width))
        link.notes.append(meaning)
    for kind in (both, extra, missing, turned):
        drawing.legend.append((Sample(kind[0]), f"{kind[1]}: {kinds.count(kind):,}"))
