"""A dynamic network as JSON: the network over its lagged columns, and what those stand for."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import msgspec

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._formats import contents, json_format
from bnfastcore._model.dynamic_net import DynamicNet
from bnfastcore._schema import Name
from bnfastcore._schema.clock import Clock

FORMAT = "bnfastcore-dynamic"
VERSION = 1
_LONGEST = 10**12


class _Baseline(msgspec.Struct, omit_defaults=True):
    first: float = 0
    last: float = 0
    levels: list[float] = []
    frequencies: list[float] = []
    cosines: list[float] = []
    sines: list[float] = []
    edges: list[float] = []
    by_group: bool = False


class _Head(msgspec.Struct):
    format: str
    version: Any


class _File(_Head):
    lags: int
    static: list[Name]
    clock: Clock | None
    last_time: int
    # One for each variable.
    baselines: list[_Baseline]
    network: msgspec.Raw


def write(dynamic: DynamicNet) -> str:
    slices, changing = dynamic.slices, set(dynamic.slices.changing)
    file = _File(
        FORMAT,
        VERSION,
        slices.lags,
        [name for index, name in enumerate(dynamic.variables.names) if index not in changing],
        dynamic.clock,
        slices.last_time,
        [msgspec.convert(own, _Baseline, from_attributes=True) for own in slices.baselines],
        msgspec.Raw(json_format.write(dynamic.net).encode()),
    )
    return msgspec.json.encode(file).decode() + "\n"


def read(text: str) -> DynamicNet:
    try:
        if (version := msgspec.json.decode(text, type=_Head).version) != VERSION:
            raise InputError(
                f"this release reads dynamic networks of version {VERSION}, not {brief(version)}"
            )
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(str(error)[:200]) from None
    net = json_format.read(bytes(file.network).decode())
    if not (0 < file.lags <= _core.MAX_VARIABLES and abs(file.last_time) <= _LONGEST):
        raise InputError("the 'lags' or the 'last_time' are out of range")
    if file.clock and not (0 < file.clock.step < math.inf):
        raise InputError("the 'step' of the clock must be above 0")
    baselines = [_core.Baseline(*msgspec.structs.astuple(own)) for own in file.baselines]
    with engine_errors(net.variables.names):
        statics = net.variables.indices(file.static)
        slices = _core.Slices(file.lags, statics, baselines, file.last_time)
        _core.DynamicModel(slices, net.get_model())  # checks that the two agree
    return DynamicNet(net, slices, file.clock)


def check_path(path: Path) -> None:
    if files.extension(path) != ".json":
        raise InputError(
            f"cannot write {path}: a dynamic network is written as .json; unroll() gives an "
            "ordinary one, for any format"
        )
    contents.check_output(path)


def save(dynamic: DynamicNet, path: Path) -> None:
    check_path(path)
    files.write(path, write(dynamic))
