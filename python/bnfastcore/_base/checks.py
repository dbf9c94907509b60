"""Checks on the types of arguments. Ranges that the engine checks are left to it."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from bnfastcore._base.errors import InputError, InputTypeError, brief

_LARGEST_INT = 2**31 - 1


def whole(value: object, name: str, lowest: int = 0, highest: int = _LARGEST_INT) -> int:
    """Accept a whole number, also as a float such as 1e6."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputTypeError(f"{name} must be a whole number, not {brief(value)}")
    if not lowest <= int(value) <= highest:
        bound = f"at least {lowest}" if int(value) < lowest else f"at most {highest:,}"
        raise InputError(f"{name} must be {bound}, not {brief(value)}")
    return int(value)


def real(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputTypeError(f"{name} must be a number, not {brief(value)}")
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"{name} is too large") from None


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputTypeError(f"{name} must be a string, not {brief(value)}")
    return value.encode(errors="replace").decode()


def choice(value: object, name: str, choices: Collection[str]) -> str:
    if text(value, name) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {brief(value)}")
    return str(value)


def items(value: object, name: str) -> list[Any]:
    """Accept a collection. A string is not one, though Python would iterate it."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InputTypeError(f"{name} must be a list, not {brief(value)}")
    return list(value)


def one_or_many(value: object) -> list[Any]:
    return (
        [value]
        if isinstance(value, str | bytes) or not isinstance(value, Iterable)
        else list(value)
    )


def mapping(value: object, name: str) -> Mapping[Any, Any]:
    """Accept a mapping; None is an empty one."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputTypeError(f"{name} must be a mapping, not {brief(value)}")
    return value


def seed(value: object) -> int:
    return whole(value, "seed", 0, 2**64 - 1)


def threads(value: object) -> int | None:
    return None if value is None else whole(value, "threads", 1)
