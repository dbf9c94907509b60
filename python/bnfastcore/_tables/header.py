"""Finds the header among a file's first rows, and refuses what only looks like one."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile

from bnfastcore._base.errors import InputError, brief, listed, warn
from bnfastcore._schema import Name, as_number, numerals, spelling
from bnfastcore._tables import dates, markers
from bnfastcore._tables.options import Layout

# The header is judged by so many columns and rows. A larger table adds time, not evidence.
_COLUMNS_EXAMINED = 200
ROWS_EXAMINED = 120
_NO_VALUE = frozenset(("", *markers.ANYWHERE))


class MisfitError(InputError):
    """Rows that do not split into the table's columns."""


@dataclass
class Record:
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass
class Header:
    # "" for a column without a name.
    names: list[Name]
    lines_above_data: int
    # Fields of a data row; they can differ from the header's by empty ones at the end, or by
    # R's row names at the start.
    width: int


def find(records: list[Record], layout: Layout, source: str) -> Header:
    """``records`` are the file's first, from ``skip_rows`` on."""
    records = list(dropwhile(lambda record: not record.filled, records))
    if not records:
        raise InputError(f"{source} has no rows")
    if layout.header is None and not layout.skip_rows:
        records = _below_title(records, source)
    first = records[0]
    if layout.header is False:
        if layout.skip_after_header:
            raise InputError("skip_after_header needs a header; use skip_rows")
        return Header(list(range(len(first.cells))), first.first_line - 1, len(first.cells))

    below = layout.skip_after_header
    skipped = records[: 1 + (_rows_of_qualtrics(records, source) if below is None else below)]
    rows = [record for record in records[len(skipped) :] if record.filled]
    if not rows:
        raise InputError(
            f"{source} has a header but no rows; if line {first.first_line} is data, "
            "pass header=False"
        )
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if _has_row_names(first, rows):
        warn(
            f"{source}: the header is one name short, as R writes it, so the first field of each "
            "row was left out as its row name"
        )
        return Header(list(first.cells), skipped[-1].last_line, width)
    if any(first.cells[width:]) or any(any(row.cells[len(first.cells) :]) for row in rows):
        width = len(first.cells)
        ragged = next(row for row in rows if len(row.cells) != width)
        raise MisfitError(
            f"{source}, line {ragged.first_line}: {len(ragged.cells)} fields, "
            f"but line {first.first_line} has {width}; "
            "if that line is not the header, pass skip_rows=; or is sep= wrong?"
        )
    names = [unicodedata.normalize("NFC", name) for name in (first.cells + [""] * width)[:width]]
    # Files that were joined have the header again, though not in every few rows.
    others = [row for row in rows if row.cells != first.cells]
    rows = others if 10 * len(others) >= 9 * len(rows) and width > 1 else rows
    whole_rows = [row.cells[:_COLUMNS_EXAMINED] for row in rows if len(row.cells) == width]
    columns = [
        [cell for cell in column if cell not in _NO_VALUE]
        for column in zip(*whole_rows, strict=True)
    ]
    if layout.header is None and not _are_known(names, layout.known_names):
        _refuse_data_as_header(names, columns, f"{source}, line {first.first_line}")
    if below is None and whole_rows:
        _refuse_second_header(whole_rows[0], columns, f"{source}, line {rows[0].first_line}")
    return Header(list(names), skipped[-1].last_line, width)


def _rows_of_qualtrics(records: list[Record], source: str) -> int:
    """Under the names it writes the questions, and then a row of codes."""
    for count, record in enumerate(records[1:3], 1):
        if any(cell.startswith('{"ImportId"') for cell in record.cells):
            warn(f"{source}: left out the rows that Qualtrics writes under the header")
            return count
    return 0


def _has_row_names(first: Record, rows: list[Record]) -> bool:
    if {len(row.cells) for row in rows} != {len(first.cells) + 1} or not all(first.cells):
        return False
    leads = [row.cells[0] for row in rows]
    # A lone cell above two columns is more often a title.
    if len(first.cells) == 1 and not all(map(str.isdecimal, leads)):
        return False
    return len(set(leads)) == len(rows) > 1 and any(row.cells[-1] for row in rows)


