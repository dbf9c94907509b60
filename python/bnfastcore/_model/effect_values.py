"""An effect, as users get it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bnfastcore._base.errors import escaped
from bnfastcore._schema import Label, Name


@dataclass(frozen=True)
class Estimate:
    """The effect under one adjustment set. The attributes are as in `Effect`."""

    value: float
    adjustment: tuple[Name, ...] | None
    interval: tuple[float, float] | None = None
    standard_error: float = 0
    overlap: float = 1
    rows: int | None = None


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The total effect of setting a cause. Printing it gives a plain statement.

    Attributes
    ----------
    cause, outcome
        Their names.
    between
        The two values of the cause that are compared.
    label
        The state of the outcome whose probability is followed. None if its mean is.
    value
        The change in that probability or mean. For a continuous cause it is per unit. Of several
        ``estimates`` it is the nearest to 0. Without full overlap, it is that where there is some.
    interval, level
        A confidence interval, and its level. It covers all of ``low`` to ``high``. None for the
        network's own effect.
    identified
        Whether the graph and the rows settle the effect.
    low, high
        The least and the greatest value that they allow, apart from sampling error.
    estimates
        One for each adjustment set that the equivalence class allows, from the least value.
    adjustment
        What ``value`` was adjusted for; or for the network's own effect, the least that must be.
        None if no directed path leads from the cause to the outcome.
    overlap
        The share of the population in which both values of the cause occur.
    standard_error
        Of ``value``. For the network's own effect, that of any sampling that it needed.
    rows
        How many gave the estimate. None if none did.
    """

    cause: Name
    outcome: Name
    between: tuple[Any, Any]
    label: Label
    value: float
    interval: tuple[float, float] | None = None
    level: float | None = None
    identified: bool
    low: float
    high: float
    estimates: tuple[Estimate, ...] = ()
    adjustment: tuple[Name, ...] | None
    overlap: float = 1
    standard_error: float
    rows: int | None = None
    _statement: str = field(default="")

    def __str__(self) -> str:
        return escaped(self._statement)

    def __repr__(self) -> str:
        if self.adjustment is None and len(self.estimates) == 1:
            figure = "none found"
        elif not self.identified:
            figure = f"not identified: {self.low:.3g} to {self.high:.3g}"
        elif self.interval is None:
            figure = f"{self.value:.3g}, by the network's own parameters"
        else:
            figure = "{:.3g} ({:.3g} to {:.3g})".format(self.value, *self.interval)
        return f"<Effect of {self.cause!r} on {self.outcome!r}: {figure}>"
