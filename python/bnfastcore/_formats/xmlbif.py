"""XMLBIF, version 0.3. Version 0.2 is read too."""

from __future__ import annotations

from functools import partial
from xml.etree import ElementTree

from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers, row_order, xml_tree
from bnfastcore._formats.draft import Draft, fault, split
from bnfastcore._formats.xml_tree import Element, add
from bnfastcore._model.bayes_net import BayesNet

_SPELLING = identifiers.Spelling("XMLBIF", identifiers.one_line, identifiers.one_line)
_NOTE = f"{identifiers.NOTE} = "


def write(network: BayesNet) -> str:
    root = ElementTree.Element("BIF", VERSION="0.3")
    body = add(root, "NETWORK")
    add(body, "NAME", "unnamed")
    nodes = identifiers.written(network, _SPELLING)
    for node in nodes:
        variable = add(body, "VARIABLE", TYPE="nature")
        add(variable, "NAME", node.name)
        for state in node.states:
            add(variable, "OUTCOME", state)
        # pyAgrum reads the first property as a description, and fails if there is none.
        add(variable, "PROPERTY", _NOTE + node.note if node.note else "position = (0, 0)")
    for node in nodes:
        definition = add(body, "DEFINITION")
        add(definition, "FOR", node.name)
        for parent in node.parents:
            add(definition, "GIVEN", parent.name)
        add(definition, "TABLE", " ".join(map(" ".join, node.rows)))
    return xml_tree.document(root)


def read(content: bytes) -> BayesNet:
    draft = Draft(_SPELLING)
    # Two passes, since a CPT may come before its variables.
    root = xml_tree.visit(content, {"bif/network": partial(_variable, draft)})
    version = root.attributes.get("version", "").strip()
    xml_tree.visit(content, {"bif/network": partial(_definition, draft, version)})
    return draft.network()


def _variable(draft: Draft, element: Element) -> None:
    if element.tag != "variable":
        return
    name = element.one("name").text
    kinds = [element.attributes.get("type", "nature"), *(tag.text for tag in element.all("type"))]
    if any(kind.lower() not in ("nature", "chance", "discrete") for kind in kinds):
        raise fault(element.line, f"{brief(name)} is not a discrete chance variable")
    notes = (entry.text for entry in element.all("property") if entry.text.startswith(_NOTE))
    states = [outcome.text for outcome in element.all("outcome", "value")]
    draft.declare(name, states, element.line, next(notes, "").removeprefix(_NOTE))


def _definition(draft: Draft, version: str, element: Element) -> None:
    if element.tag not in ("definition", "probability"):
        return
    for entry in element.all("entry", "default"):
        raise fault(entry.line, f"<{entry.tag}> of XMLBIF 0.2 is not supported; use one <table>")
    parents = [given.text for given in element.all("given")]
    node = draft.family(element.one("for").text, parents, element.line)
    table = element.one("table")
    values = node.numbers(split(table.text), table.line)
    node.line = table.line
    # Version 0.2 has <PROBABILITY>, in which the child varies slowest.
    has_old_tag = element.tag == "probability"
    if version and version.startswith(("0.1", "0.2")) != has_old_tag:
        doubt = (
            f"XMLBIF 0.2 and 0.3 order it differently, and <{element.tag.upper()}> is not of the "
            f"version {brief(version)} that the file declares; correct one of the two"
        )
        node.table = row_order.sound_order(node, values, doubt)
    else:
        node.table = node.child_fastest(values) if has_old_tag else values
