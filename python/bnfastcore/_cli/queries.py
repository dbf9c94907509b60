"""The commands that start from a saved network."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from bnfastcore._base import files
from bnfastcore._base.errors import InputError
from bnfastcore._base.option import Stage
from bnfastcore._cli import causes, flags, query_flags, results
from bnfastcore._cli.results import shown
from bnfastcore._model.inference import Sampling
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior, percent
from bnfastcore._network import Network, load
from bnfastcore._pag import Pag, compare, load_with_pags
from bnfastcore._plots import picture
from bnfastcore._schema import spelled

_TABLE_FILES = ".csv, .tsv or .parquet; default: the terminal"


def _declare_quantiles(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--quantiles", metavar="P,Q", help="of continuous variables, such as 0.05,0.95"
    )


def _levels(given: Namespace) -> list[float]:
    return [flags.number(text) for text in flags.split(given.quantiles or "")]


def _figures(
    posterior: ContinuousPosterior | Mapping[Any, float], levels: list[float]
) -> Iterator[tuple[Any, str]]:
    """Yield each label or summary with its number, and then its standard error if it has one."""
    if isinstance(posterior, ContinuousPosterior):
        error = f"\t{posterior.standard_error:.2g}" if posterior.effective_samples else ""
        yield "mean", f"{posterior.mean:.12g}{error}"
        yield "sd", f"{posterior.sd:.6g}"
        yield from ((percent(level), f"{posterior.quantile(level):.12g}") for level in levels)
        return
    errors = posterior.standard_errors if isinstance(posterior, SampledPosterior) else {}
    for label, share in posterior.items():
        yield label, f"{share:.6g}" + (f"\t{errors[label]:.2g}" if errors else "")


def _declare_query(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every variable")
    query_flags.declare_conditions(parser)
    _declare_quantiles(parser)
    query_flags.declare_sampling(parser)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--joint", action="store_true", help="the named variables' joint posterior")
    kind.add_argument(
        "--most-probable", action="store_true", help="the most probable assignment of all variables"
    )


def _query(given: Namespace) -> None:
    network = load(given.network)
    conditions, names = query_flags.conditions(given, network), given.names or network.variables
    sampling, levels = flags.present(given, query_flags.SAMPLING), _levels(given)
    if levels and (given.joint or not network.continuous):
        raise InputError("--quantiles needs a continuous variable")
    if given.most_probable:
        if sampling:
            raise InputError(
                "--most-probable is exact, so it takes no --samples, --seed or --threads"
            )
        if given.names:
            raise InputError("--most-probable assigns all variables together, so it takes no names")
        best = network.most_probable(**conditions)
        lines = [f"{shown(name)}\t{shown(label)}" for name, label in best.items()]
    elif given.joint:
        figures = _figures(network.joint(names, **conditions, **sampling), levels)
        lines = ["\t".join([*map(shown, labels), figure]) for labels, figure in figures]
    else:
        lines = [
            f"{shown(name)}\t{shown(label)}\t{figure}"
            for name, posterior in network.query(names, **conditions, **sampling).items()
            for label, figure in _figures(posterior, levels)
        ]
    print("\n".join(lines))


def _declare_predict(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    flags.declare(parser, Stage.ROWS & ~Stage.THREADS)
    add = parser.add_argument
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--target", metavar="NAME", help="the variable to predict")
    kind.add_argument(
        "--impute", action="store_true", help="fill the table's missing values instead"
    )
    add("--probabilities", action="store_true", help="add the target's posterior, or its sd")
    _declare_quantiles(parser)
    add(
        "--unseen",
        choices=("error", "missing", "nearest"),
        default="error",
        help="what a value that is no known state is; default: error",
    )
    add("--keep", metavar="A,B", help="columns to carry through, such as an ID; --impute keeps all")
    add("--draws", type=int, metavar="N", help="with --impute: so many random fillings, stacked")
    query_flags.declare_sampling(parser)
    add("-o", "--output", metavar="FILE", help=_TABLE_FILES)


def _predict(given: Namespace) -> None:
    from bnfastcore._tables import rows

    path = results.table_path(given.output, given.data, given.network)
    network = load(given.network)
    stays_text = path is None or files.extension(path) != ".parquet"
    source = rows.Source(given.data, flags.options(given) | {"threads": given.threads}, stays_text)
    results.put_table((_imputed if given.impute else _predicted)(given, network, source), path)


def _imputed(given: Namespace, network: Network, source: object) -> Any:
    import pyarrow as pa

    from bnfastcore._model.row_queries import impute

    for flag in ("probabilities", "quantiles", "keep"):
        if getattr(given, flag):
            raise InputError(f"--{flag} needs --target" + "; --impute keeps all" * (flag == "keep"))
    sampling = Sampling.checked(**flags.present(given, query_flags.SAMPLING))
    filled = impute(network._net, source, given.unseen, sampling, given.draws)
    if given.draws is None:
        return filled
    if "draw" in filled[0].column_names:
        raise InputError("--draws adds the column 'draw', but the table has one")
    return pa.concat_tables(
        table.add_column(0, "draw", pa.repeat(number, len(table)))
        for number, table in enumerate(filled, 1)
    )


def _predicted(given: Namespace, network: Network, source: object) -> Any:
    import pyarrow as pa

    from bnfastcore._model.row_queries import Prediction

    if given.draws is not None:
        raise InputError("--draws needs --impute")
    sampling, levels = (
        Sampling.checked(**flags.present(given, query_flags.SAMPLING)),
        _levels(given),
    )
    prediction = Prediction(
        network._net,
        source,
        given.target,
        given.unseen,
        sampling,
        quantiles=levels,
        keep=flags.split(given.keep or ""),
    )
    name, figures = prediction.variable.name, map(pa.array, prediction.posteriors.T)
    columns = {str(name): prediction.best()}
    if prediction.variable.is_continuous and (given.probabilities or levels):
        spreads = islice(zip(prediction.headings, figures, strict=True), 1, None)
        columns |= {f"{heading}({name})": column for heading, column in spreads}
    elif given.probabilities:
        names = (f"P({name}={spelled(label)})" for label in prediction.headings)
        columns.update(zip(names, figures, strict=True))
    return prediction.table(list(columns), list(columns.values()))


def _declare_sample(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("-n", "--rows", type=int, default=10, metavar="N", help="default: 10")
    query_flags.declare_conditions(parser)
    query_flags.declare_sampling(parser)
    parser.add_argument("--numbers", action="store_true", help="in place of the labels of bins")
    parser.add_argument("-o", "--output", metavar="FILE", help=_TABLE_FILES)


def _sample(given: Namespace) -> None:
    path = results.table_path(given.output, given.network)
    network = load(given.network)
    options = query_flags.conditions(given, network) | flags.present(given, query_flags.SAMPLING)
    results.put_table(network.sample(given.rows, numbers=given.numbers, **options), path)


def _declare_convert(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("output", metavar="FILE", help="its extension names the format")


def _convert(given: Namespace) -> None:
    paths = results.network_paths([given.output], given.network)
    results.put_network(load(given.network), paths)


def _declare_compare(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    parser.add_argument("reference", metavar="REFERENCE", help="the network taken as true")
    parser.add_argument("--arcs", action="store_true", help="list the arcs that differ")


def _compare(given: Namespace) -> None:
    comparison = compare(load_with_pags(given.network), load_with_pags(given.reference))
    for figure in ("shd", "shd_cpdag", "precision", "recall"):
        print(f"{figure}\t{getattr(comparison, figure):.6g}")
    for kind in ("extra", "missing", "reversed") if given.arcs else ():
        for parent, child in getattr(comparison, kind):
            print(f"{kind}\t{shown(parent)}\t{shown(child)}")


def _declare_plot(parser: ArgumentParser) -> None:
    query_flags.declare_network(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help=".svg, .png, .pdf or .html")
    add("--around", action="append", metavar="NAME", help="draw only this variable's surroundings")
    add("--depth", type=int, metavar="N", help="of those, in Markov blankets; default: 1")
    query_flags.declare_conditions(parser)
    add("--posteriors", action="store_true", help="show them even without evidence")
    add("--cpdag", action=BooleanOptionalAction, help="no arrow on an unidentified direction")
    add("--tier", action="append", metavar="A,B", help="repeat, from the top; default: as learned")
    add("--no-tiers", action="store_true", help="do not draw those that it was learned with")
    add("--reference", metavar="NETWORK", help="colour the differences from this one")
    add("--legend", action=BooleanOptionalAction, help="default: where the marks need one")
    add("--trace", action="store_true", help="draw the search's score over time instead")
    flags.declare(parser, Stage.OBSERVED, flag="--data")


def _plot(given: Namespace) -> None:
    picture.checked_format(given.output)
    results.checked_paths([given.output], filter(None, [given.network, given.data]))
    network = load_with_pags(given.network)
    options = flags.present(given, ("data", "around", "depth", "cpdag", "legend"))
    options |= flags.options(given)
    if given.tier and given.no_tiers:
        raise InputError("give --tier or --no-tiers, not both")
    if given.tier or given.no_tiers:
        options["tiers"] = list(map(flags.split, given.tier or ()))
    if given.reference:
        options["reference"] = load(given.reference)
    if given.posteriors:
        options["evidence"] = {}
    options |= query_flags.conditions(given, network)
    if isinstance(network, Pag):
        if given.trace or options.keys() - {"around", "depth"}:
            raise InputError("a PAG's picture takes only --around and --depth")
        network.plot(given.output, **options)
    elif not given.trace:
        network.plot(given.output, **options)
    elif options or network.report is None:
        raise InputError("--trace needs the .json file of a learned network, and no other flag")
    else:
        network.report.plot(given.output)


COMMANDS = {
    "query": ("print posteriors, given evidence", _declare_query, _query),
    "predict": (
        "predict a variable in each row, or fill missing values",
        _declare_predict,
        _predict,
    ),
    "sample": ("draw rows from a network", _declare_sample, _sample),
    **causes.COMMANDS,
    "convert": ("write a network in another format", _declare_convert, _convert),
    "compare": ("say how far a network is from another", _declare_compare, _compare),
    "plot": ("draw a network", _declare_plot, _plot),
}
