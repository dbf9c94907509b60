"""What a page tells of each variable, as plain values for its script."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._formats import identifiers
from bnfastcore._model import fitted
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.queries import Summary
from bnfastcore._plots.drawing import Drawing
from bnfastcore._schema import spelled

# About 14 MB, which can still be sent by mail. Beyond it, the longest tables lose their last rows.
_MOST_NUMBERS = 2_000_000
_PROBABILITY_DIGITS, _REGRESSION_DIGITS = 4, 6


def of(net: BayesNet, drawing: Drawing) -> dict[str, Any]:
    names = identifiers.distinct(map(str, net.variables.names), identifiers.printable)
    variables = {node: {"id": node, "name": names[node]} for node in drawing.nodes}
    if net.has_model:
        summaries = {child: Summary(net, child) for child in variables}
        longest = _fair_share([summary.size for summary in summaries.values()], _MOST_NUMBERS)
        for child, summary in summaries.items():
            if summary.parameters:
                variables[child]["table"] = _table(net, child, summary, longest)
            else:
                variables[child]["fitted"] = _texts(fitted.description(net, child).split("\n  "))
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


def _fair_share(sizes: Sequence[int], total: int) -> int:
    """Return the largest size to which all can be cut so that they fit in the total."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - place)):
            return share
        total -= size
    return max(sizes, default=0)


def _table(net: BayesNet, child: int, summary: Summary, longest: int) -> dict[str, Any]:
    """The rows go through the given parents' labels, the last parent's fastest."""
    variables, rows = net.variables, np.hstack(list(summary.parameters.values()))
    columns: list[object] = []
    for key, numbers in summary.parameters.items():
        if key == "coefficients":
            columns += [f"\u00d7 {variables.names[parent]}" for parent in summary.regressors]
        else:
            columns += (
                variables[child].labels if key == "probabilities" else [key] * numbers.shape[1]
            )
    is_table = "probabilities" in summary.parameters
    title = "Regression of normal scores" if variables[child].is_copula else "Regression"
    digits = _PROBABILITY_DIGITS if is_table else _REGRESSION_DIGITS
    return {
        "title": "Probabilities" if is_table else title,
        "shaded": is_table,
        "given": [
            {
                "name": str(variables.names[parent]),
                "labels": _texts(variables[parent].labels_as_parent),
            }
            for parent in summary.coded
        ],
        "columns": _texts(columns),
        "rows": _rounded(rows[: max(1, longest // len(columns))], digits),
    }


def _texts(labels: Iterable[object]) -> list[str]:
    return [identifiers.printable(spelled(label)) for label in labels]


def _rounded(rows: NDArray[np.float64], digits: int) -> list[list[float]]:
    return [[float(f"{number:.{digits}g}") for number in row] for row in rows.tolist()]
