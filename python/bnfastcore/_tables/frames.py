"""Tables that are already in memory: pandas, polars, Arrow, NumPy and mappings."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief, engine_errors
from bnfastcore._schema import as_name
from bnfastcore._tables.raw import RawTable


def kind_of(source: object) -> str:
    """Return "pandas", "polars", "numpy" or else "arrow", without importing any of them."""
    packages = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    return next((kind for kind in ("pandas", "polars", "numpy") if kind in packages), "arrow")


def read(source: Any) -> RawTable:
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: source[name] for name in source.dtype.names}
    if isinstance(source, Mapping):
        return _from_columns(list(source), list(source.values()))
    if kind_of(source) in ("numpy", "pandas"):
        if source.ndim != 2:
            raise InputError(f"a table has 2 dimensions, but this one has {source.ndim}")
        _check_shape(*source.shape)
        if kind_of(source) == "pandas":
            return _from_columns(list(source.columns), [column for _, column in source.items()])
        columns = source.T if np.ma.isMaskedArray(source) else np.asarray(source).T
        return _from_columns(list(range(source.shape[1])), list(columns))
    if hasattr(source, "__arrow_c_stream__") and not isinstance(source, pa.ChunkedArray):
        try:
            return from_arrow(source if isinstance(source, pa.Table) else pa.table(source))
        except pa.ArrowException as error:
            raise InputTypeError(
                f"cannot read this {type(source).__name__} as a table: {error}"
            ) from error
    raise InputTypeError(
        "expected a path, a pandas, polars or Arrow table, a 2-D NumPy array or a mapping "
        f"of columns, not {brief(source)}"
    )


def from_arrow(table: Any) -> RawTable:
    return RawTable(table.column_names, table.columns)


def _check_shape(rows: int, columns: int) -> None:
    with engine_errors():
        _core.check_shape(rows, columns)


def _from_columns(names: list[Any], columns: list[Any]) -> RawTable:
    table = RawTable([as_name(name) for name in names], [])
    for name, column in zip(table.names, columns, strict=True):
        table.columns.append(_to_arrow(name, column))
        if len(table.columns[-1]) != table.rows:
            raise InputError(
                f"column {brief(name)} has {len(table.columns[-1])} rows, "
                f"but the first has {table.rows}"
            )
    return table


def _to_arrow(name: object, column: Any) -> Any:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if not isinstance(column, np.ndarray) and kind_of(column) != "pandas":
        column = checks.items(column, f"column {brief(name)}")
    if hasattr(column, "cat"):  # by hand, since Arrow has no plain type for pandas.cut's intervals
        codes = column.cat.codes.to_numpy()
        categories = _to_arrow(name, column.cat.categories.tolist())
        indices = pa.array(codes, mask=codes < 0)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=column.cat.ordered)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return pa.array([_spelling(value) for value in column], pa.string())  # mixed types


def _spelling(value: object) -> str | None:
    is_nan = isinstance(value, float) and math.isnan(value)
    if value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return checks.text(str(value), "a value")
