"""Networks in files. A new format is one module and one row of `_FORMATS`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bnfastcore._base import files
from bnfastcore._base.errors import Error, InputError, listed, warn
from bnfastcore._formats import (
    arc_list,
    bif,
    contents,
    dot,
    graphml,
    in_place,
    json_format,
    net,
    uai,
    xdsl,
    xmlbif,
)
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Variables


@dataclass(frozen=True)
class _Format:
    write: Callable[[BayesNet], str]
    read: Callable[[bytes], BayesNet] | None = None
    # Such a format holds CPTs and nothing else.
    needs_parameters: bool = True


def _from_text(read: Callable[[str], BayesNet]) -> Callable[[bytes], BayesNet]:
    return lambda content: read(files.decoded(content))


def _from_mostly_text(read: Callable[[str], BayesNet]) -> Callable[[bytes], BayesNet]:
    """For formats with comments and captions, whose bytes do not matter. `Draft` checks names."""

    def load(content: bytes) -> BayesNet:
        if b"\0" in content[:6]:  # UTF-16
            raise InputError("line 1: the text is not UTF-8")
        return read(content.decode("utf-8-sig", "surrogateescape"))

    return load


_FORMATS = {
    ".json": _Format(json_format.write, _from_text(json_format.read), needs_parameters=False),
    ".bif": _Format(bif.write, _from_mostly_text(bif.read)),
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), _Format(xmlbif.write, xmlbif.read)),
    ".net": _Format(net.write, _from_mostly_text(net.read)),
    ".xdsl": _Format(xdsl.write, xdsl.read),
    ".uai": _Format(uai.write, _from_mostly_text(uai.read)),
    ".csv": _Format(arc_list.write, _from_text(arc_list.read), needs_parameters=False),
    **dict.fromkeys((".dot", ".gv"), _Format(dot.write, needs_parameters=False)),
    ".graphml": _Format(graphml.write, needs_parameters=False),
}
_READERS = {extension: kind.read for extension, kind in _FORMATS.items() if kind.read}


def check_path(path: Path, has_parameters: bool = True) -> None:
    """Refuse a path that `save` would refuse."""
    kind = _FORMATS.get(files.extension(path))
    if kind is None:
        raise InputError(f"cannot write {path}: a network is written as {', '.join(_FORMATS)}")
    if kind.needs_parameters and not has_parameters:
        raise InputError(
            f"cannot write {path}: that format needs parameters; bn.fit, or the command fit, "
            "adds them"
        )
    contents.check_output(path)


def check_variables(path: Path, variables: Variables) -> None:
    """Refuse a checked path whose format cannot hold these variables."""
    if variables.continuous and holds_only_cpts(path):
        raise InputError(
            f"cannot write {path}: that format has no continuous variables, such as "
            f"{listed(variables.continuous, 3)}; a .json file has, or numeric='bins' avoids them"
        )


def holds_only_cpts(path: Path) -> bool:
    return _FORMATS[files.extension(path)].needs_parameters


def save(network: BayesNet, path: Path) -> None:
    check_path(path, network.has_model)
    check_variables(path, network.variables)
    kind = _FORMATS[files.extension(path)]
    for child in range(len(network.variables)) if kind.needs_parameters else ():
        network.table(child)  # it refuses a regression that has no CPT
    text = kind.write(network)
    if not _stays(path, network, text):
        files.write(path, text)
    binned = [variable.name for variable in network.variables if variable.edges is not None]
    if binned and kind.needs_parameters:
        warn(
            f"{path} lacks the edges of the bins of {listed(binned)}, so it will take their "
            "labels but no raw numbers; a .json file keeps them"
        )


def load(path: Path) -> BayesNet:
    if files.extension(path) not in _READERS:
        raise InputError(f"cannot read {path}: a network is read from {', '.join(_READERS)}")
    content = files.read_bytes(path)
    try:
        return _read(content, files.extension(path))
    except Error as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise type(error)(f"{path}{joint}{error}") from None


def _read(content: bytes, extension: str) -> BayesNet:
    """A file that is not what its extension says is read as what it is."""
    try:
        return _READERS[extension](content)
    except Error:
        found = contents.format_of(content)
        if found is None or _READERS.get(found) is _READERS[extension]:
            raise
    if found not in _READERS:
        raise InputError(f"its content is that of a {found} file, from which no network is read")
    return _READERS[found](content)


def _stays(path: Path, network: BayesNet, text: str) -> bool:
    """Say whether another program's file stays as it is. Refuse to lose a part of it."""
    if not (holds_only_cpts(path) and path.is_file()):
        return False
    content = files.read_bytes(path)
    try:
        old = _read(content, files.extension(path))
    except Error:
        return False
    write = _FORMATS[files.extension(path)].write
    return old.has_model and in_place.stays(path, network, text, old, content, write)
