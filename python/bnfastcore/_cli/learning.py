"""The commands that read a table to learn from it."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from bnfastcore import _formats
from bnfastcore._base import files
from bnfastcore._base.errors import FileError, InputError, require
from bnfastcore._cli import flags, results
from bnfastcore._learning.bootstrap import bootstrap
from bnfastcore._learning.fit import fit, score
from bnfastcore._learning.learn import Interrupted, learn
from bnfastcore._learning.parent_sets import parent_sets
from bnfastcore._network import Network, load
from bnfastcore._plots import picture
from bnfastcore._tables.dataset import Dataset

_NETWORK_FILES = ".json, .bif, .xmlbif, .net, .xdsl, .uai, .dot, .graphml, .csv, .svg or .png"
_SECONDS_TO_CONNECT = 10


def _table(given: Namespace, paths: list[Path], network: Network | None = None) -> Dataset:
    """Read the table, and refuse before any work a format that cannot hold its variables."""
    data = flags.table(given, network)
    for path in paths:
        if not results.is_picture(path):
            _formats.check_variables(path, data._variables)
    return data


def _declare_learn(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", action="append", metavar="FILE", help=f"{_NETWORK_FILES}; repeat for more"
    )
    flags.declare_table(parser)
    flags.declare_search(parser, whole=True)


def _learn(given: Namespace) -> None:
    has_table = files.extension(files.as_path(given.data)) != ".jkl"
    paths = results.network_paths(given.output, given.data, has_table)
    options = flags.search(given)
    if not has_table and (unused := flags.present(given, flags.TABLE)):
        raise InputError(f"{next(iter(unused))}= does not apply to parent sets")

    def put(network: Network) -> None:
        results.put_network(network, paths)
        results.print_summary(network)
        if report := network.report:
            reason = report.stop_reason.replace("_", " ")
            print(f"{report.method} ran for {report.seconds:.2f} s ({reason})", file=sys.stderr)
            if report.bounds:
                limits = f" ({', '.join(report.relative_to)})" if report.relative_to else ""
                print(f"no network scores above {report.upper_bound:,.1f}{limits}", file=sys.stderr)

    try:
        network = learn(_table(given, paths) if has_table else given.data, **options)
    except Interrupted as stop:
        put(stop.network)
        raise
    put(network)


def _declare_parent_sets(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="a .jkl file; default: the terminal")
    parser.add_argument("--exhaustive", action="store_true", help="find every useful set")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    flags.declare_table(parser)
    flags.declare_search(parser, whole=False)


def _parent_sets(given: Namespace) -> None:
    path = given.output and results.checked_path(given.output, [given.data])
    data, options = flags.table(given), flags.search(given)
    with _cluster(given.scheduler) as executor:
        sets = parent_sets(data, exhaustive=given.exhaustive, executor=executor, **options)
    if path:
        sets.save(path)
    else:
        results.put_text(sets._text())
    print(sets._summary(), file=sys.stderr)


def _declare_score(parser: ArgumentParser) -> None:
    flags.declare_table(parser)
    parser.add_argument("network", metavar="NETWORK", help="a saved network, or a .csv of arcs")
    flags.declare_score(parser, ("error", "state", "drop"))


def _score(given: Namespace) -> None:
    network = load(given.network)
    data = flags.table(given, network)
    options = flags.present(given, ("score", "equivalent_sample_size", "penalty", "missing"))
    print(f"{score(data, network, **options):.6f}")


def _declare_fit(parser: ArgumentParser) -> None:
    flags.declare_table(parser)
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a saved network, or a .csv of arcs")
    add("-o", "--output", action="append", required=True, metavar="FILE", help=_NETWORK_FILES)
    add("--prior", type=float, metavar="X", help="added to every count; default: 1")
    add("--missing", choices=("em", "state", "drop", "error"), help="default: em")
    add("--threads", type=int, metavar="N", help="default: all cores")


def _fit(given: Namespace) -> None:
    paths = results.network_paths(given.output, given.data)
    graph = load(given.network)
    options = flags.present(given, ("prior", "missing", "threads"))
    network = fit(_table(given, paths, graph), graph, **options)
    results.put_network(network, paths)
    results.print_summary(network)


def _declare_bootstrap(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="for the strengths: .csv, .tsv or .parquet; default: the terminal",
    )
    add("--replicates", type=int, metavar="N", help="default: 200")
    add("--output-network", action="append", metavar="FILE", help="for the averaged network")
    add("--threshold", type=float, metavar="X", help="its least strength; by default estimated")
    add("--plot", metavar="FILE", help="for a chart of the strengths: .svg or .png")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    flags.declare_table(parser)
    flags.declare_search(parser, whole=True)


def _bootstrap(given: Namespace) -> None:
    table_path = results.table_path(given.output, given.data)
    network_paths = results.network_paths(given.output_network, given.data)
    if given.plot:
        picture.checked_format(given.plot)
        require("matplotlib", "drawing a chart", "plot")
    if given.threshold is not None and not (network_paths and 0 <= given.threshold <= 1):
        raise InputError("--threshold needs --output-network, and must be from 0 to 1")
    data = _table(given, network_paths)
    options = flags.search(given) | flags.present(given, ["replicates"])
    with _cluster(given.scheduler) as executor:
        strengths = bootstrap(data, executor=executor, **options)
    results.put_table(strengths.table(), table_path)
    if network_paths:
        results.put_network(strengths.network(threshold=given.threshold), network_paths)
    if given.plot:
        strengths.plot(given.plot)
    print(strengths._summary(), file=sys.stderr)


def _cluster(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    distributed = require("distributed", "--scheduler", "dask")
    try:
        client: AbstractContextManager[Any] = distributed.Client(
            address, timeout=_SECONDS_TO_CONNECT
        )
    except (OSError, ValueError) as error:
        raise FileError(f"cannot reach the scheduler {address}: {error}") from error
    return client


COMMANDS = {
    "learn": ("learn a network from a table or a .jkl file", _declare_learn, _learn),
    "parent-sets": ("find each variable's best parent sets", _declare_parent_sets, _parent_sets),
    "score": ("score a network on a table", _declare_score, _score),
    "fit": ("fit the parameters of a given graph", _declare_fit, _fit),
    "bootstrap": ("say how sure each arc is", _declare_bootstrap, _bootstrap),
}
