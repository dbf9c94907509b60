"""A parsed table whose numbers can still be treated in several ways, and on some of its rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._schema import Variable
from bnfastcore._tables import build
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.encode import NO_COUNTS, ColumnEncoder
from bnfastcore._tables.options import Layout, Selection, Values
from bnfastcore._tables.raw import RawTable


@dataclass(frozen=True)
class Unread:
    table: RawTable
    selection: Selection
    # The arguments of `Values` that the user gave.
    given: Mapping[str, Any]

    @classmethod
    def of(cls, source: object, **options: Any) -> Unread:
        """The options are those of `read_table`, but for ``like``."""
        layout, selection = (
            {it.name: options.pop(it.name) for it in fields(kind) if it.name in options}
            for kind in (Layout, Selection)
        )
        checked = Values(**options)
        table = build.raw_table(source, Layout(**layout))
        return cls(table, Selection(**selection), {it: getattr(checked, it) for it in options})

    @classmethod
    def behind(cls, data: Dataset) -> Unread | None:
        """Return what a table was read from, if its bins looked at other columns."""
        if data._unread is None:
            return None
        table, selection, values = data._unread
        return cls(table, selection, vars(values))

    def read(
        self,
        treatment: Mapping[str, Any],
        training: NDArray[np.uint32] | None = None,
        *,
        quiet: bool = False,
    ) -> Dataset:
        """Encode it with these further options; see `build.encoded`."""
        values = self._values(treatment)
        return build.encoded(self.table, self.selection, values, training=training, quiet=quiet)

    def numbers(self, variable: Variable) -> NDArray[np.float64]:
        """Return a binned variable's number in each row, or NaN."""
        place = self.table.places()[str(variable.name)]
        return ColumnEncoder(self.table, place, self._values({}), NO_COUNTS, variable).numbers()

    def _values(self, treatment: Mapping[str, Any]) -> Values:
        return Values(**{**treatment, **self.given})
