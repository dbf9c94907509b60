"""Where results go: to the files named, which are checked before any work, or to the terminal."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bnfastcore import _formats
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, escaped, require
from bnfastcore._network import Network
from bnfastcore._plots import picture
from bnfastcore._schema import spelled

# A summary fits on a screen, however large the network.
_MOST_FAMILIES = 40
# Ctrl-C is seen between writes.
_CHARACTERS_AT_A_TIME = 1 << 20


def checked_path(output: str, inputs: Iterable[str]) -> Path:
    path = files.as_path(output)
    for source in map(files.as_path, inputs):
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"cannot write {path}: it is an input of this command")
    files.check_writable(path)
    return path


def is_picture(path: Path) -> bool:
    return files.extension(path).removeprefix(".") in picture.FORMATS


def network_paths(
    outputs: list[str] | None, source: str, has_parameters: bool = True
) -> list[Path]:
    paths = [checked_path(output, [source]) for output in outputs or ()]
    for path in paths:
        if is_picture(path):
            require("pygraphviz", "drawing a network", "plot")
        else:
            _formats.check_path(path, has_parameters)
    return paths


def put_network(network: Network, paths: list[Path]) -> None:
    for path in sorted(paths, key=is_picture):
        if is_picture(path):
            network.plot(path)
        else:
            network.save(path)


def table_path(output: str | None, *inputs: str) -> Path | None:
    from bnfastcore._tables import writing

    path = None if output is None else checked_path(output, inputs)
    if path:
        writing.check_path(path)
    return path


def put_table(table: Any, path: Path | None) -> None:
    from bnfastcore._tables import writing

    if path:
        writing.save(table, path)
    else:
        put_text(writing.to_csv(table))


def put_text(text: str) -> None:
    """Print a file's content: exactly, unless a terminal would act on it."""
    for first in range(0, len(text), _CHARACTERS_AT_A_TIME):
        part = text[first : first + _CHARACTERS_AT_A_TIME]
        sys.stdout.write(escaped(part) if sys.stdout.isatty() else part)


def shown(value: object) -> str:
    """Return a name or label with nothing in it that a terminal would act on."""
    text = spelled(value)
    return text if text.isprintable() else repr(text)


def as_flags(choices: Mapping[str, Any]) -> str:
    """Return the flags that repeat a goal's choices; a long list is only counted."""
    flags = []
    for option, value in choices.items():
        if isinstance(value, dict):
            value = [[f"{name}={it}"] for name, it in value.items()]
        uses = value if isinstance(value, list) else [[value]]
        flag = "--" + option.replace("_", "-")
        if len(uses) > _MOST_FAMILIES:
            flags.append(f"{flag} ({len(uses):,} times; a .json file has them)")
        else:
            flags += [shlex.join([flag, *map(shown, words)]) for words in uses]
    return " ".join(flags)


def print_summary(network: Network) -> None:
    print(network._summary())
    if network._graph.known_order:
        print(f"width {network.width}, largest inference table {network.largest_table:,} entries")
    families = [(child, parents) for child, parents in network.parents.items() if parents]
    for child, parents in families[: _MOST_FAMILIES if len(families) <= _MOST_FAMILIES else 10]:
        print(f"  {shown(child)} <- {', '.join(map(shown, parents))}")
    if len(families) > _MOST_FAMILIES:
        print(f"  and {len(families) - 10:,} more with parents; -o arcs.csv lists them all")
