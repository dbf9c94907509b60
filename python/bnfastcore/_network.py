"""A Bayesian network, and the questions that it answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _checks, _files, _interop
from bnfastcore._dataset import Dataset
from bnfastcore._errors import InputError, counted, engine_errors
from bnfastcore._parameters import Parameters
from bnfastcore._picture import Picture, saved
from bnfastcore._report import Report
from bnfastcore._variables import Label, Name

Evidence = Mapping[Any, Label]


class Network:
    """A discrete Bayesian network, made by `learn`, `fit` or `load`. It does not change."""

    def __init__(
        self, parameters: Parameters, score: float | None = None, report: Report | None = None
    ) -> None:
        self._parameters = parameters
        self._graph = parameters.graph
        self._variables = parameters.graph.variables
        self._score = score
        self._report = report

    @property
    def score(self) -> float | None:
        """In natural logs; higher is better. None where no data is known, as for a BIF file."""
        return self._score

    @property
    def report(self) -> Report | None:
        """How the search went; None for a network that was not learned."""
        return self._report

    # Structure

    @property
    def variables(self) -> tuple[Name, ...]:
        """The names, in column order."""
        return self._variables.names

    @property
    def states(self) -> dict[Name, tuple[Label, ...]]:
        """Each variable's labels."""
        return self._variables.labels()

    @property
    def parents(self) -> dict[Name, tuple[Name, ...]]:
        """Each variable's parents."""
        return dict(zip(self.variables, map(self._named, self._graph.parents), strict=True))

    @property
    def arcs(self) -> list[tuple[Name, Name]]:
        """Pairs of a parent and its child."""
        names = self.variables
        return [(names[parent], names[child]) for parent, child in self._graph.arcs]

    @property
    def elimination_order(self) -> tuple[Name, ...]:
        """An order of the variables which proves that the treewidth is at most `width`."""
        return self._named(self._graph.elimination_order)

    @property
    def width(self) -> int:
        """An upper bound on the treewidth of the moral graph."""
        return max(map(len, self._graph.separators))

    @property
    def width_lower_bound(self) -> int:
        """No elimination order is narrower than this."""
        return self._graph.width_lower_bound

    @property
    def largest_table(self) -> int:
        """The entries of the largest table that inference along `elimination_order` needs."""
        return self._graph.largest_table()

    def tree_decomposition(self) -> Any:
        """Return a networkx tree whose nodes are frozensets of at most ``width + 1`` names."""
        return _interop.tree_decomposition(self._graph)

    # Probabilities

    def cpt(self, name: Name) -> dict[tuple[Label, ...], dict[Label, float]]:
        """Return ``{parents' labels: {label: probability}}``. A root has the one key ``()``."""
        child = self._variables.index(name)
        labels = self._variables[child].labels
        rows = self._parameters.get_model().table(child).reshape(-1, len(labels)).tolist()
        return {
            given: dict(zip(labels, row, strict=True))
            for given, row in zip(self._combinations(self._graph.parents[child]), rows, strict=True)
        }

    def query(
        self, names: Name | Iterable[Name] | None = None, evidence: Evidence | None = None
    ) -> dict[Name, dict[Label, float]]:
        """Return each named variable's exact posterior, or every variable's.

        Evidence for a binned variable may be a raw number.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> net = bn.learn("examples/lawn.csv")
        >>> net.query("rain", evidence={"grass": "dry"})["rain"]["yes"] < 0.1
        True
        """
        variables, tree = self._variables, self._parameters.get_tree()
        asked = range(len(variables)) if names is None else dict.fromkeys(variables.indices(names))
        with engine_errors(variables.names):
            posteriors = tree.marginals(list(asked), variables.evidence(evidence))
        # On a wide network, a loop in Python here would take longer than the inference.
        chosen = list(variables if names is None else map(variables.__getitem__, asked))
        tables = map(dict, map(zip, [it.labels for it in chosen], posteriors))
        return dict(zip([it.name for it in chosen], tables, strict=True))

    def joint(
        self, names: Iterable[Name], evidence: Evidence | None = None
    ) -> dict[tuple[Label, ...], float]:
        """Return ``{labels, in the order of names: posterior probability}``."""
        asked, tree = self._variables.indices(names), self._parameters.get_tree()
        with engine_errors(self.variables):
            table = tree.joint(asked, self._variables.evidence(evidence))
        return dict(zip(self._combinations(asked), table, strict=True))

    def most_probable(self, evidence: Evidence | None = None) -> dict[Name, Label]:
        """Return the most probable assignment of all variables that agrees with the evidence."""
        tree = self._parameters.get_tree()
        with engine_errors(self.variables):
            codes = tree.most_probable(self._variables.evidence(evidence))
        return {it.name: it.labels[code] for it, code in zip(self._variables, codes, strict=True)}

    # Tables. Columns are matched by name, and any cell may be missing. With unseen="missing", a
    # value that is no known state counts as missing. Importing pyarrow waits until it is needed.

    def predict(
        self, data: object, target: Name, *, unseen: str = "error", threads: int | None = None
    ) -> Any:
        """Return the target's most probable label in each row, as a column of the table's kind."""
        from bnfastcore._tables import output

        variable = self._variables[self._variables.index(target)]
        codes = self._posteriors(data, target, unseen, threads).argmax(axis=1)
        return output.column_like(data, variable.name, output.labelled(variable, codes))

    def predict_proba(
        self, data: object, target: Name, *, unseen: str = "error", threads: int | None = None
    ) -> Any:
        """Return the target's posterior in each row, as a table with a column for each label."""
        from bnfastcore._tables import output

        labels = self._variables[self._variables.index(target)].labels
        return output.numbers_like(data, labels, self._posteriors(data, target, unseen, threads))

    def impute(self, data: object, *, unseen: str = "error", threads: int | None = None) -> Any:
        """Return the table with each row's gaps filled by their jointly most probable values."""
        from bnfastcore._tables.rows import Rows

        tree = self._parameters.get_tree()
        rows = Rows(data, self._variables, unseen)
        with engine_errors(self.variables):
            return rows.filled(tree.impute(rows.codes, _checks.threads(threads)))

    def log_likelihood(
        self, data: object, *, unseen: str = "error", threads: int | None = None
    ) -> NDArray[np.float64]:
        """Return the natural log of the probability of the values that each row has."""
        from bnfastcore._tables.rows import Rows

        tree = self._parameters.get_tree()
        rows = Rows(data, self._variables, unseen)
        with engine_errors(self.variables):
            return tree.log_likelihood(rows.codes, _checks.threads(threads))

    def sample(self, rows: int, *, seed: int = 0) -> Any:
        """Draw rows, and return them as an Arrow table of labels."""
        from bnfastcore._tables import output

        model = self._parameters.get_model()
        with engine_errors(self.variables):
            codes = model.sample(_checks.whole(rows, "rows", 1, 2**62), _checks.seed(seed))
        table = output.raw_table(Dataset(self._variables, codes))
        return output.table_of_kind("arrow", table.names, table.columns)

    # Files, other libraries and pictures

    def save(self, path: _files.PathLike) -> None:
        """Write the format that the extension names. Only .json keeps everything."""
        from bnfastcore import _formats

        _formats.save(self, _files.as_path(path))

    def to_networkx(self) -> Any:
        """Return a DiGraph, with each node's ``states`` and, where known, each arc's ``gain``."""
        return _interop.to_networkx(self._parameters)

    def to_pgmpy(self) -> Any:
        """Return a pgmpy DiscreteBayesianNetwork with the same tables."""
        return _interop.to_pgmpy(self._parameters)

    def to_pyagrum(self) -> Any:
        """Return a pyAgrum BayesNet with the same tables. Names and labels become text."""
        return _interop.to_pyagrum(self._parameters)

    def plot(
        self,
        path: _files.PathLike | None = None,
        *,
        around: Name | Iterable[Name] | None = None,
        depth: int = 1,
        evidence: Evidence | None = None,
    ) -> Picture:
        """Draw the graph, with arcs as thick as their gain in score, and save it if given a path.

        Parameters
        ----------
        around, depth
            Draw only these variables' Markov blankets, taken ``depth`` times over.
        evidence
            Show each variable's posterior as bars. An empty mapping shows the priors.
        """
        from bnfastcore._plots import graphs

        if around is None and depth != 1:
            raise InputError("depth= needs around=")
        centres = [] if around is None else self._variables.indices(around)
        return saved(graphs.network(self, centres, _checks.whole(depth, "depth"), evidence), path)

    def __repr__(self) -> str:
        return f"<Network: {self._summary()}>"

    def _summary(self) -> str:
        parts = [counted(len(self.variables), "variable"), counted(len(self._graph.arcs), "arc")]
        if self.score is not None:
            scoring = self._parameters.scoring
            parts.append(f"{scoring.title if scoring else 'score'} {self.score:,.1f}")
        if self.report and self.report.optimal:
            parts.append("optimal")
        return ", ".join(parts)

    def __getstate__(self) -> str:
        """A pickle holds the JSON format, so it opens in later releases too."""
        from bnfastcore._formats import json_format

        return json_format.write(self)

    def __setstate__(self, text: str) -> None:
        from bnfastcore._formats import json_format

        vars(self).update(vars(json_format.read(text)))

    def _named(self, indices: Iterable[int]) -> tuple[Name, ...]:
        return tuple(self._variables.names[index] for index in indices)

    def _combinations(self, indices: Iterable[int]) -> Iterable[tuple[Label, ...]]:
        return product(*(self._variables[index].labels for index in indices))

    def _posteriors(
        self, data: object, target: Name, unseen: str, threads: int | None
    ) -> NDArray[np.float64]:
        from bnfastcore._tables.rows import Rows

        index, tree = self._variables.index(target), self._parameters.get_tree()
        rows = Rows(data, self._variables, unseen, [self.variables[index]])
        with engine_errors(self.variables):
            table = tree.posteriors(rows.codes, index, _checks.threads(threads))
        return table.reshape(rows.codes.rows, -1)


def load(path: _files.PathLike) -> Network:
    """Read a network from .json, .bif, .xmlbif, .net, .xdsl, .uai or a .csv arc list, also .gz."""
    from bnfastcore import _formats

    return _formats.load(_files.as_path(path))
