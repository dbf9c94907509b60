"""The answers to a query that are more than a dictionary."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors


class ContinuousPosterior:
    """A continuous variable's distribution, in its column's units. It need not be normal.

    Attributes
    ----------
    mean, sd
        The mean and the standard deviation.
    standard_error
        Of the mean, if the answer is by importance sampling; 0 if it is exact.
    effective_samples
        As many independent draws would be as accurate. None if the answer is exact.
    """

    def __init__(self, distribution: _core.ContinuousPosterior, answer: _core.Posterior) -> None:
        self._distribution = distribution
        self.mean, self.sd = distribution.mean, distribution.sd
        self.standard_error = float(answer.standard_errors.max(initial=0))
        self.effective_samples = None if answer.exact else answer.effective_samples

    def cdf(self, x: float) -> float:
        """Return the probability of a value of at most ``x``."""
        with engine_errors():
            return self._distribution.cdf(checks.real(x, "x"))

    def quantile(self, p: float) -> float:
        """Return the value at which the cdf reaches ``p``, which is strictly between 0 and 1."""
        with engine_errors():
            return self._distribution.quantile(checks.real(p, "p"))

    def __repr__(self) -> str:
        error = f", standard error {self.standard_error:.2g}" if self.effective_samples else ""
        return f"<ContinuousPosterior: mean {self.mean:.6g}, sd {self.sd:.6g}{error}>"


class SampledPosterior(dict[Any, float]):
    """Probabilities by label, with the errors that importance sampling gave them.

    Attributes
    ----------
    standard_errors
        By label; 0 if the answer is exact.
    effective_samples
        As many independent draws would be as accurate. Infinite if the answer is exact.
    """

    def __init__(
        self,
        shares: Mapping[Any, float] | Iterable[tuple[Any, float]],
        sampled: _core.Posterior | None = None,
    ) -> None:
        super().__init__(shares)
        errors = sampled.standard_errors.tolist() if sampled else [0.0] * len(self)
        self.standard_errors = dict(zip(self, errors, strict=True))
        self.effective_samples = sampled.effective_samples if sampled else math.inf


def percent(level: float) -> str:
    """Return the name of a quantile."""
    return f"{100 * level:.12g}%"
