"""A table as its source holds it, before any cell is interpreted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._base.errors import InputTypeError, brief
from bnfastcore._schema import Name


@dataclass
class RawTable:
    names: list[Name]
    # Arrow arrays or chunked arrays.
    columns: list[Any]
    # Text may spell numbers and truth values, and its dictionaries declare no categories.
    is_text: bool = False
    # Every number is a code, never a measurement.
    is_coded: bool = False
    # Whether "1,2" may as well be two answers in one cell.
    has_lists: bool = False
    # Of columns of text among which a workbook has numbers: each such number, by its spelling.
    stored_numbers: dict[Name, dict[str, float]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0


@dataclass
class Distinct:
    """A column as its distinct values. All further work is on those, not on the rows."""

    values: Any
    # By row. A null has the index len(values).
    indices: NDArray[np.int32]

    @classmethod
    def of(cls, name: Name, column: Any) -> Distinct:
        if isinstance(column, pa.Array):
            column = pa.chunked_array([column])
        if pa.types.is_dictionary(column.type):
            plain = _plain_type(name, column.type.value_type)
            if column.type.index_type != pa.int32() or plain != column.type.value_type:
                column = pa.chunked_array(
                    [
                        pa.DictionaryArray.from_arrays(
                            it.indices.cast(pa.int32()), it.dictionary.cast(plain)
                        )
                        for it in column.chunks
                    ],
                    pa.dictionary(pa.int32(), plain),
                )
        else:
            column = pc.dictionary_encode(column.cast(_plain_type(name, column.type), safe=False))
        whole = column.combine_chunks()
        indices = (
            whole.indices.fill_null(len(whole.dictionary)) if whole.null_count else whole.indices
        )
        return cls(whole.dictionary, indices.to_numpy())

    def weights(self, counts: NDArray[np.uint32]) -> NDArray[Any]:
        """Return how many observations have each value."""
        size = len(self.values)
        return np.bincount(self.indices, counts if len(counts) else None, size + 1)[:size]


def _plain_type(name: Name, kind: Any) -> Any:
    """Return the type, among those that labels can have, that holds this one's values."""
    types = pa.types
    if types.is_null(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return pa.string()
    if types.is_decimal(kind) or types.is_float16(kind):
        return pa.float64()
    if types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    if types.is_time(kind):
        return pa.time64("us")
    tests = (types.is_string, types.is_integer, types.is_floating, types.is_boolean, types.is_date)
    if any(test(kind) for test in tests):
        return kind
    raise InputTypeError(
        f"column {brief(name)} holds {kind}, which cannot be states; convert it, "
        "or leave it out with exclude="
    )
