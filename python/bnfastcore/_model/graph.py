"""A directed acyclic graph over variables, and what follows from it alone."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors
from bnfastcore._model.knowledge import NO_KNOWLEDGE, Knowledge
from bnfastcore._model.marked_graph import Edge, Mark, MarkedGraph
from bnfastcore._schema import Name, Variable, Variables, as_name

Arc = tuple[int, int]


class Graph:
    def __init__(
        self,
        variables: Variables,
        parents: Sequence[Sequence[int]],
        known_order: Sequence[int] = (),
    ) -> None:
        """``known_order`` is an elimination order that is known to be narrow, if there is one."""
        self.variables = variables
        self.parents = [list(of_child) for of_child in parents]
        self.known_order = list(known_order)
        with engine_errors(variables.names):
            self.topological_order = _core.topological_order(self.parents)

    @classmethod
    def of(cls, parents: Mapping[Any, object]) -> Graph:
        """Return the graph over the names that a mapping to parents mentions."""
        mentioned = list(parents)
        for of in parents.values():
            is_name = isinstance(of, tuple) and all(part.__hash__ for part in of) and of in parents
            mentioned += [of] if is_name else checks.one_or_many(of)
        names = {str(name): as_name(name) for name in mentioned}
        variables = Variables(map(Variable, names.values()))
        return cls(variables, variables.parent_lists(parents))

    @cached_property
    def arcs(self) -> list[Arc]:
        return [(parent, child) for child, of in enumerate(self.parents) for parent in of]

    @property
    def named_arcs(self) -> list[tuple[Name, Name]]:
        names = self.variables.names
        return [(names[parent], names[child]) for parent, child in self.arcs]

    @cached_property
    def _sizes(self) -> list[int]:
        """Where the states are not known, every variable counts as binary."""
        return [count or 2 for count in self.variables.state_counts()]

    @cached_property
    def elimination_order(self) -> list[int]:
        return _core.elimination_order(self.parents, self._sizes, self.known_order)

    @cached_property
    def separators(self) -> list[list[int]]:
        """By variable, the neighbours that it has when it is eliminated, the next to go first."""
        return _core.separators(self.parents, self.elimination_order)

    @cached_property
    def width_lower_bound(self) -> int:
        return _core.width_lower_bound(self.parents)

    def largest_table(self) -> int:
        return max(
            math.prod(self._sizes[member] for member in (variable, *separator))
            for variable, separator in enumerate(self.separators)
        )

    def marked(self) -> MarkedGraph:
        return MarkedGraph(self.variables, [Edge(*arc) for arc in self.arcs])

    def cpdag(self, knowledge: Knowledge = NO_KNOWLEDGE) -> MarkedGraph:
        """Return the equivalence class, narrowed to the graphs that knowledge allows."""
        with engine_errors(self.variables.names):
            rows = _core.cpdag(self.parents, knowledge.for_engine())
        edges = [Edge(a, b, Mark(at_a), Mark(at_b)) for a, b, at_a, at_b in rows]
        return MarkedGraph(self.variables, edges)

    def markov_blanket(self, name: object) -> list[int]:
        return _core.markov_blanket(self.parents, self.variables.index(name))

    def d_separated(self, first: object, second: object, given: object) -> bool:
        sets = [sorted(set(self.variables.indices(names))) for names in (first, second, given)]
        with engine_errors(self.variables.names):
            return _core.d_separated(self.parents, *sets)
