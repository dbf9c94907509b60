"""Tables that are already in memory: pandas, polars, Arrow, NumPy and mappings."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief, engine_errors
from bnfastcore._schema import as_name, as_time, plain
from bnfastcore._tables import arrays
from bnfastcore._tables.raw import RawTable


def kind_of(source: object) -> str:
    """Return "pandas", "polars", "numpy" or else "arrow", without importing any of them."""
    return _kind_among(type(source).__mro__)


@lru_cache(maxsize=64)
def _kind_among(bases: tuple[type, ...]) -> str:
    packages = {base.__module__.partition(".")[0] for base in bases}
    return next((kind for kind in ("pandas", "polars", "numpy") if kind in packages), "arrow")


def read(source: Any) -> RawTable:
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: source[name] for name in source.dtype.names}
    if (
        isinstance(source, list | tuple)
        and source
        and all(isinstance(row, Mapping) for row in source)
    ):
        names = dict.fromkeys(name for row in source for name in row)
        source = {name: [row.get(name) for row in source] for name in names}
    if kind_of(source) == "polars" and hasattr(source, "get_columns"):
        _check_shape(*source.shape)
        return _from_columns(source.columns, source.get_columns())
    if kind_of(source) == "polars" and hasattr(source, "collect"):
        return read(source.collect())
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
    if kind_of(column) == "polars" and hasattr(column, "dtype"):
        if str(column.dtype).startswith("Categorical"):
            # Unlike an Enum it declares nothing: its categories are shared by the whole process.
            text = column.cast(str).to_arrow().cast(pa.string())
            used = text.drop_null().unique().sort()
            return pa.DictionaryArray.from_arrays(pc.index_in(text, used), used)
        if str(column.dtype) not in ("Object", "Int128", "UInt128"):  # which Arrow lacks
            return column.to_arrow()
        column = column.to_list()
    if not isinstance(column, np.ndarray) and kind_of(column) != "pandas":
        column = checks.items(column, f"column {brief(name)}")
    dtype = getattr(column, "dtype", None)
    if _is_plain(dtype) and column.ndim == 1 and not np.ma.isMaskedArray(column):
        values = np.asarray(getattr(column, "values", column))
        return arrays.of(values, np.isnan(values) if values.dtype.kind == "f" else None)
    if str(dtype) == "category":  # by hand, since the categories may be of mixed types
        values = getattr(column, "array", column)
        codes = values.codes.astype(np.int32)
        indices = arrays.of(codes, codes < 0)
        categories = _to_arrow(name, values.categories)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=values.ordered)
    if str(dtype).startswith("Sparse"):
        column = np.asarray(column)
    elif isinstance(dtype, np.dtype) and not dtype.isnative:
        column = column.astype(dtype.newbyteorder("="))
    try:
        array = pa.array(column, from_pandas=True)
        if (
            pa.types.is_date(array.type)
            and str(dtype) in ("None", "object")
            and datetime.datetime in map(type, column)
        ):
            return pa.array(map(as_time, column))  # Arrow would drop the times among dates
        return array
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return pa.array([_spelling(value) for value in column], pa.string())  # mixed types


def _is_plain(dtype: object) -> bool:
    """Whether Arrow lays such values out as NumPy does."""
    return isinstance(dtype, np.dtype) and dtype.isnative and dtype.char in "?bBhHiIlLqQfd"


def _spelling(value: object) -> str | None:
    return None if plain(value) is None else checks.text(str(value), "a value")
