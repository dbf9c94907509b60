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
from bnfastcore._model.graph_forms import ARC_COLUMNS
from bnfastcore._tables import csv_text

# A row is split whole, at many times the size of its text.
_LONGEST_LINE = 2**20


def write(network: BayesNet) -> str:
    gains = network.get_gains() or ()
    joined = {name for arc in network.graph.named_arcs for name in arc}
    rows: list[tuple[object, ...]] = [
        (*arc, gain) for arc, gain in zip_longest(network.graph.named_arcs, gains)
    ]
    rows += [(None, name, None) for name in network.variables.names if name not in joined]
    return csv_text.text(map(csv_text.cell, row) for row in [("parent", "child", "gain"), *rows])


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text), 1):
        if line.end() - line.start() > _LONGEST_LINE:
            raise too_large(number, f"the line is over {_LONGEST_LINE:,} characters long")
        if line[0]:
            yield line[0]


def read(text: str) -> BayesNet:
    reader = csv.reader(_lines(text), strict=True)
    parents: dict[str, dict[str, None]] = {}
    try:
        rows = (row for row in reader if any(row))
        if [name.strip().lower() for name in next(rows, [])[:2]] not in ARC_COLUMNS:
            raise fault(
                max(1, reader.line_num),
                "a network in a .csv is a list of arcs, with the columns parent and child",
            )
        for row in rows:
            if len(row) < 2 or not row[1].strip():
                raise fault(reader.line_num, "the child is missing")
            parent, child = (csv_text.unguarded(name.strip()) for name in row[:2])
            of_child = parents.setdefault(child, {})
            if parent in of_child:
                raise fault(
                    reader.line_num,
                    f"{brief(parent)} is listed twice as a parent of {brief(child)}",
                )
            if parent:
                of_child[parent] = None
            if max(len(parents), len(of_child)) > _core.MAX_VARIABLES:
                raise too_large(reader.line_num, f"the limit is {_core.MAX_VARIABLES:,} variables")
    except csv.Error as error:
        raise fault(reader.line_num, str(error)) from None
    if not parents:
        raise fault(reader.line_num, "there is no variable")
    return BayesNet(Graph.of({child: list(of) for child, of in parents.items()}))
