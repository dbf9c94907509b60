"""A drawing as DOT, laid out by Graphviz."""

from __future__ import annotations

from collections.abc import Iterator

from bnfastcore._formats import dot, identifiers
from bnfastcore._model.marked_graph import Mark
from bnfastcore._plots import bands, graphviz, images, legend, markup, springs
from bnfastcore._plots.drawing import Drawing, Line, Link, Node

_LARGEST_PNG_INCHES = 40
_LEGEND_GAP_POINTS = 10
_FONT = 'graph [fontname="Helvetica", fontsize=10, fontcolor="#33404d", labeljust=l];'


def render(drawing: Drawing, kind: str) -> bytes:
    """In SVG, the node of variable 3 has the id "v3", and the link at place 3 has "l3"."""
    source = "\n".join(["digraph network {", _FONT, *dot.STYLE, *_statements(drawing), "}"])
    size = {"dpi": 120, "size": _LARGEST_PNG_INCHES} if kind == "png" else {}
    with images.as_files(source) as (with_files, inlined):
        if not drawing.is_layered:
            drawn = springs.draw(with_files, kind, size)
        elif drawing.bands:
            drawn = bands.draw(drawing, with_files, kind, size)
        else:
            drawn = graphviz.draw(with_files, kind, "dot", size)
    return inlined(drawn) if kind == "svg" else drawn


def _statements(drawing: Drawing) -> Iterator[str]:
    names = [*(node.name for node in drawing.nodes.values()), *drawing.bands]
    names = identifiers.distinct(names, markup.shortened)
    keys: list[int | str] = [*drawing.nodes, *drawing.bands]
    ids = dict(zip(keys, map(_id, names), strict=True))
    for variable, node in drawing.nodes.items():
        yield f"{ids[variable]} [id=v{variable}, {_node(node, ids[variable])}];"
    for place, link in enumerate(drawing.links):
        edge = link.edge
        # Graphviz puts the first node above the second, which must not break the bands.
        if drawing.nodes[edge.a].depth > drawing.nodes[edge.b].depth:
            edge = edge.mirrored()
        at_a, at_b = (_shape(mark, link.line) for mark in (edge.at_a, edge.at_b))
        marks = f"dir=both, arrowtail={at_a}, arrowhead={at_b}"
        yield f"{ids[edge.a]} -> {ids[edge.b]} [id=l{place}, {_link(link)}, {marks}];"
    if not drawing.is_layered:
        yield from springs.tether(drawing, ids)
    if drawing.bands:
        yield from bands.ranks(drawing, ids)
    if drawing.legend:
        yield f"label=<{legend.label(drawing.legend, _LEGEND_GAP_POINTS if drawing.nodes else 0)}>;"


def _id(name: str) -> str:
    """Graphviz copies entities in a node's name to SVG, and renames a node that begins with %."""
    return dot.label(name).replace("%", "&#37;")


def _node(node: Node, name: str) -> str:
    label, box = f"<{node.label}>" if node.label else name, node.box
    return f'label={label}, fillcolor="{box.fill}", color="{box.colour}", penwidth={box.width}'


def _shape(mark: Mark, line: Line) -> str:
    arrow = "empty" if line.hollow else "normal"
    return {Mark.TAIL: "none", Mark.ARROW: arrow, Mark.CIRCLE: "odot"}[mark]


def _link(link: Link) -> str:
    line = link.line
    return (
        f'color="{line.colour}", penwidth={line.width:.2f}, '
        f"style={'dashed' if line.dashed else 'solid'}, tooltip={dot.label(', '.join(link.notes))}"
    )
