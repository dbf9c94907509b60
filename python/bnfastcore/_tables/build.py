"""From a source to a `Dataset`: read, choose the columns, encode each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks, files
from bnfastcore._base.errors import InputError, InputTypeError, brief, engine_errors, listed, warn
from bnfastcore._schema import HasSchema, Name, Variable, Variables
from bnfastcore._tables import encode, frames, notices, output, readers
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.encode import ColumnEncoder, Encoded
from bnfastcore._tables.options import DEFAULT_BINS, Layout, Precedent, Selection, Values
from bnfastcore._tables.raw import RawTable

NO_COUNTS = np.empty(0, np.uint32)
# From so many rows on, a column's work is mostly outside the GIL, and threads pay.
_ROWS_FOR_THREADS = 50_000


def dataset(
    source: object, layout: Layout, selection: Selection, values: Values, like: object, unseen: str
) -> Dataset:
    if isinstance(source, Dataset):
        raise InputTypeError("this Dataset is already read; pass the options with its source")
    table = raw_table(source, layout, like._variables if isinstance(like, HasSchema) else None)
    table.names = table.variable_names()
    unnamed = {name for name in table.names if str(name).startswith("Unnamed: ")}
    found = Variables(map(Variable, table.names))
    found.indices(values.columns_named())
    places = _chosen(found, selection)
    counts = NO_COUNTS
    if selection.counts is not None:
        counts = _counts(table, found.index(selection.counts))
    if like is not None and not isinstance(like, Precedent):
        known = _variables_of(like, values)
        chosen = replace(
            table,
            names=[table.names[it] for it in places],
            columns=[table.columns[it] for it in places],
        )
        expected_absent = found.names if selection.columns is None else known.names
        return conformed(
            chosen, known, unseen, values=values, counts=counts, optional=expected_absent
        )
    if unseen != "error":
        raise InputError("unseen= needs like=")
    with engine_errors():
        _core.check_shape(table.rows, len(places))
    precedent = like._variables if like else Variables(())
    encoded = _map(partial(_encode, table, values, counts, precedent), places, table.rows)
    for it in encoded:
        if it.variable.name in unnamed and it.column is not None:
            it.remarks = {"unnamed": None}
    notices.announce(encoded, table.has_lists)
    with engine_errors():
        codes = _core.Dataset([it.column for it in encoded if it.column is not None], counts)
    variables = Variables(it.variable for it in encoded if it.column is not None)
    if table.rows >= _ROWS_FOR_THREADS:
        del table.columns[:]
        pa.default_memory_pool().release_unused()
    return Dataset(variables, codes)


def _variables_of(like: object, values: Values) -> Variables:
    if not isinstance(like, HasSchema) or not all(like._variables.state_counts()):
        raise InputTypeError(f"like must be a network with states, or a Dataset, not {brief(like)}")
    if replace(values, missing_values=None, decimal=None) != Values():
        raise InputError(
            "like= sets the states, the bins and what is continuous, so they cannot be given too"
        )
    return like._variables


def _encode(
    table: RawTable, values: Values, counts: NDArray[np.uint32], precedent: Variables, place: int
) -> Encoded:
    index = precedent.find(table.names[place])
    if index is None or not precedent[index].labels_as_parent:
        return encode.encode(table, place, values, counts)
    known = precedent[index]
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
    counts: NDArray[np.uint32] = NO_COUNTS,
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
        return encode.conform(table, place, options, counts, variable, remedy)

    encoded = _map(conform, list(range(len(present))), table.rows)
    notices.refuse_ambiguous_numbers(encoded)
    columns = {it.variable.name: it.column for it in encoded}
    with engine_errors():
        codes = _core.Dataset(
            [columns.get(it.name) or encode.unobserved(it, table.rows) for it in known],
            counts,
        )
    return Dataset(known, codes)


def _map(job: Callable[[int], Encoded], places: list[int], rows: int) -> list[Encoded]:
    if rows < _ROWS_FOR_THREADS:
        return list(map(job, places))
    pool = ThreadPoolExecutor(_core.thread_count(None))
    try:
        return list(pool.map(job, places))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long column


def _chosen(found: Variables, selection: Selection) -> list[int]:
    places = range(len(found)) if selection.columns is None else found.indices(selection.columns)
    unwanted = set(found.indices(() if selection.exclude is None else selection.exclude))
    if selection.counts is not None:
        unwanted.add(found.index(selection.counts))
    return [place for place in dict.fromkeys(places) if place not in unwanted]


def _counts(table: RawTable, place: int) -> NDArray[np.uint32]:
    numbers = ColumnEncoder(table, place, Values(), NO_COUNTS).numbers()
    faults = np.flatnonzero(
        ~((numbers >= 0) & (numbers <= _core.MAX_ROWS) & (numbers == np.round(numbers)))
    )
    if len(faults):
        value = table.columns[place][int(faults[0])].as_py()
        raise InputError(
            f"column {brief(table.names[place])} has {brief(value)} in row {faults[0] + 1}, "
            "but counts must be whole numbers "
            f"from 0 to {_core.MAX_ROWS:,}; fractional weights are not supported"
        )
    return numbers.astype(np.uint32)
