"""What the user should hear about a learned graph."""

from __future__ import annotations

import math
from collections.abc import Iterator

from bnfastcore import _core
from bnfastcore._base.errors import counted, listed
from bnfastcore._learning.options import Search
from bnfastcore._learning.parent_sets import FIRST_PASS_CUT, ParentSets
from bnfastcore._model.graph import Graph
from bnfastcore._tables.dataset import Dataset


def on_search(
    report: _core.Report, graph: Graph, source: Dataset | ParentSets, search: Search
) -> Iterator[str]:
    if isinstance(source, Dataset) and (missing := source.missing):
        yield (
            f"structural EM filled {counted(sum(missing.values()), 'missing value')} in "
            f"{listed(missing)}, and the score is that of the table as last filled; "
            "missing= chooses another way"
        )
    asked_for_none = 0 in (search.values["treewidth"], search.values["max_parents"])
    if report.stop_reason == "time_limit_in_first_pass":
        yield FIRST_PASS_CUT
    elif report.stop_reason == "memory_limit":
        yield "the search stopped at its memory limit; memory_limit= raises it"
    elif not asked_for_none and report.stop_reason != "interrupted":
        if not graph.arcs:
            yield f"the network has no arcs: {_why_empty(source, search)}"
        if isinstance(source, Dataset) and "numeric" not in search.chosen.options:
            yield from isolated_measurements(source, graph)


def _why_empty(source: Dataset | ParentSets, search: Search) -> str:
    if isinstance(source, ParentSets):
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
    constrained = search.values["forbidden"] or search.values.get("tiers")
    return (
        f"no {'allowed ' if constrained else ''}dependence is strong enough in "
        f"{counted(rows, 'row')} to raise the {search.scoring.title}"
    )


def isolated_measurements(data: Dataset, graph: Graph) -> Iterator[str]:
    """Many states pay a high penalty and bins blur, so either can hide a measurement's arcs."""
    joined = {variable for arc in graph.arcs for variable in arc}
    isolated = [
        variable.name
        for index, variable in enumerate(data._variables)
        if variable.could_be_continuous and index not in joined
    ]
    if isolated and len(data.variables) > 1:
        yield (
            f"no arc joins {listed(isolated)}, whose many numbers were taken as states or bins; "
            "to keep measurements continuous, read the table with numeric='gaussian' or "
            "numeric='copula'"
        )
