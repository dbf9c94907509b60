"""Recognises what people and programs write for "no value"."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._schema import DEFAULT_MISSING

# What spreadsheets, databases and statistical programs write, in any column.
ANYWHERE = (
    *DEFAULT_MISSING,
    *("#N/A", "#N/A N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("n/a", "N/a", "n.a.", "N.A.", "nan", "<NA>", "NaT", "\\N", ".", "./.", ".|."),
)
# What can only be a marker among numbers or dates. A dash or "none" may be a zero.
AMONG_NUMBERS = r"(?i)^(n\.?/?a\.?|-?nan|null|missing|unknown|\.[a-z.]|\?+)$"

# Where these are the other labels, NA is North America.
_REGIONS = frozenset(("EU", "EMEA", "APAC", "APJ", "LATAM", "ASIA", "MENA", "MEA", "ANZ", "ROW"))
_CONTINENTS = frozenset(("AF", "AN", "AS", "OC", "SA"))
# Surveys and instruments write nines.
_NINES = r"-[789]|-?9+[6789]"
# How far beyond the other numbers a marker lies, in widths of their range.
_SURELY_FAR, _PERHAPS_FAR = 2, 0.5
# Past this ratio of its upper half to its lower, a column has such gaps by itself.
_LONG_TAIL = 3
# A code for no answer is among the few least or greatest numbers.
_ENDS = 4
_OUTLIERS = (-8, -7, 96, 97, 98, 99)


def is_region(labels: Collection[str]) -> bool | None:
    """Whether NA beside these labels is a place. None if it may be, as among codes of countries."""
    if not labels or not all(re.fullmatch("[A-Z]{2,5}", label) for label in labels):
        return False
    if _REGIONS.intersection(labels) or len(_CONTINENTS.intersection(labels)) > 1:
        return True
    is_genetic = set("".join(labels)) <= set("ABCGT")
    return None if len(labels) > 1 and set(map(len, labels)) == {2} and not is_genetic else False


def is_nines(number: float) -> bool:
    return re.fullmatch(_NINES, f"{number:.15g}") is not None


def among(
    numbers: NDArray[np.float64], uses: NDArray[Any], *, are_codes: bool
) -> tuple[list[float], list[float]]:
    """Of distinct finite numbers in order, return the sure markers and the doubtful ones."""
    ends = {*range(min(_ENDS, len(numbers))), *range(max(0, len(numbers) - _ENDS), len(numbers))}
    nines = sorted(place for place in ends if is_nines(numbers[place]))
    if not nines or len(others := np.delete(numbers, nines)) < 2:
        return [], []
    low, median, high = others[0], np.median(others), others[-1]
    sure, doubtful = [], []
    for number, count in zip(numbers[nines].tolist(), uses[nines], strict=True):
        near, far = (high, low) if number > median else (low, high)
        tail = max(1, abs(near - median) / abs(far - median))
        gap = max(number - high, low - number) / (high - low) / tail
        # Once, such a number may be any outlier.
        if count == 1 and number in _OUTLIERS:
            continue
        if number < 0 <= low:
            sure.append(number)
        elif are_codes:
            # Among prices such as 5, 10 and 99, or in a third of the rows, it is a state.
            is_scale = high - low < 2 * len(others) and 3 * count < uses.sum()
            sure += [number] * bool(gap > _SURELY_FAR and (is_scale or abs(number) > 100 * high))
        elif gap > _SURELY_FAR:
            sure.append(number)
        elif gap > _PERHAPS_FAR and tail < _LONG_TAIL and count > 1:
            doubtful.append(number)
    return sure, doubtful
