"""Large problems. Run one at a time, so that the peak memory is its own."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import bnfastcore as bn
import linear
import tables
from reporting import peak_megabytes, timed


def wide(seconds: float) -> None:
    drawn = tables.draw("random10000", 5000)
    data = drawn.dataset()
    for options in (
        {"time_limit": seconds},
        {"time_limit": seconds, "treewidth": 4},
        {"treewidth": 1},
    ):
        net, took = timed(bn.learn, data, score="bic", **options)
        print(
            f"{options}: {drawn.gain_kept(net.parents):.2%} of the true graph's gain, {took:.1f} s"
        )


def long(seconds: float) -> None:
    drawn = tables.draw("andes", 1_000_000)
    net, took = timed(bn.learn, drawn.dataset(), score="bic", time_limit=seconds)
    print(f"{drawn.gain_kept(net.parents):.3%} of the true graph's gain, {took:.1f} s")
    for rows in (10_000, 100_000, 1_000_000):
        data = tables.encoded({name: codes[:rows] for name, codes in drawn.columns.items()})
        singles = min(timed(bn.parent_sets, data, max_parents=1)[1] for _ in range(3))
        search = timed(bn.learn, data, score="bic", effort=0.1)[1]
        print(f"{rows:,} rows: single parents in {singles:.3f} s; effort=0.1 in {search:.2f} s")


def gaussian(seconds: float) -> None:
    columns, truth = linear.draw(5000, 4, 5000, seed=0)
    net, took = timed(
        bn.learn, bn.read_table(columns, numeric="gaussian"), score="bic", time_limit=seconds
    )
    lead = linear.bic(columns, net.parents) - linear.bic(columns, truth)
    print(f"{lead:+,.0f} over the true graph's score, {took:.1f} s")


def reading(_seconds: float) -> None:
    codes, _ = tables.random_rows(100, 1_000_000, np.random.default_rng(0))
    words = pa.array(["never", "seldom", "often", "always"])
    for kind in ("codes", "words"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            table = pa.table(
                {name: it if kind == "codes" else words.take(it) for name, it in codes.items()}
            )
            pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
            theirs, ours = (
                min(timed(read, path)[1] for _ in range(3))
                for read in (pyarrow.csv.read_csv, bn.read_table)
            )
        print(f"{kind}: {ours:.2f} s, against pyarrow's {theirs:.2f} s")


def bootstrap(_seconds: float) -> None:
    data = tables.draw("alarm", 10_000).dataset()
    _, took = timed(bn.bootstrap, data, score="bic", threads=2)
    print(f"200 replicates in {took:.1f} s")


def main() -> None:
    problems = {it.__name__: it for it in (wide, long, gaussian, reading, bootstrap)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=problems)
    parser.add_argument("--seconds", type=float, default=60, help="the time limit of a search")
    given = parser.parse_args()
    problems[given.problem](given.seconds)
    print(f"peak memory, with the drawing of the table: {peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    main()
