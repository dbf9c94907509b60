"""What a goal chooses. These rules are the same for all data."""

from __future__ import annotations

import inspect
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bnfastcore import _core
from bnfastcore._base.errors import InputError, InputTypeError, engine_errors, listed
from bnfastcore._base.progress import Show
from bnfastcore._learning import treatments
from bnfastcore._learning.folds import Sample
from bnfastcore._learning.options import TREATMENT, Chosen, Search, treatment_in
from bnfastcore._learning.run import Interrupted
from bnfastcore._learning.trials import Choices, Trials
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._network import Network
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.unread import Unread

# One of these from the user settles them all.
_SCORE = ("score", "penalty", "equivalent_sample_size")
# With a real table's many weak dependences, a light penalty often predicts best.
_SCORES_FOR_PREDICTION: tuple[Choices, ...] = (
    {"score": "adaptive"},
    {"score": "aic", "penalty": 2.0},
    {"score": "aic"},
    {"score": "bic"},
)
_JOINT_PRIORS = ("auto", 1.0, 2.0)
_CONDITIONAL_PRIORS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
# Choosing between treatments of numbers needs only a rough graph.
_SEARCHES_FOR_STRUCTURE = 7
# However long choosing took, the last search gets this share of a time limit.
_LEAST_SHARE = 0.1


def requested(
    data: object, options: Mapping[str, Any], *, is_judged: bool = False
) -> tuple[Sample, dict[str, Any]]:
    """Part the given options of `learn` into the table's and the search's.

    A target must serve something, unless the network ``is_judged`` by it.
    """
    rest = {name: it for name, it in options.items() if name not in TREATMENT}
    target = rest.pop("target", None)
    sample = Sample.of(data, rest.pop("missing", "em"), target, treatment_in(options))
    if unknown := rest.keys() - inspect.signature(Search.checked).parameters.keys():
        raise InputTypeError(f"there is no option {listed(sorted(unknown))}")
    if rest.get("goal") == "prediction" or rest.get("likelihood") == "conditional":
        return sample, rest | {"target": target}
    is_supervised = sample.unread and sample.unread.given.get("binning") == "supervised"
    if target is not None and not (is_judged or is_supervised):
        raise InputError(
            "target= needs goal='prediction', likelihood='conditional' or binning='supervised'"
        )
    return sample, rest


def planned(
    sample: Sample, options: Mapping[str, Any], show: Show | None
) -> tuple[Dataset, Search]:
    """Return the table to learn from and the search, as the options and any goal have them."""
    if options.get("goal") is None:
        table = sample.table({})
        return table, Search.checked(table._variables, **options)
    started = time.perf_counter()
    goal = _Goal(sample, options, show)
    choices = goal.choices()
    table = sample.table(treatment_in(choices))
    search = goal.search_for(choices)
    search.chosen = Chosen(goal.completed(choices), time.perf_counter() - started, goal.work)
    if (limit := search.values["time_limit"]) is not None and math.isfinite(limit):
        search.values["time_limit"] = max(limit - search.chosen.seconds, _LEAST_SHARE * limit)
    return table, search


