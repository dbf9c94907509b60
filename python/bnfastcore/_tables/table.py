"""A table that says what each column is. Bins and scales are views of it, made for the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, TooLargeError, brief
from bnfastcore._base.options import DEFAULT_BINS
from bnfastcore._schema import Name, Variable, Variables
from bnfastcore._schema.scalars import NARROW_FLOATS
from bnfastcore._tables import binning, column_types, continuous
from bnfastcore._tables.binning import Floats
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.fitted_bins import FittedBins
from bnfastcore._tables.observations import Observations
from bnfastcore._tables.options import Numbers
from bnfastcore._tables.propensity import inverse_propensities

Counts: TypeAlias = NDArray[np.uint32]
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# From so many rows on, a column's work is mostly outside the GIL, and threads pay.
ROWS_FOR_THREADS = 50_000
# Under bins, whole numbers that count up from 0 or 1 stay states, if there are no more than this.
_MOST_CODES = 500
# A continuous variable's sums of squares must fit a double.
_LARGEST = 1e100
# With a smaller share of rows in which nothing was set, a copula's map needs the others too.
_LEAST_NATURAL = 0.3


@dataclass(frozen=True)
class Discrete:
    variable: Variable
    column: _core.Column


@dataclass(frozen=True)
class Measurement:
    # It has neither states nor a scale.
    variable: Variable
    # By row, with NaN for a missing value; or a continuous column that has those.
    source: Floats | _core.Column

    @property
    def numbers(self) -> Floats:
        return self.source.values() if isinstance(self.source, _core.Column) else self.source

    @property
    def is_bounded(self) -> bool:
        return not (np.abs(self.numbers) > _LARGEST).any()


@dataclass(frozen=True)
class Table:
    columns: Sequence[Discrete | Measurement]
    observations: Observations
    # What the caller said of the measurements.
    numbers: Numbers
    rows: int
    threads: int | None = None

    @property
    def measurements(self) -> dict[Name, Measurement]:
        return {
            column.variable.name: column
            for column in self.columns
            if isinstance(column, Measurement)
        }

    def view(self, choices: Mapping[str, Any], training: Counts | None = None) -> Dataset:
        """Encode it, with these further options for its measurements.

        Bins and scales are fitted as if the rows had the counts ``training``, if it is given.
        """
        numbers = replace(self.numbers, **choices)
        seen = (
            self.observations if training is None else replace(self.observations, counts=training)
        )
        job = partial(self._encoded, numbers, seen.effective_counts())
        columns = by_column(job, self.columns, self.rows, self.threads)
        if numbers.fits_bins:
            columns = self._with_fitted_bins(columns, numbers, seen)
        return _assembled(columns, self.observations)

    def sharing(self, data: Dataset) -> Table:
        """Return the table with its numbers held by this view, or else copied from the caller's."""

        def shared(own: Discrete | Measurement, column: _core.Column) -> Discrete | Measurement:
            if isinstance(own, Discrete):
                return own
            return replace(own, source=own.numbers.copy() if column.scale is None else column)

        return replace(self, columns=list(map(shared, self.columns, data._codes.columns())))

    def _encoded(self, numbers: Numbers, counts: Floats, own: Discrete | Measurement) -> Discrete:
        if isinstance(own, Discrete):
            return own
        name = own.variable.name
        is_forced = numbers.numeric != "auto" or numbers.names(name)
        if numbers.is_continuous(name) and (is_forced or own.is_bounded):
            return self._continuous(own, numbers, counts)
        values, bins = _as_shown(own), numbers.bins_of(name)
        is_asked = numbers.names(name) or numbers.fits_bins
        if not numbers.names(name) and (bins is None or (not is_asked and _are_codes(values))):
            return _as_states(own.variable, values)
        weights = counts if len(counts) else np.ones(len(values))
        binned = binning.binned(
            name, values, weights, bins or DEFAULT_BINS, numbers.binning or "quantile"
        )
        return in_bins(own.variable, binned, values)

    def _continuous(self, own: Measurement, numbers: Numbers, weights: Floats) -> Discrete:
        name, values = own.variable.name, own.numbers
        if numbers.numeric == "copula":
            weights = self._for_map(own, weights)
        seen = values[weights > 0] if len(weights) else values
        if not np.fmin.reduce(seen, initial=np.inf) < np.fmax.reduce(seen, initial=-np.inf):
            weights = np.empty(0)  # a fold's rows alone give it no scale
        scale = continuous.fit_scale(name, values, weights, numbers)
        return Discrete(replace(own.variable, scale=scale), continuous.column(name, values, scale))

    def _for_map(self, own: Measurement, weights: Floats) -> Floats:
        """The copula's map is of all that a column has when left alone, missing values included."""
        is_seen = ~np.isnan(own.numbers)
        weights = weights.copy() if len(weights) else np.ones(self.rows)
        if is_seen.any() and not is_seen.all():
            others = [
                other.numbers
                if isinstance(other, Measurement)
                else other.column.codes().astype(float)
                for other in self.columns
                if other is not own
            ]
            weights *= inverse_propensities(is_seen, others)
        experiments, is_natural = self.observations.interventions, np.ones(self.rows, bool)
        for rows in experiments.values():
            is_natural[rows] = False
        if is_natural.mean() >= _LEAST_NATURAL:
            return weights * is_natural
        weights[experiments.get(own.variable.name, [])] = 0
        return weights

    def _with_fitted_bins(
        self, columns: list[Discrete], numbers: Numbers, seen: Observations
    ) -> list[Discrete]:
        """Encode each measurement again, with the edges that the other columns suggest."""
        first, counts, target = _assembled(columns, seen), seen.effective_counts(), None
        if numbers.binning == "supervised":
            if numbers.target is None:
                raise InputError("binning='supervised' needs target=")
            target = first._variables.index(numbers.target)
        fitted = FittedBins(first._codes.columns(), first._weights(), str(numbers.binning), target)

        def again(index: int) -> Discrete:
            own, variable = self.columns[index], columns[index].variable
            bins = numbers.bins_of(variable.name)
            is_cut = variable.is_continuous or variable.edges
            if isinstance(own, Discrete) or isinstance(bins, Iterable) or not is_cut:
                return columns[index]
            if not (edges := fitted.edges(index, own.numbers, bins or DEFAULT_BINS)):
                return columns[index]
            name = str(variable.name)
            listed = [name] if variable.is_continuous else []
            numeric = numbers.numeric if variable.is_continuous else "bins"
            return self._encoded(Numbers(numeric, listed, {name: edges}), counts, own)

        return by_column(again, range(len(columns)), self.rows, self.threads)


