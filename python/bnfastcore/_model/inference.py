"""The engine's two kinds of inference, behind one interface. Variables are numbers here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, counted, listed, warn
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions
from bnfastcore._model.posteriors import ContinuousPosterior, SampledPosterior
from bnfastcore._schema import Label, Variables

_Observations: TypeAlias = Sequence[tuple[int, Any]]
_Floats: TypeAlias = NDArray[np.float64]

# With fewer, a few heavy draws decide the answer, and its standard error is too low.
_FEWEST_EFFECTIVE_SAMPLES = 100
_MOST_SAMPLES = 10**9


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How an answer is drawn, if it is, and the threads for that or for a table."""

    samples: int | None = None
    seed: int = 0
    threads: int | None = None
    # For a caller that reports the error itself.
    quiet: bool = False

    @classmethod
    def checked(cls, samples: object = None, seed: object = 0, threads: object = None) -> Sampling:
        count = None if samples is None else checks.whole(samples, "samples", 2, _MOST_SAMPLES)
        return cls(samples=count, seed=checks.seed(seed), threads=checks.threads(threads))

    def stream(self, number: int) -> Sampling:
        """Return the same with an unrelated seed."""
        state = np.random.SeedSequence([self.seed, number]).generate_state(1, np.uint64)
        return replace(self, seed=int(state[0]))


DEFAULT_SAMPLING = Sampling()


def inference_in(
    net: BayesNet, sampling: Sampling = DEFAULT_SAMPLING
) -> DiscreteInference | MixedInference:
    """For tables. ``samples`` are drawn only for the rows that need them."""
    if net.variables.continuous or sampling.samples:
        return MixedInference(net.get_mixed(), net.variables, [], sampling)
    return DiscreteInference(net.get_tree(), [], sampling)


def inference_given(
    net: BayesNet, conditions: Conditions, sampling: Sampling
) -> DiscreteInference | MixedInference:
    """In a discrete network, ``samples`` asks for a sampled answer whatever the width."""
    variables, model = net.variables, None
    findings = range(len(variables), len(variables) + len(conditions.likelihoods))
    evidence = conditions.observed + [(finding, 1) for finding in findings]
    if conditions.intervened or findings:
        model = net.get_model().amended(conditions.intervened, conditions.likelihoods)
    if variables.continuous or sampling.samples:
        engine = _core.MixedInference(model) if model else net.get_mixed()
        if not sampling.samples and not sampling.threads:
            # Most such answers are exact, and come sooner than a thread would start.
            sampling = replace(sampling, threads=1)
        return MixedInference(engine, variables, evidence, sampling, not variables.continuous)
    if model is None:
        return DiscreteInference(net.get_tree(), evidence, sampling)
    order = [*findings, *net.graph.known_order] if net.graph.known_order else []
    return DiscreteInference(_core.JunctionTree(model, order), evidence, sampling)


class DiscreteInference:
    """By a junction tree, so every answer is exact."""

    def __init__(
        self, tree: _core.JunctionTree, evidence: _Observations, sampling: Sampling
    ) -> None:
        self._tree, self._evidence = tree, evidence
        self._seed, self._threads = sampling.seed, sampling.threads

    def marginals(self, targets: list[int], labels: Iterable[Sequence[Label]]) -> Iterable[Any]:
        # On a wide network, a loop in Python here would take longer than the inference.
        return map(dict, map(zip, labels, self._tree.marginals(targets, self._evidence)))

    def joint(self, targets: list[int], labels: Iterable[Any]) -> dict[Any, float]:
        return _by_label(labels, self._tree.joint(targets, self._evidence))

    def most_probable(self) -> list[int]:
        return self._tree.most_probable(self._evidence)

    def sample(self, rows: int) -> _core.Dataset:
        return self._tree.sample(rows, self._evidence, self._seed)

    def posteriors(self, rows: _core.Dataset, target: int, levels: Sequence[float]) -> _Floats:
        return self._tree.posteriors(rows, target, self._threads)

    def impute(self, rows: _core.Dataset, *, at_random: bool = False) -> _core.Dataset:
        if at_random:
            return self._tree.draw_missing(rows, self._seed, self._threads)
        return self._tree.impute(rows, self._threads)

    def log_likelihood(self, rows: _core.Dataset) -> _Floats:
        return self._tree.log_likelihood(rows, self._threads)


