"""A table whose rows have a time, and its lagged view."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors, warn
from bnfastcore._base.option import Stage
from bnfastcore._base.options import within
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._schema.clock import Clock
from bnfastcore._tables import build, groups, times
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.options import Values, group
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.read import as_dataset
from bnfastcore._tables.summary_rows import without_summaries


@dataclass(frozen=True)
class Series:
    data: Dataset
    steps: times.Steps
    # None where each group's rows simply follow each other.
    clock: Clock | None

    def until(self, step: int) -> Series:
        rows = np.flatnonzero(self.steps <= step)
        with engine_errors(self.data.variables):
            data = Dataset(self.data._variables, self.data._codes.take(rows))
        return replace(self, data=data, steps=self.steps[rows])

    def lagged(self, slices: _core.Slices, after: int | None = None) -> Dataset:
        """Return the steps later than ``after``, each beside the steps before it."""
        with engine_errors(self.data.variables):
            codes = slices.table(self.data._codes, self.steps, after)

        def variable(slot: tuple[int, int, bool], column: _core.Column) -> Variable:
            index, step, is_baseline = slot
            own = self.data._variables[index]
            if is_baseline:
                return Variable(f"baseline of {own.name}", tuple(range(column.states)))
            return replace(own, name=lagged_name(own.name, -step), scale=column.scale)

        return Dataset(Variables(map(variable, slices.slots(), codes.columns())), codes)


def lagged_name(name: Name, lag: int) -> Name:
    return f"{name}[t-{lag}]" if lag else name


def read(source: object, options: Mapping[str, Any]) -> Series:
    """Read a table to learn from, by the checked options of `learn_dynamic`."""
    if isinstance(source, Dataset):
        if "time" in options:
            raise InputError(
                "time= does not apply to a Dataset; pass the table that it was read from"
            )
        data, clock = as_dataset(source, options), None
    else:
        table = without_summaries(build.raw_table(source, options), options.get("skip_footer"))
        table = table.named_as(())
        steps, clock = _timed(table, options)
        reading = within(Stage.READ, options) | {"skip_footer": 0}
        if clock:
            found = Variables(map(Variable, table.names))
            excluded = found.indices(reading.get("exclude", ()))
            reading["exclude"] = [*(found.names[place] for place in excluded), clock.column]
        data = build.dataset(table, reading, checks.one_or_many(options.get("static", ())))
    if clock:
        return Series(data, steps, clock)
    if "groups" not in data._recipe and (name := next(iter(data._repeating), None)) is not None:
        raise InputError(
            f"the values of {brief(name)} repeat; if it tells series apart, name it in groups=, "
            "so that no lag crosses from one to the next; if not, pass groups=False"
        )
    return Series(data, times.positions(data._codes.groups(), data.rows), None)


def _timed(table: RawTable, options: Mapping[str, Any]) -> tuple[times.Steps, Clock | None]:
    """Without ``time``, a table's one column of dates is taken for it, if it can be."""
    found, values = Variables(map(Variable, table.names)), group(Values, options)
    named = options.get("groups", False)
    of_rows = np.empty(0, np.uint32)
    if named is not False:
        of_rows = groups.numbered(table, found.index(named))
    if "time" in options:
        return times.read(table, found.index(options["time"]), values, of_rows)
    spoken_for = {
        found.names[place]
        for option in ("exclude", "static", "columns")
        for place in found.indices(options.get(option, ()))
    }
    dated = [name for name in times.dated_columns(table) if name not in spoken_for]
    if len(dated) == 1:
        with suppress(InputError):
            steps, clock = times.read(table, found.index(dated[0]), values, of_rows)
            if steps.any():
                warn(f"took {brief(dated[0])} for the time; time= says so without this notice")
                return steps, clock
    return np.empty(0, np.int64), None
