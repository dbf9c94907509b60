"""What is known of the directions of arcs, beyond what observed rows can tell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bnfastcore import _core


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """The constraints that a graph was learned under, and the experiments in its data."""

    tiers: Sequence[Sequence[int]] = ()
    required: Sequence[tuple[int, int]] = ()
    forbidden: Sequence[tuple[int, int]] = ()
    # The distinct sets of variables that were set together in some row.
    interventions: Sequence[Sequence[int]] = ()
    roots: Sequence[int] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def for_engine(self) -> _core.Knowledge:
        return _core.Knowledge(
            self.tiers, self.required, self.forbidden, self.interventions, self.roots
        )


NO_KNOWLEDGE = Knowledge()
