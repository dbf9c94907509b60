"""Tiers as bands across a layered picture.

They are painted behind a finished layout. Clusters within it would send arcs on long detours.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

from bnfastcore._formats import dot
from bnfastcore._plots import graphviz
from bnfastcore._plots.drawing import Drawing

# In points: beside the graph for the titles, and around a band's nodes.
_TITLE_WIDTH, _MARGIN = 48, 7
_LOOK = 'style=filled; color="#f5f3ee"; fontcolor="#7a705c";'


def ranks(drawing: Drawing, ids: Mapping[int | str, str]) -> Iterator[str]:
    """A band may take several ranks, for the arcs within it. An unseen node parts two bands."""
    yield "ranksep=0.35;"
    for (_, above), (title, below) in pairwise(drawing.bands.items()):
        yield f"{ids[title]} [style=invis, shape=point, width=0, height=0];"
        upper, lower = (" ".join(ids[member] for member in band) for band in (above, below))
        yield f"{{{upper}}} -> {ids[title]} -> {{{lower}}} [style=invis, weight=0];"


def draw(drawing: Drawing, source: str, kind: str, attributes: Mapping[str, object]) -> bytes:
    layout = graphviz.draw(source, "dot", "dot", {}).decode()
    geometry = graphviz.Layout(layout)
    left, right = -_TITLE_WIDTH, geometry.width + _MARGIN
    clusters = []
    for place, (title, members) in enumerate(drawing.bands.items()):
        nodes = [geometry.nodes[f"v{member}"] for member in members]
        bottom = min(node.y - node.height / 2 for node in nodes) - _MARGIN
        top = max(node.y + node.height / 2 for node in nodes) + _MARGIN
        clusters.append(
            f'subgraph cluster_{place} {{ bb="{left},{bottom},{right},{top}"; {_LOOK} '
            f'label={dot.label(title)}; lp="{left / 2},{top - 2 * _MARGIN}"; }}'
        )
    painted = "\n".join([layout.rstrip().removesuffix("}"), *clusters, "}"])
    return graphviz.draw(painted, kind, "nop2", attributes)
