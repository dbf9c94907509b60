"""What was fitted for one variable, in plain words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base.errors import brief, counted
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Variable

_Lists = Mapping[str, NDArray[np.float64]]
# An additive distribution's outputs. The logits of its point masses follow.
_MEAN, _LOG_SD = 0, 1


@dataclass(frozen=True)
class _Term:
    """One parent's part in a flexible distribution."""

    parent: Variable
    knots: NDArray[np.float64]
    # A row for each state, or each knot and point mass, and a column for each output.
    curves: NDArray[np.float64]

    def moves(self, outputs: int | slice) -> bool:
        return bool(np.ptp(self.curves[:, outputs], axis=0).any())

    def words(self, output: int | slice, *, with_slope: bool) -> str:
        name = brief(self.parent.name)
        if not self.parent.is_continuous:
            return f"a shift for each state of {name}"
        if len(self.curves) > 2:
            steps = np.diff(self.curves[: len(self.knots), output], axis=0)
            if not with_slope or (steps.min() < 0 < steps.max()):
                return f"a curve in {name}"
            return f"a {'rising' if steps.max() > 0 else 'falling'} curve in {name}"
        slope = np.diff(self.curves[:, output], axis=0).flat[0] / np.ptp(self.knots)
        return f"a line in {name}" + (f", of slope {slope:.3g}" if with_slope else "")


def description(net: BayesNet, child: int) -> str:
    """Return a heading and a line for each part of the distribution."""
    model, variable = net.get_model(), net.variables[child]
    kind, lists = model.kind(child), model.parameters(child)
    regressors = model.regressors(child)
    coded = [parent for parent in net.graph.parents[child] if parent not in regressors]
    parents = [net.variables[parent] for parent in (*coded, *regressors)]
    if kind == "table":
        heading, parts = "a table of probabilities", [_rows(lists, variable, parents)]
    elif kind == "linear-gaussian":
        heading, parts = "a linear regression", list(_lines(lists, variable, parents))
    elif kind == "additive":
        heading, parts = "an additive regression", list(_additive(lists, parents))
    elif kind in ("softmax", "ordinal"):
        heading = "softmax regression" if kind == "softmax" else "ordinal regression"
        parts = [f"log odds: {words}" for words in _logits(lists, parents, kind, variable)]
    else:
        heading, parts = f"a distribution of the kind {kind}", []
    lines = [f"{brief(variable.name)} has {heading}", *parts, *_values(variable)]
    return "\n  ".join(lines)


def _names(variables: list[Variable]) -> str:
    return " and ".join(brief(variable.name) for variable in variables)


def _rows(lists: _Lists, variable: Variable, parents: list[Variable]) -> str:
    if not parents:
        return "no parents"
    rows = counted(len(lists["probabilities"]) // len(variable.labels), "row")
    binned = [parent for parent in parents if parent.is_continuous]
    return f"{rows}, by {_names(parents)}" + (f", with {_names(binned)} in bins" if binned else "")


def _lines(lists: _Lists, variable: Variable, parents: list[Variable]) -> Iterator[str]:
    numbers = [parent for parent in parents if parent.is_continuous]
    slopes = lists["coefficients"].reshape(len(lists["variances"]), len(numbers))
    if variable.is_copula:
        yield "of normal scores, under the copula"
    if len(slopes) > 1:
        yield f"one for each configuration of {_names(parents[: len(parents) - len(numbers)])}"
    yield f"intercept: {_span(lists['intercepts'])}"
    for parent, own in zip(numbers, slopes.T, strict=True):
        yield f"mean: a line in {brief(parent.name)}, of slope {_span(own)}"
    if variable.scale is not None and lists["variances"].max() <= variable.scale.least_variance:
        yield "noise: none, but for rounding"
    else:
        yield f"noise: normal, with sd {_span(np.sqrt(lists['variances']))}"


def _span(numbers: NDArray[np.float64]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in (numbers.min(), numbers.max())))


def _terms(lists: _Lists, parents: list[Variable]) -> list[_Term]:
    knots, curves = (
        iter(lists["knots"]),
        iter(lists["curves"].reshape(-1, len(lists["intercepts"]))),
    )
    sizes = zip(
        *(lists[key].astype(int) for key in ("states", "knot_counts", "mass_counts")), strict=True
    )
    return [
        _Term(parent, np.array([*islice(knots, size[1])]), np.array([*islice(curves, sum(size))]))
        for parent, size in zip(parents, sizes, strict=True)
    ]


def _logits(lists: _Lists, parents: list[Variable], kind: str, variable: Variable) -> list[str]:
    has_one = kind == "ordinal" or len(variable.labels) == 2
    output = -1 if has_one else slice(None)
    words = [term.words(output, with_slope=has_one) for term in _terms(lists, parents)]
    if pairs := len(lists["product_parents"]) // 2:
        words.append(f"{counted(pairs, 'interaction')} of two parents, shrunk together")
    return words or ["the same in every row"]


def _additive(lists: _Lists, parents: list[Variable]) -> Iterator[str]:
    terms = _terms(lists, parents)
    if not np.array_equal(lists["own_knots"], lists["own_scores"]):
        yield "of its normal score, since its own distribution is far from normal"
    for term in terms:
        if term.moves(_MEAN):
            yield f"mean: {term.words(_MEAN, with_slope=True)}"
    pairs = lists["product_parents"].astype(int).reshape(-1, 2).tolist()
    for pair in dict.fromkeys(tuple(sorted(pair)) for pair in pairs):
        yield f"mean: an interaction of {_names([parents[place] for place in pair])}"
    shape = "normal" if len(lists["noise_sds"]) == 1 else "a mixture of normal distributions"
    spreading = [term.parent for term in terms if term.moves(_LOG_SD)]
    yield (
        f"noise: {shape}, with sd {'about ' * bool(spreading)}"
        f"{math.exp(lists['intercepts'][_LOG_SD]):.4g}"
        + (f", which depends on {_names(spreading)}" if spreading else "")
    )
    if len(masses := lists["own_masses"]):
        deciding = [term.parent for term in terms if term.moves(slice(_LOG_SD + 1, None))]
        yield f"point masses: at {', '.join(f'{mass:.12g}' for mass in sorted(masses))}" + (
            f", whose shares depend on {_names(deciding)}" if deciding else ""
        )


def _values(variable: Variable) -> Iterator[str]:
    if (scale := variable.scale) is None:
        return
    ends = (("at least", scale.lowest), ("at most", scale.highest))
    facts = [f"{words} {end:.12g}" for words, end in ends if math.isfinite(end)]
    facts += [f"in steps of {scale.step:.12g}"] if scale.step else []
    if facts:
        yield f"values: {', '.join(facts)}"
