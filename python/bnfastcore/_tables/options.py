"""The options of reading, checked already, in groups for the steps that use them."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief
from bnfastcore._base.option import is_name
from bnfastcore._base.options import DEFAULT_BINS, FITTED_BINNINGS
from bnfastcore._schema import Label, Name, spelled

_Group = TypeVar("_Group", "Layout", "Selection", "Values", "Numbers")


def group(kind: type[_Group], options: Mapping[str, Any]) -> _Group:
    return kind(
        **{option.name: options[option.name] for option in fields(kind) if option.name in options}
    )


@dataclass
class Layout:
    """Where the cells are in a file."""

    sep: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    skip_rows: int = 0
    skip_after_header: int | None = None
    sheet: str | int | None = None
    threads: int | None = None
    # No option: the names of the network that the table is for, by which its header is known.
    known_names: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"there is no text encoding {brief(self.encoding)}") from None
        self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")

    def allows_all_threads(self) -> bool:
        """Arrow has one pool of threads for the whole process, which a call takes or leaves."""
        return _core.thread_count(self.threads) >= max(2, _core.thread_count(None))

    def allow_only(self, allowed: Collection[str], source: str) -> None:
        for option, default in vars(Layout()).items():
            is_allowed = option in (*allowed, "threads", "known_names")
            if not is_allowed and getattr(self, option) != default:
                raise InputError(f"{option}= does not apply to {source}")


@dataclass(frozen=True)
class Selection:
    """Which columns become variables."""

    columns: Any = None
    exclude: Any = ()
    counts: Name | None = None
    weights: Name | None = None
    interventions: Any = None
    groups: Name | None = None

    @property
    def has_groups(self) -> bool:
        """False says that the rows are independent, and is not the column named 0."""
        return self.groups is not None and self.groups is not False

    def about_rows(self) -> list[Name]:
        """Return the columns that are no variables, since they say how the rows count."""
        flags = self.interventions
        named = flags.values() if isinstance(flags, Mapping) else [flags]
        given = (self.counts, self.weights, self.groups if self.has_groups else None, *named)
        return [name for name in given if name is not None and is_name(name)]


@dataclass(frozen=True)
class Values:
    """What cells mean. Mappings are by the spelling of a column's name."""

    decimal: str | None = None
    day_first: bool | None = None
    ignore_case: bool | None = None
    missing_values: Mapping[str | None, list[Label]] = field(default_factory=dict)
    states: Mapping[str | None, list[Label]] = field(default_factory=dict)

    def markers(self, name: Name) -> tuple[str, ...] | None:
        """Return what the user says is missing in this column, or None to recognise it."""
        given = self.missing_values.get(str(name), self.missing_values.get(None))
        return None if given is None else tuple(spelled(marker).strip() for marker in given)


@dataclass(frozen=True)
class Numbers:
    """How measurements are modelled."""

    numeric: str = "auto"
    # The spellings of names.
    continuous: Collection[str] | None = None
    bins: Any = "auto"
    binning: str | None = None
    # For supervised bins.
    target: Name | None = None

    @property
    def fits_bins(self) -> bool:
        return self.binning in FITTED_BINNINGS

    @property
    def bins_by_name(self) -> Mapping[str | None, Any]:
        """The key None is for the columns that are not named."""
        if isinstance(self.bins, Mapping):
            return self.bins
        return {} if self.bins == "auto" else {None: self.bins}

    def bins_of(self, name: Name) -> Any:
        given = self.bins_by_name
        return given.get(str(name), given.get(None, DEFAULT_BINS))

    @property
    def model(self) -> str:
        """``numeric``, where "auto" is "bins" if ``bins`` or ``binning`` is for all columns."""
        asks_for_bins = None in self.bins_by_name or (self.binning and not self.bins_by_name)
        is_binned = self.numeric == "auto" and self.continuous is None and asks_for_bins
        return "bins" if is_binned else self.numeric

    def names(self, name: Name) -> bool:
        """Whether an option says that this column is a measurement."""
        has_bins = self.bins_by_name.get(str(name)) is not None
        return has_bins or str(name) in (self.continuous or ())

    def is_continuous(self, name: Name) -> bool:
        """Whether this measurement stays one, or else is binned."""
        if self.model == "bins":
            return False
        if str(name) in (self.continuous or ()):
            return True
        is_listed = self.continuous is not None and self.numeric != "auto"
        has_bins = {str(name), *[None] * (self.numeric == "auto")} & self.bins_by_name.keys()
        return not is_listed and not has_bins
