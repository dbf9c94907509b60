"""The options of a search, in the engine's terms."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, brief
from bnfastcore._base.option import Stage
from bnfastcore._learning import highs
from bnfastcore._model import graph_forms
from bnfastcore._model.bayes_net import DEFAULT_PRIOR
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network, parents_of
from bnfastcore._schema import Name, Variables
from bnfastcore._tables.dataset import Dataset

# The engine's options have the same names as these stages', and the same defaults.
_OF_ENGINE = Stage.CONSTRAINTS | Stage.CANDIDATES | Stage.SEARCH | Stage.THREADS


@dataclass(frozen=True)
class Chosen:
    """What a goal chose, and what choosing took."""

    options: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0
    work: float = 0


@dataclass
class Search:
    """Checked values with numbers for names, so that they can be sent to another process."""

    scoring: Scoring
    values: dict[str, Any] = field(default_factory=dict)
    # None for the fitted prior.
    prior: float | None = DEFAULT_PRIOR
    is_conditional: bool = False
    target: int | None = None
    goal: str | None = None
    chosen: Chosen = field(default=Chosen(), repr=False)
    # What a goal chose for the measurements.
    view: Mapping[str, Any] = field(default_factory=dict, repr=False)
    recipe: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, variables: Variables, options: Mapping[str, Any], left_out: Collection[Name] = ()
    ) -> Search:
        """The options' values are checked. Constraints may name the columns ``left_out``."""
        defaults = {
            name: option_table.OPTIONS[name].default for name in option_table.names_of(_OF_ENGINE)
        }
        values = defaults | option_table.within(_OF_ENGINE, options)
        gone = set(map(str, left_out))
        for name in ("required", "forbidden"):
            values[name] = _arcs(variables, values[name], name, gone)
        values["tiers"] = [_tier(variables, tier, gone) for tier in values["tiers"] or ()]
        values["roots"] = _tier(variables, values["roots"], gone)
        if (start := values["start"]) is not None:
            values["start"] = variables.parent_lists(parents_of(start, "start"))
            values["start_order"] = known_order_of(start, variables)
        prior, target = options.get("prior", DEFAULT_PRIOR), options.get("target")
        search = cls(
            Scoring.checked(options),
            values,
            None if prior == "auto" else prior,
            options.get("likelihood") == "conditional",
            None if target is None else variables.index(target),
            options.get("goal"),
            recipe=option_table.recipe(options),
        )
        if search.is_conditional:
            search._check_conditional(variables)
        return search

    def _check_conditional(self, variables: Variables) -> None:
        if self.scoring.name == "flexible":
            raise InputError(
                "likelihood='conditional' fits CPTs and lines, so it takes another score"
            )
        if self.target is None:
            raise InputError("likelihood='conditional' needs target=")
        if variables[self.target].is_continuous:
            name = brief(variables.names[self.target])
            raise InputError(f"likelihood='conditional' needs a discrete target, not {name}")
        if self.prior is None and self.goal != "prediction":
            raise InputError(
                "likelihood='conditional' takes a number as prior=; goal='prediction' chooses one"
            )

    def named_constraints(self, variables: Variables) -> dict[str, list[Any]]:
        """Return the constraints in the one form that can be read again, and added to."""
        return {
            option: variables.named(self.values[option])
            for option in option_table.names_of(Stage.CONSTRAINTS)
        }

    def options(self, **changes: Any) -> _core.Options:
        options = self.scoring.options()
        for name, value in (self.values | changes).items():
            if value is not None:
                setattr(options, name, value)
        if not self.is_conditional:
            options.prior = self.prior
        if options.method == "exact" and highs.installed():
            options.use_linear_solver(highs.Highs())
        return options

    def knowledge(self, table: Dataset | None) -> Knowledge:
        """Return what a network that this search finds in that table knows of directions."""
        return Knowledge(
            **{name: self.values[name] for name in option_table.names_of(Stage.CONSTRAINTS)},
            interventions=() if table is None else table._intervention_sets(),
        )


def _arcs(
    variables: Variables, graph: object, option: str, gone: Collection[str]
) -> list[tuple[int, int]]:
    arcs = graph_forms.arcs(graph.arcs if isinstance(graph, Network) else graph, option)
    if gone:
        arcs = [arc for arc in arcs if not any(str(name) in gone for name in arc)]
    return [(variables.index(parent), variables.index(child)) for parent, child in arcs]


def _tier(variables: Variables, tier: object, gone: Collection[str]) -> list[int]:
    names = [name for name in checks.one_or_many(tier) if str(name) not in gone] if gone else tier
    return variables.indices(names)


def known_order_of(network: object, variables: Variables) -> list[int]:
    """A bounded network brings the order that shows its width, which no heuristic may find."""
    if not isinstance(network, Network) or not (graph := network._graph).known_order:
        return []
    order = variables.indices([graph.variables.names[index] for index in graph.known_order])
    return sorted(set(range(len(variables))) - set(order)) + order
