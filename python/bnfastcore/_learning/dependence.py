"""What is done about rows that depend on each other, where nobody has said that they do."""

from __future__ import annotations

from copy import copy
from dataclasses import replace

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, warn
from bnfastcore._tables.dataset import Dataset

# Up to this design effect, groups add hardly any arcs of chance.
_HARMLESS = 1.3
# In shorter groups, a row's likeness to its neighbours is about its likeness to the whole group.
_LONG_GROUP = 30


def grouped(data: Dataset) -> Dataset:
    """Take an identifier that was left out for the groups, if its rows are plainly alike."""
    if "groups" in data._recipe or not data._repeating:
        return data
    tables = {name: data._codes.with_groups(groups) for name, groups in data._repeating.items()}
    effects = {name: _core.design_effect(codes) for name, codes in tables.items()}
    name = max(effects, key=effects.__getitem__)
    if effects[name] <= _HARMLESS:
        return data
    warn(
        f"rows with the same {brief(name)} are alike, so they were taken as one group; "
        "groups= says so without this notice, and groups=False takes rows as independent"
    )
    data = copy(data)
    data._codes, data._recipe = tables[name], {**data._recipe, "groups": name}
    if data._table is not None:
        observations = replace(data._table.observations, groups=data._repeating[name])
        data._table = replace(data._table, observations=observations)
    return data


def refuse_series(data: Dataset) -> None:
    """Unrelated variables that each have a memory would be given arcs."""
    groups = data._codes.groups()
    has_short_groups = len(groups) and data.rows < _LONG_GROUP * len(np.unique(groups))
    if data._recipe.get("groups") is False or has_short_groups:
        return
    if found := _core.serial_dependence(data._codes):
        first, second = (brief(data.variables[variable]) for variable in found)
        otherwise = (
            "if their order means nothing, shuffle them"
            if len(groups)
            else "if several belong together, name the column that says which in groups=; "
            "or groups=False takes them as independent"
        )
        raise InputError(
            f"the rows depend on each other: in {first} and in {second} each is much like its "
            "neighbours, which would give false arcs. If they are in time order, use "
            f"learn_dynamic; {otherwise}"
        )
