"""A network as a reader collects it, checked in the same way for every format."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, engine_errors, listed
from bnfastcore._formats.identifiers import Spelling
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._schema import Label, Name, Variable, Variables

Floats = NDArray[np.float64]

# Files round their numbers, some to two digits. A row further from 1 than this is a fault.
_LARGEST_ROUNDING = 0.02


def fault(line: int, message: str) -> InputError:
    return InputError(f"line {line}: {message}")


def too_large(line: int, message: str) -> TooLargeError:
    return TooLargeError(f"line {line}: {message}")


def split(text: str) -> Iterator[str]:
    """Yield the words one by one, so that a reader can stop at one too many."""
    return (match[0] for match in re.finditer(r"\S+", text))


@dataclass
class Node:
    name: Name
    labels: Sequence[Label]
    line: int
    # What `identifiers` wrote to keep a name or labels that the format could not.
    note: str | None = None
    parents: list[Node] = field(default_factory=list, repr=False)
    # The parents vary in their order, the first slowest, and this node fastest. A few words can
    # stand for a huge CPT; that is a function, called once the whole file has passed the limits.
    table: Floats | Callable[[], Floats] | None = None

    @cached_property
    def codes(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self.labels)}

    @property
    def row_count(self) -> int:
        return math.prod(len(parent.labels) for parent in self.parents)

    def numbers(self, words: Iterable[str], line: int, rows: int | None = None) -> Floats:
        """Read the probabilities of some rows, by default all."""
        needed = (rows or self.row_count) * len(self.labels)
        try:
            values = np.fromiter(map(float, islice(words, needed + 1)), np.float64)
        except InputError:
            raise
        except ValueError as error:
            raise fault(line, f"expected probabilities, but {str(error)[:100]}") from None
        if values.size != needed:
            found = "more" if values.size > needed else values.size
            raise fault(line, f"{brief(self.name)} needs {needed} probabilities, not {found}")
        return values

    def child_fastest(self, values: Floats) -> Floats:
        """Return the rows of a table in which this node varies slowest."""
        return values.reshape(len(self.labels), -1).T

    def distribution(self) -> _core.Distribution:
        assert self.table is not None
        rows = (self.table() if callable(self.table) else self.table).reshape(-1, len(self.labels))
        with np.errstate(all="ignore"):
            sums = rows.sum(axis=1)
        is_sound = sum_to_one(sums) & (rows >= 0).all(axis=1)
        if not is_sound.all():
            row = listed(rows[is_sound.argmin()].tolist())
            raise fault(self.line, f"a row of {brief(self.name)} is no distribution: {row}")
        # Rows that are right to the last digits stay bit for bit as they are.
        table = rows / np.where(np.abs(sums - 1) > 1e-12, sums, 1)[:, None]
        return _core.Distribution("table", {"probabilities": table}, len(self.labels), None)


def sum_to_one(sums: Floats) -> NDArray[np.bool_]:
    return np.abs(sums - 1) <= _LARGEST_ROUNDING


class Draft:
    def __init__(self, spelling: Spelling | None = None) -> None:
        self._spelling = spelling
        self._nodes: dict[Name, Node] = {}
        self._has_family: set[Name] = set()
        self._cells = 0

    def declare(
        self, name: Name, labels: Sequence[Label], line: int, note: str | None = None
    ) -> None:
        if name in self._nodes:
            raise fault(line, f"{brief(name)} is declared twice")
        if len(self._nodes) == _core.MAX_VARIABLES or len(labels) > _core.MAX_STATES:
            raise too_large(
                line,
                f"the limits are {_core.MAX_VARIABLES:,} variables, "
                f"of {_core.MAX_STATES:,} states each",
            )
        texts = () if isinstance(labels, range) else labels
        if not labels or len(set(texts)) < len(texts):
            raise fault(line, f"{brief(name)} needs distinct states, not {brief(labels)}")
        if any(re.search(r"[\udc80-\udcff]", text) for text in (str(name), *texts)):
            raise fault(line, f"the name or a state of {brief(name)} is not UTF-8")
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
        cells = math.prod(float(len(member.labels)) for member in (*node.parents, node))
        self._cells += int(min(cells, _core.MAX_MODEL_CELLS))
        if cells > _core.MAX_TABLE_CELLS or self._cells > _core.MAX_MODEL_CELLS:
            raise too_large(
                line,
                f"the CPT of {brief(child)} has {cells:.3g} entries; the limits are "
                f"{_core.MAX_TABLE_CELLS:,} a CPT and {_core.MAX_MODEL_CELLS:,} in all",
            )
        return node

    def network(self) -> BayesNet:
        nodes = list(self._nodes.values())
        if not nodes:
            raise fault(1, "there is no variable")
        for node in nodes:
            if node.table is None:
                raise fault(node.line, f"{brief(node.name)} has no CPT")
        index = {node.name: place for place, node in enumerate(nodes)}
        found = [Variable(node.name, tuple(node.labels)) for node in nodes]
        if self._spelling:
            found = self._spelling.restored(found, [node.note for node in nodes])
        variables = Variables(found)
        graph = Graph(
            variables, [[index[parent.name] for parent in node.parents] for node in nodes]
        )
        with engine_errors(variables.names):
            model = _core.Model(graph.parents, [node.distribution() for node in nodes])
        return BayesNet(graph, model=model)
