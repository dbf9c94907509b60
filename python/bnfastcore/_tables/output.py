"""From codes back to labels, in the kind of table that the user passed in."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._schema import Label, Variable, Variables, spelled
from bnfastcore._schema.scalars import is_time
from bnfastcore._tables import column_types, dates
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.frames import kind_of
from bnfastcore._tables.raw import RawTable

# Ctrl-C is seen between so many.
_ROWS_AT_A_TIME = 1 << 21


def values_of(variable: Variable, column: _core.Column) -> Any:
    """Return an Arrow array of a column's labels or numbers."""
    if variable.scale is None:
        return labelled(variable, column.codes())
    return measured(variable, column.values(), whole=variable.scale.whole)


def measured(variable: Variable, numbers: NDArray[np.float64], *, whole: bool) -> Any:
    """Return an Arrow array of a measurement's times or numbers; ``whole`` ones as integers."""
    if is_time(variable.source_type):
        return dates.from_numbers(numbers, str(variable.source_type))
    array = pa.array(numbers, from_pandas=True)
    with suppress(pa.ArrowInvalid):
        return array.cast(pa.int64()) if whole else array
    return array


def labelled(variable: Variable, codes: NDArray[Any]) -> Any:
    """Return an Arrow array of the codes' labels. It is chunked if there are millions."""
    labels = column_types.from_labels(
        [label for label in variable.labels if label is not None], _type_of_labels(variable)
    )

    def chunk(part: NDArray[Any]) -> Any:
        indices = pa.array(part.astype(np.int32), mask=part >= len(labels))
        if not variable.categorical:
            return labels.take(indices)
        is_ordered = variable.categorical == "ordered"
        return pa.DictionaryArray.from_arrays(indices, labels, ordered=is_ordered)

    parts = np.split(codes, range(_ROWS_AT_A_TIME, len(codes), _ROWS_AT_A_TIME))
    return chunk(codes) if len(parts) == 1 else pa.chunked_array([chunk(part) for part in parts])


def _type_of_labels(variable: Variable) -> str | None:
    return variable.source_type if variable.edges is None else None


def raw_table(data: Dataset) -> RawTable:
    pairs = zip(data._variables, data._codes.columns(), strict=True)
    return RawTable(list(data.variables), [values_of(*pair) for pair in pairs])


def column_like(source: Any, variable: Variable, column: Any) -> Any:
    kind = kind_of(source)
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if kind == "pandas":
        return _series(variable, column).set_axis(source.index).rename(variable.name)
    if kind == "polars":
        return importlib.import_module("polars").from_arrow(column).alias(str(variable.name))
    return np.array(column.to_numpy(zero_copy_only=False)) if kind == "numpy" else column


def _series(variable: Variable, column: Any) -> Any:
    series = column.to_pandas()
    if isinstance(column.type, pa.BaseExtensionType):
        return series
    return column_types.in_pandas_type(series, _type_of_labels(variable))


def rows_of_kind(kind: str, variables: Variables, columns: Sequence[Any]) -> Any:
    table = table_of_kind(kind, variables.names, columns)
    if kind == "pandas":
        for variable, column in zip(variables, columns, strict=True):
            if variable.source_type:
                table[variable.name] = _series(variable, column)
    return table


def table_of_kind(kind: str, names: Sequence[Label], columns: Sequence[Any]) -> Any:
    if kind == "numpy":
        arrays = [column.to_numpy(zero_copy_only=False) for column in columns]
        kinds = {array.dtype.kind for array in arrays}
        is_uniform = len(kinds) == 1 or kinds <= set("iuf")
        return np.column_stack(arrays if is_uniform else [array.astype(object) for array in arrays])
    table = pa.table(list(columns), names=[spelled(name) for name in names])
    if kind == "pandas":
        return table.to_pandas().set_axis(list(names), axis="columns")
    return importlib.import_module("polars").from_arrow(table) if kind == "polars" else table


def table_like(source: Any, names: Sequence[Label], columns: Sequence[Any]) -> Any:
    table = table_of_kind(kind_of(source), names, columns)
    return table.set_axis(source.index) if kind_of(source) == "pandas" else table


@dataclass
class Filled:
    """A column without its missing values."""

    variable: Variable
    values: Any
    # Where it was missing, if the other cells are to stay as the source has them.
    gaps: NDArray[np.bool_] | None = None
    # For each row, one of the source's that has its value, if there is one for all.
    donors: NDArray[np.intp] | None = None


def with_columns(source: Any, table: RawTable, changed: Mapping[int, Filled]) -> Any:
    """Return the source's table with the columns at some places replaced, or added at its end."""
    if kind_of(source) == "pandas":  # a frame's own methods keep its exact types
        frame = source.copy()
        for place, filled in changed.items():
            if place < source.shape[1]:
                frame.isetitem(place, _filled_series(source, place, filled))
            else:
                frame[filled.variable.name] = column_like(source, filled.variable, filled.values)
        return frame
    if kind_of(source) == "polars" and hasattr(source, "get_columns"):
        return source.with_columns(_filled_polars(source, *change) for change in changed.items())
    columns = [
        changed[place].values if place in changed else as_written(table, table.columns[place])
        for place in range(len(table.names))
    ]
    return table_like(
        source,
        table.names,
        [
            column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
            for column in columns
        ],
    )


def _filled_series(frame: Any, place: int, filled: Filled) -> Any:
    own = frame.iloc[:, place]
    if filled.donors is not None:
        return own.take(filled.donors).set_axis(frame.index)
    series = column_like(frame, filled.variable, filled.values)
    if own.dtype.kind == "c":  # Arrow has no complex numbers, so their labels are text
        return series.astype(object).astype(own.dtype)
    if filled.variable.is_continuous and not isinstance(own.dtype, np.dtype):
        with suppress(TypeError, ValueError):  # such as 1.5 for a nullable integer
            return series.astype(own.dtype) if own.dtype.kind in "iuf" else series
    is_kept = filled.gaps is not None and own.dtype == object
    return own.mask(filled.gaps, series.to_numpy(object)) if is_kept else series


def _filled_polars(frame: Any, place: int, filled: Filled) -> Any:
    if filled.donors is not None:
        return frame.to_series(place).gather(filled.donors)
    series = column_like(frame, filled.variable, filled.values)
    is_wide = filled.gaps is not None and str(frame.dtypes[place]).endswith("Int128")
    return series.cast(frame.dtypes[place]) if is_wide else series


def as_written(table: RawTable, column: Any) -> Any:
    is_parsed = table.is_text and pa.types.is_dictionary(column.type)
    return column.cast(pa.string()) if is_parsed else column
