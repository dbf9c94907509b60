"""Tables in files, by extension."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, brief, engine_errors, listed, require, warn
from bnfastcore._tables import delimited, frames, workbook
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import Distinct, RawTable


def read(path: Path, layout: Layout) -> RawTable:
    reader, options = _READERS.get(files.extension(path), (_delimited, _TEXT_OPTIONS))
    layout.allow_only(options, f"the file {path}")
    with files.file_errors(path):
        if (
            path.exists() and not path.is_file() and reader is _delimited
        ):  # a pipe can be read only once
            content = files.read_bytes(path)
            return delimited.read(
                delimited.TextSource(str(path), lambda: pa.BufferReader(content)), layout
            )
        path.open("rb").close()
        try:
            return reader(path, layout)
        except pa.ArrowException as error:
            raise InputError(f"cannot read {path}: {error}") from error


def _delimited(path: Path, layout: Layout) -> RawTable:
    compression = "gzip" if files.is_gzip(path) else "detect"
    return delimited.read(
        delimited.TextSource(str(path), lambda: pa.input_stream(path, compression)), layout
    )


def _parquet(path: Path, _: Layout) -> RawTable:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        with engine_errors(prefix=f"{path}: "):
            _core.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return _without_pandas_index(file.read())


def _feather(path: Path, _: Layout) -> RawTable:
    with pa.ipc.open_file(path) as file:
        return _without_pandas_index(file.read_all())


def _without_pandas_index(table: Any) -> RawTable:
    index = [name for name in table.column_names if re.fullmatch(r"__index_level_\d+__", name)]
    return frames.from_arrow(table.drop_columns(index))


def _dat(path: Path, layout: Layout) -> RawTable:
    """BLIP's and GOBNILP's: names, state counts, rows; or the older width, counts, length, rows."""
    try:
        text = files.read_bytes(path).decode(layout.encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{path} is not {layout.encoding} text; pass encoding=") from None
    text = re.sub(r"(?m)^[ \t]*#.*|^[ \t]+|[ \t\r]+$", "", text)
    head = [
        (text.count("\n", 0, line.start()) + 1, line[0].split())
        for _, line in zip(range(3), re.finditer(".+", text), strict=False)
    ]
    if len(head) < 3 or not all(count.isdecimal() and len(count) < 10 for count in head[1][1]):
        raise InputError(
            f"{path}: a .dat file has names, then numbers of states, then rows; "
            "name other tables .csv"
        )
    (_, first), (line, counts), (third_line, third) = head
    is_older = first == [str(len(counts))] and len(third) == 1
    source = delimited.TextSource.of_text(str(path), re.sub(r"[ \t]+", "\t", text))
    table = delimited.read(
        source, Layout("\t", header=False, skip_rows=third_line if is_older else line)
    )
    if len(table.names) != len(counts) or not (is_older or len(first) == len(counts)):
        raise InputError(
            f"{path}, line {line}: "
            f"{len(counts)} numbers of states do not match the names or the rows"
        )
    if is_older and third != [str(table.rows)]:
        raise InputError(
            f"{path}, line {third_line}: it announces {third[0]} rows, but there are {table.rows}"
        )
    table = replace(table, names=table.names if is_older else list(first), is_coded=True)
    for name, column, count in zip(table.names, table.columns, counts, strict=True):
        if len(set(Distinct.of(name, column).values.to_pylist()) - {"?"}) > int(count):
            raise InputError(
                f"{path}, line {line}: "
                f"column {brief(name)} has more than the {count} states given here"
            )
    return table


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
        indices = pa.array([*map(ordered.index, names), None], pa.int32()).take(distinct.indices)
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
    ".dat": (_dat, ("encoding",)),
    **dict.fromkeys(
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        (workbook.read, ("sheet", "header", "skip_rows", "skip_after_header")),
    ),
    **dict.fromkeys((".sav", ".zsav", ".dta"), (_labelled, ("encoding",))),
}
