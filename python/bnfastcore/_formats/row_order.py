"""Files whose CPTs may not be in the order that their format defines."""

from __future__ import annotations

import numpy as np

from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._formats.draft import Floats, Node, fault, sum_to_one
from bnfastcore._model.bayes_net import BayesNet


def refuse_pyagrums(network: BayesNet, title: str, mark: str) -> None:
    """pyAgrum has the first parent vary fastest in UAI and XDSL, where it should vary slowest."""
    families = zip(network.variables, network.graph.parents, strict=True)
    if at_risk := [variable.name for variable, parents in families if len(parents) > 1]:
        raise InputError(
            f"pyAgrum seems to have written this file, and it orders the rows of a CPT otherwise "
            f"than {title} does, so those of {listed(at_risk)} would be permuted; save the network "
            f"from pyAgrum as BIF, or if the file does follow {title}, delete {mark}"
        )


def sound_order(node: Node, values: Floats, doubt: str) -> Floats:
    """Return the table with the child fastest or slowest, whichever has rows that sum to 1."""
    fastest, slowest = values.reshape(-1, len(node.labels)), node.child_fastest(values)
    with np.errstate(all="ignore"):
        sound = [rows for rows in (fastest, slowest) if sum_to_one(rows.sum(axis=1)).all()]
    if len(sound) == 2 and not np.array_equal(fastest, slowest):
        raise fault(node.line, f"the CPT of {brief(node.name)} can be read in two orders: {doubt}")
    return sound[0] if sound else fastest
