"""What a page tells of each variable, as plain values for its script."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._formats import identifiers
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._plots.drawing import Drawing
from bnfastcore._schema import spelled

# About 14 MB, which can still be sent by mail. Beyond it, the longest tables lose their last rows.
_MOST_NUMBERS = 2_000_000
_PROBABILITY_DIGITS, _REGRESSION_DIGITS = 4, 6


def of(net: BayesNet, drawing: Drawing) -> dict[str, Any]:
    names = identifiers.distinct(map(str, net.variables.names), identifiers.printable)
    variables = {it: {"id": it, "name": names[it]} for it in drawing.nodes}
    if net.has_model:
        longest = _fair_share([_size(net, it) for it in variables], _MOST_NUMBERS)
        for child, variable in variables.items():
            variable["table"] = _table(net, child, longest)
    links = [
        {
            "tail": link.edge.a,
            "head": link.edge.b,
            "directed": link.edge.is_arc,
            "note": ", ".join(link.notes),
        }
        for link in drawing.links
    ]
    return {"variables": list(variables.values()), "links": links}


def _split_parents(net: BayesNet, child: int) -> tuple[list[int], list[int]]:
    """Return the parents that choose a row, and those that have a coefficient in it."""
    parents, variables = net.graph.parents[child], net.variables
    linear = [it for it in parents if variables[child].is_continuous & variables[it].is_continuous]
    return [it for it in parents if it not in linear], linear


def _size(net: BayesNet, child: int) -> int:
    given, linear = _split_parents(net, child)
    columns = len(net.variables[child].labels) or len(linear) + 2
    return columns * math.prod(len(net.variables[it].labels_as_parent) for it in given)


def _fair_share(sizes: Sequence[int], total: int) -> int:
    """Return the largest size to which all can be cut so that they fit in the total."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - place)):
            return share
        total -= size
    return max(sizes, default=0)


def _table(net: BayesNet, child: int, longest: int) -> dict[str, Any]:
    """The rows go through the given parents' labels, the last parent's fastest."""
    variables, model = net.variables, net.get_model()
    given, linear = _split_parents(net, child)
    if variables[child].is_continuous:
        gaussian = model.gaussian(child)
        coefficients = gaussian.coefficients.reshape(len(gaussian.intercepts), len(linear))
        rows = np.column_stack([gaussian.intercepts, coefficients, gaussian.variances**0.5])
        columns = ["intercept", *(f"\u00d7 {variables.names[it]}" for it in linear), "sd"]
        title = "Regression of normal scores" if variables[child].is_copula else "Regression"
        digits = _REGRESSION_DIGITS
    else:
        columns = list(variables[child].labels)
        rows = model.table(child).reshape(-1, len(columns))
        title, digits = "Probabilities", _PROBABILITY_DIGITS
    return {
        "title": title,
        "shaded": not variables[child].is_continuous,
        "given": [
            {"name": str(variables.names[it]), "labels": _texts(variables[it].labels_as_parent)}
            for it in given
        ],
        "columns": _texts(columns),
        "rows": _rounded(rows[: max(1, longest // len(columns))], digits),
    }


def _texts(labels: Iterable[object]) -> list[str]:
    return [identifiers.printable(spelled(label)) for label in labels]


def _rounded(rows: NDArray[np.float64], digits: int) -> list[list[float]]:
    return [[float(f"{number:.{digits}g}") for number in row] for row in rows.tolist()]
