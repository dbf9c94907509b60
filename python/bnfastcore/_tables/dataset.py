"""A table, encoded for the engine."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import counted, listed
from bnfastcore._schema import HasSchema, Name, Variables


def row_counts(codes: _core.Dataset) -> NDArray[np.uint32]:
    counts = codes.counts()
    return counts if len(counts) else np.ones(codes.rows, np.uint32)


class Dataset(HasSchema):
    """An encoded table, made by `read_table`. A discrete cell takes about a byte."""

    # The `Table` that it is a view of, if its measurements may be given other bins or scales.
    _table: Any = None
    # The identifiers among the source's columns.
    _left_out: tuple[Name, ...] = ()
    # Those of them, and of the excluded ones, whose values repeat: each as a number for each row.
    _repeating: Mapping[Name, NDArray[np.uint32]] = MappingProxyType({})
    # The options that it was read by, as a network keeps them.
    _recipe: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, variables: Variables, codes: _core.Dataset) -> None:
        super().__init__(variables)
        self._codes = codes

    @property
    def rows(self) -> int:
        """The number of rows, whatever their counts."""
        return self._codes.rows

    @property
    def missing(self) -> dict[Name, int]:
        """The number of missing values, for each variable that has any."""
        columns = zip(self.variables, self._codes.columns(), strict=True)
        return {name: column.missing for name, column in columns if column.missing}

    @property
    def _is_open(self) -> bool:
        """Whether it has measurements, and nobody has said how they are to be modelled."""
        return self._table is not None and self._table.numbers.model == "auto"

    def _counts(self) -> NDArray[np.uint32]:
        return row_counts(self._codes)

    def _weights(self) -> NDArray[np.float64]:
        """Return how much each row counts. The sum is the sample size."""
        given = self._codes.weights()
        weights = self._counts() * (given / given.max() if len(given) else 1.0)
        return np.asarray(weights * (self._codes.sample_size / weights.sum()))

    def _intervention_sets(self) -> list[list[int]]:
        """Return the distinct sets of variables that were set together in a row that counts."""
        interventions = sorted(self._codes.interventions().items())
        if not interventions:
            return []
        sets: list[list[int]] = [[]]
        set_of_row = np.zeros(self.rows, np.intp)
        for variable, rows in interventions:
            before, places = np.unique(set_of_row[rows], return_inverse=True)
            set_of_row[rows] = len(sets) + places
            sets += [[*sets[earlier], variable] for earlier in before]
        return sorted(sets[place] for place in np.unique(set_of_row[self._weights() > 0]) if place)

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        shape = f"{counted(self.rows, 'row')} of {counted(len(self.variables), 'variable')}"
        return f"<Dataset: {shape}: {listed(self.variables, 5)}>"