def _are_known(names: list[str], known: tuple[Name, ...]) -> bool:
    """Numbers prove nothing, since a row may have them too."""
    words = {spelling.as_heading(name) for name in known if not _is_numeric(str(name))}
    shared = words.intersection(map(spelling.as_heading, names)) if words else words
    return 2 * len(shared) > min(len(names), len(known)) > 0


def _below_title(records: list[Record], source: str) -> list[Record]:
    """Pass over lone cells above a table of three or more columns; they cannot be its header."""
    rest = list(dropwhile(lambda record: record.filled <= 1, records))
    if len(rest) in (0, len(records)) or rest[0].filled < 3:
        return records
    title = next(filter(None, records[0].cells))
    warn(
        f"{source}: took line {rest[0].first_line} as the header, below the title {brief(title)}; "
        "skip_rows= says otherwise"
    )
    return rest


def _is_numeric(cell: str) -> bool:
    """A date such as 1.2.2020 is no name either, but "inf" may well be one."""
    readings = (as_number(cell, mark) for mark in numerals.DECIMAL_MARKS)
    is_number = any(number is not None and math.isfinite(number) for number in readings)
    return (
        is_number or dates.looks_like(cell) or re.fullmatch(r"[$€£]?[\d.,]*\d%?", cell) is not None
    )


def _refuse_data_as_header(names: list[str], columns: list[list[str]], where: str) -> None:
    pairs = [(name, column) for name, column in zip(names, columns, strict=False) if column]
    unnamed = [place for place, (name, _) in enumerate(pairs) if not name and place > 0]
    named = [(name, column) for name, column in pairs if name]
    recurring = [name for name, column in named if name in column]
    like_data = [
        name
        for name, column in named
        if name in column
        or name in _NO_VALUE
        or ("@" in name.strip("@") and "@" in column[0])
        or (_is_numeric(name) and all(map(_is_numeric, column)))
    ]
    # Frames without names are saved under 0, 1, 2, ...
    numbers = [name for name in names if name]
    is_numbered = len(numbers) > 1 and any(
        numbers == [str(start + place) for place in range(len(numbers))] for start in (0, 1)
    )
    # A word above numbers can be no value of its column. Above much repeated labels it hardly can.
    over_numbers = sum(
        not _is_numeric(name) and all(map(_is_numeric, cells)) for name, cells in named
    )
    over_labels = sum(
        name not in like_data and 8 * len(set(cells)) <= len(cells) for name, cells in named
    )
    is_vouched = 2 * len(like_data) <= len(named) and (
        over_labels >= len(like_data) or (over_numbers and 2 * len(like_data) < len(named))
    )
    if named and (len(recurring) == len(named) if is_numbered else not is_vouched):
        raise InputError(
            f"{where} looks like data, not names ({listed(like_data, 4)}); "
            "pass header=False if there is no header, or header=True if this is it"
        )
    if unnamed:
        raise InputError(
            f"{where} has no name for column {unnamed[0] + 1}; "
            "pass skip_rows= if the header is further down, "
            "or header=True if this is it"
        )


def _refuse_second_header(row: list[str], columns: list[list[str]], where: str) -> None:
    """Refuse questions, units or a rule under the header."""
    odd = []
    for cell, column in zip(row, columns, strict=True):
        # Up to two more such rows may follow.
        rest = column[3:]
        if cell in _NO_VALUE or _is_numeric(cell) or cell in rest or len(rest) < 2:
            continue
        if all(map(_is_numeric, rest)):
            odd += [cell] * (re.search(markers.AMONG_NUMBERS, cell) is None)
        elif 2 * len(set(rest)) <= len(rest):
            is_sentence = " " in cell and len(cell) > max(map(len, rest))
            odd += [cell] * (is_sentence or re.search(r"\?|^[(\[]|^:?--", cell) is not None)
    filled = sum(cell not in _NO_VALUE for cell in row)
    has_question = any(cell.endswith("?") for cell in odd)
    if 2 * len(odd) >= filled and len(odd) + has_question > 1:
        raise InputError(
            f"{where} is unlike the rows below it ({listed(odd, 3)}); pass skip_after_header= with "
            "the number of rows that are part of the header, or 0 if this is data"
        )
