"""Checks on the types of arguments. Ranges that the engine checks are left to it."""

from __future__ import annotations

import dataclasses
import numbers
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from typing import Any

from bnfastcore._base.errors import InputError, InputTypeError, brief

LARGEST_INT = 2**31 - 1


def whole(value: object, name: str, lowest: int = 0, highest: int = LARGEST_INT) -> int:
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
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputTypeError(f"{name} must be a number, not {brief(value)}")
    try:
        return float(value)
    except (OverflowError, ValueError):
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


def mapping(value: Any, name: str) -> Mapping[Any, Any]:
    """Accept what `dict` takes for a mapping, such as a pandas Series; None is an empty one."""
    if value is None:
        return {}
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type) or not hasattr(value, "keys"):
        raise InputTypeError(f"{name} must be a mapping, not {brief(value)}")
    found = dict(value.items() if hasattr(value, "items") else value)
    if len(found) < len(list(value.keys())):
        raise InputError(f"{name} has a name twice")
    return found


def row(value: Any, name: str) -> Mapping[Any, Any]:
    """Accept a mapping, a named tuple, a dataclass, a NumPy record, or a table of one row."""
    if isinstance(value, Mapping | type):
        return mapping(value, name)
    if hasattr(value, "_asdict"):
        return mapping(value._asdict(), name)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    shape = getattr(value, "shape", None)
    if shape == () and (names := getattr(getattr(value, "dtype", None), "names", None)):
        return {key: value[key] for key in names}
    if isinstance(shape, tuple) and len(shape) == 2 and hasattr(value, "columns"):
        if shape[0] != 1:
            raise InputError(f"{name} must be one row, not {shape[0]:,}; predict takes many")
        names = value.column_names if hasattr(value, "column_names") else value.columns
        return {key: next(iter(value[key])) for key in names}
    return mapping(value, name)


def seed(value: object) -> int:
    return whole(value, "seed", 0, 2**64 - 1)


def threads(value: object) -> int | None:
    return None if value is None else whole(value, "threads", 1)
