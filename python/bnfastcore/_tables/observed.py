"""A table that is to speak for or against a network, read as the network's own was."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, listed
from bnfastcore._base.option import Stage
from bnfastcore._schema import Variables
from bnfastcore._tables import build
from bnfastcore._tables.column import ColumnReader
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.options import Values, group
from bnfastcore._tables.read import applicable
from bnfastcore._tables.rows import Rows
from bnfastcore._tables.summary_rows import without_summaries


class Observed:
    """Unlike rows to be answered, these keep their counts, weights, groups and interventions."""

    codes: _core.Dataset

    def __init__(
        self,
        source: object,
        known: Variables,
        reading: Mapping[str, Any],
        recipe: Mapping[str, Any],
    ) -> None:
        options = option_table.checked("a network's rows", Stage.OBSERVED, reading)
        self.variables, self._values = known, group(Values, options)
        if isinstance(source, Dataset):
            option_table.refuse(Stage.OBSERVED & ~Stage.THREADS, options, "a Dataset")
            rows = Rows(source, known, "error")
            self._table = None if rows.codes is source._codes else rows.table()
            self.codes = _with_observations(rows.codes, known, source)
            self.others = [name for name in source.variables if known.find(name) is None]
            return
        table = build.raw_table(source, options, known)
        table = without_summaries(table, options.get("skip_footer"))
        options = applicable(recipe, table.places().keys(), known) | options
        self._table, self.codes = table, build.conformed(table, known, "error", options)._codes
        # The table's columns that are none of the variables.
        self.others = [name for name in table.variable_names() if known.find(name) is None]

    def require(self, indices: list[int]) -> None:
        columns = self.codes.columns()
        if absent := [index for index in indices if columns[index].missing == self.codes.rows]:
            names = listed(self.variables.names[index] for index in absent)
            raise InputError(f"the table has no values of {names}")

    def numbers(self, index: int) -> NDArray[np.float64]:
        """Return a variable's numbers, with NaN for none. Ordered labels count from 0.

        A binned variable has the table's own, where it has them, and otherwise its bins' medians.
        """
        variable, column = self.variables[index], self.codes.columns()[index]
        if variable.is_continuous:
            return column.values()
        by_state = variable.numbers or variable.medians or range(variable.known_states)
        gaps = [np.nan] * (len(variable.labels) + 1 - len(by_state))
        numbers = np.array([*by_state, *gaps], np.float64)[column.codes()]
        if (own := self.unbinned(index)) is None:
            return np.asarray(numbers)
        return np.asarray(np.where(np.isfinite(own) & ~np.isnan(numbers), own, numbers))

    def unbinned(self, index: int) -> NDArray[np.float64] | None:
        """Return the table's numbers of a binned variable, unless it has only their bins."""
        variable = self.variables[index]
        if variable.edges is None or self._table is None:
            return None
        if (place := self._table.places(self.variables.names).get(str(variable.name))) is None:
            return None
        own = ColumnReader(self._table, place, self._values, variable).numbers()
        return own if np.isfinite(own).any() else None


def _with_observations(codes: _core.Dataset, known: Variables, source: Dataset) -> _core.Dataset:
    own = source._codes
    if codes is own:
        return codes
    places = ((known.find(source.variables[at]), rows) for at, rows in own.interventions().items())
    interventions = {index: rows for index, rows in places if index is not None}
    observed = _core.Dataset(codes.columns(), own.counts(), own.weights(), interventions)
    return observed.with_groups(own.groups())
