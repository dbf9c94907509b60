"""The plain value of a dynamic network."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from bnfastcore import _core
from bnfastcore._base.errors import engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Arc, Graph
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._schema import Name, Variables
from bnfastcore._schema.clock import Clock


@dataclass
class DynamicNet:
    # Over the columns of the lagged table, of which the variables' present comes first.
    net: BayesNet
    slices: _core.Slices
    clock: Clock | None

    @cached_property
    def variables(self) -> Variables:
        return Variables(islice(self.net.variables, len(self.slices.baselines)))

    @cached_property
    def slots(self) -> list[tuple[int, int, bool]]:
        """By column: its variable, its step, and whether it is that variable's baseline."""
        return self.slices.slots()

    @cached_property
    def engine(self) -> _core.DynamicModel:
        with engine_errors(self.net.variables.names):
            return _core.DynamicModel(self.slices, self.net.get_model())

    @property
    def has_levels(self) -> bool:
        """Whether each group's numbers are modelled as distances from its own means."""
        return any(baseline.by_group for baseline in self.slices.baselines)

    def is_shown(self, arc: Arc) -> bool:
        """Arcs within the past, and those from baselines, only serve the others."""
        return arc[1] < len(self.variables) and not self.slots[arc[0]][2]

    def named(self, arcs: Iterable[Arc]) -> list[tuple[Name, int, Name]]:
        names, slots = self.variables.names, self.slots
        return [
            (names[slots[parent][0]], -slots[parent][1], names[child])
            for parent, child in filter(self.is_shown, arcs)
        ]

    def unrolled(self, steps: int) -> BayesNet:
        with engine_errors():
            model, parents, slots, scales = self.engine.unroll(steps)
        present = {slot: column for column, slot in enumerate(self.slots)}
        changing = set(self.slices.changing)
        variables = []
        for (index, step, is_baseline), scale in zip(slots, scales, strict=True):
            own = self.net.variables[present[index, 0, is_baseline]]
            name = f"{own.name}[{step}]" if index in changing else own.name
            variables.append(replace(own, name=name, scale=scale))
        # The static variables, and then each step, are a tier.
        tiers: dict[int | None, list[int]] = {}
        for number, (index, step, _) in enumerate(slots):
            tiers.setdefault(step if index in changing else None, []).append(number)
        # A direction that one step's network knows, by its constraints too, holds at every step.
        edges = self.net.graph.cpdag(self.net.knowledge).edges
        is_open = {edge.pair for edge in edges if not edge.is_arc}
        graph = Graph(Variables(variables), parents)
        known = [
            (tail, head)
            for tail, head in graph.arcs
            if slots[tail][1] != slots[head][1] or (slots[tail][0], slots[head][0]) not in is_open
        ]
        return BayesNet(
            graph,
            model=model,
            knowledge=Knowledge(tiers=list(tiers.values()), required=known),
            origin=self.net.origin,
            kinds=list(map(model.kind, range(len(slots)))),
        )
