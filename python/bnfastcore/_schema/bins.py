"""The labels of bins."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from bnfastcore._schema.labels import Label

_UP_TO = "<= "


def bin_labels(edges: Sequence[float]) -> tuple[str, ...]:
    shown = [repr(edge).removesuffix(".0") for edge in edges]
    if not shown:
        return ("any",)
    return (
        _UP_TO + shown[0],
        *(f"({low}, {high}]" for low, high in pairwise(shown)),
        f"> {shown[-1]}",
    )


def are_bin_labels(labels: Sequence[Label]) -> bool:
    """Recognise bins by their labels, which are all that most file formats keep of them."""
    return str(labels[0]).startswith(_UP_TO)
