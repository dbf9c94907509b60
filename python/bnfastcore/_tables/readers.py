"""Tables in files, by extension."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._tables import arff, dat, delimited, frames, labelled, workbook
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.text_source import TextSource

# Ctrl-C is seen between batches.
_CELLS_AT_A_TIME = 1 << 24


def read(path: Path, layout: Layout) -> RawTable:
    reader, options = _READERS.get(files.extension(path), (_delimited, _TEXT_OPTIONS))
    layout.allow_only(options, f"the file {path}")
    with files.file_errors(path):
        if path.is_file() or not path.exists():
            path.open("rb").close()
        try:
            return reader(path, layout)
        except pa.ArrowException as error:
            raise InputError(f"cannot read {path}: {error}") from error


def read_stream(stream: Any, layout: Layout) -> RawTable:
    """Read delimited text from an open file."""
    layout.allow_only(_TEXT_OPTIONS, "an open file")
    content, encoding = stream.read(), layout.encoding
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    return delimited.read(TextSource.of_bytes("the open file", content, encoding), layout)


def _delimited(path: Path, layout: Layout) -> RawTable:
    return delimited.read(TextSource.of_file(path, layout.encoding), layout)


def _parquet(path: Path, layout: Layout) -> RawTable:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        with engine_errors(prefix=f"{path}: "):
            _core.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        rows = max(1 << 10, _CELLS_AT_A_TIME // file.metadata.num_columns)
        batches = file.iter_batches(rows, use_threads=layout.allows_all_threads())
        return _without_pandas_index(pa.Table.from_batches(list(batches), file.schema_arrow))


def _feather(path: Path, layout: Layout) -> RawTable:
    options = pa.ipc.IpcReadOptions(use_threads=layout.allows_all_threads())
    with pa.ipc.open_file(path, options=options) as file:
        batches, rows = [], 0
        for batch in map(file.get_batch, range(file.num_record_batches)):
            rows += batch.num_rows
            with engine_errors(prefix=f"{path}: "):
                _core.check_shape(max(1, rows), batch.num_columns)
            batches.append(batch)
        return _without_pandas_index(pa.Table.from_batches(batches, file.schema))


def _without_pandas_index(table: Any) -> RawTable:
    index = [name for name in table.column_names if re.fullmatch(r"__index_level_\d+__", name)]
    return frames.from_arrow(table.drop_columns(index))


_TEXT_OPTIONS = ("sep", "encoding", "header", "skip_rows", "skip_after_header")
_READERS: dict[str, tuple[Callable[[Path, Layout], RawTable], tuple[str, ...]]] = {
    **dict.fromkeys((".parquet", ".pq"), (_parquet, ())),
    **dict.fromkeys((".feather", ".arrow"), (_feather, ())),
    ".dat": (dat.read, _TEXT_OPTIONS),
    ".arff": (arff.read, ("encoding",)),
    **dict.fromkeys(
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        (workbook.read, ("sheet", "header", "skip_rows", "skip_after_header")),
    ),
    **dict.fromkeys((".sav", ".zsav", ".dta"), (labelled.read, ("encoding",))),
}
