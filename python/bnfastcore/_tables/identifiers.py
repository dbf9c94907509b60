"""Recognises columns that tell who a row is, or hold free text. No network keeps their values."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._schema import Name, spelling
from bnfastcore._tables import arrays

# The fewest distinct values of an identifier: where its heading and its values both show it, where
# one of them does, where they only suggest it, and where nothing does but the number of values.
FEWEST_PLAIN, _FEWEST, _FEWEST_LIKELY, _MANY = 3, 10, 20, 50
# A category has more rows than this for each value; a person in a panel may have as many.
_ROWS_OF_A_PERSON = 10
_ROWS_OF_A_CODE = 5
# Row numbers leave out little of their range.
_DENSITY = 0.8

# Headings, as `spelling.as_heading` gives them.
_ROLE = (
    "patient|pt|customer|client|user|employee|student|pupil|respondent|participant|subject|person"
    "|passenger|player|author|doctor|physician|surgeon|nurse|teacher|manager|agent|(sales )?rep"
)
_PERSONS_ID = rf"({_ROLE}|member|account|household) ?(id|no|nr|number|code)|u?subjid|ssn|iban|mrn"
_PERSONS_NAME = (
    rf"((first|last|full|given|family|middle|{_ROLE}) ?)?(names?|initials)"
    r"|(sur|fore|nick|vor|nach)name|nom|prenom|nombre|apellidos?|(.* )?(address|passport)"
)
_THING = r"(product|item|brand|country|city|state|region|store|shop|species|drug|school|plan).*"
_ID = r"(.* )?(id|uuid|guid)|id .*|[pus]id|seqn|(order|invoice|ticket)( ?(no|nr|number|#))|invoice"
_ROW = r"(.* )?(key|rowid|no|nr|#)|(row )?(index|idx)|(row|record|case|serial|ticket)( number)?"
_CODE = r"(.* )?(zip|zipcode|postcode|plz|fips|code)"
_MEASURED = (
    r"(.* )?(t|ts|at|time|timestamp|epoch|date|created|updated|(year|month|week|day|hour|minute"
    r"|second)s?|age|step|period|dose|rank|price|amount|cost|value|total|salary|income|revenue"
    r"|sales|budget|population|gdp|weight|height)( .*)?"
)

# Values.
_EMAIL = r"[\w.+-]+@[\w-]+\.[A-Za-z]{2}"
_FULL_NAME = r"^(\p{Lu}[\pL'.-]*,? ){1,3}\p{Lu}[\pL'.-]*$"
# UUIDs and hashes, telephone and social security numbers, and addresses on the internet.
_HANDLE = (
    r"^([0-9a-fA-F-]{16,}|\+?\(?\d{2,4}\)?([ .-]?\d{2,5}){2,4}|(\d{1,3}\.){3}\d{1,3}|https?://.+)$"
)


def _is_named(name: Name, pattern: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.fullmatch(pattern, spelling.as_heading(words)) is not None


def _mostly(text: Any, pattern: str) -> bool:
    return bool(2 * pc.match_substring_regex(text, pattern).true_count > len(text))


def names_id(name: Name) -> bool:
    return _is_named(name, f"{_ID}|{_PERSONS_ID}|{_PERSONS_NAME}|{_ROLE}")


def names_codes(name: Name) -> bool:
    return _is_named(name, _CODE)


def names_measurement(name: Name) -> bool:
    return _is_named(name, _MEASURED)


def is_row_index(name: Name, distinct: int, observations: float, is_numeric: bool) -> bool:
    """A first column without a name holds row numbers or row names, unless its labels repeat."""
    is_unnamed = re.fullmatch(r"Unnamed: 0(\.\d+)?|\.\.\.1|level_0", str(name)) is not None
    return is_unnamed and (is_numeric or 2 * distinct > observations)


def _is_personal(name: Name, count: int) -> bool:
    """A heading such as "subject" names a category too, of fewer values than a study has people."""
    if count >= _FEWEST and _is_named(name, _PERSONS_ID):
        return True
    return count > _FEWEST_LIKELY and _is_named(name, _ROLE)


def are_texts(name: Name, text: Any, uses: NDArray[Any]) -> bool:
    """``text`` has the distinct values, and ``uses`` the observations of each."""
    count, observations = len(text), uses.sum()
    if (
        pc.match_substring(text, "@").true_count
        and pc.match_substring_regex(text, _EMAIL).true_count
    ):
        return True
    if count < FEWEST_PLAIN:
        return False
    if _is_named(name, rf"{_ROLE}|(.* )?name") and not _is_named(name, f"{_THING}|subject"):
        if _mostly(text, _FULL_NAME):
            return True
    elif _is_named(name, f"{_PERSONS_ID}|(.* )?(phone|mobile)( .*)?") and _mostly(text, _HANDLE):
        return True
    if count < _FEWEST:
        return False
    if _is_personal(name, count) or _is_named(name, _PERSONS_NAME) or _mostly(text, _HANDLE):
        return True
    # Free text has a few stock answers, and then one row for each of the rest.
    single = arrays.chosen(text, uses == 1)
    is_free = 2 * len(single) > count and len(single) >= _FEWEST and _mostly(single, r"\s")
    if is_free or count == observations or (count >= _FEWEST_LIKELY and 2 * count > observations):
        return True
    if count >= _FEWEST_LIKELY and (_is_named(name, _ID) or _mostly(text, r"\pL[ ,]+\pL")):
        return bool(observations <= _ROWS_OF_A_PERSON * count)
    return bool(count >= _MANY and observations <= _ROWS_OF_A_CODE * count)


def are_numbers(
    name: Name, numbers: NDArray[np.float64], observations: float, by_name: bool
) -> bool:
    """``numbers`` are the distinct ones, in order, and whole. ``by_name``, only the name counts."""
    count, low, high = len(numbers), numbers[0], numbers[-1]
    digits = len(f"{low:.0f}") if low > 0 and len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    if count < _FEWEST:
        return count >= FEWEST_PLAIN and digits > 6 and _is_named(name, _PERSONS_ID)
    if _is_personal(name, count) or (count > _FEWEST_LIKELY and _is_named(name, _ID)):
        return True
    if count == observations and _is_named(name, f"{_ID}|{_ROW}"):
        return True
    if by_name or names_measurement(name):
        return False
    # Amounts of many digits are often round, and seldom all of one length.
    if digits > 6 and (numbers % 10 == 0).mean() < 0.5:
        return digits > 8 or (count >= _MANY and observations <= _ROWS_OF_A_PERSON * count)
    if names_codes(name):
        return count >= _MANY and observations <= _ROWS_OF_A_CODE * count
    return bool(count == observations >= _FEWEST_LIKELY and count > _DENSITY * (high - low))
