"""The format of the UAI inference competitions, which has numbers in place of names."""

from __future__ import annotations

from collections.abc import Iterator

from bnfastcore import _core
from bnfastcore._base.errors import brief, warn
from bnfastcore._formats import identifiers
from bnfastcore._formats.draft import Draft, fault, numbers
from bnfastcore._model.bayes_net import BayesNet


def write(network: BayesNet) -> str:
    model, counts = network.get_model(), network.variables.state_counts()
    if network.variables.labels() != {
        index: tuple(range(count)) for index, count in enumerate(counts)
    }:
        warn("UAI has no names or labels; variables and states are numbered in their order")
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
        self.rest = self._scan(text)

    def _scan(self, text: str) -> Iterator[str]:
        for self.line, line in enumerate(text.split("\n"), 1):
            yield from line.partition("#")[0].split()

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
    for _ in range(words.count("the number of tables", variables)):
        size = words.count("the size of a family", variables)
        family = [words.count("a variable", variables - 1) for _ in range(size)]
        if not family:
            raise fault(words.line, "a family needs a variable")
        nodes.append(draft.family(family[-1], family[:-1], words.line))
    for node in nodes:
        size = words.count("the size of a table", _core.MAX_TABLE_CELLS)
        line = words.line
        node.set_table(numbers([words.take() for _ in range(size)], line), line)
    if next(words.rest, None) is not None:
        raise fault(words.line, "there is more after the last table")
    return draft.network()
