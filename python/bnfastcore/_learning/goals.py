"""What a goal chooses. These rules are the same for all data."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._base.option import Stage
from bnfastcore._base.options import NAMING_A_SCORE
from bnfastcore._base.progress import Show
from bnfastcore._learning import dependence
from bnfastcore._learning.folds import Sample, originals_of_copies
from bnfastcore._learning.options import Chosen, Search
from bnfastcore._learning.reading import allows_any_family, suited, table_for
from bnfastcore._learning.run import Interrupted
from bnfastcore._learning.trials import Choices, Trials, of_numbers
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._network import Network
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import rule_for_all

# With a real table's many weak dependences, a light penalty often predicts best.
_SCORES_FOR_PREDICTION: tuple[Choices, ...] = (
    {"score": "adaptive"},
    {"score": "aic", "penalty": 2.0},
    {"score": "aic"},
    {"score": "bic"},
)
_JOINT_PRIORS = ("auto", 1.0, 2.0)
_CONDITIONAL_PRIORS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
_FLEXIBLE_FOR_PREDICTION: Choices = {"score": "flexible", "penalty": 0.5, "prior": "auto"}
# Beside a target's regression the other arcs serve only rows with gaps: moments choose a few.
_FOR_OTHERS: Choices = {"effort": 0.04, "penalty": 2.0}
# A search allows no variable more parents.
_MOST_PARENTS = 31
# Under bins: the most for a target, which keeps only those that pay; and for whole rows.
_SUPERVISED_BINS = 32
_DEPENDENCE_BINS = 8
# However long choosing took, the last search gets this share of a time limit.
_LEAST_SHARE = 0.1


def requested(
    data: object, options: Mapping[str, Any], *, is_judged: bool = False
) -> tuple[Sample, dict[str, Any]]:
    """Read the table, and return it with the checked options of `learn` that remain.

    A target must serve something, unless the network ``is_judged`` by it.
    """
    table = table_for(data, options)
    goal = options.get("goal") if option_table.names_a_search(options) else "structure"
    if goal or is_judged:  # a named score is exactly that score, of the rows as they are
        table = dependence.grouped(table)
    if goal == "structure":
        dependence.refuse_series(table)
    return requested_of(table, options, is_judged=is_judged)


def requested_of(
    table: Dataset, options: Mapping[str, Any], *, is_judged: bool = False
) -> tuple[Sample, dict[str, Any]]:
    """As `requested`, for a table that is read already."""
    rest = option_table.within(~(Stage.READ & ~Stage.THREADS), options)
    is_conditional = rest.get("likelihood") == "conditional"
    if not option_table.names_a_search(rest):
        rest["goal"] = "structure"
    if "goal" in rest and "equivalent_sample_size" in rest and "score" not in rest:
        rest["score"] = "bge" if len(table.continuous) == len(table.variables) else "bdeu"
        table = suited(table, rest)
    is_supervised = table._table is not None and table._table.numbers.binning == "supervised"
    if "target" in options and (rest.get("goal") == "prediction" or is_conditional):
        rest["target"] = options["target"]
    elif "target" in options and not (is_judged or is_supervised):
        raise InputError(
            "target= needs goal='prediction', likelihood='conditional' or binning='supervised'"
        )
    rest |= Search.of(table._variables, rest, table._left_out).named_constraints(table._variables)
    return Sample(table, rule_for_all(rest, "em")), option_table.within(
        Stage.NUMBERS, options
    ) | rest


def planned(
    sample: Sample, options: Mapping[str, Any], show: Show | None
) -> tuple[Dataset, Search]:
    """Return the table to learn from and the search, as the options and any goal have them."""
    if options.get("goal") is None:
        table = sample.table({})
        search = Search.of(table._variables, options)
    else:
        started = time.perf_counter()
        goal = _Goal(sample, options, show)
        choices = goal.choices()
        table, search = sample.table(of_numbers(choices)), goal.search_for(choices)
        search.chosen = Chosen(goal.completed(choices), time.perf_counter() - started, goal.work)
        search.view = of_numbers(choices)
        if (limit := search.values["time_limit"]) is not None and math.isfinite(limit):
            search.values["time_limit"] = max(limit - search.chosen.seconds, _LEAST_SHARE * limit)
    search.recipe = {**sample.data._recipe, **search.recipe}
    return table, search


class _Goal:
    def __init__(self, sample: Sample, options: Mapping[str, Any], show: Show | None) -> None:
        self.work = 0.0
        self._sample, self._options, self._show = sample, dict(options), show
        self._data = data = sample.data
        self._search = search = Search.of(data._variables, options)
        self._target = None if search.target is None else data.variables[search.target]
        self._names_a_score = any(name in options for name in NAMING_A_SCORE)
        # The other methods try families by the thousand.
        self._may_be_flexible = allows_any_family(data, options) and (
            search.values["method"] in ("auto", "anneal")
        )

    def choices(self) -> Choices:
        if self._search.goal == "structure":
            return self._for_structure()
        is_class = self._target is not None and self._target not in self._data.continuous
        if is_class and not self._names_a_score and self._is_oversampled():
            # A marginal likelihood would take the copies for evidence, and learn them by heart.
            candidates = [own for own in self._for_class() if own["score"] != "adaptive"]
        elif self._is_flexible():
            if self._target is None:
                return _FLEXIBLE_FOR_PREDICTION
            candidates = self._flexible_for_target()
        elif self._target is None:
            candidates = list(_SCORES_FOR_PREDICTION)
        else:
            candidates = self._for_class() if is_class else self._for_number()
        view = self._bins()
        if len(candidates) == 1:
            return view | candidates[0]
        searches = len(candidates)
        trials = Trials(self._sample, self.search_for, searches, self._show)
        try:
            for choices in candidates:
                self._offer(trials, view | choices)
        except KeyboardInterrupt:
            if trials.net is None:
                raise
            raise Interrupted(_stopped(trials.net)) from None
        self.work = trials.work
        if trials.best:
            return trials.best.choices
        # The last search says why no choice could be tried, if that is a mistake.
        return view | {"score": "bic"}

    def completed(self, choices: Choices) -> Choices:
        """Return the choices with the user's options in their place, so that they repeat a run."""
        given = self._options
        if self._names_a_score:
            choices = {name: it for name, it in choices.items() if name not in NAMING_A_SCORE}
            choices["score"] = self._search.scoring.name
        if given.get("prior") == "auto" and choices.get("likelihood") == "conditional":
            given = {name: it for name, it in given.items() if name != "prior"}
        own = option_table.recipe(option_table.within(Stage.NUMBERS, given))
        choices = own | choices | option_table.within(Stage.SCORE | Stage.PARAMETERS, given)
        choices |= option_table.within(
            Stage.CANDIDATES, {k: given[k] for k in choices if k in given}
        )
        if "required" in choices:
            choices["required"] = list(dict.fromkeys([*given["required"], *choices["required"]]))
        if choices.get("likelihood") == "conditional" or choices.get("binning") == "supervised":
            choices["target"] = self._target
        return choices

    def search_for(self, choices: Choices) -> Search:
        options = self._options | (self.completed(choices) if choices else {})
        return Search.of(self._data._variables, options)

    def _for_structure(self) -> Choices:
        score = None if self._may_be_flexible else "adaptive"
        score = self._search.scoring.name if self._names_a_score else score
        data = self._sample.training(self._sample.all_rows({}))
        with engine_errors(data.variables):
            return _core.structure_choices(data._codes, score, self._search.values["threads"])

    def _is_flexible(self) -> bool:
        if self._names_a_score or not self._may_be_flexible:
            return self._search.scoring.name == "flexible"
        # A regression on many lines overfits few rows, unless a flexible trial stands beside it.
        if self._target in self._data.continuous and not any(
            own.is_copula for own in self._data._variables
        ):
            return True
        return _core.suited_score(self._sample.all_rows({})._codes) == "flexible"

    def _is_oversampled(self) -> bool:
        """Whether a row has, on average, more than one copy beside itself."""
        originals = originals_of_copies(self._sample.whole)
        return originals is not None and bool(np.bincount(originals)[originals].mean() > 2)

    def _bins(self) -> Choices:
        """Where the user asked for bins and left them open, return those that predict best."""
        table = self._data._table
        if table is None or (said := table.numbers).model != "bins":
            return {}
        if said.bins_by_name.get(None, 0) is None:
            return {}
        count, binning = (
            (_DEPENDENCE_BINS, "dependence")
            if self._target is None
            else (_SUPERVISED_BINS, "supervised")
        )
        bins = said.bins if said.bins_by_name else count
        return {"numeric": "bins", "binning": said.binning or binning, "bins": bins}

    def _offer(self, trials: Trials, choices: Choices) -> None:
        if choices["score"] == "flexible":
            trials.offer(choices)
            return
        if self._options.get("likelihood", choices.get("likelihood")) != "conditional":
            trials.offer(choices | {"prior": _JOINT_PRIORS[0]}, _JOINT_PRIORS)
            return
        known = trials.best.choices["prior"] if trials.best else None
        start = known if known in _CONDITIONAL_PRIORS else 3.0
        trials.offer(choices | {"likelihood": "conditional", "prior": start}, _CONDITIONAL_PRIORS)

    def _flexible_for_target(self) -> list[Choices]:
        """A regression on all other variables, and a network that is free to leave some out."""
        inwards, free = self._arcs_of_target(outwards=False), _FLEXIBLE_FOR_PREDICTION
        limits = (self._search.values[name] for name in ("max_parents", "treewidth"))
        if len(inwards) > min([_MOST_PARENTS, *(most for most in limits if most is not None)]):
            return [free]
        regression = free | {"required": inwards}
        if self._target in self._data.continuous:
            return [free, regression]
        is_limited = self._options.keys() & {"effort", "time_limit"}
        return [regression if is_limited else regression | _FOR_OTHERS]

    def _for_class(self) -> list[Choices]:
        conditional: Choices = {"score": "bic", "likelihood": "conditional"}
        naive_bayes = conditional | {"required": self._arcs_of_target(outwards=True)}
        return [
            naive_bayes,  # and whichever further arcs pay
            naive_bayes | {"max_parents": 1},
            naive_bayes | {"score": "aic"},
            conditional,
            {"score": "adaptive"},
        ]

    def _for_number(self) -> list[Choices]:
        regressors = set(self._data.continuous)
        inwards = [arc for arc in self._arcs_of_target(outwards=False) if arc[0] in regressors]
        return [
            {"score": "adaptive"},
            {"score": "aic", "required": inwards},
            {"score": "aic"},
            {"score": "bic", "required": self._arcs_of_target(outwards=True)},
        ]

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


def _stopped(net: BayesNet) -> Network:
    assert net.report is not None
    return Network(replace(net, report=replace(net.report, stop_reason="interrupted")))
