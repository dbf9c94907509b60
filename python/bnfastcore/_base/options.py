"""The table of options. Checks, flags, the estimators' parameters and recipes are read from it."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from bnfastcore import _core
from bnfastcore._base.errors import InputError, InputTypeError, brief
from bnfastcore._base.option import CHECKS, Option, Stage, is_name

# The ways to place the edges of bins that look at other columns.
FITTED_BINNINGS = ("supervised", "dependence")
DEFAULT_BINS = 4
# Any one of these settles them all.
NAMING_A_SCORE = ("score", "penalty", "equivalent_sample_size")


def _stage(stage: Stage, *rows: tuple[Any, ...]) -> dict[str, Option]:
    return {row[0]: Option(row[0], row[1], row[2], stage, **dict(*row[3:])) for row in rows}


def _choice(default: str | None, *others: str) -> dict[str, object]:
    return {"default": default, "choices": tuple(filter(None, (default, *others)))}


OPTIONS: dict[str, Option] = {
    **_stage(
        Stage.LAYOUT,
        ("sep", "separator", "the separator of a text file; by default recognised"),
        ("encoding", "text", "of a text file without a byte-order mark", {"default": "utf-8"}),
        ("header", "switch", "whether the first row has the names"),
        ("skip_rows", "whole", "lines above the header", {"default": 0}),
        ("skip_after_header", "whole", "rows between the header and the data"),
        ("sheet", "sheet", "of a workbook; by default the first that shows"),
    ),
    **_stage(
        Stage.CELLS,
        ("skip_footer", "whole", "rows of totals or notes at the end; by default recognised"),
        ("decimal", "choice", "the decimal mark; by default recognised", _choice(None, ".", ",")),
        ("day_first", "switch", "whether 01/02/2024 is in February; by default recognised"),
        (
            "missing_values",
            "markers",
            "what means no value, in a column or in all; by default recognised",
        ),
        ("ignore_case", "switch", "whether Yes is yes; by default, unless the labels are codes"),
    ),
    **_stage(
        Stage.COLUMNS,
        ("columns", "names", "the columns to keep; by default all but identifiers"),
        ("exclude", "names", "the columns to leave out", {"default": ()}),
        ("counts", "name", "the column that says how often each row occurred"),
        ("weights", "name", "the column of the rows' weights, such as a survey's"),
        ("groups", "name", "the column that says which rows belong together, such as a person's"),
    ),
    **_stage(
        Stage.EXPERIMENTS,
        ("interventions", "interventions", "the column that says what was set in each row"),
    ),
    **_stage(
        Stage.STATES,
        ("states", "states", "a column's states, in order"),
        ("nominal", "names or all", "the columns of numbers that are only codes, or all"),
    ),
    **_stage(
        Stage.NUMBERS,
        (
            "numeric",
            "choice",
            "how measurements are modelled",
            _choice("auto", "bins", "gaussian", "copula"),
        ),
        ("continuous", "names", "columns that are measurements"),
        (
            "bins",
            "bins",
            f"for a column or for all, or none; by default {DEFAULT_BINS}",
            {"default": "auto"},
        ),
        (
            "binning",
            "choice",
            "where the edges of bins go; by default at quantiles",
            _choice(None, "quantile", "uniform", *FITTED_BINNINGS),
        ),
    ),
    **_stage(Stage.TARGET, ("target", "name", "the variable to be predicted from the others")),
    **_stage(
        Stage.MISSING,
        (
            "missing",
            "rules",
            "em, state, drop or error, by column or for all; by default em, or for a score error",
            _choice(None, "em", "state", "drop", "error"),
        ),
    ),
    **_stage(
        Stage.GOAL,
        (
            "goal",
            "choice",
            "chooses what is left unset; structure, unless a score or a method is named",
            _choice(None, "structure", "prediction"),
        ),
    ),
    **_stage(
        Stage.SCORE,
        ("score", "choice", "by default the goal's, or bic", _choice(None, *_core.SCORES)),
        ("equivalent_sample_size", "real", "the weight of the prior of bdeu or bge; by default 1"),
        ("penalty", "real", "a multiple of the penalty of bic, aic or flexible"),
        ("arc_cost", "real", "nats that each arc costs, on top of any score"),
    ),
    **_stage(
        Stage.CONSTRAINTS,
        ("required", "arcs", "an arc that must be there", {"default": ()}),
        ("forbidden", "arcs", "an arc that must not be there", {"default": ()}),
        ("tiers", "tiers", "groups of variables, from causes to effects"),
        ("roots", "names", "variables that have no parents", {"default": ()}),
    ),
    **_stage(
        Stage.CANDIDATES,
        ("max_parents", "whole", "a bound on each variable's number of parents"),
        ("time_limit", "real", "wall seconds"),
        ("effort", "real", "instead of a time limit, a multiple of the default work"),
        ("memory_limit", "bytes", "for caches and memos", {"lowest": 1, "highest": 2**62}),
    ),
    **_stage(
        Stage.SEARCH,
        (
            "method",
            "text",
            "anneal, exact, asobs-rpgw, asobs-random, k-greedy, k-astar, k-max or a-kg",
            {"default": "auto"},
        ),
        ("method_options", "settings", "a method's own setting, such as coin=0.3"),
        ("treewidth", "whole", "a bound that keeps exact inference fast"),
        ("start", "graph", "a network to improve on"),
        ("seed", "whole", "of the search", {"default": 0, "highest": 2**64 - 1}),
        ("chains", "whole", "how much search; threads are only how fast", {"lowest": 1}),
    ),
    **_stage(
        Stage.PARAMETERS,
        ("prior", "prior", "added to every count, or auto; by default the goal's, or 1"),
        (
            "likelihood",
            "choice",
            "what the parameters maximise; by default the goal's, or joint",
            _choice(None, "joint", "conditional"),
        ),
    ),
    **_stage(
        Stage.TIME,
        (
            "lags",
            "whole",
            "for rows in time order, how many steps back a parent may be",
            {"lowest": 1, "highest": _core.MAX_VARIABLES},
        ),
        ("time", "name", "the column of the rows' times; by default one of dates, or their order"),
        ("static", "names", "variables that are constant within a group", {"default": ()}),
        (
            "detrend",
            "switch",
            "whether to look for trends, seasons and groups' levels",
            {"default": True},
        ),
    ),
    **_stage(Stage.THREADS, ("threads", "whole", "by default, all cores", {"lowest": 1})),
}


def names_of(stages: Stage) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.stage in stages]


def within(stages: Stage, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if OPTIONS[name].stage in stages}


def checked(call: str, stages: Stage, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that are set, as plain values. Names of variables are checked later."""
    options = {}
    for name, value in given.items():
        if name not in OPTIONS:
            raise InputTypeError(f"there is no option {brief(name)}")
        if (option := OPTIONS[name]).is_set_by(value):
            if option.stage not in stages:
                raise InputError(f"{name}= does not apply to {call}")
            options[name] = CHECKS[option.kind](value, option)
    return options


