"""The lossless format. docs/formats.md has its schema."""

from __future__ import annotations

import dataclasses
import datetime
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief, engine_errors
from bnfastcore._formats.draft import fault
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.graph import Graph
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.record import SearchRecord
from bnfastcore._model.scoring import Scoring
from bnfastcore._schema import DEFAULT_MISSING, Label, Name, Variable, Variables

VERSION = 2
# Version 2 adds continuous variables, other scores than these and their costs, and types of label.
_SCORES_OF_VERSION_1 = ("bic", "aic", "bdeu")
_COSTS = ("penalty", "arc_cost")
_TYPES_OF_VERSION_2 = (datetime.timedelta, bytes)
_CONTINUOUS = "continuous"
_REGRESSION = ("intercepts", "coefficients", "variances")
_SCALE_LISTS = ("edges", "knots", "normal_scores")
_SCALE_NUMBERS = ("lowest", "highest", "least_variance")
_OPTIONAL = (
    "edges",
    "medians",
    "extent",
    "whole",
    "categorical",
    "missing_values",
    "ignore_case",
    "source_type",
)
_OPTIONAL_IN_REPORT = ("bounds", "relative_to", "goal", "choices")
_MICROSECOND = datetime.timedelta(microseconds=1)

# A list costs twenty times its text. The most variables, with all their fields, have half of this.
_MOST_CONTAINERS = 2**20

_Value = TypeVar("_Value")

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
    graph, names = network.graph, network.variables.names
    head: dict[str, object] = {"format": "bnfastcore", "version": _lowest_version(network)}
    if network.score is not None:
        head["score"] = network.score
    if network.scoring:
        scoring = {key: it for key, it in vars(network.scoring).items() if key not in _COSTS}
        head["scoring"] = scoring | _changed(network.scoring, Scoring(), _COSTS)
    if graph.known_order:
        head["elimination_order"] = [names[index] for index in graph.known_order]
    if network.knowledge:
        head["knowledge"] = {
            key: [[names[index] for index in group] for group in groups]
            for key, groups in vars(network.knowledge).items()
            if groups
        }
    if network.report:
        report = dataclasses.asdict(network.report).items()
        head["report"] = {key: it for key, it in report if it or key not in _OPTIONAL_IN_REPORT}
    gains = network.get_gains()
    unwritten_gains = iter(gains or ())
    variables = []
    for child, variable in enumerate(graph.variables):
        fields = _fields_of(variable) | {"parents": [names[it] for it in graph.parents[child]]}
        if gains is not None:
            fields["gains"] = [next(unwritten_gains) for _ in graph.parents[child]]
        if network.has_model:
            fields |= _parameters(network.get_model(), child)
        variables.append(f"    {_dumps(fields)}")
    # A line for each variable keeps the file easy to read and to compare.
    lines = [f"  {_dumps(key)}: {_dumps(value)}," for key, value in head.items()]
    return "\n".join(["{", *lines, '  "variables": [', ",\n".join(variables), "  ]", "}", ""])


def _lowest_version(network: BayesNet) -> int:
    first_labels = (label for it in network.variables for label in it.labels[:1])
    has_new_labels = any(isinstance(it, _TYPES_OF_VERSION_2) for it in first_labels)
    scoring = network.scoring or Scoring()
    has_new_score = scoring.name not in _SCORES_OF_VERSION_1 or _changed(scoring, Scoring(), _COSTS)
    return 2 if network.variables.continuous or has_new_score or has_new_labels else 1


def _parameters(model: _core.Model, child: int) -> dict[str, object]:
    if not model.continuous(child):
        return {"table": model.table(child).tolist()}
    gaussian = model.gaussian(child)
    return {key: getattr(gaussian, key).tolist() for key in _REGRESSION}


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _fields_of(variable: Variable) -> dict[str, object]:
    fields: dict[str, object] = {"name": variable.name}
    if variable.scale is None:
        first = next(iter(variable.labels), "")
        fields["type"] = next(it for it, (kind, _, _) in _TYPES.items() if isinstance(first, kind))
        fields["states"] = list(map(_plain, variable.labels))
    else:
        fields["type"] = _CONTINUOUS
        fields |= _changed(variable.scale, _core.Scale(), (*_SCALE_LISTS, *_SCALE_NUMBERS, "whole"))
    return fields | _changed(variable, Variable(variable.name), _OPTIONAL)


def _changed(value: object, default: object, keys: Iterable[str]) -> dict[str, object]:
    return {key: it for key in keys if (it := getattr(value, key)) != getattr(default, key)}


