"""The score and the parameters of a graph that the user gives."""

from __future__ import annotations

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors, listed, warn
from bnfastcore._learning.options import checked_prior, proof_of
from bnfastcore._model.bayes_net import DEFAULT_PRIOR, BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network, parents_of
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import complete_table, with_missing_rule
from bnfastcore._tables.read import as_dataset


def score(
    data: object,
    parents: object,
    *,
    score: str = "bic",
    equivalent_sample_size: float = 1.0,
    penalty: float = 1.0,
    arc_cost: float = 0.0,
    missing: str = "error",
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
    """
    scoring = Scoring.checked(score, equivalent_sample_size, penalty, arc_cost)
    table = complete_table(_table_for(parents, data), missing)
    graph = Graph(table._variables, table._variables.parent_lists(parents_of(parents, "parents")))
    return scoring.of_graph(table, graph.parents)


def fit(
    data: object,
    parents: object,
    *,
    prior: float | str = 1.0,
    missing: str = "em",
    threads: int | None = None,
) -> Network:
    """Return the network of this graph, with parameters from the data.

    Its score is the graph's BIC, or None where EM had to fill missing values.

    Parameters
    ----------
    data, parents
        As for `score`.
    prior
        Added to the count of every cell, so that no row has probability 0.
        With 0 the parameters are those of maximum likelihood, as regressions always are.
        "auto" fits a prior to each CPT.
    missing
        "em", "state", "drop" or "error".

    Examples
    --------
    >>> fit("examples/lawn.csv", {"grass": ["rain", "sprinkler"]}).arcs
    [('rain', 'grass'), ('sprinkler', 'grass')]
    """
    table = with_missing_rule(_table_for(parents, data), missing)
    return fitted(table, parents, Scoring(), checked_prior(prior), checks.threads(threads))


def _table_for(graph: object, data: object) -> Dataset:
    table = as_dataset(data, graph)
    if isinstance(graph, Network) and (
        extra := [name for name in table.variables if graph._variables.find(name) is None]
    ):
        warn(
            f"the network lacks the table's {listed(extra)}, taken as having no arcs; "
            "exclude= leaves such a column out",
            see="read_table",
        )
    return table


def fitted(
    table: Dataset,
    parents: object,
    scoring: Scoring,
    prior: float | None = DEFAULT_PRIOR,
    threads: int | None = None,
) -> Network:
    variables = table._variables
    parent_lists = variables.parent_lists(parents_of(parents, "parents"))
    graph = Graph(variables, parent_lists, proof_of(parents, variables))
    kinds = parents._net.kinds_for(variables) if isinstance(parents, Network) else ()
    with engine_errors(variables.names):
        model = _core.fit(table._codes, graph.parents, prior, threads, kinds)
    net = BayesNet(graph, model=model, knowledge=_knowledge(parents, table), kinds=kinds)
    if table._codes.has_missing:
        warn(
            f"fitted by EM, for the missing values in {listed(table.missing)}; "
            "missing= changes that"
        )
    else:
        net.data, net.scoring, net.score = table, scoring, scoring.of_graph(table, graph.parents)
    return Network(net)


def _knowledge(graph: object, table: Dataset) -> Knowledge:
    """A network keeps what it was learned under, and adds this table's experiments."""
    if not isinstance(graph, Network):
        return Knowledge(interventions=table._intervention_sets())
    known, new = graph._net.knowledge, table._variables.indices(list(graph.variables))
    interventions = [sorted(new[it] for it in group) for group in known.interventions]
    return Knowledge(
        tiers=[[new[it] for it in tier] for tier in known.tiers],
        required=[(new[a], new[b]) for a, b in known.required],
        forbidden=[(new[a], new[b]) for a, b in known.forbidden],
        interventions=interventions
        + [group for group in table._intervention_sets() if group not in interventions],
    )
