"""The score and the parameters of a graph that the user gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bnfastcore import _core
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, engine_errors, listed, warn
from bnfastcore._base.option import Stage
from bnfastcore._learning import run
from bnfastcore._learning.options import Search, known_order_of
from bnfastcore._learning.reading import allows_any_family, table_for_graph
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.scoring import Scoring
from bnfastcore._model.support import Support
from bnfastcore._network import Network, parents_of
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import complete_table, rule_for_all, with_missing_rule


def score(
    data: object,
    parents: object,
    *,
    score: str = "bic",
    equivalent_sample_size: float | None = None,
    penalty: float | None = None,
    arc_cost: float | None = None,
    missing: str | Mapping[Any, str] = "error",
    **reading: Any,
) -> float:
    """Return the score of any acyclic graph, in natural logs. Higher is better.

    Parameters
    ----------
    data
        Anything that `read_table` takes, or its result.
    parents
        A network, a list of (parent, child) pairs, a networkx graph, or a mapping from names to
        parents. A variable left out has none.
    score, equivalent_sample_size, penalty, arc_cost
        As for `learn`.
    missing
        "error", "state" or "drop". A score needs a complete table.
    reading
        The options of `read_table`. For a network, the table is read as its own was.
    """
    options = option_table.checked("score", Stage.SCORING, option_table.arguments(locals()))
    _refuse_idle_target(options)
    table = complete_table(table_for_graph(data, parents, options), rule_for_all(options, "error"))
    graph = Graph(table._variables, table._variables.parent_lists(parents_of(parents, "parents")))
    return Scoring.checked(options).of_graph(table, graph.parents, options.get("threads"))


def fit(
    data: object,
    parents: object,
    *,
    prior: float | str | None = None,
    likelihood: str | None = None,
    target: Name | None = None,
    missing: str | Mapping[Any, str] | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Network:
    """Return the network of this graph, with parameters from the data.

    A network is fitted as it was before: its recipe gives whatever is not set here. The result's
    score is the graph's BIC, or None where EM had to fill missing values.

    Parameters
    ----------
    data, parents, reading
        As for `score`.
    prior
        Added to the count of every cell, so that no row has probability 0; by default 1.
        With 0 the parameters are those of maximum likelihood.
        "auto" fits a prior to each CPT.
    likelihood, target
        As for `learn`.
    missing
        "em", the default, "state", "drop" or "error"; or a mapping from columns to those.

    Examples
    --------
    >>> fit("examples/lawn.csv", {"grass": ["rain", "sprinkler"]}).arcs
    [('rain', 'grass'), ('sprinkler', 'grass')]
    """
    options = option_table.checked("fit", Stage.FIT, option_table.arguments(locals()))
    _refuse_idle_target(options)
    if isinstance(parents, Network):
        options = _inherited(parents._net.recipe, options) | options
    table = table_for_graph(data, parents, options)
    search = Search.of(table._variables, options)
    search.recipe = {**table._recipe, **search.recipe}
    return fitted(with_missing_rule(table, rule_for_all(options, "em")), parents, search)


def _refuse_idle_target(options: Mapping[str, Any]) -> None:
    is_served = options.get("likelihood") == "conditional" or options.get("binning") == "supervised"
    if "target" in options and not is_served:
        raise InputError("target= needs likelihood='conditional' or binning='supervised'")


def _inherited(recipe: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A prior means another thing under each likelihood, so to give either is to settle both."""
    stages = Stage.MISSING
    if not option_table.within(Stage.PARAMETERS, given):
        stages |= Stage.PARAMETERS
        if recipe.get("likelihood") == "conditional":  # whose fit stops by the effort
            effort = {"effort": recipe.get("effort")}
            inherited = option_table.from_recipe(recipe, stages | Stage.TARGET)
            return inherited | option_table.from_recipe(effort, Stage.CANDIDATES)
    return option_table.from_recipe(recipe, stages)


def fitted(table: Dataset, parents: object, search: Search) -> Network:
    variables = table._variables
    parent_lists = variables.parent_lists(parents_of(parents, "parents"))
    graph = Graph(variables, parent_lists, known_order_of(parents, variables))
    kinds = _kinds(table, graph, parents, search)
    net = BayesNet(graph, knowledge=_knowledge(parents, table), kinds=kinds, recipe=search.recipe)
    net.model = run.parameters(table, net, search, None)
    net.origin = parents._net.origin if isinstance(parents, Network) else "given"
    if table._codes.has_missing:
        net.support = Support.of(table._codes)
        warn(
            f"fitted by EM, for the missing values in {listed(table.missing)}; "
            "missing= changes that"
        )
    else:
        net.data, net.scoring = Dataset(variables, table._codes), search.scoring
        net.score = search.scoring.of_graph(table, graph.parents, search.values["threads"])
    return Network(net)


def _kinds(table: Dataset, graph: Graph, given: object, search: Search) -> list[str]:
    """A network keeps its kinds of distribution. A graph over numbers gets the best."""
    if isinstance(given, Network) and given._net.has_model:
        return given._net.kinds_for(table._variables)
    if not table.continuous or not allows_any_family(table, search.recipe):
        return []
    with engine_errors(table.variables):
        return _core.suited_kinds(table._codes, graph.parents, search.values["threads"])


def _knowledge(graph: object, table: Dataset) -> Knowledge:
    """A network keeps what it was learned under, and adds this table's experiments."""
    if not isinstance(graph, Network):
        return Knowledge(interventions=table._intervention_sets())
    known, new = graph._net.knowledge, table._variables.indices(list(graph.variables))
    interventions = [sorted(new[index] for index in group) for group in known.interventions]
    return Knowledge(
        tiers=[[new[index] for index in tier] for tier in known.tiers],
        required=[(new[a], new[b]) for a, b in known.required],
        forbidden=[(new[a], new[b]) for a, b in known.forbidden],
        roots=[new[root] for root in known.roots],
        interventions=interventions
        + [group for group in table._intervention_sets() if group not in interventions],
    )
