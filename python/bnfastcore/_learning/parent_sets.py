"""Scored candidate parent sets: Insightful Searching, and the .jkl format."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, counted, engine_errors
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, Show, showing
from bnfastcore._learning import notices
from bnfastcore._learning.options import Search
from bnfastcore._learning.reading import table_for
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._tables.missing import complete_table, rule_for_all

# BLIP takes only numbers as ids, and pygobnilp takes no line of comment. So the names are a comment
# in a copy of the last block: readers either stop before that, or read the same sets again.
_NAMES = "# names: "


class ParentSets:
    """Each variable's candidate parent sets with their scores, which `learn` can search."""

    def __init__(
        self, variables: Variables, sets: _core.ParentSets, search: Search | None = None
    ) -> None:
        self._variables = variables
        self._sets = sets
        self._scoring = search.scoring if search else None
        # Every set has these arcs, so a search of the sets must require them too.
        self._required = search.values["required"] if search else []

    @property
    def variables(self) -> tuple[Name, ...]:
        """The names, in column order."""
        return self._variables.names

    @property
    def complete(self) -> bool:
        """Whether every allowed set that could be in an optimal network is known to be here."""
        return self._sets.complete

    def of(self, name: Name) -> list[tuple[float, tuple[Name, ...]]]:
        """Return a variable's scores and sets, best first."""
        sets = self._sets.of(self._variables.index(name))
        return [
            (score, tuple(self.variables[parent] for parent in parents)) for score, parents in sets
        ]

    def save(self, path: files.PathLike) -> None:
        """Write a .jkl file, as BLIP and GOBNILP read them."""
        from bnfastcore._formats import contents

        contents.check_output(files.as_path(path))
        files.write(files.as_path(path), self._text())

    @classmethod
    def load(cls, path: files.PathLike) -> ParentSets:
        """Read a .jkl file. Its sets are not known to be complete."""
        source = files.as_path(path)
        text = files.read_text(source)
        with engine_errors(prefix=f"{source}: "):
            ids, sets = _core.ParentSets.from_jkl(_without_copy(text, str(source)))
        names: list[Name] = list(ids)
        if ids == [str(index) for index in range(len(ids))]:
            names = _saved_names(text, len(ids), str(source))
        return cls(Variables(map(Variable, names)), sets)

    def __len__(self) -> int:
        """The number of sets, over all variables."""
        return sum(map(self._sets.size, range(len(self.variables))))

    def __repr__(self) -> str:
        return f"<ParentSets: {self._summary()}>"

    def _summary(self) -> str:
        size = f"{counted(len(self), 'set')} for {counted(len(self.variables), 'variable')}"
        return f"{size}, complete" if self.complete else size

    def _text(self) -> str:
        text, last = self._sets.to_jkl(), len(self.variables) - 1
        if self.variables == tuple(range(last + 1)):
            return text
        _, head, *sets = text.rsplit("\n", self._sets.size(last) + 2)
        return text + "\n".join([f"{head} {_NAMES}{json.dumps(self.variables)}", *sets])


def _without_copy(text: str, source: str) -> str:
    copy = re.search(rf"(?m)^([0-9]+ [0-9]+) {_NAMES}[^\r\n]*", text)
    if copy is None:
        return text
    blocks = text[: copy.start()]
    if not blocks.rstrip().endswith(copy[1] + text[copy.end() :].rstrip()):
        line = blocks.count("\n") + 1
        raise InputError(
            f"{source}, line {line}: the block with the names must repeat the one before it"
        )
    return blocks


def _saved_names(text: str, count: int, source: str) -> list[Name]:
    comment = re.search(rf"(?m)^(?:[0-9]+ [0-9]+ )?{_NAMES}(\[.*)", text)
    if comment is None:
        return list(range(count))
    try:
        names: list[Name] = json.loads(comment[1])
    except (ValueError, RecursionError):
        names = []
    if len(names) != count or not all(type(name) in (str, int) for name in names):
        line = text.count("\n", 0, comment.start()) + 1
        raise InputError(f"{source}, line {line}: expected a JSON list of {counted(count, 'name')}")
    return names


def parent_sets(
    data: object,
    *,
    score: str = "bic",
    equivalent_sample_size: float | None = None,
    penalty: float | None = None,
    arc_cost: float | None = None,
    max_parents: int | None = None,
    exhaustive: bool = False,
    time_limit: float | None = None,
    effort: float | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    required: Iterable[tuple[Name, Name]] = (),
    forbidden: Iterable[tuple[Name, Name]] = (),
    tiers: Iterable[Iterable[Name]] | None = None,
    roots: Iterable[Name] = (),
    missing: str = "error",
    executor: object = None,
    progress: Progress = None,
    **reading: Any,
) -> ParentSets:
    """Find each variable's best parent sets by Insightful Searching (Luo 2017, Algorithm 1).

    The options are those of `learn` and `read_table`, and:

    Parameters
    ----------
    exhaustive
        Go on until every useful set is found, unless a time limit or an effort is given.
    missing
        "error", "state" or "drop". Scores need a complete table.
    executor
        A ``concurrent.futures`` executor or a Dask client. Each of its workers searches a share
        of the variables, on ``threads`` threads, by default one.

    Examples
    --------
    >>> parent_sets("examples/lawn.csv", exhaustive=True).complete
    True
    """
    options = option_table.checked(
        "parent_sets", Stage.PARENT_SETS, option_table.arguments(locals())
    )
    if "target" in options and options.get("binning") != "supervised":
        raise InputError("target= applies only to binning='supervised'")
    whole = table_for(data, options)
    table = complete_table(whole, rule_for_all(options, "error"))
    if executor is not None:
        options.setdefault("threads", 1)
    search = Search.of(table._variables, options, whole._left_out)
    job = partial(_search, search, bool(exhaustive))
    children = range(len(table.variables))
    with showing(progress, search.values["time_limit"]) as show, engine_errors(table.variables):
        if executor is None:
            found = [job(table._codes, children, show)]
        else:
            from bnfastcore._learning import workers

            parts = min(len(children), workers.count(executor))
            shares = [children[first::parts] for first in range(parts)]
            found = workers.run(executor, job, table._codes, shares, show, "parts")
    if not all(first_pass_done for _, first_pass_done in found):
        notices.announce_limits(["time_limit_in_first_pass"])
    sets = found[0][0] if len(found) == 1 else _core.ParentSets.merge([part for part, _ in found])
    return ParentSets(table._variables, sets, search)


def _search(
    search: Search, exhaustive: bool, table: _core.Dataset, children: range, show: Show | None
) -> tuple[_core.ParentSets, bool]:
    return _core.parent_sets(table, list(children), search.options(), exhaustive, show)
