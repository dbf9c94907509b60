"""SPSS and Stata files, in which a column of codes may have a label for each."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from bnfastcore._base import files
from bnfastcore._base.errors import InputError, require
from bnfastcore._schema import Name
from bnfastcore._tables import dates, frames, identifiers
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import Distinct, RawTable

# A scale may label only its ends; a measurement labels only codes such as "refused".
_MOST_UNLABELLED = 12
_NO_ANSWER = r"(?i)refus|n.?t know|no answer|missing|applicable|unknown|declined|^(dk|n/?a|iap)$"
# SPSS stores a duration as seconds, which pyreadstat would cut to a time of day.
_DURATION = r"(D|M)?TIME\d"
_DAY = 86_400
_ROWS_OF_A_CODE = 3


def read(path: Path, layout: Layout) -> RawTable:
    readstat = require("pyreadstat", "reading SPSS and Stata files", "stats")
    reader = readstat.read_dta if files.extension(path) == ".dta" else readstat.read_sav
    # Files name their own encoding.
    encoding = None if layout.encoding == Layout().encoding else layout.encoding

    def load(**options: Any) -> Any:
        try:
            return reader(str(path), encoding=encoding, output_format="dict", **options)
        except (readstat.ReadstatError, readstat.PyreadstatError, UnicodeError) as error:
            raise InputError(f"cannot read {path}: {error}") from error

    columns, about = load()
    forms = about.original_variable_types
    if timed := [name for name in columns if re.match(_DURATION, forms.get(name) or "")]:
        for name, cells in load(usecols=timed, disable_datetime_conversion=True)[0].items():
            seconds = np.array(cells, float)
            if ((seconds < 0) | (seconds >= _DAY)).any() or forms[name].startswith("D"):
                columns[name] = dates.from_numbers(seconds, "duration")
    table = frames.read(columns)
    table.columns = [
        _as_stored(column, about.readstat_variable_types.get(name))
        for name, column in zip(table.names, table.columns, strict=True)
    ]
    table.value_labels = dict(about.variable_value_labels)
    measures = about.variable_measure
    table.ordinal = frozenset(name for name in measures if measures[name] in ("ordinal", "scale"))
    table.nominal = frozenset(
        name
        for name, column in zip(table.names, table.columns, strict=True)
        if about.variable_measure.get(name) == "nominal" and _may_be_codes(name, column)
    )
    return table


def _may_be_codes(name: Name, column: Any) -> bool:
    """SPSS calls a column nominal until it is told otherwise, so some measurements are too."""
    repeats = len(column.unique()) * _ROWS_OF_A_CODE <= len(column)
    return pa.types.is_integer(column.type) and repeats and not identifiers.names_measurement(name)


def _as_stored(column: Any, stored_type: str | None) -> Any:
    """pyreadstat gives every number as a double."""
    if not pa.types.is_floating(column.type):
        return column
    try:
        return column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column.cast(pa.float32()) if stored_type == "float" else column


def is_measured(column: Any, labels: Mapping[Any, str]) -> bool:
    """Whether a column is numbers, of which some have labels."""
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    codes = column.drop_null().unique().to_pylist()
    return is_number and sum(code not in labels for code in codes) > _MOST_UNLABELLED


def no_answers(column: Any, labels: Mapping[Any, str]) -> list[str]:
    """Return the labelled codes of a measurement that say so, or lie apart from its numbers."""
    codes = column.drop_null().unique().to_pylist()
    plain = [code for code in codes if code not in labels] or codes
    low, high = min(plain) - 1, max(plain) + 1
    return [
        spelled_code(code)
        for code in codes
        if code in labels and (re.search(_NO_ANSWER, labels[code]) or not low <= code <= high)
    ]


def spelled_code(code: object) -> str:
    return f"{code:.15g}" if isinstance(code, float) else str(code)


def as_categories(
    name: Name, column: Any, labels: Mapping[Any, str], markers: Collection[str], is_ordered: bool
) -> Any:
    """Return the labels, in the order of their codes. A marker may be a code or a label."""
    distinct = Distinct.of(name, column)
    codes = distinct.values.to_pylist()
    texts = {code: labels.get(code) or spelled_code(code) for code in sorted(codes)}
    kept = {
        code: text
        for code, text in texts.items()
        if not {text, spelled_code(code), str(code)} & {*markers, ""}
    }
    place_of = {text: place for place, text in enumerate(dict.fromkeys(kept.values()))}
    places = pa.array([*(place_of.get(kept.get(code, "")) for code in codes), None], pa.int32())
    return pa.DictionaryArray.from_arrays(
        places.take(distinct.indices), pa.array(list(place_of), pa.string()), ordered=is_ordered
    )
