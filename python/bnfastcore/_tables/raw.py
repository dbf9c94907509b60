"""A table as its source holds it, before any cell is interpreted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._schema import Name, spelling
from bnfastcore._tables import arrays, column_types


@dataclass
class RawTable:
    names: list[Name]
    # Arrow arrays or chunked arrays.
    columns: list[Any]
    # Text may spell numbers and truth values, and its dictionaries declare no categories.
    is_text: bool = False
    # Of a text file. Where it is a semicolon, the decimal mark is often a comma.
    sep: str | None = None
    # The columns whose numbers the source says are codes, and those that it says are measured.
    nominal: frozenset[Name] = frozenset()
    measured: frozenset[Name] = frozenset()
    # Those whose labelled codes it says are in order.
    ordinal: frozenset[Name] = frozenset()
    # Of SPSS and Stata: by column, the label of each code that has one.
    value_labels: dict[Name, dict[Any, str]] = field(default_factory=dict)
    # Of columns of text among which a workbook has numbers: each such number, by its spelling.
    stored_numbers: dict[Name, dict[str, float]] = field(default_factory=dict)
    # Which of the source's rows these are, if some were no data.
    kept: NDArray[np.bool_] | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def variable_names(self) -> list[Name]:
        """A column without a name is called as pandas would call it."""
        return [f"Unnamed: {at}" if name == "" else name for at, name in enumerate(self.names)]

    def places(self, known: Iterable[Name] = ()) -> dict[str, int]:
        """Return each column's place by its name, and by a known name that it writes otherwise."""
        names = list(map(str, self.variable_names()))
        places, wanted = {name: place for place, name in enumerate(names)}, set(map(str, known))
        if absent := {name: name for name in wanted - places.keys()}:
            spare = {place: name for place, name in enumerate(names) if name not in wanted}
            place_of = spelling.unambiguous(spare, spelling.as_heading)
            name_of = spelling.unambiguous(absent, spelling.as_heading)
            places |= {name_of[form]: place_of[form] for form in name_of.keys() & place_of.keys()}
        return places

    def named_as(self, known: Iterable[Name]) -> RawTable:
        """Return the table with every column named, and by these names where they are meant."""
        known, names = list(known), self.variable_names()
        places = self.places(known)
        for name in known:
            if (place := places.get(str(name))) is not None:
                names[place] = name
        new = dict(zip(self.names, names, strict=True))
        return replace(
            self,
            names=names,
            nominal=frozenset(map(new.__getitem__, self.nominal)),
            ordinal=frozenset(map(new.__getitem__, self.ordinal)),
            value_labels={new[name]: labels for name, labels in self.value_labels.items()},
            stored_numbers={
                new.get(name, name): numbers for name, numbers in self.stored_numbers.items()
            },
        )

    def without(self, rows: NDArray[np.bool_]) -> RawTable:
        """A parser's dictionaries are made anew, so that those rows leave no value behind."""
        columns = [arrays.chosen(column, ~rows) for column in self.columns]
        if self.is_text:
            columns = [
                column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column
                for column in columns
            ]
        return replace(self, columns=columns, kept=~rows)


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
        indices = arrays.numbers(whole.indices, np.int32, null=len(stored))
        return cls(column_types.as_labels(stored, source), indices, stored, source)

    def weights(self, counts: NDArray[np.uint32]) -> NDArray[Any]:
        """Return how many observations have each value."""
        size = len(self.values)
        return np.bincount(self.indices, counts if len(counts) else None, size + 1)[:size]
