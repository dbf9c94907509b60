"""Saving a network over the file that it came from, which may hold more than a network does."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from pathlib import Path

from bnfastcore._base.errors import DataWarning, InputError, listed
from bnfastcore._model.bayes_net import BayesNet

# A number, or else a word.
_TOKEN = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?!\w)|\w+", re.I)
# Words that say nothing, though we do not write them: syntax, and a nameless network's names.
_IDLE = frozenset(["unknown", "anonymousbn", "default", "table", "discrete", "encoding", "utf"])


def stays(
    path: Path,
    new: BayesNet,
    text: str,
    old: BayesNet,
    content: bytes,
    write: Callable[[BayesNet], str],
) -> bool:
    """Say whether the old file is to stay, since it has the same network and more.

    Captions, positions, comments and properties are not read, so they cannot be written again. If
    the file has any, a changed network with some of its variables is refused.
    """
    if all(new.variables.find(name) is None for name in old.variables.names):
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        rewritten = write(old)
    kept = _words(rewritten).keys() | _IDLE
    lost = [
        word for key, word in _words(content.decode(errors="replace")).items() if key not in kept
    ]
    if lost and rewritten != text:
        raise InputError(
            f"cannot write {path}: it holds captions, positions, comments or properties that would "
            f"be lost, such as {listed(lost, 3)}; choose another name, or delete the file first"
        )
    return bool(lost)


def _words(text: str) -> dict[str, str]:
    """Return the words, and the numbers that cannot be probabilities, by their lower case."""
    tokens = (token[0] for token in _TOKEN.finditer(text) if not token[1] or float(token[1]) > 1)
    return {token.lower(): token for token in tokens}
