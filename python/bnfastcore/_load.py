"""Opens a saved thing as what it is."""

from __future__ import annotations

from typing import Any

from bnfastcore._base import files
from bnfastcore._base.errors import Error
from bnfastcore._dynamic import DynamicNetwork
from bnfastcore._pag import load_with_pags


def load(path: files.PathLike) -> Any:
    """Read a network from .json, .bif, .xmlbif, .net, .xdsl, .uai or a .csv arc list, also .gz.

    It is a `Network`, or a `DynamicNetwork` or a `Pag` if that is what was saved.
    """
    from bnfastcore._formats import contents, dynamic_format

    source = files.as_path(path)
    if contents.json_kind(source) != dynamic_format.FORMAT:
        return load_with_pags(source)
    text = files.read_text(source)
    try:
        return DynamicNetwork(dynamic_format.read(text))
    except Error as error:
        raise type(error)(f"{source}: {error}") from None
