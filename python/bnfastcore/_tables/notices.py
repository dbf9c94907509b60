"""What the user hears about a table's columns: one notice for each kind of thing."""

from __future__ import annotations

from bnfastcore._base.errors import InputError, brief, listed, warn
from bnfastcore._tables.encode import Encoded

MESSAGES = {
    "binned": "put the numbers of {columns} into bins; bins= and binning= change that, "
    "and numeric='gaussian' or numeric='copula' keeps them continuous",
    "identifier": "nearly every row has its own value of {columns}, as with an ID or free text; "
    "exclude= leaves such a column out",
    "left out": "left out {columns}: nearly every row has its own value, past the limit on states; "
    "exclude= does so without this notice",
    "unnamed": "the column {columns} has no name and may be a row index; exclude= leaves it out",
    "many states": "each number in {columns} is a state, and there are many for so few rows; "
    "if these are measurements, give each a number of bins in bins=, or pass numeric='gaussian'",
    "cases": "labels that differ only in letter case, Unicode form or a final period, such as "
    "{example}, are distinct states in {columns}; ignore_case=True merges them",
    "markers": "took labels such as {example} as states in {columns}; if they mean no value, "
    "name them in missing_values=",
    "numeric markers": "took numbers such as {example} as measured in {columns}; if they mean no "
    "value, name them in missing_values=",
    "total": "one of the last rows has {example} in {columns}; if that row is a total and not "
    "data, remove it",
    "dotted": "read labels such as {example} as one number in {columns}; states= keeps them apart",
    "nanoseconds": "times within one microsecond are one state in {columns}",
    "own name": "{columns}: the column's name is also one of its values; is the header repeated, "
    "or missing (header=False)?",
}


def announce(columns: list[Encoded], has_lists: bool) -> None:
    refuse_ambiguous_numbers(columns)
    if has_lists and (names := [it.variable.name for it in columns if it.cells.mark == ","]):
        _warn(
            f"read the commas in {listed(names)} as decimal marks; if they separate a list, "
            "pass decimal='.'"
        )
    if marked := [it for it in columns if it.cells.markers_found]:
        markers = sorted({marker for it in marked for marker in it.cells.markers_found})
        names = [it.variable.name for it in marked]
        _warn(f"read {listed(markers)} as missing in {listed(names)}; missing_values= changes that")
    for kind, message in MESSAGES.items():
        if found := [it for it in columns if kind in it.remarks]:
            example = found[0].remarks[kind]
            _warn(
                message.format(
                    columns=listed((it.variable.name for it in found), 20),
                    example=listed(example) if isinstance(example, list) else "",
                )
            )


def announce_survey_weights(column: object, observations: int) -> None:
    _warn(
        f"the counts in {brief(column)} look like survey weights. As counts they claim "
        f"{observations:,} observations, which makes chance look like dependence; if each row is "
        "one respondent, name the column in weights="
    )


def _warn(message: str) -> None:
    warn(message, see="read_table")


def refuse_ambiguous_numbers(columns: list[Encoded]) -> None:
    """1,234 and 1.234 are read with a decimal point, so there must be no reason to doubt it."""
    marks = {it.cells.mark for it in columns} - {None}
    for it in columns:
        value = it.cells.ambiguous
        if value and ("," in marks or ("," in value and "." not in marks)):
            raise InputError(
                f"column {brief(it.variable.name)} has {brief(value)}, "
                "which could have a decimal mark or a thousands separator; "
                "pass decimal='.' or decimal=','"
            )