class MixedInference:
    """Exact where it can be, and otherwise by importance sampling, with a notice."""

    def __init__(
        self,
        engine: _core.MixedInference,
        variables: Variables,
        evidence: _Observations,
        sampling: Sampling,
        always_sample: bool = False,
    ) -> None:
        self._engine, self._variables, self._evidence = engine, variables, evidence
        self._quiet, self._was_asked = sampling.quiet, always_sample
        self._options = _core.InferenceOptions(
            samples=sampling.samples,
            seed=sampling.seed,
            threads=sampling.threads,
            always_sample=always_sample,
        )

    def marginals(self, targets: list[int], labels: Iterable[Sequence[Label]]) -> Iterable[Any]:
        answers = self._engine.marginals(targets, self._evidence, self._options)
        sampled = {at: it for at, it in zip(targets, answers, strict=True) if not it.exact}
        self._notice_query(list(sampled), sampled.values())
        return map(self._posterior, labels, answers)

    def joint(self, targets: list[int], labels: Iterable[Any]) -> Any:
        answer = self._engine.joint(targets, self._evidence, self._options)
        self._notice_query([] if answer.exact else targets, [answer])
        return self._posterior(labels, answer)

    def most_probable(self) -> list[int]:
        raise InputError(
            "the most probable assignment needs a discrete network, but this one has the "
            f"continuous {listed(self._variables.continuous)}; ask for the joint posterior of "
            "discrete variables, or impute a row"
        )

    def sample(self, rows: int) -> _core.Dataset:
        drawn = self._engine.sample(rows, self._evidence, self._options)
        if drawn.sampled_rows and not self._was_asked:
            warn("the rows were chosen by weight from importance samples, so a few may repeat")
        return drawn.data

    def posteriors(self, rows: _core.Dataset, target: int, levels: Sequence[float]) -> _Floats:
        return _noticed(self._engine.posteriors(rows, target, levels, self._options))

    def impute(self, rows: _core.Dataset, *, at_random: bool = False) -> _core.Dataset:
        fill = self._engine.draw_missing if at_random else self._engine.impute
        imputation = fill(rows, self._options)
        if imputation.sampled_rows and not self._quiet:
            warn(f"imputed {counted(imputation.sampled_rows, 'row')} by importance sampling")
        return imputation.data

    def log_likelihood(self, rows: _core.Dataset) -> _Floats:
        return _noticed(self._engine.log_likelihood(rows, self._options))

    def _posterior(self, labels: Iterable[Any], answer: _core.Posterior) -> Any:
        if answer.continuous is not None:
            return ContinuousPosterior(answer.continuous, answer)
        if answer.exact and not self._was_asked:
            return _by_label(labels, answer.probabilities.tolist())
        return SampledPosterior(list(labels), answer)

    def _notice_query(self, sampled: list[int], answers: Iterable[_core.Posterior]) -> None:
        if not sampled or self._quiet:
            return
        effective = min(answer.effective_samples for answer in answers)
        doubt = ", too few to trust its standard errors" * (effective < _FEWEST_EFFECTIVE_SAMPLES)
        if doubt or not self._was_asked:
            warn(
                f"the answer for {listed(self._variables.names[it] for it in sampled)} is by "
                f"importance sampling, with {effective:,.0f} effective samples{doubt}; "
                "samples= draws more"
            )


def _by_label(labels: Iterable[Any], probabilities: list[float]) -> dict[Any, float]:
    pairs = zip(labels, probabilities, strict=True)
    return {label: share for label, share in pairs}  # noqa: C416  (dict() would not see Ctrl-C)


def _noticed(answers: _core.RowAnswers) -> _Floats:
    if answers.sampled_rows:
        warn(
            f"answered {counted(answers.sampled_rows, 'row')} by importance sampling, with "
            f"standard errors of up to {answers.standard_errors.max():.2g}"
        )
    return answers.values
