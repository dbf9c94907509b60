"""The forms in which users hold a graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief, listed

# The first columns of a table of arcs: ours, bnlearn's and that of networkx.
_ARC_COLUMNS = (["parent", "child"], ["from", "to"], ["source", "target"])
# What R, pandas and their readers call a column of row names.
_ROW_NAMES = ("", "x", "...1", "unnamed: 0")


def parent_column(header: Iterable[object]) -> int | None:
    """Return the place of the parents in a table of arcs. The children are in the next column."""
    names = [str(name).strip().lower() for name in islice(header, 3)]
    first = int(bool(names) and names[0] in _ROW_NAMES)
    return first if names[first : first + 2] in _ARC_COLUMNS else None


def parents(graph: Any, option: str) -> Mapping[Any, object]:
    """Accept a mapping to parents, a directed networkx graph, or arcs."""
    if isinstance(graph, Mapping) and not _is_edge_view(graph):
        return graph
    found: dict[Any, list[object]] = {}
    if hasattr(graph, "is_directed"):
        found = {node: [] for node in graph.nodes}
    for parent, child in arcs(graph, option):
        found.setdefault(child, []).append(parent)
    return found


def arcs(graph: Any, option: str) -> list[tuple[Any, Any]]:
    """Accept pairs of a parent and its child, a table of them, or a directed networkx graph."""
    if hasattr(graph, "is_directed"):
        if not graph.is_directed():
            raise InputError(f"{option} must be a directed graph, but this one is undirected")
        graph = graph.edges()
    elif hasattr(graph, "columns"):
        names = list(getattr(graph, "column_names", graph.columns))
        if (first := parent_column(names)) is None:
            raise InputError(f"as a table, {option} must start with the columns parent and child")
        graph = zip(graph[names[first]], graph[names[first + 1]], strict=True)
    if isinstance(graph, str | bytes) or not isinstance(graph, Iterable):
        raise InputTypeError(
            f"{option} must be a network, a list of (parent, child) pairs, a networkx graph "
            f"or, but for constraints, a mapping from names to parents, not {brief(graph)}"
        )
    pairs = [checks.one_or_many(arc) for arc in graph]
    for pair in pairs:
        if len(pair) != 2 or not all(name.__hash__ for name in pair):
            raise InputError(
                f"{option} must be a list of (parent, child) pairs, but has {listed(pair)}"
            )
    return list(dict.fromkeys((parent, child) for parent, child in pairs))


def _is_edge_view(graph: object) -> bool:
    """networkx's ``edges`` is a mapping from pairs to their attributes."""
    return type(graph).__name__.endswith("EdgeView")
