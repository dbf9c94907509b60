"""Names and labels in formats that allow only some."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import numpy as np

from bnfastcore._base.errors import brief, listed, warn
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Variable, spelled

# The name of the property that holds a note.
NOTE = "bnfastcore_labels"

# Words that some reader of BIF or NET takes for its own, wherever they stand. A note is matched
# by spelling its labels again, so saved files depend on this list, `word` and `distinct`.
_KEYWORDS = frozenset(
    [
        "boolean",
        "class",
        "continuous",
        "data",
        "decision",
        "default",
        "discrete",
        "function",
        "label",
        "net",
        "network",
        "node",
        "potential",
        "probability",
        "property",
        "states",
        "table",
        "type",
        "utility",
        "variable",
    ]
)
_SIGNS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "_plus"}


def word(text: str) -> str:
    """Return an identifier that begins with a letter, and says as much of the text as it can."""
    plain = re.sub(r"[<>]=?|\+", lambda sign: _SIGNS[sign[0]], text)
    plain = re.sub(r"(?<!\w)-(?=\d)", "minus_", plain)
    plain = unicodedata.normalize("NFKD", plain).encode("ascii", "ignore").decode()
    if not re.fullmatch(r"\w+", plain):
        plain = re.sub(r"[\W_]+", "_", plain).strip("_")
    if not plain[:1].isalpha():
        plain = f"s_{plain}" if plain else "s"
    return f"{plain}_" if plain in _KEYWORDS or plain.endswith("node") else plain


def word_or_number(text: str) -> str:
    return text if re.fullmatch(r"0|[1-9][0-9]{0,8}", text) else word(text)


def printable(text: str) -> str:
    """Return the text without what XML and Graphviz cannot hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def one_line(text: str) -> str:
    """Return the text as it survives XML readers that fold white space."""
    return " ".join(printable(text).split()) or "_"


def distinct(texts: Iterable[str], legal: Callable[[str], str], fold: bool = False) -> list[str]:
    """Make each text legal. Those that are legal already keep their spelling."""
    key: Callable[[str], str] = str.lower if fold else str
    pairs = [(text, legal(text)) for text in texts]
    result = [""] * len(pairs)
    taken: dict[str, int] = {}  # with the last number that was tried after it
    for place in sorted(range(len(pairs)), key=lambda place: pairs[place][0] != pairs[place][1]):
        stem = candidate = pairs[place][1]
        while key(candidate) in taken:
            taken[key(stem)] += 1
            candidate = f"{stem}_{taken[key(stem)]}"
        taken[key(candidate)] = 1
        result[place] = candidate
    return result


@dataclass
class Written:
    """A variable as a file has it."""

    name: str
    states: list[str]
    # The original name and labels, where they differ, in characters that any format allows.
    note: str | None
    variable: Variable
    parents: list[Written] = field(default_factory=list, repr=False)
    # The table's rows, each as its numbers' spellings.
    rows: list[list[str]] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Spelling:
    """How a format spells names and labels."""

    title: str
    name_of: Callable[[str], str]
    state_of: Callable[[str], str]
    # A pattern for what trips some reader in a legal name. An underscore is put after it.
    pitfall: str = "(?!)"

    def safe_name(self, text: str) -> str:
        return re.sub(self.pitfall, r"\g<0>_", self.name_of(text))

    def restored(
        self, variables: Sequence[Variable], notes: Sequence[str | None]
    ) -> list[Variable]:
        """Undo the changes that the notes record.

        Other programs keep a note while their user renames, copies and reorders. So an original
        comes back only where the file still has what we wrote for it.
        """
        taken = {str(variable.name) for variable in variables}
        in_lower_case = set(map(str.lower, taken))
        result = []
        for variable, note in zip(variables, notes, strict=True):
            if not (originals := _originals(note)):
                result.append(variable)
                continue
            name, *labels = originals
            # `distinct` numbers a name only if another variable has it.
            unnumbered = re.sub(r"_[0-9]+\Z", "", str(variable.name))
            stems = {variable.name, unnumbered if unnumbered.lower() in in_lower_case else None}
            if name in taken or stems.isdisjoint((self.name_of(name), self.safe_name(name))):
                name = str(variable.name)
            taken.add(name)
            original_of = dict(zip(distinct(labels, self.state_of), labels, strict=True))
            states = tuple(original_of.get(state, state) for state in variable.labels)
            are_distinct = len(set(states)) == len(states)
            result.append(Variable(name, states if are_distinct else variable.labels))
        return result


def _originals(note: str | None) -> list[str]:
    """Return the name and labels in a note, or nothing if it is not one of ours."""
    try:
        originals = json.loads(unquote(note or "[]"))
    except (ValueError, RecursionError):
        return []
    is_text = isinstance(originals, list) and all(isinstance(text, str) for text in originals)
    return originals if is_text else []


def written(network: BayesNet, spelling: Spelling) -> list[Written]:
    """Return the network's variables with legal names, and warn of what had to change."""
    model = network.get_model()
    nodes, changes = [], []
    # One reader of BIF ignores the case of names.
    fold = spelling.name_of is word
    names = distinct(map(str, network.variables.names), spelling.safe_name, fold)
    for name, variable in zip(names, network.variables, strict=True):
        before = [str(variable.name), *map(spelled, variable.labels)]
        after = [name, *distinct(before[1:], spelling.state_of)]
        changes += [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
        note = (
            None if before == after else quote(json.dumps(before, separators=(",", ":")), safe="")
        )
        nodes.append(Written(name, after[1:], note, variable))
    for child, node in enumerate(nodes):
        node.parents = [nodes[parent] for parent in network.graph.parents[child]]
        rows = model.table(child).reshape(-1, len(node.states)).tolist()
        node.rows = [list(map(decimal, row)) for row in rows]
    if changes:
        examples = ", ".join(f"{brief(old)} as {brief(new)}" for old, new in changes[:3])
        warn(
            f"{spelling.title} does not allow {len(changes):,} of the names and labels, so other "
            f"programs will see {examples}; bnfastcore reads the originals back"
        )
    return nodes


def warn_of_constants(network: BayesNet, title: str) -> None:
    if constants := [
        name for name, labels in network.variables.labels().items() if len(labels) == 1
    ]:
        warn(
            f"pyAgrum does not allow a variable with one state in {title}, so {listed(constants)} "
            "will keep it from opening this file; it opens a .bifxml file"
        )


def decimal(number: float) -> str:
    """Return a number in full precision, and without an exponent, which some readers refuse."""
    text = repr(number)
    return np.format_float_positional(number, trim="0") if "e" in text else text
