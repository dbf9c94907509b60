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
from bnfastcore._base.option import Stage
from bnfastcore._cli import flags, results
from bnfastcore._formats import contents
from bnfastcore._learning.bootstrap import bootstrap
from bnfastcore._learning.cross_validation import cross_validate
from bnfastcore._learning.fit import fit, score
from bnfastcore._learning.learn import learn
from bnfastcore._learning.parent_sets import parent_sets
from bnfastcore._learning.run import Interrupted
from bnfastcore._network import Network, load
from bnfastcore._plots import picture

_NETWORK_FILES = (
    ".json, .bif, .xmlbif, .net, .xdsl, .uai, .dot, .graphml, .csv, .svg, .png or .html"
)
_SECONDS_TO_CONNECT = 10


def _options(given: Namespace, paths: list[Path]) -> dict[str, Any]:
    """Measurements go into bins for a format that can hold nothing else."""
    options = flags.options(given)
    for path in paths:
        if not results.is_picture(path) and _formats.holds_only_cpts(path):
            if options.setdefault("numeric", "bins") == "auto":
                options["numeric"] = "bins"
            if options["numeric"] != "bins":
                raise InputError(
                    f"{path} cannot hold continuous variables; save a .json file, or pass "
                    "numeric='bins'"
                )
    return options


def _declare_learn(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", action="append", metavar="FILE", help=f"{_NETWORK_FILES}; repeat for more"
    )
    flags.declare(parser, Stage.LEARN)


def _learn(given: Namespace) -> None:
    has_table = files.extension(files.as_path(given.data)) != ".jkl"
    paths = results.network_paths(given.output, given.data, has_table)
    options = _options(given, paths if has_table else [])

    def put(network: Network) -> None:
        results.put_network(network, paths)
        results.print_summary(network)
        if report := network.report:
            reason = report.stop_reason.replace("_", " ")
            print(f"{report.method} ran for {report.seconds:.2f} s ({reason})", file=sys.stderr)
            if report.choices:
                print(f"the goal chose {results.as_flags(report.choices)}", file=sys.stderr)
            if report.bounds:
                limits = f" ({', '.join(report.relative_to)})" if report.relative_to else ""
                print(f"no network scores above {report.upper_bound:,.1f}{limits}", file=sys.stderr)

    try:
        network = learn(given.data, **options)
    except Interrupted as stop:
        put(stop.network)
        raise
    put(network)


def _declare_parent_sets(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="a .jkl file; default: the terminal")
    parser.add_argument("--exhaustive", action="store_true", help="find every useful set")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    flags.declare(parser, Stage.PARENT_SETS)


def _parent_sets(given: Namespace) -> None:
    path = given.output and results.checked_paths([given.output], [given.data])[0]
    if path:
        contents.check_output(path)
    options = flags.options(given)
    with _cluster(given.scheduler) as executor:
        sets = parent_sets(given.data, exhaustive=given.exhaustive, executor=executor, **options)
    if path:
        sets.save(path)
    else:
        results.put_text(sets._text())
    print(sets._summary(), file=sys.stderr)


def _declare_score(parser: ArgumentParser) -> None:
    flags.declare(parser, Stage.SCORING)
    parser.add_argument("network", metavar="NETWORK", help="a saved network, or a .csv of arcs")


def _score(given: Namespace) -> None:
    print(f"{score(given.data, load(given.network), **flags.options(given)):.6f}")


def _declare_fit(parser: ArgumentParser) -> None:
    flags.declare(parser, Stage.FIT)
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a saved network, or a .csv of arcs")
    add("-o", "--output", action="append", required=True, metavar="FILE", help=_NETWORK_FILES)


def _fit(given: Namespace) -> None:
    paths = results.network_paths(given.output, given.data)
    graph = load(given.network)
    # A network with parameters keeps its variables as they are, whatever the format.
    options = _options(given, [] if graph._net.has_model else paths)
    network = fit(given.data, graph, **options)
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
    add("--plot-network", metavar="FILE", help="for that network, as thick as its strengths")
    add("--threshold", type=float, metavar="X", help="its least strength; by default estimated")
    add("--plot", metavar="FILE", help="for a chart of the strengths: .svg or .png")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    flags.declare(parser, Stage.DYNAMIC)


def _bootstrap(given: Namespace) -> None:
    table_path = results.table_path(given.output, given.data)
    network_paths = results.network_paths(given.output_network, given.data)
    others = [given.output, given.plot, given.plot_network]
    results.checked_paths([*(given.output_network or ()), *filter(None, others)], [given.data])
    if given.plot:
        picture.checked_format(given.plot)
        require("matplotlib", "drawing a chart", "plot")
    if given.plot_network:
        picture.checked_format(given.plot_network)
        require("pygraphviz", "drawing a network", "plot")
    has_network = network_paths or given.plot_network
    if given.threshold is not None and not (has_network and 0 <= given.threshold <= 1):
        raise InputError(
            "--threshold needs --output-network or --plot-network, and must be from 0 to 1"
        )
    options = _options(given, network_paths) | flags.present(given, ["replicates"])
    with _cluster(given.scheduler) as executor:
        strengths = bootstrap(given.data, executor=executor, **options)
    results.put_table(strengths.table(), table_path)
    if has_network:
        network = strengths.network(threshold=given.threshold)
        results.put_network(network, network_paths)
        if given.plot_network:
            network.plot(given.plot_network, strengths=strengths)
    if given.plot:
        strengths.plot(given.plot)
    print(strengths._summary(), file=sys.stderr)


def _declare_cross_validate(parser: ArgumentParser) -> None:
    parser.add_argument("--folds", type=int, metavar="N", help="default: 5")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    flags.declare(parser, Stage.DYNAMIC)


def _cross_validate(given: Namespace) -> None:
    options = flags.options(given) | flags.present(given, ["folds"])
    with _cluster(given.scheduler) as executor:
        result = cross_validate(given.data, executor=executor, **options)
    figures = {result.measure: result.loss, "standard error": result.standard_error}
    if result.accuracy is not None:
        figures["accuracy"] = result.accuracy
    figures |= {f"fold {number}": loss for number, loss in enumerate(result.losses, 1)}
    for name, figure in figures.items():
        print(f"{name}\t{figure:.6g}")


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
    "cross-validate": (
        "say how well new rows are predicted",
        _declare_cross_validate,
        _cross_validate,
    ),
}
