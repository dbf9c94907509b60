"""A graph in which each end of an edge has its own mark: a DAG, a CPDAG or a PAG."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from bnfastcore._schema import Name, Variables


class Mark(IntEnum):
    """As the engine numbers them. An undirected edge has two tails; a circle may be either mark."""

    TAIL = 0
    ARROW = 1
    CIRCLE = 2


class Edge(NamedTuple):
    """By default the arc from ``a`` to ``b``."""

    a: int
    b: int
    at_a: Mark = Mark.TAIL
    at_b: Mark = Mark.ARROW

    @property
    def pair(self) -> tuple[int, int]:
        return self.a, self.b

    @property
    def is_arc(self) -> bool:
        """Whether it is the arc from ``a`` to ``b``."""
        return (self.at_a, self.at_b) == (Mark.TAIL, Mark.ARROW)

    def mirrored(self) -> Edge:
        """Return the same edge, written from its other end."""
        return Edge(self.b, self.a, self.at_b, self.at_a)


@dataclass
class MarkedGraph:
    variables: Variables
    # Each is listed once, and an arc from its tail.
    edges: Sequence[Edge]

    @cached_property
    def _by_pair(self) -> dict[tuple[int, int], Edge]:
        return {way.pair: way for edge in self.edges for way in (edge, edge.mirrored())}

    def edge(self, a: int, b: int) -> Edge | None:
        """Return the edge between the two, written from ``a``."""
        return self._by_pair.get((a, b))

    def reverses(self, edge: Edge) -> bool:
        """Only an arc can be reversed: an undirected edge agrees with either direction."""
        return edge.is_arc and self.edge(edge.b, edge.a) == Edge(edge.b, edge.a)

    def edges_not_in(self, other: MarkedGraph) -> list[Edge]:
        """Return the edges whose ends the other graph does not join."""
        return [edge for edge in self.edges if other.edge(*edge.pair) is None]

    def named(self, edges: Iterable[Edge]) -> list[tuple[Name, Name]]:
        names = self.variables.names
        return [(names[edge.a], names[edge.b]) for edge in edges]

    def over(self, variables: Variables) -> MarkedGraph:
        """Return the same graph, numbered as these variables, which include its own."""
        place = list(map(variables.index, self.variables.names))
        edges = [Edge(place[a], place[b], at_a, at_b) for a, b, at_a, at_b in self.edges]
        return MarkedGraph(variables, edges)

    def neighbourhood(self, centres: Iterable[int], depth: int) -> set[int]:
        """Return the variables within so many steps, where a step is to a Markov blanket."""
        neighbours, arrows_into = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
        for edge in self._by_pair.values():
            neighbours[edge.a].add(edge.b)
            if edge.at_b == Mark.ARROW:
                arrows_into[edge.b].add(edge.a)
        reached = set(centres)
        fresh = set(reached)
        while fresh and depth:
            adjacent = {other for variable in fresh for other in neighbours[variable]}
            children = (child for child in adjacent if not fresh.isdisjoint(arrows_into[child]))
            fresh = adjacent.union(*(arrows_into[child] for child in children)) - reached
            reached |= fresh
            depth -= 1
        return reached
