"""What ``missing=`` does to a table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import counted, engine_errors, listed, warn
from bnfastcore._schema import Variable, Variables
from bnfastcore._tables.dataset import Dataset


def rule_for_all(options: Mapping[str, Any], default: str) -> str:
    """Rules by column were applied as the table was read, and leave the rest to the default."""
    rule = options.get("missing")
    return rule if isinstance(rule, str) else default


def complete_table(data: Dataset, rule: str) -> Dataset:
    """Apply ``missing=`` for what cannot use EM."""
    if checks.choice(rule, "missing", ("error", "state", "drop")) == "error":
        remedy = "a score needs a complete table, so pass missing='state' or missing='drop'"
        with engine_errors(data.variables):
            _core.require_complete(data._codes, remedy)
    return with_missing_rule(data, rule)


def with_missing_rule(data: Dataset, rule: str) -> Dataset:
    """Return the table as ``missing=`` leaves it. Under "em" it keeps its missing values."""
    options = _core.Options()
    options.missing = rule
    with engine_errors(data.variables):
        codes = _core.with_missing_rule(data._codes, options)
    if rule == "em" or not data._codes.has_missing:
        return data
    if rule == "state":
        incomplete = data.missing
        variables = (
            replace(variable, labels=(*variable.labels, None))
            if variable.name in incomplete
            else variable
            for variable in data._variables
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
    return Dataset(Variables(variables_left), codes.with_columns(columns))


def _without_unseen_states(
    variable: Variable, column: _core.Column
) -> tuple[Variable, _core.Column]:
    """Forget the states that only dropped rows had, unless they were declared."""
    if variable.categorical or variable.edges is not None or variable.is_continuous:
        return variable, column
    codes = column.codes()
    seen = np.bincount(codes, minlength=column.states) > 0
    labels = tuple(label for label, kept in zip(variable.labels, seen, strict=True) if kept)
    levels = [level for level, kept in zip(column.levels, seen, strict=False) if kept]
    left = _core.Column(codes, (seen.cumsum() - 1).tolist(), len(labels))
    return replace(variable, labels=labels), left.with_levels(levels)
