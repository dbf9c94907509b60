"""What a network remembers of how far its rows reached, so that it claims nothing beyond them."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief
from bnfastcore._schema import Variable
from bnfastcore._tables.dataset import row_counts

# A state is rare in fewer rows than this. A table of a few dozen rows must do with two.
_FEWEST_ROWS = 5
# Of a number's range: how far past either end a fitted curve is still followed.
_REACH = 1 / 3


@dataclass(frozen=True)
class Support:
    sample_size: float
    # By variable: a number's least and greatest value, rounded outwards; and the rare states.
    ranges: Mapping[int, tuple[float, float]]
    rare: Mapping[int, Collection[int]]

    @classmethod
    def of(cls, codes: _core.Dataset) -> Support:
        counts, ranges, rare = row_counts(codes), {}, {}
        weights = counts if len(codes.counts()) else None
        fewest = min(_FEWEST_ROWS, max(2, codes.observations / 10))
        for index, column in enumerate(codes.columns()):
            if column.scale is None:
                rows = np.bincount(column.codes(), weights, column.states)[: column.states]
                if states := np.flatnonzero(rows < fewest).tolist():
                    rare[index] = states
                continue
            values = column.values()[counts > 0]
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            if low < high:
                ranges[index] = _rounded_outwards(float(low), float(high))
        return cls(codes.sample_size, ranges, rare)

    def check_setting(self, variable: Variable, index: int, value: object) -> None:
        """Refuse a value to which no row comes near."""
        name, ends = brief(variable.name), self.ranges.get(index, variable.extent)
        if ends is not None and (number := variable.number(value)) is not None:
            low, high = ends
            if not low - _REACH * (high - low) <= number <= high + _REACH * (high - low):
                raise InputError(
                    f"{name} was from about {low:g} to {high:g} in the network's rows, so they "
                    f"cannot tell what it does at {number:g}"
                )
        if not variable.is_continuous and variable.code(value) in self.rare.get(index, ()):
            raise InputError(
                f"hardly any row has {name} = {brief(variable.labels[variable.code(value)])}, "
                "so the rows cannot tell what setting it does"
            )


# Of a network that came without rows, or from a release that kept no such record.
UNKNOWN_SUPPORT = Support(0, {}, {})


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """To two digits of their distance, so that no file holds a row's own value."""
    digits = 1 - math.floor(math.log10(high - low))
    step = 10.0**-digits
    return round(math.floor(low / step) * step, digits), round(
        math.ceil(high / step) * step, digits
    )
