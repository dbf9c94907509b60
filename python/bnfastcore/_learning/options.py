"""The options of a search, in the engine's terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._learning import highs
from bnfastcore._model import graph_forms
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network, parents_of
from bnfastcore._schema import Variables


@dataclass
class Search:
    """Checked values with numbers for names, so that they can be sent to another process."""

    scoring: Scoring
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def checked(
        cls,
        variables: Variables,
        *,
        method: object = "auto",
        score: object = "bic",
        equivalent_sample_size: object = 1.0,
        penalty: object = 1.0,
        treewidth: object = None,
        max_parents: object = None,
        time_limit: object = None,
        effort: object = None,
        memory_limit: object = None,
        seed: object = 0,
        chains: object = None,
        threads: object = None,
        required: object = (),
        forbidden: object = (),
        tiers: object = None,
        start: object = None,
        method_options: object = None,
    ) -> Search:
        values: dict[str, Any] = {
            "method": checks.text(method, "method"),
            "seed": checks.seed(seed),
            "threads": checks.threads(threads),
            "required": _arcs(variables, required, "required"),
            "forbidden": _arcs(variables, forbidden, "forbidden"),
            "method_options": {
                checks.text(name, "the name of a method's option"): checks.real(value, name)
                for name, value in checks.mapping(method_options, "method_options").items()
            },
        }
        for name, count in (("treewidth", treewidth), ("max_parents", max_parents)):
            values[name] = None if count is None else checks.whole(count, name)
        for name, amount in (("time_limit", time_limit), ("effort", effort)):
            values[name] = None if amount is None else checks.real(amount, name)
        if chains is not None:
            values["chains"] = checks.whole(chains, "chains", 1)
        if memory_limit is not None:
            values["memory_limit"] = checks.whole(memory_limit, "memory_limit", 1, 2**62)
        if tiers is not None:
            values["tiers"] = [variables.indices(tier) for tier in checks.items(tiers, "tiers")]
        if start is not None:
            values["start"] = variables.parent_lists(parents_of(start, "start"))
            values["start_order"] = proof_of(start, variables)
        return cls(Scoring.checked(score, equivalent_sample_size, penalty), values)

    def options(self, **changes: Any) -> _core.Options:
        options = self.scoring.options()
        for name, value in (self.values | changes).items():
            setattr(options, name, value)
        if options.method == "exact" and highs.installed():
            options.use_linear_solver(highs.Highs())
        return options

    def knowledge(self, table: object) -> Knowledge:
        """Return what a network that this search finds in that table knows of directions."""
        return Knowledge(
            **{name: self.values.get(name, ()) for name in ("tiers", "required", "forbidden")}
        )


def _arcs(variables: Variables, graph: object, option: str) -> list[tuple[int, int]]:
    given = graph.arcs if isinstance(graph, Network) else graph
    arcs = [] if given is None else graph_forms.arcs(given, option)
    return [(variables.index(parent), variables.index(child)) for parent, child in arcs]


def proof_of(network: object, variables: Variables) -> list[int]:
    """A bounded network brings the order that shows its width, which no heuristic may find."""
    if not isinstance(network, Network) or not (graph := network._graph).proof:
        return []
    order = variables.indices([graph.variables.names[index] for index in graph.proof])
    return sorted(set(range(len(variables))) - set(order)) + order
