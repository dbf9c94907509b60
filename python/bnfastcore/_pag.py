"""`Pag`, the public face of a partial ancestral graph, and comparisons that involve one."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _network
from bnfastcore._base import checks, files
from bnfastcore._base.errors import InputError, counted, engine_errors, escaped, listed
from bnfastcore._model import effects
from bnfastcore._model import pag as pags
from bnfastcore._model.comparison import Compared, Comparison, difference
from bnfastcore._model.effect_values import Effect
from bnfastcore._model.marked_graph import MarkedGraph
from bnfastcore._model.pag import MEANINGS, VISIBLE, NamedEdge, PartialAncestralGraph
from bnfastcore._network import Cpdag, Network
from bnfastcore._plots.picture import Picture, saved
from bnfastcore._schema import HasSchema, Label, Name

# Of each kind, in what is printed.
_MOST_LISTED = 20
_ASSUMPTION = "It allows for hidden causes, and assumes that the PAG is right."
_NO_PATH = "The PAG has no path by which it could be other than 0."


class Pag(HasSchema):
    """A partial ancestral graph, made by `learn_pag` or `load`. It does not change.

    It has the causal claims that hold even if some causes were not measured. Printing it says what
    each edge means.
    """

    def __init__(self, pag: PartialAncestralGraph) -> None:
        super().__init__(pag.variables)
        self._pag = pag

    @property
    def edges(self) -> list[NamedEdge]:
        """Each as (a, mark, b), where the mark is "-->", "o->", "<->" or "o-o".

        An arrowhead at b says that b does not cause a. A tail at a says that a causes b, perhaps by
        way of other variables. A circle leaves it open.
        """
        return pags.named(self._variables, self._pag.graph.edges)

    @property
    def visible(self) -> list[tuple[Name, Name]]:
        """The "-->" edges that no hidden cause confounds directly, each as (cause, effect)."""
        return self._pag.graph.named(self._pag.by_kind.get(VISIBLE, ()))

    @property
    def unsettled(self) -> list[tuple[Name, Name]]:
        """Pairs that are probably joined, but have no edge: any legal one would claim too much."""
        return self._pag.unsettled

    def effect(
        self,
        cause: Name,
        outcome: Name,
        *,
        data: object,
        between: Iterable[Label] | None = None,
        label: Label = None,
        level: float | None = None,
        **reading: Any,
    ) -> Effect:
        """Estimate what setting the cause does to the outcome, if adjusting can tell.

        If not, ``identified`` is False, ``value`` is NaN, and printing the result says why. The
        options are as for `Network.effect`.
        """
        from bnfastcore._model.estimates import Adjustment, Study

        for name in reading.keys() & {"evidence", "samples", "seed"}:
            raise InputError(f"{name}= does not apply to a PAG's effect")
        variables = self._variables
        indices = variables.index(cause), variables.index(outcome)
        with engine_errors(variables.names):
            found = self._pag.engine.adjustment(*indices)
        study = Study(variables, data, reading, self._pag.recipe)
        if found.set is None and found.has_path:
            cause, outcome = (variables.names[index] for index in indices)
            return Effect(
                cause=cause,
                outcome=outcome,
                between=(None, None),
                label=label,
                value=math.nan,
                level=effects.checked_level(level),
                identified=False,
                low=-math.inf,
                high=math.inf,
                adjustment=None,
                standard_error=math.nan,
                _statement=f"The effect of {cause} on {outcome} is not identified: "
                + self._pag.why_not_identified(*indices, found),
            )
        return effects.from_rows(
            study,
            cause,
            outcome,
            [None if found.set is None else Adjustment(found.set)],
            between=between,
            label=label,
            level=level,
            assumption=_ASSUMPTION if found.has_path else _NO_PATH,
        )

    def adjacency_matrix(self, coding: str = "pcalg") -> NDArray[np.int64]:
        """Return the marks as "pcalg" or "causal-learn" numbers them, in column order.

        For pcalg, entry [a, b] is the mark at b: 1 for a circle, 2 an arrowhead and 3 a tail. For
        causal-learn it is the mark at a: -1 for a tail, 1 an arrowhead and 2 a circle.
        """
        from bnfastcore._formats import pag_formats

        return pag_formats.matrix(self._pag, checks.choice(coding, "coding", pag_formats.CODINGS))

    def save(self, path: files.PathLike) -> None:
        """Write .json, which `load` reads; Tetrad's .txt; or pcalg's matrix as .csv."""
        from bnfastcore._formats import pag_formats

        pag_formats.save(self._pag, files.as_path(path))

    def plot(
        self,
        path: files.PathLike | None = None,
        *,
        around: Name | Iterable[Name] | None = None,
        depth: int = 1,
    ) -> Picture:
        """Draw the PAG with a legend, and save it if given a path. The options are a network's."""
        from bnfastcore._plots import pag

        if around is None and depth != 1:
            raise InputError("depth= needs around=")
        centres = [] if around is None else self._variables.indices(around)
        return saved(pag.picture(self._pag, centres, checks.whole(depth, "depth")), path)

    def __repr__(self) -> str:
        return f"<Pag: {self._summary()}>"

    def __str__(self) -> str:
        lines = [f"A PAG of {self._summary()}."]
        for kind, edges in self._pag.by_kind.items():
            title = "a --> b, visible" if kind == VISIBLE else f"a {kind} b"
            lines += _section(f"{title}: {MEANINGS[kind]}.", pags.named(self._variables, edges))
        if self.unsettled:
            title = "No edge, though they are probably joined: the rows do not settle how."
            lines += _section(title, [(a, "and", b) for a, b in self.unsettled])
        return "\n".join(lines)

    def _summary(self) -> str:
        edges = counted(len(self._pag.graph.edges), "edge")
        return f"{counted(len(self.variables), 'variable')} and {edges}"

    def __getstate__(self) -> str:
        """A pickle holds the JSON format, so it opens in later releases too."""
        from bnfastcore._formats import pag_formats

        return pag_formats.write(self._pag)

    def __setstate__(self, text: str) -> None:
        from bnfastcore._formats import pag_formats

        vars(self).update(vars(Pag(pag_formats.read(text))))


