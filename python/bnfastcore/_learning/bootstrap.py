"""Networks learned from resampled rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, InputTypeError, engine_errors, listed, warn
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning import notices
from bnfastcore._learning.options import Search
from bnfastcore._learning.strengths import ArcStrengths
from bnfastcore._model.graph import Graph
from bnfastcore._tables.dataset import Dataset, row_counts

# Resampling moves a network far more than the rest of a search would. A replicate that starts from
# the whole table's network needs the least.
_WARM_EFFORT = 0.07
_COLD_EFFORT = 0.5
_DEFAULT_CHAINS = 4
_MOST_REPLICATES = 1_000_000
# The share of the observations that a bootstrap sample holds.
_SHARE = 1 - math.exp(-1)

_Outcome = TypeVar("_Outcome")


def bootstrap(
    data: object,
    *,
    replicates: int = 200,
    executor: object = None,
    missing: str | Mapping[Any, str] | None = None,
    progress: Progress = None,
    **learn_options: Any,
) -> ArcStrengths:
    """Learn from many resamples of the rows, to see how sure each arc is (Friedman et al. 1999).

    Each replicate runs on one thread and is seeded by the seed and its index. So without a time
    limit, a seed gives the same strengths on any executor and any number of threads, with one
    kind of processor.

    Parameters
    ----------
    executor
        A ``concurrent.futures`` executor or a Dask client. Without one, ``threads`` replicates
        run at a time.
    learn_options
        Those of `learn` and `read_table`. A time limit or an effort is for each replicate. Without
        either, each is a short search from the whole table's network. A goal chooses once, on the
        whole table.
        With ``groups``, whole groups are drawn. With ``lags`` they are those of `learn_dynamic`,
        blocks of steps are drawn, and a variable's past has a name such as "x[t-1]".

    Examples
    --------
    >>> bootstrap("examples/lawn.csv", replicates=20).strength("rain", "grass")
    1.0
    """
    from bnfastcore._learning import goals, lags

    indices = checked_replicates(replicates)
    options = option_table.checked("bootstrap", Stage.DYNAMIC, learn_options | {"missing": missing})
    if "target" in options and options.get("binning") != "supervised":
        raise InputError("the bootstrap is about the whole graph, so target= does not apply")
    limit = options.get("time_limit")
    if option_table.within(Stage.TIME, options):
        lagged = lags.lagged(lags.read(data, options), options)
        table, search = goals.planned(lagged.sample, lagged.options, None)
    else:
        table, search = goals.planned(*goals.requested(data, options), None)
    if limit is not None:  # a goal's trials take none of a replicate's time
        search.values["time_limit"] = limit
    if table._codes.has_missing:
        warn(
            f"structural EM fills the missing values in {listed(table.missing)}; "
            "missing= chooses another way"
        )
    with showing(progress) as show, engine_errors(table.variables):
        job = partial(_replicate, _for_replicates(search, table._codes, show))
        found = replicated(job, table, search, indices, executor, show)
    notices.announce_limits(reason for _, _, reason in found)
    graphs = (Graph(table._variables, parents, order) for parents, order, _ in found)
    return ArcStrengths(Dataset(table._variables, table._codes), search, graphs)


def checked_replicates(replicates: object) -> range:
    return range(checks.whole(replicates, "replicates", 1, _MOST_REPLICATES))


def replicated(
    job: Callable[[_core.Dataset, int, Show | None], _Outcome],
    table: Dataset,
    search: Search,
    indices: range,
    executor: object,
    show: Show | None,
) -> list[_Outcome]:
    """Return the job's outcome for each index."""
    # Executors import logging, which is slow, so they wait until they are needed.
    from concurrent.futures import ThreadPoolExecutor

    from bnfastcore._learning import workers

    if executor is not None and search.values["threads"] not in (None, 1):
        raise InputTypeError("give threads or an executor, not both: a replicate has one thread")
    with ExitStack() as stack:
        if executor is None:
            threads = _core.thread_count(search.values["threads"])
            executor = stack.enter_context(ThreadPoolExecutor(threads))
        return workers.run(executor, job, table._codes, indices, show, "replicates")


def _for_replicates(search: Search, table: _core.Dataset, show: Show | None) -> Search:
    """Return the search that each replicate runs. A time limit or an effort keeps them cold."""
    values = search.values
    if values["time_limit"] is not None:
        return search
    defaults: dict[str, Any] = {"effort": _COLD_EFFORT, "chains": _DEFAULT_CHAINS}
    is_open = values["effort"] is None and values["start"] is None
    # The papers' methods build on no start.
    if is_open and values["method"] in ("auto", "anneal"):
        whole = _core.learn(table, search.options(), show)
        defaults |= {"start": whole.parents, "start_order": whole.elimination_order}
        # Where a proof was quick, the effort must leave room for the replicates' own.
        defaults["effort"] = None if whole.report.method == "exact" else _WARM_EFFORT
    unset = {name: value for name, value in defaults.items() if values.get(name) is None}
    return replace(search, values=values | unset)


def _replicate(
    search: Search, table: _core.Dataset, index: int, show: Show | None
) -> tuple[list[list[int]], list[int], str]:
    """Return the parents, their elimination order, and why the search stopped."""
    result = _core.learn(*drawn(search, table, index), show)
    return result.parents, result.elimination_order, result.report.stop_reason


def drawn(search: Search, table: _core.Dataset, index: int) -> tuple[_core.Dataset, _core.Options]:
    """Return a replicate's rows, and the options of its search."""
    seeds = np.random.SeedSequence([search.values["seed"], index]).generate_state(2, np.uint64)
    for_rows, for_search = seeds.tolist()
    options = search.options(seed=for_search, threads=1)
    draw = _subsample if search.scoring.name in _core.SUBSAMPLED_SCORES else _core.Dataset.resample
    return draw(table, for_rows), options


def _subsample(table: _core.Dataset, seed: int, /) -> _core.Dataset:
    random = np.random.default_rng(seed)
    if len(groups := table.units()):
        counts = row_counts(table) * (random.random(groups.max() + 1) < _SHARE)[groups]
    else:
        counts = random.binomial(row_counts(table), _SHARE).astype(np.uint32)
    return table.with_counts(counts) if counts.any() else table
