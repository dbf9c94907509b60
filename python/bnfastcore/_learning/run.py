"""One search by the engine, and the network that comes of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import engine_errors
from bnfastcore._base.option import Stage
from bnfastcore._base.options import names_of
from bnfastcore._base.progress import Show
from bnfastcore._learning import notices
from bnfastcore._learning.options import Search
from bnfastcore._learning.parent_sets import ParentSets
from bnfastcore._model.bayes_net import DEFAULT_PRIOR, BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.inference import DEFAULT_SAMPLING
from bnfastcore._model.record import Origin, SearchRecord
from bnfastcore._network import Network
from bnfastcore._tables.dataset import Dataset

# Of a time limit, for maximising the conditional likelihood.
_CONDITIONAL_SHARE = 0.3
_SECONDS_AFTER_CTRL_C = 0.2


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `learn` or `learn_dynamic`. ``network`` is the best found until then."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self.network = network

    def __str__(self) -> str:
        return "the best network so far is this exception's .network"


def searched(source: Dataset | ParentSets, search: Search, show: Show | None) -> BayesNet:
    """Its report has the notes, of which the caller may warn."""
    codes = source._codes if isinstance(source, Dataset) else source._sets
    options, for_fit = search.options(), None
    if search.is_conditional and options.time_limit is not None:
        for_fit = _CONDITIONAL_SHARE * options.time_limit
        options.time_limit -= for_fit
    try:
        with engine_errors(source.variables):
            result = _core.learn(codes, options, show)
    except KeyboardInterrupt as stop:
        partial = getattr(stop, "partial", None)
        if partial is None:
            raise
        net = _network(partial, source, search)
        net = _with_parameters(net, net.data, search, _SECONDS_AFTER_CTRL_C)
        raise Interrupted(Network(net)) from None
    net = _network(result, source, search)
    try:
        # Under a time limit, the table as structural EM filled it must do.
        table = source if isinstance(source, Dataset) and for_fit is None else net.data
        return _with_parameters(net, table, search, for_fit)
    except KeyboardInterrupt:
        raise Interrupted(Network(net)) from None


def parameters(
    table: Dataset,
    net: BayesNet,
    search: Search,
    seconds: float | None,
    effects: list[float] | None = None,
) -> _core.Model:
    """Fit the network's graph.

    Only the conditional likelihood heeds ``seconds``. Its fit starts from the ``effects`` of an
    earlier one of this graph and table, if there are any, and replaces them with its own.
    """
    codes, parents, threads = table._codes, net.graph.parents, search.values["threads"]
    with engine_errors(table.variables):
        if search.target is None or search.prior is None or not search.is_conditional:
            return _core.fit(codes, parents, search.prior, threads, net.kinds)
        if codes.has_missing:  # structural EM has fitted the joint likelihood already
            joint = net.model or _core.fit(codes, parents, DEFAULT_PRIOR, threads, net.kinds)
            inference = _core.Inference(joint, net.graph.known_order)
            codes = inference.draw_missing(codes, DEFAULT_SAMPLING._replace(threads=threads)).data
            # A target that was only guessed would teach the guess, as if it were sure.
            target = table._codes.columns()[search.target]
            if 0 < target.missing < codes.rows:
                codes = codes.take(np.flatnonzero(target.codes() < target.states))
        effort = search.values["effort"] or 1
        model, found = _core.fit_conditional(
            codes, parents, search.target, search.prior, seconds, effort, threads, effects or ()
        )
        if effects is not None:
            effects[:] = found
        return model


def _with_parameters(
    net: BayesNet, table: Dataset | None, search: Search, seconds: float | None
) -> BayesNet:
    """Structural EM has fitted its own, and the default ones wait until they are needed."""
    is_wanted = search.is_conditional or (net.model is None and search.prior != DEFAULT_PRIOR)
    if table is not None and is_wanted:
        net.model = parameters(table, net, search, seconds)
    return net


def _network(result: _core.Result, source: Dataset | ParentSets, search: Search) -> BayesNet:
    graph = Graph(source._variables, result.parents, result.elimination_order)
    if isinstance(source, ParentSets):
        net = BayesNet(graph, scoring=source._scoring, knowledge=search.knowledge(None))
    else:
        table = Dataset(source._variables, result.completed or source._codes)
        net = BayesNet(graph, table, search.scoring, result.model, kinds=result.kinds)
        net.knowledge = search.knowledge(source)
    raw, chosen = result.report, search.chosen
    net.score, net.recipe, net.origin = result.score, search.recipe, origin_of(graph, search)
    net.report = SearchRecord(
        method=raw.method,
        seconds=chosen.seconds + raw.seconds,
        work=chosen.work + raw.work,
        trace=[(chosen.seconds + seconds, score) for seconds, score in raw.trace],
        stop_reason=raw.stop_reason,
        optimal=raw.optimal,
        em_rounds=raw.em_rounds,
        notes=tuple(
            notices.on_search(raw, graph, source if isinstance(source, Dataset) else None, search)
        ),
        bounds=[(chosen.seconds + seconds, bound) for seconds, bound in raw.bounds],
        relative_to=tuple(_limits(source, search)) if raw.optimal or raw.bounds else (),
        goal=search.goal,
        choices=dict(chosen.options),
    )
    return net


def origin_of(graph: Graph, search: Search) -> Origin:
    """To predict a target, its arcs may point any way that the user's tiers allow."""
    if search.goal != "prediction" or search.target is None:
        return "learned"
    tiers = {member: at for at, tier in enumerate(search.values["tiers"]) for member in tier}
    arcs = [arc for arc in graph.arcs if search.target in arc]
    is_fixed = all(tiers.get(tail, math.inf) < tiers.get(head, -1) for tail, head in arcs)
    return "learned" if is_fixed and search.target in tiers else "classifier"


def _limits(source: Dataset | ParentSets, search: Search) -> Iterator[str]:
    if isinstance(source, ParentSets):
        yield "the given parent sets"
    for name in ("max_parents", "treewidth"):
        if search.values[name] is not None:
            yield f"{name}={search.values[name]}"
    yield from (name for name in names_of(Stage.CONSTRAINTS) if search.values.get(name))
