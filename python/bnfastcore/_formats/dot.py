"""Graphviz's DOT language: the graph, with arcs as thick as their gain."""

from __future__ import annotations

import math
from collections.abc import Sequence

from bnfastcore._formats import identifiers
from bnfastcore._model.bayes_net import BayesNet

NODE_FILL, NODE_LINE, ARC_COLOUR = "#eef3f8", "#5b7896", "#4d5b69"
STYLE = (
    f'  node [label="\\N", shape=box, style="rounded,filled", color="{NODE_LINE}", '
    f'fillcolor="{NODE_FILL}", fontname="Helvetica", fontsize=11, height=0.3, margin="0.1,0.05"];',
    f'  edge [color="{ARC_COLOUR}", arrowsize=0.7];',
)
_THINNEST, _THICKEST = 0.6, 4.0
_LONGEST_STRING = 2000


def write(network: BayesNet) -> str:
    names = identifiers.distinct(map(str, network.variables.names), identifiers.printable)
    ids = [quoted(name) for name in names]
    lines = ["digraph network {", *STYLE]
    for name, its_id in zip(names, ids, strict=True):
        # Graphviz renames nodes that begin with %.
        is_plain = label(name) == its_id and name[:1].isalnum()
        lines.append(f"  {its_id};" if is_plain else f"  {its_id} [label={label(name)}];")
    gains = network.get_gains() or []
    widths = gain_widths(gains)
    for place, (parent, child) in enumerate(network.graph.arcs):
        look = ""
        if gains:
            look = f' [penwidth={widths[place]:.2f}, tooltip="gain {gains[place]:,.1f}"]'
        lines.append(f"  {ids[parent]} -> {ids[child]}{look};")
    return "\n".join([*lines, "}", ""])


def width(share: float) -> float:
    """Return the points of a line that is so far from the thinnest to the thickest."""
    return _THINNEST + (_THICKEST - _THINNEST) * share


def gain_widths(gains: Sequence[float]) -> list[float]:
    """By the square root, since one gain is often a hundred times the rest."""
    largest = max([1.0, *gains])
    return [width(math.sqrt(max(0, gain) / largest)) for gain in gains]


def quoted(text: str) -> str:
    """A long text is a sum of strings, since Graphviz reads only 16 kB at a time."""
    pieces = (
        text[first : first + _LONGEST_STRING] for first in range(0, len(text) or 1, _LONGEST_STRING)
    )
    escaped = (
        piece.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for piece in pieces
    )
    return " + ".join(f'"{piece}"' for piece in escaped)


def label(text: str) -> str:
    """Graphviz reads entities in labels."""
    return quoted(text.replace("&", "&amp;"))
