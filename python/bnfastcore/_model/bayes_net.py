"""The plain value of a network, which formats, plots and queries take and return."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import NO_KNOWLEDGE, Knowledge
from bnfastcore._model.marked_graph import Edge, Mark, MarkedGraph
from bnfastcore._model.record import Origin, SearchRecord
from bnfastcore._model.scoring import Scoring
from bnfastcore._model.support import UNKNOWN_SUPPORT, Support
from bnfastcore._schema import Variables
from bnfastcore._tables.dataset import Dataset

DEFAULT_PRIOR = 1.0


@dataclass
class BayesNet:
    """A graph over a schema, with its parameters. They are worked out when first needed."""

    graph: Graph
    # A complete table, from which whatever is still None can be counted.
    data: Dataset | None = None
    scoring: Scoring | None = None
    # The local distributions.
    model: _core.Model | None = None
    score: float | None = None
    report: SearchRecord | None = None
    # By arc.
    gains: list[float] | None = None
    inference: _core.Inference | None = None
    knowledge: Knowledge = NO_KNOWLEDGE
    origin: Origin = "given"
    support: Support | None = None
    # By variable, the kind of distribution that the search chose. With none, the defaults.
    kinds: Sequence[str] = ()
    # The options that made it, by name. The values are plain JSON.
    recipe: Mapping[str, Any] = field(default_factory=dict)
    # The fields of its JSON file that this release does not know, to be written again.
    unknown_fields: Mapping[Any, Any] = field(default_factory=dict)

    @property
    def variables(self) -> Variables:
        return self.graph.variables

    @property
    def has_model(self) -> bool:
        return self.model is not None or self.data is not None

    def get_model(self) -> _core.Model:
        if self.model is None:
            if self.data is None:
                raise InputError(
                    "this network has a structure but no parameters; "
                    "bn.fit, or the command fit, adds them"
                )
            with engine_errors(self.data.variables):
                codes, parents = self.data._codes, self.graph.parents
                self.model = _core.fit(codes, parents, DEFAULT_PRIOR, None, self.kinds)
        return self.model

    def table(self, child: int) -> NDArray[np.float64]:
        """Return a discrete variable's CPT. A regression on numbers or many parents has none."""
        model = self.get_model()
        if model.kind(child) != "table" and not model.summary(child):
            raise InputError(
                f"{brief(self.variables.names[child])} has {model.kind(child)} regression and no "
                "CPT; distribution() describes it, a .json file holds it, and numeric='bins' "
                "gives a network of CPTs"
            )
        return model.table(child)

    def cpdag(self) -> MarkedGraph:
        """Return the equivalence class, without the directions that the families are biased to.

        A number given a category has more shapes to choose from than the category given the
        number, so that direction wins whether or not it is true, unless the number needs none.
        """
        graph = self.graph.cpdag(self.knowledge)
        if "additive" not in self.kinds or not self.has_model:
            return graph
        model = self.get_model()
        shaped = {
            child
            for child, kind in enumerate(self.kinds)
            if kind == "additive" and not model.summary(child)
        }

        def is_doubted(edge: Edge) -> bool:
            if not edge.is_arc or edge.b not in shaped or self.variables[edge.a].is_continuous:
                return False
            alone = [[edge.a] * (child == edge.b) for child in range(len(self.variables))]
            return not (
                self.knowledge
                and Graph(self.variables, alone).cpdag(self.knowledge).edges[0].is_arc
            )

        edges = [
            edge._replace(at_b=Mark.TAIL) if is_doubted(edge) else edge for edge in graph.edges
        ]
        return MarkedGraph(self.variables, edges)

    def kinds_for(self, variables: Variables) -> list[str]:
        """Return the kinds with which to fit another table. An empty name is the default."""
        own = zip(self.variables, self.kinds, strict=False)
        kinds = {(str(variable.name), variable.is_continuous): kind for variable, kind in own}
        return [kinds.get((str(other.name), other.is_continuous), "") for other in variables]

    def get_gains(self) -> list[float] | None:
        if self.gains is None and self.data is not None and self.scoring is not None:
            self.gains = self.scoring.gains(self.data, self.graph.parents)
        return self.gains

    def get_support(self) -> Support:
        if self.support is None and self.data is not None:
            self.support = Support.of(self.data._codes)
        return self.support or UNKNOWN_SUPPORT

    def forget_data(self) -> None:
        """Work out all that needs the table, and let it go."""
        self.get_model()
        self.get_gains()
        self.get_support()
        self.data = None

    def get_inference(self) -> _core.Inference:
        if self.inference is None:
            self.inference = _core.Inference(self.get_model(), self.graph.known_order)
        return self.inference