def in_bins(read: Variable, bins: Variable, values: Floats) -> Discrete:
    """Return a measurement in these bins. New rows are to be read as it was."""
    states = len(bins.labels)
    codes = np.where(np.isnan(values), states, np.searchsorted(bins.edges or (), values))
    column = _core.Column(codes.astype(np.int32), range(states + 1), states)
    variable = replace(bins, missing_values=read.missing_values, source_type=read.source_type)
    return Discrete(variable, column)


def by_column(
    job: Callable[[_Item], _Result], items: Sequence[_Item], rows: int, threads: int | None
) -> list[_Result]:
    if rows < ROWS_FOR_THREADS or (workers := _core.thread_count(threads)) == 1:
        return list(map(job, items))
    pool = ThreadPoolExecutor(workers)
    try:
        return list(pool.map(job, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long column


def _assembled(columns: list[Discrete], observations: Observations) -> Dataset:
    variables = Variables(column.variable for column in columns)
    return Dataset(variables, observations.codes(variables, [column.column for column in columns]))


def _as_shown(own: Measurement) -> Floats:
    """At the edge of a bin, it matters that a narrow float's 0.1 is no more than 0.1."""
    if (source_type := own.variable.source_type) not in NARROW_FLOATS:
        return own.numbers
    shown = column_types.as_labels(pa.array(own.numbers.astype(np.float32)), source_type)
    return np.asarray(shown.to_numpy())


def _are_codes(values: Floats) -> bool:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low not in (0, 1) or high > _MOST_CODES:
        return False
    distinct = np.unique(values[~np.isnan(values)])
    return continuous.are_whole(distinct) and bool(high < 2 * len(distinct))


def _as_states(variable: Variable, values: Floats) -> Discrete:
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) >= _core.MAX_STATES:
        raise TooLargeError(f"column {brief(variable.name)} has too many numbers to be states")
    labels = tuple(continuous.as_labels(distinct))
    codes = np.searchsorted(distinct, values).astype(np.int32)  # NaN sorts last
    column = _core.Column(codes, range(len(labels) + 1), len(labels))
    return Discrete(replace(variable, labels=labels), column)
