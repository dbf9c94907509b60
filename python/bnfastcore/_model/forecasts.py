"""A dynamic network's forecast, as a table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, counted, engine_errors, warn
from bnfastcore._base.option import Stage
from bnfastcore._model.dynamic_net import DynamicNet
from bnfastcore._model.inference import Sampling
from bnfastcore._schema import Name, Variable, Variables, spelled
from bnfastcore._tables import arrays, build, frames, output, times
from bnfastcore._tables.options import Values, group
from bnfastcore._tables.summary_rows import without_summaries

_FEWEST_FOR_LEVEL = 8


def forecast(
    dynamic: DynamicNet,
    history: object,
    steps: int,
    level: float,
    sampling: Sampling,
    reading: Mapping[str, Any],
) -> Any:
    options = option_table.checked("forecast", Stage.LAYOUT | Stage.CELLS, reading)
    table = build.raw_table(history, options, dynamic.variables)
    table = without_summaries(table, options.get("skip_footer"))
    found = Variables(map(Variable, table.variable_names()))
    grouping = dynamic.net.recipe.get("groups", False)
    group_place = None if grouping is False else found.find(grouping)
    options |= {} if group_place is None else {"groups": grouping}
    codes = build.conformed(table, dynamic.variables, "error", options)._codes
    groups, clock, when = codes.groups(), dynamic.clock, np.empty(0, np.int64)
    if clock and (place := found.find(clock.column)) is not None:
        when, _ = times.read(table, place, group(Values, options), groups, clock)
    elif any(len(own.levels) > 1 or own.frequencies for own in dynamic.slices.baselines):
        _announce_end(dynamic, times.positions(groups, codes.rows))
    longest = np.bincount(groups).max() if len(groups) else codes.rows
    if dynamic.has_levels and longest < _FEWEST_FOR_LEVEL:
        raise InputError(
            f"each group has its own level, which {counted(longest, 'step')} cannot tell; "
            f"give a history of at least {_FEWEST_FOR_LEVEL}, and best all of it"
        )

    levels = [(1 - level) / 2, (1 + level) / 2]
    with engine_errors(dynamic.variables.names):
        by_variable, error = dynamic.engine.forecast(
            codes, steps, when, levels, sampling.samples, sampling.seed
        )
    if error and not sampling.samples:
        warn(
            f"the forecast is by sampling, with standard errors of up to {error:.2g}; "
            "samples= draws more"
        )

    first_rows = (
        np.sort(np.unique(groups, return_index=True)[1]) if len(groups) else np.zeros(1, int)
    )
    columns: list[tuple[Name, Any]] = []
    if group_place is not None:
        labels = output.as_written(table, table.columns[group_place])
        columns.append((grouping, arrays.chosen(labels, first_rows.repeat(steps))))
    step = "step" if dynamic.variables.find("step") is None and grouping != "step" else "step ahead"
    columns.append((step, arrays.of(np.tile(np.arange(1, steps + 1), len(first_rows)))))
    for index, numbers in zip(dynamic.slices.changing, by_variable, strict=True):
        columns += _columns(dynamic.variables[index], numbers.reshape(len(first_rows) * steps, -1))
    kind = frames.kind_of(history)
    names, values = zip(*columns, strict=True)
    return output.table_of_kind("arrow" if kind == "numpy" else kind, names, values)


def _announce_end(dynamic: DynamicNet, positions: times.Steps) -> None:
    if positions.max() < dynamic.slices.last_time:
        warn(
            "the history has no times, so for trends and seasons it was taken to end where the "
            "table that was learned from did; with time=, a history may end anywhere"
        )


def _columns(variable: Variable, numbers: NDArray[np.float64]) -> Iterator[tuple[Name, Any]]:
    name = variable.name
    if variable.is_continuous:
        mean, sd, low, high = np.ascontiguousarray(numbers.T)
        yield name, output.measured(variable, mean, whole=False)
        yield f"{name} sd", arrays.of(sd)
        yield f"{name} low", output.measured(variable, low, whole=False)
        yield f"{name} high", output.measured(variable, high, whole=False)
        return
    yield name, output.labelled(variable, numbers.argmax(axis=1))
    for label, shares in zip(variable.labels, numbers.T, strict=True):
        yield f"{name}={spelled(label)}", arrays.of(shares)
