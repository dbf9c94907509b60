"""The one door through which tables come in."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, InputTypeError, brief, warn
from bnfastcore._base.option import Stage
from bnfastcore._schema import HasSchema, Label, Name, Variables
from bnfastcore._tables.dataset import Dataset


def read_table(
    source: object,
    *,
    columns: Iterable[Name] | None = None,
    exclude: Iterable[Name] = (),
    counts: Name | None = None,
    weights: Name | None = None,
    groups: Name | None = None,
    interventions: Name | Mapping[Any, Any] | None = None,
    states: Mapping[Any, Sequence[Label]] | None = None,
    nominal: Iterable[Name] | bool | None = None,
    missing_values: Iterable[Label] | Mapping[Any, Iterable[Label]] | None = None,
    missing: str | Mapping[Any, str] | None = None,
    ignore_case: bool | None = None,
    numeric: str = "auto",
    continuous: Iterable[Name] | None = None,
    bins: int | str | Mapping[Any, int | Sequence[float] | None] | None = "auto",
    binning: str | None = None,
    target: Name | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    skip_rows: int = 0,
    skip_after_header: int | None = None,
    skip_footer: int | None = None,
    sheet: str | int | None = None,
    threads: int | None = None,
    like: HasSchema | None = None,
    unseen: str = "error",
) -> Dataset:
    """Read a table and encode it.

    Parameters
    ----------
    source
        The path of a CSV or other delimited file (also .gz), or of a Parquet, Feather, .dat,
        ARFF, Excel, SPSS or Stata file; a pandas, polars or Arrow table; a 2-D NumPy array; a
        mapping from names to columns; or a list of rows that are mappings.
    columns, exclude
        The columns to keep, and those to leave out. By default identifiers and free text are.
    counts
        A column of whole numbers that says how often each row occurred.
    weights
        A column of real numbers, such as a survey's weights. Only their ratios matter: a score's
        penalty sees the effective sample size.
    groups
        A column that says which rows belong together, such as a person's visits. A score counts a
        variable that is constant within a group once for it, and resamples and folds keep a group
        whole. False says that the rows are independent, whatever they look like.
    interventions
        A column that names the variables that an experiment set in each row, with commas between
        them; or a mapping from variables to columns of truth values. A row tells nothing about
        what causes a variable that was set in it.
    states
        Labels to declare, by column, in order. Some may be absent from the rows.
    nominal
        The columns of numbers that are only codes, so that each is a state; True for all.
    missing_values
        What means "no value", for all columns or by column, in place of markers such as NA, #N/A
        and -999. The key None is for the columns not named. An empty cell is always missing.
    missing
        What becomes of missing values, in all columns or by column, as for `learn`.
    ignore_case
        Whether labels that differ only in letter case or accents are one state. By default Yes
        and yes are, the genotypes AA and Aa are not, and a doubt is an error.
    numeric
        How measurements are modelled. Under "auto" they are numbers, and a goal chooses each one's
        family. "gaussian" allows only lines with normal noise, and "copula" those after a
        monotone map. "bins" makes them discrete.
    continuous
        Names of measurements. By default those are the columns of more than 16 numbers or dates.
    bins
        How many bins a measurement gets; None keeps every number as a state. By column, it is a
        number of bins, the inner edges, or None; the key None is for the rest. A CPT sees a
        continuous parent through these bins.
    binning, target
        "quantile" for equally full bins, or "uniform" for equally wide ones. "supervised" keeps
        the most information about the target, in ``bins`` bins or fewer, and "dependence" the
        most about all other columns.
    sep, decimal, day_first
        The separator, the decimal mark, and whether 01/02/2024 is in February. By default they
        are recognised, and a doubt is an error.
    encoding
        Of a text file without a byte-order mark. It is never guessed.
    header
        Whether the first row has the names. By default it must, and must not look like data.
    skip_rows, skip_after_header, skip_footer
        Lines to pass over above the header, rows below it, and rows at the end. By default a
        title, and rows of totals or notes, are recognised.
    sheet
        The name or number, from 0, of a workbook's sheet.
    threads
        Only how fast. By default, the cores that this process may use.
    like
        Read the columns of this network or table, with its labels, bin edges and scales.
    unseen
        With ``like``: "missing" takes a value that is no known state as missing.

    Examples
    --------
    >>> read_table("examples/lawn.csv", columns=["rain", "grass"]).states
    {'rain': ('no', 'yes'), 'grass': ('dry', 'wet')}
    """
    options = option_table.checked(
        "read_table", Stage.READ | Stage.MISSING, option_table.arguments(locals())
    )
    if isinstance(source, Dataset):
        raise InputTypeError("this Dataset is already read; pass the options with its source")
    if target is not None and binning != "supervised":
        raise InputError("target= applies only to binning='supervised'")
    if like is not None:
        return _like(source, options, like, unseen)
    if unseen != "error":
        raise InputError("unseen= needs like=")
    data = as_dataset(source, options)
    if rules := options.get("missing"):
        from bnfastcore._tables import gaps

        rules = dict.fromkeys(map(str, data.variables), rules) if isinstance(rules, str) else rules
        data = gaps.with_rules(data, rules)
        data._recipe = {**data._recipe, "missing": options["missing"]}
    # Bins that looked at other columns are fitted again in each fold. Others are settled.
    if data._table and not (data._is_open or data._table.numbers.fits_bins):
        data._table = None
    return data


def as_dataset(
    data: object,
    options: Mapping[str, Any],
    wanted: Collection[Name] = (),
    reference: Variables | None = None,
    recipe: Mapping[str, Any] | None = None,
) -> Dataset:
    """Read any call's table by its checked options; see `build.dataset`.

    A ``recipe`` says which columns are no variables, as far as the table has them.
    """
    # Importing pyarrow is slow, so it waits until there is a table.
    from bnfastcore._tables import build

    options = option_table.within(Stage.READ, options)
    if not isinstance(data, Dataset):
        table = build.raw_table(data, options, reference)
        inherited = applicable(recipe or {}, table.places().keys(), reference)
        return build.dataset(table, inherited | options, wanted, reference)
    taken = Stage.THREADS | Stage.TARGET | (Stage.NUMBERS if data._is_open else Stage(0))
    option_table.refuse(Stage.READ & ~taken, options, "a Dataset, which is already read")
    if not data._is_open:
        return data
    choices = option_table.within(Stage.NUMBERS | Stage.TARGET, options)
    if reference is not None and not option_table.within(Stage.NUMBERS, options):
        choices |= build.as_modelled_in(reference, data._variables)
    return build.viewed(data, choices) if choices else data


def applicable(
    recipe: Mapping[str, Any], names: Collection[str], reference: Variables | None
) -> dict[str, Any]:
    options = option_table.from_recipe(recipe, Stage.COLUMNS | Stage.EXPERIMENTS)
    if options.pop("columns", None) and reference is not None:
        options["exclude"] = [name for name in names if reference.find(name) is None]
    if excluded := [name for name in options.pop("exclude", ()) if str(name) in names]:
        options["exclude"] = excluded

    def columns_in(option: str) -> Iterable[object]:
        value = options[option]
        return [*value, *value.values()] if isinstance(value, dict) else checks.one_or_many(value)

    absent = {option for option in options if not set(map(str, columns_in(option))) <= set(names)}
    for option in sorted(absent & {"counts", "weights"}):
        warn(f"the table lacks the network's {option}, {brief(options[option])}; rows count once")
    return {option: value for option, value in options.items() if option not in absent}


def _like(source: object, options: Mapping[str, Any], like: object, unseen: str) -> Dataset:
    from bnfastcore._tables import build, summary_rows

    if not isinstance(like, HasSchema) or not all(like._variables.state_counts()):
        raise InputTypeError(f"like must be a network with states, or a Dataset, not {brief(like)}")
    option_table.refuse(
        Stage.STATES | Stage.NUMBERS | Stage.MISSING, options, "like=, which sets all the variables"
    )
    table = build.raw_table(source, options, like._variables)
    table = summary_rows.without_summaries(table, options.get("skip_footer"))
    return build.conformed(table, like._variables, unseen, options)
