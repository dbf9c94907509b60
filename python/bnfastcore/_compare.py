"""How far apart two graphs are."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnfastcore._errors import InputError, listed
from bnfastcore._graph import Graph
from bnfastcore._network import Network
from bnfastcore._variables import Name

_NamedArc = tuple[Name, Name]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How a graph differs from a reference.

    Attributes
    ----------
    shd
        The structural Hamming distance: the arcs that are extra, missing or reversed.
    shd_cpdag
        The same between the equivalence classes, so directions that data cannot tell do not count.
    precision, recall
        Regardless of direction, the share of the graph's arcs that the reference has, and the
        share of the reference's arcs that the graph has. A share of no arcs is 1.
    extra, missing, reversed
        Those arcs; a reversed one as the graph has it.
    """

    shd: int
    shd_cpdag: int
    precision: float
    recall: float
    extra: list[_NamedArc] = field(repr=False)
    missing: list[_NamedArc] = field(repr=False)
    reversed: list[_NamedArc] = field(repr=False)


def compare(graph: object, reference: object) -> Comparison:
    """Compare two networks, or mappings from names to parents.

    Examples
    --------
    >>> compare({"b": ["a"]}, {"a": ["b"]})
    Comparison(shd=1, shd_cpdag=0, precision=1.0, recall=1.0)
    """
    ours, theirs = Graph.of(graph, "graph"), Graph.of(reference, "reference")
    # A mapping may leave out variables without arcs, but a network has all of its own.
    for given, whole, other in ((graph, ours, theirs), (reference, theirs, ours)):
        strangers = [name for name in other.variables.names if whole.variables.find(name) is None]
        if strangers and isinstance(given, Network):
            raise InputError(f"only one of the two graphs has {listed(strangers)}")
    our_links, their_links = _links(ours), _links(theirs)
    shared = our_links.keys() & their_links.keys()
    extra = [link.arc for pair, link in our_links.items() if pair not in shared]
    missing = [link.arc for pair, link in their_links.items() if pair not in shared]
    both = [(link, their_links[pair]) for pair, link in our_links.items() if pair in shared]
    turned = [a.arc for a, b in both if a.head != b.head]
    unlike = sum(a.compelled != b.compelled or (a.compelled and a.head != b.head) for a, b in both)
    return Comparison(
        shd=len(extra) + len(missing) + len(turned),
        shd_cpdag=len(extra) + len(missing) + unlike,
        precision=len(shared) / len(our_links) if our_links else 1.0,
        recall=len(shared) / len(their_links) if their_links else 1.0,
        extra=extra,
        missing=missing,
        reversed=turned,
    )


@dataclass
class _Link:
    arc: _NamedArc
    compelled: bool

    @property
    def head(self) -> str:
        return str(self.arc[1])


def _links(graph: Graph) -> dict[frozenset[str], _Link]:
    names, compelled = graph.variables.names, graph.compelled_arcs()
    links = (_Link((names[a], names[b]), (a, b) in compelled) for a, b in graph.arcs)
    return {frozenset(map(str, link.arc)): link for link in links}
