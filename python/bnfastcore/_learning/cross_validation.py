"""How well a way of learning predicts rows that it has not seen."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning import notices, run
from bnfastcore._network import Network
from bnfastcore._schema import Name

if TYPE_CHECKING:
    from bnfastcore._learning.folds import Counts, Sample
    from bnfastcore._learning.held_out import Losses

_MOST_FOLDS = 1000
# A job for `workers.run`, its table and its tasks.
_Plan: TypeAlias = tuple[Callable[..., tuple[Any, "Losses"]], object, Sequence[object]]


@dataclass(frozen=True, kw_only=True)
class CrossValidation:
    """The result of `cross_validate`.

    Attributes
    ----------
    measure
        "negative log-likelihood" of a row; or for a target, "log loss" or "squared error".
    loss, standard_error
        Its mean over all held-out rows, and how far other such rows might move that.
    accuracy
        For a discrete target, the share of rows in which its most probable state was right.
    losses, networks
        Each fold's mean, and the network that was learned without that fold.
    """

    measure: str
    loss: float
    standard_error: float
    accuracy: float | None
    losses: tuple[float, ...] = field(repr=False)
    networks: tuple[Any, ...] = field(repr=False)


def cross_validate(
    data: object,
    *,
    folds: int = 5,
    target: Name | None = None,
    executor: object = None,
    missing: str | Mapping[Any, str] | None = None,
    progress: Progress = None,
    **learn_options: Any,
) -> CrossValidation:
    """Learn without each fold of the rows in turn, and measure how well that fold is predicted.

    A raw table's bins and scales are fitted inside each fold, and a goal chooses there too.

    Parameters
    ----------
    target
        The variable to predict from the others. Without one, whole rows are.
    executor
        A ``concurrent.futures`` executor or a Dask client. Each fold then has ``threads`` threads,
        by default one.
    learn_options
        Those of `learn` and `read_table`. A time limit or an effort is for each fold. ``seed``
        also deals the folds, which keep ``groups`` whole. With ``lags`` they are those of
        `learn_dynamic`, and each fold is a stretch of time that is predicted from those before it.

    Examples
    --------
    >>> cross_validate("examples/lawn.csv", target="rain").accuracy > 0.9
    True
    """
    # Importing executors and pyarrow is slow, so they wait until they are needed.
    from concurrent.futures import ThreadPoolExecutor

    from bnfastcore._learning import workers
    from bnfastcore._learning.held_out import Losses

    folds = checks.whole(folds, "folds", 2, _MOST_FOLDS)
    given = learn_options | {"target": target, "missing": missing}
    options = option_table.checked("cross_validate", Stage.DYNAMIC, given)
    if executor is not None:
        options.setdefault("threads", 1)
    plan = _in_time_order if option_table.within(Stage.TIME, options) else _at_random
    job, table, tasks = plan(data, options, folds)
    with ExitStack() as stack:
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(1))
        show = stack.enter_context(showing(progress))
        results = workers.run(executor, job, table, tasks, show, "folds")
    networks, by_fold = zip(*results, strict=True)
    steps = (getattr(network, "transition", network) for network in networks)
    notices.announce_limits(network.report.stop_reason for network in steps)
    losses = Losses.joined(list(by_fold))
    for_target = "squared error" if losses.hits is None else "log loss"
    return CrossValidation(
        measure="negative log-likelihood" if target is None else for_target,
        loss=losses.mean(),
        standard_error=losses.standard_error(),
        accuracy=None if losses.hits is None else losses.mean(losses.hits),
        losses=tuple(fold.mean() for fold in by_fold),
        networks=networks,
    )


def _in_time_order(data: object, options: dict[str, Any], folds: int) -> _Plan:
    from bnfastcore._learning import lags

    rows = lags.read(data, options)
    return (
        partial(lags.forward_fold, options),
        rows,
        lags.forward_folds(rows, folds, options["lags"]),
    )


def _at_random(data: object, options: dict[str, Any], folds: int) -> _Plan:
    from bnfastcore._learning import goals
    from bnfastcore._learning.held_out import judged

    target = options.get("target")
    sample, options = goals.requested(data, options, is_judged=True)
    sample.table({})  # for the notice of any rows that are dropped
    whole = sample.whole
    index = None if target is None else whole._variables.index(target)
    tasks = [
        (fold.counts, judged(whole, held_out, index))
        for fold, held_out in sample.folds(folds, index, options.get("seed", 0))
    ]
    if not all(held_out.any() for _, held_out in tasks):
        raise InputError(
            f"too few rows can be held out for {folds} folds; such a row has any target, and no "
            "intervention, and no group is in two folds"
        )
    return partial(_fold, options, index), sample, tasks


def _fold(
    options: dict[str, Any],
    target: int | None,
    whole: Sample,
    task: tuple[Counts | None, Counts],
    show: Show | None,
) -> tuple[Network, Losses]:
    from bnfastcore._learning import goals
    from bnfastcore._learning.held_out import HeldOut

    sample = replace(whole, counts=task[0])
    table, search = goals.planned(sample, options, show)
    net = run.searched(table, search, show)
    held_out = HeldOut(sample, sample.all_rows(search.view), task[1], target)
    net.forget_data()  # or the result would hold a copy of the table for each fold
    return Network(net), held_out.losses(net, search.values["threads"])
