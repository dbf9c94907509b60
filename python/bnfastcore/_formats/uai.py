"""The format of the UAI inference competitions, which has numbers in place of names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bnfastcore import _core
from bnfastcore._base.errors import brief, warn
from bnfastcore._formats import identifiers, row_order
from bnfastcore._formats.draft import Draft, fault
from bnfastcore._model.bayes_net import BayesNet


def write(network: BayesNet) -> str:
    model, counts = network.get_model(), network.variables.state_counts()
    if network.variables.labels() != {
        index: tuple(range(count)) for index, count in enumerate(counts)
    }:
        warn("UAI has no names or labels; variables and states are numbered in their order")
    identifiers.warn_of_constants(network, "UAI")
    lines = ["BAYES", str(len(counts)), " ".join(map(str, counts)), str(len(counts))]
    for child, parents in enumerate(network.graph.parents):
        lines.append(" ".join(map(str, (len(parents) + 1, *parents, child))))
    for child, count in enumerate(counts):
        table = model.table(child)
        lines += ["", str(table.size)]
        lines += (
            " ".join(map(identifiers.decimal, row)) for row in table.reshape(-1, count).tolist()
        )
    return "\n".join(lines) + "\n"


class _Words:
    def __init__(self, text: str) -> None:
        self.line = 1
        # Whether the last word has a comment after it, on its line.
        self.has_comment = False
        self.rest = self._scan(text)

    def _scan(self, text: str) -> Iterator[str]:
        for match in re.finditer(r"([^\s#]+)(?=([ \t]*#)?)|\n|#[^\r\n]*", text):
            if match[1]:
                self.has_comment = bool(match[2])
                yield match[1]
            elif match[0] == "\n":
                self.line += 1

    def take(self) -> str:
        word = next(self.rest, None)
        if word is None:
            raise fault(self.line, "the file ends too soon")
        return word

    def count(self, what: str, most: int) -> int:
        word = self.take()
        if not (word.isdecimal() and len(word) < 20 and int(word) <= most):
            raise fault(self.line, f"expected {what}, at most {most:,}, not {brief(word)}")
        return int(word)


def read(text: str) -> BayesNet:
    words, draft = _Words(text), Draft()
    if (kind := words.take()) != "BAYES":
        raise fault(words.line, f"a Bayesian network begins with BAYES, not {brief(kind)}")
    variables = words.count("the number of variables", _core.MAX_VARIABLES)
    for name in range(variables):
        draft.declare(name, range(words.count("a number of states", _core.MAX_STATES)), words.line)
    nodes = []
    children: set[int] = set()
    names_each_scope = True  # as pyAgrum does, in a comment
    for _ in range(words.count("the number of tables", variables)):
        size = words.count("the size of a family", variables)
        if not size:
            raise fault(words.line, "a family needs a variable")
        *parents, child = (words.count("a variable", variables - 1) for _ in range(size))
        if child in children:
            raise fault(words.line, f"{child} has a second CPT; a scope must end with its child")
        children.add(child)
        names_each_scope &= words.has_comment
        nodes.append(draft.family(child, parents, words.line))
    for node in nodes:
        size = words.count("the size of a table", _core.MAX_TABLE_CELLS)
        node.line, needed = words.line, node.row_count * len(node.labels)
        if size != needed:
            raise fault(node.line, f"{node.name} needs {needed} probabilities, not {size}")
        node.table = node.numbers((words.take() for _ in range(size)), node.line)
    if next(words.rest, None) is not None:
        raise fault(words.line, "there is more after the last table")
    network = draft.network()
    if names_each_scope:
        row_order.refuse_pyagrums(network, "UAI", "the comments after its scopes")
    return network
