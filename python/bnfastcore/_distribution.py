"""`Distribution`, the public face of what was fitted for one variable."""

from __future__ import annotations

from bnfastcore._base import files
from bnfastcore._model import fitted
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._plots.picture import Picture, saved
from bnfastcore._schema import Name


class Distribution:
    """A variable's distribution given its parents. Printing it says what was fitted.

    Attributes
    ----------
    kind
        For a category "table", "softmax" or "ordinal"; for a number "linear-gaussian" or
        "additive".
    """

    def __init__(self, net: BayesNet, name: Name) -> None:
        self._net, self._child = net, net.variables.index(name)
        self.kind: str = net.get_model().kind(self._child)

    def plot(self, path: files.PathLike | None = None, *, data: object = None) -> Picture:
        """Draw it against each parent, over the rows, and save it if given a path.

        A number has its mean and the band that holds nine values in ten. The rows are those of
        ``data``; by default those that it was learned from, or after loading, a sample.
        """
        from bnfastcore._plots import fitted as plots

        return saved(plots.picture(self._net, self._child, data), path)

    def __repr__(self) -> str:
        return fitted.description(self._net, self._child)
