"""A table, encoded for the engine."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from bnfastcore import _checks, _core
from bnfastcore._errors import InputError, counted, engine_errors, listed, warn
from bnfastcore._variables import Label, Name, Variable, Variables


class Dataset:
    """An encoded table, made by `read_table`. It takes about a byte a cell."""

    def __init__(self, variables: Variables, codes: _core.Dataset) -> None:
        self._variables = variables
        self._codes = codes

    @property
    def variables(self) -> tuple[Name, ...]:
        """The names, in column order."""
        return self._variables.names

    @property
    def states(self) -> dict[Name, tuple[Label, ...]]:
        """Each variable's labels."""
        return self._variables.labels()

    @property
    def rows(self) -> int:
        """The number of rows, whatever their counts."""
        return self._codes.rows

    @property
    def missing(self) -> dict[Name, int]:
        """The number of missing values, for each variable that has any."""
        columns = zip(self.variables, self._codes.columns(), strict=True)
        return {name: column.missing for name, column in columns if column.missing}

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        shape = f"{counted(self.rows, 'row')} of {counted(len(self.variables), 'variable')}"
        return f"<Dataset: {shape}: {listed(self.variables, 5)}>"


def without_gaps(data: Dataset, rule: str) -> Dataset:
    """Apply ``missing=`` for what needs a complete table, and so cannot use EM."""
    if _checks.choice(rule, "missing", ("error", "state", "drop")) == "error" and data.missing:
        raise InputError(
            f"values are missing in {listed(data.missing)}, but a score needs a complete table; "
            "pass missing='state' or missing='drop'"
        )
    return with_missing_rule(data, rule)


def with_missing_rule(data: Dataset, rule: str) -> Dataset:
    """Return the table as ``missing=`` leaves it. Under "em" it keeps its gaps."""
    options = _core.Options()
    options.missing = _checks.text(rule, "missing")
    with engine_errors(data.variables):
        codes = _core.with_missing_rule(data._codes, options)
    if rule == "em" or not data._codes.has_missing:
        return data
    if rule == "state":
        gapped = data.missing
        variables = (
            replace(it, labels=(*it.labels, None)) if it.name in gapped else it
            for it in data._variables
        )
        return Dataset(Variables(variables), codes)
    warn(
        f"dropped {data.rows - codes.rows:,} of {counted(data.rows, 'row')} "
        f"for their missing values in {listed(data.missing)}"
    )
    kept = [
        _without_unseen_states(*pair) for pair in zip(data._variables, codes.columns(), strict=True)
    ]
    variables_left, columns = zip(*kept, strict=True)
    return Dataset(Variables(variables_left), _core.Dataset(columns, codes.counts()))


def _without_unseen_states(
    variable: Variable, column: _core.Column
) -> tuple[Variable, _core.Column]:
    """Forget the states that only dropped rows had, unless they were declared."""
    if variable.categorical or variable.edges is not None:
        return variable, column
    codes = column.codes()
    seen = np.bincount(codes, minlength=column.states) > 0
    labels = tuple(label for label, kept in zip(variable.labels, seen, strict=True) if kept)
    return replace(variable, labels=labels), _core.Column(
        codes, (seen.cumsum() - 1).tolist(), len(labels)
    )
