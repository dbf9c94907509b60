"""A column of times, as whole steps."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name
from bnfastcore._schema.clock import Clock
from bnfastcore._tables import arrays, dates
from bnfastcore._tables.column import ColumnReader
from bnfastcore._tables.options import Values
from bnfastcore._tables.raw import RawTable

Steps: TypeAlias = NDArray[np.int64]
_Floats: TypeAlias = NDArray[np.float64]

# An interval under so many times the shortest is one step, as months of all lengths are.
_ONE_STEP = 1.5
# Where fewer of the intervals are one step, the times are not evenly spaced.
_EVEN_SHARE = 0.25
# So many days without a weekend are working days.
_FEWEST_WEEKDAYS = 15
_MOST_STEPS = 1e12
_QUARTER = r"^(?P<year>\d{4})[- ]?[Qq](?P<quarter>[1-4])$"


def dated_columns(table: RawTable) -> list[Name]:
    """Return the columns that seem to hold dates, by their type or their first cell."""

    def is_dated(column: pa.Array) -> bool:
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            return False
        if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
            return True
        return isinstance(first := column[0].as_py(), str) and dates.looks_like(first)

    return [
        name for name, column in zip(table.names, table.columns, strict=True) if is_dated(column)
    ]


def positions(groups: NDArray[np.uint32], rows: int) -> Steps:
    """Return each row's place in its group."""
    if not len(groups):
        return np.arange(rows, dtype=np.int64)
    order, places = np.argsort(groups, kind="stable"), np.empty(rows, np.int64)
    places[order] = np.arange(rows) - np.searchsorted(groups[order], groups[order])
    return places


def read(
    table: RawTable,
    place: int,
    values: Values,
    groups: NDArray[np.uint32],
    clock: Clock | None = None,
) -> tuple[Steps, Clock]:
    """Return each row's step. Unless a clock is given, a step is the shortest interval."""
    name = table.names[place]
    numbers, are_days = _numbers(table, place, values)
    if clock.skips_weekends if clock else are_days and _are_weekdays(numbers):
        numbers, skips_weekends = _weekdays(numbers), True
    else:
        skips_weekends = False
    groups = groups if len(groups) else np.zeros(len(numbers), np.uint32)
    order = np.lexsort((numbers, groups))
    follows = np.append(False, np.diff(groups[order]) == 0)
    intervals = np.append(0, np.diff(numbers[order])) * follows
    clock = clock or Clock(
        column=name,
        origin=float(numbers.min()),
        step=_step(name, intervals, order),
        skips_weekends=skips_weekends,
    )
    # Each interval is rounded alone, so that a clock's jitter does not add up.
    starts = np.round((numbers[order] - clock.origin) / clock.step)
    if not np.abs(starts).max() < _MOST_STEPS:
        raise InputError(f"the times in {brief(name)} span over {_MOST_STEPS:.0e} steps")
    passed = np.cumsum(np.round(intervals / clock.step))
    first = np.maximum.accumulate(np.arange(len(order)) * ~follows)
    steps = np.empty(len(order), np.int64)
    steps[order] = starts[first] + passed - passed[first]
    return steps, clock


def _numbers(table: RawTable, place: int, values: Values) -> tuple[_Floats, bool]:
    """Also return whether they count days. Ordered categories count by their order."""
    reader = ColumnReader(table, place, values, is_measured=True)
    cells = reader.cells
    if reader.strays() and reader.is_ordered:
        cells.numbers = np.arange(len(cells.values), dtype=np.float64)
    elif reader.strays() and cells.is_text:
        parts = pc.extract_regex(cells.values, _QUARTER)
        if not parts.null_count:
            year, quarter = (arrays.numbers(part.cast(pa.float64())) for part in parts.flatten())
            cells.numbers = 4 * year + quarter
    numbers = reader.numbers()
    if len(faults := np.flatnonzero(~np.isfinite(numbers))):
        value = table.columns[place][int(faults[0])].as_py()
        raise InputError(
            f"column {brief(reader.name)} has {brief(value)} in row {faults[0] + 1}, but a time "
            "must be a number, a date or one of ordered categories"
        )
    return numbers, str(reader.source_type).startswith(("date", "timestamp"))


def _are_weekdays(days: _Floats) -> bool:
    distinct = np.unique(days)
    if len(distinct) < _FEWEST_WEEKDAYS or round(np.diff(distinct).min()) != 1:
        return False
    return bool(np.is_busday(np.floor(distinct).astype("M8[D]")).all())


def _weekdays(days: _Floats) -> _Floats:
    return np.busday_count("1970-01-01", np.floor(days).astype("M8[D]")).astype(np.float64)


def _step(name: Name, intervals: _Floats, order: NDArray[np.intp]) -> float:
    positive = intervals[intervals > 0]
    if not len(positive):
        return 1.0
    single = positive[positive < _ONE_STEP * positive.min()]
    if len(single) < _EVEN_SHARE * len(positive):
        place = int(np.flatnonzero(intervals == positive.min())[0])
        raise InputError(
            f"the times in {brief(name)} are not evenly spaced: rows {order[place - 1] + 1} and "
            f"{order[place] + 1} are far closer than most. Round them to whole steps; or leave "
            "the column out with exclude=, so that each row is one step"
        )
    return float(single.mean())
