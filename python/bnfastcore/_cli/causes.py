"""The commands on what a network's graph implies, and on what rows say of that."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from bnfastcore._base.errors import InputError
from bnfastcore._base.option import Stage
from bnfastcore._cli import flags, query_flags, results
from bnfastcore._cli.results import shown
from bnfastcore._network import Network, load
from bnfastcore._pag import Pag, load_with_pags
from bnfastcore._plots import picture


def _cpdag(given: Namespace) -> None:
    cpdag = load(given.network).cpdag()
    for mark, pairs in (("->", cpdag.arcs), ("--", cpdag.edges)):
        for first, second in pairs:
            print(f"{shown(first)}\t{mark}\t{shown(second)}")


def _declare_blanket(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("name", metavar="NAME")


def _blanket(given: Namespace) -> None:
    for name in load(given.network).markov_blanket(given.name):
        print(shown(name))


def _declare_separated(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("first", metavar="A,B", help="one variable or several")
    parser.add_argument("second", metavar="C,D", help="others")
    parser.add_argument("--given", default="", metavar="E,F", help="the variables that are known")


def _separated(given: Namespace) -> None:
    first, second, known = map(flags.split, (given.first, given.second, given.given))
    print("yes" if load(given.network).d_separated(first, second, known) else "no")


def _declare_question(parser: ArgumentParser, needs_data: bool) -> None:
    query_flags.declare_network(parser)
    add = parser.add_argument
    add("cause", metavar="CAUSE")
    add("outcome", metavar="OUTCOME")
    flags.declare(parser, Stage.OBSERVED, flag="--data", required=needs_data)
    add(
        "--label",
        metavar="VALUE",
        help="the outcome's state to follow; default: a mean, or the last",
    )
    add("--level", type=float, metavar="P", help="of the interval; default: 0.95")
    add("--figures", action="store_true", help="print tab-separated lines, and no sentences")
    query_flags.declare_subgroup(parser)


def _question(given: Namespace, network: Network | Pag) -> dict[str, Any]:
    options = flags.present(given, ("data", "label", "level")) | flags.options(given)
    return options | query_flags.conditions(given, network)


def _declare_effect(parser: ArgumentParser) -> None:
    _declare_question(parser, needs_data=False)
    parser.add_argument(
        "--between",
        nargs=2,
        metavar="VALUE",
        help="of the cause; default: its first and last state, or its quartiles",
    )
    query_flags.declare_sampling(parser, threads=False)


def _effect(given: Namespace) -> None:
    network = load_with_pags(given.network)
    if isinstance(network, Pag) and given.data is None:
        raise InputError("a PAG has no parameters, so its effects need --data")
    options = _question(given, network) | flags.present(given, ("between", "samples", "seed"))
    effect = network.effect(given.cause, given.outcome, **options)
    if not given.figures:
        results.put_text(f"{effect}\n")
        return
    for figure in ("value", "low", "high", "standard_error"):
        print(f"{figure}\t{getattr(effect, figure):.6g}")
    print(f"identified\t{'yes' if effect.identified else 'no'}")
    if effect.interval is not None:
        print("interval\t{:.6g}\t{:.6g}".format(*effect.interval))
    if effect.adjustment is not None:
        print("\t".join(["adjustment", *map(shown, effect.adjustment)]))


def _declare_curve(parser: ArgumentParser) -> None:
    _declare_question(parser, needs_data=True)
    parser.add_argument("--values", metavar="X,Y", help="of the cause; default: across its range")
    _declare_chart(parser)


def _curve(given: Namespace) -> None:
    _check_chart(given)
    network = load(given.network)
    values = None if given.values is None else flags.split(given.values)
    options = _question(given, network)
    curve = network.effect_curve(given.cause, given.outcome, values=values, **options)
    if given.figures:
        for point in zip(curve.values, curve.means, curve.low, curve.high, strict=True):
            print("\t".join(f"{number:.6g}" for number in point))
    else:
        results.put_text(f"{curve}\n")
    if given.output:
        curve.plot(given.output)


def _declare_check(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    flags.declare(parser, Stage.OBSERVED)
    add = parser.add_argument
    add("--alpha", type=float, metavar="P", help="the chance of any false alarm; default: 0.05")
    add("--seed", type=int, metavar="N", help="of all that is drawn; default: 0")
    _declare_chart(parser)


def _check(given: Namespace) -> None:
    _check_chart(given)
    options = flags.options(given) | flags.present(given, ("alpha", "seed"))
    check = load(given.network).check(given.data, **options)
    results.put_text(f"{check}\n")
    if given.output:
        check.plot(given.output)


def _declare_chart(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="a chart: .svg, .png, .pdf or .html")


def _check_chart(given: Namespace) -> None:
    if given.output:
        picture.checked_format(given.output)
        results.checked_paths([given.output], [given.network, given.data])


COMMANDS = {
    "cpdag": ("list the edges, with arrows where identified", query_flags.declare_network, _cpdag),
    "blanket": ("list a variable's Markov blanket", _declare_blanket, _blanket),
    "separated": ("say whether variables are d-separated", _declare_separated, _separated),
    "effect": ("say what setting one variable does to another", _declare_effect, _effect),
    "curve": ("estimate an outcome across a number's range", _declare_curve, _curve),
    "check": ("say where a network and a table disagree", _declare_check, _check),
}
