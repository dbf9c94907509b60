"""The commands for rows in time order."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from bnfastcore._base.errors import InputError, require
from bnfastcore._base.option import Stage
from bnfastcore._cli import flags, results
from bnfastcore._dynamic import DynamicNetwork
from bnfastcore._learning.learn_dynamic import learn_dynamic
from bnfastcore._learning.run import Interrupted
from bnfastcore._load import load

# A summary fits on a screen, however large the network.
_MOST_FAMILIES = 40


def _declare_learn(parser: ArgumentParser) -> None:
    help_ = ".json, .svg, .png or .pdf; repeat for more"
    parser.add_argument("-o", "--output", action="append", metavar="FILE", help=help_)
    flags.declare(parser, Stage.DYNAMIC)


def _learn(given: Namespace) -> None:
    from bnfastcore._formats import dynamic_format

    paths = results.checked_paths(given.output or (), [given.data])
    for path in paths:
        if results.is_picture(path):
            require("pygraphviz", "drawing a network", "plot")
        else:
            dynamic_format.check_path(path)

    def put(network: DynamicNetwork) -> None:
        for path in sorted(paths, key=results.is_picture):
            (network.plot if results.is_picture(path) else network.save)(path)
        _print_summary(network)

    try:
        network = learn_dynamic(given.data, **flags.options(given))
    except Interrupted as stop:
        put(stop.network)
        raise
    put(network)


def _print_summary(network: DynamicNetwork) -> None:
    print(network._summary())
    families: dict[str, list[str]] = {}
    for cause, lag, effect in network.arcs:
        parent = results.shown(cause) + f"[t-{lag}]" * bool(lag)
        families.setdefault(results.shown(effect), []).append(parent)
    for effect, causes in list(families.items())[:_MOST_FAMILIES]:
        print(f"  {effect} <- {', '.join(causes)}")
    if len(families) > _MOST_FAMILIES:
        print(f"  and {len(families) - _MOST_FAMILIES:,} more with parents")


def _declare_forecast(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a saved dynamic network")
    flags.declare(parser, Stage.LAYOUT | Stage.CELLS)
    add("--steps", type=int, metavar="N", help="default: 1")
    add("--level", type=float, metavar="P", help="of the intervals; default: 0.95")
    add("--samples", type=int, metavar="N", help="for a forecast that cannot be exact")
    add("--seed", type=int, metavar="N", help="of those samples")
    add("-o", "--output", metavar="FILE", help=".csv, .tsv or .parquet; default: the terminal")


def _forecast(given: Namespace) -> None:
    path = results.table_path(given.output, given.data, given.network)
    if not isinstance(network := load(given.network), DynamicNetwork):
        raise InputError(f"{given.network} is no dynamic network; learn-dynamic makes one")
    options = flags.options(given) | flags.present(given, ["steps", "level", "samples", "seed"])
    results.put_table(network.forecast(given.data, **options), path)


COMMANDS = {
    "learn-dynamic": ("learn a network from rows in time order", _declare_learn, _learn),
    "forecast": ("forecast the steps after a table", _declare_forecast, _forecast),
}
