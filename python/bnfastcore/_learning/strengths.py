"""How often arcs appeared among bootstrap replicates, and the network that they average to."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks, files
from bnfastcore._base.errors import DataWarning, InputError, counted, engine_errors, listed, warn
from bnfastcore._learning.fit import fitted
from bnfastcore._learning.options import Search
from bnfastcore._learning.run import origin_of
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Arc, Graph
from bnfastcore._model.inference import DEFAULT_SAMPLING
from bnfastcore._network import Network
from bnfastcore._plots import charts
from bnfastcore._plots.links import CLEAR_DIRECTION
from bnfastcore._plots.picture import Picture, saved
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset


class ArcStrengths:
    """The result of `bootstrap`.

    Directions are counted over equivalence classes: where neither a replicate's data, nor its
    interventions, nor the constraints tell an arc's direction, it counts half for each.

    Attributes
    ----------
    replicates
        How many networks were learned.
    """

    def __init__(self, data: Dataset, search: Search, graphs: Iterable[Graph]) -> None:
        self._data: Dataset | None = data
        self._fitted: Network | None = None
        self._search = search
        self._variables = data._variables
        self._graphs = list(graphs)
        self.replicates = len(self._graphs)
        self._reversible = _reversible(self._graphs, search, len(self._variables))
        self._knowledge = search.knowledge(data)
        # Twice the count, so that halves stay whole.
        self._halves: Counter[Arc] = Counter()
        for graph in self._graphs:
            for edge in graph.cpdag(self._knowledge).edges:
                self._halves.update((edge.pair, (edge if edge.is_arc else edge.mirrored()).pair))

    def strength(self, a: Name, b: Name) -> float:
        """Return the share of the replicates that join the two, in either direction."""
        return self._strength((self._variables.index(a), self._variables.index(b)))

    def direction(self, parent: Name, child: Name) -> float:
        """Return the share of those replicates in which the arc points this way."""
        return self._direction((self._variables.index(parent), self._variables.index(child)))

    @property
    def threshold(self) -> float:
        """The least strength of a significant arc, estimated as by Scutari and Nagarajan (2013).

        The ideal is that each pair has strength 0 or 1. The ideal nearest to the observed
        distribution in the L1 norm has as many zeros as there are strengths up to one half.
        """
        strengths = [self._strength(arc) for arc in self._ranked()]
        return min((strength for strength in strengths if strength > 0.5), default=1.0)

    def table(self) -> Any:
        """Return an Arrow table of parent, child, strength and direction, strongest first.

        Each pair that ever appeared has one row, in its more frequent direction.
        """
        import pyarrow as pa

        arcs, names = self._ranked(), self._variables.names
        return pa.table(
            {
                "parent": pa.array([str(names[parent]) for parent, _ in arcs], pa.string()),
                "child": pa.array([str(names[child]) for _, child in arcs], pa.string()),
                "strength": np.array([self._strength(arc) for arc in arcs]),
                "direction": np.array([self._direction(arc) for arc in arcs]),
            }
        )

    def network(self, *, threshold: float | None = None) -> Network:
        """Return the acyclic network of the arcs of at least this strength, fitted to the data.

        Arcs go in by the certainty of their direction. One that would close a cycle is turned
        round if the constraints allow, and else left out with a warning, as are the weakest of
        those that would pass `max_parents` or `treewidth`. A pickle holds no rows, so after one,
        other arcs than the default threshold's come without parameters.
        """
        least = self.threshold if threshold is None else checks.real(threshold, "threshold")
        if not 0 <= least <= 1:
            raise InputError(f"threshold must be from 0 to 1, not {least}")
        arcs = [arc for arc in self._ranked() if self._strength(arc) >= least]
        typical = self._typical_replicate(arcs)
        acyclic = self._acyclic(arcs, typical.topological_order)
        graph = self._bounded(acyclic, typical.known_order)
        bare = Network(
            BayesNet(graph, knowledge=self._knowledge, origin=origin_of(graph, self._search))
        )
        if self._data is None:
            is_kept = self._fitted is not None and self._fitted._graph.parents == graph.parents
            return self._fitted if self._fitted and is_kept else bare
        network = fitted(self._data, bare, self._search)
        network._net.knowledge = self._knowledge
        if self._data._codes.has_missing:
            network._net.gains = self._gains_when_filled(network._net, self._data)
        return network

    def plot(self, path: files.PathLike | None = None, *, most: int = 40) -> Picture:
        """Draw the strongest arcs as bars, split by direction, and save it if given a path."""
        rows = self.table().slice(0, checks.whole(most, "most", 1, 1000)).to_pylist()
        return saved(charts.arc_strengths(rows, self.threshold), path)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no row of the table, but the network fitted at the default threshold."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            return vars(self) | {"_data": None, "_fitted": self.network()}

    def __repr__(self) -> str:
        return f"<ArcStrengths: {self._summary()}>"

    def _summary(self) -> str:
        least = self.threshold
        strong = sum(self._strength(arc) >= least for arc in self._ranked())
        return (
            f"{counted(self.replicates, 'replicate')}, "
            f"{counted(strong, 'arc')} of strength {least:.2f} or more"
        )

    def _gains_when_filled(self, net: BayesNet, data: Dataset) -> list[float]:
        """As for a learned network, they are those of the table as the network fills it."""
        with engine_errors(self._variables.names):
            codes = net.get_inference().impute(data._codes, DEFAULT_SAMPLING).data
        return self._search.scoring.gains(Dataset(self._variables, codes), net.graph.parents)

    def _strength(self, arc: Arc) -> float:
        return (self._halves[arc] + self._halves[arc[1], arc[0]]) / (2 * self.replicates)

    def _direction(self, arc: Arc) -> float:
        return self._halves[arc] / max(1, self._halves[arc] + self._halves[arc[1], arc[0]])

    def _ranked(self) -> list[Arc]:
        halves = self._halves
        likelier = ((a, b) for a, b in halves if (halves[a, b], b) > (halves[b, a], a))
        return sorted(likelier, key=lambda arc: (-self._strength(arc), -halves[arc], arc))

    def _typical_replicate(self, arcs: list[Arc]) -> Graph:
        wanted = {*arcs, *((child, parent) for parent, child in arcs)}

        def likeness(graph: Graph) -> float:
            return sum(1 + self._direction(arc) if arc in wanted else -1 for arc in graph.arcs)

        return max(self._graphs, key=likeness)

    def _acyclic(self, arcs: list[Arc], order: list[int]) -> list[Arc]:
        """Point the arcs of no clear direction along the order of one replicate.

        Replicates agree on an equivalence class, not on one of its graphs, and following one of
        them adds no collider that the data never showed.
        """
        parents: list[list[int]] = [[] for _ in self._variables]
        rank = {variable: place for place, variable in enumerate(order)}
        kept, left_out = [], []
        for arc in sorted(arcs, key=lambda arc: (arc in self._reversible, -self._direction(arc))):
            choices = [arc, (arc[1], arc[0])] if arc in self._reversible else [arc]
            if self._direction(arc) < CLEAR_DIRECTION:
                choices.sort(key=lambda choice: rank[choice[0]])
            fitting = ((a, b) for a, b in choices if not _is_ancestor(parents, b, a))
            if chosen := next(fitting, None):
                parents[chosen[1]].append(chosen[0])
                kept.append(chosen)
            else:
                left_out.append(arc)
        self._tell_of(left_out, "closed a cycle")
        return kept

    def _bounded(self, arcs: list[Arc], known_order: list[int]) -> Graph:
        """Return the graph of the strongest arcs that keep to `max_parents` and `treewidth`."""
        values = self._search.values
        most, width = values["max_parents"], values["treewidth"]
        kept, left_out = list(values["required"]), list[Arc]()

        def graph_of(arcs: list[Arc]) -> Graph:
            parents: list[list[int]] = [[] for _ in self._variables]
            for parent, child in sorted(set(arcs)):
                parents[child].append(parent)
            return Graph(self._variables, parents, known_order)

        def add(batch: list[Arc]) -> None:
            """By halves, so that few graphs are measured."""
            graph = graph_of(kept + batch)
            if (most is None or max(map(len, graph.parents)) <= most) and (
                width is None or max(map(len, graph.separators)) <= width
            ):
                kept.extend(batch)
            elif len(batch) > 1:
                add(batch[: len(batch) // 2])
                add(batch[len(batch) // 2 :])
            else:
                left_out.extend(batch)

        add(sorted(set(arcs) - set(kept), key=lambda arc: (-self._strength(arc), arc)))
        self._tell_of(left_out, "passed the bound of max_parents= or treewidth=")
        return graph_of(kept)

    def _tell_of(self, left_out: list[Arc], outcome: str) -> None:
        if left_out:
            names = self._variables.names
            pairs = ((names[parent], names[child]) for parent, child in left_out)
            warn(f"left out the arcs {listed(pairs)}, which would have {outcome}")


def _reversible(graphs: list[Graph], search: Search, variables: int) -> set[Arc]:
    """Of the graphs' arcs and their opposites, return those that the constraints let turn round."""
    constraints = _core.Constraints(search.options(), variables)
    arcs = {arc for graph in graphs for a, b in graph.arcs for arc in ((a, b), (b, a))}
    return {(a, b) for a, b in arcs if constraints.allows(b, a)} - set(search.values["required"])


def _is_ancestor(parents: list[list[int]], ancestor: int, variable: int) -> bool:
    reached, waiting = {variable}, [variable]
    while waiting and ancestor not in reached:
        fresh = set(parents[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    return ancestor in reached
