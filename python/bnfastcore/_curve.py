"""An outcome across the range of a number that is set."""

from __future__ import annotations

from dataclasses import dataclass

from bnfastcore._base import files
from bnfastcore._base.errors import counted, escaped
from bnfastcore._model.curves import CurveRecord
from bnfastcore._plots import evidence_charts
from bnfastcore._plots.picture import Picture, saved


@dataclass(frozen=True, kw_only=True, repr=False)
class EffectCurve(CurveRecord):
    """What `Network.effect_curve` returns. Printing it gives a statement and a table.

    Attributes
    ----------
    cause, outcome, label, level, adjustment, rows
        As in `Effect`.
    values, means
        Values of the cause, and the outcome's mean or probability with the cause set to each.
    low, high
        The band. It is a confidence interval at each value, and not for all at once.
    """

    def plot(self, path: files.PathLike | None = None) -> Picture:
        """Draw the curve and its band, and save it if given a path."""
        return saved(evidence_charts.effect_curve(self), path)

    def __str__(self) -> str:
        points = zip(self.values, self.means, self.low, self.high, strict=True)
        lines = ("{:12.6g}{:12.4g}{:12.4g}{:12.4g}".format(*point) for point in points)
        heading = "{:>12}{:>12}{:>12}{:>12}".format("value", "mean", "low", "high")
        return escaped("\n".join([self._statement, heading, *lines]))

    def __repr__(self) -> str:
        count = counted(len(self.values), "value")
        return f"<EffectCurve of {self.cause!r} on {self.outcome!r}: {count}>"
