"""Weka's ARFF. A nominal attribute becomes a categorical, with its declared values in order."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name
from bnfastcore._tables import delimited
from bnfastcore._tables.cells import interpret
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import Distinct, RawTable
from bnfastcore._tables.text_source import TextSource

# A quote that is left open ends with its line, so that no search starts over.
_QUOTED = r"""'(?:[^'\\\r\n]|\\.)*'?|"(?:[^"\\\r\n]|\\.)*"?"""
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")


def read(path: Path, layout: Layout) -> RawTable:
    source = TextSource.of_file(path, layout.encoding)
    attributes, last_line = _attributes(source)

    def edit(block: str) -> str:
        if "{" in block and "{" in re.sub(rf"{_QUOTED}|%.*", "", block):
            raise InputError(f"{path}: sparse and weighted ARFF rows are not read; save it dense")
        return _as_csv(block)

    plain = Layout(",", header=False, threads=layout.threads)
    rows = delimited.read(source.rewritten(edit, last_line), plain)
    if len(rows.columns) != len(attributes):
        raise InputError(
            f"{path} declares {len(attributes)} attributes, but its rows have {len(rows.columns)}"
        )
    pairs = zip(attributes, rows.columns, strict=True)
    names: list[Name] = [name for name, _ in attributes]
    return RawTable(names, [_column(*attribute, column) for attribute, column in pairs])


def _attributes(source: TextSource) -> tuple[list[tuple[str, str]], int]:
    """Return names with their types, and the line of @data."""
    attributes: list[tuple[str, str]] = []
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if line.lower().startswith("@data"):
            return attributes, number
        found = re.match(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", line)
        if found and found[2].lower().startswith(("{", "string", "date", *_NUMERIC)):
            attributes.append((_unquoted(found[1]), found[2]))
        elif line and not line.lower().startswith(("%", "@relation")):
            raise InputError(f"{source.name}, line {number}: cannot read the ARFF of {brief(line)}")
    raise InputError(f"{source.name} has no @data, as an ARFF file must")


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(
        r"\\(.)",
        lambda escape: _ESCAPES.get(escape[1], escape[1]),
        token[1:].removesuffix(token[0]),
    )


def _as_csv(text: str) -> str:
    """Take out the comments, and quote as CSV does."""

    def rewrite(token: re.Match[str]) -> str:
        return "" if token[0][0] == "%" else '"' + _unquoted(token[0]).replace('"', '""') + '"'

    if not any(mark in text for mark in "'%\\"):
        return text
    return re.sub(rf"(?<![^\s,])(?:{_QUOTED})|%[^\r\n]*", rewrite, text)


def _column(name: str, kind: str, column: Any) -> Any:
    distinct = Distinct.of(name, column)
    cells = interpret(distinct.values, ("?",), ".", {})
    values = [
        None if gone else value
        for value, gone in zip(cells.values.to_pylist(), cells.is_missing, strict=True)
    ]
    try:
        if kind.startswith("{"):
            listing = _as_csv(kind[1:].strip()).rpartition("}")[0]
            labels = [label.strip() for label in next(csv.reader([listing], skipinitialspace=True))]
            code_of = {label: code for code, label in enumerate(labels)}
            codes = pa.array([value and code_of[value] for value in values], pa.int32())
            return pa.DictionaryArray.from_arrays(codes.take(distinct.indices), labels)
        if kind.lower().startswith(_NUMERIC):
            numbers = pa.array([value and float(value) for value in values], pa.float64())
            is_whole = all(
                number.is_integer() and abs(number) < 2**53
                for number in numbers.drop_null().to_pylist()
            )
            return (numbers.cast(pa.int64()) if is_whole else numbers).take(distinct.indices)
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"attribute {brief(name)} is not {brief(kind)}: {error}") from None
    return pa.array(values, pa.string()).take(distinct.indices)
