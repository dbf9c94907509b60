"""The variables of a table or a network, and users' names as the engine's numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema.labels import Label, Name, as_name
from bnfastcore._schema.variable import Variable


class Variables:
    """Variables in order, found by name. The name 3 and the name "3" are the same."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self._variables = tuple(variables)
        self.names = tuple(variable.name for variable in self._variables)
        self.continuous = tuple(
            variable.name for variable in self._variables if variable.is_continuous
        )
        self.ordinal = tuple(variable for variable in self._variables if variable.is_ordinal)
        self._indices = {str(name): index for index, name in enumerate(self.names)}
        if len(self._indices) < len(self.names):
            twice = Counter(map(str, self.names)).most_common(1)[0][0]
            raise InputError(f"two variables are named {brief(twice)}")

    def __len__(self) -> int:
        return len(self._variables)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._variables)

    def __getitem__(self, index: int) -> Variable:
        return self._variables[index]

    def find(self, name: object) -> int | None:
        return self._indices.get(name if isinstance(name, str) else str(as_name(name)))

    def index(self, name: object) -> int:
        index = self.find(name)
        if index is None:
            import difflib

            close = difflib.get_close_matches(
                str(name)[:200], self._indices, n=1
            )  # it is quadratic
            hint = (
                f"did you mean {brief(close[0])}?" if close else f"there are {listed(self.names)}"
            )
            raise InputError(f"there is no variable {brief(name)}; {hint}")
        return index

    def indices(self, names: object) -> list[int]:
        """Accept one name or several. A name may itself be a tuple."""
        if isinstance(names, Hashable) and (index := self.find(names)) is not None:
            return [index]
        return [self.index(name) for name in checks.one_or_many(names)]

    def named(self, members: Iterable[int | Iterable[int]]) -> list[Any]:
        """Return the name of each variable, or the tuple of names of each set of them."""
        return [
            self.names[member] if isinstance(member, int) else tuple(self.named(member))
            for member in members
        ]

    def parent_lists(self, parents: Mapping[Any, object]) -> list[list[int]]:
        """Return each variable's parents. One that the mapping leaves out has none."""
        lists: list[list[int]] = [[] for _ in self._variables]
        for child, its_parents in parents.items():
            lists[self.index(child)] = self.indices(its_parents)
        return lists

    def evidence(self, evidence: object) -> list[tuple[int, Any]]:
        """Accept a row of names and values. A missing value is no observation."""
        pairs = []
        for name, value in checks.row(evidence, "evidence").items():
            if name == "Index" and isinstance(evidence, tuple) and self.find(name) is None:
                continue  # DataFrame.itertuples adds it
            variable = self[index := self.index(name)]
            is_label = isinstance(value, str | int) and value in variable.labels
            if is_label or not variable.means_missing(value):
                pairs.append((index, variable.observed(value)))
            elif variable.labels[-1:] == (None,):
                pairs.append((index, len(variable.labels) - 1))
        return pairs

    def labels(self) -> dict[Name, tuple[Label, ...]]:
        return {
            variable.name: variable.labels
            for variable in self._variables
            if not variable.is_continuous
        }

    def state_counts(self) -> list[int]:
        """As the engine counts them: a continuous variable's are its bins."""
        return [len(variable.labels_as_parent) for variable in self._variables]


class HasSchema:
    """What tables and networks share, so that a table can be read like either."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables

    @property
    def variables(self) -> tuple[Name, ...]:
        """The names, in column order."""
        return self._variables.names

    @property
    def states(self) -> dict[Name, tuple[Label, ...]]:
        """Each discrete variable's labels."""
        return self._variables.labels()

    @property
    def continuous(self) -> tuple[Name, ...]:
        """The names of the continuous variables."""
        return self._variables.continuous
