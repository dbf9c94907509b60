"""A PAG in files: our JSON, Tetrad's text, and pcalg's adjacency matrix."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import Error, InputError, brief, engine_errors, listed, warn
from bnfastcore._formats import contents, identifiers, json_format
from bnfastcore._model import pag as pags
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.marked_graph import Mark
from bnfastcore._model.pag import PartialAncestralGraph
from bnfastcore._schema import Name
from bnfastcore._tables import csv_text

FORMAT = "bnfastcore-pag"
VERSION = 1

# Each library's number for a mark.
CODINGS = {
    "pcalg": {Mark.CIRCLE: 1, Mark.ARROW: 2, Mark.TAIL: 3},
    "causal-learn": {Mark.TAIL: -1, Mark.ARROW: 1, Mark.CIRCLE: 2},
}
_TETRAD_START = "Graph Nodes:\n"
# Enough for the header and the first row of a matrix.
_HEAD_BYTES = 2**20


class _Head(msgspec.Struct):
    format: str
    version: Any


class _File(_Head):
    edges: list[tuple[Name, str, Name]]
    unsettled: list[tuple[Name, Name]]
    # One graph of the class, which shows that the edges are legal.
    mag: list[tuple[Name, str, Name]]
    # Without arcs. It holds the variables, the knowledge and the recipe.
    network: msgspec.Raw


def write(pag: PartialAncestralGraph) -> str:
    graph = Graph(pag.variables, [[] for _ in pag.variables])
    network = json_format.write(BayesNet(graph, knowledge=pag.knowledge, recipe=pag.recipe))
    edges, mag = (pags.named(pag.variables, edges) for edges in (pag.graph.edges, pag.mag))
    file = _File(FORMAT, VERSION, edges, pag.unsettled, mag, msgspec.Raw(network.encode()))
    return msgspec.json.encode(file).decode() + "\n"


def read(text: str) -> PartialAncestralGraph:
    try:
        if (version := msgspec.json.decode(text, type=_Head).version) != VERSION:
            raise InputError(f"this release reads PAGs of version {VERSION}, not {brief(version)}")
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(str(error)[:200]) from None
    net = json_format.read(bytes(file.network).decode())
    variables = net.variables
    mag = pags.graph_of(file.mag, variables).edges
    unsettled = [(variables.index(a), variables.index(b)) for a, b in file.unsettled]
    with engine_errors(variables.names):
        engine = _core.Pag(len(variables), mag, net.knowledge.for_engine(), unsettled)
    pag = PartialAncestralGraph(variables, engine, net.knowledge, net.recipe)
    if pags.graph_of(file.edges, variables).edges != pag.graph.edges:
        raise InputError("the 'edges' are not the PAG of the 'mag'")
    return pag


def matrix(pag: PartialAncestralGraph, coding: str) -> NDArray[np.int64]:
    """For pcalg an entry is the mark at its column's variable; for causal-learn, at its row's."""
    entries = np.zeros((len(pag.variables),) * 2, np.int64)
    for a, b, at_a, at_b in pag.graph.edges:
        entries[a, b], entries[b, a] = CODINGS[coding][at_b], CODINGS[coding][at_a]
    return entries if coding == "pcalg" else entries.T.copy()


def _write_matrix(pag: PartialAncestralGraph) -> str:
    names = [csv_text.cell(str(name)) for name in pag.variables.names]
    rows = zip(names, matrix(pag, "pcalg").tolist(), strict=True)
    return csv_text.text([["", *names], *([name, *map(str, row)] for name, row in rows)])


def _write_tetrad(pag: PartialAncestralGraph) -> str:
    """Tetrad splits names at spaces, commas and semicolons, and takes (x) for a hidden variable."""
    own = list(map(str, pag.variables.names))
    names = identifiers.distinct(
        own, lambda name: re.sub(r"[\s,;()]+", "_", identifiers.printable(name)) or "_"
    )
    if changed := [name for name, old in zip(names, own, strict=True) if name != old]:
        warn(f"Tetrad's names have no spaces, commas, semicolons or brackets: {listed(changed)}")
    edges = (
        f"{number}. {names[edge.a]} {pags.sign_of(edge)} {names[edge.b]}\n"
        for number, edge in enumerate(pag.graph.edges, 1)
    )
    return f"{_TETRAD_START}{';'.join(names)}\n\nGraph Edges:\n{''.join(edges)}"


_WRITERS = {".json": write, ".txt": _write_tetrad, ".csv": _write_matrix}


def check_path(path: Path) -> None:
    if files.extension(path) not in _WRITERS:
        raise InputError(
            f"cannot write {path}: a PAG is written as .json, as Tetrad's .txt, or as pcalg's "
            "matrix in a .csv"
        )
    files.check_writable(path)
    if not (path.is_file() and _is_exported(path)):
        contents.check_output(path)


def _is_exported(path: Path) -> bool:
    """Whether the file is a graph that we might have written, though it looks like a table."""
    text = files.read_head(path, _HEAD_BYTES).decode(errors="replace")
    try:
        header, *rows = csv.reader(text.splitlines(keepends=True)[:-1] or [text])
    except (csv.Error, ValueError):
        return False
    is_matrix = header[:1] == [""] and 0 < len(rows) < len(header)
    return text.startswith(_TETRAD_START) or (
        is_matrix
        and all(
            row[:1] == [name] and set(row[1:]) <= {"0", "1", "2", "3"}
            for name, row in zip(header[1:], rows, strict=False)
        )
    )


def load(path: Path) -> PartialAncestralGraph:
    text = files.read_text(path)
    try:
        return read(text)
    except Error as error:
        raise type(error)(f"{path}: {error}") from None


def save(pag: PartialAncestralGraph, path: Path) -> None:
    check_path(path)
    files.write(path, _WRITERS[files.extension(path)](pag))
