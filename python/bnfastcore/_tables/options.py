"""The options of `read_table`, checked and grouped by the stage that uses them."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, InputTypeError, brief, listed
from bnfastcore._schema import (
    BINNINGS,
    DEFAULT_MISSING,
    FITTED_BINNINGS,
    NUMERIC,
    HasSchema,
    Label,
    Name,
    Variable,
    as_name,
    spelled,
)

DEFAULT_BINS = 4


@dataclass
class Layout:
    """Where the cells are in a file."""

    sep: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    skip_rows: int = 0
    skip_after_header: int = 0
    sheet: str | int | None = None
    # No option: the names of the network that the table is for, by which its header is known.
    known_names: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        if self.sep is not None and not (
            len(checks.text(self.sep, "sep")) == 1
            and self.sep.isascii()
            and self.sep not in '"\r\n\0'
        ):
            raise InputError(f"sep must be one ASCII character, not {brief(self.sep)}")
        try:
            "".encode(checks.text(self.encoding, "encoding"))
        except (LookupError, ValueError):
            raise InputError(f"there is no text encoding {brief(self.encoding)}") from None
        self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")
        if self.header is not None and not isinstance(self.header, bool):
            raise InputTypeError(f"header must be True, False or None, not {brief(self.header)}")
        self.skip_rows = checks.whole(self.skip_rows, "skip_rows")
        self.skip_after_header = checks.whole(self.skip_after_header, "skip_after_header")

    def allow_only(self, allowed: Collection[str], source: str) -> None:
        for option, default in vars(Layout()).items():
            if option not in (*allowed, "known_names") and getattr(self, option) != default:
                raise InputError(f"{option}= does not apply to {source}")


@dataclass
class Selection:
    """Which columns become variables."""

    columns: Any = None
    exclude: Any = ()
    counts: Name | None = None
    weights: Name | None = None
    interventions: Any = None

    def __post_init__(self) -> None:
        for option in ("counts", "weights", "interventions"):
            value = getattr(self, option)
            if not self.is_name(value) and not (
                option == "interventions" and isinstance(value, Mapping)
            ):
                raise InputTypeError(f"{option} must be the name of a column, not {brief(value)}")
        # A table may be encoded more than once, and an iterator would be spent.
        if isinstance(self.columns, Iterator):
            self.columns = list(self.columns)
        if isinstance(self.exclude, Iterator):
            self.exclude = list(self.exclude)

    @staticmethod
    def is_name(value: object) -> bool:
        return isinstance(value, str | tuple) or not isinstance(value, Iterable)

    def about_rows(self) -> list[Name]:
        """Return the columns that are no variables, since they say how the rows count."""
        flags = self.interventions
        named = flags.values() if isinstance(flags, Mapping) else [flags]
        given = (self.counts, self.weights, *named)
        return [it for it in given if it is not None and self.is_name(it)]


@dataclass
class Values:
    """How cells become states or numbers."""

    states: Any = None
    missing_values: Any = None
    ignore_case: bool = False
    bins: Any = DEFAULT_BINS
    binning: str = "quantile"
    decimal: str | None = None
    numeric: str = "bins"
    continuous: Any = None
    # For supervised bins.
    target: Name | None = None
    # No option: a regressor's target, which is a measurement whatever the rule finds.
    response: Name | None = None

    def __post_init__(self) -> None:
        checks.choice(self.numeric, "numeric", NUMERIC)
        checks.choice(self.binning, "binning", BINNINGS)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {brief(self.decimal)}")
        self.states = _by_spelling(checks.mapping(self.states, "states"))
        if isinstance(self.missing_values, Mapping):
            self.missing_values = _by_spelling(self.missing_values)
        elif self.missing_values is not None:
            self.missing_values = checks.one_or_many(self.missing_values)
        if isinstance(self.bins, Mapping):
            self.bins = _by_spelling(self.bins)
        elif self.bins is not None:
            self.bins = checks.whole(
                self.bins, "bins, unless a mapping from columns,", 2, _core.MAX_STATES - 1
            )
        if self.continuous is not None:
            names = checks.one_or_many(self.continuous)
            self.continuous = dict.fromkeys(str(as_name(name)) for name in names)
            if both := [name for name in self.continuous if not self._may_be_numbers(name)]:
                raise InputError(
                    f"continuous= names {listed(both)}, but states= or bins=None makes a state "
                    "of each value there"
                )

    @property
    def fits_bins(self) -> bool:
        return self.binning in FITTED_BINNINGS

    def _may_be_numbers(self, name: str) -> bool:
        bins, by_name = self.bins_of(name)
        return name not in self.states and not (by_name and bins is None)

    def columns_named(self) -> list[str]:
        options = (self.states, self.missing_values, self.bins, self.continuous)
        return [name for it in options if isinstance(it, dict) for name in it if name is not None]

    def declared(self, name: Name) -> list[Label] | None:
        labels = self.states.get(str(name))
        return None if labels is None else checks.items(labels, f"the states of {brief(name)}")

    def markers(self, name: Name, default: tuple[str, ...] = DEFAULT_MISSING) -> tuple[str, ...]:
        given = self.missing_values
        if isinstance(given, dict):
            given = given.get(str(name), given.get(None))
        return default if given is None else tuple(map(_marker, checks.one_or_many(given)))

    def has_markers(self, name: Name) -> bool:
        """Whether the user has said what is missing in this column."""
        given = self.missing_values
        return given is not None and (not isinstance(given, dict) or str(name) in given)

    def bins_of(self, name: Name) -> tuple[Any, bool]:
        """Return a column's bins, and whether they were asked for by name."""
        if not isinstance(self.bins, dict):
            return self.bins, False
        return self.bins.get(str(name), self.bins.get(None, DEFAULT_BINS)), str(name) in self.bins

    def names_measurement(self, name: Name) -> bool:
        return name == self.response or str(name) in (self.continuous or ())

    def leaves_to_rule(self, name: Name) -> bool:
        """Whether no option says if this column is a measurement."""
        is_declared = str(name) in self.states or self.bins_of(name)[1]
        return self.continuous is None and not is_declared

    def following(self, known: Variable) -> Values:
        """Return the options that read a column as this variable's was read, unless told how."""
        labels = set(map(spelled, known.labels))
        markers = self.markers(
            known.name, tuple(it for it in known.missing_values if it not in labels)
        )
        like = replace(
            self, missing_values=markers, ignore_case=self.ignore_case or known.ignore_case
        )
        has_default_bins = self.bins == DEFAULT_BINS
        if known.scale is None:
            is_numeric = isinstance(known.labels[0], int | float)
            return replace(like, bins=None) if is_numeric and has_default_bins else like
        if self.numeric == "bins":
            like.numeric = "copula" if known.is_copula else "gaussian"
        if self.leaves_to_rule(known.name):
            like.continuous = {str(known.name): None}
            if has_default_bins and known.scale.edges:
                like.bins = {str(known.name): known.scale.edges}
        return like


class ReferenceSchema(HasSchema):
    """Passed as ``like``, this lends a network's bins and ways of reading, but not its states."""


def _marker(value: object) -> str:
    return (spelled(value) if isinstance(value, bytes) else str(value)).strip()


def _by_spelling(by_column: Mapping[Any, Any]) -> dict[str | None, Any]:
    return {None if name is None else str(name): value for name, value in by_column.items()}
