"""Compares the strengths of the default, warm replicates with those of cold ones."""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np

import bnfastcore as bn
import tables
from reporting import cpu_timed, header, row

# Each takes the strengths above the one before it.
BANDS = (0, 0.25, 0.5, 0.75, 0.99, 1)
REPLICATES: dict[str, dict[str, Any]] = {"Warm": {}, "Cold": {"effort": 1, "chains": 8}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", nargs="?", default="andes")
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--replicates", type=int, default=20)
    given = parser.parse_args()
    drawn = tables.draw(given.network, given.rows)
    true = {frozenset((parent, child)) for child, of in drawn.parents.items() for parent in of}
    data = bn.read_table(drawn.columns, nominal=True)
    header("Replicates", "CPU seconds", *(f"Up to {end:g}" for end in BANDS[1:]), "Squared error")
    for title, options in REPLICATES.items():
        found, seconds = cpu_timed(
            bn.bootstrap, data, replicates=given.replicates, threads=1, **options
        )
        arcs = found.table().to_pylist()
        strengths = np.array([arc["strength"] for arc in arcs])
        is_true = np.array([frozenset((arc["parent"], arc["child"])) in true for arc in arcs])
        bands = np.searchsorted(BANDS, strengths)
        cells = [
            f"{is_true[bands == band].sum()} of {(bands == band).sum()}"
            for band in range(1, len(BANDS))
        ]
        error = ((strengths - is_true) ** 2).sum() + len(true) - is_true.sum()
        row(title, f"{seconds:.1f}", *cells, f"{error:.1f}")


if __name__ == "__main__":
    main()
