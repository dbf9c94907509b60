"""The flags that several commands share, and their meaning as arguments of the library."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief
from bnfastcore._learning.options import GOALS, LIKELIHOODS
from bnfastcore._network import Network, load
from bnfastcore._schema import BINNINGS, NUMERIC, as_number, numerals
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.read import read_for

if TYPE_CHECKING:
    from bnfastcore._tables.unread import Unread

LAYOUT = ("sep", "encoding", "header", "skip_rows", "skip_after_header", "sheet")
_PLAIN = (*LAYOUT, "decimal", "counts", "weights", "ignore_case", "numeric", "binning")
_LISTS = ("columns", "exclude", "continuous")
TABLE = (*_PLAIN, *_LISTS, "missing_values", "interventions", "states", "bins", "edges")
SCORE = ("score", "equivalent_sample_size", "penalty", "arc_cost", "missing")
_SEARCH = [
    *SCORE,
    "goal",
    "prior",
    "likelihood",
    "method",
    "treewidth",
    "max_parents",
    "time_limit",
    "effort",
    "memory_limit",
    "seed",
    "chains",
    "threads",
]


def present(given: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the flags that were given, so that the library's defaults hold for the others."""
    return {name: value for name in names if (value := getattr(given, name, None)) is not None}


def declare_layout(parser: argparse.ArgumentParser) -> Any:
    parser.add_argument("data", metavar="DATA", help="CSV, Parquet, Excel, SPSS, Stata or .dat")
    group = parser.add_argument_group("reading the table")
    add = group.add_argument
    add(
        "--sep",
        type=_separator,
        metavar="CHAR",
        help="the separator, or 'tab'; by default recognised",
    )
    add("--decimal", metavar="CHAR", help="the decimal mark; by default recognised")
    add("--encoding", metavar="NAME", help="default: utf-8")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row has names")
    add("--skip-rows", type=int, metavar="N", help="lines above the header")
    add("--skip-after-header", type=int, metavar="N", help="rows below the header")
    add("--sheet", metavar="NAME", help="of a workbook; by default the first")
    add(
        "--missing-values",
        action="append",
        metavar="[COLUMN=]A,B",
        help="what means no value, in place of NA, N/A, NaN and ?",
    )
    return group


def declare_table(parser: argparse.ArgumentParser) -> None:
    add = declare_layout(parser).add_argument
    add("--columns", action="append", metavar="A,B", help="the columns to keep")
    add("--exclude", action="append", metavar="A,B", help="the columns to leave out")
    add("--counts", metavar="COLUMN", help="says how often each row occurred")
    add("--weights", metavar="COLUMN", help="of real numbers, such as a survey's weights")
    add(
        "--interventions",
        action="append",
        metavar="[VARIABLE=]COLUMN",
        help="names what was set in each row; or says whether that variable was",
    )
    add("--states", action="append", metavar="COLUMN=A,B", help="declare a column's states")
    add("--ignore-case", action="store_true", default=None, help="merge Yes and yes")
    add("--numeric", choices=NUMERIC, help="what becomes of measurements; default: bins")
    add("--continuous", action="append", metavar="A,B", help="the measurements; by default by rule")
    add(
        "--bins",
        action="append",
        metavar="[COLUMN=]N",
        help="bins for measurements (default: 4), or 'none'",
    )
    add("--edges", action="append", metavar="COLUMN=X,Y", help="the inner edges of a column's bins")
    add("--binning", choices=BINNINGS, help="default: quantile")
    add("--target", metavar="COLUMN", help="the variable to be predicted")


def declare_score(parser: argparse.ArgumentParser, missing: Sequence[str]) -> Any:
    group = parser.add_argument_group("scoring and searching")
    add = group.add_argument
    add("--score", choices=list(_core.SCORES), help="default: bic")
    add("--equivalent-sample-size", type=float, metavar="X", help="of bdeu; default: 1")
    add("--penalty", type=float, metavar="X", help="a multiple of that of bic or aic; default: 1")
    add("--arc-cost", type=float, metavar="NATS", help="on top of any score; default: 0")
    add(
        "--missing", choices=missing, help=f"what to do about missing values; default: {missing[0]}"
    )
    return group


