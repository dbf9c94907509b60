"""Learning a PAG."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, counted, engine_errors, listed, warn
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning.options import Search
from bnfastcore._model.pag import PartialAncestralGraph
from bnfastcore._model.scoring import Scoring
from bnfastcore._pag import Pag
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset

if TYPE_CHECKING:
    from bnfastcore._learning.folds import Sample

# The options of these stages that only a search for a DAG has.
NOT_FOR_PAGS = (
    *("method", "method_options", "start", "treewidth"),
    *("max_parents", "time_limit", "memory_limit"),
)


# A normal distribution suits no column with this share of its rows at one value.
_HEAVY_TIE = 0.25
# Choosing between two views of the measurements needs only a rough graph.
_EFFORT_OF_TRIAL = 0.1


def learn_pag(
    data: object,
    *,
    required: Iterable[tuple[Name, Name]] = (),
    forbidden: Iterable[tuple[Name, Name]] = (),
    tiers: Iterable[Iterable[Name]] | None = None,
    roots: Name | Iterable[Name] = (),
    score: str | None = None,
    missing: str | None = None,
    effort: float | None = None,
    chains: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
    **reading: Any,
) -> Pag:
    """Learn which causal claims hold even if some causes were not measured.

    The result is always a legal PAG. It assumes that no variable decided which rows were kept.

    Parameters
    ----------
    data
        Anything that `read_table` takes, or its result.
    required
        Pairs (a, b) that have the edge a --> b.
    forbidden, tiers
        Pairs (a, b), and the order of tiers, that rule out a --> b. Any edge between the two then
        has an arrowhead at a. It gets no tail at b, since what comes earlier need not be a cause.
    roots
        Variables that no other in the table causes. A hidden one still may.
    score
        As for `learn`; by default BDeu for a discrete table, and otherwise the adaptive score. It
        takes the same settings, and a higher cost of an arc leaves fewer edges.
    effort, chains
        A multiple of each chain's default work, and their number, by default 8. More of either
        makes the result depend less on the seed. It never depends on ``threads``.
    missing, progress, reading
        As for `learn`.

    Examples
    --------
    >>> pag = learn_pag("examples/lawn.csv")
    >>> ("grass", "shoes") in pag.visible
    True
    """
    options = checked("learn_pag", option_table.arguments(locals()))
    with showing(progress) as show:
        table, search = planned(data, options, show)
        with engine_errors(table.variables):
            engine = _core.learn_pag(table._codes, search.options(), show)
    return Pag(
        PartialAncestralGraph(table._variables, engine, search.knowledge(None), search.recipe)
    )


def checked(call: str, given: Mapping[str, Any]) -> dict[str, Any]:
    options = option_table.checked(call, Stage.PAG, given)
    for name in options.keys() & NOT_FOR_PAGS:
        raise InputError(f"{name}= does not apply to {call}")
    return options


def planned(data: object, options: Mapping[str, Any], show: Show | None) -> tuple[Dataset, Search]:
    """Unless a score is named, this chooses one, and how measurements are modelled."""
    from bnfastcore._learning import goals  # importing pyarrow is slow

    score = {} if option_table.names_a_search(options) else {"score": "adaptive"}
    sample, rest = goals.requested(data, {**options, **score, "goal": "structure"})
    table, search = goals.planned(sample, rest, show)
    if score:
        with engine_errors(table.variables):
            if view := _best_view(sample, search, show):
                table, search.recipe = sample.table(view), search.recipe | view
            choices = _core.pag_choices(table._codes, search.values["threads"])
        choices |= option_table.within(Stage.SCORE, options)
        search.scoring, search.recipe = Scoring.checked(choices), search.recipe | choices
    if missing := table.missing:
        warn(
            f"structural EM filled {counted(sum(missing.values()), 'missing value')} in "
            f"{listed(missing)}; missing= chooses another way"
        )
    return table, search


def _best_view(sample: Sample, search: Search, show: Show | None) -> dict[str, Any]:
    """Return the options of `read_table` under which measurements are nearest to linear.

    The flexible families will not do. They tell directions by shapes, as hidden causes can too.
    """
    data = sample.data
    if not (data.continuous and data._is_open):
        return {}
    said = data._table.numbers
    if said.continuous is not None or said.bins_by_name:
        return {}
    if _core.suited_score(sample.all_rows({})._codes) != "flexible":
        return {}
    bins = {}
    for name in data.continuous:
        numbers = data._table.measurements[name].numbers
        _, ties = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        if ties.max(initial=0) > _HEAVY_TIE * ties.sum():
            bins[str(name)] = option_table.DEFAULT_BINS
    options = search.options(effort=_EFFORT_OF_TRIAL, chains=1)

    def score(view: Mapping[str, Any]) -> float:
        return _core.learn(sample.training(sample.all_rows(view))._codes, options, show).score

    binned = {"bins": bins} if bins else {}
    return max(({"numeric": model, **binned} for model in ("gaussian", "copula")), key=score)
