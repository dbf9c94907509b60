"""Graphviz, in a process of its own: a layout can take minutes, and nothing interrupts it."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping

from bnfastcore._base.errors import InputError, brief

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
