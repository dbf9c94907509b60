"""What an option is, and the check of each kind of value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

import numpy as np

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief


class Stage(Flag):
    """The step of the work that an option is for. A call takes the options of its stages."""

    LAYOUT = auto()  # where the cells are in a file
    CELLS = auto()  # what their text means
    COLUMNS = auto()  # which columns are variables, and how much a row counts
    EXPERIMENTS = auto()
    STATES = auto()  # which columns are discrete, and their states
    NUMBERS = auto()  # how measurements are modelled
    TARGET = auto()
    MISSING = auto()
    GOAL = auto()
    SCORE = auto()
    CONSTRAINTS = auto()
    CANDIDATES = auto()  # the search for parent sets
    SEARCH = auto()  # the search among them
    PARAMETERS = auto()
    THREADS = auto()
    TIME = auto()  # how rows follow each other

    # Rows for a network, which has settled what the columns are.
    ROWS = LAYOUT | CELLS | COLUMNS | THREADS
    # Rows that are to speak for or against a network.
    OBSERVED = ROWS | EXPERIMENTS
    READ = ROWS | EXPERIMENTS | STATES | NUMBERS | TARGET
    SCORING = READ | MISSING | SCORE
    FIT = READ | MISSING | PARAMETERS
    PARENT_SETS = SCORING | CONSTRAINTS | CANDIDATES
    LEARN = PARENT_SETS | GOAL | SEARCH | PARAMETERS
    DYNAMIC = LEARN | TIME
    PAG = (PARENT_SETS | SEARCH) ^ (EXPERIMENTS | TARGET)
    # How a file was laid out is no part of a network, which holds its states and constraints.
    RECIPE = DYNAMIC ^ (LAYOUT | CELLS | STATES | CONSTRAINTS | THREADS)


@dataclass(frozen=True)
class Option:
    name: str
    stage: Stage
    # A key of `CHECKS`, and of the command line's spellings.
    kind: str
    help: str
    # Giving this, or None, is the same as not giving the option.
    default: Any = None
    choices: tuple[str, ...] = ()
    lowest: int = 0
    highest: int = checks.LARGEST_INT

    def is_set_by(self, value: object) -> bool:
        if value is None:
            return self.kind == "bins"  # where None asks for no bins
        return type(value) is not type(self.default) or value != self.default


def is_name(value: object) -> bool:
    return isinstance(value, str | tuple) or not isinstance(value, Iterable)


def _whole(value: object, option: Option) -> int:
    return checks.whole(value, option.name, option.lowest, option.highest)


def _switch(value: object, option: Option) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{option.name} must be True, False or None, not {brief(value)}")
    return bool(value)


def _separator(value: object, option: Option) -> str:
    sep = checks.text(value, option.name)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0':
        raise InputError(f"sep must be one ASCII character, not {brief(value)}")
    return sep


def _name(value: object, option: Option) -> object:
    if not is_name(value):
        raise InputTypeError(f"{option.name} must be the name of a column, not {brief(value)}")
    return value


def _names(value: object, _: Option) -> object:
    """A tuple may be one name, which only the table can tell."""
    return value if isinstance(value, tuple) else checks.one_or_many(value)


def _by_column(value: Mapping[Any, Any], item: Callable[[Any], object]) -> dict[str | None, Any]:
    """The key None stands for the columns that are not named."""
    return {None if name is None else str(name): item(entry) for name, entry in value.items()}


def _markers(value: object, _: Option) -> object:
    return _by_column(value if isinstance(value, Mapping) else {None: value}, checks.one_or_many)


def _states(value: object, option: Option) -> object:
    def labels(given: object) -> list[Any]:
        listing = checks.items(given, "the states of a column")
        return sorted(listing, key=str) if isinstance(given, set | frozenset) else listing

    return _by_column(checks.mapping(value, option.name), labels)


def _bins(value: object, option: Option) -> object:
    def count(given: object) -> int | None:
        return None if given is None else checks.whole(given, "bins", 2, _core.MAX_STATES - 1)

    if not isinstance(value, Mapping):
        if isinstance(value, Iterable):
            raise InputTypeError(
                f"bins must be a number or a mapping by column, not {brief(value)}"
            )
        return count(value)
    return _by_column(
        value,
        lambda bins: checks.items(bins, "edges") if isinstance(bins, Iterable) else count(bins),
    )


def _tiers(value: object, option: Option) -> list[Any]:
    """Accept tiers in order, or a mapping from each name to the number of its tier."""
    if isinstance(value, Set):
        raise InputTypeError("tiers must be a list, since a set has no order")
    if not hasattr(value, "keys"):
        return [_spent(tier) for tier in checks.items(value, option.name)]
    tiers: dict[float, list[Any]] = {}
    for name, number in checks.mapping(value, option.name).items():
        tiers.setdefault(checks.real(number, f"the tier of {brief(name)}"), []).append(name)
    return [tiers[number] for number in sorted(tiers)]


def _spent(value: object) -> object:
    """Options are read more than once, and an iterator can be read only once."""
    return list(value) if isinstance(value, Iterator) else value


def _prior(value: object, option: Option) -> object:
    if isinstance(value, str):
        return checks.choice(value, "prior, unless a number,", ["auto"])
    return checks.real(value, option.name)


def _rules(value: object, option: Option) -> object:
    if not isinstance(value, Mapping):
        return checks.choice(value, option.name, option.choices)
    return {str(name): checks.choice(value[name], option.name, option.choices) for name in value}


def _settings(value: object, option: Option) -> dict[str, float]:
    return {
        checks.text(name, "the name of a method's option"): checks.real(number, name)
        for name, number in checks.mapping(value, option.name).items()
    }


CHECKS: dict[str, Callable[[Any, Option], object]] = {
    "whole": _whole,
    "bytes": _whole,
    "real": lambda value, option: checks.real(value, option.name),
    "text": lambda value, option: checks.text(value, option.name),
    "choice": lambda value, option: checks.choice(value, option.name, option.choices),
    "switch": _switch,
    "separator": _separator,
    "sheet": lambda value, option: value if isinstance(value, str) else _whole(value, option),
    "name": _name,
    "names": _names,
    "names or all": lambda value, option: (
        (value or []) if isinstance(value, bool) else _names(value, option)
    ),
    "markers": _markers,
    "states": _states,
    "bins": _bins,
    "interventions": lambda value, option: (
        dict(value) if isinstance(value, Mapping) else _name(value, option)
    ),
    "arcs": lambda value, _: _spent(value),
    "graph": lambda value, _: _spent(value),
    "tiers": _tiers,
    "prior": _prior,
    "rules": _rules,
    "settings": _settings,
}
