"""What may be no data in a column: an ID, a marker of a missing value, or a total."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from bnfastcore._schema import Label, Name, as_number
from bnfastcore._tables.cells import Cells
from bnfastcore._tables.raw import Distinct

# With fewer distinct values than this, a column is too small to call an ID.
_FEWEST_IDS = 20
_ID_NAME = r"(?:\b|_)(?i:id)$|[a-z](?:ID|Id)$|^(?i:id)(?:\b|_)"
# Measurements of so many digits seldom all have the same number of them.
_SMALLEST_LONG_ID = 10**6

# What spreadsheets, databases and statistical programs write for no value.
_MARKER = r"#[A-Z/0]+[!?]?|\.[a-z]?|\\N|<NA>|NaT|nan|n/a|[Nn]\.[Aa]\.?"
# What is suspect only among numeric codes. A question is part of the header.
_SIGNS = r"[\W_]+"
_WORDS = r"\D*[^\d?]"
# What surveys use for no answer.
_NINES = r"-[789]|-?9+[6789]"

_TOTAL = (
    r"(?i)(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|mean|average"
    r"|overall|合計|合计|总计|итого)\b.{0,20}"
)
# A table may end in a total, a mean and a note.
LAST_ROWS = 3
# With fewer terms, a number may be their sum by chance.
_FEWEST_TERMS = 8


def is_identifier(name: Name, cells: Cells, numbers: NDArray[np.float64], rows: int) -> bool:
    """``numbers`` are the distinct ones, sorted."""
    count = int((~cells.is_missing).sum())
    if count < _FEWEST_IDS or 2 * count <= rows:
        return False
    if not cells.is_numeric:
        return True
    if not np.isfinite(numbers).all() or (numbers != np.round(numbers)).any():
        return False
    if re.search(_ID_NAME, str(name)):
        return True
    low, high = int(numbers[0]), int(numbers[-1])
    steps = np.diff(cells.numbers[~cells.is_missing])  # these are in the order of the rows
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    if low >= _SMALLEST_LONG_ID and len(str(low)) == len(str(high)):
        return 10 * count > 9 * rows
    return count == rows and (high - low < 2 * rows or is_ordered)


def markers(name: Name, labels: list[Label], rows: int) -> list[Label]:
    """Return the labels that look as if they meant "no value"."""
    if isinstance(labels[0], str):
        codes = sum(as_number(it) is not None for it in labels)
        patterns = [_MARKER]
        if codes and 2 * codes >= len(labels):
            patterns.append(_SIGNS)
        if 2 * codes > len(labels) and rows > 2 * len(labels):
            patterns.append(_WORDS)
        # The column's name is a repeated header, which has a notice of its own.
        return [it for it in labels if re.fullmatch("|".join(patterns), it) and it != str(name)]
    if type(labels[0]) not in (int, float):
        return []
    nines = [it for it in labels if re.fullmatch(_NINES, str(it).removesuffix(".0"))]
    others = set(labels).difference(nines)
    if len(others) < 2:
        return []
    low, high = min(others), max(others)
    return [it for it in nines if it < 0 <= low or abs(it) > 3 * max(high, -low)]


def total(cells: Cells, distinct: Distinct) -> Label:
    """Return a cell of the last rows that names a total, or is the sum of those above it."""
    indices = distinct.indices
    for row in range(max(_FEWEST_TERMS, len(indices) - LAST_ROWS), len(indices)):
        index = indices[row]
        if index == len(cells.values) or cells.is_missing[index]:
            continue
        value, number = cells.values[index].as_py(), cells.numbers[index]
        if isinstance(value, str) and re.fullmatch(_TOTAL, value) and (indices == index).sum() == 1:
            return value
        if len(cells.values) > _FEWEST_TERMS and 0 < number == np.nanmax(cells.numbers) < np.inf:
            terms = np.append(np.where(cells.is_missing, 0, cells.numbers), 0)[indices[:row]]
            with np.errstate(all="ignore"):
                is_sum = abs(np.nansum(terms) / number - 1) < 1e-4
            if is_sum and (terms > 1e-3 * number / row).sum() >= _FEWEST_TERMS:
                return value
    return None
