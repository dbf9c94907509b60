"""Rows that are no observations: totals, notes, copies of the header, and covariances."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._base.errors import InputError, brief, counted, warn
from bnfastcore._schema import as_number
from bnfastcore._tables import arrays
from bnfastcore._tables.cells import interpret
from bnfastcore._tables.raw import Distinct, RawTable

_TOTAL = (
    r"(?i)^\W*(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt"
    r"|合計|合计|总计|итого)([\s:(].{0,30})?$"
)
# These are also ordinary answers, so the row's numbers must bear them out.
_SUMMARY = r"(?i)^(mean|average|avg|median|overall|all|min|minimum|max|maximum)\b.{0,20}$"
_NOTE = r"(?i)^([*#†©]|\(?\d\) |\(\d+ rows?\b|(source|quelle|notes?)\b)|\w: "
_SPACES_OF_A_SENTENCE = 3
# A table may end in several totals and notes.
_LAST_ROWS = 10
# With fewer terms, a number may be their sum by chance.
_FEWEST_TERMS = 8
# Labels stand at the left of a row of totals, and a few of its sums are proof enough.
_COLUMNS_EXAMINED = 30


def has_mark_of_note(text: str) -> bool:
    return re.search(_NOTE, text) is not None or text.count(" ") >= _SPACES_OF_A_SENTENCE


def without_summaries(table: RawTable, skip_footer: int | None) -> RawTable:
    """``skip_footer`` says how many of the last rows are such, in place of the rules."""
    dropped = np.zeros(table.rows, bool)
    if skip_footer is not None and skip_footer >= max(1, table.rows):
        raise InputError(f"skip_footer={skip_footer} leaves none of the {table.rows:,} rows")
    dropped[table.rows - (skip_footer or 0) :] = True
    if len(copies := _copies_of_header(table)):
        dropped[copies] = True
        warn(f"left out {counted(len(copies), 'repetition')} of the header")
    if skip_footer is None and table.rows > 2:
        for row, what in _Summaries(table, dropped).found():
            dropped[row] = True
            warn(f"left out row {row + 1:,}, {what}; skip_footer=0 keeps every row")
    return table.without(dropped) if dropped.any() else table


def refuse_matrix(table: RawTable) -> None:
    """A matrix of covariances or correlations is square, and symmetric or a triangle."""
    if table.rows < 3 or len(table.columns) - table.rows not in (0, 1):  # it may have row names
        return
    columns = table.columns[-table.rows :]
    corner = [_number(columns[column][row].as_py()) for row, column in ((0, 1), (1, 0))]
    if None in corner or corner[0] == corner[1]:
        matrix = np.array([_numbers(column) for column in columns])
        has_fractions = (np.abs(matrix - matrix.round()) > 0).any()
        if has_fractions and (np.diag(matrix) > 0).all() and not (matrix > matrix.T).any():
            raise InputError("the table is a covariance matrix, and learning needs the rows")


def _numbers(column: Any) -> NDArray[np.float64]:
    distinct = Distinct.of("", column)
    numbers = interpret(distinct.values, (), None, {}).numbers
    return np.asarray(np.append(numbers, np.nan)[distinct.indices])


def _is_text(column: Any) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return str(kind) in ("string", "large_string")


def _copies_of_header(table: RawTable) -> NDArray[np.intp]:
    named = [pair for pair in zip(table.names, table.columns, strict=True) if pair[0] != ""]
    rows = np.arange(0)
    if len(named) < 2 or not all(_is_text(column) for _, column in named):
        return rows
    for place, (name, column) in enumerate(named):
        cells = (arrays.chosen(column, rows) if place else column).cast(pa.string())
        found = np.flatnonzero(arrays.equal(pc.utf8_trim(cells, " \ufeff"), str(name)))
        if not len(rows := rows[found] if place else found):
            break
    # Columns such as "smoker" and "cancer" may have their own names as common values.
    return rows if 10 * len(rows) <= max(10, table.rows) else rows[:0]


class _Summaries:
    def __init__(self, table: RawTable, dropped: NDArray[np.bool_]) -> None:
        self._table, self._dropped = table, dropped
        self._columns = [
            column
            for column in table.columns[:_COLUMNS_EXAMINED]
            if _is_text(column) or _is_number(column)
        ]

    def found(self) -> Iterator[tuple[int, str]]:
        """Yield each row's number and what it is, from the end of the table."""
        end, totals = self._table.rows, []
        while end > max(2, self._table.rows - _LAST_ROWS):
            cells = self._cells(end - 1)
            if note := self._note(end - 1, cells):
                yield end - 1, f"the note {brief(note)}"
            elif any(_has(cell, _TOTAL) or _has(cell, _SUMMARY) for cell in cells):
                totals.append(end - 1)
            else:
                break
            end -= 1
        # Statistical offices put the total first.
        totals += [0] * any(_has(cell, _TOTAL) for cell in self._cells(0))
        totals += self._subtotals(totals, end)
        body = ~self._dropped
        body[[*totals, *range(end, len(body))]] = False
        for row in sorted(totals):
            if self._is_summary(row, body):
                label = next(cell for cell in self._cells(row) if isinstance(cell, str) and cell)
                yield row, f"the totals {brief(label)}"
        body[end - 1] = False
        if not totals and self._is_bare_sum(end - 1, body):
            yield end - 1, "which is the sum of those above it"

    def _cells(self, row: int) -> list[Any]:
        cells = [column[row].as_py() for column in self._columns]
        return [cell.strip() if isinstance(cell, str) else cell for cell in cells]

    def _note(self, row: int, cells: list[Any]) -> str | None:
        if len(cells) < 2 or not isinstance(cells[0], str) or not all(map(_is_blank, cells[1:])):
            return None
        above = self._columns[0][: max(1, row - _LAST_ROWS)].cast(pa.string()).unique()
        longest = pc.max(pc.utf8_length(above)).as_py() or 0
        is_long = " " in cells[0] and len(cells[0]) > 2 * longest
        is_marked = _has(cells[0], _NOTE) and not pc.match_substring_regex(above, _NOTE).true_count
        return cells[0] if is_long or is_marked else None

    def _subtotals(self, totals: list[int], end: int) -> list[int]:
        """They are looked for only in a table that also has a total."""
        rows: set[int] = set()
        for column in filter(_is_text, self._columns) if totals else ():
            is_total = pc.match_substring_regex(column[:end].cast(pa.string()), _TOTAL)
            rows.update(np.flatnonzero(arrays.flags(is_total)))
        return sorted(map(int, rows - set(totals)))

    def _is_summary(self, row: int, body: NDArray[np.bool_]) -> bool:
        cells = self._cells(row)
        # A subtotal sums the rows since the one before it.
        block = body.copy()
        block[row:] = block[: max(np.flatnonzero(~body[:row]), default=0)] = False
        if any(self._matches(row, rows, _STATISTICS) for rows in (body, block) if rows.sum() > 1):
            return True
        # Otherwise its word must be new to the column, and the only one in the row.
        words = [place for place, cell in enumerate(cells) if _is_word(cell)]
        if len(words) != 1 or not _has(label := cells[words[0]], _TOTAL):
            return False
        column = self._columns[words[0]].cast(pa.string())
        return bool(arrays.equal(pc.utf8_trim_whitespace(column), label).sum() == 1)

    def _is_bare_sum(self, row: int, body: NDArray[np.bool_]) -> bool:
        """A glance at the first rows spares nearly every table the sums."""
        cells = self._cells(row)
        numbers = [(place, _number(cell)) for place, cell in enumerate(cells)]
        filled = [(place, number) for place, number in numbers if number is not None]
        if row < _FEWEST_TERMS or not filled or any(map(_is_word, cells)):
            return False
        for place, number in filled:
            first = [
                _number(cell) or 0 for cell in self._columns[place][:_FEWEST_TERMS].to_pylist()
            ]
            if abs(number) < abs(sum(first)) * (1 - 1e-9) or number in first:
                return False
        return self._matches(row, body, (np.sum,)) == len(filled)

    def _matches(self, row: int, rows: NDArray[np.bool_], statistics: tuple[Any, ...]) -> int:
        """Count the columns in which the row has one statistic of these rows, if most have."""
        matches, filled = np.zeros(len(statistics), int), 0
        for column in self._columns:
            numbers = _numbers(column)
            terms = numbers[rows & np.isfinite(numbers)]
            if np.isfinite(numbers[row]) and len(terms) > 1:
                # It may be rounded, to as many decimals as it shows.
                decimals = len(f"{numbers[row]:.10g}".partition(".")[2])
                slack = 0.51 * 10.0**-decimals + 1e-4 * abs(numbers[row]) * (decimals > 0)
                matches += [
                    abs(statistic(terms) - numbers[row]) < slack for statistic in statistics
                ]
                filled += 1
        has_label = sum(map(_is_word, self._cells(row))) > 1
        # In a row with ordinary labels, only a sum is beyond chance.
        best = int(matches[0] if has_label else matches.max())
        return best if 2 * best > filled else 0


_STATISTICS = (np.sum, np.mean, np.median, np.min, np.max)


def _is_number(column: Any) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def _is_blank(cell: object) -> bool:
    return cell is None or cell == "" or cell != cell


def _number(cell: object) -> float | None:
    readings = (as_number(cell, mark) for mark in ".,")
    return next((number for number in readings if number is not None), None)


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and re.search(r"[^\W\d_]", cell) is not None and cell != "NA"


def _has(cell: object, pattern: str) -> bool:
    return isinstance(cell, str) and re.search(pattern, cell) is not None
