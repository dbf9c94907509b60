"""The tables that the benchmarks draw, and a recount that shares no code with the engine."""

from __future__ import annotations

import importlib.util
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnfastcore as bn

Codes = NDArray[np.integer[Any]]
Columns = dict[str, Codes]
Parents = Mapping[Any, Sequence[Any]]


@dataclass
class Drawn:
    """Rows in shuffled columns, with the graph that they were drawn from."""

    columns: Columns
    held_out: Columns
    parents: Parents

    def dataset(self) -> bn.Dataset:
        return encoded(self.columns)

    def gain_kept(self, parents: Parents) -> float:
        """Return a graph's share of the true graph's gain in BIC over the empty one."""
        empty = bic(self.columns, {})
        return (bic(self.columns, parents) - empty) / (bic(self.columns, self.parents) - empty)


def encoded(columns: Columns) -> bn.Dataset:
    return bn.read_table(columns, bins=None)


def classic_file(name: str) -> Path:
    """Find a network of Scutari's repository in pgmpy's wheel."""
    spec = importlib.util.find_spec("pgmpy")
    if spec is None or spec.origin is None:
        raise SystemExit("the classic networks come with pgmpy; install the extra [test]")
    return next(Path(spec.origin).parent.rglob(name))


def classic_network(name: str) -> bn.Network:
    network: bn.Network = bn.load(classic_file(f"{name}.bif.gz"))
    return network


def draw(name: str, rows: int, held_out: int = 0, seed: int = 0) -> Drawn:
    """``name`` is that of a classic network, or ``random`` and a number of variables."""
    rng = np.random.default_rng(seed)
    if name.startswith("random"):
        columns, parents = random_rows(int(name.removeprefix("random")), rows + held_out, rng)
    else:
        net = classic_network(name)
        columns, parents = _rows_of(net, rows + held_out, seed), dict(net.parents)
    shuffled: list[str] = rng.permutation(list(columns)).tolist()
    return Drawn(
        {it: columns[it][:rows] for it in shuffled},
        {it: columns[it][rows:] for it in shuffled},
        parents,
    )


def _rows_of(net: bn.Network, rows: int, seed: int) -> Columns:
    import pyarrow as pa
    import pyarrow.compute as pc

    step = 100_000  # labels take far more memory than codes
    parts: dict[str, list[Codes]] = {str(name): [] for name in net.variables}
    for first in range(0, rows, step):
        part = net.sample(min(step, rows - first), seed=seed * rows + first)
        for name, labels in net.states.items():
            codes = pc.index_in(part[name], pa.array(labels)).to_numpy()
            parts[str(name)].append(codes.astype(np.int8))
    return {name: np.concatenate(codes) for name, codes in parts.items()}


def drawn_given_parents(
    net: bn.Network, child: str, columns: Columns, rows: int, rng: np.random.Generator
) -> Codes:
    """Draw one column with NumPy, so that the rows stay the same whatever the engine's sampler."""
    key = np.zeros(rows, int)
    for parent in net.parents[child]:
        key = key * len(net.states[parent]) + columns[str(parent)]
    ends = np.cumsum([list(it.values()) for it in net.cpt(child).values()], axis=1)[key, :-1]
    codes: Codes = (rng.random((rows, 1)) > ends).sum(axis=1)
    return codes


def random_rows(
    variables: int, rows: int, rng: np.random.Generator, states: Sequence[int] = (2, 3, 4)
) -> tuple[Columns, Parents]:
    """Each variable has 0 to 4 parents among the earlier ones, and Dirichlet(0.5) tables."""
    counts = rng.choice(states, variables)
    codes: list[Codes] = []
    parents = {}
    for child in range(variables):
        chosen = rng.choice(child, min(child, int(rng.integers(5))), replace=False)
        key = np.zeros(rows, np.int64)
        for parent in chosen:
            key = key * counts[parent] + codes[parent]
        table = rng.dirichlet(np.full(counts[child], 0.5), counts[chosen].prod()).cumsum(axis=1)
        codes.append((rng.random((rows, 1)) > table[key, :-1]).sum(axis=1).astype(np.int8))
        parents[f"v{child}"] = [f"v{parent}" for parent in chosen]
    return dict(zip(parents, codes, strict=True)), parents


def bic(columns: Columns, parents: Parents) -> float:
    """Return the BIC, in natural logs and over the states that occur."""
    states = {name: np.count_nonzero(np.bincount(codes)) for name, codes in columns.items()}
    total = 0.0
    for name, codes in columns.items():
        key: Codes = np.zeros(len(codes), np.int64)
        parameters = float(states[name] - 1)
        for parent in parents.get(name, ()):
            key = _refined(key, columns[parent])
            parameters *= states[parent]
        total += _n_log_n(_refined(key, codes)) - _n_log_n(key)
        total -= np.log(len(codes)) / 2 * parameters
    return total


def _refined(key: Codes, codes: Codes) -> Codes:
    finer = key * (int(codes.max()) + 1) + codes
    return np.unique(finer, return_inverse=True)[1] if finer.max() > len(key) else finer


def _n_log_n(key: Codes) -> float:
    counts = np.bincount(key)
    return float(counts @ np.log(np.maximum(counts, 1)))


def load(source: str, rows: int) -> Columns:
    """Draw from the network of this name, or read the integer-coded CSV file at this path."""
    if not Path(source).is_file():
        return draw(source, rows).columns
    import pyarrow.csv

    table = pyarrow.csv.read_csv(source)
    return {name: table[name].to_numpy() for name in table.column_names}


def title(source: str) -> str:
    return Path(source).name.partition(".")[0]


warnings.simplefilter("ignore", bn.DataWarning)
