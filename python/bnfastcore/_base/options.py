"""The table of options, from which checks, flags and recipes are read."""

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
# To give any of these is to name the score, so a goal then chooses none of them.
NAMING_A_SCORE = ("score", "penalty", "equivalent_sample_size")

_ROWS = (
    Option("sep", Stage.LAYOUT, "separator", "the separator of a text file; by default recognised"),
    Option(
        "encoding",
        Stage.LAYOUT,
        "text",
        "of a text file without a byte-order mark",
        default="utf-8",
    ),
    Option("header", Stage.LAYOUT, "switch", "whether the first row has the names"),
    Option("skip_rows", Stage.LAYOUT, "whole", "lines above the header", default=0),
    Option("skip_after_header", Stage.LAYOUT, "whole", "rows between the header and the data"),
    Option("sheet", Stage.LAYOUT, "sheet", "of a workbook; by default the first that shows"),
    Option(
        "skip_footer",
        Stage.CELLS,
        "whole",
        "rows of totals or notes at the end; by default recognised",
    ),
    Option(
        "decimal",
        Stage.CELLS,
        "choice",
        "the decimal mark; by default recognised",
        choices=(".", ","),
    ),
    Option(
        "day_first",
        Stage.CELLS,
        "switch",
        "whether 01/02/2024 is in February; by default recognised",
    ),
    Option(
        "missing_values",
        Stage.CELLS,
        "markers",
        "what means no value, in a column or in all; by default recognised",
    ),
    Option(
        "ignore_case",
        Stage.CELLS,
        "switch",
        "whether Yes is yes; by default, unless the labels are codes",
    ),
    Option(
        "columns", Stage.COLUMNS, "names", "the columns to keep; by default all but identifiers"
    ),
    Option("exclude", Stage.COLUMNS, "names", "the columns to leave out", default=()),
    Option("counts", Stage.COLUMNS, "name", "the column that says how often each row occurred"),
    Option("weights", Stage.COLUMNS, "name", "the column of the rows' weights, such as a survey's"),
    Option(
        "groups",
        Stage.COLUMNS,
        "name",
        "the column that says which rows belong together, such as a person's",
    ),
    Option(
        "interventions",
        Stage.EXPERIMENTS,
        "interventions",
        "the column that says what was set in each row",
    ),
    Option("states", Stage.STATES, "states", "a column's states, in order"),
    Option(
        "nominal",
        Stage.STATES,
        "names or all",
        "the columns of numbers that are only codes, or all",
    ),
    Option(
        "numeric",
        Stage.NUMBERS,
        "choice",
        "how measurements are modelled",
        default="auto",
        choices=("auto", "bins", "gaussian", "copula"),
    ),
    Option("continuous", Stage.NUMBERS, "names", "columns that are measurements"),
    Option(
        "bins",
        Stage.NUMBERS,
        "bins",
        f"for a column or for all, or none; by default {DEFAULT_BINS}",
        default="auto",
    ),
    Option(
        "binning",
        Stage.NUMBERS,
        "choice",
        "where the edges of bins go; by default at quantiles",
        choices=("quantile", "uniform", *FITTED_BINNINGS),
    ),
    Option("target", Stage.TARGET, "name", "the variable to be predicted from the others"),
    Option(
        "missing",
        Stage.MISSING,
        "rules",
        "em, state, drop or error, by column or for all; by default em, or for a score error",
        choices=("em", "state", "drop", "error"),
    ),
    Option(
        "goal",
        Stage.GOAL,
        "choice",
        "chooses what is left unset; structure, unless a score or a method is named",
        choices=("structure", "prediction"),
    ),
    Option(
        "score", Stage.SCORE, "choice", "by default the goal's, or bic", choices=tuple(_core.SCORES)
    ),
    Option(
        "equivalent_sample_size",
        Stage.SCORE,
        "real",
        "the weight of the prior of bdeu or bge; by default 1",
    ),
    Option("penalty", Stage.SCORE, "real", "a multiple of the penalty of bic, aic or flexible"),
    Option("arc_cost", Stage.SCORE, "real", "nats that each arc costs, on top of any score"),
    Option("required", Stage.CONSTRAINTS, "arcs", "an arc that must be there", default=()),
    Option("forbidden", Stage.CONSTRAINTS, "arcs", "an arc that must not be there", default=()),
    Option("tiers", Stage.CONSTRAINTS, "tiers", "groups of variables, from causes to effects"),
    Option("roots", Stage.CONSTRAINTS, "names", "variables that have no parents", default=()),
    Option(
        "max_parents", Stage.CANDIDATES, "whole", "a bound on each variable's number of parents"
    ),
    Option("time_limit", Stage.CANDIDATES, "real", "wall seconds"),
    Option(
        "effort",
        Stage.CANDIDATES,
        "real",
        "instead of a time limit, a multiple of the default work",
    ),
    Option(
        "memory_limit", Stage.CANDIDATES, "bytes", "for caches and memos", lowest=1, highest=2**62
    ),
    Option(
        "method",
        Stage.SEARCH,
        "text",
        "anneal, exact, asobs-rpgw, asobs-random, k-greedy, k-astar, k-max or a-kg",
        default="auto",
    ),
    Option("method_options", Stage.SEARCH, "settings", "a method's own setting, such as coin=0.3"),
    Option("treewidth", Stage.SEARCH, "whole", "a bound that keeps exact inference fast"),
    Option("start", Stage.SEARCH, "graph", "a network to improve on"),
    Option("seed", Stage.SEARCH, "whole", "of the search", default=0, highest=2**64 - 1),
    Option("chains", Stage.SEARCH, "whole", "how much search; threads are only how fast", lowest=1),
    Option(
        "prior",
        Stage.PARAMETERS,
        "prior",
        "added to every count, or auto; by default the goal's, or 1",
    ),
    Option(
        "likelihood",
        Stage.PARAMETERS,
        "choice",
        "what the parameters maximise; by default the goal's, or joint",
        choices=("joint", "conditional"),
    ),
    Option(
        "lags",
        Stage.TIME,
        "whole",
        "for rows in time order, how many steps back a parent may be",
        lowest=1,
        highest=_core.MAX_VARIABLES,
    ),
    Option(
        "time",
        Stage.TIME,
        "name",
        "the column of the rows' times; by default one of dates, or their order",
    ),
    Option("static", Stage.TIME, "names", "variables that are constant within a group", default=()),
    Option(
        "detrend",
        Stage.TIME,
        "switch",
        "whether to look for trends, seasons and groups' levels",
        default=True,
    ),
    Option("threads", Stage.THREADS, "whole", "by default, all cores", lowest=1),
)
OPTIONS = {option.name: option for option in _ROWS}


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
    given = within(Stage.RECIPE, options)
    kept = {name: value for name, value in given.items() if _is_kept(OPTIONS[name], value)}
    plain: dict[str, Any] = json.loads(json.dumps(kept))
    return plain


def _is_kept(option: Option, value: Any) -> bool:
    if option.kind == "interventions" and isinstance(value, dict):
        return _is_plain(value) and all(map(is_name, value.values()))  # not a flag for each row
    # The network has the edges of its bins, for which the key None would be no JSON.
    has_rest = option.kind == "bins" and isinstance(value, dict) and None in value
    return option.kind != "graph" and option.is_set_by(value) and _is_plain(value) and not has_rest


def _is_plain(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str | int | None) for key in value) and _is_plain(
            [*value.values()]
        )
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
