"""What a column's distinct values mean: missing, a number, or a label."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._schema import Variable, as_number, as_shown, numerals, spelled
from bnfastcore._tables import arrays
from bnfastcore._tables.markers import ANYWHERE

_FIRST_VALUES = 8


@dataclass
class Cells:
    """Everything here is by distinct value."""

    # Text is trimmed.
    values: Any
    is_missing: NDArray[np.bool_]
    # The markers of missing values that occur, the empty cell aside.
    markers_found: list[str]
    # NaN for what is no number.
    numbers: NDArray[np.float64]
    # The decimal mark that the text proves, if any.
    mark: str | None = None
    # A value such as 1,234 or 1.234, where the column reads as well with either mark.
    ambiguous: str | None = None
    # Whether 1.250 would then be out of place, beside 950.
    seems_grouped: bool = False

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.values.type))

    @property
    def is_numeric(self) -> bool:
        return not (np.isnan(self.numbers) & ~self.is_missing).any()

    def has(self, pattern: str) -> bool:
        return bool(_matches(self.values, pattern)[~self.is_missing].any())


def interpret(
    values: Any,
    markers: tuple[str, ...],
    decimal: str | None,
    stored: Mapping[str, float],
    source_type: str | None = None,
) -> Cells:
    """``stored`` has the values that the source held as numbers, which are not parsed again."""
    kind = values.type
    may_be_missing = values.null_count or pa.types.is_floating(kind)
    is_missing = (
        arrays.flags(values.is_null(nan_is_null=True))
        if may_be_missing
        else np.zeros(len(values), bool)
    )
    cells = Cells(values, is_missing, [], np.full(len(values), np.nan))
    if pa.types.is_string(kind):
        if stored:
            cells.numbers = np.array([stored.get(text, np.nan) for text in values.to_pylist()])
        _interpret_text(cells, markers, decimal)
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind):
        cells.numbers = arrays.numbers(values)
    elif not set(markers) <= set(ANYWHERE) or pa.types.is_binary(kind):
        judge, labels = Variable("", missing_values=markers), values.to_pylist()
        is_marker = np.fromiter(map(judge.means_missing, labels), bool, len(labels))
        cells.markers_found = list(filter(None, map(spelled, compress(labels, is_marker))))
        cells.is_missing = is_missing | is_marker
    for marker in markers:
        if marker in ANYWHERE or (number := as_number(marker)) is None:
            continue
        if (
            is_marker := (cells.numbers == as_shown(number, source_type)) & ~cells.is_missing
        ).any():
            cells.is_missing = cells.is_missing | is_marker
            cells.markers_found.append(marker)
    return cells


def _interpret_text(cells: Cells, markers: tuple[str, ...], decimal: str | None) -> None:
    # A quote that follows padding is not seen as one by the parser.
    unquoted = (
        pc.replace_substring_regex(cells.values, r'^\s+"(.*)"\s*$', r"\1")
        if _has(cells.values, '"')
        else cells.values
    )
    text = cells.values = pc.utf8_trim_whitespace(unquoted)
    is_marker = arrays.flags(pc.is_in(text, arrays.of_texts(markers)))
    cells.is_missing = cells.is_missing | is_marker | arrays.equal(text, "")

    if (
        arrays.flags(pc.utf8_is_decimal(text))[~cells.is_missing].all()
        and pc.all(pc.string_is_ascii(text)).as_py()
    ):
        is_plain = ~(_matches(text, numerals.CODE) | cells.is_missing)
        cells.numbers[is_plain] = _parsed(arrays.chosen(text, is_plain))
    else:
        _read_numbers(cells, decimal)
        # Among numbers, "na" can only be the marker NA.
        stray = np.isnan(cells.numbers) & ~cells.is_missing
        if stray.any() and not np.isnan(cells.numbers).all():
            lowered = arrays.of_texts(map(str.lower, markers))
            if arrays.flags(pc.is_in(pc.utf8_lower(arrays.chosen(text, stray)), lowered)).all():
                is_marker = is_marker | stray
                cells.is_missing |= stray
    cells.markers_found = arrays.chosen(text, is_marker).unique().to_pylist()


def _parsed(text: Any) -> NDArray[np.float64]:
    return arrays.numbers(text.cast(pa.float64()))


def _matches(text: Any, pattern: str) -> NDArray[np.bool_]:
    return arrays.flags(pc.match_substring_regex(text, pattern))


def _has(text: Any, part: str) -> bool:
    return bool(pc.any(pc.match_substring(text, part)).as_py())


def _shows_decimal_point(text: Any, unread: NDArray[np.bool_]) -> bool:
    """Whether one of the first values has a point that cannot be a thousands separator."""
    first = arrays.chosen(text, np.flatnonzero(unread)[:_FIRST_VALUES]).to_pylist()
    return any("." in value and as_number(value, ",") is None for value in first)


def _read_numbers(cells: Cells, decimal: str | None) -> None:
    """This is `as_number` for a whole column, with the decimal mark that fits most of it."""
    text, unread = cells.values, ~cells.is_missing & np.isnan(cells.numbers)
    has_point = decimal != "," and _shows_decimal_point(text, unread)
    if has_point and _matches(text, numerals.PLAIN)[unread].all():
        cells.numbers[unread] = _parsed(arrays.chosen(text, unread))
        cells.mark = None if decimal else "."
        return
    candidates = unread & ~_matches(text, numerals.CODE)
    fits = {
        mark: _matches(text, numerals.pattern(mark)) & candidates
        for mark in ([decimal] if decimal else numerals.DECIMAL_MARKS)
    }
    mark = max(fits, key=lambda mark: fits[mark].sum())
    numbers = arrays.chosen(text, fits[mark])
    marked = numbers.filter(pc.match_substring_regex(numbers, "[.,]"))
    if len(marked) and not decimal and 2 * len(numbers) > unread.sum():
        if (fits["."] == fits[","]).all():
            cells.ambiguous = marked[0].as_py()
        else:
            cells.mark = mark
    plain = pc.replace_substring_regex(numbers, numerals.ornaments(mark), "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), numerals.MINUS, "-")
    cells.numbers[fits[mark]] = _parsed(plain)
    if cells.ambiguous:
        largest = np.abs(cells.numbers[fits[mark]]).argmax()
        cells.seems_grouped = re.fullmatch(r"\D?\d{3}", numbers[largest].as_py()) is not None
