"""How far apart two graphs are."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from bnfastcore._model.marked_graph import MarkedGraph
from bnfastcore._schema import Name, Variable, Variables

_NamedArc = tuple[Name, Name]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How a graph differs from a reference.

    Attributes
    ----------
    shd
        The structural Hamming distance: the arcs that are extra, missing or reversed, or that
        are undirected in only one.
    shd_cpdag
        The same between the equivalence classes, so directions that data cannot tell do not count.
    precision, recall
        Regardless of direction, the share of the graph's arcs that the reference has, and the
        share of the reference's arcs that the graph has. A share of no arcs is 1.
    extra, missing, reversed
        Those arcs; a reversed one as the graph has it.
    """

    shd: int
    shd_cpdag: int
    precision: float
    recall: float
    extra: list[_NamedArc] = field(repr=False)
    missing: list[_NamedArc] = field(repr=False)
    reversed: list[_NamedArc] = field(repr=False)


class Compared(NamedTuple):
    """One side of a comparison. A CPDAG is its own class."""

    graph: MarkedGraph
    equivalence_class: MarkedGraph


def difference(ours: Compared, theirs: Compared) -> Comparison:
    both = (*theirs.graph.variables.names, *ours.graph.variables.names)
    variables = Variables(map(Variable, {str(name): name for name in both}.values()))
    graph, our_class, reference, their_class = (side.over(variables) for side in (*ours, *theirs))
    extra, missing = graph.edges_not_in(reference), reference.edges_not_in(graph)
    shared = len(graph.edges) - len(extra)
    return Comparison(
        shd=_distance(graph, reference),
        shd_cpdag=_distance(our_class, their_class),
        precision=shared / len(graph.edges) if graph.edges else 1.0,
        recall=shared / len(reference.edges) if reference.edges else 1.0,
        extra=graph.named(extra),
        missing=reference.named(missing),
        reversed=graph.named(edge for edge in graph.edges if reference.reverses(edge)),
    )


def _distance(graph: MarkedGraph, reference: MarkedGraph) -> int:
    """Count the pairs that only one joins, or that they join with other marks."""
    unlike = sum(reference.edge(edge.a, edge.b) != edge for edge in graph.edges)
    return unlike + len(reference.edges_not_in(graph))
