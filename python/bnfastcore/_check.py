"""Where a network and a table disagree."""

from __future__ import annotations

from dataclasses import dataclass

from bnfastcore._base import checks, files
from bnfastcore._base.errors import counted, escaped
from bnfastcore._model.check_values import CheckRecord
from bnfastcore._plots import evidence_charts
from bnfastcore._plots.picture import Picture, saved

_MOST_PRINTED = 20


@dataclass(frozen=True, kw_only=True, repr=False)
class Check(CheckRecord):
    """What `Network.check` returns. Printing it gives the findings, the worst first.

    Attributes
    ----------
    findings
        Each a `Finding`, the largest first.
    alpha
        The most that the chance of any finding is, on rows that the network itself drew.
    rows, independences
        How many were tested.
    distances
        By variable, the total variation distance between its rows and the network's samples.
    """

    def plot(self, path: files.PathLike | None = None, *, most: int = 6) -> Picture:
        """Draw the worst variables: samples beside the rows, calibration, and the fitted trend."""
        names = self._worst_first[: checks.whole(most, "most", 1, 100)]
        return saved(evidence_charts.profiles(self, names), path)

    def __str__(self) -> str:
        lines = [self._summary, *(f"  {finding}" for finding in self.findings[:_MOST_PRINTED])]
        if (more := len(self.findings) - _MOST_PRINTED) > 0:
            lines.append(f"  and {more:,} more, in .findings")
        if self.distances:
            name = max(self.distances, key=self.distances.__getitem__)
            lines.append(
                f"Samples differ most from the rows in {name}, by {self.distances[name]:.0%}."
            )
        return escaped("\n".join(lines))

    def __repr__(self) -> str:
        return f"<Check on {counted(self.rows, 'row')}: {counted(len(self.findings), 'finding')}>"
