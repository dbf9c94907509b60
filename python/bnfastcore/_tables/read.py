"""The one door through which tables come in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bnfastcore._base.errors import InputError
from bnfastcore._schema import HasSchema, Label, Name
from bnfastcore._tables.dataset import Dataset


def read_table(
    source: object,
    *,
    columns: Iterable[Name] | None = None,
    exclude: Iterable[Name] = (),
    counts: Name | None = None,
    weights: Name | None = None,
    interventions: Name | Mapping[Any, Any] | None = None,
    states: Mapping[Any, Sequence[Label]] | None = None,
    missing_values: Iterable[Label] | Mapping[Any, Iterable[Label]] | None = None,
    ignore_case: bool = False,
    numeric: str = "bins",
    continuous: Iterable[Name] | None = None,
    bins: int | Mapping[Any, int | Sequence[float] | None] | None = 4,
    binning: str = "quantile",
    target: Name | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    skip_rows: int = 0,
    skip_after_header: int = 0,
    sheet: str | int | None = None,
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
        The columns to keep, and those to leave out.
    counts
        A column of whole numbers that says how often each row occurred.
    weights
        A column of real numbers, such as a survey's weights. Only their ratios matter: a score's
        penalty sees the effective sample size.
    interventions
        A column that names the variables that an experiment set in each row, with commas between
        them; or a mapping from variables to columns of truth values. A row tells nothing about
        what causes a variable that was set in it.
    states
        Labels to declare, by column, in order. Some may be absent from the rows.
    missing_values
        What means "no value", for all columns or by column, in place of NA, N/A, NaN and ?.
        The key None is for the columns not named. An empty cell is always missing.
    ignore_case
        Merge labels that differ only in letter case, Unicode form or a final period.
    numeric
        What becomes of measurements. "bins" makes them discrete. "gaussian" keeps them
        continuous, and so does "copula", under which each is Gaussian after a monotone map.
    continuous
        The names of the measurements. By default a rule finds them: under "gaussian" and
        "copula", the columns of more than 16 numbers that no other option declares.
    bins
        How many bins a column of measurements gets; None keeps every number as a state.
        By column, it is a number of bins, the inner edges, or None; the key None is for the rest.
        A discrete child sees a continuous parent through these bins.
    binning, target
        "quantile" for equally full bins, or "uniform" for equally wide ones. "supervised" keeps
        the most information about the target, in ``bins`` bins or fewer, and "dependence" the
        most about all other columns.
    sep, decimal
        The separator and the decimal mark of a text file. By default they are recognised.
    encoding
        Of a text file. It is never guessed.
    header
        Whether the first row has the names. By default it must, and must not look like data.
    skip_rows, skip_after_header
        Lines to pass over above the header, and rows below it.
    sheet
        The name or number, from 0, of a workbook's sheet.
    like
        Read the columns of this network or table, with its labels, bin edges and scales.
    unseen
        With ``like``: "missing" takes a value that is no known state as missing.

    Examples
    --------
    >>> read_table("examples/lawn.csv", columns=["rain", "grass"]).states
    {'rain': ('no', 'yes'), 'grass': ('dry', 'wet')}
    """
    # Importing pyarrow is slow, so it waits until there is a table.
    from bnfastcore._tables import build, options

    layout = options.Layout(sep, encoding, header, skip_rows, skip_after_header, sheet)
    values = options.Values(
        states, missing_values, ignore_case, bins, binning, decimal, numeric, continuous, target
    )
    if target is not None and binning != "supervised":
        raise InputError("target= applies only to binning='supervised'")
    selection = options.Selection(columns, exclude, counts, weights, interventions)
    return build.dataset(source, layout, selection, values, like, unseen)


def as_dataset(data: object, graph: object = None) -> Dataset:
    return data if isinstance(data, Dataset) else read_for(graph, data)


def read_for(graph: object, source: object, **options: Any) -> Dataset:
    """Read a table by the rules that a network's own was read by, though its states may differ."""
    from bnfastcore._tables.options import ReferenceSchema

    like = ReferenceSchema(graph._variables) if isinstance(graph, HasSchema) else None
    return read_table(source, like=like, **options)
