"""What the user should hear about a learned graph."""

from __future__ import annotations

from collections.abc import Iterator

from bnfastcore._base.errors import listed
from bnfastcore._model.graph import Graph
from bnfastcore._tables.dataset import Dataset


def isolated_measurements(data: Dataset, graph: Graph) -> Iterator[str]:
    """Many states pay a high penalty and bins blur, so either can hide a measurement's arcs."""
    joined = {variable for arc in graph.arcs for variable in arc}
    isolated = [
        variable.name
        for index, variable in enumerate(data._variables)
        if variable.could_be_continuous and index not in joined
    ]
    if isolated and len(data.variables) > 1:
        yield (
            f"no arc joins {listed(isolated)}, whose many numbers were taken as states or bins; "
            "to keep measurements continuous, read the table with numeric='gaussian' or "
            "numeric='copula'"
        )
