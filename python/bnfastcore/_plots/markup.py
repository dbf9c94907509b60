"""Graphviz's HTML-like labels, in which tables of coloured cells stand for shapes."""

from __future__ import annotations

import base64
import html

from bnfastcore._formats import identifiers
from bnfastcore._schema import spelled

# Of one name, label or line of a legend. Graphviz fails on a much longer one.
_MOST_CHARACTERS = 200


def shortened(words: str) -> str:
    """Return what a picture shows of a text: all of it, or its two ends."""
    half = _MOST_CHARACTERS // 2
    shown = words if len(words) <= _MOST_CHARACTERS else f"{words[:half]}\u2026{words[-half:]}"
    return identifiers.printable(shown)


def text(value: object) -> str:
    """Return a name or a label so that it is shown, and not read as markup."""
    escaped = html.escape(shortened(spelled(value)), quote=False)
    return escaped.replace("\\", "\\\\").replace("\n", "<br/>") or " "


def image(png: bytes, width: int, height: int) -> str:
    """Return a cell of so many points that shows an image."""
    address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    size = f'fixedsize="true" width="{width}" height="{height}"'
    return f'<td {size}><img src="{address}" scale="both"/></td>'


def tight(rows: str, attributes: str = "") -> str:
    """Return a table whose cells touch."""
    return f'<table border="0" cellspacing="0" cellpadding="0" {attributes}>{rows}</table>'


def block(width: int, height: int, colour: str) -> str:
    """Return a cell that is a rectangle of so many points."""
    return f'<td fixedsize="true" width="{width}" height="{height}" bgcolor="{colour}"></td>'
