"""Labels that are one label, typed in several ways."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from bnfastcore._base.errors import InputError, brief, listed
from bnfastcore._schema import Name, spelling


def _groups(labels: Iterable[str], form: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[form(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def merged(name: Name, uses: Mapping[str, float], ignore_case: bool | None) -> dict[str, str]:
    """Return the commonest spelling of each label that has a commoner one."""
    if ignore_case is False:
        return {}

    def loosest(label: str) -> str:
        return spelling.unaccented(spelling.folded(label))

    groups = _groups(uses, loosest)
    if ignore_case is None:
        groups = [part for group in groups for part in _surely_one(name, group, uses)]
    # Y beside n would be odd, so the commonest letter case among them all comes first.
    cases: dict[object, float] = defaultdict(float)
    for label in chain.from_iterable(groups):
        cases[_case(label)] += uses[label]
    commonest = (
        (max(sorted(group), key=lambda label: (cases[_case(label)], uses[label])), group)
        for group in groups
    )
    return {label: best for best, group in commonest for label in group if label != best}


def _case(label: str) -> tuple[bool, bool]:
    return label[:1].isupper(), label[1:2].isupper()


def _surely_one(name: Name, group: list[str], labels: Iterable[str]) -> list[list[str]]:
    """Part the spellings that differ in meaning, and refuse those that may."""
    if len(set(map(spelling.normal, group))) == 1 or spelling.is_genotype(group[0]):
        return _groups(group, spelling.normal)
    # Two letters among words are a word too.
    is_word = len(spelling.folded(group[0])) > 1 and any(len(label) > 3 for label in labels)
    has_accents = len(set(map(spelling.folded, group))) > 1
    if has_accents or (spelling.is_code(group[0]) and not is_word):
        raise InputError(
            f"column {brief(name)} has {listed(sorted(group))}, which differ only in "
            f"{'accents' if has_accents else 'letter case'}; pass ignore_case=True if they are one "
            "state, or ignore_case=False if not"
        )
    return [group]
