"""A request to learn from rows in time order, as one to learn from their lagged table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, brief, counted, engine_errors, listed, warn
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Show
from bnfastcore._dynamic import DynamicNetwork
from bnfastcore._learning import goals, run
from bnfastcore._learning.folds import Sample
from bnfastcore._learning.held_out import HeldOut, Losses, judged
from bnfastcore._learning.reading import suited
from bnfastcore._model.dynamic_net import DynamicNet
from bnfastcore._schema import Name, Variables
from bnfastcore._tables import series
from bnfastcore._tables.column import unobserved
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import with_missing_rule
from bnfastcore._tables.series import Series

# Time directs most arcs of linear series, so further search changes their graph no more.
_EFFORT_FOR_LINES = 0.2


@dataclass(frozen=True)
class Lagged:
    slices: _core.Slices
    sample: Sample
    # Those of `learn`, with the order of time among the constraints.
    options: dict[str, Any]


def read(data: object, options: Mapping[str, Any]) -> Series:
    if "lags" not in options:
        raise InputError(f"{next(iter(option_table.within(Stage.TIME, options)))}= needs lags=")
    found = series.read(data, options)
    return replace(found, data=suited(found.data, options))


def lagged(rows: Series, options: Mapping[str, Any], *, is_judged: bool = False) -> Lagged:
    whole, rule = rows.data, options.get("missing", "em")
    if rule in ("state", "error"):  # a state for missing values must be there at every lag
        rows = replace(rows, data=with_missing_rule(whole, rule))
    statics = whole._variables.indices(options.get("static", ()))
    with engine_errors(whole.variables):
        slices = _core.Slices.find(
            rows.data._codes,
            rows.steps,
            options["lags"],
            statics,
            options.get("detrend", True),
            options.get("threads"),
        )
    table = Sample(view := rows.lagged(slices), rule).training(view)
    if table.rows < view.rows and not is_judged:
        warn(
            f"dropped {view.rows - table.rows:,} of {counted(view.rows, 'step')} for missing "
            f"values of {listed(whole.missing)} in them or their lags"
        )
    table._recipe, table._left_out = whole._recipe, whole._left_out
    rest = option_table.within(~(Stage.READ & ~Stage.THREADS) | Stage.TARGET, options)
    rest |= _constraints(table, whole._variables, slices, options)
    return Lagged(slices, *goals.requested_of(table, rest, is_judged=is_judged))


def _constraints(
    table: Dataset, variables: Variables, slices: _core.Slices, options: Mapping[str, Any]
) -> dict[str, Any]:
    names, changing = table.variables, set(slices.changing)

    def pairs(option: str, lags_of_pair: Iterable[int]) -> Iterator[tuple[Name, Name]]:
        for arc in map(checks.one_or_many, checks.items(options.get(option, ()), option)):
            if len(arc) not in (2, 3):
                raise InputError(
                    f"{option} must have (cause, lag, effect) or (cause, effect), not {brief(arc)}"
                )
            if len(arc) == 3:
                lag = checks.whole(arc[1], f"a lag in {option}")
                yield names[slices.column(variables.index(arc[0]), lag)], arc[2]
            elif (cause := variables.find(arc[0])) in changing:
                columns = (slices.column(cause, lag) for lag in lags_of_pair)
                yield from ((names[column], arc[1]) for column in columns)
            else:
                yield arc[0], arc[1]

    with engine_errors(names):
        required = list(pairs("required", [0]))
        forbidden = list(pairs("forbidden", range(slices.lags + 1)))
        roots, backwards = slices.order_of_time(table._codes)
    roots += variables.indices(options.get("roots", ()))
    return {
        "required": required,
        "forbidden": forbidden + [(names[parent], names[child]) for parent, child in backwards],
        "roots": [names[root] for root in roots],
    }


def learned(rows: Series, request: Lagged, show: Show | None) -> DynamicNetwork:
    table, search = goals.planned(request.sample, request.options, show)
    is_linear = len(table.continuous) == len(table.variables) and search.scoring.name != "flexible"
    if is_linear and not request.options.keys() & {"effort", "time_limit", "method", "treewidth"}:
        search.values["effort"] = _EFFORT_FOR_LINES
    try:
        net = run.searched(table, search, show)
    except run.Interrupted as stop:
        raise run.Interrupted(
            DynamicNetwork(DynamicNet(stop.network._net, request.slices, rows.clock))
        ) from None
    return DynamicNetwork(DynamicNet(net, request.slices, rows.clock))


def forward_folds(rows: Series, folds: int, lags: int) -> list[tuple[int, int]]:
    """Cut time into one more stretch than folds. Return the last step before each, and in it."""
    usable = np.sort(rows.steps[rows.steps >= rows.steps.min() + lags])
    places = np.arange(1, folds + 2) * len(usable) // (folds + 1) - 1
    ends = usable[places].tolist() if len(usable) > folds else []
    if len(set(ends)) <= folds:
        raise InputError(
            f"there are too few steps for {folds} folds, each after all that it learns from"
        )
    return list(pairwise(ends))


def forward_fold(
    options: Mapping[str, Any], rows: Series, ends: tuple[int, int], show: Show | None
) -> tuple[DynamicNetwork, Losses]:
    """Bins, scales and baselines too see nothing of the steps that are held out."""
    counts = rows.data._counts() * (rows.steps <= ends[0])
    rule = options.get("missing", "em")
    rows = replace(rows, data=Sample(rows.data, rule, counts).all_rows({}))
    request = lagged(rows.until(ends[0]), options, is_judged=True)
    network = learned(rows, request, show)
    net, threads = network._dynamic.net, options.get("threads")
    net.forget_data()
    later = rows.until(ends[1]).lagged(request.slices, after=ends[0])
    target = rows.data._variables.index(options["target"]) if "target" in options else None
    if not (counts := judged(later, later._counts(), target)).any():
        raise InputError(
            "a fold has no row to judge; such a row has any target, and no intervention"
        )

    def losses(table: Dataset) -> Losses:
        return HeldOut(Sample(table, rule), table, counts, target).losses(net, threads)

    if target is not None:
        return network, losses(later)
    # A step is judged given its past, which the network does not claim to predict.
    columns = later._codes.columns()
    for index in request.slices.changing:
        columns[index] = unobserved(later._variables[index], later.rows)
    past, whole = Dataset(later._variables, later._codes.with_columns(columns)), losses(later)
    return network, replace(whole, values=whole.values - losses(past).values)
