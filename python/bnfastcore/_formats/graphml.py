"""GraphML, for Gephi, Cytoscape and yEd: the graph, with states and gains."""

from __future__ import annotations

import json
from xml.etree import ElementTree

from bnfastcore._formats import identifiers, xml_tree
from bnfastcore._formats.xml_tree import add
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import spelled

_KEYS = (("label", "node", "string"), ("states", "node", "string"), ("gain", "edge", "double"))


def write(network: BayesNet) -> str:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for key, owner, kind in _KEYS:
        add(root, "key", id=key, **{"for": owner, "attr.name": key, "attr.type": kind})
    graph = add(root, "graph", edgedefault="directed")
    ids = identifiers.distinct(map(str, network.variables.names), identifiers.printable)
    for name, variable in zip(ids, network.variables, strict=True):
        node = add(graph, "node", id=name)
        states = json.dumps(list(map(spelled, variable.labels)), ensure_ascii=False)
        add(node, "data", name, key="label")
        if not variable.is_continuous:
            add(node, "data", identifiers.printable(states), key="states")
    gains = network.get_gains()
    for place, (parent, child) in enumerate(network.graph.arcs):
        edge = add(graph, "edge", source=ids[parent], target=ids[child])
        if gains:
            add(edge, "data", repr(gains[place]), key="gain")
    return xml_tree.document(root)
