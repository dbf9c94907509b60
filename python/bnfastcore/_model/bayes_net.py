"""The plain value of a network, which formats, plots and queries take and return."""

from __future__ import annotations

from dataclasses import dataclass

from bnfastcore import _core
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import NO_KNOWLEDGE, Knowledge
from bnfastcore._model.record import SearchRecord
from bnfastcore._model.scoring import Scoring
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
    tree: _core.JunctionTree | None = None
    mixed: _core.MixedInference | None = None
    knowledge: Knowledge = NO_KNOWLEDGE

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
                self.model = _core.fit(self.data._codes, self.graph.parents, DEFAULT_PRIOR, None)
        return self.model

    def get_gains(self) -> list[float] | None:
        if self.gains is None and self.data is not None and self.scoring is not None:
            self.gains = self.scoring.gains(self.data, self.graph.parents)
        return self.gains

    def get_tree(self) -> _core.JunctionTree:
        if self.tree is None:
            self.tree = _core.JunctionTree(self.get_model(), self.graph.known_order)
        return self.tree

    def get_mixed(self) -> _core.MixedInference:
        if self.mixed is None:
            self.mixed = _core.MixedInference(self.get_model())
        return self.mixed
