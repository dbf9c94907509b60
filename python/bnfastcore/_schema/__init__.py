"""Variables, labels and bins: what tables and networks share, and the engine does not see."""

from bnfastcore._schema.bins import are_bin_labels, bin_labels
from bnfastcore._schema.labels import DEFAULT_MISSING, Label, Name, as_name, spelled
from bnfastcore._schema.numerals import as_number
from bnfastcore._schema.scalars import as_shown, as_time, plain
from bnfastcore._schema.variable import Variable
from bnfastcore._schema.variables import HasSchema, Variables

__all__ = [
    "DEFAULT_MISSING",
    "HasSchema",
    "Label",
    "Name",
    "Variable",
    "Variables",
    "are_bin_labels",
    "as_name",
    "as_number",
    "as_shown",
    "as_time",
    "bin_labels",
    "plain",
    "spelled",
]