def _plain(label: Label) -> object:
    if isinstance(label, datetime.date | datetime.time):
        return label.isoformat()
    if isinstance(label, datetime.timedelta):
        return label // _MICROSECOND
    if isinstance(label, bytes):
        return label.hex()
    return str(label) if isinstance(label, float) and not math.isfinite(label) else label


class _Object:
    """A JSON object whose fields are checked as they are read."""

    def __init__(self, value: object, where: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{where} must be an object, not {brief(value)}")
        self._fields, self.where = value, where

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def wrong(self, key: str) -> InputError:
        if key not in self:
            return InputError(f"{self.where} has no {key!r}")
        return InputError(f"the {key!r} of {self.where} cannot be {brief(self._fields[key])}")

    def get(self, key: str, kind: type[_Value], *others: type) -> _Value:
        if key not in self or type(self._fields[key]) not in (kind, *others):
            raise self.wrong(key)
        return self._fields[key]  # type: ignore[no-any-return]

    def list_of(self, key: str, *kinds: type) -> list[Any]:
        if not set(map(type, self.get(key, list))) <= set(kinds):
            raise self.wrong(key)
        return self.get(key, list)

    def groups(self, key: str, size: int | None = None) -> list[list[Name]]:
        """Return a list of lists of names, which may be absent."""
        groups = self.list_of(key, list) if key in self else []
        if size and any(len(group) != size for group in groups):
            raise self.wrong(key)
        return [_Object({key: group}, self.where).list_of(key, str, int) for group in groups]

    def flag(self, key: str) -> bool:
        return key in self and self.get(key, bool)

    def number(self, key: str) -> float:
        return self._finite(key, [self.get(key, float, int)])[0]

    def numbers(self, key: str, count: int | None = None) -> list[float]:
        values = self._finite(key, self.list_of(key, float, int))
        if count not in (None, len(values)):
            raise InputError(f"the {key!r} of {self.where} need {count} numbers, not {len(values)}")
        return values

    def _finite(self, key: str, values: list[float]) -> list[float]:
        if not all(abs(value) < 1e308 for value in values):
            raise self.wrong(key)
        return list(map(float, values))


def _check_containers(text: str) -> None:
    if text.count("[") + text.count("{") <= _MOST_CONTAINERS:
        return
    count, in_string = 0, False
    for sign in re.finditer(r'\\.|["\[{]', text):
        in_string ^= sign[0] == '"'
        count += not in_string and sign[0] in "[{"
        if count > _MOST_CONTAINERS:
            raise TooLargeError(f"there are over {_MOST_CONTAINERS:,} lists and objects")


def read(text: str) -> BayesNet:
    _check_containers(text)
    try:
        root = _Object(json.loads(text), "the file")
    except json.JSONDecodeError as error:
        raise fault(error.lineno, error.msg) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:  # a number of thousands of digits, or no object
        raise InputError(str(error)) from None
    if "format" not in root or root.get("format", str) != "bnfastcore":
        raise InputError('this is no saved network: it lacks "format": "bnfastcore"')
    if not 1 <= (version := root.get("version", int)) <= VERSION:
        raise InputError(
            f"this release reads format versions up to {VERSION}, not {brief(version)}"
        )

    entries = [_Object(it, f"variable {n}") for n, it in enumerate(root.get("variables", list), 1)]
    if not entries:
        raise root.wrong("variables")
    variables = Variables(map(_variable, entries))
    parents = [variables.indices(entry.list_of("parents", str, int)) for entry in entries]
    known_order = []
    if "elimination_order" in root:
        known_order = variables.indices(root.list_of("elimination_order", str, int))
        if sorted(known_order) != list(range(len(variables))):
            raise root.wrong("elimination_order")
    network = BayesNet(Graph(variables, parents, known_order))
    if any("table" in entry or "intercepts" in entry for entry in entries):
        distributions = list(map(_local_distribution, variables, entries))
        with engine_errors(variables.names):
            network.model = _core.Model(parents, distributions)
    if any("gains" in entry for entry in entries):
        pairs = zip(entries, parents, strict=True)
        network.gains = [gain for entry, of in pairs for gain in entry.numbers("gains", len(of))]
    if "scoring" in root:
        scoring = _Object(root.get("scoring", dict), "the scoring")
        size = scoring.number("equivalent_sample_size")
        costs = (scoring.number(it) if it in scoring else getattr(Scoring(), it) for it in _COSTS)
        network.scoring = Scoring.checked(scoring.get("name", str), size, *costs)
    network.score = root.number("score") if "score" in root else None
    if "knowledge" in root:
        network.knowledge = _knowledge(
            _Object(root.get("knowledge", dict), "the knowledge"), variables
        )
    if "report" in root:
        network.report = _report(_Object(root.get("report", dict), "the report"))
    return network


def _local_distribution(variable: Variable, entry: _Object) -> _core.Cpt | _core.LinearGaussian:
    if variable.scale is None:
        return _core.Cpt(len(variable.labels), np.array(entry.numbers("table")))
    intercepts, coefficients, variances = (np.array(entry.numbers(key)) for key in _REGRESSION)
    return _core.LinearGaussian(intercepts, coefficients, variances, variable.scale)


def _scale(entry: _Object) -> _core.Scale:
    fields: dict[str, Any] = {key: entry.numbers(key) for key in _SCALE_LISTS if key in entry}
    fields |= {key: entry.number(key) for key in _SCALE_NUMBERS if key in entry}
    with engine_errors(prefix=f"{entry.where}: "):
        return _core.Scale(**fields, whole=entry.flag("whole"))


def _variable(entry: _Object) -> Variable:
    name = entry.get("name", str, int)
    entry.where = f"variable {brief(name)}"
    markers = entry.list_of("missing_values", str) if "missing_values" in entry else DEFAULT_MISSING
    if entry.get("type", str) == _CONTINUOUS:
        return Variable(name, missing_values=tuple(markers), scale=_scale(entry))
    if entry.get("type", str) not in _TYPES:
        raise entry.wrong("type")
    _, held_as, revive = _TYPES[entry.get("type", str)]
    states = entry.list_of("states", *held_as, type(None))
    try:
        labels = tuple(None if state is None else revive(state) for state in states)
    except (ValueError, OverflowError):
        raise entry.wrong("states") from None
    if len(set(labels)) < len(labels) or None in labels[:-1] or labels == (None,):
        raise entry.wrong("states")
    edges = medians = None
    if "edges" in entry:
        bins = sum(label is not None for label in labels)
        edges, medians = (
            tuple(entry.numbers("edges", bins - 1)),
            tuple(entry.numbers("medians", bins)),
        )
        if list(edges) != sorted(set(edges)):
            raise entry.wrong("edges")
    categorical = entry.get("categorical", str) if "categorical" in entry else None
    if categorical not in (None, "ordered", "unordered"):
        raise entry.wrong("categorical")
    return Variable(
        name,
        labels,
        edges,
        medians,
        categorical,
        missing_values=tuple(markers),
        ignore_case=entry.flag("ignore_case"),
        source_type=entry.get("source_type", str) if "source_type" in entry else None,
        extent=tuple(entry.numbers("extent", 2)) if "extent" in entry else None,
        whole=entry.flag("whole"),
    )


def _knowledge(entry: _Object, variables: Variables) -> Knowledge:
    def arcs(key: str) -> list[tuple[int, int]]:
        return [(variables.index(a), variables.index(b)) for a, b in entry.groups(key, 2)]

    return Knowledge(
        tiers=list(map(variables.indices, entry.groups("tiers"))),
        required=arcs("required"),
        forbidden=arcs("forbidden"),
        interventions=list(map(variables.indices, entry.groups("interventions"))),
    )


def _choices(fields: dict[str, Any]) -> dict[str, Any]:
    entry = _Object(fields, "the choices")

    def choice(key: str) -> object:
        if key == "required":
            return list(map(tuple, entry.groups(key, 2)))
        if isinstance(fields[key], dict):  # bins, by column
            return {name: _Object(fields[key], entry.where).get(name, int) for name in fields[key]}
        return entry.number(key) if isinstance(fields[key], float) else entry.get(key, str, int)

    return {key: choice(key) for key in fields}


def _report(entry: _Object) -> SearchRecord:
    def steps(key: str) -> list[tuple[float, float]]:
        points = (_Object({key: point}, entry.where) for point in entry.get(key, list))
        return [(seconds, score) for seconds, score in (it.numbers(key, 2) for it in points)]

    return SearchRecord(
        method=entry.get("method", str),
        seconds=entry.number("seconds"),
        work=entry.number("work"),
        trace=steps("trace"),
        stop_reason=entry.get("stop_reason", str),
        optimal=entry.get("optimal", bool),
        em_rounds=entry.get("em_rounds", int),
        notes=tuple(entry.list_of("notes", str)),
        bounds=steps("bounds") if "bounds" in entry else [],
        relative_to=tuple(entry.list_of("relative_to", str)) if "relative_to" in entry else (),
        goal=entry.get("goal", str) if "goal" in entry else None,
        choices=_choices(entry.get("choices", dict)) if "choices" in entry else {},
    )
