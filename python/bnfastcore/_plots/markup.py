"""Graphviz's HTML-like labels, in which tables of coloured cells stand for shapes."""

from __future__ import annotations

import html

from bnfastcore._formats import identifiers
from bnfastcore._schema import spelled


def text(value: object) -> str:
    """Return a name or a label so that it is shown, and not read as markup."""
    escaped = html.escape(identifiers.printable(spelled(value)), quote=False)
    return escaped.replace("\\", "\\\\").replace("\n", "<br/>") or " "


def tight(rows: str, attributes: str = "") -> str:
    """Return a table whose cells touch."""
    return f'<table border="0" cellspacing="0" cellpadding="0" {attributes}>{rows}</table>'


def block(width: int, height: int, colour: str) -> str:
    """Return a cell that is a rectangle of so many points."""
    return f'<td fixedsize="true" width="{width}" height="{height}" bgcolor="{colour}"></td>'
