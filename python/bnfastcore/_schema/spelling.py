"""What varies when people type one label or name, and when such a difference may mean something."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TypeVar

_Key = TypeVar("_Key")

# Answers so short that they could be codes, but whose case means nothing.
_SHORT_ANSWERS = frozenset(("y", "n", "t", "f", "m", "w", "x", "no", "ok", "ja", "si", "on"))
_GENOTYPE = r"(?:([a-z])/?\1[ /]?)+"


def normal(text: str) -> str:
    """Return text without what never matters: the form of its characters, and a final period."""
    composed = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").split())
    return composed.removesuffix(".") if re.search(r"\w\.$", composed) else composed


def folded(text: str) -> str:
    return normal(text).casefold()


def unaccented(text: str) -> str:
    """Take the accents off Latin letters. In other scripts such marks make other letters."""
    parts = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", parts))


def is_genotype(text: str) -> bool:
    return re.fullmatch(_GENOTYPE, folded(text)) is not None


def is_code(text: str) -> bool:
    """Whether its letter case may carry meaning, as in the genotype Aa or the unit mW."""
    word = folded(text)
    return is_genotype(word) or (len(word) <= 2 and word not in _SHORT_ANSWERS)


def as_heading(name: object) -> str:
    """Return what the ways to write a column's name share: "Body Mass" and "body_mass"."""
    return re.sub(r"(?<=\w)[ _.\-]+(?=\w)", " ", unaccented(folded(str(name))))


def unambiguous(texts: Mapping[_Key, str], form: Callable[[str], str]) -> dict[str, _Key]:
    """Return each text's key by its form, unless another text has that form too."""
    forms = {key: form(text) for key, text in texts.items()}
    uses = Counter(forms.values())
    return {shared: key for key, shared in forms.items() if uses[shared] == 1}
