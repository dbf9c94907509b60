"""The table of a call that learns, fits or scores, as its options and any network have it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import listed, warn
from bnfastcore._base.options import DEFAULT_BINS
from bnfastcore._model import graph_forms
from bnfastcore._network import Network, parents_of
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.options import Numbers, group
from bnfastcore._tables.read import as_dataset


def table_for(data: object, options: Mapping[str, Any]) -> Dataset:
    """A target, and a column that a required arc names, are variables whatever they look like."""
    required = options.get("required", ())
    arcs = (
        required.arcs if isinstance(required, Network) else graph_forms.arcs(required, "required")
    )
    wanted = [options.get("target"), *(name for arc in arcs for name in arc)]
    table = as_dataset(data, options, [name for name in wanted if name is not None])
    return suited(_with_rules(table, options), options)


def table_for_graph(data: object, graph: object, options: Mapping[str, Any]) -> Dataset:
    """A network's table is read as its own was, unless the options say otherwise."""
    if not isinstance(graph, Network):
        return suited(_with_rules(as_dataset(data, options, _joined(graph)), options), options)
    table = as_dataset(data, options, graph.variables, graph._variables, graph._net.recipe)
    table = _with_rules(table, options, graph)
    if extra := [name for name in table.variables if graph._variables.find(name) is None]:
        warn(
            f"the network lacks the table's {listed(extra)}, taken as having no arcs; "
            "exclude= leaves such a column out"
        )
    return table if graph.continuous else suited(table, options)


def _with_rules(
    data: Dataset, options: Mapping[str, Any], network: Network | None = None
) -> Dataset:
    """Apply any rules by column. Skips are those that the rows show, or that a network has."""
    from bnfastcore._tables import gaps

    rules = options.get("missing", {})
    read_with = data._recipe.get("missing", {})
    if isinstance(rules, str) or not data._codes.has_missing:
        data._variables.indices([] if isinstance(rules, str) else list(rules))
        return data
    data = gaps.with_rules(data, rules)
    if network is not None and network._net.has_model:
        known = (own for own in network._variables if own.labels[-1:] == (None,))
        return gaps.with_gaps_as_states(
            data, [own.name for own in known if str(own.name) not in rules]
        )
    return data if isinstance(read_with, str) else gaps.with_skips(data, {*rules, *read_with})


def allows_any_family(data: Dataset, options: Mapping[str, Any]) -> bool:
    """Whether no option has restricted the distributions to tables and Gaussian regressions."""
    numbers = group(Numbers, {**data._recipe, **options})
    return numbers.model in ("auto", "copula") and options.get("likelihood") != "conditional"


def _joined(graph: object) -> Collection[Name]:
    families = (
        (child, checks.one_or_many(of)) for child, of in parents_of(graph, "parents").items()
    )
    return [name for child, parents in families if parents for name in (child, *parents)]


def suited(data: Dataset, options: Mapping[str, Any]) -> Dataset:
    """Bin the measurements that the score or the rule for missing values cannot take as numbers."""
    from bnfastcore._tables import build, notices

    if not data._is_open:
        return data
    if options.get("score") in _core.DISCRETE_SCORES:
        data = build.viewed(data, {"numeric": "bins"})
        notices.announce_bins(data._variables, data._table.numbers)
    elif options.get("missing") == "state":
        gappy = [name for name in data.continuous if name in data.missing]
        if gappy := [name for name in gappy if not data._table.numbers.names(name)]:
            warn(f"put the numbers of {listed(gappy)} into bins, so that a gap can be a state")
            data = build.viewed(data, {"bins": dict.fromkeys(map(str, gappy), DEFAULT_BINS)})
    return data
