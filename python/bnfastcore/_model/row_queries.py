"""Queries that take or return whole tables. Importing this imports pyarrow, which is slow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bnfastcore._base import checks
from bnfastcore._base.errors import InputError, brief, engine_errors
from bnfastcore._model import within_bins
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.inference import inference_in
from bnfastcore._model.posteriors import percent
from bnfastcore._schema import Label, Name, Variable
from bnfastcore._tables import output
from bnfastcore._tables.rows import Rows


def posteriors(
    net: BayesNet,
    data: object,
    target: Name,
    unseen: str,
    threads: int | None,
    levels: Sequence[float] = (),
) -> NDArray[np.float64]:
    """Return a row for each of the table's, with the columns that `headings` names."""
    index, inference = net.variables.index(target), inference_in(net, threads=threads)
    if levels and not net.variables[index].is_continuous:
        raise InputError(f"{brief(target)} is discrete, so quantiles= does not apply")
    rows = Rows(data, net.variables, unseen, [net.variables.names[index]])
    with engine_errors(net.variables.names):
        return inference.posteriors(rows.codes, index, levels).reshape(rows.codes.rows, -1)


def headings(variable: Variable, levels: Sequence[float]) -> Sequence[Label]:
    if not variable.is_continuous:
        return variable.labels
    return ["mean", "sd", *map(percent, levels)]


def predictions(variable: Variable, posteriors: NDArray[np.float64]) -> Any:
    """Return an Arrow array of each row's most probable label, or of its mean."""
    if variable.is_continuous:
        return pa.array(posteriors[:, 0])
    return output.labelled(variable, posteriors.argmax(axis=1))


def predict(net: BayesNet, data: object, target: Name, unseen: str, threads: int | None) -> Any:
    variable = net.variables[net.variables.index(target)]
    column = predictions(variable, posteriors(net, data, target, unseen, threads))
    return output.column_like(data, variable, column)


def predict_proba(
    net: BayesNet, data: object, target: Name, unseen: str, threads: int | None, quantiles: object
) -> Any:
    levels = [checks.real(level, "a quantile") for level in checks.one_or_many(quantiles)]
    names = headings(net.variables[net.variables.index(target)], levels)
    return output.numbers_like(data, names, posteriors(net, data, target, unseen, threads, levels))


def impute(net: BayesNet, data: object, unseen: str, threads: int | None) -> Any:
    inference, rows = inference_in(net, threads=threads), Rows(data, net.variables, unseen)
    with engine_errors(net.variables.names):
        return rows.filled(inference.impute(rows.codes))


def log_likelihood(
    net: BayesNet,
    data: object,
    unseen: str,
    threads: int | None,
    density: bool,
    trained_on: int | None = None,
) -> NDArray[np.float64]:
    """For a density, ``trained_on`` rows give an unseen value the probability that the prior would.

    That is less than any state's. Otherwise such a value is missing, and costs nothing.
    """
    inference, rows = inference_in(net, threads=threads), Rows(data, net.variables, unseen)
    with engine_errors(net.variables.names):
        logs = inference.log_likelihood(rows.codes)
    for variable, reader, codes in rows.readers() if density else ():
        if variable.edges is not None:
            logs += within_bins.log_density(variable, reader.numbers())
        if trained_on:
            is_unseen = (codes == len(variable.labels)) & ~reader.is_missing()
            logs -= is_unseen * math.log(trained_on + len(variable.labels) + 1)
    return logs


def sample(net: BayesNet, rows: int, seed: int, numbers: bool) -> Any:
    model, seed = net.get_model(), checks.seed(seed)
    with engine_errors(net.variables.names):
        drawn = model.sample(checks.whole(rows, "rows", 1, 2**62), seed)
    random = np.random.default_rng(seed)
    columns = [
        output.numbered(within_bins.draw(variable, column.codes(), random), variable.whole)
        if numbers and variable.edges is not None
        else output.values_of(variable, column)
        for variable, column in zip(net.variables, drawn.columns(), strict=True)
    ]
    return output.table_of_kind("arrow", net.variables.names, columns)
