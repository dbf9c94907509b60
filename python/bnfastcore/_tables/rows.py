"""New rows for a network to be queried on."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Name, Variables
from bnfastcore._tables import build, frames, output
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.encode import ColumnEncoder
from bnfastcore._tables.options import Layout, Values


@dataclass
class Source:
    """A table with reading options, for the command line, which has no `read_table` to call."""

    table: object
    layout: Layout = field(default_factory=Layout)
    values: Values = field(default_factory=Values)


class Rows:
    """A user's table, matched to a network's variables by name."""

    def __init__(
        self,
        source: object,
        known: Variables,
        unseen: str,
        ignored: Collection[Name] = (),
    ) -> None:
        given = source if isinstance(source, Source) else Source(source)
        source = self.source = given.table
        self._known, self._values = known, given.values
        if isinstance(source, Dataset) and list(source._variables) == list(known):
            self.codes, self._table = source._codes, None
            return
        if isinstance(source, Dataset):
            _refuse_other_bins(source, known)
        table = self._table = build.raw_table(source, given.layout)
        if frames.kind_of(source) == "numpy" and table.names == list(range(len(table.names))):
            table.names = _names_by_position(len(table.names), known, ignored)
        # What a target's own column holds is no evidence, and need not even be valid.
        unread = set(map(str, ignored))
        columns = [
            pa.nulls(table.rows) if str(name) in unread else it
            for name, it in zip(table.names, table.columns, strict=True)
        ]
        evidence = replace(table, columns=columns)
        self.codes = build.conformed(
            evidence, known, unseen, values=self._values, optional=ignored
        )._codes

    def filled(self, complete: _core.Dataset) -> Any:
        """Return the table, with its missing values taken from ``complete``."""
        table = self._table or output.raw_table(Dataset(self._known, self.codes))
        place_of = {str(name): place for place, name in enumerate(table.names)}
        changed = {}
        for variable, before, after in zip(
            self._known, self.codes.columns(), complete.columns(), strict=True
        ):
            place = place_of.get(str(variable.name))
            if place is not None and not before.missing and not table.is_text:
                continue
            codes = after.codes()
            column = output.labelled(variable, codes)
            if variable.medians is not None and place is not None:
                numbers = ColumnEncoder(
                    table, place, self._values, build.NO_COUNTS, variable
                ).numbers()
                is_missing = before.codes() >= len(variable.medians)
                if not np.isnan(numbers[~is_missing]).any():  # raw numbers, not the bins' labels
                    medians = np.append(variable.medians, np.nan)
                    column = pa.array(
                        np.where(is_missing, medians[codes], numbers), from_pandas=True
                    )
            if place is None:
                place = len(table.names)
                table.names.append(variable.name)
            changed[place] = column
        return output.with_columns(self.source, table, changed)


def _refuse_other_bins(data: Dataset, known: Variables) -> None:
    for variable in data._variables:
        index = known.find(variable.name)
        if index is not None and variable.edges not in (None, known[index].edges):
            raise InputError(
                f"{brief(variable.name)} was binned differently from the network's; "
                "pass the raw table, or read it with like=network"
            )


def _names_by_position(width: int, known: Variables, ignored: Collection[Name]) -> list[Name]:
    """An array has no names: its columns are the variables in order, with or without the target."""
    for names in (list(known.names), [name for name in known.names if name not in ignored]):
        if len(names) == width:
            return names
    raise InputError(f"the array has {width} columns, but the network has {len(known)} variables")
