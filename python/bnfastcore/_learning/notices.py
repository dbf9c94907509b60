"""What the user should hear about a learned graph."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from bnfastcore import _core
from bnfastcore._base.errors import counted, listed, warn
from bnfastcore._learning.options import Search
from bnfastcore._model.graph import Graph
from bnfastcore._tables.dataset import Dataset

# By the reason for which a search stopped.
_LIMITS = {
    "time_limit_in_first_pass": "the time limit ended before every pair of variables was scored; "
    "allow more time",
    "memory_limit": "the search stopped at its memory limit; memory_limit= raises it",
}


def announce_limits(stop_reasons: Iterable[str]) -> None:
    for reason in sorted(_LIMITS.keys() & set(stop_reasons)):
        warn(_LIMITS[reason])


def on_search(
    report: _core.Report, graph: Graph, table: Dataset | None, search: Search
) -> Iterator[str]:
    """There is no table where parent sets were searched."""
    if table is not None and (missing := table.missing):
        yield (
            f"structural EM filled {counted(sum(missing.values()), 'missing value')} in "
            f"{listed(missing)}, and the score is that of the table as last filled; "
            "missing= chooses another way"
        )
    if table is not None and report.sampled_rows is not None:
        learned = "the network" if table.missing else "the arcs"
        yield (
            f"the time limit had room for a sample of {counted(report.sampled_rows, 'row')}, so "
            f"{learned} and the score are those of the sample"
        )
    asked_for_none = 0 in (search.values["treewidth"], search.values["max_parents"])
    if report.stop_reason in _LIMITS:
        yield _LIMITS[report.stop_reason]
    elif not graph.arcs and not asked_for_none and report.stop_reason != "interrupted":
        yield f"the network has no arcs: {_why_empty(table, search)}"


def _why_empty(source: Dataset | None, search: Search) -> str:
    if source is None:
        return "no given parent set that is allowed scores above the empty one"
    counts = sorted(count for count in source._variables.state_counts() if count > 1)
    if len(counts) < 2:
        return "fewer than two variables vary"
    rows, fewest, second = round(source._codes.sample_size), counts[0], counts[1]
    # One variable can tell about another at most the entropy of the one with fewer states.
    penalty = _core.arc_penalty(search.scoring.options(), fewest, second, rows)
    if not source.continuous and rows * math.log(fewest) < 10 * penalty:
        return (
            f"{counted(rows, 'row')} can show only a very strong dependence between variables of "
            f"{fewest} and {second} states; use more rows, or fewer states"
        )
    constrained = any(search.values.get(name) for name in ("forbidden", "tiers", "roots"))
    return (
        f"no {'allowed ' if constrained else ''}dependence is strong enough in "
        f"{counted(rows, 'row')} to raise the {search.scoring.title}"
    )
