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
_ROWS_OF_A_COVER = 15


def read(path: Path, layout: Layout) -> RawTable:
    rows, merged = _sheet(path, layout.sheet)
    with engine_errors(prefix=f"{path}: "):
        _core.check_shape(1, max(map(len, rows), default=1) or 1)
    head = rows[layout.skip_rows :][: header.ROWS_EXAMINED + (layout.skip_after_header or 0)]
    records = [
        header.Record(line, line, [str(_plain(cell)).strip() for cell in row])
        for line, row in enumerate(head, layout.skip_rows + 1)
    ]
    found = header.find(records, layout, str(path))
    for (top, left), (bottom, right) in merged:
        # A note may span the table's width, and is no value of each column.
        if top >= found.lines_above_data and (top < bottom or right - left + 1 < found.width):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    table = RawTable(found.names, [], is_text=True)
    columns = zip(*rows[found.lines_above_data :], strict=True)
    for name, cells in zip(found.names, columns, strict=True):
        column, table.stored_numbers[name] = _column(cells)
        table.columns.append(column)
    return without_blanks(table)


def _sheet(path: Path, wanted: str | int | None) -> tuple[list[list[Any]], list[Any]]:
    """Return rows of equal length, with "" for an empty cell, and the corners of merged cells."""
    calamine = require("python_calamine", "reading workbooks", "excel")
    try:
        with calamine.CalamineWorkbook.from_path(str(path)) as book:
            names, visible = book.sheet_names, calamine.SheetVisibleEnum.Visible
            shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
            if wanted is None:
                name = shown[0] if len(shown) == 1 else _first_table(book, shown or names)
            elif wanted in names or str(wanted) in map(str, range(len(names))):
                name = wanted if wanted in names else names[int(wanted)]
            else:
                raise InputError(f"{path} has no sheet {brief(wanted)}; it has {listed(names)}")
            sheet = book.get_sheet_by_name(name)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if wanted is None and len(shown) > 1:
        warn(f"read {brief(name)} of the sheets {listed(shown)}; sheet= chooses another")
    merged = sheet.merged_cell_ranges or ()
    return rows, [
        corners for corners in merged if corners[0][0] < len(rows) and corners[0][1] < len(rows[0])
    ]


def _first_table(book: Any, names: list[str]) -> str:
    """Pass over a cover or a sheet of notes. If every sheet is as small, take the longest."""
    heights = {}
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.height > _ROWS_OF_A_COVER and sheet.width > 1:
            return name
        heights[name] = sheet.height
    return max(names, key=heights.__getitem__)


def _plain(cell: object) -> object:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= _LARGEST_WHOLE
    return int(cell) if isinstance(cell, float) and is_whole else cell


def _column(cells: Sequence[object]) -> tuple[Any, dict[str, float]]:
    """Return a column of numbers or truth values; or else of text, with the numbers among it."""
    values: list[Any] = [None if cell == "" else _plain(cell) for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds == {bool}:
        return pa.array(values), {}
    numbers = {str(value): float(value) for value in values if type(value) in (int, float)}
    return pa.array(["" if value is None else str(value) for value in values]), numbers
