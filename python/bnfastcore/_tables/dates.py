"""Dates and times, as people spell them and as the numbers of a measurement."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name
from bnfastcore._schema.scalars import TIME_UNITS
from bnfastcore._tables import arrays

_DAY = TIME_UNITS["date"]
_CLOCK = (
    r"(?P<hours>\d{1,3}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])?"
)
_ZONE = r" ?(?:Z|UTC|GMT)?(?:(?P<east>[+-]\d\d?):?(?P<and_minutes>\d\d)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?[-/]\d\d?[-/]\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -]?{_MONTH}[ ,-]*(?:\d\d)?\d\d"
    rf"|{_MONTH}[ -]\d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_INSTANT = rf"^(?P<date>{_DATE})(?:,?[T ]{_CLOCK}{_ZONE})?$"
_YEAR_AND_MONTH = r"^(\d{4}-(?:0\d|1[012]))$"
# A date's parts, with spaces between them, and their formats with the day and the month first.
_FORMATS = (
    (r"^\d{4} ", "%Y %m %d", "%Y %m %d"),
    (r"^\d\d? \d+ \d{4}$", "%d %m %Y", "%m %d %Y"),
    (r"^\d\d? \d+ \d\d$", "%d %m %y", "%m %d %y"),
    (r"^\d+ \D+ \d{4}$", "%d %b %Y", "%d %b %Y"),
    (r"^\d+ \D+ \d\d$", "%d %b %y", "%d %b %y"),
    (r"^\D", "%b %d %Y", "%b %d %Y"),
)

# The kind of time of a column of numbers such as 20240113.
IN_DIGITS = "date in digits"

_Floats = NDArray[np.float64]


def looks_like(text: str) -> bool:
    """A glance at one value, which spares most columns the rest."""
    return any(re.match(form, text) for form in (_INSTANT, f"{_CLOCK}$", _YEAR_AND_MONTH))


def parsed(name: Name, text: Any, day_first: bool | None) -> tuple[_Floats, str]:
    """Return the number of each text, or NaN, and the kind of time that they are.

    Raises `AmbiguousDatesError` if they read as well with the day first as with the month.
    """
    parts = pc.extract_regex(pc.replace_substring_regex(text, _YEAR_AND_MONTH, r"\1-01"), _INSTANT)
    if parts.null_count == len(parts):
        parts = pc.extract_regex(text, f"^{_CLOCK}$")
        seconds = np.where(parts.is_null(), np.nan, _seconds(parts))
        return seconds, "duration" if (seconds >= _DAY).any() else "time"
    dates = pc.struct_field(parts, "date")
    by_day, by_month = _days(dates, 0), _days(dates, 1)
    # With points between its numbers, a date has its day first.
    by_month = np.where(_matches(dates, r"^\d\d?\."), by_day, by_month)
    if day_first is None:
        day_first = _is_day_first(name, text, by_day, by_month)
    east = _numbers(parts, "east")
    offset = 3600 * east + 60 * np.copysign(_numbers(parts, "and_minutes"), east)
    seconds = _seconds(parts) - offset
    days = (by_day if day_first else by_month) + seconds / _DAY
    return days, "timestamp" if seconds.any() else "date"


class AmbiguousDatesError(InputError):
    """Dates that are in order under neither reading alone."""


def _is_day_first(name: Name, text: Any, by_day: _Floats, by_month: _Floats) -> bool:
    only_by_day = np.isnan(by_month) & ~np.isnan(by_day)
    only_by_month = np.isnan(by_day) & ~np.isnan(by_month)
    if only_by_day.any() and only_by_month.any():
        first, second = (text[int(rows.argmax())].as_py() for rows in (only_by_day, only_by_month))
        raise InputError(
            f"column {brief(name)} has {brief(first)}, with the day first, and {brief(second)}, "
            "with the month first; write its dates in one way"
        )
    differs = np.abs(by_day - by_month) > 0
    if differs.any() and not (only_by_day | only_by_month).any():
        raise AmbiguousDatesError(
            f"column {brief(name)} has the date {brief(text[int(differs.argmax())].as_py())}, "
            "which may have the day or the month first; pass day_first=True or day_first=False"
        )
    return bool(only_by_day.any())


def _matches(text: Any, pattern: str) -> NDArray[np.bool_]:
    return arrays.flags(pc.match_substring_regex(text, pattern))


def _days(dates: Any, order: int) -> _Floats:
    words = pc.replace_substring_regex(dates, r"(\d)(?:st|nd|rd|th)\b", r"\1")
    words = pc.replace_substring_regex(words, r"([A-Za-z]{3})[A-Za-z]*", r" \1 ")
    words = pc.utf8_trim_whitespace(pc.replace_substring_regex(words, r"[-/., ]+", " "))
    days = np.full(len(dates), np.nan)
    for shape, *formats in _FORMATS:
        if (rows := _matches(words, shape)).any():
            spelled, form = words.filter(rows), formats[order]
            found = pc.strptime(spelled, form, "s", error_is_null=True)
            # Arrow would take the 30th of February for a day of March.
            day = pc.list_element(pc.split_pattern(spelled, " "), form.split().index("%d"))
            found = pc.if_else(pc.equal(pc.day(found), day.cast(pa.int64())), found, None)
            days[rows] = found.cast(pa.int64()).to_numpy(zero_copy_only=False) / _DAY
    return days


def _numbers(parts: Any, part: str) -> _Floats:
    text = pc.replace_substring_regex(pc.struct_field(parts, part).fill_null(""), r"^$", "0")
    return np.asarray(pc.utf8_ltrim(text, "+").cast(pa.float64()).to_numpy())


def _seconds(parts: Any) -> _Floats:
    hours, half = _numbers(parts, "hours"), pc.struct_field(parts, "half")
    hours = np.where(_matches(half, "."), hours % 12 + 12 * _matches(half, "[Pp]"), hours)
    return np.asarray(3600 * hours + 60 * _numbers(parts, "minutes") + _numbers(parts, "seconds"))


def from_digits(numbers: _Floats) -> _Floats | None:
    """Return the days that numbers such as 20240113 stand for, if all of them do."""
    if not len(numbers) or not 1900_00_00 < numbers.min() <= numbers.max() < 2100_00_00:
        return None
    text = pa.array(numbers.astype(np.int64)).cast(pa.string())
    days = _days(pc.replace_substring_regex(text, r"(....)(..)(..)", r"\1 \2 \3"), 0)
    return None if np.isnan(days).any() or (numbers % 1).any() else days


def stored(values: Any) -> tuple[_Floats, str]:
    """As `parsed`, for an array of one of Arrow's types of time."""
    kind = values.type
    if pa.types.is_date(kind):
        name, values = "date", values.cast(pa.timestamp("us"))
    elif pa.types.is_timestamp(kind):
        name = f"timestamp {kind.tz or ''}".strip()
    else:
        name = "time" if pa.types.is_time(kind) else "duration"
    counts = values.cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    per_second = 1e9 if values.type.unit == "ns" else 1e6
    return counts / per_second / TIME_UNITS[name.partition(" ")[0]], name


