"""Compares choices of options, by short searches that are judged on held-out rows."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

from bnfastcore._base.errors import InputError, TooLargeError
from bnfastcore._base.option import Stage
from bnfastcore._base.options import within
from bnfastcore._base.progress import Show
from bnfastcore._learning import run
from bnfastcore._learning.folds import Counts, Sample, originals_of_copies
from bnfastcore._learning.held_out import HeldOut, Losses, judged
from bnfastcore._learning.options import Search
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._tables.dataset import Dataset

Choices: TypeAlias = dict[str, Any]

_FOLDS = 5
# Folds are used until so many rows are held out. A whole row says more than one variable does.
_ROWS_FOR_TARGET = 2000
_ROWS_FOR_LIKELIHOOD = 400
# More would change the choices little, and take most of the time.
_MOST_ROWS = 50_000
# Of a time limit. The rest is for the last search.
_SHARE = 0.5
# In standard errors. A choice must gain this much to replace one that is likelier beforehand.
_MARGIN = 0.5
_LEAST_JUDGED = 0.2


def of_numbers(choices: Mapping[str, Any]) -> Choices:
    """Return the choices that say how measurements are modelled."""
    return within(Stage.NUMBERS, choices)


@dataclass(frozen=True)
class Outcome:
    choices: Choices
    losses: Losses
    # The first fold's.
    net: BayesNet

    def beats(self, other: Outcome, margin: float) -> bool:
        if not math.isfinite(self.losses.mean() + other.losses.mean()):
            return self.losses.mean() < other.losses.mean()
        gains = replace(self.losses, values=other.losses.values - self.losses.values)
        return gains.mean() > margin * gains.standard_error()


class Trials:
    def __init__(
        self,
        sample: Sample,
        search_for: Callable[[Choices], Search],
        searches: int,
        show: Show | None,
    ) -> None:
        """Each of about so many ``searches`` gets an equal share."""
        self.best: Outcome | None = None
        # For Ctrl-C: the best choices' network, or until there are any, the latest.
        self.net: BayesNet | None = None
        self.work = 0.0
        self._search_for, self._show = search_for, show
        self._started = time.perf_counter()
        search = search_for({})
        self._target, self._threads = search.target, search.values["threads"]
        wanted = _ROWS_FOR_LIKELIHOOD if search.target is None else _ROWS_FOR_TARGET
        self._folds = []
        data, seed = sample.whole, search.values["seed"]
        can_judge = judged(data, data._counts(), search.target) > 0
        # Where experiments set something in nearly every row, those rows must serve.
        if can_judge.mean() < _LEAST_JUDGED:
            can_judge = judged(data, data._counts(), search.target, with_experiments=True) > 0
        originals = originals_of_copies(data)
        for fold, held_out in sample.folds(_FOLDS, search.target, seed, _MOST_ROWS, originals):
            if wanted > 0 and (counts := held_out * can_judge).any():
                self._folds.append((fold, counts))
                wanted -= int(counts.sum())
        share, limit = 1 / searches / max(1, len(self._folds)), search.values["time_limit"]
        self._deadline = math.inf if limit is None else self._started + _SHARE * limit
        # A search shares its time with reading the table, and with fitting and judging.
        self._seconds = None if limit is None else _SHARE * limit * share / 2
        self._effort = (search.values["effort"] or 1) * share if limit is None else None
        self._tables: dict[str, list[tuple[Dataset, HeldOut]]] = {}
        self._graphs: dict[str, list[BayesNet]] = {}
        # By graph and fold. A conditional fit starts from that under the last prior.
        self._effects: dict[tuple[str, int], list[float]] = {}
        self._outcomes: dict[str, Outcome | None] = {}

    def offer(self, choices: Choices, priors: Sequence[float | str] = ()) -> bool:
        """Keep these choices if they are clearly the best yet, with the best of ``priors``.

        Those are in order, and are tried outwards from the choices' own for as long as it helps.
        """
        outcome = self._outcome(choices)
        if outcome is not None and priors:
            start = priors.index(choices["prior"])
            outcome = self._climbed(outcome, islice(priors, start + 1, None))
            if outcome.choices == choices:
                outcome = self._climbed(outcome, reversed(priors[:start]))
        if outcome is None or not (self.best is None or outcome.beats(self.best, _MARGIN)):
            return False
        self.best, self.net = outcome, outcome.net
        return True

    def _climbed(self, outcome: Outcome, priors: Iterable[float | str]) -> Outcome:
        for prior in priors:
            other = self._outcome(outcome.choices | {"prior": prior})
            if other is None or not other.beats(outcome, 0):
                break
            outcome = other
        return outcome

    def _outcome(self, choices: Choices) -> Outcome | None:
        """Return None if time is up, or if the table or the user's options rule the choices out."""
        if not self._folds or (self.best and time.perf_counter() > self._deadline):
            return None
        try:
            search = self._search_for(choices)
            view = of_numbers(choices)
            # Choices that the user's options override come to the same search.
            key = repr((view, search))
            if key not in self._outcomes:
                self._outcomes[key] = None
                self._outcomes[key] = self._tried(choices, view, search)
        except (InputError, TooLargeError):
            return None
        return self._outcomes[key]

    def _tried(self, choices: Choices, view: Choices, search: Search) -> Outcome:
        if (reading := repr(view)) not in self._tables:
            self._tables[reading] = [self._read(*fold, view) for fold in self._folds]
        tables = self._tables[reading]
        if (key := repr((view, search.scoring, search.values))) not in self._graphs:
            self._graphs[key] = [self._searched(table, search) for table, _ in tables]
        nets, losses = [], []
        for place, found in enumerate(self._graphs[key]):
            assert found.data is not None
            # Later searches take the table as structural EM filled it, which is most of their cost.
            tables[place] = found.data, tables[place][1]
            effects = self._effects.setdefault((key, place), [])
            model = run.parameters(found.data, found, search, self._seconds, effects)
            nets.append(replace(found, model=model))
            losses.append(tables[place][1].losses(nets[-1], self._threads))
            self._tick()
        return Outcome(choices, Losses.joined(losses), nets[0])

    def _read(self, fold: Sample, held_out: Counts, view: Choices) -> tuple[Dataset, HeldOut]:
        data = fold.all_rows(view)
        return fold.training(data), HeldOut(fold, data, held_out, self._target)

    def _searched(self, table: Dataset, search: Search) -> BayesNet:
        values = search.values | {"time_limit": self._seconds, "effort": self._effort}
        if values["method"] in ("auto", "exact"):  # a proof is of no use here
            values["method"] = "anneal"
        net = run.searched(table, Search(search.scoring, values, goal=search.goal), self._tick)
        self.net = self.best.net if self.best else net
        self.work += net.report.work if net.report else 0
        return net

    def _tick(self, *_: object) -> None:
        if self._show:
            self._show("choosing", time.perf_counter() - self._started, -math.inf)
