"""The default call on tables whose mechanisms are curved, and its synthetic rows of real tables."""

from __future__ import annotations

import argparse
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, model_selection

import bnfastcore as bn
import tables
from reporting import header, peak_megabytes, row


def curved(variables: int, rows: int, seed: int) -> tuple[pd.DataFrame, list[tuple[int, int]]]:
    """Each variable is a sum of waves in up to four earlier ones, plus as much normal noise."""
    random = np.random.default_rng(seed)
    columns: dict[int, Any] = {}
    arcs = []
    order = random.permutation(variables).tolist()
    for place, child in enumerate(order):
        value = np.zeros(rows)
        for parent in random.permutation(order[:place])[: random.integers(5)]:
            wave = np.sin(random.uniform(0.7, 2) * columns[parent] + random.uniform(0, 2 * np.pi))
            value += wave / wave.std()
            arcs.append((int(parent), child))
        value = value / (value.std() or 1) + random.normal(size=rows)
        columns[child] = value / value.std()
    return pd.DataFrame(dict(sorted(columns.items()))), arcs


def told_apart(real: pd.DataFrame, drawn: pd.DataFrame) -> float:
    """Return the area under the ROC curve of boosted trees that tell the two tables' rows apart."""
    both = pd.get_dummies(pd.concat([real, drawn], ignore_index=True)).to_numpy(float)
    judge = ensemble.HistGradientBoostingClassifier(max_iter=60, random_state=0)
    folds = model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
    is_real = np.arange(len(both)) < len(real)
    return float(
        model_selection.cross_val_score(judge, both, is_real, cv=folds, scoring="roc_auc").mean()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--variables", type=int, nargs="*", default=[20, 50, 200])
    parser.add_argument("--rows", type=int, default=2000)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    header("Variables", "Arcs", "Wrong as Gaussian", "Wrong by default", "Seconds", "MB")
    for variables in given.variables:
        table, arcs = curved(variables, given.rows, 0)
        plain = bn.compare(bn.learn(table, numeric="gaussian", threads=1), arcs).shd
        started = time.process_time()
        net = bn.learn(table, threads=1)
        seconds = f"{time.process_time() - started:.2g}"
        row(
            variables, len(arcs), plain, bn.compare(net, arcs).shd, seconds, round(peak_megabytes())
        )
    header("Table", "Gaussian", "The default")
    for path in given.tables:
        table = pd.read_csv(path).dropna().sample(frac=1, random_state=0)
        seen, fresh = table[::2], table[1::2]
        nets = (bn.learn(seen, goal="prediction", numeric=own) for own in ("gaussian", "auto"))
        drawn = (net.sample(len(fresh), seed=0).to_pandas() for net in nets)
        row(tables.title(path), *(f"{told_apart(fresh, rows):.2f}" for rows in drawn))


if __name__ == "__main__":
    main()