def arguments(scope: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options among a function's ``locals()``, with its further ones, ``reading``."""
    return {**{name: scope[name] for name in scope if name in OPTIONS}, **scope.get("reading", {})}


def names_a_search(options: Mapping[str, Any]) -> bool:
    """Whether the options say what to maximise or how, so that no goal is needed by default."""
    is_conditional = options.get("likelihood") == "conditional"
    return is_conditional or bool(options.keys() & {"goal", "method", *NAMING_A_SCORE})


def refuse(stages: Stage, options: Mapping[str, Any], subject: str) -> None:
    for name in within(stages, options):
        raise InputError(f"{name}= does not apply to {subject}")


def from_recipe(saved: Mapping[str, Any], stages: Stage) -> dict[str, Any]:
    """Return a recipe's options for these stages. A later release may have saved others."""
    wanted = {name: saved[name] for name in names_of(stages) if name in saved}
    return checked("a recipe", stages, wanted)


def recipe(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the checked options that a network keeps: those that JSON holds, and no rows."""

    def is_plain(value: object) -> bool:
        if isinstance(value, dict | list | tuple):
            return all(map(is_plain, value.values() if isinstance(value, dict) else value))
        return (
            math.isfinite(value)
            if isinstance(value, float)
            else isinstance(value, str | int | None)
        )

    kept = {
        name: it
        for name, it in within(Stage.RECIPE, options).items()
        if OPTIONS[name].is_set_by(it)
    }
    kept.pop("start", None)
    if isinstance(flags := kept.pop("interventions", None), dict):
        flags = (
            {str(name): flags[name] for name in flags}
            if all(map(is_name, flags.values()))
            else None
        )
    kept |= {} if flags is None else {"interventions": flags}
    if isinstance(bins := kept.get("bins"), dict) and None in bins:
        del kept["bins"]  # JSON has no such key, and the network has the edges
    plain: dict[str, Any] = json.loads(json.dumps({k: v for k, v in kept.items() if is_plain(v)}))
    return plain
