"""What a check of a network against a table finds. None of it is a single row's."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnfastcore._base.errors import escaped
from bnfastcore._schema import Name


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One way in which the rows reject the network. Printing it gives a sentence.

    Attributes
    ----------
    kind
        "dependence" on ``other``, though the graph says that there is none once ``given`` is
        known. Or a fault of the variable's distribution: its "level", "spread" or "shape", the
        "curve" along the parent ``other``, or an "interaction" of that parent with another.
    p_value
        Corrected for the number of tests.
    size
        About the correlation that is left unexplained. Many rows make a small one sure.
    """

    kind: str
    variable: Name
    other: Name | None
    given: tuple[Name, ...]
    p_value: float
    size: float
    _statement: str = field(repr=False)

    def __str__(self) -> str:
        return escaped(self._statement)


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The points of one variable's charts."""

    # Pairs of a stated probability and the share of the rows that bear it out.
    calibration: list[list[float]]
    # Along the parent of the worst fit: its mean, the rows' and the network's mean of what is
    # followed, and the standard error of their difference.
    parent: Name | None
    followed: str
    trend: list[list[float]]
    # The labels of some states or the edges of bins, and the shares of rows and of samples in each.
    labels: list[str]
    edges: list[float]
    of_rows: list[float]
    of_samples: list[float]


@dataclass(frozen=True, kw_only=True)
class CheckRecord:
    """The fields of `Check`, which describes them."""

    findings: tuple[Finding, ...]
    alpha: float
    rows: int
    independences: int
    distances: dict[Name, float]
    _profiles: dict[Name, Profile]

    @property
    def passed(self) -> bool:
        """Whether nothing was found. That does not make the network true."""
        return not self.findings

    @property
    def _worst_first(self) -> list[Name]:
        by_distance = sorted(self.distances, key=lambda name: -self.distances[name])
        return list(dict.fromkeys([*(found.variable for found in self.findings), *by_distance]))

    @property
    def _summary(self) -> str:
        tested = (
            f"On {self.rows:,} rows, each variable's distribution was tested, and the "
            f"{self.independences:,} independences that the graph implies."
        )
        if self.passed:
            return (
                f"{tested} The rows reject none. That does not show that arcs point the right "
                "way, or that no cause is hidden."
            )
        return (
            f"{tested} Of those, the rows reject {len(self.findings):,}, where chance alone would "
            f"reject any in at most {100 * self.alpha:g}% of tables."
        )
