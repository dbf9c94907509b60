"""Some of a table's observations, to learn from or to hold out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import InputError, engine_errors
from bnfastcore._schema import Name
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.missing import with_missing_rule
from bnfastcore._tables.unread import Unread

Counts: TypeAlias = NDArray[np.uint32]


@dataclass(frozen=True)
class Sample:
    """A fold is a count for each row, so that the observations of one row can be parted."""

    source: Dataset | Unread
    missing: str
    # None for the whole table.
    counts: Counts | None = None

    @classmethod
    def of(
        cls, data: object, missing: str, target: Name | None, treatment: Mapping[str, Any]
    ) -> Sample:
        if isinstance(data, Dataset) and treatment:
            raise InputError(
                f"{next(iter(treatment))}= does not apply to a Dataset, which is already read"
            )
        if isinstance(data, Dataset | Unread):
            return cls(data, missing)
        return cls(Unread.of(data, target=target, **treatment), missing)

    def table(self, treatment: Mapping[str, Any]) -> Dataset:
        """Return the table to learn from. Only the whole one comes with notices."""
        if self.counts is not None:
            return self.training(self.all_rows(treatment))
        source = self.source
        data = source if isinstance(source, Dataset) else source.read(treatment)
        return with_missing_rule(data, self.missing)

    @property
    def unread(self) -> Unread | None:
        return Unread.behind(self.source) if isinstance(self.source, Dataset) else self.source

    def all_rows(self, treatment: Mapping[str, Any], *, quiet: bool = True) -> Dataset:
        """Return every row of the source, with bins and scales that saw only this sample."""
        if isinstance(self.source, Unread):
            data = self.source.read(treatment, self.counts, quiet=quiet)
        elif self.counts is not None and (unread := self.unread):
            data = unread.read({}, self.counts, quiet=quiet)
        else:
            data = self.source
        return with_missing_rule(data, "state") if self.missing == "state" else data

    def training(self, all_rows: Dataset) -> Dataset:
        """Unlike `with_missing_rule` this keeps every state, which held-out rows may have."""
        options = _core.Options()
        options.missing = self.missing
        with engine_errors(all_rows.variables):
            codes = _core.with_missing_rule(part(all_rows, self.counts)._codes, options)
        return Dataset(all_rows._variables, codes)

    def folds(
        self, data: Dataset, folds: int, target: int | None, seed: int, most_rows: int | None = None
    ) -> Iterator[tuple[Sample, Counts]]:
        """Yield each fold's sample to learn from, and the counts that it holds out.

        ``data`` has all the rows. Each fold gets its share of each of a target's states or bins.
        """
        random = np.random.default_rng([seed, self.counts is None])
        counts = (data._counts() if self.counts is None else self.counts) * (data._weights() > 0)
        rows = random.permutation(np.flatnonzero(counts))
        counts[rows[most_rows or len(rows) :]] = 0
        single, repeated = rows[counts[rows] == 1], rows[counts[rows] > 1]
        if target is not None:
            single = single[
                np.argsort(data._codes.columns()[target].codes()[single], kind="stable")
            ]
        left = counts[repeated].astype(np.int64)
        for fold in range(folds):
            held_out = np.zeros_like(counts)
            held_out[single[fold::folds]] = 1
            held_out[repeated] = random.binomial(left, 1 / (folds - fold))
            left -= held_out[repeated]
            yield replace(self, counts=counts - held_out), held_out


def part(data: Dataset, counts: Counts | None) -> Dataset:
    """Return the rows whose count is not 0, with those counts."""
    if counts is None:
        return data
    rows = np.flatnonzero(counts)
    with engine_errors(data.variables):
        codes = data._codes.take(rows)
        # The engine is faster on rows that are known to count once.
        if len(codes.counts()):
            codes = codes.with_counts(counts[rows])
    return Dataset(data._variables, codes)
