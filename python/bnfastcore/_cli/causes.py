"""The commands on what a network's graph implies."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from bnfastcore._cli import flags, query_flags, results
from bnfastcore._cli.results import shown
from bnfastcore._network import load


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


def _declare_effect(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    add = parser.add_argument
    add("cause", metavar="CAUSE")
    add("outcome", metavar="OUTCOME")
    add(
        "--between",
        nargs=2,
        metavar="VALUE",
        help="of the cause; default: its first and last state, or its quartiles",
    )
    add("--label", metavar="VALUE", help="the outcome's state to follow; default: its last")
    add("--figures", action="store_true", help="print tab-separated lines, and no sentences")
    query_flags.declare_sampling(parser, threads=False)


def _effect(given: Namespace) -> None:
    options = flags.present(given, ("between", "label", *query_flags.SAMPLING))
    effect = load(given.network).effect(given.cause, given.outcome, **options)
    if not given.figures:
        results.put_text(f"{effect}\n")
        return
    for figure in ("value", "low", "high", "standard_error"):
        print(f"{figure}\t{getattr(effect, figure):.6g}")
    print(f"identified\t{'yes' if effect.identified else 'no'}")
    if effect.adjustment is not None:
        print("\t".join(["adjustment", *map(shown, effect.adjustment)]))


COMMANDS = {
    "cpdag": ("list the edges, with arrows where identified", query_flags.declare_network, _cpdag),
    "blanket": ("list a variable's Markov blanket", _declare_blanket, _blanket),
    "separated": ("say whether variables are d-separated", _declare_separated, _separated),
    "effect": ("say what setting one variable does to another", _declare_effect, _effect),
}
