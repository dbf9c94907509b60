"""A layout by springs, for graphs too large for layers.

Graphviz's wheel lacks its usual way to part nodes that overlap, and the fallback takes many minutes
for 2,000. So the layout is first enlarged until most nodes have room, and then the rest are nudged.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np

from bnfastcore._plots import graphviz
from bnfastcore._plots.drawing import Drawing

# The space of a typical node, in its own areas. More gives longer arcs, and less a longer nudging.
_ROOM = 7
# Crowding is measured out to the nearest so many nodes.
_NEIGHBOURS = 12


def tether(drawing: Drawing, ids: Mapping[int | str, str]) -> Iterator[str]:
    """Join the components by unseen arcs, so that one factor enlarges them all alike."""
    leaders = {variable: variable for variable in drawing.nodes}

    def leader(variable: int) -> int:
        while leaders[variable] != variable:
            leaders[variable] = leaders[leaders[variable]]
            variable = leaders[variable]
        return variable

    for link in drawing.links:
        leaders[leader(link.edge.a)] = leader(link.edge.b)
    roots = [variable for variable in drawing.nodes if leaders[variable] == variable]
    # A lattice keeps many small components in a block.
    across = math.isqrt(len(roots))
    for step in {1, across}:
        for first, second in zip(roots, roots[step:], strict=False):
            yield f"{ids[first]} -> {ids[second]} [style=invis];"


def draw(source: str, kind: str, attributes: Mapping[str, object]) -> bytes:
    crowded = graphviz.draw(source, "dot", "sfdp", {"overlap": "true", "splines": "none"}).decode()
    spread = {"scale": _enlargement(crowded), "overlap": "vpsc", "sep": "+5"}
    lines = {"splines": "line", "outputorder": "edgesfirst"}
    return graphviz.draw(crowded, kind, "nop", {**attributes, **spread, **lines})


def _enlargement(layout: str) -> float:
    places = graphviz.Layout(layout).nodes.values()
    points = np.array([complex(place.x, place.y) for place in places])
    distances = (np.partition(abs(points - point), _NEIGHBOURS) for point in points)
    reach = np.median([nearest[_NEIGHBOURS] for nearest in distances])
    wanted = _NEIGHBOURS * _ROOM * np.mean([place.width * place.height for place in places])
    return float(math.sqrt(wanted / math.pi) / reach)
