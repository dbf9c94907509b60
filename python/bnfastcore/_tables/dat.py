"""The .dat files of BLIP and GOBNILP. Any other table may have that extension too."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from bnfastcore._base import files
from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name
from bnfastcore._tables import delimited
from bnfastcore._tables.cells import interpret
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import Distinct, RawTable
from bnfastcore._tables.text_source import TextSource

_REMEDY = "if this is a plain table, pass sep="


@dataclass
class _Head:
    sep: str
    names: list[Name]
    # The numbers of states, and their line.
    counts: list[int]
    line: int
    last_line: int
    # Only the older forms announce it.
    rows: int | None


def read(path: Path, layout: Layout) -> RawTable:
    whole = TextSource.of_file(path, layout.encoding)
    says_where = (
        layout.header is not None or layout.skip_rows or layout.skip_after_header is not None
    )
    if (head := _head(whole)) is None:
        return delimited.read(whole, layout)
    if says_where:
        return delimited.read(whole, replace(layout, sep=layout.sep or head.sep))
    files.check_size(path, whole.size)
    table = _rows(whole, head, layout.threads)
    is_plausible = head.rows is None and _could_be_a_row(head, table)
    if is_plausible and layout.sep is not None:
        return delimited.read(whole, layout)
    where = f"{path}, line {head.line}"
    if not len(table.names) == len(head.names) == len(head.counts):
        raise InputError(
            f"{where}: {len(head.counts)} numbers of states do not match the names or the rows"
        )
    if head.rows not in (None, table.rows):
        raise InputError(
            f"{path}, line {head.last_line}: "
            f"it announces {head.rows} rows, but there are {table.rows}"
        )
    for name, column, count in zip(head.names, table.columns, head.counts, strict=True):
        if len(set(Distinct.of(name, column).values.to_pylist()) - {"?"}) > count:
            raise InputError(
                f"{where}: column {brief(name)} has more than the {count} states given here; "
                + _REMEDY
            )
    if is_plausible:
        raise InputError(
            f"{where} may be the numbers of states, or a row; pass skip_after_header=1 in the one "
            "case, and header=True in the other"
        )
    return replace(table, names=head.names, nominal=frozenset(head.names))


def _head(source: TextSource) -> _Head | None:
    """Names, then counts; or the width, perhaps names, counts, then the number of rows."""
    numbered = ((number, line.strip()) for number, line in enumerate(source.lines(), 1))
    lines = list(islice((line for line in numbered if line[1] and not line[1].startswith("#")), 5))
    if len(lines) < 3:
        return None
    sep = "," if "," in lines[1][1] else " "
    cells = [[cell.strip() for cell in text.split(sep.strip() or None)] for _, text in lines]
    is_whole = [all(re.fullmatch("[0-9]{1,9}", cell) for cell in row) for row in cells]
    names: list[Name] = list(cells[0])
    at, last, rows = 1, 1, None
    if cells[0] == [str(len(cells[1]))]:
        for place in range(2, min(4, len(lines))):
            if len(cells[place]) == 1 and is_whole[place] and is_whole[place - 1]:
                at, last, rows = place - 1, place, int(cells[place][0])
                names = list(cells[1]) if at == 2 else list(range(len(cells[1])))
                break
    if not is_whole[at]:
        return None
    return _Head(sep, names, list(map(int, cells[at])), lines[at][0], lines[last][0], rows)


def _rows(source: TextSource, head: _Head, threads: int | None) -> RawTable:
    def edit(block: str) -> str:
        return (re.sub(r"(?m)^[ \t]*#.*", "", block) if "#" in block else block).replace("\t", " ")

    layout = Layout(head.sep, header=False, threads=threads)
    return delimited.read(source.rewritten(edit, head.last_line), layout)


def _could_be_a_row(head: _Head, table: RawTable) -> bool:
    """Codes start at 0, so a count is above every value of its column, as a row seldom is."""
    for count, column in zip(head.counts, table.columns, strict=False):
        cells = interpret(Distinct.of("", column).values, ("?",), ".", {})
        if np.any(cells.numbers >= count):
            return True
    return False
