"""Random linear networks, Gaussian or mixed, and a recount that shares no code with the engine."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tables

# Integers are the codes of a discrete variable.
Columns = Mapping[str, NDArray[Any]]


def is_discrete(column: NDArray[Any]) -> bool:
    return column.dtype.kind == "i"


def draw(
    variables: int, degree: float, rows: int, seed: int, discrete: int = 0
) -> tuple[Columns, tables.Parents]:
    """Return shuffled, standardised columns, and the parents of each.

    Each pair is joined with the same chance. The first few variables have 2 or 3 states and
    Dirichlet(1) CPTs, and no variable has more than two of those as parents.
    """
    rng = np.random.default_rng(seed)
    columns: dict[str, NDArray[Any]] = {}
    parents = {}
    for child in range(variables):
        chosen = rng.permutation(np.flatnonzero(rng.random(child) < degree / (variables - 1)))
        factors = [f"v{it}" for it in chosen if it < discrete][:2]
        regressors = [f"v{it}" for it in chosen if it >= discrete]
        key = _configurations(columns, factors, rows)
        size = key.max() + 1
        if child < discrete:
            cpt = rng.dirichlet(np.ones(rng.integers(2, 4)), size).cumsum(axis=1)
            values = (rng.random((rows, 1)) > cpt[key, :-1]).sum(axis=1)
        else:
            values = rng.normal(rng.normal(size=size)[key], np.sqrt(rng.uniform(0.5, 2, size))[key])
            for name in regressors:
                values += rng.choice([-1, 1]) * rng.uniform(0.25, 1, size)[key] * columns[name]
        columns[f"v{child}"], parents[f"v{child}"] = values, factors + regressors
    shuffled = {str(name): columns[name] for name in rng.permutation(list(columns))}
    return {
        name: it if is_discrete(it) else (it - it.mean()) / it.std()
        for name, it in shuffled.items()
    }, parents


def bic(columns: Columns, parents: tables.Parents, penalty: float = 1) -> float:
    """Return the BIC at the maximum likelihood. No discrete variable has a continuous parent."""
    codes = {name: it for name, it in columns.items() if is_discrete(it)}
    total = tables.bic(codes, parents)
    for name in columns.keys() - codes.keys():
        values, family = columns[name], parents.get(name, ())
        factors = [it for it in family if it in codes]
        design = np.column_stack(
            [np.ones(len(values)), *(columns[it] for it in family if it not in codes)]
        )
        key = _configurations(columns, factors, len(values))
        for rows in (key == it for it in np.unique(key)):
            errors = values[rows] - design[rows] @ np.linalg.lstsq(design[rows], values[rows])[0]
            total -= rows.sum() / 2 * (np.log(2 * np.pi * np.mean(errors**2)) + 1)
        size = np.prod([len(np.unique(codes[it])) for it in factors])
        total -= penalty * np.log(len(values)) / 2 * size * (design.shape[1] + 1)
    return float(total)


def _configurations(columns: Columns, factors: list[str], rows: int) -> NDArray[Any]:
    key = np.zeros(rows, np.int64)
    for name in factors:
        key = key * (columns[name].max() + 1) + columns[name]
    return key
