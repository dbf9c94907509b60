"""What the user hears about a table's columns, and the doubts that only other columns settle."""

from __future__ import annotations

from collections.abc import Mapping

from bnfastcore._base.errors import InputError, brief, listed, warn
from bnfastcore._schema import Name, Variables
from bnfastcore._tables.column import Remarks
from bnfastcore._tables.options import Numbers
from bnfastcore._tables.raw import RawTable

MESSAGES = {
    "identifier": "left out {columns}, as identifiers, free text or labels that seldom repeat; "
    "exclude= does so without this notice, and a column named in nominal= or continuous= stays",
    "empty": "left out {columns}, in which there are no values",
    "merged": "took labels that differ only in how they are typed, such as {examples}, as one "
    "state in {columns}; ignore_case=False keeps them apart",
    "limit": "read values such as {examples} as the limits that they name, in {columns}",
    "tick box": "read {columns} as tick boxes: an empty cell is the state None, and is not missing",
    "unseen": "took labels that the network never saw, such as {examples}, as missing in {columns}",
}


def announce(remarks: Mapping[Name, Remarks], table: RawTable) -> None:
    _refuse_doubtful_na(remarks)
    if _has_lists(table) and (names := [name for name in remarks if remarks[name].mark == ","]):
        warn(f"read the commas in {listed(names)} as decimal marks; decimal= changes that")
    if marked := {name: remark.markers for name, remark in remarks.items() if remark.markers}:
        markers = sorted({marker for found in marked.values() for marker in found})
        warn(f"read {listed(markers)} as missing in {listed(marked)}; missing_values= changes that")
    announce_done(remarks)


def announce_done(remarks: Mapping[Name, Remarks]) -> None:
    for kind, message in MESSAGES.items():
        if found := {
            name: remark.done[kind] for name, remark in remarks.items() if kind in remark.done
        }:
            examples = listed(next(iter(found.values())), 3)
            warn(message.format(columns=listed(found, 20), examples=examples))


def announce_bins(variables: Variables, numbers: Numbers) -> None:
    binned = (variable.name for variable in variables if variable.edges is not None)
    if not numbers.fits_bins and (names := [name for name in binned if not numbers.names(name)]):
        warn(f"put the numbers of {listed(names, 20)} into bins; bins= and binning= change that")


def _has_lists(table: RawTable) -> bool:
    """Whether "1,2" may as well be two answers in one cell."""
    return table.is_text and table.sep in (",", None)


def _refuse_doubtful_na(remarks: Mapping[Name, Remarks]) -> None:
    """Where NA stands for no value in other columns, it does so here."""
    doubtful = [name for name, remark in remarks.items() if remark.has_doubtful_na]
    if doubtful and sum("NA" in remark.markers for remark in remarks.values()) == len(doubtful):
        raise InputError(
            f"column {brief(doubtful[0])} has 'NA' among codes of two letters; name it in "
            "missing_values= if it means no value, or give this column an empty list there if it "
            "is a code"
        )


def decimal_mark(remarks: Mapping[Name, Remarks], table: RawTable) -> str:
    """Return the mark by which to read values such as 1,234 and 1.234, or refuse them."""
    marks = {remark.mark for remark in remarks.values()} - {None}
    if marks == {"."} or (marks == {","} and not _has_lists(table)):
        return str(marks.pop())
    for name, remark in remarks.items():
        if remark.ambiguous and (
            marks or "," in remark.ambiguous or table.sep == ";" or remark.seems_grouped
        ):
            raise InputError(
                f"column {brief(name)} has {brief(remark.ambiguous)}, which could have a decimal "
                "mark or a thousands separator; pass decimal='.' or decimal=','"
            )
    return "."
