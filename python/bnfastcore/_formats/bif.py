"""The Bayesian Interchange Format, version 0.15."""

from __future__ import annotations

from itertools import groupby, product

import numpy as np

from bnfastcore._base.errors import brief, listed
from bnfastcore._formats import identifiers
from bnfastcore._formats.draft import Draft, Floats, Node, fault, numbers
from bnfastcore._formats.tokens import Tokens, unquoted
from bnfastcore._model.bayes_net import BayesNet


def write(network: BayesNet) -> str:
    nodes = identifiers.written(network, "BIF", identifiers.word, identifiers.word_or_number)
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
            product(*(it.states for it in node.parents)), node.rows, strict=True
        ):
            head = f"({', '.join(states)})" if states else "table"
            lines.append(f"  {head} {', '.join(row)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def read(text: str) -> BayesNet:
    tokens = Tokens(text, r"//[^\n]*|/\*.*?(?:\*/|\Z)", r'(?:[^\s{}()\[\],;|"/]|/(?![/*]))+')
    draft = Draft()
    while tokens.next:
        block = tokens.expect("network", "variable", "probability")
        if block == "variable":
            _variable(tokens, draft)
        elif block == "probability":
            _probability(tokens, draft)
        else:
            tokens.until("{")
            while not tokens.accept("}"):
                tokens.until(";")
    return draft.network()


def _names(words: list[str], several: bool = True) -> list[str]:
    """Between commas, a name may have spaces. Without any, each word is a name."""
    if several and "," not in words:
        return list(map(unquoted, words))
    runs = groupby(words, lambda word: word == ",")
    return [" ".join(map(unquoted, run)) for is_comma, run in runs if not is_comma]


def _variable(tokens: Tokens, draft: Draft) -> None:
    line = tokens.line
    name = " ".join(map(unquoted, tokens.until("{")))
    states: list[str] = []
    note = None
    while not tokens.accept("}"):
        if tokens.expect("type", "property") == "property":
            words = tokens.until(";")
            note = unquoted(words[-1]) if words[:1] == [identifiers.NOTE] else note
            continue
        for token in ("discrete", "["):
            tokens.expect(token)
        count = tokens.take()
        for token in ("]", "{"):
            tokens.expect(token)
        states = _names(tokens.until("}"), several=count != "1")
        tokens.accept(";")
        if count != str(len(states)):
            raise tokens.fault(
                f"{brief(name)} announces {brief(count)} states, and has {len(states)}"
            )
    draft.declare(name, states, line, note)


def _probability(tokens: Tokens, draft: Draft) -> None:
    tokens.expect("(")
    line = tokens.line
    words = tokens.until(")")
    if "|" in words:
        bar = words.index("|")
        names = _names(words[:bar], several=False) + _parents(words[bar + 1 :], draft)
    else:
        names = _parents(words, draft)
    if not names:
        raise tokens.fault("expected a variable")
    node = draft.family(names[0], names[1:], line)
    tokens.expect("{")
    node.set_table(_table(tokens, node), line)


def _parents(words: list[str], draft: Draft) -> list[str]:
    as_one = _names(words, several=False)
    return as_one if all(map(draft.has, as_one)) else _names(words)


def _table(tokens: Tokens, node: Node) -> Floats:
    line, states = tokens.line, len(node.labels)
    codes = [{label: code for code, label in enumerate(it.labels)} for it in node.parents]
    rows: dict[int, Floats] = {}
    whole: dict[str, Floats] = {}
    while not tokens.accept("}"):
        entry = tokens.expect("(", "table", "default", "property")
        row = _row_number(tokens, codes) if entry == "(" else None
        words = [word for word in tokens.until(";") if word != ","]
        if entry == "property":
            continue
        if row in rows or entry in whole:
            raise tokens.fault(f"this entry of {brief(node.name)} is given twice")
        if entry != "table" and len(words) != states:
            raise tokens.fault(f"{brief(node.name)} needs {states} probabilities, not {len(words)}")
        if row is None:
            whole[entry] = numbers(words, tokens.line)
        else:
            rows[row] = numbers(words, tokens.line)
    count = int(np.prod(node.shape[:-1]))
    if "table" in whole:
        if whole["table"].size != count * states:
            return whole["table"]  # refused for its size by the caller
        table = whole["table"].reshape(states, count).T  # here the child varies slowest
    elif "default" in whole or len(rows) == count:
        table = np.tile(whole.get("default", np.zeros(states)), (count, 1))
    else:
        raise fault(line, f"{brief(node.name)} has {len(rows)} of its {count} rows")
    for row, values in rows.items():
        table[row] = values
    return table


def _row_number(tokens: Tokens, codes: list[dict[str, int]]) -> int:
    labels = _names(tokens.until(")"), several=len(codes) > 1)
    if len(labels) != len(codes) or not all(map(dict.__contains__, codes, labels)):
        raise tokens.fault(f"({listed(labels)}) are not states of the parents")
    row = 0
    for of_parent, label in zip(codes, labels, strict=True):
        row = row * len(of_parent) + of_parent[label]
    return row
