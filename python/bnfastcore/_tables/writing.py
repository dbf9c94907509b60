"""Tables of results, written to files."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore import _files
from bnfastcore._errors import InputError
from bnfastcore._tables.raw import Distinct
from bnfastcore._variables import as_number

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if re.match(r"'*\s*[=+\-@]", text) and as_number(text) is None else text


def to_csv(table: Any, sep: str = ",") -> str:
    def cells(name: str, column: Any) -> Any:
        distinct = Distinct.of(name, column)
        spellings = [
            as_text(it) if isinstance(it, str) else str(it) for it in distinct.values.to_pylist()
        ]
        return pa.array([*spellings, ""]).take(distinct.indices).to_pylist()

    text = io.StringIO()
    # Python quotes only the characters of its line ending, so it must be given both.
    writer = csv.writer(_Lines(text), delimiter=sep, lineterminator="\r\n")
    writer.writerow(map(as_text, table.column_names))
    for first in range(0, table.num_rows, 1 << 16):
        part = table.slice(first, 1 << 16)
        writer.writerows(zip(*map(cells, part.column_names, part.columns), strict=True))
    return text.getvalue()


class _Lines:
    """Ends each of the writer's lines with a line feed alone."""

    def __init__(self, text: io.StringIO) -> None:
        self._text = text

    def write(self, line: str) -> int:
        return self._text.write(line[:-2] + "\n")


def check_path(path: Path) -> None:
    if _files.extension(path) not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"cannot write {path}: a table is written as .csv, .tsv or .parquet")
    _files.check_writable(path)


def save(table: Any, path: Path) -> None:
    check_path(path)
    if _files.extension(path) in _SEPARATORS:
        _files.write(path, to_csv(table, _SEPARATORS[_files.extension(path)]))
        return
    import pyarrow.parquet

    with _files.replacing(path) as file:
        pyarrow.parquet.write_table(table, file)
