"""The fields of the JSON format, which msgspec checks. docs/formats.md says what they mean."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from bnfastcore._model.record import Origin, SearchRecord
from bnfastcore._schema import DEFAULT_MISSING, Name


class Distribution(Struct):
    kind: Annotated[str, Meta(min_length=1)]
    parameters: dict[str, list[float]]


class Variable(Struct, kw_only=True, omit_defaults=True):
    name: Name
    type: str
    states: list[Any] | None = None
    edges: tuple[float, ...] | None = None
    medians: tuple[float, ...] | None = None
    extent: tuple[float, float] | None = None
    edge_margin: float | None = None
    knots: list[float] | None = None
    normal_scores: list[float] | None = None
    lowest: float | None = None
    highest: float | None = None
    least_variance: float | None = None
    whole: bool = False
    step: float | None = None
    recorded: bool = False
    is_ordinal: bool = False
    categorical: Literal["ordered", "unordered"] | None = None
    missing_values: tuple[str, ...] = DEFAULT_MISSING
    ignore_case: bool = False
    source_type: str | None = None
    parents: list[Name]
    gains: list[float] | None = None
    distribution: Distribution | None = None


class Knowledge(Struct, omit_defaults=True):
    tiers: list[list[Name]] = []
    required: list[tuple[Name, Name]] = []
    forbidden: list[tuple[Name, Name]] = []
    interventions: list[list[Name]] = []
    roots: list[Name] = []


class Support(Struct, omit_defaults=True):
    sample_size: Annotated[float, Meta(ge=0, le=1e18)]
    ranges: list[tuple[Name, float, float]] = []
    rare_states: list[tuple[Name, list[int]]] = []


class File(Struct, kw_only=True, omit_defaults=True):
    format: str
    version: int
    score: float | None = None
    scoring: dict[str, Any] | None = None
    recipe: dict[str, Any] = {}
    elimination_order: list[Name] | None = None
    knowledge: Knowledge | None = None
    origin: Origin | None = None
    support: Support | None = None
    report: SearchRecord | None = None
    # Each is checked alone, so that an error can name it.
    variables: Annotated[list[dict[str, Any]], Meta(min_length=1)]
