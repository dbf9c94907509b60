"""The columns that say which rows belong together. Only a numbering of their values is kept."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._base.errors import Error
from bnfastcore._schema import Name
from bnfastcore._tables import arrays, identifiers
from bnfastcore._tables.raw import Distinct, RawTable

# An identifier that nobody named may be taken for groups if it has so many values.
_FEWEST_GROUPS = 10


def numbered(table: RawTable, place: int) -> NDArray[np.uint32]:
    """Return each row's group. A row whose cell is empty is a group of its own."""
    distinct = Distinct.of(table.names[place], table.columns[place])
    is_blank = np.append(np.zeros(len(distinct.values), bool), True)
    if pa.types.is_string(distinct.values.type):
        is_blank[:-1] = arrays.equal(distinct.values, "")
    alone = len(is_blank) + np.arange(table.rows)
    keys = np.where(is_blank[distinct.indices], alone, distinct.indices)
    return arrays.numbers(arrays.of(keys).dictionary_encode().indices, np.uint32)


def repeating(
    table: RawTable, left_out: Collection[int], excluded: Collection[int]
) -> dict[Name, NDArray[np.uint32]]:
    """Number the identifiers that have many values, and some of them twice.

    Among the columns that the caller ``excluded``, those are known by their headings.
    """
    found = {}
    for place in (*left_out, *(at for at in excluded if identifiers.names_id(table.names[at]))):
        with suppress(Error):  # a column may be excluded because it cannot be read
            groups = numbered(table, place)
            if _FEWEST_GROUPS <= groups.max() + 1 < table.rows:
                found[table.names[place]] = groups
    return found
