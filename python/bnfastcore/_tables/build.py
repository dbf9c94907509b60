"""From a source to a `Dataset`: parse it, choose the rows and the columns, and read each."""

from __future__ import annotations

import io
import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import checks, files
from bnfastcore._base.errors import InputError, engine_errors, listed, warn
from bnfastcore._base.options import recipe
from bnfastcore._schema import Name, Variable, Variables, are_bin_labels
from bnfastcore._tables import classify, continuous, frames, groups, notices, output, readers
from bnfastcore._tables.classify import Said
from bnfastcore._tables.column import ColumnReader, Remarks, unobserved
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.observations import Observations
from bnfastcore._tables.options import Layout, Numbers, Selection, Values, group
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.summary_rows import refuse_matrix, without_summaries
from bnfastcore._tables.table import ROWS_FOR_THREADS, Discrete, Measurement, Table, by_column

_Column = TypeVar("_Column")
UNSEEN = ("error", "missing", "nearest")


def raw_table(
    source: object, options: Mapping[str, Any], known: Variables | None = None
) -> RawTable:
    layout = group(Layout, options)
    if isinstance(source, str | os.PathLike):
        layout = replace(layout, known_names=known.names if known else ())
        table = readers.read(files.as_path(source), layout)
    elif isinstance(source, io.IOBase):
        table = readers.read_stream(source, layout)
    else:
        layout.allow_only((), "a table in memory")
        table = output.raw_table(source) if isinstance(source, Dataset) else frames.read(source)
    with engine_errors():
        _core.check_shape(table.rows, len(table.names))
    twice = [name for name, count in Counter(map(str, table.names)).items() if count > 1 and name]
    if twice:
        raise InputError(f"two columns are named {listed(twice)}")
    return table


def dataset(
    table: RawTable,
    options: Mapping[str, Any],
    wanted: Collection[Name] = (),
    reference: Variables | None = None,
) -> Dataset:
    """Read a table to learn from. The result keeps the table behind it, for other views.

    ``wanted`` columns stay even if they look like identifiers. Those that ``reference`` has are
    read as its variables were, though their states may differ.
    """
    refuse_matrix(table)
    table = without_summaries(table, options.get("skip_footer"))
    table = table.named_as(reference.names if reference else ())
    found, values = Variables(map(Variable, table.names)), group(Values, options)
    places, observations = _selected(table, found, options)
    with engine_errors():
        _core.check_shape(table.rows, len(places))
    numbers = _checked_numbers(found, options)
    follows = reference is not None and replace(numbers, target=None) == Numbers()
    if reference is not None and follows:
        numbers = replace(numbers, **as_modelled_in(reference, found))
    said = _said(table, found, options, numbers, wanted)

    def read(place: int, values: Values) -> tuple[Discrete | Measurement | None, Remarks]:
        name = table.names[place]
        index = reference.find(name) if reference else None
        known = reference[index] if reference and index is not None else None
        if known is None or not known.labels_as_parent:
            return classify.classified(table, place, values, said(name), observations.counts)
        if known.edges is not None and follows:  # it may hold the labels of the bins
            bins = replace(known, labels=known.labels[: len(known.edges) + 1])
            reader = ColumnReader(table, place, values, bins)
            column = reader.conform(bins, "it is no number either")
            return Discrete(bins, column), reader.remarks()
        own = replace(said(name), known=known, is_wanted=True)
        values = classify.following(known, name, values)
        return classify.classified(table, place, values, own, observations.counts)

    columns, remarks = _each_column(table, places, read, values, options.get("threads"))
    notices.announce(remarks, table)
    if not (kept := [column for column in columns if column is not None]):
        raise InputError(
            "each column has no values, identifies rows or is free text; columns= names any to keep"
        )
    whole = Table(kept, observations, numbers, table.rows, options.get("threads"))
    data = whole.view({})
    observations.refuse_survey_weights(options.get("counts"), data._variables)
    notices.announce_bins(data._variables, numbers)
    data._table = whole.sharing(data) if whole.measurements else None
    data._recipe = recipe(options)
    data._left_out = tuple(name for name in remarks if data._variables.find(name) is None)
    if "groups" not in options:
        excluded = found.indices(options.get("exclude", ()))
        data._repeating = groups.repeating(table, found.indices(list(data._left_out)), excluded)
    if table.rows >= ROWS_FOR_THREADS:
        pa.default_memory_pool().release_unused()
    return data


def viewed(data: Dataset, choices: Mapping[str, Any]) -> Dataset:
    """Return a table that was read before, with these further options for its measurements."""
    whole: Table = data._table
    more = _checked_numbers(data._variables, choices)
    named = [name for name in data.variables if more.names(name)]
    if discrete := [name for name in named if name not in whole.measurements]:
        raise InputError(
            f"this Dataset has read {listed(discrete)} as states; read its source again"
        )
    changes = {option: getattr(more, option) for option in choices}
    if own := whole.numbers.bins_by_name:
        changes["bins"] = {**own, **more.bins_by_name}
    whole = replace(whole, numbers=replace(whole.numbers, **changes))
    view = copy(data) if changes.keys() == {"target"} else whole.view({})
    view._table, view._left_out, view._recipe = whole, data._left_out, data._recipe
    view._repeating = data._repeating
    return view


def as_modelled_in(reference: Variables, found: Variables) -> dict[str, Any]:
    """Return the options that give measurements these variables' bins and kind of scale."""
    bins: dict[str, object] = {}
    reference = Variables(known for known in reference if found.find(known.name) is not None)
    for known in reference:
        if edges := known.edges if known.scale is None else known.scale.edges:
            bins[str(known.name)] = edges
        elif known.labels and not are_bin_labels(known.labels):
            bins[str(known.name)] = None
    if not reference.continuous:
        return {"numeric": "bins", "bins": bins} if any(reference.state_counts()) else {}
    is_recorded = any(known.scale and known.scale.recorded for known in reference)
    numeric = "auto" if is_recorded else "gaussian"
    numeric = "copula" if any(known.is_copula for known in reference) else numeric
    return {"numeric": numeric, "bins": bins, "continuous": set(map(str, reference.continuous))}


