"""How a search went."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnfastcore import _files
from bnfastcore._picture import Picture, saved
from bnfastcore._plots import charts


@dataclass(frozen=True, kw_only=True)
class Report:
    """How the search for a network went.

    Attributes
    ----------
    method
        The method that ran: never "auto", and "forest" where one parent at most is allowed.
    seconds, work
        Wall time, and counted operations in units of about a nanosecond of one core.
    trace
        The seconds and score of each improvement.
    stop_reason
        "optimal", "finished" (nothing left to try), "effort", "time_limit",
        "time_limit_in_first_pass", "memory_limit" or "interrupted".
    optimal
        Whether the network is proven the best that the options allow.
    em_rounds
        The rounds of structural EM; 0 where it did not run.
    notes
        What to know about the result, such as what the score means after structural EM.
    """

    method: str
    seconds: float
    work: float
    trace: list[tuple[float, float]] = field(repr=False)
    stop_reason: str
    optimal: bool
    em_rounds: int = 0
    notes: tuple[str, ...] = ()

    def plot(self, path: _files.PathLike | None = None) -> Picture:
        """Draw the best score against time, and save it if a path is given."""
        return saved(charts.score_over_time(self.trace, self.seconds), path)
