"""Where results go: to the files named, which are checked before any work, or to the terminal."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bnfastcore import _formats
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, escaped, require
from bnfastcore._cli.flags import flag_of
from bnfastcore._network import Network
from bnfastcore._plots import picture
from bnfastcore._schema import spelled

# A summary fits on a screen, however large the network.
_MOST_FAMILIES = 40
# Ctrl-C is seen between writes.
_CHARACTERS_AT_A_TIME = 1 << 20


def checked_paths(outputs: Iterable[str], inputs: Iterable[str]) -> list[Path]:
    """No output may replace an input, or another output."""
    sources, paths = list(map(files.as_path, inputs)), list[Path]()
    for path in map(files.as_path, outputs):
        if any(_are_one(path, source) for source in sources):
            raise InputError(f"cannot write {path}: it is an input of this command")
        if any(_are_one(path, other) for other in paths):
            raise InputError(f"cannot write {path} twice: each output needs a file of its own")
        files.check_writable(path)
        paths.append(path)
    return paths


def _are_one(path: Path, other: Path) -> bool:
    exist = path.exists() and other.exists()
    return path.samefile(other) if exist else path.resolve() == other.resolve()


def is_picture(path: Path) -> bool:
    return files.extension(path).removeprefix(".") in picture.FORMATS


def network_paths(
    outputs: list[str] | None, source: str, has_parameters: bool = True
) -> list[Path]:
    paths = checked_paths(outputs or (), [source])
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

    path = None if output is None else checked_paths([output], inputs)[0]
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
        uses = list(_uses(option, value))
        if len(uses) > _MOST_FAMILIES:
            flags.append(f"{uses[0][0]} ({len(uses):,} times; a .json file has them)")
        else:
            flags += [shlex.join(map(shown, words)) for words in uses]
    return " ".join(flags)


def _uses(option: str, value: object) -> Iterator[list[Any]]:
    flag = flag_of(option)
    if isinstance(value, dict):  # bins, by column
        for name, bins in value.items():
            if isinstance(bins, list):
                yield ["--edges", f"{name}={','.join(map(str, bins))}"]
            else:
                yield [flag, f"{name}={bins}"]
    elif isinstance(value, list):
        yield from ([flag, item] if isinstance(item, str) else [flag, *item] for item in value)
    else:
        yield [flag, "none" if value is None else value]


def print_summary(network: Network) -> None:
    print(network._summary())
    if network._graph.known_order:
        print(f"width {network.width}, largest inference table {network.largest_table:,} entries")
    families = [(child, parents) for child, parents in network.parents.items() if parents]
    for child, parents in families[: _MOST_FAMILIES if len(families) <= _MOST_FAMILIES else 10]:
        print(f"  {shown(child)} <- {', '.join(map(shown, parents))}")
    if len(families) > _MOST_FAMILIES:
        print(f"  and {len(families) - 10:,} more with parents; -o arcs.csv lists them all")
