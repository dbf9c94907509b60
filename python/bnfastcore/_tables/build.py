"""From a source to a `Dataset`: read, choose the columns, encode each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks, files
from bnfastcore._base.errors import InputError, InputTypeError, brief, engine_errors, listed, warn
from bnfastcore._schema import HasSchema, Name, Variable, Variables
from bnfastcore._tables import encode, frames, notices, output, readers
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.encode import NO_COUNTS, ColumnEncoder, Encoded
from bnfastcore._tables.fitted_bins import FittedBins
from bnfastcore._tables.observations import Observations
from bnfastcore._tables.options import DEFAULT_BINS, Layout, ReferenceSchema, Selection, Values
from bnfastcore._tables.raw import RawTable

# From so many rows on, a column's work is mostly outside the GIL, and threads pay.
_ROWS_FOR_THREADS = 50_000


def dataset(
    source: object, layout: Layout, selection: Selection, values: Values, like: object, unseen: str
) -> Dataset:
    if isinstance(source, Dataset):
        raise InputTypeError("this Dataset is already read; pass the options with its source")
    table = raw_table(source, layout, like._variables if isinstance(like, HasSchema) else None)
    if like is not None and not isinstance(like, ReferenceSchema):
        return _like(table, selection, values, _variables_of(like, values), unseen)
    if unseen != "error":
        raise InputError("unseen= needs like=")
    data = encoded(table, selection, values, like._variables if like else None)
    if values.fits_bins:
        data._unread = table, selection, values
    elif table.rows >= _ROWS_FOR_THREADS:
        del table.columns[:]
        pa.default_memory_pool().release_unused()
    return data


def encoded(
    table: RawTable,
    selection: Selection,
    values: Values,
    reference: Variables | None = None,
    *,
    training: NDArray[np.uint32] | None = None,
    quiet: bool = False,
) -> Dataset:
    """Bins and scales are fitted as if the rows had the counts ``training``, if it is given."""
    unnamed = {name for name in table.variable_names() if str(name).startswith("Unnamed: ")}
    table, places, observations = _selected(table, selection, values)
    with engine_errors():
        _core.check_shape(table.rows, len(places))
    seen = observations if training is None else replace(observations, counts=training)
    job = partial(_encode, table, values, seen.whole_weights(), reference or Variables(()))
    columns = _map(job, places, table.rows)
    if values.fits_bins:
        columns = _with_fitted_bins(table, columns, values, seen)
    for it in columns:
        if it.variable.name in unnamed and it.column is not None:
            it.remarks = {"unnamed": None}
    if not quiet:
        notices.announce(columns, table.has_lists)
    data = _assembled(columns, observations)
    if not quiet and observations.look_like_survey_weights(data._variables):
        notices.announce_survey_weights(selection.counts, data._codes.observations)
    return data


def _selected(
    table: RawTable, selection: Selection, values: Values
) -> tuple[RawTable, list[int], Observations]:
    """Return the table with every column named, the places of the variables, and how rows count."""
    table = replace(table, names=table.variable_names())
    found = Variables(map(Variable, table.names))
    found.indices(values.columns_named())
    places = range(len(found)) if selection.columns is None else found.indices(selection.columns)
    unwanted = set(found.indices(() if selection.exclude is None else selection.exclude))
    unwanted.update(map(found.index, selection.about_rows()))
    places = [place for place in dict.fromkeys(places) if place not in unwanted]
    return table, places, Observations.of(table, found, selection, values)


def _assembled(columns: list[Encoded], observations: Observations) -> Dataset:
    variables = Variables(it.variable for it in columns if it.column is not None)
    kept = [it.column for it in columns if it.column is not None]
    return Dataset(variables, observations.codes(variables, kept))


def _with_fitted_bins(
    table: RawTable, columns: list[Encoded], values: Values, seen: Observations
) -> list[Encoded]:
    """Encode each measurement again, with the edges that the other columns suggest."""
    first, counts, place_of = _assembled(columns, seen), seen.whole_weights(), table.places()
    target = None
    if values.binning == "supervised":
        if values.target is None:
            raise InputError("binning='supervised' needs target=")
        target = first._variables.index(values.target)
    fitted = FittedBins(first._codes.columns(), first._weights(), values.binning, target)

    def again(number: int) -> Encoded:
        before = columns[number]
        variable, name = before.variable, before.variable.name
        bins, place = values.bins_of(name)[0], place_of[str(name)]
        if isinstance(bins, Iterable) or not (variable.is_continuous or variable.edges):
            return before
        numbers = ColumnEncoder(table, place, values, counts).numbers()
        if not (
            edges := fitted.edges(first._variables.index(name), numbers, int(bins or DEFAULT_BINS))
        ):
            return before
        kind: dict[str, Any] = (
            {"continuous": [name]} if variable.is_continuous else {"numeric": "bins"}
        )
        after = encode.encode(table, place, replace(values, bins={name: edges}, **kind), counts)
        after.variable = replace(after.variable, could_be_continuous=variable.could_be_continuous)
        return replace(after, remarks=before.remarks)

    return _map(again, list(range(len(columns))), table.rows)


def _like(
    table: RawTable, selection: Selection, values: Values, known: Variables, unseen: str
) -> Dataset:
    table, places, observations = _selected(table, selection, values)
    chosen = replace(
        table,
        names=[table.names[it] for it in places],
        columns=[table.columns[it] for it in places],
    )
    optional = table.names if selection.columns is None else known.names
    return conformed(
        chosen, known, unseen, values=values, observations=observations, optional=optional
    )


def _variables_of(like: object, values: Values) -> Variables:
    if not isinstance(like, HasSchema) or not all(like._variables.state_counts()):
        raise InputTypeError(f"like must be a network with states, or a Dataset, not {brief(like)}")
    if replace(values, missing_values=None, decimal=None) != Values():
        raise InputError(
            "like= sets the states, the bins and what is continuous, so they cannot be given too"
        )
    return like._variables


def _encode(
    table: RawTable, values: Values, counts: NDArray[np.uint32], reference: Variables, place: int
) -> Encoded:
    index = reference.find(table.names[place])
    if index is None or not reference[index].labels_as_parent:
        return encode.encode(table, place, values, counts)
    known = reference[index]
    if known.edges is None or values.bins != DEFAULT_BINS or values.numeric != "bins":
        return encode.encode(table, place, values.following(known), counts)
    bins = replace(known, labels=known.labels[: len(known.edges) + 1])
    return ColumnEncoder(table, place, values, counts, bins).conform(bins, "it is no number either")


def raw_table(source: object, layout: Layout, known: Variables | None = None) -> RawTable:
    if isinstance(source, str | os.PathLike):
        layout = replace(layout, known_names=known.names if known else ())
        table = readers.read(files.as_path(source), layout)
    else:
        layout.allow_only((), "a table in memory")
        table = output.raw_table(source) if isinstance(source, Dataset) else frames.read(source)
    with engine_errors():
        _core.check_shape(table.rows, len(table.names))
    twice = [name for name, count in Counter(map(str, table.names)).items() if count > 1 and name]
    if twice:
        raise InputError(f"two columns are named {listed(twice)}")
    return table


def conformed(
    table: RawTable,
    known: Variables,
    unseen: str,
    *,
    values: Values | None = None,
    observations: Observations | None = None,
    optional: Collection[Name] = (),
) -> Dataset:
    """Encode the columns that these variables name; a variable without one is all missing.

    That is worth a notice unless it is ``optional``.
    """
    checks.choice(unseen, "unseen", ("error", "missing"))
    remedy = "unseen='missing' takes such values as missing" if unseen == "error" else None
    place_of = table.places()
    absent = [name for name in known.names if str(name) not in place_of]
    if len(absent) == len(known):
        raise InputError(
            f"the table has the columns {listed(table.names)}, and none of {listed(known.names)}"
        )
    optional = set(optional)
    if unexpected := [name for name in absent if name not in optional]:
        warn(f"the table has no column for {listed(unexpected)}, taken as unobserved")
    options = values or Values()
    present = [
        (variable, place_of[str(variable.name)])
        for variable in known
        if str(variable.name) in place_of
    ]

    def conform(index: int) -> Encoded:
        variable, place = present[index]
        return encode.conform(table, place, options, NO_COUNTS, variable, remedy)

    found = _map(conform, list(range(len(present))), table.rows)
    notices.refuse_ambiguous_numbers(found)
    column_of = {it.variable.name: it.column for it in found}
    columns = [column_of.get(it.name) or encode.unobserved(it, table.rows) for it in known]
    return Dataset(known, (observations or Observations()).codes(known, columns))


def _map(job: Callable[[int], Encoded], places: list[int], rows: int) -> list[Encoded]:
    if rows < _ROWS_FOR_THREADS:
        return list(map(job, places))
    pool = ThreadPoolExecutor(_core.thread_count(None))
    try:
        return list(pool.map(job, places))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long column
