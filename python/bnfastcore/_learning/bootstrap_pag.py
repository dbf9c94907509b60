"""PAGs learned from resampled rows, and how often each mark appeared."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

from bnfastcore import _core
from bnfastcore._base.errors import counted, engine_errors
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning import bootstrap, learn_pag
from bnfastcore._learning.options import Search
from bnfastcore._model import pag as pags
from bnfastcore._schema import Name, Variables


def bootstrap_pag(
    data: object,
    *,
    replicates: int = 50,
    executor: object = None,
    progress: Progress = None,
    **learn_options: Any,
) -> MarkShares:
    """Learn a PAG from many resamples of the rows, to see how sure each edge and mark is.

    Rows are drawn, and ``executor`` is used, as by `bootstrap`. The other options are those of
    `learn_pag` and `read_table`.

    Examples
    --------
    >>> bootstrap_pag("examples/lawn.csv", replicates=3).shares("grass", "shoes")["none"]
    0.0
    """
    indices = bootstrap.checked_replicates(replicates)
    options = learn_pag.checked("bootstrap_pag", learn_options)
    table, search = learn_pag.planned(data, options, None)
    job = partial(_replicate, search)
    with showing(progress) as show, engine_errors(table.variables):
        found = bootstrap.replicated(job, table, search, indices, executor, show)
    return MarkShares(table._variables, found)


def _replicate(
    search: Search, table: _core.Dataset, index: int, show: Show | None
) -> list[list[int]]:
    return _core.learn_pag(*bootstrap.drawn(search, table, index), show).edges


class MarkShares:
    """The result of `bootstrap_pag`.

    Attributes
    ----------
    replicates
        How many PAGs were learned.
    """

    def __init__(self, variables: Variables, replicates: list[list[list[int]]]) -> None:
        self._variables, self.replicates = variables, len(replicates)
        self._signs: dict[tuple[int, int], Counter[str]] = {}
        for edge in (edge for ends in replicates for edge in pags.edges_of(ends)):
            for way in (edge, edge.mirrored()):
                self._signs.setdefault(way.pair, Counter())[pags.sign_of(way)] += 1

    def shares(self, a: Name, b: Name) -> dict[str, float]:
        """Return the share of the replicates with each edge from a to b, and with "none"."""
        return self._shares((self._variables.index(a), self._variables.index(b)))

    def table(self) -> Any:
        """Return an Arrow table of a, b and those shares, for each pair that was ever joined.

        The pairs that were most often joined come first.
        """
        import pyarrow as pa

        rows = {pair: self._shares(pair) for pair in sorted(self._signs) if pair[0] < pair[1]}
        pairs = sorted(rows, key=lambda pair: rows[pair]["none"])
        columns = {
            title: pa.array([str(self._variables.names[pair[end]]) for pair in pairs], pa.string())
            for end, title in enumerate("ab")
        }
        for sign in (*pags.SIGNS, "none"):
            columns[sign] = pa.array([rows[pair][sign] for pair in pairs], pa.float64())
        return pa.table(columns)

    def _shares(self, pair: tuple[int, int]) -> dict[str, float]:
        found = self._signs.get(pair, Counter())
        counts = {sign: found[sign] for sign in pags.SIGNS}
        counts["none"] = self.replicates - found.total()
        return {sign: count / self.replicates for sign, count in counts.items()}

    def __repr__(self) -> str:
        return f"<MarkShares: {self._summary()}>"

    def _summary(self) -> str:
        pairs = counted(len(self._signs) // 2, "pair")
        return f"{pairs} joined in {counted(self.replicates, 'replicate')}"
