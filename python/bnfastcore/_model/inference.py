"""The engine's inference, with labelled answers and a notice where they are sampled."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import counted, listed, warn
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions
from bnfastcore._model.identification import check_intervention
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior
from bnfastcore._schema import Label

# With fewer, a few heavy draws decide the answer, and its standard error is too low.
_FEWEST_EFFECTIVE_SAMPLES = 100
_MOST_SAMPLES = 10**9


class Sampling(NamedTuple):
    """How an answer is drawn, if it must be, and the threads for that or for a table."""

    samples: int | None = None
    seed: int = 0
    threads: int | None = None
    # Whatever needs tables of more entries is sampled, though it could be exact.
    most_exact_cells: float | None = None

    @classmethod
    def checked(cls, samples: object = None, seed: object = 0, threads: object = None) -> Sampling:
        """A seed of None is a fresh one."""
        return cls(
            None if samples is None else checks.whole(samples, "samples", 2, _MOST_SAMPLES),
            int.from_bytes(os.urandom(8), "little") if seed is None else checks.seed(seed),
            checks.threads(threads),
        )

    def stream(self, number: int) -> Sampling:
        """Return the same with an unrelated seed."""
        state = np.random.SeedSequence([self.seed, number]).generate_state(1, np.uint64)
        return self._replace(seed=int(state[0]))


DEFAULT_SAMPLING = Sampling()


class Query:
    """Answers under some conditions. Variables are numbers here."""

    def __init__(self, net: BayesNet, conditions: Conditions, sampling: Sampling) -> None:
        self._names, self._sampling = net.variables.names, sampling
        self._check = partial(check_intervention, net, conditions, sampling=sampling)
        self._engine, self._evidence = net.get_inference(), conditions.observed
        if conditions.intervened or conditions.likelihoods:
            self._engine = self._engine.given(conditions.intervened, conditions.likelihoods)
            added = range(len(self._names), len(self._names) + len(conditions.likelihoods))
            self._evidence = self._evidence + [(variable, 1) for variable in added]

    def marginals(self, targets: list[int], labels: Sequence[Sequence[Label]]) -> list[Any]:
        self._check(targets)
        probabilities, others = self._engine.marginals(targets, self._evidence, self._sampling)
        # On a wide network, a loop in Python here would take longer than the inference.
        kind = SampledPosterior if self._sampling.samples else dict
        posteriors: list[Any] = list(map(kind, map(zip, labels, probabilities)))
        for place, answer in others.items():
            posteriors[place] = (
                self._shares(labels[place], answer)
                if answer.continuous is None
                else ContinuousPosterior(answer.continuous, answer)
            )
        if others:
            self._notice({targets[place]: answer for place, answer in others.items()})
        return posteriors

    def joint(self, targets: list[int], labels: Iterable[Any]) -> dict[Any, float]:
        self._check(targets)
        answer = self._engine.joint(targets, self._evidence, self._sampling)
        if not answer.exact:
            self._notice(dict.fromkeys(targets, answer))
        return self._shares(labels, answer)

    def most_probable(self) -> list[int]:
        self._check(range(len(self._names)))
        return self._engine.most_probable(self._evidence, self._sampling)

    def sample(self, rows: int) -> _core.Dataset:
        self._check(range(len(self._names)))
        drawn = self._engine.sample(rows, self._evidence, self._sampling)
        if drawn.sampled_rows and not self._sampling.samples:
            warn("the rows were chosen by weight from importance samples, so a few may repeat")
        return drawn.data

    def _shares(self, labels: Iterable[Any], answer: _core.Posterior) -> dict[Any, float]:
        pairs = zip(labels, answer.probabilities, strict=True)
        shares = {label: share for label, share in pairs}  # noqa: C416  (dict() is deaf to Ctrl-C)
        if answer.exact and not self._sampling.samples:
            return shares
        return SampledPosterior(shares, None if answer.exact else answer)

    def _notice(self, answers: dict[int, _core.Posterior]) -> None:
        sampled = {self._names[target]: one for target, one in answers.items() if not one.exact}
        if not sampled:
            return
        effective = min(answer.effective_samples for answer in sampled.values())
        doubt = ", too few to trust its standard errors" * (effective < _FEWEST_EFFECTIVE_SAMPLES)
        if doubt or not self._sampling.samples:
            warn(
                f"the answer for {listed(sampled)} is by importance sampling, with "
                f"{effective:,.0f} effective samples{doubt}; samples= draws more"
            )


def noticed(answers: _core.RowAnswers) -> NDArray[np.float64]:
    """Return the answers for a table's rows."""
    if answers.sampled_rows:
        warn(
            f"answered {counted(answers.sampled_rows, 'row')} by importance sampling, with "
            f"standard errors of up to {answers.standard_errors.max():.2g}"
        )
    return answers.values
