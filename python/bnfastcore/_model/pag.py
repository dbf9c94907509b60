"""The plain value of a PAG, and what its marks say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors, listed
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import NO_KNOWLEDGE, Knowledge
from bnfastcore._model.marked_graph import Edge, Mark, MarkedGraph
from bnfastcore._schema import Name, Variable, Variables

NamedEdge = tuple[Name, str, Name]

# The marks at the two ends, by the edge's sign. A PAG's own edges are written with the first four.
SIGNS = {
    "-->": (Mark.TAIL, Mark.ARROW),
    "o->": (Mark.CIRCLE, Mark.ARROW),
    "<->": (Mark.ARROW, Mark.ARROW),
    "o-o": (Mark.CIRCLE, Mark.CIRCLE),
    "<--": (Mark.ARROW, Mark.TAIL),
    "<-o": (Mark.ARROW, Mark.CIRCLE),
}
_SIGN_OF = {marks: sign for sign, marks in SIGNS.items()}

VISIBLE = "visible"
# By the kind of edge, in the order in which they are listed.
MEANINGS = {
    VISIBLE: "a causes b, and no hidden cause acts directly on both",
    "-->": "a causes b, and a hidden cause may also act on both",
    "o->": "b does not cause a: a causes b, or they share a hidden cause, or both",
    "<->": "neither causes the other: they share a hidden cause",
    "o-o": "either may cause the other, and they may share a hidden cause",
}


def sign_of(edge: Edge) -> str:
    return _SIGN_OF[edge.at_a, edge.at_b]


def edges_of(ends: Iterable[Sequence[int]]) -> list[Edge]:
    """Return the engine's edges, each with any single arrow at its second end."""
    edges = (Edge(a, b, Mark(at_a), Mark(at_b)) for a, b, at_a, at_b in ends)
    return sorted(edge.mirrored() if sign_of(edge) in ("<--", "<-o") else edge for edge in edges)


def named(variables: Variables, edges: Iterable[Edge]) -> list[NamedEdge]:
    return [(variables.names[edge.a], sign_of(edge), variables.names[edge.b]) for edge in edges]


def graph_of(given: object, variables: Variables) -> MarkedGraph:
    """Accept (a, sign, b) for each edge. The graph need not be a legal PAG."""
    edges: dict[frozenset[int], Edge] = {}
    for item in checks.items(given, "the edges"):
        parts = checks.items(item, "an edge")
        if len(parts) != 3 or not isinstance(parts[1], str) or parts[1] not in SIGNS:
            raise InputError(
                f"an edge is two names around one of {', '.join(SIGNS)}, not {brief(item)}"
            )
        edge = Edge(variables.index(parts[0]), variables.index(parts[2]), *SIGNS[parts[1]])
        if edge.a == edge.b or edges.setdefault(frozenset(edge.pair), edge) is not edge:
            raise InputError(f"the edge {brief(item)} is a loop, or its pair's second")
    return MarkedGraph(variables, edges_of(edges.values()))


@dataclass
class PartialAncestralGraph:
    variables: Variables
    engine: _core.Pag
    knowledge: Knowledge = NO_KNOWLEDGE
    # The options that it was learned with, as a network keeps them.
    recipe: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of_dag(cls, dag: Graph, observed: Variables) -> PartialAncestralGraph:
        """The DAG's other variables are hidden. One that it lacks has no edge."""
        hidden = [name for name in dag.variables.names if observed.find(name) is None]
        whole = Variables([*observed, *map(Variable, hidden)])
        parents: list[list[int]] = [[] for _ in whole]
        for parent, child in dag.named_arcs:
            parents[whole.index(child)].append(whole.index(parent))
        with engine_errors(whole.names):
            return cls(observed, _core.Pag.of_dag(parents, len(observed)))

    @cached_property
    def graph(self) -> MarkedGraph:
        return MarkedGraph(self.variables, edges_of(self.engine.edges))

    @cached_property
    def mag(self) -> list[Edge]:
        """One graph of the class."""
        return edges_of(self.engine.mag)

    @cached_property
    def by_kind(self) -> dict[str, list[Edge]]:
        """The edges under each key of `MEANINGS` that has any."""
        edges: dict[str, list[Edge]] = {kind: [] for kind in MEANINGS}
        for edge in self.graph.edges:
            edges[VISIBLE if self.engine.visible(*edge.pair) else sign_of(edge)].append(edge)
        return {kind: of_kind for kind, of_kind in edges.items() if of_kind}

    @property
    def unsettled(self) -> list[tuple[Name, Name]]:
        return self.graph.named(Edge(a, b) for a, b in sorted(self.engine.unsettled))

    def why_not_identified(self, cause: int, outcome: int, found: _core.PagAdjustment) -> str:
        names = self.variables.names
        if found.invisible is None:
            reason = "whatever is adjusted for, a path that is not causal may still join them"
            if self.unsettled:
                reason += f", if the unsettled pairs have edges: {listed(self.unsettled)}"
            return f"{reason}."
        other = names[found.invisible]
        where = "" if found.invisible == outcome else f", which may lead on to {names[outcome]}"
        edge = self.graph.edge(cause, found.invisible)
        if edge is None:
            return f"the rows do not settle what joins {names[cause]} and {other}{where}."
        doubt = (
            "a hidden cause may act on both of its ends"
            if edge.is_arc
            else f"{names[cause]} may be no cause of {other} at all"
        )
        return (
            f"the edge {names[cause]} {sign_of(edge)} {other}{where}{',' * bool(where)} is not "
            f"visible, so {doubt}. A measured cause of {names[cause]} that reaches {other} only "
            "through it could settle that."
        )
