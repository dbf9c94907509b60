"""How the values of a column of times become whole steps."""

from __future__ import annotations

from dataclasses import dataclass

from bnfastcore._schema.labels import Name


@dataclass(frozen=True, kw_only=True)
class Clock:
    column: Name
    # Step 0 and the length of a step, in the column's own unit or in days.
    origin: float
    step: float
    # Whether only weekdays are counted, so that Monday follows Friday.
    skips_weekends: bool = False
