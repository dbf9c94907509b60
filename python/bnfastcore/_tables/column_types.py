"""Between the types that columns have and the few that labels have."""

from __future__ import annotations

import decimal
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnfastcore._base.errors import InputTypeError, brief
from bnfastcore._schema import Label, Name, numerals
from bnfastcore._schema.scalars import NARROW_FLOATS

_types = pa.types
_OF_TEXT = pa.dictionary(pa.int32(), pa.string())
# More times than this are a measurement, to which a nanosecond does not matter.
_MOST_EXACT_TIMES = 16


def source_type(kind: Any) -> str | None:
    """Name a type whose values do not equal their labels, so that results can have it again."""
    if _types.is_dictionary(kind):
        kind = kind.value_type
    if _is_from_pandas(kind):
        return str(kind.to_pandas_dtype())
    if _types.is_float16(kind) or _types.is_float32(kind):
        return f"float{kind.bit_width}"
    return "decimal" if _types.is_decimal(kind) else None


def _is_from_pandas(kind: Any) -> bool:
    return getattr(kind, "extension_name", "") in ("pandas.interval", "pandas.period")


def dictionary_encoded(name: Name, column: Any) -> Any:
    """Return a chunked array as one dictionary array, whose values `as_labels` takes."""
    kind = column.type
    if _types.is_run_end_encoded(kind):
        return dictionary_encoded(name, pc.run_end_decode(column))
    if _is_from_pandas(kind):
        codes, values = column.to_pandas().factorize()
        return pa.DictionaryArray.from_arrays(
            codes, pa.array(list(map(str, values)), pa.string()), mask=codes < 0
        )
    if _types.is_dictionary(kind):
        if column.num_chunks == 1 and kind != _OF_TEXT:
            return _with_plain_values(name, column.chunk(0))
        if kind != _OF_TEXT:
            column = pa.chunked_array([_with_plain_values(name, chunk) for chunk in column.chunks])
        return column.combine_chunks()
    parts = [_hashable(name, chunk) for chunk in column.chunks]
    return pc.dictionary_encode(pa.chunked_array(parts)).combine_chunks()


def _with_plain_values(name: Name, chunk: Any) -> Any:
    values = _hashable(name, chunk.dictionary)
    if chunk.type == pa.dictionary(pa.int32(), values.type) and not values.null_count:
        return chunk
    indices = chunk.indices.cast(pa.int32())
    if values.null_count:
        values = values.dictionary_encode()
        values, indices = values.dictionary, values.indices.take(indices)
    return pa.DictionaryArray.from_arrays(indices, values)


def _hashable(name: Name, values: Any) -> Any:
    """Return the same values, in a type that every function of Arrow takes."""
    kind = values.type
    if _is_from_pandas(kind):
        return pa.array(list(map(str, values.to_pandas())), pa.string())
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return pa.array([value and str(value) for value in values.to_pylist()], pa.string())
        is_boolean = kind.extension_name == "arrow.bool8"
        return values.storage.cast(pa.bool_()) if is_boolean else _hashable(name, values.storage)
    if _types.is_float16(kind):
        return pa.array(values.to_numpy(zero_copy_only=False).astype(np.float32), from_pandas=True)
    if _types.is_decimal(kind) and kind.bit_width < 128:
        return values.cast(pa.decimal128(kind.precision, kind.scale))
    if str(kind) in ("null", "string", "large_string", "string_view"):
        return values.cast(pa.string())
    if str(kind) in ("binary", "large_binary", "binary_view") or _types.is_fixed_size_binary(kind):
        return values.cast(pa.binary())
    if (_types.is_primitive(kind) and not _types.is_interval(kind)) or _types.is_decimal(kind):
        return values
    raise InputTypeError(
        f"column {brief(name)} holds {kind}, which cannot be states; convert it, "
        "or leave it out with exclude="
    )


def as_labels(values: Any, source: str | None) -> Any:
    """Return a column's distinct values in the type of their labels."""
    kind = values.type
    if source == "decimal":
        # Arrow's direct cast is not correctly rounded. Text keeps apart what floats cannot.
        text = values.cast(pa.string())
        numbers = text.cast(pa.float64())
        is_long = pc.any(pc.match_substring_regex(text, numerals.CODE)).as_py()
        return text if is_long or len(numbers.unique()) < len(numbers) else numbers
    if source in NARROW_FLOATS:  # this is `as_shown`
        text = values.cast(pa.string())
        if source == "float16":
            text = pa.array(values.to_numpy().astype(np.float16).astype(str), pa.string())
        is_whole = pc.equal(values, pc.floor(values))
        return pc.if_else(is_whole, values.cast(pa.float64()), text.cast(pa.float64()))
    if getattr(kind, "unit", None) == "ns" and len(values) <= _MOST_EXACT_TIMES:
        # Python's times end at microseconds. Text keeps apart what they cannot.
        nanoseconds = values.cast(pa.int64()).to_numpy()
        if len(np.unique(nanoseconds // 1000)) < len(values):
            return values.cast(pa.string())
    if _types.is_time(kind):
        return values.cast(pa.time64("us"), safe=False)
    if _types.is_timestamp(kind) or _types.is_duration(kind):
        coarse = pa.timestamp("us", kind.tz) if _types.is_timestamp(kind) else pa.duration("us")
        if kind.unit == "ns":  # a cast would round negative ones up
            return pa.array(values.cast(pa.int64()).to_numpy() // 1000).cast(coarse)
        return values.cast(coarse, safe=False)
    return values


def from_labels(labels: Sequence[Label], source: str | None) -> Any:
    """Undo `as_labels`, but for the types that only pandas has."""
    with suppress(ValueError, ArithmeticError, TypeError):
        if source == "decimal":
            return pa.array([decimal.Decimal(str(label)) for label in labels])
        if source in NARROW_FLOATS:
            return pa.array(np.array(labels, source))
    try:
        return pa.array(labels)
    except OverflowError:
        return pa.array(labels, pa.uint64())


def in_pandas_type(series: Any, source: str | None) -> Any:
    """Turn a pandas Series of labels back into intervals or periods."""
    if source is None or not source.startswith(("interval", "period")):
        return series
    import pandas as pd

    dtype, labels = pd.api.types.pandas_dtype(source), series.astype("category")
    texts = labels.cat.categories.tolist()
    if isinstance(dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(texts, dtype=dtype)
    else:
        ends = zip(*(text[1:-1].split(", ") for text in texts), strict=True)
        parse = pd.Timestamp if dtype.subtype.kind == "M" else str
        left, right = (pd.Index(map(parse, texts), object).astype(dtype.subtype) for texts in ends)
        values = pd.IntervalIndex.from_arrays(left, right, dtype.closed)
    restored = labels.cat.rename_categories(values)
    return restored if series.dtype == "category" else restored.astype(dtype)
