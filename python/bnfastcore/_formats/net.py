"""Hugin's NET language, as far as it describes discrete chance nodes."""

from __future__ import annotations

from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers
from bnfastcore._formats.draft import Draft, fault, numbers
from bnfastcore._formats.tokens import Tokens, unquoted
from bnfastcore._model.bayes_net import BayesNet


def write(network: BayesNet) -> str:
    lines = ["net", "{", "}"]
    nodes = identifiers.written(network, "NET", identifiers.word, identifiers.word_or_number)
    for node in nodes:
        states = " ".join(f'"{state}"' for state in node.states)
        lines += [f"node {node.name}", "{", f"  states = ( {states} );"]
        if node.note:
            lines.append(f'  {identifiers.NOTE} = "{node.note}";')
        lines.append("}")
    for node in nodes:
        given = " ".join(parent.name for parent in node.parents)
        parts = [f"({' '.join(row)})" for row in node.rows]
        for parent in reversed(node.parents):
            size = len(parent.states)
            groups = (parts[first : first + size] for first in range(0, len(parts), size))
            parts = ["(" + "\n    ".join(group) + ")" for group in groups]
        head = f"potential ( {node.name}{given and ' | '}{given} )"
        lines += [head, "{", f"  data = {parts[0]};", "}"]
    return "\n".join(lines) + "\n"


def read(text: str) -> BayesNet:
    tokens = Tokens(text, r"%[^\n]*|//[^\n]*", r'[^\s{}()=;|,"%]+')
    draft = Draft()
    while tokens.next:
        tokens.accept("discrete")
        block = tokens.take()
        line = tokens.line
        if block == "net":
            _attributes(tokens)
        elif block == "node":
            name, attributes = tokens.take(), _attributes(tokens)
            states = [unquoted(state) for state in attributes.get("states", ())]
            note = "".join(map(unquoted, attributes.get(identifiers.NOTE, ())))
            draft.declare(name, states, line, note)
        elif block == "potential":
            tokens.expect("(")
            child, *given = [word for word in tokens.until(")") if word != ","] or [""]
            if given[:1] not in ([], ["|"]):
                raise fault(line, "a potential is for one variable, with its parents after '|'")
            node = draft.family(child, given[1:], line)
            node.set_table(numbers(_attributes(tokens).get("data", ()), line), line)
        else:
            raise tokens.fault(
                f"expected 'net', 'node' or 'potential', not {brief(block)}; "
                "only discrete chance nodes are supported"
            )
    return draft.network()


def _attributes(tokens: Tokens) -> dict[str, list[str]]:
    """Read a block of ``name = value;``. The brackets of a value only group it, and are dropped."""
    attributes = {}
    tokens.expect("{")
    while not tokens.accept("}"):
        name = tokens.take()
        tokens.expect("=")
        attributes[name] = [word for word in tokens.until(";") if word not in ("(", ")", ",")]
    return attributes