def _section(title: str, edges: list[NamedEdge]) -> list[str]:
    lines = ["", title, *("  " + escaped(f"{a} {sign} {b}") for a, sign, b in edges[:_MOST_LISTED])]
    return lines + [f"  and {len(edges) - _MOST_LISTED:,} more"] * (len(edges) > _MOST_LISTED)


def load_with_pags(path: files.PathLike) -> Network | Pag:
    from bnfastcore._formats import contents, pag_formats

    source = files.as_path(path)
    is_pag = contents.json_kind(source) == pag_formats.FORMAT
    return Pag(pag_formats.load(source)) if is_pag else _network.load(source)


def compare(graph: object, reference: object) -> Comparison:
    """Compare two graphs: networks, CPDAGs, PAGs, arcs, networkx graphs or mappings to parents.

    Beside a PAG, the other may also be a list of (a, mark, b). A DAG then stands for its own PAG,
    with the variables that only it has taken as hidden.

    Examples
    --------
    >>> compare({"b": ["a"]}, {"a": ["b"]})
    Comparison(shd=1, shd_cpdag=0, precision=1.0, recall=1.0)
    """
    pag = next((side for side in (graph, reference) if isinstance(side, Pag)), None)
    if pag is None:
        return _network.compare(graph, reference)
    ours, theirs = _beside(pag, graph, "graph"), _beside(pag, reference, "reference")
    return difference(Compared(ours, ours), Compared(theirs, theirs))


def _beside(pag: Pag, given: object, option: str) -> MarkedGraph:
    given = given._network if isinstance(given, Cpdag) else given
    if isinstance(given, Pag | Network):
        own, others = (set(map(str, side.variables)) for side in (pag, given))
        if strangers := own ^ others if isinstance(given, Pag) else own - others:
            raise InputError(f"only one of the two graphs has {listed(sorted(strangers))}")
    if isinstance(given, Pag):
        return given._pag.graph
    if isinstance(given, list | tuple | set) and any(map(_is_marked, given)):
        return pags.graph_of(given, pag._variables)
    return PartialAncestralGraph.of_dag(_network.graph_of(given, option), pag._variables).graph


def _is_marked(edge: object) -> bool:
    return isinstance(edge, list | tuple) and len(edge) == 3
