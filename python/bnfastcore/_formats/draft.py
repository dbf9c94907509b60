"""A network as a reader collects it, checked in the same way for every format."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, engine_errors, listed
from bnfastcore._formats import identifiers
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._schema import Label, Name, Variable, Variables

Floats = NDArray[np.float64]

# Files round their numbers, some to two digits. A row further from 1 than this is a fault.
_LARGEST_ROUNDING = 0.02


def fault(line: int, message: str) -> InputError:
    return InputError(f"line {line}: {message}")


def numbers(words: Sequence[str], line: int) -> Floats:
    try:
        return np.array(list(map(float, words)))
    except ValueError as error:
        raise fault(line, f"expected probabilities, but {str(error)[:100]}") from None


@dataclass
class Node:
    name: Name
    labels: Sequence[Label]
    line: int
    # What `identifiers` wrote to keep a name or labels that the format could not.
    note: str | None = None
    parents: list[Node] = field(default_factory=list, repr=False)
    table: Floats | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(node.labels) for node in (*self.parents, self))

    def set_table(self, values: Floats, line: int) -> None:
        """The parents vary in their order, the first slowest, and this node fastest."""
        if values.size != math.prod(self.shape):
            needed = math.prod(self.shape)
            raise fault(line, f"{brief(self.name)} needs {needed} probabilities, not {values.size}")
        rows = values.reshape(-1, len(self.labels))
        with np.errstate(all="ignore"):
            sums = rows.sum(axis=1)
        is_sound = (np.abs(sums - 1) <= _LARGEST_ROUNDING) & (rows >= 0).all(axis=1)
        if not is_sound.all():
            row = listed(rows[is_sound.argmin()].tolist())
            raise fault(line, f"a row of {brief(self.name)} is no distribution: {row}")
        # Rows that are right to the last digits stay bit for bit as they are.
        self.table = (rows / np.where(np.abs(sums - 1) > 1e-12, sums, 1)[:, None]).ravel()


class Draft:
    def __init__(self) -> None:
        self._nodes: dict[Name, Node] = {}
        self._has_family: set[Name] = set()
        self._cells = 0

    def declare(
        self, name: Name, labels: Sequence[Label], line: int, note: str | None = None
    ) -> None:
        if name in self._nodes:
            raise fault(line, f"{brief(name)} is declared twice")
        if len(self._nodes) == _core.MAX_VARIABLES or len(labels) > _core.MAX_STATES:
            raise TooLargeError(
                f"line {line}: the limits are {_core.MAX_VARIABLES:,} variables, "
                f"of {_core.MAX_STATES:,} states each"
            )
        if not labels or (not isinstance(labels, range) and len(set(labels)) < len(labels)):
            raise fault(line, f"{brief(name)} needs distinct states, not {brief(labels)}")
        self._nodes[name] = Node(name, labels, line, note)

    def has(self, name: Name) -> bool:
        return name in self._nodes

    def family(self, child: Name, parents: Sequence[Name], line: int) -> Node:
        """Return the child's node. A CPT past the limits is refused here, before it is read."""
        for name in (child, *parents):
            if name not in self._nodes:
                raise fault(line, f"the variable {brief(name)} is not declared")
        if child in self._has_family:
            raise fault(line, f"{brief(child)} has a second CPT")
        if len({child, *parents}) <= len(parents):
            raise fault(line, f"a variable stands twice in the family of {brief(child)}")
        self._has_family.add(child)
        node = self._nodes[child]
        node.parents, node.line = [self._nodes[name] for name in parents], line
        cells = math.prod(map(float, node.shape))
        self._cells += int(min(cells, _core.MAX_MODEL_CELLS))
        if cells > _core.MAX_TABLE_CELLS or self._cells > _core.MAX_MODEL_CELLS:
            raise TooLargeError(
                f"line {line}: the CPT of {brief(child)} has {cells:.3g} entries; the limits are "
                f"{_core.MAX_TABLE_CELLS:,} a CPT and {_core.MAX_MODEL_CELLS:,} in all"
            )
        return node

    def network(self) -> BayesNet:
        nodes = list(self._nodes.values())
        if not nodes:
            raise fault(1, "there is no variable")
        tables = []
        for node in nodes:
            if node.table is None:
                raise fault(node.line, f"{brief(node.name)} has no CPT")
            tables.append(node.table)
        index = {node.name: place for place, node in enumerate(nodes)}
        variables = Variables(
            identifiers.restored(Variable(it.name, tuple(it.labels)), it.note) for it in nodes
        )
        graph = Graph(variables, [[index[parent.name] for parent in it.parents] for it in nodes])
        with engine_errors(variables.names):
            model = _core.Model(variables.state_counts(), graph.parents, tables)
        return BayesNet(graph, model=model)
