"""XDSL, the format of GeNIe and SMILE."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import islice
from xml.etree import ElementTree

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers, row_order, xml_tree
from bnfastcore._formats.draft import Draft, Floats, Node, fault, split
from bnfastcore._formats.xml_tree import Element, add
from bnfastcore._model.bayes_net import BayesNet

_SPELLING = identifiers.Spelling("XDSL", identifiers.word, identifiers.word)

# GeNIe shows nodes where the file puts them: here in rows by depth, in cells of this size.
_CELL = (140, 90)


def write(network: BayesNet) -> str:
    root = ElementTree.Element("smile", version="1.0", id="unnamed", numsamples="10000")
    body = add(root, "nodes")
    view = add(add(root, "extensions"), "genie", version="1.0", app="bnfastcore", name="unnamed")
    nodes = identifiers.written(network, _SPELLING)
    depths: dict[str, int] = {}
    in_row: Counter[int] = Counter()
    for node in map(nodes.__getitem__, network.graph.topological_order):
        cpt = add(body, "cpt", id=node.name)
        for state in node.states:
            add(cpt, "state", id=state)
        if node.parents:
            add(cpt, "parents", " ".join(parent.name for parent in node.parents))
        add(cpt, "probabilities", " ".join(map(" ".join, node.rows)))
        if node.note:
            add(cpt, "property", node.note, id=identifiers.NOTE)

        depth = max((depths[parent.name] + 1 for parent in node.parents), default=0)
        depths[node.name] = depth
        left, top = 20 + in_row[depth] * _CELL[0], 20 + depth * _CELL[1]
        in_row[depth] += 1
        shape = add(view, "node", id=node.name)
        add(shape, "name", identifiers.one_line(str(node.variable.name)))
        add(shape, "interior", color="e5f6f7")
        add(shape, "outline", color="000080")
        add(shape, "font", color="000000", name="Arial", size="8")
        add(shape, "position", f"{left} {top} {left + 100} {top + 40}")
    return xml_tree.document(root)


def read(content: bytes) -> BayesNet:
    draft = Draft(_SPELLING)
    # Two passes, since not every program puts parents first.
    xml_tree.visit(content, {"smile/nodes": partial(_node, draft), "smile/dynamic": _temporal})
    xml_tree.visit(content, {"smile/nodes": partial(_definition, draft)})
    network = draft.network()
    if b'app="aGrUM' in content:
        row_order.refuse_pyagrums(network, "XDSL", "the name aGrUM in it")
    return network


def _temporal(element: Element) -> None:
    raise fault(
        element.line,
        "this is a dynamic network, and its temporal arcs are not supported; unroll it in GeNIe",
    )


def _node(draft: Draft, element: Element) -> None:
    if element.tag not in ("cpt", "deterministic"):
        raise fault(element.line, f"<{element.tag}> nodes are not supported; save them as <cpt>")
    states = [state.attribute("id") for state in element.all("state")]
    properties = {entry.attribute("id"): entry.text for entry in element.all("property")}
    draft.declare(element.attribute("id"), states, element.line, properties.get(identifiers.NOTE))


def _definition(draft: Draft, element: Element) -> None:
    parents = (name for listing in element.all("parents") for name in split(listing.text))
    node = draft.family(
        element.attribute("id"), list(islice(parents, _core.MAX_VARIABLES)), element.line
    )
    table = element.one("probabilities" if element.tag == "cpt" else "resultingstates")
    node.line = table.line
    if element.tag == "cpt":
        node.table = node.numbers(split(table.text), table.line)
        return
    codes = [node.codes.get(state, -1) for state in islice(split(table.text), node.row_count + 1)]
    if len(codes) != node.row_count or -1 in codes:
        raise fault(table.line, f"{brief(node.name)} needs one of its states for each row")
    node.table = partial(_certain, node, codes)


def _certain(node: Node, codes: list[int]) -> Floats:
    table = np.zeros((len(codes), len(node.labels)))
    table[np.arange(len(codes)), codes] = 1
    return table
