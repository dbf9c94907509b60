"""The commands that allow for hidden causes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from bnfastcore._base.errors import require
from bnfastcore._base.option import Stage
from bnfastcore._cli import flags, results
from bnfastcore._formats import pag_formats
from bnfastcore._learning.bootstrap_pag import bootstrap_pag
from bnfastcore._learning.learn_pag import NOT_FOR_PAGS, learn_pag
from bnfastcore._plots import picture


def _declare_learn(parser: ArgumentParser) -> None:
    help_ = ".json, Tetrad's .txt, pcalg's .csv, .svg, .png or .pdf; repeat for more"
    parser.add_argument("-o", "--output", action="append", metavar="FILE", help=help_)
    flags.declare(parser, Stage.PAG, without=NOT_FOR_PAGS)


def _learn(given: Namespace) -> None:
    paths = results.checked_paths(given.output or (), [given.data])
    for path in paths:
        if results.is_picture(path):
            picture.checked_format(path)
            require("pygraphviz", "drawing a PAG", "plot")
        else:
            pag_formats.check_path(path)
    pag = learn_pag(given.data, **flags.options(given))
    for path in sorted(paths, key=results.is_picture):
        (pag.plot if results.is_picture(path) else pag.save)(path)
    print(pag)


def _declare_bootstrap(parser: ArgumentParser) -> None:
    help_ = "for the shares: .csv, .tsv or .parquet; default: the terminal"
    parser.add_argument("-o", "--output", metavar="FILE", help=help_)
    parser.add_argument("--replicates", type=int, metavar="N", help="default: 50")
    flags.declare(parser, Stage.PAG, without=NOT_FOR_PAGS)


def _bootstrap(given: Namespace) -> None:
    path = results.table_path(given.output, given.data)
    options = flags.options(given) | flags.present(given, ["replicates"])
    shares = bootstrap_pag(given.data, **options)
    results.put_table(shares.table(), path)
    print(shares._summary(), file=sys.stderr)


COMMANDS = {
    "learn-pag": ("learn what holds even if causes are hidden", _declare_learn, _learn),
    "bootstrap-pag": ("say how sure each mark of a PAG is", _declare_bootstrap, _bootstrap),
}
