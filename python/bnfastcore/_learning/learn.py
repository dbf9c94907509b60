"""Learning a network."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, engine_errors, warn
from bnfastcore._base.progress import Progress, showing
from bnfastcore._learning import notices
from bnfastcore._learning.options import Search
from bnfastcore._learning.parent_sets import ParentSets
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.record import SearchRecord
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import with_missing_rule
from bnfastcore._tables.read import as_dataset


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `learn`. ``network`` is the best network found until then."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.network = network

    def __str__(self) -> str:
        return "the best network so far is this exception's .network"


def learn(
    data: object,
    *,
    method: str = "auto",
    score: str = "bic",
    equivalent_sample_size: float = 1.0,
    penalty: float = 1.0,
    treewidth: int | None = None,
    max_parents: int | None = None,
    time_limit: float | None = None,
    effort: float | None = None,
    memory_limit: int | None = None,
    seed: int = 0,
    chains: int | None = None,
    threads: int | None = None,
    required: Iterable[tuple[Name, Name]] = (),
    forbidden: Iterable[tuple[Name, Name]] = (),
    tiers: Iterable[Iterable[Name]] | None = None,
    start: object = None,
    missing: str = "em",
    method_options: Mapping[str, float] | None = None,
    progress: Progress = None,
) -> Network:
    """Learn a Bayesian network. An option that the method cannot honour is an error.

    Parameters
    ----------
    data
        Anything that `read_table` takes, or its result; a `ParentSets`; or a .jkl file.
    method
        "auto", "anneal", "exact", "asobs-rpgw", "asobs-random", or with a treewidth
        "k-greedy", "k-astar", "k-max" or "a-kg".
    score, equivalent_sample_size
        "bic" or "aic"; or with the weight of its prior, "bdeu" for a discrete table and "bge" for
        a continuous one.
    penalty
        A multiple of the penalty of BIC or AIC. More gives fewer arcs.
    treewidth
        A bound on the treewidth, which keeps exact inference fast.
    max_parents
        A bound on each variable's number of parents.
    time_limit
        Wall seconds, for parent sets and search together.
    effort
        Instead of a time limit, a multiple of the default amount of work. The same data, seed,
        effort and chains give the same network on one kind of processor, on any number of threads.
    memory_limit
        Bytes for caches and memos.
    chains
        How much search: the number of chains that look for the best network. With a time limit
        the default follows ``threads``; without one it does not.
    threads
        Only how fast. By default, the cores that this process may use.
    required, forbidden
        Arcs, as (parent, child).
    tiers
        Lists of names. No arc goes from a later tier to an earlier one.
    start
        A graph in any form that `score` takes. The result never scores below it.
    missing
        "em" (structural EM), "state" (a state of their own), "drop" (such rows) or "error".
    method_options
        One method's own settings: ``{"coin": share of random orderings}`` for "asobs-rpgw".
    progress
        None shows a bar in terminals and notebooks, True always and False never. A function is
        given the phase, the seconds and the best score.

    Raises
    ------
    Interrupted
        On Ctrl-C. This KeyboardInterrupt's ``network`` is the best so far.

    Examples
    --------
    >>> net = learn("examples/lawn.csv", treewidth=2, forbidden=[("grass", "rain")])
    >>> net.width
    2
    """
    source = _source(data, missing)
    search = Search.checked(
        source._variables,
        method=method,
        score=score,
        equivalent_sample_size=equivalent_sample_size,
        penalty=penalty,
        treewidth=treewidth,
        max_parents=max_parents,
        time_limit=time_limit,
        effort=effort,
        memory_limit=memory_limit,
        seed=seed,
        chains=chains,
        threads=threads,
        required=required,
        forbidden=forbidden,
        tiers=tiers,
        start=start,
        method_options=method_options,
    )
    if isinstance(source, ParentSets):
        search.values["required"] += source._required
        if search.scoring == source._scoring:
            search.scoring = Scoring()  # naming the score that they have asks for no other
    codes = source._codes if isinstance(source, Dataset) else source._sets
    try:
        with (
            showing(progress, search.values["time_limit"]) as show,
            engine_errors(source.variables),
        ):
            result = _core.learn(codes, search.options(), show)
    except KeyboardInterrupt as stop:
        partial = getattr(stop, "partial", None)
        if partial is None:
            raise
        raise Interrupted(_network(partial, source, search)) from None
    network = _network(result, source, search)
    for note in network.report.notes if network.report else ():
        warn(note)
    return network


def _source(data: object, missing: str) -> Dataset | ParentSets:
    if isinstance(data, str | os.PathLike) and files.extension(files.as_path(data)) == ".jkl":
        data = ParentSets.load(data)
    if not isinstance(data, ParentSets):
        return with_missing_rule(as_dataset(data), missing)
    if missing != "em":
        raise InputError("missing= does not apply to parent sets")
    return data


def _network(result: _core.Result, source: Dataset | ParentSets, search: Search) -> Network:
    graph = Graph(source._variables, result.parents, result.elimination_order)
    if isinstance(source, ParentSets):
        net = BayesNet(graph, scoring=source._scoring)
    else:
        table = Dataset(source._variables, result.completed or source._codes)
        net = BayesNet(graph, table, search.scoring, result.model)
    raw = result.report
    net.score = result.score
    net.knowledge = search.knowledge(source)
    net.report = SearchRecord(
        method=raw.method,
        seconds=raw.seconds,
        work=raw.work,
        trace=raw.trace,
        stop_reason=raw.stop_reason,
        optimal=raw.optimal,
        em_rounds=raw.em_rounds,
        notes=tuple(notices.on_search(raw, graph, source, search)),
        bounds=raw.bounds,
        relative_to=tuple(_limits(source, search)) if raw.optimal or raw.bounds else (),
    )
    return Network(net)


def _limits(source: Dataset | ParentSets, search: Search) -> Iterator[str]:
    if isinstance(source, ParentSets):
        yield "the given parent sets"
    for name in ("max_parents", "treewidth"):
        if search.values[name] is not None:
            yield f"{name}={search.values[name]}"
    yield from (name for name in ("required", "forbidden", "tiers") if search.values.get(name))
