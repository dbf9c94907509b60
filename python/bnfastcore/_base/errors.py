"""Exceptions and warnings, and the wording that they share."""

from __future__ import annotations

import importlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bnfastcore import _core

# What a terminal acts on, apart from tabs and new lines; the last two ranges reorder text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Error(Exception):
    """Base of every error about data or arguments. Each is also the built-in that fits."""

    def __str__(self) -> str:
        return escaped(super().__str__())


class InputError(Error, ValueError):
    pass


class InputTypeError(Error, TypeError):
    pass


class TooLargeError(Error, MemoryError):
    pass


class FileError(Error, OSError):
    pass


class NoSuchFileError(FileError, FileNotFoundError):
    pass


class MissingPackageError(Error, ImportError):
    pass


class DataWarning(UserWarning):
    """Something about the data, or what was done to it, that you should know."""

    def __str__(self) -> str:
        return escaped(super().__str__())


def warn(message: str) -> None:
    """Issue a `DataWarning` at the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("bnfastcore"):
        frame, level = frame.f_back, level + 1
    warnings.warn(DataWarning(message), stacklevel=level)


def escaped(text: str) -> str:
    """Spell out the control characters, so that a terminal shows them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def brief(value: object, longest: int = 60) -> str:
    """Return a value's repr, cut to fit a message."""
    text = repr(value)
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def listed(values: Iterable[object], most: int = 8) -> str:
    """Return the first few values, and how many more there are."""
    items = list(values)
    text = ", ".join(map(brief, items[:most]))
    return f"{text} and {len(items) - most:,} more" if len(items) > most else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def engine_errors(names: Sequence[object] = (), prefix: str = "") -> Iterator[None]:
    """Turn the engine's errors into ours, with names in place of its numbers."""
    try:
        yield
    except _core.Error as error:
        kind = TooLargeError if isinstance(error, _core.TooLargeError) else InputError
        texts, variables = error.args
        named = [
            brief(names[index]) if index < len(names) else f"variable {index}"
            for index in variables
        ]
        parts = zip([prefix, *named], texts, strict=True)
        raise kind("".join(lead + text for lead, text in parts)) from None
    except MemoryError as error:
        if isinstance(error, Error):
            raise
        raise TooLargeError(f"{prefix}out of memory") from None


def require(module: str, purpose: str, extra: str | None = None) -> Any:
    """Import an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        remedy = f"pip install 'bnfastcore[{extra}]' adds it" if extra else f"install {package}"
        raise MissingPackageError(f"{purpose} needs {package}; {remedy}") from error
