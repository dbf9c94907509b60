"""Learning a network."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from bnfastcore._base import files
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import warn
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning import run
from bnfastcore._learning.options import Search
from bnfastcore._learning.parent_sets import ParentSets
from bnfastcore._model.scoring import Scoring
from bnfastcore._network import Network
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset


def learn(
    data: object,
    *,
    goal: str | None = None,
    target: Name | None = None,
    method: str = "auto",
    score: str | None = None,
    equivalent_sample_size: float | None = None,
    penalty: float | None = None,
    arc_cost: float | None = None,
    prior: float | str | None = None,
    likelihood: str | None = None,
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
    roots: Iterable[Name] = (),
    start: object = None,
    missing: str | Mapping[Any, str] | None = None,
    method_options: Mapping[str, float] | None = None,
    progress: Progress = None,
    **reading: Any,
) -> Network:
    """Learn a Bayesian network. An option that the method cannot honour is an error.

    Parameters
    ----------
    data
        Anything that `read_table` takes, or its result; a `ParentSets`; or a .jkl file.
    goal
        "structure" for the graph that made the data, or "prediction" for the network that best
        predicts new rows. It chooses what is left unset; ``report.choices`` says what it chose.
        It is "structure", unless a score or a method is named.
    target
        The variable to be predicted from the others.
    method
        "auto", "anneal", "exact", "asobs-rpgw", "asobs-random", or with a treewidth
        "k-greedy", "k-astar", "k-max" or "a-kg".
    score, equivalent_sample_size
        "bic", which is a method's default, "aic", "adaptive", "flexible" or "qnml"; or with the
        weight of its prior, by default 1, "bdeu" or "bge". "qnml" and "bdeu" bin measurements,
        and "bge" takes nothing else. "flexible" chooses each variable's family.
    penalty, arc_cost
        A multiple of the penalty of BIC or AIC, and nats that each arc costs on top of any score.
    prior
        As for `fit`. For the conditional likelihood, the precision of a normal prior on effects.
    likelihood
        What the parameters maximise: "joint", the default, or the target's "conditional" one.
    treewidth
        A bound on the treewidth, which keeps exact inference fast.
    max_parents
        A bound on each variable's number of parents.
    time_limit
        Wall seconds, for a goal's trials, parent sets and search together.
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
        Lists of names, or each name's number. No arc goes from a later tier to an earlier one.
    roots
        The variables that have no parents.
    start
        A graph in any form that `score` takes. The result never scores below it.
    missing
        "em" (structural EM, the default), "state" (a state of their own), "drop" (such rows) or
        "error"; or a mapping from columns to those. A question that the rows plainly show was
        skipped has "state" by default.
    method_options
        One method's own settings: ``{"coin": share of random orderings}`` for "asobs-rpgw".
    progress
        None shows a bar in terminals and notebooks, True always and False never. A function is
        given the phase, the seconds and the best score.
    reading
        The options of `read_table`, such as ``exclude``, ``weights`` and ``numeric``.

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
    options = option_table.checked("learn", Stage.LEARN, option_table.arguments(locals()))
    with showing(progress, options.get("time_limit")) as show:
        net = run.searched(*_planned(data, options, show), show)
    for note in net.report.notes if net.report else ():
        warn(note)
    return Network(net)


def _planned(
    data: object, options: dict[str, Any], show: Show | None
) -> tuple[Dataset | ParentSets, Search]:
    if isinstance(data, str | os.PathLike) and files.extension(files.as_path(data)) == ".jkl":
        data = ParentSets.load(data)
    if not isinstance(data, ParentSets):
        from bnfastcore._learning import goals  # importing pyarrow is slow

        return goals.planned(*goals.requested(data, options), show)
    if options.get("missing") == "em":
        del options["missing"]
    of_tables = (Stage.READ & ~Stage.THREADS) | Stage.MISSING | Stage.GOAL | Stage.PARAMETERS
    option_table.refuse(of_tables, options, "parent sets")
    search = Search.of(data._variables, options)
    search.values["required"] += data._required
    if search.scoring == data._scoring:
        search.scoring = Scoring()  # the sets have this score already
    return data, search
