"""What a file holds, judged by its bytes and not by its name."""

from __future__ import annotations

import re
from pathlib import Path

from bnfastcore._base import files
from bnfastcore._base.errors import Error, InputError
from bnfastcore._formats import arc_list

_HEAD_BYTES = 2**16
_COMMENTS = r"(?:(?:#|%|//)[^\r\n]*[\r\n]\s*|/\*(?:[^*]|\*(?!/))*\*/\s*)*"
_NUMBER = r"[-+.\de]+"

# By the usual extension, what the start of such a file matches.
_SIGNATURES = {
    ".json": r'\{.*?"format"\s*:\s*"bnfastcore',
    ".xmlbif": r"(?=<).*?<bif[\s>]",
    ".xdsl": r"(?=<).*?<smile[\s>]",
    ".graphml": r"(?=<).*?<graphml[\s>]",
    ".svg": r"(?:<[?!][^>]*>\s*)*<svg[\s>]",
    ".html": r'<!doctype html>(?:<meta charset="utf-8"><svg|.*?<title>A Bayesian network)',
    ".png": r".PNG\r\n",
    ".pdf": r"%PDF-",
    ".bif": r".*?\bvariable\b[^{}]{1,999}\{[^{}]*?\btype\s+discrete\s*\[",
    ".net": rf"{_COMMENTS}(?:net|(?:class|(?:discrete\s+)?node)\s+\w+)\s*\{{",
    ".uai": rf"{_COMMENTS}BAYES\s+{_COMMENTS}\d+\s",
    ".dot": rf"{_COMMENTS}(?:strict\s+)?(?:di)?graph\b[^{{\n,]*\s*\{{",
    ".jkl": rf"{_COMMENTS}\d+ *[\r\n]+{_COMMENTS}\S+ \d+ *[\r\n]+{_NUMBER} \d+\s",
    ".csv": r'(?:"?"?[,;])?"?(?:parent"?[,;] *"?child|from"?[,;] *"?to|source"?[,;] *"?target)\b',
}
# Records or columns in JSON, a repeated element in XML or HTML, or several lines of any text.
_TABLE = re.compile(
    r"[\[{].*?(?:[\[{]|\d\s*,)|(?=<).*?<([\w:]+)[\s>/].*?<\1[\s>/]|[^\r\n]+[\r\n]\s*\S",
    re.S,
)


def format_of(content: bytes) -> str | None:
    """Return the usual extension of the network, picture or parent sets that these bytes begin."""
    text = _text(content)
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, text, re.I | re.S))
    return next(matches, None)


def json_kind(path: Path) -> str | None:
    """Return the "format" that a .json file names first."""
    if files.extension(path) != ".json" or not path.is_file():
        return None
    named = re.search(r'"format"\s*:\s*"([\w-]+)"', _text(files.read_head(path, _HEAD_BYTES)))
    return named[1] if named else None


def check_output(path: Path) -> None:
    """Refuse a path that cannot be written, or whose file may be a table of data."""
    files.check_writable(path)
    if path.is_file() and _may_be_table(path):
        raise InputError(
            f"cannot write {path}: it seems to hold a table of data, which would be lost; "
            "choose another name, or delete the file first"
        )


def _text(content: bytes) -> str:
    return content[:_HEAD_BYTES].decode("utf-8-sig", "replace").lstrip()


def _may_be_table(path: Path) -> bool:
    """Workbooks, archives and other binary files are all taken for tables."""
    head = files.read_head(path, _HEAD_BYTES)
    kind = format_of(head)
    if kind == ".csv":
        return not _holds_only_arcs(path)
    return kind is None and (b"\0" in head or _TABLE.match(_text(head)) is not None)


def _holds_only_arcs(path: Path) -> bool:
    """Data too can begin with the columns parent and child, or from and to."""
    try:
        return arc_list.is_plain(files.read_text(path))
    except Error:
        return False