class _Goal:
    def __init__(self, sample: Sample, options: Mapping[str, Any], show: Show | None) -> None:
        self.work = 0.0
        self._data = data = treatments.first_look(sample)
        self._options, search = Search.reusable(data._variables, options)
        self._search = search
        self._target = None if search.target is None else data.variables[search.target]
        self._treatments = treatments.treatments(sample, data, str(search.goal), self._target)
        if isinstance(sample.source, Unread) and not treatments.has_measurements(data):
            sample = replace(sample, source=data)
        self._sample, self._show = sample, show

    def choices(self) -> Choices:
        is_structure = self._search.goal == "structure"
        if is_structure and len(self._treatments) == 1:
            return self._with_score_for_structure(self._treatments[0])
        if is_structure:
            plan, searches = self._for_structure, _SEARCHES_FOR_STRUCTURE
        elif self._target is None:
            plan, searches = self._for_likelihood, len(_SCORES_FOR_PREDICTION) - 1
        elif self._target in self._data.continuous:
            plan, searches = self._for_number, 3
        else:
            plan, searches = self._for_class, 4
        searches += len(self._treatments)
        trials = Trials(self._sample, self._data, self.search_for, searches, self._show)
        try:
            plan(trials)
        except KeyboardInterrupt:
            if trials.net is None:
                raise
            raise Interrupted(_stopped(trials.net)) from None
        self.work = trials.work
        if trials.best:
            return trials.best.choices
        # The last search says why no choice could be tried, if that is a mistake.
        last = self._treatments[-1]
        return self._with_score_for_structure(last) if is_structure else last | {"score": "bic"}

    def completed(self, choices: Choices) -> Choices:
        """Return the choices with the user's options in their place, so that they repeat a run."""
        given = self._options
        if any(name in given for name in _SCORE):
            choices = {name: it for name, it in choices.items() if name not in _SCORE}
            choices["score"] = self._implied_score()
        if given.get("prior") == "auto" and choices.get("likelihood") == "conditional":
            given = {name: it for name, it in given.items() if name != "prior"}
        choosable = {*_SCORE, "arc_cost", "prior", "likelihood", *choices} - {"required"}
        choices = choices | {name: _plain(it) for name, it in given.items() if name in choosable}
        if "required" in choices:
            choices["required"] = list(dict.fromkeys([*given["required"], *choices["required"]]))
        if choices.get("likelihood") == "conditional" or choices.get("binning") == "supervised":
            choices["target"] = self._target
        return choices

    def search_for(self, choices: Choices) -> Search:
        options = self._options | (self.completed(choices) if choices else {})
        options = {name: it for name, it in options.items() if name not in TREATMENT}
        return Search.checked(self._data._variables, **options)

    def _implied_score(self) -> str:
        if "score" in self._options or "equivalent_sample_size" not in self._options:
            return self._search.scoring.name
        return "bge" if len(self._data.continuous) == len(self._data.variables) else "bdeu"

    def _with_score_for_structure(self, treatment: Choices) -> Choices:
        score = self._implied_score() if any(it in self._options for it in _SCORE) else None
        data = self._sample.all_rows(treatment) if treatment else self._data
        with engine_errors(data.variables):
            threads = self._search.values["threads"]
            return treatment | _core.structure_choices(data._codes, score, threads)

    def _for_structure(self, trials: Trials) -> None:
        """Bins hide dependences and make false ones, so they are only the last resort."""
        for treatment in self._treatments[:-1]:
            with suppress(InputError):
                trials.offer(self._with_score_for_structure(treatment))

    def _best_treatment(self, trials: Trials, choices: Choices) -> Choices:
        """Try each with these choices. One that none allows leaves the question open."""
        for treatment in self._treatments if trials.best is None else ():
            self._offer(trials, treatment | choices)
        best = trials.best.choices if trials.best else self._treatments[0]
        return treatment_in(best)

    def _try_in_turn(self, trials: Trials, candidates: list[Choices]) -> None:
        """The first that is allowed chooses the treatment of numbers for the rest."""
        for choices in candidates:
            self._offer(trials, self._best_treatment(trials, choices) | choices)

    def _offer(self, trials: Trials, choices: Choices) -> None:
        if self._options.get("likelihood", choices.get("likelihood")) != "conditional":
            trials.offer(choices | {"prior": _JOINT_PRIORS[0]}, _JOINT_PRIORS)
            return
        known = trials.best.choices["prior"] if trials.best else None
        start = known if known in _CONDITIONAL_PRIORS else 3.0
        trials.offer(choices | {"likelihood": "conditional", "prior": start}, _CONDITIONAL_PRIORS)

    def _for_likelihood(self, trials: Trials) -> None:
        self._try_in_turn(trials, list(_SCORES_FOR_PREDICTION))

    def _for_class(self, trials: Trials) -> None:
        conditional = {"score": "bic", "likelihood": "conditional"}
        naive_bayes = conditional | {"required": self._arcs_of_target(outwards=True)}
        self._try_in_turn(
            trials,
            [
                naive_bayes,  # and whichever further arcs pay
                naive_bayes | {"max_parents": 1},
                naive_bayes | {"score": "aic"},
                conditional,
                {"score": "adaptive"},
            ],
        )

    def _for_number(self, trials: Trials) -> None:
        regressors = set(self._data.continuous)
        inwards = [arc for arc in self._arcs_of_target(outwards=False) if arc[0] in regressors]
        self._try_in_turn(
            trials,
            [
                {"score": "aic", "required": inwards},
                {"score": "bic"},
                {"score": "aic"},
                {"score": "bic", "required": self._arcs_of_target(outwards=True)},
            ],
        )

    def _arcs_of_target(self, *, outwards: bool) -> list[tuple[Name, Name]]:
        """Return all the arcs from the target, or to it, that the user's constraints allow."""
        search, names = self._search, self._data.variables
        assert search.target is not None
        step = 1 if outwards else -1
        with engine_errors(names):
            constraints = _core.Constraints(search.options(), len(names))
        # An arc to a required ancestor would close a cycle.
        required = [arc[::step] for arc in search.values["required"]]
        barred = {search.target}
        while more := {first for first, second in required if second in barred} - barred:
            barred |= more
        arcs = [(search.target, it)[::step] for it in range(len(names)) if it not in barred]
        return [(names[a], names[b]) for a, b in arcs if constraints.allows(a, b)]


def _plain(value: Any) -> Any:
    """The options are checked, but a number may be NumPy's, which JSON cannot hold."""
    return value if isinstance(value, str | int | None) else float(value)


def _stopped(net: BayesNet) -> Network:
    assert net.report is not None
    return Network(replace(net, report=replace(net.report, stop_reason="interrupted")))
