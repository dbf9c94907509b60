"""The blank rows and columns that files have around a table."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._tables import arrays
from bnfastcore._tables.raw import RawTable


def without_blanks(table: RawTable) -> RawTable:
    """Leave out columns with neither name nor values, and rows without values."""
    kept = [
        (name, column)
        for name, column in zip(table.names, table.columns, strict=True)
        if name != "" or not _blanks(column).all()
    ]
    names, columns = [name for name, _ in kept], [column for _, column in kept]
    empty = np.ones(table.rows, bool)
    for column in columns:
        empty &= _blanks(column)
        if not empty.any():
            break
    else:
        columns = [arrays.chosen(column, ~empty) for column in columns]
    return replace(table, names=names, columns=columns)


def _blanks(column: Any) -> NDArray[np.bool_]:
    """Chunk by chunk, so that Ctrl-C is seen."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return np.concatenate([np.empty(0, bool), *map(_blanks_of_chunk, chunks)])


def _blanks_of_chunk(chunk: Any) -> NDArray[np.bool_]:
    is_encoded = pa.types.is_dictionary(chunk.type)
    text = (chunk.dictionary if is_encoded else chunk).cast(pa.string())
    is_blank = arrays.equal(pc.utf8_trim_whitespace(text), "") | arrays.flags(text.is_null())
    if not is_encoded:
        return is_blank
    if not is_blank.any():
        return np.zeros(len(chunk), bool)
    return arrays.flags(arrays.of(is_blank).take(chunk.indices))
