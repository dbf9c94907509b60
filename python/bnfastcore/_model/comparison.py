"""How far apart two graphs are."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnfastcore._model.graph import Graph
from bnfastcore._schema import Name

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


def difference(ours: Graph, theirs: Graph) -> Comparison:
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
