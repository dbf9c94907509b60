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
        "optimal", "converged" (longer rounds gained nothing),
        "finished" (nothing left to try), "effort", "time_limit",
        "time_limit_in_first_pass", "memory_limit" or "interrupted".
    optimal
        Whether the network is proven the best that the options allow.
    em_rounds
        The rounds of structural EM; 0 where it did not run.
    notes
        What to know about the result, such as what the score means after structural EM.
    bounds
        The seconds and value of the upper bound as it fell. Empty where none was needed or known.
    relative_to
        What narrowed the networks that `upper_bound` and `optimal` speak of, such as
        "max_parents=3". A network outside those limits may score higher.
    goal, choices
        The goal, if any, and what it chose: the options with which `learn` repeats the network.
    """

    @property
    def upper_bound(self) -> float | None:
        """No network that the options allow scores above this. It needs complete parent sets."""
        known = self.trace if self.optimal else self.bounds
        return known[-1][1] if known else None

    @property
    def gap(self) -> float | None:
        """The upper bound less the network's score: 0 once it is proven optimal."""
        bound = self.upper_bound
        return None if bound is None or not self.trace else bound - self.trace[-1][1]

    def plot(self, path: files.PathLike | None = None) -> Picture:
        """Draw the best score and any upper bound against time. Save it if a path is given."""
        return saved(charts.score_over_time(self.trace, self.bounds, self.seconds), path)
