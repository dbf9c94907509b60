"""Queries that take or return whole tables. Importing this imports pyarrow, which is slow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, counted, engine_errors, listed, warn
from bnfastcore._model import within_bins
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.evidence import Conditions, ranges_within_bins
from bnfastcore._model.inference import Query, Sampling, noticed
from bnfastcore._model.posteriors import percent
from bnfastcore._schema import Label, Name, as_name, spelled
from bnfastcore._tables import frames, output
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.rows import Rows
from bnfastcore._tables.rows import Source as Source

# Each is a whole table. Multiple imputation seldom gains from more than a hundred.
_MOST_DRAWS = 10_000


def posteriors(
    net: BayesNet, data: object, target: Name, unseen: str, threads: int | None
) -> NDArray[np.float64]:
    """Return a row for each of the table's, with the columns of `Network.predict_proba`."""
    return Prediction(net, data, target, unseen, Sampling.checked(threads=threads)).posteriors


class Prediction:
    """One variable's posterior in each row of a table, and the columns to be carried with it."""

    def __init__(
        self,
        net: BayesNet,
        data: object,
        target: Name,
        unseen: str,
        sampling: Sampling,
        *,
        quantiles: object = (),
        keep: object = None,
    ) -> None:
        index, inference = net.variables.index(target), net.get_inference()
        self.variable = net.variables[index]
        levels = [checks.real(level, "a quantile") for level in checks.one_or_many(quantiles)]
        if levels and not self.variable.is_continuous:
            raise InputError(f"{brief(target)} is discrete, so quantiles= does not apply")
        self._rows = rows = Rows(data, net.variables, unseen, [self.variable.name])
        self._kept = None if keep is None else _places(rows.table(), keep)
        self.headings = self.variable.labels or ("mean", "sd", *map(percent, levels))
        with engine_errors(net.variables.names):
            answers = noticed(inference.posteriors(rows.codes, index, levels, sampling))
        self.posteriors = answers.reshape(rows.codes.rows, -1)

    def best(self) -> Any:
        """Return an Arrow array of each row's most probable label, or of its mean."""
        if self.variable.is_continuous:
            return output.measured(self.variable, self.posteriors[:, 0], whole=False)
        return output.labelled(self.variable, self.posteriors.argmax(axis=1))

    def table(self, names: Sequence[Label], columns: Sequence[Any]) -> Any:
        """Return the kept columns and then these, as a table of the source's kind."""
        source: Any = self._rows.source
        if not self._kept:
            return output.table_like(source, names, columns)
        table, taken = self._rows.table(), set(map(spelled, names))
        kept = {table.variable_names()[place]: place for place in self._kept}
        if clashes := [name for name in kept if spelled(name) in taken]:
            raise InputError(f"cannot keep {listed(clashes)}: the answer has a column of that name")
        if frames.kind_of(source) != "pandas":
            own = [output.as_written(table, table.columns[place]) for place in kept.values()]
            return output.table_like(source, [*kept, *names], [*own, *columns])
        frame = output.table_like(source, names, columns)
        for at, place in enumerate(kept.values()):  # a frame's own columns keep their exact types
            frame.insert(at, source.columns[place], source.iloc[:, place].array)
        return frame

    def column(self) -> Any:
        """Return the best values alone, or as a table if columns are kept."""
        if self._kept is None:
            return output.column_like(self._rows.source, self.variable, self.best())
        return self.table([self.variable.name], [self.best()])

    def probabilities(self) -> Any:
        return self.table(self.headings, [pa.array(column) for column in self.posteriors.T])


def _places(table: RawTable, names: object) -> list[int]:
    places, wanted = table.places(), [str(as_name(name)) for name in checks.one_or_many(names)]
    if absent := [name for name in wanted if name not in places]:
        raise InputError(f"the table has no column {listed(absent)} to keep")
    return [places[name] for name in wanted]


def impute(net: BayesNet, data: object, unseen: str, sampling: Sampling, draws: object) -> Any:
    count = None if draws is None else checks.whole(draws, "draws", 1, _MOST_DRAWS)
    inference, rows = net.get_inference(), Rows(data, net.variables, unseen)
    in_bins = partial(within_bins.draw, random=np.random.default_rng(sampling.seed))
    tables = []
    with engine_errors(net.variables.names):
        if count is None:
            filled = inference.impute(rows.codes, sampling)
        for draw in range(count or 0):
            filled = inference.draw_missing(rows.codes, sampling.stream(draw))
            tables.append(rows.filled(filled.data, in_bins))
    if filled.sampled_rows:
        warn(f"imputed {counted(filled.sampled_rows, 'row')} by importance sampling")
    return tables or rows.filled(filled.data)


def log_likelihood(
    net: BayesNet,
    data: object,
    unseen: str,
    threads: int | None,
    density: bool,
    trained_on: int | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
) -> NDArray[np.float64]:
    """For a density, ``trained_on`` rows give an unseen value the probability that the prior would.

    That is less than any state's. Otherwise such a value is missing, and costs nothing.
    """
    inference, sampling = net.get_inference(), Sampling.checked(samples, seed, threads)
    rows = Rows(data, net.variables, unseen)
    with engine_errors(net.variables.names):
        logs = noticed(inference.log_likelihood(rows.codes, sampling))
    for variable, reader, codes in rows.readers() if density else ():
        if variable.edges is not None:
            logs += within_bins.log_density(variable, reader.numbers())
        if trained_on:
            is_unseen = (codes == len(variable.labels)) & ~reader.is_missing()
            logs -= is_unseen * math.log(trained_on + len(variable.labels) + 1)
    return logs


def sample(
    net: BayesNet, rows: int, evidence: object, do: object, sampling: Sampling, numbers: bool
) -> Any:
    count = checks.whole(rows, "rows", 1, 2**62)
    conditions = Conditions.of(net.variables, evidence, do)
    with engine_errors(net.variables.names):
        if conditions.observed or conditions.likelihoods:
            drawn = Query(net, conditions, sampling).sample(count)
        else:
            drawn = net.get_model().sample(count, sampling.seed)
    random = np.random.default_rng(sampling.seed)
    ranges = ranges_within_bins(net.variables, evidence, do) if numbers else {}

    def in_bins(index: int, codes: NDArray[Any]) -> Any:
        variable, ends = net.variables[index], ranges.get(index, ())
        drawn = within_bins.draw(variable, codes, random, *ends)
        return output.measured(variable, drawn, whole=variable.whole)

    # Past the network's own variables come those that stand for likelihoods.
    columns = [
        in_bins(index, column.codes())
        if variable.edges is not None and (numbers or variable.is_ordinal)
        else output.values_of(variable, column)
        for index, (variable, column) in enumerate(
            zip(net.variables, drawn.columns(), strict=False)
        )
    ]
    return output.table_of_kind("arrow", net.variables.names, columns)
