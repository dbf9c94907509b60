"""The engine's estimates from a user's table. Importing this imports pyarrow, which is slow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._model.contrast import Followed
from bnfastcore._model.evidence import Between, likelihood
from bnfastcore._model.support import Support
from bnfastcore._schema import Name, Variable, Variables, spelled
from bnfastcore._tables.dataset import row_counts
from bnfastcore._tables.observed import Observed

# A number's curves can give each of so many levels its own height. More stay states.
_MOST_LEVELS = 7


class Adjustment(NamedTuple):
    """Variables to adjust for. A row may lack the optional ones."""

    needed: Sequence[int]
    optional: Sequence[int] = ()


class Study:
    """The rows of a table, or those of them that agree with some evidence."""

    def __init__(
        self,
        variables: Variables,
        data: object,
        reading: Mapping[str, Any],
        recipe: Mapping[str, Any],
        evidence: object = None,
    ) -> None:
        self.variables = variables
        self._observed = Observed(data, variables, reading, recipe)
        self._codes = self._observed.codes
        given = {
            variables.index(name): value for name, value in checks.row(evidence, "evidence").items()
        }
        self.subgroup = list(given)
        self.subgroup_text = " and ".join(
            f"{variables.names[index]} is {_worded(value)}" for index, value in given.items()
        )
        if given:
            self._observed.require(self.subgroup)
            chosen = np.all([self._agrees(index, given[index]) for index in given], axis=0)
            if not (counts := row_counts(self._codes) * chosen).any():
                raise InputError(f"there is no row in which {self.subgroup_text}")
            self._codes = self._codes.with_counts(counts)
        self.support = Support.of(self._codes)

    def variable(self, name: Name, as_states: bool = False) -> Variable:
        """Return a variable; as continuous, if the network bins it and the table has numbers."""
        index = self.variables.index(name)
        if as_states or self._observed.unbinned(index) is None:
            return self.variables[index]
        return replace(self.variables[index], labels=(), edges=None, scale=_core.Scale())

    def effect(
        self,
        setter: Variable,
        followed: Followed,
        adjustment: Adjustment,
        between: Sequence[float] | None,
        level: float,
    ) -> _core.Estimate:
        cause, outcome = map(self.variables.index, (setter.name, followed.variable.name))
        with engine_errors(self.variables.names):
            codes = self._table(cause, followed, adjustment, setter.is_continuous)
            return _core.estimate_effect(
                codes, cause, outcome, adjustment, between, followed.state, level
            )

    def curve(
        self,
        cause: int,
        followed: Followed,
        adjustment: Adjustment,
        values: Sequence[float],
        level: float,
    ) -> _core.EstimatedCurve:
        outcome = self.variables.index(followed.variable.name)
        with engine_errors(self.variables.names):
            codes = self._table(cause, followed, adjustment, as_number=True)
            return _core.estimate_curve(
                codes, cause, outcome, adjustment, values, followed.state, level
            )

    def _table(
        self, cause: int, followed: Followed, adjustment: Adjustment, as_number: bool
    ) -> _core.Dataset:
        """Return the rows, with numbers in place of the states that stand for some."""
        outcome = self.variables.index(followed.variable.name)
        covariates = [*adjustment.needed, *adjustment.optional]
        self._observed.require([cause, outcome, *covariates])
        numbers = [index for index in covariates if _is_smooth(self.variables[index])]
        numbers += [cause] * as_number + [outcome] * (followed.state is None)
        columns = self._codes.columns()
        for index in numbers:
            columns[index] = _core.Column.continuous(self._observed.numbers(index), _core.Scale())
        return self._codes.with_columns(columns)

    def _agrees(self, index: int, value: object) -> NDArray[np.bool_]:
        variable = self.variables[index]
        if isinstance(value, Mapping):
            raise InputError(f"a subgroup takes no likelihoods, as were given for {variable.name}")
        if isinstance(value, Between) and (variable.is_continuous or variable.edges is not None):
            low, high = value._numbers(variable)
            numbers = self._observed.numbers(index)
            return (numbers >= low) & (numbers <= high)
        column = self._codes.columns()[index]
        if isinstance(value, Between | Set):
            states = np.flatnonzero(likelihood(variable, value)[0])
        else:
            states = np.array(variable.observed(value))
        return np.isin(column.values() if variable.is_continuous else column.codes(), states)


def _is_smooth(variable: Variable) -> bool:
    """Whether a discrete covariate is better adjusted for as a number."""
    is_few = variable.is_ordered and 2 < variable.known_states <= _MOST_LEVELS
    return (is_few or variable.edges is not None) and variable.known_states == len(variable.labels)


def _worded(value: object) -> str:
    if isinstance(value, Set):
        return " or ".join(sorted(map(spelled, value)))
    return str(value) if isinstance(value, Between) else spelled(value)
