"""What a number is. Cells, headers, evidence and flags are all judged by this one grammar."""

from __future__ import annotations

import math
import numbers
import re
from decimal import Decimal

DECIMAL_MARKS = (".", ",")
MINUS = "\u2212"

# The patterns mean the same to Python's `re` and to Arrow, which matches whole columns.
_SIGN = rf"[+\-{MINUS}]?"
_SPACERS = " \u00a0\u202f'"

# In a column these numerals are labels: 007 is a code, and a float keeps only 15 digits apart.
CODE = rf"^{_SIGN}(0[0-9]|[0-9]{{16}})"
# Numbers as programs write them, which are no codes and need no cleaning before they are parsed.
PLAIN = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$"


def pattern(decimal: str | None) -> str:
    """Match a number. Its digits may be grouped only where the decimal mark is known."""
    mark, digits = decimal or ".", "[0-9]+"
    if decimal:
        other = "," if decimal == "." else "."
        digits += f"|[1-9][0-9]{{0,2}}([{other}{_SPACERS}][0-9]{{3}}){{1,4}}"
    finite = f"(({digits})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]{{1,3}})?"
    return f"^{_SIGN}({finite}|[iI]nf)$"


def ornaments(decimal: str | None) -> str:
    """Match what a number is rid of before it is parsed: its grouping, and a plus sign."""
    return rf"[^0-9eEiInf+\-{MINUS}{decimal or '.'}]|^\+"


_PATTERNS = {decimal: pattern(decimal) for decimal in (None, *DECIMAL_MARKS)}


def as_number(value: object, decimal: str | None = None) -> float | None:
    """Return the number that a value is or spells."""
    if isinstance(value, str):
        if not re.match(_PATTERNS[decimal], text := value.strip()):
            return None
        return float(re.sub(ornaments(decimal), "", text).replace(",", ".").replace(MINUS, "-"))
    try:
        number = float(value) if isinstance(value, numbers.Real | Decimal) else math.nan
    except OverflowError:
        return None
    return None if math.isnan(number) else number


def is_code(text: str) -> bool:
    return re.match(CODE, text) is not None
