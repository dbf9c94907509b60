"""A CSV file of parent, child and gain. A variable without arcs has a row without a parent."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from itertools import zip_longest

from bnfastcore import _core
from bnfastcore._base.errors import brief
from bnfastcore._formats.draft import fault, too_large
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.graph_forms import parent_column
from bnfastcore._schema import as_number
from bnfastcore._tables import csv_text

_HEADER = ["parent", "child", "gain"]
# A row is split whole, at many times the size of its text.
_LONGEST_LINE = 2**20


def write(network: BayesNet) -> str:
    gains = network.get_gains() or ()
    joined = {name for arc in network.graph.named_arcs for name in arc}
    rows: list[tuple[object, ...]] = [
        (*arc, gain) for arc, gain in zip_longest(network.graph.named_arcs, gains)
    ]
    rows += [(None, name, None) for name in network.variables.names if name not in joined]
    return csv_text.text(map(csv_text.cell, row) for row in [_HEADER, *rows])


def read(text: str) -> BayesNet:
    parents: dict[str, dict[str, None]] = {}
    rows = _rows(text)
    line, header = next(rows, (1, []))
    first = parent_column(header)
    if first is None:
        raise fault(
            line, "a network in a .csv is a list of arcs, with the columns parent and child"
        )
    for line, row in rows:
        # R's write.table gives its column of row names no cell in the header.
        names = (
            row[1:]
            if len(header) == 2 and len(row) == 3 and row[0].isdigit() and row[2]
            else row[first:]
        )
        if len(names) < 2 or not names[1]:
            raise fault(line, "the child is missing")
        parent, child = map(csv_text.unguarded, names[:2])
        of_child = parents.setdefault(child, {})
        if parent in of_child:
            raise fault(line, f"{brief(parent)} is listed twice as a parent of {brief(child)}")
        if parent:
            of_child[parent] = None
        if max(len(parents), len(of_child)) > _core.MAX_VARIABLES:
            raise too_large(line, f"the limit is {_core.MAX_VARIABLES:,} variables")
    if not parents:
        raise fault(line, "there is no variable")
    return BayesNet(Graph.of({child: list(of) for child, of in parents.items()}))


def is_plain(text: str) -> bool:
    """Say whether a list of arcs holds nothing else, and its names could not be measurements."""
    _, header = next(_rows(text))
    names = read(text).variables.names
    has_words = any(as_number(str(name)) is None for name in names)
    return header == _HEADER or (len(header) - (parent_column(header) or 0) == 2 and has_words)


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that have a value, each with its line.

    Spaces around a cell are padding, unless the cell is quoted or the file has our header.
    """
    source: list[str] = []  # of the present row

    def lines() -> Iterator[str]:
        for number, line in enumerate(re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text), 1):
            if line.end() - line.start() > _LONGEST_LINE:
                raise too_large(number, f"the line is over {_LONGEST_LINE:,} characters long")
            if line[0]:
                source.append(line[0])
                yield line[0]

    is_ours = re.match(",".join(_HEADER) + "[\r\n]", text) is not None
    separator = ";" if re.match(r"[^,\r\n]*;", text) else ","
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=not is_ours, strict=True)
    try:
        for row in reader:
            typed = "".join(source).replace('""', '"')
            source.clear()
            names = [cell if is_ours or f'"{cell}"' in typed else cell.strip() for cell in row[:3]]
            if any(row):
                yield reader.line_num, names + row[3:]
    except csv.Error as error:
        raise fault(reader.line_num, str(error)) from None
