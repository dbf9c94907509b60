"""`Network`, the public face of a network's value, its queries, formats and plots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _interop
from bnfastcore._base import files
from bnfastcore._base.errors import (
    InputError,
    counted,
    listed,
)
from bnfastcore._check import Check
from bnfastcore._curve import EffectCurve
from bnfastcore._distribution import Distribution
from bnfastcore._model import curves, effects, graph_forms, queries
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.comparison import Compared, Comparison, difference
from bnfastcore._model.effect_values import Effect
from bnfastcore._model.evidence import Evidence
from bnfastcore._model.graph import Graph
from bnfastcore._model.inference import Sampling
from bnfastcore._model.marked_graph import MarkedGraph
from bnfastcore._plots.links import Strengths
from bnfastcore._plots.picture import Picture, checked_format, saved
from bnfastcore._report import Report
from bnfastcore._schema import HasSchema, Label, Name

if TYPE_CHECKING:
    from bnfastcore._model.estimates import Study


class Network(HasSchema):
    """A Bayesian network, made by `learn`, `fit` or `load`. It does not change."""

    def __init__(self, net: BayesNet) -> None:
        super().__init__(net.variables)
        self._net = net
        self._graph = net.graph
        self._report = Report(**vars(net.report)) if net.report else None

    @property
    def score(self) -> float | None:
        """In natural logs; higher is better. None where no data is known, as for a BIF file."""
        return self._net.score

    @property
    def report(self) -> Report | None:
        """How the search went; None for a network that was not learned."""
        return self._report

    # Structure

    @property
    def parents(self) -> dict[Name, tuple[Name, ...]]:
        """Each variable's parents."""
        return dict(zip(self.variables, map(self._named, self._graph.parents), strict=True))

    @property
    def arcs(self) -> list[tuple[Name, Name]]:
        """Pairs of a parent and its child."""
        return self._graph.named_arcs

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
        """The entries of the largest table that inference along `elimination_order` needs.

        A continuous variable counts as its bins.
        """
        return self._graph.largest_table()

    def tree_decomposition(self) -> Any:
        """Return a networkx tree whose nodes are frozensets of at most ``width + 1`` names."""
        return _interop.tree_decomposition(self._graph)

    def cpdag(self) -> Cpdag:
        """Return the equivalence class: the graph with arrows only where they are identified.

        The tiers, required and forbidden arcs and interventions that it was learned with count.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> ("rain", "grass") in bn.learn("examples/lawn.csv").cpdag().arcs
        True
        """
        return Cpdag(self)

    def markov_blanket(self, name: Name) -> tuple[Name, ...]:
        """Return the variable's parents, children and children's other parents, in column order."""
        return self._named(self._graph.markov_blanket(name))

    def d_separated(
        self, a: Name | Iterable[Name], b: Name | Iterable[Name], given: Name | Iterable[Name] = ()
    ) -> bool:
        """Say whether the graph makes ``a`` and ``b`` independent, once ``given`` is known."""
        return self._graph.d_separated(a, b, given)

    # Probabilities

    def distribution(self, name: Name) -> Distribution:
        """Return what was fitted for a variable, to be printed or plotted.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> bn.learn("examples/lawn.csv").distribution("grass").kind
        'table'
        """
        return Distribution(self._net, name)

    def cpt(self, name: Name) -> dict[tuple[Label, ...], dict[Label, float]]:
        """Return ``{parents' labels: {label: probability}}``. A root has the one key ``()``.

        A continuous parent's labels are those of its bins.
        """
        return queries.cpt(self._net, name)

    def regression(self, name: Name) -> dict[tuple[Label, ...], dict[str, Any]]:
        """Return a continuous variable's regression for each configuration of its discrete parents.

        Each has an "intercept", "coefficients" by continuous parent, and the residual "sd". Under
        the copula these relate normal scores, and not the columns' own units.
        """
        return queries.regression(self._net, name)

    def query(
        self,
        names: Name | Iterable[Name] | None = None,
        evidence: Evidence | None = None,
        *,
        do: Evidence | None = None,
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> dict[Name, Any]:
        """Return each named variable's posterior, or every variable's.

        That is ``{label: probability}``, or a `ContinuousPosterior`.

        Parameters
        ----------
        evidence
            By name: a label, a number, a set of labels, ``{label: likelihood}`` or a `Between`.
        do
            By name, values that are set from outside. They tell nothing of their variables' causes.
        samples, seed, threads
            For an answer that cannot be exact; by default it has 20,000 draws. A discrete network
            that is too wide for an exact answer is sampled only if ``samples`` is given.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> net = bn.learn("examples/lawn.csv")
        >>> net.query("rain", evidence={"grass": "dry"})["rain"]["yes"] < 0.1
        True
        """
        sampling = Sampling.checked(samples, seed, threads)
        return queries.marginals(self._net, names, evidence, do=do, sampling=sampling)

    def joint(
        self,
        names: Iterable[Name],
        evidence: Evidence | None = None,
        *,
        do: Evidence | None = None,
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> dict[tuple[Label, ...], float]:
        """Return ``{labels, in the order of names: posterior probability}``, for discrete names."""
        sampling = Sampling.checked(samples, seed, threads)
        return queries.joint(self._net, names, evidence, do, sampling)

    def most_probable(
        self, evidence: Evidence | None = None, *, do: Evidence | None = None
    ) -> dict[Name, Label]:
        """Return the most probable assignment of all variables that agrees with the evidence.

        They must all be discrete.
        """
        return queries.most_probable(self._net, evidence, do)

    # Causes. `data` is any table that `read_table` takes. It is read as the network's own was,
    # with its weights, groups and interventions, unless `reading` says otherwise.

    def effect(
        self,
        cause: Name,
        outcome: Name,
        *,
        data: object = None,
        between: Iterable[Label] | None = None,
        label: Label = None,
        evidence: Evidence | None = None,
        level: float | None = None,
        samples: int | None = None,
        seed: int = 0,
        **reading: Any,
    ) -> Effect:
        """Return what setting the cause does to the outcome, and how sure that is.

        It assumes that no unobserved variable causes two of the network's.

        Parameters
        ----------
        data
            The graph chooses what to adjust for, and these rows give the estimate and its interval.
            Without them the effect is the network's own, which lacks what its graph does.
        between
            Two values of the cause. By default its first and last state, or its quartiles.
            More than two states without an order need it.
        label
            The state of the outcome whose probability is followed. By default the mean of numbers,
            and otherwise the last state. More than two states without an order need it.
        evidence
            The subgroup, as for `query`, by variables that the cause does not affect.
        level
            Of the interval; by default 0.95.
        samples, seed
            For the network's own effect, as for `query`.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> net = bn.learn("examples/lawn.csv")
        >>> low, high = net.effect("grass", "shoes", data="examples/lawn.csv").interval
        >>> 0.4 < low < high
        True
        """
        sampling = Sampling.checked(samples, seed)
        if data is None:
            _refuse_without_data(evidence=evidence, level=level, **reading)
            own = effects.own(self._net, cause, outcome, between, label, sampling)
            return effects.doubted(self._net, own)
        if samples is not None:
            raise InputError("samples= does not apply to an effect from data=")
        study = self._study(data, evidence, reading)
        sets = effects.adjustments(self._net, cause, outcome, study)
        caveat = effects.assumption(self._net, cause)
        estimated = effects.from_rows(
            study,
            cause,
            outcome,
            sets,
            between=between,
            label=label,
            level=level,
            assumption=caveat,
        )
        return effects.doubted(self._net, estimated)

    def effect_curve(
        self,
        cause: Name,
        outcome: Name,
        *,
        data: object,
        values: Iterable[Label] | None = None,
        label: Label = None,
        evidence: Evidence | None = None,
        level: float | None = None,
        **reading: Any,
    ) -> EffectCurve:
        """Return the outcome's mean, or probability, with a number set to each of some values.

        By default those are 25 across its range, or its states. The rest is as for `effect`.
        """
        study = self._study(data, evidence, reading)
        sets = effects.adjustments(self._net, cause, outcome, study)
        caveat = effects.assumption(self._net, cause)
        found = curves.curve(study, cause, outcome, sets, values, label, level, caveat)
        return EffectCurve(**vars(found))

    def check(self, data: object, *, alpha: float = 0.05, seed: int = 0, **reading: Any) -> Check:
        """Return where the network and a table disagree.

        ``alpha`` bounds the chance of any finding at all, on rows that the network itself drew.

        Examples
        --------
        >>> import bnfastcore as bn
        >>> bn.fit("examples/lawn.csv", [("rain", "grass")]).check("examples/lawn.csv").passed
        False
        """
        from bnfastcore._model import checking

        return Check(**vars(checking.check(self._net, data, reading, alpha, seed)))

    def _study(self, data: object, evidence: object, reading: Mapping[str, Any]) -> Study:
        from bnfastcore._model.estimates import Study

        return Study(self._variables, data, reading, self._net.recipe, evidence)

    # Tables. Columns are matched by name, and any cell may be missing. With unseen="missing", a
    # value that is no known state counts as missing. A row that has no exact answer gets `samples`
    # draws. `reading` has the options of `read_table` that say where the cells are and what they
    # mean. Importing pyarrow waits until it is needed.

    def predict(
        self,
        data: object,
        target: Name,
        *,
        keep: Name | Iterable[Name] | None = None,
        unseen: str = "error",
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Any,
    ) -> Any:
        """Return the target's most probable label, or its mean, as a column of the table's kind.

        With ``keep`` it is a table, which starts with those columns of the data, such as an ID.
        """
        from bnfastcore._model.row_queries import Prediction, Source

        source = Source(data, reading | {"threads": threads})
        sampling = Sampling.checked(samples, seed, threads)
        return Prediction(self._net, source, target, unseen, sampling, keep=keep).column()

    def predict_proba(
        self,
        data: object,
        target: Name,
        *,
        quantiles: Iterable[float] = (),
        keep: Name | Iterable[Name] | None = None,
        unseen: str = "error",
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Any,
    ) -> Any:
        """Return the target's posterior in each row, as a table with a column for each label.

        A continuous target has the columns "mean" and "sd", and one for each of ``quantiles``.
        The columns of the data that ``keep`` names come first.
        """
        from bnfastcore._model.row_queries import Prediction, Source

        source = Source(data, reading | {"threads": threads})
        sampling = Sampling.checked(samples, seed, threads)
        return Prediction(
            self._net, source, target, unseen, sampling, quantiles=quantiles, keep=keep
        ).probabilities()

    def impute(
        self,
        data: object,
        *,
        draws: int | None = None,
        unseen: str = "error",
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Any,
    ) -> Any:
        """Return the table with each row's missing values set to the jointly most probable.

        A number becomes its mean, which under the copula is that of the normal score; or its mean
        given those states, if the row would otherwise be implausible. Columns that are not the
        network's stay as they are.

        With ``draws``, return a list of so many tables, each filled at random from the posterior.
        """
        from bnfastcore._model import row_queries

        sampling = Sampling.checked(samples, seed, threads)
        source = row_queries.Source(data, reading | {"threads": threads})
        return row_queries.impute(self._net, source, unseen, sampling, draws)

    def log_likelihood(
        self,
        data: object,
        *,
        density: bool = False,
        unseen: str = "error",
        samples: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Any,
    ) -> NDArray[np.float64]:
        """Return the natural log of the probability of the values that each row has.

        For continuous variables that is a density. With ``density`` it is one for the numbers of
        binned variables too, so that bins can be compared with other bins, or with none.
        """
        from bnfastcore._model import row_queries

        source = row_queries.Source(data, reading | {"threads": threads})
        return row_queries.log_likelihood(
            self._net, source, unseen, threads, density, samples=samples, seed=seed
        )

    def sample(
        self,
        rows: int,
        *,
        evidence: Evidence | None = None,
        do: Evidence | None = None,
        numbers: bool = False,
        samples: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> Any:
        """Draw rows, given any ``evidence`` and ``do`` as in `query`, and return an Arrow table.

        With ``numbers``, a binned variable has a number from within its bin, in place of the label.
        Each call gives fresh rows, unless it has a ``seed``.
        """
        from bnfastcore._model import row_queries

        sampling = Sampling.checked(samples, seed, threads)
        return row_queries.sample(self._net, rows, evidence, do, sampling, numbers)

    # Files, other libraries and pictures

    def save(self, path: files.PathLike) -> None:
        """Write the format that the extension names. Only .json keeps everything."""
        from bnfastcore import _formats

        _formats.save(self._net, files.as_path(path))

    def to_networkx(self) -> Any:
        """Return a DiGraph, with each node's ``states`` and, where known, each arc's ``gain``."""
        return _interop.to_networkx(self._net)

    def to_pgmpy(self) -> Any:
        """Return a pgmpy network: a discrete one, or a linear Gaussian one."""
        return _interop.to_pgmpy(self._net)

    def to_pyagrum(self) -> Any:
        """Return a pyAgrum BayesNet with the same CPTs. Names and labels become text."""
        return _interop.to_pyagrum(self._net)

    def plot(
        self,
        path: files.PathLike | None = None,
        *,
        data: object = None,
        around: Name | Iterable[Name] | None = None,
        depth: int = 1,
        evidence: Evidence | None = None,
        do: Evidence | None = None,
        cpdag: bool | None = None,
        tiers: Iterable[Iterable[Name]] | None = None,
        strengths: Strengths | None = None,
        reference: object = None,
        legend: bool | None = None,
        **reading: Any,
    ) -> Picture:
        """Draw the graph, with arcs as thick as their gain in score, and save it if given a path.

        Parameters
        ----------
        path
            A .svg, .png or .pdf file, or a .html page in which to pan, search and open CPTs.
        data, reading
            Make the page a report, with the method, the notices, the assumptions, the fitted
            distributions and the `check` against this table. It holds no row.
        around, depth
            Draw only these variables' Markov blankets, taken ``depth`` times over.
        evidence, do
            Show each variable's posterior as bars or a density. An empty mapping shows the priors.
        cpdag
            Draw no arrow where the direction is not identified. By default that is done for a
            network learned with ``goal="structure"``.
        tiers
            Lists of names, to be drawn one below the other. By default, those that the network
            was learned with; an empty list draws none.
        strengths
            The result of `bootstrap`, by which arcs are then as thick.
        reference
            Colour the differences from this graph, in any form that `compare` takes.
        legend
            By default there is one where the picture has marks that need it, and on every page.
        """
        from bnfastcore._plots import graphs

        view = graphs.View.checked(
            self._net,
            around=around,
            depth=depth,
            evidence=evidence,
            do=do,
            cpdag=cpdag,
            tiers=tiers,
            strengths=strengths,
            reference=None if reference is None else self._reference(reference),
            legend=legend,
        )
        if data is None:
            _refuse_without_data(**reading)
            return saved(graphs.network(self._net, view), path)
        if path is not None and checked_format(path) != "html":
            raise InputError("data= makes a report, which is a .html page")
        from bnfastcore._plots.page import report

        article = report.write(self._net, data, reading)
        return saved(graphs.network(self._net, view, article), path)

    def _reference(self, other: object) -> MarkedGraph:
        graph = _compared(other, "reference").graph
        _check_variables(self, self._graph.marked(), graph)
        _check_variables(other, graph, self._graph.marked())
        return graph.over(self._variables)

    def __repr__(self) -> str:
        return f"<Network: {self._summary()}>"

    def _summary(self) -> str:
        parts = [counted(len(self.variables), "variable"), counted(len(self._graph.arcs), "arc")]
        if self.score is not None:
            scoring = self._net.scoring
            parts.append(f"{scoring.title if scoring else 'score'} {self.score:,.1f}")
        if self.report and self.report.optimal:
            parts.append("optimal for that score")
        elif self.report and self.report.gap is not None:
            parts.append(f"gap {self.report.gap:,.1f}")
        return ", ".join(parts)

    def __getstate__(self) -> str:
        """A pickle holds the JSON format, so it opens in later releases too."""
        from bnfastcore._formats import json_format

        return json_format.write(self._net)

    def __setstate__(self, text: str) -> None:
        from bnfastcore._formats import json_format

        vars(self).update(vars(Network(json_format.read(text))))

    def _named(self, indices: Iterable[int]) -> tuple[Name, ...]:
        return tuple(self._variables.names[index] for index in indices)


class Cpdag:
    """A network's equivalence class: the graphs that neither data nor knowledge tell from it.

    Attributes
    ----------
    variables
        The names, in column order.
    arcs
        Pairs of a parent and its child, as all those graphs have them.
    edges
        The other pairs of neighbours, each in column order. Their direction is not identified.
    """

    def __init__(self, network: Network) -> None:
        self._network, self.variables = network, network.variables
        graph = self._marked()
        self.arcs = graph.named(edge for edge in graph.edges if edge.is_arc)
        edges = (min(edge, edge.mirrored()) for edge in graph.edges if not edge.is_arc)
        self.edges = graph.named(sorted(edges))

    def _marked(self) -> MarkedGraph:
        return self._network._net.cpdag()

    def plot(self, path: files.PathLike | None = None, **options: Any) -> Picture:
        """Draw the arcs with arrows and the edges without, with the options of `Network.plot`."""
        return self._network.plot(path, cpdag=True, **options)

    def __repr__(self) -> str:
        edges = counted(len(self.edges), "undirected edge")
        return f"<Cpdag: {counted(len(self.arcs), 'arc')}, {edges}>"


def _refuse_without_data(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= needs data=")


def load(path: files.PathLike) -> Network:
    """Read a network from .json, .bif, .xmlbif, .net, .xdsl, .uai or a .csv arc list, also .gz."""
    from bnfastcore import _formats

    return Network(_formats.load(files.as_path(path)))


def compare(graph: object, reference: object) -> Comparison:
    """Compare two graphs: networks, CPDAGs, arcs, networkx graphs or mappings to parents.

    Examples
    --------
    >>> compare({"b": ["a"]}, {"a": ["b"]})
    Comparison(shd=1, shd_cpdag=0, precision=1.0, recall=1.0)
    """
    ours, theirs = _compared(graph, "graph"), _compared(reference, "reference")
    _check_variables(graph, ours.graph, theirs.graph)
    _check_variables(reference, theirs.graph, ours.graph)
    return difference(ours, theirs)


def _compared(given: object, option: str) -> Compared:
    if isinstance(given, Cpdag):
        marked = given._marked()
        return Compared(marked, marked)
    graph = graph_of(given, option)
    return Compared(graph.marked(), graph.cpdag())


def _check_variables(given: object, graph: MarkedGraph, other: MarkedGraph) -> None:
    """A mapping may leave out variables without arcs, but a network has all of its own."""
    strangers = [name for name in other.variables.names if graph.variables.find(name) is None]
    if strangers and isinstance(given, Network | Cpdag):
        raise InputError(f"only one of the two graphs has {listed(strangers)}")


def parents_of(graph: object, option: str) -> Mapping[Any, object]:
    """Accept a network, or any form that `graph_forms` knows."""
    return graph.parents if isinstance(graph, Network) else graph_forms.parents(graph, option)


def graph_of(graph: object, option: str) -> Graph:
    return graph._graph if isinstance(graph, Network) else Graph.of(parents_of(graph, option))
