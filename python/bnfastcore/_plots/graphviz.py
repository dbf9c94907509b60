"""Graphviz, in a process of its own: a layout can take minutes, and nothing interrupts it."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping
from typing import NamedTuple

from bnfastcore._base.errors import InputError, brief, require

# It imports from where this process does, but not this package, which would take longer.
_DRAW = """
import sys
sys.path[:] = sys.argv[1:]
import json, pygraphviz
source, kind, program, attributes = json.load(sys.stdin)
graph = pygraphviz.AGraph(string=source)
graph.graph_attr.update(attributes)
sys.stdout.buffer.write(graph.draw(format=kind, prog=program))
"""


def draw(source: str, kind: str, program: str, attributes: Mapping[str, object]) -> bytes:
    done = subprocess.run(
        [sys.executable, "-c", _DRAW, *map(str, sys.path)],
        input=json.dumps([source, kind, program, attributes]).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(
            f"Graphviz ended with status {done.returncode} ({brief(reason, 200)}); "
            "around= draws the neighbourhood of a few variables"
        )
    return done.stdout


class Place(NamedTuple):
    """A node's centre and size, in points."""

    x: float
    y: float
    width: float
    height: float


class Layout:
    """The geometry in what `draw` gives as "dot"."""

    def __init__(self, text: str) -> None:
        graph = require("pygraphviz", "drawing a network", "plot").AGraph(string=text)
        self.width = float(graph.graph_attr["bb"].split(",")[2])
        # By the attribute "id".
        self.nodes: dict[str, Place] = {}
        for node in (drawn.attr for drawn in graph.nodes()):
            x, y = map(float, node["pos"].split(","))
            self.nodes[node["id"]] = Place(
                x, y, 72 * float(node["width"]), 72 * float(node["height"])
            )
