"""The engine's two kinds of inference, behind one interface. Variables are numbers here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, counted, listed, warn
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior
from bnfastcore._schema import Label

_Observations: TypeAlias = Sequence[tuple[int, Any]]
_Floats: TypeAlias = NDArray[np.float64]

# With fewer, a few heavy draws decide the answer, and its standard error is too low.
_FEWEST_EFFECTIVE_SAMPLES = 100
_MOST_SAMPLES = 10**7


def inference_in(
    net: BayesNet, *, samples: int | None = None, seed: int = 0, threads: int | None = None
) -> DiscreteInference | MixedInference:
    threads, seed = checks.threads(threads), checks.seed(seed)
    if not net.variables.continuous and samples is None:
        return DiscreteInference(net, threads)
    if samples is not None:
        samples = checks.whole(samples, "samples", 2, _MOST_SAMPLES)
    return MixedInference(net, _core.InferenceOptions(samples=samples, seed=seed, threads=threads))


class DiscreteInference:
    """By a junction tree, so every answer is exact."""

    def __init__(self, net: BayesNet, threads: int | None) -> None:
        self._tree, self._threads = net.get_tree(), threads

    def marginals(
        self, targets: list[int], labels: Iterable[Sequence[Label]], evidence: _Observations
    ) -> Iterable[Any]:
        # On a wide network, a loop in Python here would take longer than the inference.
        return map(dict, map(zip, labels, self._tree.marginals(targets, evidence)))

    def joint(
        self, targets: list[int], labels: Iterable[Any], evidence: _Observations
    ) -> dict[Any, float]:
        return _by_label(labels, self._tree.joint(targets, evidence))

    def most_probable(self, evidence: _Observations) -> list[int]:
        return self._tree.most_probable(evidence)

    def posteriors(self, rows: _core.Dataset, target: int, levels: Sequence[float]) -> _Floats:
        return self._tree.posteriors(rows, target, self._threads)

    def impute(self, rows: _core.Dataset) -> _core.Dataset:
        return self._tree.impute(rows, self._threads)

    def log_likelihood(self, rows: _core.Dataset) -> _Floats:
        return self._tree.log_likelihood(rows, self._threads)


class MixedInference:
    """Exact where it can be, and otherwise by importance sampling, with a notice."""

    def __init__(self, net: BayesNet, options: _core.InferenceOptions) -> None:
        self._engine, self._variables, self._options = net.get_mixed(), net.variables, options

    def marginals(
        self, targets: list[int], labels: Iterable[Sequence[Label]], evidence: _Observations
    ) -> Iterable[Any]:
        answers = self._engine.marginals(targets, evidence, self._options)
        sampled = {at: it for at, it in zip(targets, answers, strict=True) if not it.exact}
        self._notice_query(list(sampled), sampled.values())
        return map(_posterior, labels, answers)

    def joint(self, targets: list[int], labels: Iterable[Any], evidence: _Observations) -> Any:
        answer = self._engine.joint(targets, evidence, self._options)
        self._notice_query([] if answer.exact else targets, [answer])
        return _posterior(labels, answer)

    def most_probable(self, evidence: _Observations) -> list[int]:
        raise InputError(
            "the most probable assignment needs a discrete network, but this one has the "
            f"continuous {listed(self._variables.continuous)}; ask for the joint posterior of "
            "discrete variables, or impute a row"
        )

    def posteriors(self, rows: _core.Dataset, target: int, levels: Sequence[float]) -> _Floats:
        return _noticed(self._engine.posteriors(rows, target, levels, self._options))

    def impute(self, rows: _core.Dataset) -> _core.Dataset:
        imputation = self._engine.impute(rows, self._options)
        if imputation.sampled_rows:
            warn(f"imputed {counted(imputation.sampled_rows, 'row')} by importance sampling")
        return imputation.data

    def log_likelihood(self, rows: _core.Dataset) -> _Floats:
        return _noticed(self._engine.log_likelihood(rows, self._options))

    def _notice_query(self, sampled: list[int], answers: Iterable[_core.Posterior]) -> None:
        if not sampled:
            return
        effective = min(answer.effective_samples for answer in answers)
        doubt = ", too few to trust its standard errors" * (effective < _FEWEST_EFFECTIVE_SAMPLES)
        warn(
            f"the answer for {listed(self._variables.names[it] for it in sampled)} is by "
            f"importance sampling, with {effective:,.0f} effective samples{doubt}; "
            "samples= draws more"
        )


def _by_label(labels: Iterable[Any], probabilities: list[float]) -> dict[Any, float]:
    pairs = zip(labels, probabilities, strict=True)
    return {label: share for label, share in pairs}  # noqa: C416  (dict() would not see Ctrl-C)


def _posterior(labels: Iterable[Any], answer: _core.Posterior) -> Any:
    if answer.continuous is not None:
        return ContinuousPosterior(answer.continuous, answer)
    if answer.exact:
        return _by_label(labels, answer.probabilities.tolist())
    return SampledPosterior(list(labels), answer)


def _noticed(answers: _core.RowAnswers) -> _Floats:
    if answers.sampled_rows:
        warn(
            f"answered {counted(answers.sampled_rows, 'row')} by importance sampling, with "
            f"standard errors of up to {answers.standard_errors.max():.2g}"
        )
    return answers.values
