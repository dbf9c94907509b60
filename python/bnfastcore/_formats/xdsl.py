"""XDSL, the format of GeNIe and SMILE."""

from __future__ import annotations

from collections import Counter
from xml.etree import ElementTree

import numpy as np

from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers, xml_tree
from bnfastcore._formats.draft import Draft, Floats, Node, fault, numbers
from bnfastcore._formats.xml_tree import add
from bnfastcore._model.bayes_net import BayesNet

# GeNIe shows nodes where the file puts them: here in rows by depth, in cells of this size.
_CELL = (140, 90)


def write(network: BayesNet) -> str:
    root = ElementTree.Element("smile", version="1.0", id="unnamed", numsamples="10000")
    body = add(root, "nodes")
    view = add(add(root, "extensions"), "genie", version="1.0", app="bnfastcore", name="unnamed")
    nodes = identifiers.written(network, "XDSL", identifiers.word, identifiers.word)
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

        depth = depths[node.name] = max((depths[it.name] + 1 for it in node.parents), default=0)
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
    elements, draft = xml_tree.parse(content).one("smile").one("nodes").children, Draft()
    for element in elements:
        if element.tag not in ("cpt", "deterministic"):
            raise fault(
                element.line, f"<{element.tag}> nodes are not supported; save them as <cpt>"
            )
        states = [state.attribute("id") for state in element.all("state")]
        notes = (
            it.text for it in element.all("property") if it.attribute("id") == identifiers.NOTE
        )
        draft.declare(element.attribute("id"), states, element.line, next(notes, None))
    for element in elements:
        parents = [name for listing in element.all("parents") for name in listing.text.split()]
        node = draft.family(element.attribute("id"), parents, element.line)
        is_cpt = element.tag == "cpt"
        table = element.one("probabilities" if is_cpt else "resultingstates")
        words = table.text.split()
        values = numbers(words, table.line) if is_cpt else _certain(node, words, table.line)
        node.set_table(values, table.line)
    return draft.network()


def _certain(node: Node, states: list[str], line: int) -> Floats:
    codes = {label: code for code, label in enumerate(node.labels)}
    if len(states) != np.prod(node.shape[:-1]) or not codes.keys() >= set(states):
        raise fault(line, f"{brief(node.name)} needs one of its states for each row")
    table = np.zeros((len(states), len(codes)))
    table[np.arange(len(states)), [codes[state] for state in states]] = 1
    return table
