"""The options of a search, in the engine's terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief
from bnfastcore._learning import highs
from bnfastcore._model import graph_forms
from bnfastcore._model.bayes_net import DEFAULT_PRIOR
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network, parents_of
from bnfastcore._schema import Variables
from bnfastcore._tables.dataset import Dataset

GOALS = ("structure", "prediction")
LIKELIHOODS = ("joint", "conditional")
# The options of `read_table` that say what becomes of numbers.
TREATMENT = ("numeric", "continuous", "bins", "binning")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those that are set. None has a meaning for ``bins``, so there "auto" is unset."""
    return {
        name: it
        for name, it in options.items()
        if (not isinstance(it, str) or it != "auto" if name == "bins" else it is not None)
    }


def treatment_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in options.items() if name in TREATMENT}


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
    chosen: Chosen = Chosen()

    @classmethod
    def checked(
        cls,
        variables: Variables,
        *,
        goal: object = None,
        target: object = None,
        method: object = "auto",
        score: object = "bic",
        equivalent_sample_size: object = 1.0,
        penalty: object = 1.0,
        arc_cost: object = 0.0,
        prior: object = DEFAULT_PRIOR,
        likelihood: object = "joint",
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
        search = cls(
            Scoring.checked(score, equivalent_sample_size, penalty, arc_cost),
            values,
            checked_prior(prior),
            checks.choice(likelihood, "likelihood", LIKELIHOODS) == "conditional",
            None if target is None else variables.index(target),
            None if goal is None else checks.choice(goal, "goal", GOALS),
        )
        if search.is_conditional and target is None:
            raise InputError("likelihood='conditional' needs target=")
        if search.is_conditional and variables[variables.index(target)].is_continuous:
            raise InputError(
                f"likelihood='conditional' needs a discrete target, not {brief(target)}"
            )
        if search.is_conditional and search.prior is None and goal != "prediction":
            raise InputError(
                "likelihood='conditional' takes a number as prior=; goal='prediction' chooses one"
            )
        return search

    @classmethod
    def reusable(
        cls, variables: Variables, options: Mapping[str, Any]
    ) -> tuple[dict[str, Any], Search]:
        """Return the options with no iterator among them, and their search."""
        options = {
            name: list(it) if isinstance(it, Iterator) else it for name, it in options.items()
        }
        search, names = cls.checked(variables, **options), variables.names
        for option in search.values.keys() & {"required", "forbidden", "tiers"}:
            options[option] = [tuple(names[it] for it in group) for group in search.values[option]]
        return options, search

    def options(self, **changes: Any) -> _core.Options:
        options = self.scoring.options()
        for name, value in (self.values | changes).items():
            setattr(options, name, value)
        if not self.is_conditional:
            options.prior = self.prior
        if options.method == "exact" and highs.installed():
            options.use_linear_solver(highs.Highs())
        return options

    def knowledge(self, table: Dataset | None) -> Knowledge:
        """Return what a network that this search finds in that table knows of directions."""
        return Knowledge(
            **{name: self.values.get(name, ()) for name in ("tiers", "required", "forbidden")},
            interventions=() if table is None else table._intervention_sets(),
        )


def checked_prior(prior: object) -> float | None:
    """Return None for the fitted prior."""
    if isinstance(prior, str) and checks.choice(prior, "prior, unless a number,", ["auto"]):
        return None
    return checks.real(prior, "prior")


def _arcs(variables: Variables, graph: object, option: str) -> list[tuple[int, int]]:
    given = graph.arcs if isinstance(graph, Network) else graph
    arcs = [] if given is None else graph_forms.arcs(given, option)
    return [(variables.index(parent), variables.index(child)) for parent, child in arcs]


def proof_of(network: object, variables: Variables) -> list[int]:
    """A bounded network brings the order that shows its width, which no heuristic may find."""
    if not isinstance(network, Network) or not (graph := network._graph).known_order:
        return []
    order = variables.indices([graph.variables.names[index] for index in graph.known_order])
    return sorted(set(range(len(variables))) - set(order)) + order
