"""Graphviz's DOT language: the graph, with arcs as thick as their gain."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from bnfastcore._formats import identifiers
from bnfastcore._model.bayes_net import BayesNet

_STYLE = (
    '  node [label="\\N", shape=box, style="rounded,filled", color="#5b7896", fillcolor="#eef3f8", '
    'fontname="Helvetica", fontsize=11, height=0.3, margin="0.1,0.05"];',
    '  edge [color="#4d5b69", arrowsize=0.7];',
)
_THINNEST, _THICKEST = 0.6, 4.0


def write(
    network: BayesNet, shown: Iterable[int] | None = None, looks: Mapping[int, str] | None = None
) -> str:
    """``looks`` holds further attributes for some of the variables."""
    names = identifiers.distinct(map(str, network.variables.names), identifiers.printable)
    ids = {it: quoted(names[it]) for it in (range(len(names)) if shown is None else shown)}
    lines = ["digraph network {", *_STYLE]
    for variable, name in ids.items():
        # Graphviz reads entities in labels, and renames nodes that begin with %.
        label = quoted(names[variable].replace("&", "&amp;"))
        own = [f"label={label}"] if label != name or not names[variable][:1].isalnum() else []
        attributes = ", ".join([*own, looks[variable]] if looks and variable in looks else own)
        lines.append(f"  {name}{attributes and f' [{attributes}]'};")
    gains = network.get_gains()
    largest = max([1.0, *(gains or ())])
    for place, (parent, child) in enumerate(network.graph.arcs):
        if parent not in ids or child not in ids:
            continue
        look = ""
        if gains:
            width = _THINNEST + (_THICKEST - _THINNEST) * math.sqrt(max(0, gains[place]) / largest)
            look = f' [penwidth={width:.2f}, tooltip="gain {gains[place]:,.1f}"]'
        lines.append(f"  {ids[parent]} -> {ids[child]}{look};")
    return "\n".join([*lines, "}", ""])


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
