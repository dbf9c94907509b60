"""What a network remembers of the search that found it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

# Where a graph came from: the user, a search, or a search for the best predictor of a target.
Origin: TypeAlias = Literal["given", "learned", "classifier"]


@dataclass(frozen=True, kw_only=True)
class SearchRecord:
    """The fields of `Report`, which describes them."""

    method: str
    seconds: float
    work: float
    trace: list[tuple[float, float]] = field(repr=False)
    stop_reason: str
    optimal: bool
    em_rounds: int = 0
    notes: tuple[str, ...] = ()
    bounds: list[tuple[float, float]] = field(default_factory=list, repr=False)
    relative_to: tuple[str, ...] = ()
    goal: str | None = None
    choices: dict[str, Any] = field(default_factory=dict)
