"""The table of options as flags: how each kind of value is spelled on the command line."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bnfastcore._base.errors import InputError, brief
from bnfastcore._base.option import Option, Stage
from bnfastcore._base.options import OPTIONS
from bnfastcore._network import load
from bnfastcore._schema import as_number, numerals


@dataclass(frozen=True)
class _Spelling:
    metavar: str | tuple[str, ...] | None
    # From what argparse gives to the option's value.
    value: Callable[[Any], object] = lambda given: given
    arguments: dict[str, Any] = field(default_factory=dict)


def present(given: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the flags that were given, so that the library's defaults hold for the others."""
    return {name: value for name in names if (value := getattr(given, name, None)) is not None}


def flag_of(option: str) -> str:
    """A flag that is repeated for each item has the singular."""
    singular = {"tiers": "tier", "method_options": "method_option"}
    return "--" + singular.get(option, option).replace("_", "-")


def declare(
    parser: argparse.ArgumentParser,
    stages: Stage,
    flag: str = "data",
    without: Collection[str] = (),
    **how: Any,
) -> None:
    """Declare the table's path, and a flag for each option of these stages, but for some."""
    parser.add_argument(
        flag, **how, metavar="DATA", help="CSV, Parquet, Excel, SPSS, Stata or .dat"
    )
    parser.set_defaults(stages=stages)
    reading = parser.add_argument_group("reading the table")
    learning = parser.add_argument_group("scoring, searching and fitting")
    for option in OPTIONS.values():
        if option.stage in stages and option.name not in without:
            _declare(reading if option.stage in Stage.READ | Stage.TIME else learning, option)
    if Stage.COLUMNS in stages:
        help_ = "take the rows as independent, whatever they look like"
        reading.add_argument(
            "--no-groups", dest="groups", action="store_const", const=False, help=help_
        )
    if Stage.NUMBERS in stages:
        help_ = "the inner edges of a column's bins"
        reading.add_argument("--edges", action="append", metavar="COLUMN=X,Y", help=help_)
    if Stage.CANDIDATES in stages:
        switch = argparse.BooleanOptionalAction
        learning.add_argument("--progress", action=switch, help="by default in a terminal")


def _declare(group: Any, option: Option) -> None:
    spelling = _SPELLINGS[option.kind]
    arguments = {"metavar": spelling.metavar} if spelling.metavar else {}
    arguments |= spelling.arguments | (
        {} if spelling.metavar else {"choices": option.choices} if option.choices else {}
    )
    default = "" if option.default in (None, (), "auto") else f"; default: {option.default}"
    group.add_argument(
        flag_of(option.name), dest=option.name, help=option.help + default, **arguments
    )


def options(given: argparse.Namespace) -> dict[str, Any]:
    """Return the library's arguments for the flags that `declare` added."""
    flags = present(
        given, (name for name, option in OPTIONS.items() if option.stage in given.stages)
    )
    values = {name: _SPELLINGS[OPTIONS[name].kind].value(flag) for name, flag in flags.items()}
    if edges := present(given, ["edges"]):
        bins = values.get("bins", {})
        values["bins"] = (bins if isinstance(bins, dict) else {None: bins}) | {
            name: list(map(number, split(text))) for name, text in map(pair, edges["edges"])
        }
    return values | present(given, ["progress"])


def _names(texts: list[str]) -> list[str]:
    return [name for text in texts for name in split(text)]


def _bins(texts: list[str]) -> object:
    bins = {
        name: None if text.lower() == "none" else number(text, "--bins takes N or COLUMN=N")
        for name, text in _by_column(texts)
    }
    return bins[None] if list(bins) == [None] else bins


def _interventions(texts: list[str]) -> object:
    columns = dict(_by_column(texts))
    if None in columns and len(texts) > 1:
        raise InputError("--interventions takes one COLUMN, or VARIABLE=COLUMN for each variable")
    return columns.get(None, columns)


def _rules(texts: list[str]) -> object:
    rules = dict(_by_column(texts))
    if None in rules and len(rules) > 1:
        raise InputError("--missing takes one RULE, or COLUMN=RULE for each of some columns")
    return rules.get(None, rules)


def _markers(texts: list[str]) -> dict[str | None, list[str]]:
    markers: dict[str | None, list[str]] = {}
    for name, text in _by_column(texts):
        markers.setdefault(name, []).extend(split(text))
    return markers


def split(text: str) -> list[str]:
    r"""Split at commas. A comma within a name is written ``\,``."""
    parts = re.split(r"(?<!\\),", text)
    return [part.strip().replace("\\,", ",") for part in parts if part.strip()]


def pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"expected NAME=VALUE, not {brief(text)}")
    return name.strip(), value.strip()


def _by_column(texts: Iterable[str] | None) -> Iterator[tuple[str | None, str]]:
    """A text without COLUMN= is for all other columns, whose key is None."""
    return (pair(text) if "=" in text else (None, text) for text in texts or ())


def _typed(labels: list[str]) -> list[Any]:
    """Whole numbers are numbers, as they are in the table."""
    are_whole = all(
        label.removeprefix("-").isdecimal()
        and as_number(label) is not None
        and not numerals.is_code(label)
        for label in labels
    )
    return list(map(int, labels)) if are_whole else list(labels)


def number(text: str, expected: str = "expected a number") -> float:
    if (number := as_number(text)) is None:
        raise InputError(f"{expected}, not {brief(text)}")
    return number


def _prior(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) *([kmgt]?)b?", text.lower())
    if match is None:
        raise argparse.ArgumentTypeError(f"expected a size such as 500M, not {brief(text)}")
    return int(float(match[1]) * 1000 ** " kmgt".index(match[2] or " "))


_REPEATED = {"action": "append"}
_SPELLINGS = {
    "whole": _Spelling("N", arguments={"type": int}),
    "bytes": _Spelling("SIZE", arguments={"type": _size}),
    "real": _Spelling("X", arguments={"type": float}),
    "text": _Spelling("NAME"),
    "choice": _Spelling(None),
    "switch": _Spelling(None, arguments={"action": argparse.BooleanOptionalAction}),
    "separator": _Spelling("CHAR", _separator),
    "sheet": _Spelling("NAME"),
    "name": _Spelling("COLUMN"),
    "names": _Spelling("A,B", _names, _REPEATED),
    "names or all": _Spelling("A,B", lambda texts: texts == ["all"] or _names(texts), _REPEATED),
    "markers": _Spelling("COLUMN=A,B", _markers, _REPEATED),
    "states": _Spelling(
        "COLUMN=A,B",
        lambda texts: {name: _typed(split(text)) for name, text in map(pair, texts)},
        _REPEATED,
    ),
    "bins": _Spelling("COLUMN=N", _bins, _REPEATED),
    "interventions": _Spelling("COLUMN", _interventions, _REPEATED),
    "rules": _Spelling("RULE", _rules, _REPEATED),
    "arcs": _Spelling(("PARENT", "CHILD"), arguments={**_REPEATED, "nargs": 2}),
    "graph": _Spelling("NETWORK", load),
    "tiers": _Spelling("A,B", lambda texts: list(map(split, texts)), _REPEATED),
    "prior": _Spelling("X", arguments={"type": _prior}),
    "settings": _Spelling(
        "NAME=X", lambda texts: {name: number(text) for name, text in map(pair, texts)}, _REPEATED
    ),
}
