"""CSV text that a spreadsheet shows as it is."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace

from bnfastcore._schema import as_number


def _is_formula(text: str) -> bool:
    return re.match(r"'*\s*[=+\-@].", text, re.S) is not None and as_number(text) is None


def cell(value: object) -> str:
    """Spell a value, with an apostrophe before text that a spreadsheet would run."""
    if isinstance(value, str):
        return f"'{value}" if _is_formula(value) else value
    return "" if value is None else str(value)


def unguarded(text: str) -> str:
    """Undo `cell`."""
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def text(rows: Iterable[Iterable[str]], sep: str = ",") -> str:
    lines: list[str] = []
    # Python quotes only the characters of its line ending, so it must be given both.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=sep, lineterminator="\r\n")
    writer.writerows(rows)
    return "".join(line[:-2] + "\n" for line in lines)
