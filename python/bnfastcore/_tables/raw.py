"""A table as its source holds it, before any cell is interpreted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._schema import Name
from bnfastcore._tables import column_types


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

    def variable_names(self) -> list[Name]:
        """A column without a name is called as pandas would call it."""
        return [f"Unnamed: {at}" if name == "" else name for at, name in enumerate(self.names)]

    def places(self) -> dict[str, int]:
        return {str(name): place for place, name in enumerate(self.variable_names())}


@dataclass
class Distinct:
    """A column as its distinct values. All further work is on those, not on the rows."""

    # In the type of labels, in which some may be equal.
    values: Any
    # By row. A null has the index len(values).
    indices: NDArray[np.int32]
    # The same values before that conversion.
    stored: Any
    source_type: str | None

    @classmethod
    def of(cls, name: Name, column: Any) -> Distinct:
        if isinstance(column, pa.Array):
            column = pa.chunked_array([column])
        whole = column_types.dictionary_encoded(name, column)
        stored, source = whole.dictionary, column_types.source_type(column.type)
        indices = whole.indices.fill_null(len(stored)) if whole.null_count else whole.indices
        indices = indices.to_numpy().astype(np.int32, copy=False)
        return cls(column_types.as_labels(stored, source), indices, stored, source)

    def weights(self, counts: NDArray[np.uint32]) -> NDArray[Any]:
        """Return how many observations have each value."""
        size = len(self.values)
        return np.bincount(self.indices, counts if len(counts) else None, size + 1)[:size]