def from_numbers(numbers: _Floats, source_type: str) -> Any:
    """Undo `stored`. What is out of the type's range takes its nearest value."""
    kind, _, zone = source_type.partition(" ")
    # Python's dates run from the year 1 to 9999.
    low, high = {"time": (0, _DAY - 1e-6), "duration": (-9e12, 9e12)}.get(kind, (-719162, 2932896))
    numbers = numbers.clip(low, high) * (1 if kind == "date" else 1e6 * TIME_UNITS[kind])
    counts = pa.array(numbers.round(), from_pandas=True).cast(pa.int64(), safe=False)
    if kind == "date":
        days = counts.cast(pa.int32()).cast(pa.date32())
        return pc.strftime(days, "%Y%m%d").cast(pa.int64()) if source_type == IN_DIGITS else days
    types = {"time": pa.time64("us"), "duration": pa.duration("us")}
    return counts.cast(types.get(kind) or pa.timestamp("us", zone or None))


def in_iso(name: Name, text: Any, day_first: bool | None) -> list[str] | None:
    """Return the ISO spelling of each of these dates, or None if some are no dates."""
    if not re.match(_INSTANT, text[0].as_py()) or not _matches(text, _INSTANT).all():
        return None
    if _matches(text, r"^\d{4}-\d\d-\d\d$").all():
        return None
    numbers, kind = parsed(name, text, day_first)
    is_iso = _matches(text, r"^\d{4}-\d\d-\d\d").all() and len(set(numbers)) == len(numbers)
    if is_iso or np.isnan(numbers).any():
        return None
    spellings = from_numbers(numbers, kind).cast(pa.string())
    return list(pc.replace_substring_regex(spellings, r"\.\d{5}[019]$", "").to_pylist())


def have_one_spelling(text: Any) -> bool:
    """Whether equal dates are sure to be equal texts, whichever comes first of day and month."""
    shapes = pc.replace_substring_regex(text, r"\b0*(\d)", r"\1")
    signs = pc.replace_substring_regex(text, r"\d{4}", "Y")
    signs = pc.replace_substring_regex(signs, r"\d", "")
    return len(shapes.unique()) == len(text.unique()) and len(signs.unique()) == 1
