"""Tables of results, written to files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore._base import files
from bnfastcore._base.errors import InputError
from bnfastcore._tables import csv_text
from bnfastcore._tables.raw import Distinct

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_ROWS_AT_A_TIME = 1 << 16


def to_csv(table: Any, sep: str = ",") -> str:
    def cells(name: str, column: Any) -> Any:
        distinct = Distinct.of(name, column)
        spellings = [*map(csv_text.cell, distinct.values.to_pylist()), ""]
        return pa.array(spellings).take(distinct.indices).to_pylist()

    parts = [csv_text.text([map(csv_text.cell, table.column_names)], sep)]
    for first in range(0, table.num_rows, _ROWS_AT_A_TIME):
        part = table.slice(first, _ROWS_AT_A_TIME)
        parts.append(
            csv_text.text(zip(*map(cells, part.column_names, part.columns), strict=True), sep)
        )
    return "".join(parts)


def check_path(path: Path) -> None:
    if files.extension(path) not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"cannot write {path}: a table is written as .csv, .tsv or .parquet")
    files.check_writable(path)


def save(table: Any, path: Path) -> None:
    check_path(path)
    if files.extension(path) in _SEPARATORS:
        files.write(path, to_csv(table, _SEPARATORS[files.extension(path)]))
        return
    import pyarrow.parquet

    with files.replacing(path) as file:
        pyarrow.parquet.write_table(table, file)
