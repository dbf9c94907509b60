"""The names of variables, and the labels of their states."""

from __future__ import annotations

import numbers
from typing import Any, TypeAlias

import numpy as np

Name: TypeAlias = str | int
# A string, number, boolean, date, time, duration or bytes; None for the state of a missing value.
Label: TypeAlias = Any

DEFAULT_MISSING = ("NA", "N/A", "NaN", "?")


def as_name(value: object) -> Name:
    """Whole numbers stay numbers, as in frames; anything else becomes text."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, tuple):  # of a MultiIndex, whose parts may be NumPy's numbers
        return str(tuple(part.item() if isinstance(part, np.number) else part for part in value))
    return str(value)


def spelled(label: Label) -> str:
    """Return a label as files and pictures show it."""
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    return "(missing)" if label is None else str(label)
