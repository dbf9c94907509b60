"""The flags of a query to a saved network: what was seen, what was set, and any sampling."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from bnfastcore._base.errors import InputError, brief
from bnfastcore._cli import flags
from bnfastcore._model.evidence import Between
from bnfastcore._schema import HasSchema

SAMPLING = ("samples", "seed", "threads")


def declare_network(parser: ArgumentParser) -> None:
    parser.add_argument(
        "network", metavar="NETWORK", help=".json, .bif, .xmlbif, .net, .xdsl or .uai"
    )


def declare_sampling(parser: ArgumentParser, threads: bool = True) -> None:
    add = parser.add_argument
    add("--samples", type=int, metavar="N", help="for answers that cannot be exact")
    add("--seed", type=int, metavar="N", help="of all that is drawn; default: 0")
    if threads:
        add("--threads", type=int, metavar="N", help="default: all cores")


def declare_conditions(parser: ArgumentParser) -> None:
    add = _declare_evidence(parser, "evidence and interventions")
    add("--likelihood", help="a state's likelihood; others have 0", metavar="NAME=VALUE:NUMBER")
    add("--do", help="a value that is set from outside")


def declare_subgroup(parser: ArgumentParser) -> None:
    _declare_evidence(parser, "the subgroup")
    parser.set_defaults(likelihood=None, do=None)


def _declare_evidence(parser: ArgumentParser, title: str) -> Callable[..., object]:
    """Return what adds a further flag to their group."""
    group = parser.add_argument_group(f"{title}; repeat a flag for more")
    add = partial(group.add_argument, action="append", metavar="NAME=VALUE")
    add("-e", "--evidence", help="an observation")
    add("--one-of", help="one of the states that the variable may be in")
    add("--at-least", help="the low end of a range")
    add("--at-most", help="the high end of a range")
    return add


def conditions(given: Namespace, network: HasSchema) -> dict[str, Any]:
    """Return the arguments ``evidence`` and ``do``, as far as flags give them."""
    evidence: dict[str, Any] = _once(given.evidence, network)
    sets: dict[str, set[str]] = {}
    for name, label in _pairs(given.one_of, network):
        sets.setdefault(name, set()).add(label)
    likelihoods: dict[str, dict[str, float]] = {}
    for name, text in _pairs(given.likelihood, network):
        label, colon, number = text.rpartition(":")
        if not colon or label in likelihoods.setdefault(name, {}):
            raise InputError(f"expected NAME=VALUE:NUMBER once for each state, not {brief(text)}")
        likelihoods[name][label] = flags.number(number)
    lows, highs = _once(given.at_least, network), _once(given.at_most, network)
    ranges = {name: Between(lows.get(name), highs.get(name)) for name in lows | highs}
    for more in (sets, likelihoods, ranges):
        if twice := evidence.keys() & more.keys():
            raise InputError(f"{brief(min(twice))} is in the evidence twice")
        evidence.update(more)
    both = {"evidence": evidence, "do": _once(given.do, network, "set")}
    return {argument: values for argument, values in both.items() if values}


def _once(
    texts: list[str] | None, network: HasSchema, how: str = "in the evidence"
) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in _pairs(texts, network):
        if name in values:
            raise InputError(f"{brief(name)} is {how} twice")
        values[name] = value
    return values


def _pairs(texts: list[str] | None, network: HasSchema) -> Iterator[tuple[str, str]]:
    """Names and values may both hold "=", so split where a known name ends."""
    most_signs = max(str(name).count("=") for name in network.variables)
    for text in texts or ():
        splits = (
            (text[:at].strip(), text[at + 1 :]) for at, sign in enumerate(text) if sign == "="
        )
        possible = islice(splits, most_signs + 1)
        known = (pair for pair in possible if network._variables.find(pair[0]) is not None)
        yield next(known, None) or flags.pair(text)
