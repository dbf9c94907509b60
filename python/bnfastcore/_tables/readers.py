"""Tables in files, by extension."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, brief, engine_errors, listed, require, warn
from bnfastcore._tables import arff, dat, delimited, frames, workbook
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import Distinct, RawTable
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


def _delimited(path: Path, layout: Layout) -> RawTable:
    return delimited.read(TextSource.of_file(path, layout.encoding), layout)


def _parquet(path: Path, _: Layout) -> RawTable:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        with engine_errors(prefix=f"{path}: "):
            _core.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches = file.iter_batches(max(1 << 10, _CELLS_AT_A_TIME // file.metadata.num_columns))
        return _without_pandas_index(pa.Table.from_batches(list(batches), file.schema_arrow))


def _feather(path: Path, _: Layout) -> RawTable:
    with pa.ipc.open_file(path) as file:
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


def _labelled(path: Path, layout: Layout) -> RawTable:
    """SPSS and Stata. A column with value labels becomes categories, in the order of its codes."""
    readstat = require("pyreadstat", "reading SPSS and Stata files", "stats")
    reader = readstat.read_dta if files.extension(path) == ".dta" else readstat.read_sav
    encoding = (
        None if layout.encoding == Layout().encoding else layout.encoding
    )  # files name theirs
    try:
        columns, about = reader(str(path), encoding=encoding, output_format="dict")
    except (readstat.ReadstatError, readstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    table = frames.read(columns)
    for place, name in enumerate(table.names):
        distinct = Distinct.of(name, table.columns[place])
        codes = distinct.values.to_pylist()
        labels = about.variable_value_labels.get(name, {})
        unlabelled = sum(code not in labels for code in codes)
        if not labels or unlabelled > _MOST_UNLABELLED:
            if pa.types.is_floating(distinct.values.type) and all(
                code.is_integer() and abs(code) < 2**53 for code in codes
            ):
                table.columns[place] = table.columns[place].cast(pa.int64())
            if used := [f"{code:g} = {labels[code]}" for code in codes if code in labels]:
                warn(
                    f"column {brief(name)} is read as numbers, with {listed(used)}; "
                    "missing_values= takes such codes out"
                )
            continue
        names = [
            labels.get(code) or (f"{code:.15g}" if isinstance(code, float) else str(code))
            for code in codes
        ]
        ordered = list(dict.fromkeys(label for _, label in sorted(zip(codes, names, strict=True))))
        code_of = {label: code for code, label in enumerate(ordered)}
        indices = pa.array([*map(code_of.get, names), None], pa.int32()).take(distinct.indices)
        table.columns[place] = pa.DictionaryArray.from_arrays(
            indices, pa.array(ordered, pa.string())
        )
    return table


# A scale may label only its ends; a measurement labels only codes such as "refused".
_MOST_UNLABELLED = 12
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
    **dict.fromkeys((".sav", ".zsav", ".dta"), (_labelled, ("encoding",))),
}
