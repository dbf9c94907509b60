"""How a search went."""

from __future__ import annotations

from dataclasses import dataclass

from bnfastcore._base import files
from bnfastcore._model.record import SearchRecord
from bnfastcore._plots import charts
from bnfastcore._plots.picture import Picture, saved


@dataclass(frozen=True, kw_only=True)
class Report(SearchRecord):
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

    def plot(self, path: files.PathLike | None = None) -> Picture:
        """Draw the best score against time, and save it if a path is given."""
        return saved(charts.score_over_time(self.trace, self.seconds), path)
