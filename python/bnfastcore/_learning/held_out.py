"""How well a network predicts rows that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base.errors import engine_errors
from bnfastcore._learning.folds import Counts, Sample, part
from bnfastcore._model import within_bins
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.inference import Sampling
from bnfastcore._tables.dataset import Dataset

# For a row whose missing values need larger tables to be summed out. The errors average out.
_SAMPLING = Sampling(samples=200, most_exact_cells=2**20)


@dataclass(frozen=True)
class Losses:
    """Of each held-out row."""

    values: NDArray[np.float64]
    counts: Counts
    # Of one observation.
    weights: NDArray[np.float64]
    # Errors within one of these are not independent. Empty if the rows are.
    groups: NDArray[np.uint32]
    # Whether a discrete target's most probable state was the true one.
    hits: NDArray[np.bool_] | None = None

    @classmethod
    def joined(cls, parts: list[Losses]) -> Losses:
        names = [name for name, value in vars(parts[0]).items() if value is not None]
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        )

    def mean(self, values: NDArray[Any] | None = None) -> float:
        values = self.values if values is None else values
        return float(np.average(values, weights=self.counts * self.weights))

    def standard_error(self) -> float:
        with np.errstate(invalid="ignore"):  # a loss may be infinite
            errors = self.weights * (self.values - self.mean())
            if len(self.groups):
                spread = (np.bincount(self.groups, self.counts * errors) ** 2).sum()
            else:
                spread = self.counts @ errors**2
        return float(np.sqrt(spread) / (self.counts @ self.weights))


class HeldOut:
    def __init__(self, sample: Sample, data: Dataset, counts: Counts, target: int | None) -> None:
        """``data`` has all the rows, and ``counts`` are those that can be `judged`."""
        self._table, self._target = part(data, counts), target
        rows, weights = np.flatnonzero(counts), data._codes.weights()
        self._counts = counts[rows]
        self._weights = weights[rows] / weights.max() if len(weights) else np.ones(len(rows))
        self._groups = groups[rows] if len(groups := data._codes.units()) else groups
        # With these the likelihood is a density, whatever the bins.
        self._within_bins = np.zeros(len(rows))
        if target is None and (table := sample.data._table):
            for name, column in table.measurements.items():
                if (variable := data._variables[data._variables.index(name)]).edges is not None:
                    self._within_bins += within_bins.log_density(variable, column.numbers[rows])

    def losses(self, net: BayesNet, threads: int | None) -> Losses:
        """Return each row's negative log-likelihood; or the target's log loss or squared error."""
        codes, hits = self._table._codes, None
        sampling = _SAMPLING._replace(threads=threads)
        with engine_errors(net.variables.names):
            if self._target is None:
                logs = net.get_inference().log_likelihood(codes, sampling).values
                return Losses(-logs - self._within_bins, self._counts, self._weights, self._groups)
            answers = net.get_inference().posteriors(codes, self._target, [], sampling)
        posteriors, truth = answers.values.reshape(codes.rows, -1), codes.columns()[self._target]
        if truth.scale is not None:
            values = (posteriors[:, 0] - truth.values()) ** 2
        else:
            # As is usual, one certain mistake does not make the mean infinite.
            chances = posteriors[np.arange(codes.rows), truth.codes()]
            values = -np.log(np.maximum(chances, np.finfo(float).eps))
            hits = posteriors.argmax(axis=1) == truth.codes()
        return Losses(values, self._counts, self._weights, self._groups, hits)


def judged(
    data: Dataset, counts: Counts, target: int | None, *, with_experiments: bool = False
) -> Counts:
    """Leave out the rows that lack the target, or in which it or anything else was set."""
    counts = counts.copy()
    for variable, rows in data._codes.interventions().items():
        if variable == target or not with_experiments:
            counts[rows] = 0
    if target is not None:
        column = data._codes.columns()[target]
        counts[column.codes() == column.states] = 0
    return counts
