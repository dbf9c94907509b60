"""Recognises columns that tell who a row is, or hold free text. No network keeps their values."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from bnfastcore._schema import Name, spelling

# Fewer values than this are categories, whatever they look like.
_FEWEST = 10
# Where nothing else speaks for an identifier, it takes so many.
_FEWEST_UNNAMED = 20
_MANY = 50
# A category has at least so many rows for each value; a person in a panel may have nearly as many.
_ROWS_OF_A_CATEGORY = 10

_PERSON = (
    "patient|customer|client|user|employee|student|pupil|respondent|participant|subject|person"
    "|member|passenger|player|author|owner|contact|account|household|doctor|teacher"
)
_PERSONAL = (
    rf"((first|last|full|given|family|middle|{_PERSON}) ?)?(names?|initials)"
    rf"|({_PERSON}) ?(id|no|nr|number|code)"
    r"|(sur|fore|nick|vor|nach)name|nom|prenom|nombre|apellidos?"
    r"|(.* )?(e ?mail|(tele)?phone|mobile|ssn|iban|mrn|passport|address)( (no|number|address))?"
)
_ID = r"(.* )?(id|uuid|guid|key|rowid|index|idx|no|nr|#)|id .*|(row|record|case|serial)( number)?"
# Names under which a run of whole numbers, or long ones, were measured.
_MEASURED = (
    r"(.* )?(t|time|timestamp|epoch|date|(year|month|week|day|hour|minute|second)s?|age|step|period"
    r"|dose|rank|price|amount|cost|value|total|salary|income|revenue|sales|population)( .*)?"
)
_EMAIL = r"[\w.+-]+@[\w-]+\.[A-Za-z]{2}"
# UUIDs and hashes, telephone and social security numbers, and addresses on the internet.
_HANDLE = (
    r"^([0-9a-fA-F-]{16,}|\+?\(?\d{2,4}\)?([ .-]?\d{2,5}){2,4}|(\d{1,3}\.){3}\d{1,3}|https?://.+)$"
)
_SMALLEST_LONG = 10**6


def _is_named(name: Name, pattern: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.fullmatch(pattern, spelling.as_heading(words)) is not None


def _share(text: Any, pattern: str) -> float:
    return float(pc.match_substring_regex(text, pattern).true_count / len(text))


def is_row_index(name: Name, distinct: int, observations: float, is_numeric: bool) -> bool:
    """A first column without a name holds row numbers or row names, unless its labels repeat."""
    is_unnamed = re.fullmatch(r"Unnamed: 0(\.\d+)?|\.\.\.1|level_0", str(name)) is not None
    return is_unnamed and (is_numeric or 2 * distinct > observations)


def is_personal(name: Name, distinct: int) -> bool:
    """A school has a dozen subjects, and a study has more."""
    if distinct < _FEWEST:
        return False
    return _is_named(name, _PERSONAL) or (distinct > _FEWEST_UNNAMED and _is_named(name, _PERSON))


def are_texts(name: Name, text: Any, uses: NDArray[Any]) -> bool:
    """``text`` has the distinct values, and ``uses`` the observations of each."""
    count, observations = len(text), uses.sum()
    if pc.any(pc.match_substring(text, "@")).as_py() and _share(text, _EMAIL):
        return True
    if count < _FEWEST:
        return False
    if _share(text, _HANDLE) > 0.5:
        return True
    if observations >= _ROWS_OF_A_CATEGORY * count and (uses == 1).sum() < _FEWEST:
        return False
    # Free text has a few stock answers, and then one row for each of the rest.
    single = text.filter(uses == 1)
    is_free = 2 * len(single) > count and len(single) >= _FEWEST and _share(single, r"\s") > 0.5
    if is_free or count == observations or (count >= _FEWEST_UNNAMED and 2 * count > observations):
        return True
    is_like_names = _is_named(name, _ID) or _share(text, r"\pL[ ,]+\pL") > 0.5
    fewest, rows = (_FEWEST_UNNAMED, _ROWS_OF_A_CATEGORY) if is_like_names else (_MANY, 5)
    return bool(count >= fewest and observations <= rows * count)


def are_numbers(
    name: Name, numbers: NDArray[np.float64], observations: float, by_name: bool
) -> bool:
    """``numbers`` are the distinct ones, in order, and whole. ``by_name``, only the name counts."""
    count, low, high = len(numbers), numbers[0], numbers[-1]
    if count < _FEWEST:
        return False
    if _is_named(name, _ID):
        # "No" and "index" also name counts and measurements, whose values repeat unevenly.
        is_sure = _is_named(name, r"(.* )?(id|uuid|guid)|id .*")
        return bool(count == observations or (is_sure and count > _FEWEST_UNNAMED))
    if by_name or count < _FEWEST_UNNAMED or _is_named(name, _MEASURED):
        return False
    if low >= _SMALLEST_LONG and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return bool(10 * count > 9 * observations and (numbers % 10 == 0).mean() < 0.5)
    return bool(count == observations and high - low < 2 * count)
