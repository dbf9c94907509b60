"""From codes back to labels, in the kind of table that the user passed in."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._schema import Label, Name, Variable, spelled
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.frames import kind_of
from bnfastcore._tables.raw import RawTable


def labelled(variable: Variable, codes: NDArray[Any]) -> Any:
    """Return an Arrow array of the codes' labels."""
    labels = pa.array([label for label in variable.labels if label is not None])
    indices = pa.array(codes.astype(np.int32), mask=codes >= len(labels))
    if variable.categorical:
        return pa.DictionaryArray.from_arrays(
            indices, labels, ordered=variable.categorical == "ordered"
        )
    return labels.take(indices)


def raw_table(data: Dataset) -> RawTable:
    pairs = zip(data._variables, data._codes.columns(), strict=True)
    return RawTable(
        list(data.variables), [labelled(variable, column.codes()) for variable, column in pairs]
    )


def column_like(source: Any, name: Name, column: Any) -> Any:
    kind = kind_of(source)
    if kind == "pandas":
        return column.to_pandas().set_axis(source.index).rename(name)
    if kind == "polars":
        return importlib.import_module("polars").from_arrow(column).alias(str(name))
    return np.array(column.to_numpy(zero_copy_only=False)) if kind == "numpy" else column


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


def numbers_like(source: Any, names: Sequence[Label], numbers: NDArray[np.float64]) -> Any:
    return table_like(source, names, [pa.array(column) for column in numbers.T])


def with_columns(source: Any, table: RawTable, changed: Mapping[int, Any]) -> Any:
    """Return the source's table with the columns at some places replaced, or added at its end."""
    if kind_of(source) == "pandas":  # the other columns then keep their exact types
        frame = source.copy()
        for place, column in changed.items():
            key = source.columns[place] if place < source.shape[1] else table.names[place]
            frame[key] = column_like(source, key, column)
        return frame
    untouched = [it.cast(pa.string()) if table.is_text else it for it in table.columns]
    columns = [
        changed[place] if place in changed else untouched[place]
        for place in range(len(table.names))
    ]
    return table_like(
        source,
        table.names,
        [it.combine_chunks() if isinstance(it, pa.ChunkedArray) else it for it in columns],
    )