def declare_search(parser: argparse.ArgumentParser, *, whole: bool) -> None:
    """Only a ``whole`` search, as opposed to one for parent sets, has a method and a seed."""
    add = declare_score(
        parser, ("em", "state", "drop", "error") if whole else ("error", "state", "drop")
    ).add_argument
    if whole:
        add("--goal", choices=GOALS, help="chooses whatever the other flags leave unset")
        add("--prior", type=prior, metavar="X", help="added to every count, or 'auto'; default: 1")
        add(
            "--likelihood", choices=LIKELIHOODS, help="that the parameters maximise; default: joint"
        )
        add(
            "--method",
            metavar="M",
            help="auto, anneal, exact, asobs-rpgw, asobs-random, k-greedy, k-astar, k-max or a-kg",
        )
        add("--treewidth", type=int, metavar="K", help="a bound that keeps exact inference fast")
        add("--seed", type=int, metavar="N", help="default: 0")
        add("--chains", type=int, metavar="N", help="how much search; --threads is only how fast")
        add("--start", metavar="NETWORK", help="a network to improve on")
        add("--method-option", action="append", metavar="NAME=X", help="such as coin=0.3")
    add("--max-parents", type=int, metavar="N", help="for each variable")
    add("--time-limit", type=float, metavar="S", help="wall seconds")
    add("--effort", type=float, metavar="X", help="instead, a multiple of the default work")
    add("--memory-limit", type=_size, metavar="SIZE", help="for caches, such as 500M or 2G")
    add("--threads", type=int, metavar="N", help="default: all cores")
    for flag in ("--required", "--forbidden"):
        add(
            flag,
            action="append",
            nargs=2,
            metavar=("PARENT", "CHILD"),
            help="an arc; repeat for more",
        )
    add("--tier", action="append", metavar="A,B", help="repeat, from causes to effects")
    add("--progress", action=argparse.BooleanOptionalAction, help="default: in a terminal")


def table(given: argparse.Namespace, network: Network | None = None) -> Dataset:
    """Read the table; for a network, as its own was read unless the flags say otherwise."""
    return read_for(network, given.data, **_reading(given))


def unread(given: argparse.Namespace) -> Unread:
    """Parse the table, and leave its numbers for a goal or a fold to treat."""
    from bnfastcore._tables.unread import Unread

    return Unread.of(given.data, **_reading(given))


def _reading(given: argparse.Namespace) -> dict[str, Any]:
    options = present(given, (*_PLAIN, "target"))
    for option, texts in present(given, _LISTS).items():
        options[option] = [name for text in texts for name in split(text)]
    if given.states:
        options["states"] = {name: _typed(split(text)) for name, text in map(pair, given.states)}
    bins: dict[str | None, object] = {
        name: None if text.lower() == "none" else number(text, "--bins takes N or COLUMN=N")
        for name, text in _by_column(given.bins)
    }
    for name, text in map(pair, given.edges or ()):
        bins[name] = [number(edge) for edge in split(text)]
    if bins:
        options["bins"] = bins[None] if list(bins) == [None] else bins
    if interventions := dict(_by_column(given.interventions)):
        if None in interventions and len(given.interventions) > 1:
            raise InputError(
                "--interventions takes one COLUMN, or VARIABLE=COLUMN for each variable"
            )
        options["interventions"] = interventions.get(None, interventions)
    return options | {"missing_values": missing_values(given)}


def missing_values(given: argparse.Namespace) -> dict[str | None, list[str]] | None:
    markers: dict[str | None, list[str]] = {}
    for name, text in _by_column(given.missing_values):
        markers.setdefault(name, []).extend(split(text))
    return markers or None


def search(given: argparse.Namespace) -> dict[str, Any]:
    options = present(given, (*_SEARCH, "target", "required", "forbidden", "progress"))
    if given.tier:
        options["tiers"] = list(map(split, given.tier))
    if start := getattr(given, "start", None):
        options["start"] = load(start)
    if settings := getattr(given, "method_option", None):
        options["method_options"] = {name: number(text) for name, text in map(pair, settings)}
    return options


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
        it.removeprefix("-").isdecimal() and as_number(it) is not None and not numerals.is_code(it)
        for it in labels
    )
    return list(map(int, labels)) if are_whole else list(labels)


def number(text: str, expected: str = "expected a number") -> float:
    if (number := as_number(text)) is None:
        raise InputError(f"{expected}, not {brief(text)}")
    return number


def prior(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) *([kmgt]?)b?", text.lower())
    if match is None:
        raise argparse.ArgumentTypeError(f"expected a size such as 500M, not {brief(text)}")
    return int(float(match[1]) * 1000 ** " kmgt".index(match[2] or " "))
