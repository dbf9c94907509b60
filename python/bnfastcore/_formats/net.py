"""Hugin's NET language, as far as it describes discrete chance nodes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from bnfastcore._base.errors import brief
from bnfastcore._formats import identifiers
from bnfastcore._formats.draft import Draft, Floats, fault, sum_to_one
from bnfastcore._formats.tokens import Tokens, unquoted
from bnfastcore._model.bayes_net import BayesNet

# pyAgrum takes this name for a keyword.
_SPELLING = identifiers.Spelling(
    "NET", identifiers.word, identifiers.word_or_number, r"^experience$"
)

# Attributes of a potential that say nothing of its probabilities.
_BESIDE_DATA = ("experience", "fading", "model_nodes", "samples_per_interval")


def write(network: BayesNet) -> str:
    lines = ["net", "{", "}"]
    nodes = identifiers.written(network, _SPELLING)
    identifiers.warn_of_constants(network, "NET")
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
    tokens = Tokens(text, r"(?:%|//)[^\r\n]*", r'[^\s{}()=;|,"%]+')
    draft = Draft(_SPELLING)
    # A class without instances of other classes is a plain network.
    if is_class := tokens.accept("class"):
        tokens.take()
        tokens.expect("{")
    while tokens.peek() != ("}" if is_class else ""):
        tokens.accept("discrete")
        block = tokens.take()
        if is_class and tokens.accept("="):
            _pass(_value(tokens, block))
        elif block == "net":
            _pass(_attributes(tokens))
        elif block == "node":
            _node(tokens, draft)
        elif block == "potential":
            _potential(tokens, draft)
        else:
            raise tokens.fault(
                f"expected 'net', 'node' or 'potential', not {brief(block)}; "
                "only discrete chance nodes are supported"
            )
    if tokens.accept("}") and tokens.peek():
        tokens.take()
        raise tokens.fault("there is more after the class; only one class is supported")
    return draft.network()


def _node(tokens: Tokens, draft: Draft) -> None:
    line, name = tokens.line, tokens.take()
    kept = {
        key: tokens.held(map(unquoted, value))
        for key, value in _attributes(tokens)
        if key in ("states", "state_values", "subtype", identifiers.NOTE)
    }
    states = kept.get("states", [])
    if "" in states:  # these are known by their values, or else by their places
        values = kept.get("state_values", [])
        if kept.get("subtype") == ["interval"]:
            values = [f"{low} - {high}" for low, high in pairwise(values)]
        elif kept.get("subtype") == ["boolean"]:
            values = ["false", "true"]
        if len(values) != len(states):
            values = list(map(str, range(len(states))))
        states = [state or value for state, value in zip(states, values, strict=True)]
    draft.declare(name, states, line, "".join(kept.get(identifiers.NOTE, ())))


def _potential(tokens: Tokens, draft: Draft) -> None:
    line = tokens.line
    tokens.expect("(")
    child, *given = tokens.held(word for word in tokens.until(")") if word != ",") or [""]
    if given[:1] not in ([], ["|"]):
        raise fault(line, "a potential is for one variable, with its parents after '|'")
    node = draft.family(child, given[1:], line)
    instead = None
    for key, value in _attributes(tokens):
        if key == "data":
            node.table = _from_weights(node.numbers(value, line).reshape(node.row_count, -1))
        elif key not in _BESIDE_DATA:
            first = next(value, None)
            if first and (key == "model_data" or not first.startswith('"')):
                instead = key
    if node.table is None:
        if instead:
            raise fault(
                line,
                f"{brief(child)} has {brief(instead)} but no 'data'; expressions are not "
                "supported, so save the network with its tables",
            )
        states = len(node.labels)
        node.table = partial(np.full, node.row_count * states, 1 / states)


def _from_weights(rows: Floats) -> Floats:
    """Hugin takes any row as weights. One of fractions alone is likelier a slip, and stays."""
    with np.errstate(all="ignore"):
        sums = rows.sum(axis=1)
    are_weights = (rows.max(axis=1) >= 1) & (rows.min(axis=1) >= 0) & np.isfinite(sums)
    return rows / np.where(are_weights & ~sum_to_one(sums), sums, 1)[:, None]


def _attributes(tokens: Tokens) -> Iterator[tuple[str, Iterator[str]]]:
    """Yield the pairs of a block of ``name = value;``. What is left of a value is passed over."""
    tokens.expect("{")
    while (key := tokens.take()) != "}":
        tokens.expect("=")
        value = _value(tokens, key)
        yield key, value
        _pass(value)


def _value(tokens: Tokens, key: str) -> Iterator[str]:
    """The brackets of a value only group it, and are dropped."""
    for word in tokens.until(";"):
        if word == "=" and key != "model_data":
            raise tokens.fault(f"expected ';' after the value of {brief(key)}")
        if word not in ("(", ")", ","):
            yield word


def _pass(items: Iterator[object]) -> None:
    for _ in items:
        pass
