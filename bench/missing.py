"""Structural EM against filling with the mode, with cells removed at random."""

from __future__ import annotations

import argparse
from functools import partial

import numpy as np
import pandas as pd

import bnfastcore as bn
import tables
from reporting import cpu_timed, header, row

learn = partial(bn.learn, score="bic", threads=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["alarm"], help="names or CSV files")
    header(
        "Table",
        "Removed",
        "Held-out: whole",
        "Mode",
        "EM",
        "Recovered",
        "Accuracy: mode",
        "EM",
        "Seconds",
        "Times the whole table's",
    )
    for source in parser.parse_args().tables:
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(tables.load(source, 10_000)).astype("category")
        is_held_out = rng.random(len(frame)) < 0.2
        whole, held_out = frame[~is_held_out], frame[is_held_out]
        best, quickest = cpu_timed(learn, bn.read_table(whole, nominal=True))
        for share in (0.1, 0.3, 0.5):
            removed = rng.random(whole.shape) < share
            gapped = whole.mask(removed)
            by_mode = gapped.fillna(gapped.mode().iloc[0])
            net, seconds = cpu_timed(learn, bn.read_table(gapped, nominal=True))
            top, mode, em = (
                it.log_likelihood(held_out).mean()
                for it in (best, learn(by_mode, nominal=True), net)
            )
            right = [
                (it.to_numpy() == whole.to_numpy())[removed].mean()
                for it in (by_mode, net.impute(gapped))
            ]
            row(
                tables.title(source),
                f"{share:.0%}",
                *(f"{it:.2f}" for it in (top, mode, em)),
                f"{(em - mode) / (top - mode):.0%}",
                *(f"{it:.1%}" for it in right),
                f"{seconds:.1f}",
                f"{seconds / quickest:.0f}",
            )


if __name__ == "__main__":
    main()
