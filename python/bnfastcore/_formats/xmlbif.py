"""XMLBIF, version 0.3."""

from __future__ import annotations

from xml.etree import ElementTree

from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers, xml_tree
from bnfastcore._formats.draft import Draft, fault, numbers
from bnfastcore._formats.xml_tree import add
from bnfastcore._model.bayes_net import BayesNet

_NOTE = f"{identifiers.NOTE} = "


def write(network: BayesNet) -> str:
    root = ElementTree.Element("BIF", VERSION="0.3")
    body = add(root, "NETWORK")
    add(body, "NAME", "unnamed")
    nodes = identifiers.written(network, "XMLBIF", identifiers.one_line, identifiers.one_line)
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
    body, draft = xml_tree.parse(content).one("bif").one("network"), Draft()
    for variable in body.all("variable"):
        name = variable.one("name").text
        if variable.attributes.get("type", "nature").lower() != "nature":
            raise fault(variable.line, f"{brief(name)} is not a chance variable")
        notes = (it.text for it in variable.all("property") if it.text.startswith(_NOTE))
        states = [outcome.text for outcome in variable.all("outcome", "value")]
        draft.declare(name, states, variable.line, next(notes, "").removeprefix(_NOTE))
    for definition in body.all("definition", "probability"):
        parents = [given.text for given in definition.all("given")]
        node = draft.family(definition.one("for").text, parents, definition.line)
        table = definition.one("table")
        node.set_table(numbers(table.text.split(), table.line), table.line)
    return draft.network()
