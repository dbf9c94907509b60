"""Queries that take or return whole tables. Importing this imports pyarrow, which is slow."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._schema import Name
from bnfastcore._tables import output
from bnfastcore._tables.dataset import Dataset
from bnfastcore._tables.rows import Rows


def posteriors(
    net: BayesNet, data: object, target: Name, unseen: str, threads: int | None
) -> NDArray[np.float64]:
    index, tree = net.variables.index(target), net.get_tree()
    rows = Rows(data, net.variables, unseen, [net.variables.names[index]])
    with engine_errors(net.variables.names):
        flat = tree.posteriors(rows.codes, index, checks.threads(threads))
    return flat.reshape(rows.codes.rows, -1)


def predict(net: BayesNet, data: object, target: Name, unseen: str, threads: int | None) -> Any:
    variable = net.variables[net.variables.index(target)]
    codes = posteriors(net, data, target, unseen, threads).argmax(axis=1)
    return output.column_like(data, variable, output.labelled(variable, codes))


def predict_proba(
    net: BayesNet, data: object, target: Name, unseen: str, threads: int | None
) -> Any:
    labels = net.variables[net.variables.index(target)].labels
    return output.numbers_like(data, labels, posteriors(net, data, target, unseen, threads))


def impute(net: BayesNet, data: object, unseen: str, threads: int | None) -> Any:
    tree, rows = net.get_tree(), Rows(data, net.variables, unseen)
    with engine_errors(net.variables.names):
        return rows.filled(tree.impute(rows.codes, checks.threads(threads)))


def log_likelihood(
    net: BayesNet, data: object, unseen: str, threads: int | None
) -> NDArray[np.float64]:
    tree, rows = net.get_tree(), Rows(data, net.variables, unseen)
    with engine_errors(net.variables.names):
        return tree.log_likelihood(rows.codes, checks.threads(threads))


def sample(net: BayesNet, rows: int, seed: int) -> Any:
    model = net.get_model()
    with engine_errors(net.variables.names):
        codes = model.sample(checks.whole(rows, "rows", 1, 2**62), checks.seed(seed))
    table = output.raw_table(Dataset(net.variables, codes))
    return output.table_of_kind("arrow", table.names, table.columns)