def _selected(
    table: RawTable, found: Variables, options: Mapping[str, Any]
) -> tuple[list[int], Observations]:
    """Return the places of the variables, and how the rows count."""
    selection, values = group(Selection, options), group(Values, options)
    found.indices([name for name in (*values.states, *values.missing_values) if name is not None])
    places = range(len(found)) if selection.columns is None else found.indices(selection.columns)
    unwanted = {*found.indices(selection.exclude), *map(found.index, selection.about_rows())}
    kept = [place for place in dict.fromkeys(places) if place not in unwanted]
    return kept, Observations.of(table, found, selection, values)


def _spellings(found: Variables, names: object) -> set[str]:
    return {str(found.names[index]) for index in found.indices(names)}


def _checked_numbers(found: Variables, options: Mapping[str, Any]) -> Numbers:
    numbers = group(Numbers, options)
    found.indices([name for name in numbers.bins_by_name if name is not None])
    if numbers.continuous is None:
        return numbers
    return replace(numbers, continuous=_spellings(found, numbers.continuous))


def _said(
    table: RawTable,
    found: Variables,
    options: Mapping[str, Any],
    numbers: Numbers,
    wanted: Collection[Name],
) -> Callable[[Name], Said]:
    is_all_nominal = options.get("nominal") is True
    nominal = set() if is_all_nominal else _spellings(found, options.get("nominal", ()))
    nominal |= {str(name) for name, bins in numbers.bins_by_name.items() if name and bins is None}
    if both := [name for name in {*nominal, *options.get("states", ())} if numbers.names(name)]:
        raise InputError(
            f"{listed(sorted(both))} cannot be a measurement, as continuous= or bins= says, and "
            "have a state for each value, as nominal=, states= or bins=None says"
        )
    named = nominal | _spellings(found, options.get("columns", ())) | set(map(str, wanted))

    def said(name: Name) -> Said:
        if numbers.names(name) or name in table.measured:
            return Said(is_measurement=True, is_wanted=True)
        has_no_bins = numbers.bins_of(name) is None and not numbers.is_continuous(name)
        is_nominal = is_all_nominal or has_no_bins or str(name) in nominal or name in table.nominal
        return Said(is_nominal=is_nominal, is_wanted=str(name) in named, keeps_numbers=has_no_bins)

    return said


def _each_column(
    table: RawTable,
    places: list[int],
    read: Callable[[int, Values], tuple[_Column, Remarks]],
    values: Values,
    threads: int | None,
) -> tuple[list[_Column], dict[Name, Remarks]]:
    """Read the columns. One whose decimal mark is ambiguous takes that of the others."""
    results = by_column(lambda place: read(place, values), places, table.rows, threads)
    remarks = {
        table.names[place]: remark for place, (_, remark) in zip(places, results, strict=True)
    }
    if notices.decimal_mark(remarks, table) == ",":
        for at, place in enumerate(places):
            if results[at][1].ambiguous:
                results[at] = read(place, replace(values, decimal=","))
    return [column for column, _ in results], remarks


def conformed(
    table: RawTable,
    known: Variables,
    unseen: str,
    options: Mapping[str, Any],
    ignored: Collection[Name] = (),
) -> Dataset:
    """Encode the columns that these variables name; a variable without one is all missing.

    So is one that is ``ignored``, whose column need not even be valid.
    """
    checks.choice(unseen, "unseen", UNSEEN)
    remedy = "unseen='missing' takes such values as missing" if unseen == "error" else None
    own_names, table = table.variable_names(), table.named_as(known.names)
    # Options name a column as the table does.
    places, observations = _selected(table, Variables(map(Variable, own_names)), options)
    variables = {place: known.find(table.names[place]) for place in places}
    if not set(known.names) & set(table.names):
        raise InputError(
            f"the table has the columns {listed(table.names)}, and none of {listed(known.names)}"
        )
    absent = set(known.names).difference(table.names, ignored)
    if absent and "columns" not in options:
        names = [name for name in known.names if name in absent]
        warn(f"the table has no column for {listed(names)}, taken as unobserved")
    variable_at = {
        place: known[index]
        for place, index in variables.items()
        if index is not None and known.names[index] not in ignored
    }

    def read(place: int, values: Values) -> tuple[_core.Column, Remarks]:
        variable = variable_at[place]
        if (markers := values.markers(own_names[place])) is not None:
            values = replace(values, missing_values={None: list(markers)})
        if variable.scale is not None and variable.name not in table.value_labels:
            numbers = continuous.stored_floats(
                table.columns[place], markers or variable.missing_values
            )
            if numbers is not None:
                return continuous.column(variable.name, numbers, variable.scale), Remarks()
        reader = ColumnReader(table, place, values, variable)
        column = reader.conform(variable, remedy, nearest=unseen == "nearest")
        is_labels = (
            variable.edges is None and variable.labels and isinstance(variable.labels[0], str)
        )
        return column, reader.remarks(has_numbers=not is_labels)

    values, threads = group(Values, options), options.get("threads")
    columns, remarks = _each_column(table, list(variable_at), read, values, threads)
    if unseen == "nearest":
        notices.announce_done(remarks)
    column_of = dict(zip(remarks, columns, strict=True))
    columns = [
        column_of.get(variable.name) or unobserved(variable, table.rows) for variable in known
    ]
    return Dataset(known, observations.codes(known, columns))
