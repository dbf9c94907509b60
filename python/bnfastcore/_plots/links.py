"""What the lines of a picture say. Each function marks the links, and explains its marks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from bnfastcore._formats import dot
from bnfastcore._model.graph import Arc, Graph
from bnfastcore._plots.drawing import Drawing, Line, Link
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


@dataclass
class Reference:
    """A graph to compare with, over the same variables."""

    graph: Graph
    # The arcs whose direction it asserts.
    directed: Collection[Arc]


def show_gains(drawing: Drawing, graph: Graph, gains: Sequence[float]) -> None:
    by_arc = dict(zip(graph.arcs, zip(gains, dot.gain_widths(gains), strict=True), strict=True))
    samples = {}
    for link in drawing.links:
        gain, width = by_arc[link.tail, link.head]
        link.line = replace(link.line, width=width)
        link.notes.append(f"gain {gain:,.1f}")
        samples[gain] = Line(width=width)
    for gain in sorted({min(samples), max(samples)} if samples else (), reverse=True):
        drawing.legend.append((samples[gain], f"gain in score: {gain:,.1f}"))


def show_strengths(drawing: Drawing, strengths: Strengths) -> None:
    for link in drawing.links:
        ends = drawing.nodes[link.tail].name, drawing.nodes[link.head].name
        strength, direction = strengths.strength(*ends), strengths.direction(*ends)
        link.line = replace(link.line, width=_strength_width(strength))
        link.notes.append(f"strength {strength:.2f}")
        if link.line.arrow != "none":
            link.notes.append(f"direction {direction:.2f}")
            if direction < CLEAR_DIRECTION:
                link.line = replace(link.line, arrow="empty")
    for strength in (1, 0.5):
        line = Line(width=_strength_width(strength))
        drawing.legend.append((line, f"in {strength:.0%} of the replicates"))
    if any(link.line.arrow == "empty" for link in drawing.links):
        meaning = f"under {CLEAR_DIRECTION:.0%} of those agree on the direction"
        drawing.legend.append((Line(arrow="empty"), meaning))


def _strength_width(strength: float) -> float:
    """By the square, since the strengths that matter lie above one half."""
    return dot.width(strength**2)


def drop_arrows(drawing: Drawing, compelled: Collection[Arc]) -> None:
    edges = [link for link in drawing.links if (link.tail, link.head) not in compelled]
    for link in edges:
        link.line = replace(link.line, arrow="none")
        link.notes.append("direction not identified")
    if edges:
        drawing.legend.append((Line(arrow="none"), "direction not identified"))


def show_cuts(drawing: Drawing, fixed: Collection[int]) -> None:
    """An intervention cuts a variable off from its parents."""
    cut = [link for link in drawing.links if link.head in fixed]
    for link in cut:
        link.line = Line(_PALE, dashed=True, arrow=link.line.arrow)
        link.notes.append("cut by the intervention")
    if cut:
        drawing.legend.append((Line(_PALE, dashed=True), "cut by the intervention"))


def show_difference(drawing: Drawing, reference: Reference) -> None:
    """Only two arrows can be reversed: an edge with none agrees with either direction."""
    ours = {frozenset((link.tail, link.head)) for link in drawing.links}
    theirs = set(map(frozenset, reference.graph.arcs))
    both, extra, missing, turned = (
        (Line(_PALE), "in both"),
        (Line(_EXTRA, _THINNEST_DIFFERENCE), "not in the reference"),
        (Line(_MISSING, _THINNEST_DIFFERENCE, dashed=True), "only in the reference"),
        (Line(_REVERSED, _THINNEST_DIFFERENCE), "reversed in the reference"),
    )
    kinds = []
    for link in drawing.links:
        if frozenset((link.tail, link.head)) not in theirs:
            kinds.append(extra)
        elif link.line.arrow != "none" and (link.head, link.tail) in reference.directed:
            kinds.append(turned)
        else:
            kinds.append(both)
    for arc in reference.graph.arcs:
        if frozenset(arc) not in ours and all(end in drawing.nodes for end in arc):
            arrow = "normal" if arc in reference.directed else "none"
            drawing.links.append(Link(*arc, Line(dashed=True, arrow=arrow)))
            kinds.append(missing)
    for link, (look, meaning) in zip(drawing.links, kinds, strict=True):
        link.line = replace(link.line, colour=look.colour, width=max(link.line.width, look.width))
        link.notes.append(meaning)
    for kind in (both, extra, missing, turned):
        drawing.legend.append((kind[0], f"{kind[1]}: {kinds.count(kind):,}"))
