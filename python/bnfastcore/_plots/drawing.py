"""What a picture of a graph holds, before any layout."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnfastcore._formats import dot
from bnfastcore._model.marked_graph import Edge, Mark

# Layers show which way arcs go, but laying out more variables than this in layers takes long.
_MOST_IN_LAYERS = 250


@dataclass(frozen=True)
class Box:
    """The look of a variable."""

    fill: str = dot.NODE_FILL
    colour: str = dot.NODE_LINE
    width: float = 1


@dataclass(frozen=True)
class Line:
    """The look of an arc or an edge."""

    colour: str = dot.ARC_COLOUR
    width: float = 1
    dashed: bool = False
    # Whether its arrows are drawn in outline.
    hollow: bool = False


@dataclass(frozen=True)
class Sample:
    """A line in a legend, with the marks at its right and its left end."""

    line: Line
    mark: Mark = Mark.ARROW
    left_mark: Mark = Mark.TAIL


@dataclass
class Node:
    name: str
    box: Box = field(default_factory=Box)
    # Markup to show in place of the name.
    label: str | None = None
    # Where there are bands: an order from the top that agrees with them.
    depth: tuple[int, ...] = ()


@dataclass
class Link:
    edge: Edge
    line: Line = field(default_factory=Line)
    # For its tooltip.
    notes: list[str] = field(default_factory=list)


@dataclass
class Drawing:
    # By the variable's number.
    nodes: dict[int, Node]
    links: list[Link] = field(default_factory=list)
    # The variables of each tier that has a node, by the tier's title, from the top.
    bands: dict[str, list[int]] = field(default_factory=dict)
    legend: list[tuple[Box | Sample, str]] = field(default_factory=list)

    @property
    def is_layered(self) -> bool:
        return len(self.nodes) <= _MOST_IN_LAYERS
