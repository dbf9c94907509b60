"""The lossless format. It is written in the newest version, and read in any."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, engine_errors
from bnfastcore._base.option import Stage
from bnfastcore._base.options import names_of
from bnfastcore._formats import json_schema as schema
from bnfastcore._formats.draft import fault
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.record import Origin, SearchRecord
from bnfastcore._model.scoring import Scoring
from bnfastcore._model.support import Support
from bnfastcore._schema import Label, Name, Variable, Variables

VERSION = 3
_CONTINUOUS = "continuous"
# The fields of a variable in the file that its scale has too, and those that `Variable` has.
_OF_SCALE = (
    *("edges", "edge_margin", "knots", "normal_scores"),
    *("lowest", "highest", "least_variance", "whole", "step", "recorded"),
)
_OF_READING = ("name", "missing_values", "ignore_case", "source_type")
_OF_STATES = ("edges", "medians", "extent", "whole", "categorical", "is_ordinal")
# The objects within the file's and its variables', by their keys.
_INNER = {
    "knowledge": schema.Knowledge,
    "support": schema.Support,
    "report": SearchRecord,
    "distribution": schema.Distribution,
}
_MICROSECOND = datetime.timedelta(microseconds=1)

# An empty list costs twenty times its text. So past this many, lists must be as long on average as
# the shortest that we write, an arc.
_MOST_SHORT_CONTAINERS = 2**20
_SHORTEST_CONTAINER = len("[0, 1], ")

_Part = TypeVar("_Part")

# By the name of a type of label: the type, what JSON holds it as, and how to get it back.
# A subclass comes before its base.
_TYPES: dict[str, tuple[type, tuple[type, ...], Callable[[Any], Label]]] = {
    "string": (str, (str,), str),
    "boolean": (bool, (bool,), bool),
    "integer": (int, (int,), int),
    "float": (float, (float, int, str), float),
    "datetime": (datetime.datetime, (str,), datetime.datetime.fromisoformat),
    "date": (datetime.date, (str,), datetime.date.fromisoformat),
    "time": (datetime.time, (str,), datetime.time.fromisoformat),
    "duration": (datetime.timedelta, (int,), lambda count: count * _MICROSECOND),
    "binary": (bytes, (str,), bytes.fromhex),
}


def write(network: BayesNet) -> str:
    graph, names, gains = network.graph, network.variables.names, network.get_gains()
    knowledge: dict[str, Any] = {
        key: network.variables.named(groups) for key, groups in vars(network.knowledge).items()
    }
    file = schema.File(
        format="bnfastcore",
        version=VERSION,
        score=network.score,
        scoring={"name": scoring.name, **scoring.settings}
        if (scoring := network.scoring)
        else None,
        recipe=dict(network.recipe),
        elimination_order=[names[index] for index in graph.known_order] or None,
        knowledge=schema.Knowledge(**knowledge) if network.knowledge else None,
        origin=None if network.origin == _implied_origin(network.report) else network.origin,
        support=_saved_support(network.get_support(), names),
        report=network.report,
        variables=[],
    )
    head = _merged(msgspec.to_builtins(file), network.unknown_fields.get(None, {}))
    del head["variables"]
    unwritten_gains, variables = iter(gains or ()), []
    for child, parents in enumerate(graph.parents):
        entry = _entry(graph.variables[child])
        entry.parents = [names[parent] for parent in parents]
        entry.gains = None if gains is None else [next(unwritten_gains) for _ in parents]
        if network.has_model:
            model = network.get_model()
            parameters = {key: array.tolist() for key, array in model.parameters(child).items()}
            entry.distribution = schema.Distribution(model.kind(child), parameters)
        fields = _merged(msgspec.to_builtins(entry), network.unknown_fields.get(child, {}))
        variables.append(f"    {_dumps(fields)}")
    # A line for each variable keeps the file easy to read and to compare.
    lines = [f"  {_dumps(key)}: {_dumps(value)}," for key, value in head.items()]
    return "\n".join(["{", *lines, '  "variables": [', ",\n".join(variables), "  ]", "}", ""])


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _entry(variable: Variable) -> schema.Variable:
    fields = _picked(variable, _OF_READING)
    if variable.scale is not None:
        plain = _picked(_core.Scale(), _OF_SCALE)
        own = _picked(variable.scale, _OF_SCALE)
        fields |= {key: value for key, value in own.items() if value != plain[key]}
        return schema.Variable(type=_CONTINUOUS, parents=[], **fields)
    first = next(iter(variable.labels), "")
    return schema.Variable(
        type=next(name for name, (kind, _, _) in _TYPES.items() if isinstance(first, kind)),
        states=list(map(_plain, variable.labels)),
        parents=[],
        **fields,
        **_picked(variable, _OF_STATES),
    )


def _picked(owner: object, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(owner, key)) is not None}


def _plain(label: Label) -> object:
    if isinstance(label, datetime.date | datetime.time):
        return label.isoformat()
    if isinstance(label, datetime.timedelta):
        return label // _MICROSECOND
    if isinstance(label, bytes):
        return label.hex()
    return str(label) if isinstance(label, float) and not math.isfinite(label) else label


def _unknown(fields: Mapping[str, Any], part: type) -> dict[str, Any]:
    """Return the fields that this part of the schema does not have, also in its inner objects."""
    known = part.__annotations__
    found = {key: value for key, value in fields.items() if key not in known}
    for key in _INNER.keys() & known.keys():
        if inner := _unknown(fields.get(key) or {}, _INNER[key]):
            found[key] = inner
    return found


def _merged(fields: dict[str, Any], unknown: Mapping[str, Any]) -> dict[str, Any]:
    return fields | {
        key: fields[key] | value if key in fields else value for key, value in unknown.items()
    }


def read(text: str) -> BayesNet:
    root = _parsed(text)
    if isinstance(root, dict) and root.get("format") == "bnfastcore-dynamic":
        raise InputError("this is a dynamic network; its unroll() gives an ordinary one")
    if isinstance(root, dict) and root.get("format") == "bnfastcore-pag":
        raise InputError("this is a PAG, which has no probabilities; learn gives a network")
    if not isinstance(root, dict) or root.get("format") != "bnfastcore":
        raise InputError('this is no saved network: it lacks "format": "bnfastcore"')
    if (version := root.get("version")) not in range(1, VERSION + 1):
        raise InputError(
            f"this release reads format versions up to {VERSION}, not {brief(version)}"
        )
    file = _checked(root, schema.File, "the file")
    given = file.variables if file.version == VERSION else list(map(_upgraded, file.variables))
    entries = [
        _checked(fields, schema.Variable, f"variable {brief(fields.get('name', number))}")
        for number, fields in enumerate(given, 1)
    ]
    variables = Variables(map(_variable, entries))
    order = variables.indices(file.elimination_order or [])
    if file.elimination_order is not None and sorted(order) != list(range(len(variables))):
        raise InputError("the 'elimination_order' must have each variable once")
    graph = Graph(variables, [variables.indices(entry.parents) for entry in entries], order)
    network = BayesNet(graph, score=file.score, recipe=file.recipe)
    if any(entry.distribution for entry in entries):
        distributions = list(map(_distribution, variables, entries))
        with engine_errors(variables.names):
            network.model = _core.Model(graph.parents, distributions)
        network.kinds = list(map(network.model.kind, range(len(variables))))
    if any(entry.gains is not None for entry in entries):
        network.gains = [gain for entry in entries for gain in _gains(entry)]
    unknown = _unknown(root, schema.File)
    if file.scoring is not None:
        settings = {name: file.scoring.pop(name, None) for name in names_of(Stage.SCORE)}
        network.scoring = Scoring.checked(settings | {"score": file.scoring.pop("name", None)})
        unknown["scoring"] = file.scoring
    if file.knowledge is not None:
        network.knowledge = _knowledge(file.knowledge, variables)
    if file.report is not None:
        network.report = _with_arcs_as_pairs(file.report)
    network.origin = file.origin or _implied_origin(file.report)
    if file.support is not None:
        network.support = _support(file.support, variables)
    # None stands for the file's own object.
    network.unknown_fields = {None: unknown} | {
        child: _unknown(fields, schema.Variable) for child, fields in enumerate(given)
    }
    return network


def _parsed(text: str) -> object:
    most = max(_MOST_SHORT_CONTAINERS, len(text) // _SHORTEST_CONTAINER)
    if text.count("[") + text.count("{") > most:
        count, in_string = 0, False
        for sign in re.finditer(r'\\.|["\[{]', text):
            in_string ^= sign[0] == '"'
            count += not in_string and sign[0] in "[{"
            if count > most:
                raise TooLargeError(f"there are over {most:,} lists and objects")
    try:
        return msgspec.json.decode(encoded := text.encode())
    except UnicodeEncodeError:  # a pickle can hold half of a surrogate pair, which a file cannot
        return json.loads(text)
    except msgspec.ValidationError as error:  # a number that is too large
        raise InputError(str(error)) from None
    except msgspec.DecodeError as error:
        message, _, place = str(error).partition(" (byte ")
        line = 1 + encoded.count(b"\n", 0, int(place[:-1]) if place else len(encoded.rstrip()))
        raise fault(line, message) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _checked(fields: object, part: type[_Part], where: str) -> _Part:
    try:
        return msgspec.convert(fields, part)
    except msgspec.ValidationError as error:
        raise InputError(f"in {where}: {str(error)[:200]}") from None


def _upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """Before version 3 there were two kinds, whose parameters were fields of the variable."""
    kind, names = "table", {"table": "probabilities"}
    if fields.get("type") == _CONTINUOUS:
        kind = "linear-gaussian"
        names = {key: key for key in ("intercepts", "coefficients", "variances")}
    parameters = {new: fields.pop(old) for old, new in names.items() if old in fields}
    return fields | {
        "distribution": {"kind": kind, "parameters": parameters} if parameters else None
    }


def _wrong(entry: schema.Variable, key: str) -> InputError:
    value = brief(getattr(entry, key))
    return InputError(f"the {key!r} of variable {brief(entry.name)} cannot be {value}")


def _variable(entry: schema.Variable) -> Variable:
    reading = _picked(entry, _OF_READING)
    if entry.type == _CONTINUOUS:
        with engine_errors(prefix=f"variable {brief(entry.name)}: "):
            return Variable(scale=_core.Scale(**_picked(entry, _OF_SCALE)), **reading)
    labels = _labels(entry)
    if entry.edges is not None:
        bins = sum(label is not None for label in labels)
        if list(entry.edges) != sorted(set(entry.edges)) or len(entry.edges) != bins - 1:
            raise _wrong(entry, "edges")
    if len(entry.medians or ()) != (0 if entry.edges is None else len(entry.edges) + 1):
        raise _wrong(entry, "medians")
    return Variable(labels=labels, **reading, **_picked(entry, _OF_STATES))


def _labels(entry: schema.Variable) -> tuple[Label, ...]:
    if entry.type not in _TYPES:
        raise _wrong(entry, "type")
    _, held_as, revive = _TYPES[entry.type]
    has_missing = entry.states is not None and entry.states[-1:] == [None] != entry.states
    states = (entry.states or [])[: -1 if has_missing else None]
    if entry.states is None or not set(map(type, states)) <= set(held_as):
        raise _wrong(entry, "states")
    if states and held_as == (int,):  # a table's column must be able to hold them
        end = 2**64 if entry.type == "integer" and min(states) >= 0 else 2**63
        if min(states) < -(2**63) or max(states) >= end:
            raise InputError(f"the states of variable {brief(entry.name)} do not fit in 64 bits")
    try:
        labels = tuple(map(revive, states))
    except (ValueError, OverflowError):
        raise _wrong(entry, "states") from None
    if len(set(labels)) < len(labels) or any(label != label for label in labels):
        raise _wrong(entry, "states")
    return labels + (None,) * has_missing


def _distribution(variable: Variable, entry: schema.Variable) -> _core.Distribution:
    if entry.distribution is None:
        raise InputError(f"variable {brief(entry.name)} has no distribution, though others have")
    kind, parameters = entry.distribution.kind, entry.distribution.parameters
    with engine_errors(prefix=f"variable {brief(entry.name)}: "):
        return _core.Distribution(kind, parameters, len(variable.labels_as_parent), variable.scale)


def _gains(entry: schema.Variable) -> list[float]:
    if entry.gains is None or len(entry.gains) != len(entry.parents):
        raise _wrong(entry, "gains")
    return entry.gains


def _knowledge(saved: schema.Knowledge, variables: Variables) -> Knowledge:
    index = variables.index
    return Knowledge(
        tiers=list(map(variables.indices, saved.tiers)),
        required=[(index(parent), index(child)) for parent, child in saved.required],
        forbidden=[(index(parent), index(child)) for parent, child in saved.forbidden],
        interventions=list(map(variables.indices, saved.interventions)),
        roots=variables.indices(saved.roots),
    )


def _implied_origin(report: SearchRecord | None) -> Origin:
    """That of a file which does not say, as those of earlier releases do not."""
    if report is None:
        return "given"
    has_target = report.goal == "prediction" and report.choices.keys() & {"target", "required"}
    return "classifier" if has_target else "learned"


def _saved_support(support: Support, names: Sequence[Name]) -> schema.Support | None:
    ranges = [(names[index], *ends) for index, ends in support.ranges.items()]
    rare = [(names[index], list(states)) for index, states in support.rare.items()]
    return schema.Support(support.sample_size, ranges, rare) if support.sample_size else None


def _support(saved: schema.Support, variables: Variables) -> Support:
    ranges = {variables.index(name): (low, high) for name, low, high in saved.ranges}
    rare = {variables.index(name): states for name, states in saved.rare_states}
    return Support(saved.sample_size, ranges, rare)


def _with_arcs_as_pairs(report: SearchRecord) -> SearchRecord:
    if "required" not in report.choices:
        return report
    arcs = _checked(report.choices, schema.Knowledge, "the report's choices").required
    return replace(report, choices=report.choices | {"required": arcs})
