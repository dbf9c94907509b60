"""A table, encoded for the engine."""

from __future__ import annotations

from bnfastcore import _core
from bnfastcore._base.errors import counted, engine_errors, listed
from bnfastcore._schema import HasSchema, Name, Variables


class Dataset(HasSchema):
    """An encoded table, made by `read_table`. A discrete cell takes about a byte."""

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

    def _beside(self, other: Dataset) -> Dataset:
        """Return the columns of both tables, with this one's counts."""
        with engine_errors():
            columns = [*self._codes.columns(), *other._codes.columns()]
            codes = _core.Dataset(columns, self._codes.counts())
        return Dataset(Variables([*self._variables, *other._variables]), codes)

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        shape = f"{counted(self.rows, 'row')} of {counted(len(self.variables), 'variable')}"
        return f"<Dataset: {shape}: {listed(self.variables, 5)}>"
