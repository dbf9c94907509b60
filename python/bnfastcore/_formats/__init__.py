"""Networks in files. A new format is one module and one row of `_FORMATS`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bnfastcore._base import files
from bnfastcore._base.errors import Error, InputError, listed, warn
from bnfastcore._formats import arc_list, bif, dot, graphml, json_format, net, uai, xdsl, xmlbif
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Variables


@dataclass(frozen=True)
class _Format:
    write: Callable[[BayesNet], str]
    read: Callable[[Path], BayesNet] | None = None
    # Such a format holds CPTs and nothing else.
    needs_parameters: bool = True


def _from_text(read: Callable[[str], BayesNet]) -> Callable[[Path], BayesNet]:
    return lambda path: read(files.read_text(path))


def _from_mostly_text(read: Callable[[str], BayesNet]) -> Callable[[Path], BayesNet]:
    """For formats with comments and captions, whose bytes do not matter. `Draft` checks names."""

    def load(path: Path) -> BayesNet:
        text = files.read_bytes(path).decode("utf-8-sig", "surrogateescape")
        if "\0" in text[:4]:  # UTF-16
            raise InputError("line 1: the text is not UTF-8")
        return read(text)

    return load


def _from_bytes(read: Callable[[bytes], BayesNet]) -> Callable[[Path], BayesNet]:
    """For XML, which names its own encoding."""
    return lambda path: read(files.read_bytes(path))


_FORMATS = {
    ".json": _Format(json_format.write, _from_text(json_format.read), needs_parameters=False),
    ".bif": _Format(bif.write, _from_mostly_text(bif.read)),
    **dict.fromkeys(
        (".xmlbif", ".bifxml", ".xml"), _Format(xmlbif.write, _from_bytes(xmlbif.read))
    ),
    ".net": _Format(net.write, _from_mostly_text(net.read)),
    ".xdsl": _Format(xdsl.write, _from_bytes(xdsl.read)),
    ".uai": _Format(uai.write, _from_mostly_text(uai.read)),
    ".csv": _Format(arc_list.write, _from_text(arc_list.read), needs_parameters=False),
    **dict.fromkeys((".dot", ".gv"), _Format(dot.write, needs_parameters=False)),
    ".graphml": _Format(graphml.write, needs_parameters=False),
}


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
    files.check_writable(path)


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
    files.write(path, kind.write(network))
    binned = [it.name for it in network.variables if it.edges is not None]
    if binned and kind.needs_parameters:
        warn(
            f"{path} lacks the edges of the bins of {listed(binned)}, so it will take their "
            "labels but no raw numbers; a .json file keeps them"
        )


def load(path: Path) -> BayesNet:
    readers = {extension: kind.read for extension, kind in _FORMATS.items() if kind.read}
    if files.extension(path) not in readers:
        raise InputError(f"cannot read {path}: a network is read from {', '.join(readers)}")
    try:
        return readers[files.extension(path)](path)
    except Error as error:
        if str(path) in str(error):
            raise
        joint = ", " if str(error).startswith("line ") else ": "
        raise type(error)(f"{path}{joint}{error}") from None
