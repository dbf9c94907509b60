"""A sheet of an Excel or OpenDocument workbook. Its numbers are never parsed from text."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, engine_errors, listed, require, warn
from bnfastcore._tables import header
from bnfastcore._tables.blanks import without_blanks
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import RawTable

# Workbooks hold every number as a float, which is exact for whole numbers up to this.
_LARGEST_WHOLE = 2**53


def read(path: Path, layout: Layout) -> RawTable:
    rows = _sheet(path, layout.sheet)
    with engine_errors(prefix=f"{path}: "):
        _core.check_shape(1, max(map(len, rows), default=1) or 1)
    head = rows[layout.skip_rows :][: header.ROWS_EXAMINED + layout.skip_after_header]
    records = [
        header.Record(line, line, [str(_plain(cell)).strip() for cell in row])
        for line, row in enumerate(head, layout.skip_rows + 1)
    ]
    found = header.find(records, layout, str(path))
    table = RawTable(found.names, [], is_text=True, has_lists=True)
    columns = zip(*rows[found.lines_above_data :], strict=True)
    for name, cells in zip(found.names, columns, strict=True):
        column, table.stored_numbers[name] = _column(cells)
        table.columns.append(column)
    return without_blanks(table, str(path))


def _sheet(path: Path, wanted: str | int | None) -> list[list[Any]]:
    """Return rows of equal length, in which an empty cell is an empty string."""
    calamine = require("python_calamine", "reading workbooks", "excel")
    try:
        with calamine.CalamineWorkbook.from_path(str(path)) as book:
            names = book.sheet_names
            sheet = 0 if wanted is None else wanted
            if sheet not in names and str(sheet) not in map(str, range(len(names))):
                raise InputError(f"{path} has no sheet {brief(sheet)}; it has {listed(names)}")
            name = sheet if sheet in names else names[int(sheet)]
            rows: list[list[Any]] = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if wanted is None and len(names) > 1:
        warn(f"read the first of the sheets {listed(names)}; sheet= chooses another")
    return rows


def _plain(cell: object) -> object:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= _LARGEST_WHOLE
    return int(cell) if isinstance(cell, float) and is_whole else cell


def _column(cells: Sequence[object]) -> tuple[Any, dict[str, float]]:
    """Return a column of numbers or truth values; or else of text, with the numbers among it."""
    values: list[Any] = [None if cell == "" else _plain(cell) for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds == {bool}:
        return pa.array(values), {}
    numbers = {str(it): float(it) for it in values if type(it) in (int, float)}
    return pa.array(["" if it is None else str(it) for it in values]), numbers
