"""Single values from NumPy, pandas and Arrow, as the Python values that labels are."""

from __future__ import annotations

import datetime
import decimal
import numbers
import re
from typing import Any

import numpy as np

NARROW_FLOATS = ("float16", "float32")
# The seconds in the unit of each kind of time, as a measurement. An instant counts from 1970.
TIME_UNITS = {"date": 86_400, "timestamp": 86_400, "time": 1, "duration": 1}

_CLOCK = r"(\d{1,9}):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?"
_INSTANT = rf"(\d{{4}}-\d\d-\d\d)(?:[T ]{_CLOCK} ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
_DURATION = rf"(?:(-?\d{{1,8}}) days?,? ?\+?)?(?:{_CLOCK})?"


def plain(value: Any) -> Any:
    """Return None for any library's missing value. Times are cut to microseconds."""
    if hasattr(value, "as_py"):
        value = value.as_py()
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, decimal.Decimal):
        return None if value.is_nan() else value
    if isinstance(value, numbers.Complex) and value != value:
        return None
    if isinstance(value, np.floating):
        return as_shown(float(value), value.dtype.name)
    return value.item() if isinstance(value, np.generic) else value


def as_shown(number: float, source_type: str | None) -> float:
    """Return the number that a narrow float stands for: 0.1, and not 0.10000000149."""
    if source_type not in NARROW_FLOATS or number.is_integer():
        return number
    with np.errstate(over="ignore"):
        narrow = np.dtype(source_type).type(number)
    return float(str(narrow)) if float(narrow) == number else number


def as_time(value: object) -> datetime.datetime | datetime.timedelta | None:
    """Return the instant, or the duration or time of day, that a value is or spells.

    A date is its midnight. The spellings are ISO 8601's, and those of Python's and pandas'
    durations.
    """
    if isinstance(value, datetime.timedelta):
        return datetime.timedelta(value.days, value.seconds, value.microseconds)
    text = str(value).strip()
    try:
        if instant := re.fullmatch(_INSTANT, text):
            day, *clock, zone = instant.groups()
            moment = datetime.datetime.fromisoformat(day) + _duration(None, *clock)
            return moment.replace(tzinfo=_zone(zone)) if zone else moment
        if text and (duration := re.fullmatch(_DURATION, text)):
            return _duration(*duration.groups())
    except (ValueError, OverflowError):
        pass
    return None


def is_time(source_type: str | None) -> bool:
    """A timestamp's zone follows its kind, after a space."""
    return (source_type or "").partition(" ")[0] in TIME_UNITS


def time_as_number(value: object, source_type: str | None) -> float | None:
    """Return an instant as days since 1970, and a duration or a time of day as seconds."""
    time, unit = as_time(value), TIME_UNITS[str(source_type).partition(" ")[0]]
    if isinstance(time, datetime.datetime) and unit > 1:
        return time.replace(tzinfo=time.tzinfo or datetime.timezone.utc).timestamp() / unit
    return time.total_seconds() if isinstance(time, datetime.timedelta) and unit == 1 else None


def _duration(*parts: str | None) -> datetime.timedelta:
    days, hours, minutes, seconds = (int(part or 0) for part in parts[:-1])
    microseconds = int((parts[-1] or "").ljust(6, "0")[:6])
    return datetime.timedelta(days, seconds, microseconds, minutes=minutes, hours=hours)


def _zone(text: str) -> datetime.timezone:
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    offset = datetime.timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return datetime.timezone(-offset if text.startswith("-") else offset)
