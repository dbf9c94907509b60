"""Numbers as accounts and reports show them: (1.5), 1.5-, $1.5, 1.5% and 1.5 kg."""

from __future__ import annotations

import re
from typing import Any

import pyarrow.compute as pc

from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema import Name, numerals

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD) ?"
# A word of its own may be any unit. Without a space, 12B is a seat.
_UNIT = (
    r" [A-Za-zµμ°%€$£][A-Za-z0-9/²³]{0,6}\.?"
    r"|[%‰€$£°]|°[CF]|[mcdk]?[mgl]|mL|ms|s|h|min|lbs?|[kM]?W|[kKM]"
)
_MINUS = f"[-{numerals.MINUS}]"
_AMOUNT = (
    rf"^(?:[<>≤≥]=? ?)?(?P<before>\(?{_MINUS}?)"
    rf"(?P<currency>{_CURRENCY})? ?(?P<inside>\(?{_MINUS}?)\+?"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<after>{_MINUS}?)(?P<unit>{_UNIT})?[)+]?$"
)
# More units than this are no units.
_MOST_UNITS = 4


def limits(text: Any) -> list[str]:
    """Return the values that say only that a number is past a limit, such as <0.5 and 90+."""
    return list(text.filter(pc.match_substring_regex(text, r"^[<>≤≥]=? ?\d|\d\+$")).to_pylist())


def without_ornaments(name: Name, text: Any) -> Any:
    """Return each text as a bare number where it is an amount, and else as it is."""
    narrow = pc.utf8_normalize(text, "NFKC")  # full-width digits, and spaces that do not break
    # Accounts write a dash for nothing.
    narrow = pc.replace_substring_regex(narrow, r"^([$€£]) ?-+$", r"\1 0")
    parts = pc.extract_regex(narrow, _AMOUNT)

    def joined(*names: str) -> Any:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in names), "")

    found = pc.utf8_trim_whitespace(joined("currency", "unit")).unique().to_pylist()
    units = sorted(set(filter(None, found)))
    # One year, two years.
    kinds = {re.sub(r"(?<=\w\w)s$", "", unit.lower()) for unit in units}
    if 2 * parts.null_count > len(parts) or len(kinds) > _MOST_UNITS:
        return text
    if len(kinds) > 1:
        raise InputError(
            f"column {brief(name)} has numbers in several units, {listed(units)}; convert them to "
            "one, or name the column in nominal= if they are labels"
        )
    is_negative = pc.match_substring_regex(joined("before", "inside", "after"), ".")
    sign = pc.if_else(is_negative, "-", "")
    return pc.coalesce(pc.binary_join_element_wise(sign, joined("digits"), ""), text)
