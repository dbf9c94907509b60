"""The Bayesian Interchange Format, version 0.15."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import brief, listed
from bnfastcore._formats import identifiers
from bnfastcore._formats.draft import Draft, Floats, Node, fault
from bnfastcore._formats.tokens import STRING, Tokens, unquoted
from bnfastcore._model.bayes_net import BayesNet

# pgmpy finds the keywords inside a name too, if what follows could begin a number.
_SPELLING = identifiers.Spelling(
    "BIF", identifiers.word, identifiers.word_or_number, r"(?:table|default)(?=[0-9eE])"
)

_COMMENT = r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_WORD = r'[^\s{}()\[\],;|"]+?(?=[\s{}()\[\],;|"]|/[/*]|\Z)'
# A property is any text up to a semicolon. A quote opens a string, unless it ends a word.
_PROPERTY_PART = re.compile(rf'[^;"]+|(?<![\w\\]){STRING}|.', re.S)
_NOTE = re.compile(rf"\s*{identifiers.NOTE}\s*=\s*")
_FREE_TEXT = re.compile(r".*?(?=[{\r\n]|/[/*]|\Z)")
_IN_BLOCK = re.compile(r"[^{}]*[{}]")
# Most of a large file is rows like this, which are split without a call for each token.
_PLAIN_ROW = re.compile(r"(?:\w{1,99}(?:, ?\w{1,99}){0,99}\)[-+.,\w\s]{1,9999};)?")
_GAPS = (" ", ",", "|")
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


def write(network: BayesNet) -> str:
    nodes = identifiers.written(network, _SPELLING)
    identifiers.warn_of_constants(network, "BIF")
    lines = ["network unnamed {", "}"]
    for node in nodes:
        domain = f"[ {len(node.states)} ] {{ {', '.join(node.states)} }}"
        lines += [f"variable {node.name} {{", f"  type discrete {domain};"]
        if node.note:
            lines.append(f'  property {identifiers.NOTE} = "{node.note}";')
        lines.append("}")
    for node in nodes:
        given = ", ".join(parent.name for parent in node.parents)
        lines.append(f"probability ( {node.name}{given and ' | '}{given} ) {{")
        for states, row in zip(
            product(*(parent.states for parent in node.parents)), node.rows, strict=True
        ):
            head = f"({', '.join(states)})" if states else "table"
            lines.append(f"  {head} {', '.join(row)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def read(text: str) -> BayesNet:
    tokens, draft = Tokens(text, _COMMENT, _WORD), Draft(_SPELLING)
    # CPTs that come before their variables, each as its head and the place after it.
    early: list[tuple[list[str], Tokens]] = []
    while tokens.peek():
        block = tokens.take()
        if block == "variable":
            _variable(tokens, draft)
        elif block == "probability":
            tokens.expect("(")
            head = _phrase(tokens, "{")
            if all(map(draft.has, _family(head, draft))) or len(early) == _core.MAX_VARIABLES:
                _probability(head, tokens, draft)
            else:
                early.append((head, tokens.fork()))
                _pass_entries(tokens)
        elif block == "network":
            _phrase(tokens, "{")
            _pass_entries(tokens)
        elif block == "{":
            _pass_block(tokens)
        elif block != ";":  # the format allows any text, and unknown blocks, between its own
            tokens.raw(_FREE_TEXT)
    for head, place in early:
        _probability(head, place, draft)
    return draft.network()


def _pass_block(tokens: Tokens) -> None:
    depth = 1
    while depth:
        depth += 1 if tokens.raw(_IN_BLOCK).endswith("{") else -1


def _pass_entries(tokens: Tokens) -> None:
    while (entry := tokens.take()) != "}":
        if entry != ";":
            _property(tokens)


def _property(tokens: Tokens) -> str | None:
    """Pass over a property. Return its value if it is our note."""
    first = part = tokens.raw(_PROPERTY_PART)
    note = None
    while part != ";":
        part = tokens.raw(_PROPERTY_PART)
        if note is None:
            note = unquoted(part) if _NOTE.fullmatch(first) else ""
    return note


def _phrase(tokens: Tokens, end: str) -> list[str]:
    """Return the tokens before ``end``, with a space for each gap between them."""

    def spaced() -> Iterator[str]:
        for token in tokens.until(end):
            yield from (" ", token) if tokens.after_gap else (token,)

    return tokens.held(spaced())


def _names(phrase: list[str], fits: Callable[[list[str]], bool]) -> list[str]:
    """Divide a phrase in the first way that fits, or else at its commas.

    The format takes spaces, commas and bars alike for separators. Yet programs write labels as
    they are, such as ``very low`` or ``(0,5]``, with commas between them.
    """
    for separators in (",", ", ", ", |"):
        for heed_brackets in (False, True):
            if fits(names := _divided(phrase, separators, heed_brackets)):
                return names
    return _divided(phrase, ",", False)


def _divided(phrase: list[str], separators: str, heed_brackets: bool) -> list[str]:
    runs: list[list[str]] = [[]]
    depth, signs = 0, set(separators)
    for token in phrase:
        depth += heed_brackets and _BRACKETS.get(token, 0)
        if token in signs and depth <= 0:
            runs.append([])
        elif token[0] == '"' and " " in signs:  # strings need nothing between them
            runs += [token], []
        elif runs[-1] or token != " ":
            runs[-1].append(token)
    trimmed = (run[:-1] if run[-1] == " " else run for run in runs if run)
    return ["".join(map(unquoted, run)) for run in trimmed]


def _variable(tokens: Tokens, draft: Draft) -> None:
    line = tokens.line
    name = "".join(_divided(_phrase(tokens, "{"), "", False))
    states: list[str] = []
    note = None
    while not tokens.accept("}"):
        if tokens.expect("type", "property") == "property":
            note = _property(tokens) or note
        else:
            states = _states(tokens, name)
    draft.declare(name, states, line, note)


def _states(tokens: Tokens, name: str) -> list[str]:
    tokens.expect("discrete")
    tokens.expect("[")
    count = tokens.take()
    tokens.expect("]")
    tokens.expect("{")
    states = _names(_phrase(tokens, "}"), lambda names: str(len(names)) == count)
    tokens.accept(";")
    if count != str(len(states)):
        raise tokens.fault(f"{brief(name)} announces {brief(count)} states, and has {len(states)}")
    return states


def _closed(phrase: list[str]) -> tuple[list[str], list[str]]:
    """Return what stands before the last closing bracket, and after it. Names may have others."""
    end = len(phrase) - 1 - phrase[::-1].index(")") if ")" in phrase else 0
    return phrase[:end], phrase[end + 1 :]


def _family(head: list[str], draft: Draft) -> list[str]:
    """Return the child and then its parents."""
    phrase, _ = _closed(head)
    if "|" in phrase:
        phrase[phrase.index("|")] = ","
    return _names(phrase, lambda names: all(map(draft.has, names)))


def _probability(head: list[str], tokens: Tokens, draft: Draft) -> None:
    names = _family(head, draft)
    if not names or "".join(_closed(head)[1]).strip():
        raise tokens.fault("expected a variable and its parents, between '(' and ') {'")
    node = draft.family(names[0], names[1:], tokens.line)
    rows: dict[int, Floats] = {}
    whole: dict[str, Floats] = {}
    while (entry := tokens.expect("(", "table", "default", "property", "}")) != "}":
        if entry == "property":
            _property(tokens)
        elif entry == "(":
            labels, numbers = _row(tokens)
            if (row := _row_number(tokens, labels, node)) in rows:
                raise tokens.fault(f"this row of {brief(node.name)} is given twice")
            rows[row] = node.numbers(numbers, tokens.line, 1)
        elif entry in whole:
            raise tokens.fault(f"the {entry} of {brief(node.name)} is given twice")
        else:
            words = (word for word in tokens.until(";") if word not in _GAPS)
            whole[entry] = node.numbers(words, tokens.line, 1 if entry == "default" else None)
    if not whole and len(rows) < node.row_count:
        raise fault(node.line, f"{brief(node.name)} has {len(rows)} of its {node.row_count} rows")
    node.table = partial(_table, node, whole, rows)


def _row(tokens: Tokens) -> tuple[list[str], list[str]]:
    """Return the phrase of the parents' labels, and the numbers."""
    if plain := tokens.raw(_PLAIN_ROW):
        labels, _, numbers = plain[:-1].partition(")")
        return re.split("(,) ?", labels), numbers.replace(",", " ").split()
    phrase, rest = _closed(_phrase(tokens, ";"))
    return phrase, [word for word in rest if word not in _GAPS]


def _row_number(tokens: Tokens, phrase: list[str], node: Node) -> int:
    def fits(labels: list[str]) -> bool:
        return len(labels) == len(node.parents) and all(
            label in parent.codes for parent, label in zip(node.parents, labels, strict=True)
        )

    labels = _names(phrase, fits)
    if not fits(labels):
        raise tokens.fault(f"({listed(labels)}) are not states of the parents")
    row = 0
    for parent, label in zip(node.parents, labels, strict=True):
        row = row * len(parent.labels) + parent.codes[label]
    return row


def _table(node: Node, whole: dict[str, Floats], rows: dict[int, Floats]) -> Floats:
    if "table" in whole:
        table = node.child_fastest(whole["table"])
    else:
        table = np.tile(whole.get("default", np.zeros(len(node.labels))), (node.row_count, 1))
    for row, values in rows.items():
        table[row] = values
    return table
