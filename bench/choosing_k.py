"""Draws the score, and the largest table of inference, against the bound on treewidth."""

from __future__ import annotations

import bnfastcore as bn
import reporting
import tables

NETWORKS = ("alarm", "andes", "pigs", "random200")
BOUNDS = (1, 2, 3, 4, 5, 6, 8, 10, 12)


def main() -> None:
    gains, sizes = reporting.panels(2)
    for name in NETWORKS:
        data = tables.draw(name, 5000).dataset()
        empty = bn.score(data, {})
        unbounded = bn.score(data, bn.learn(data, score="bic"))
        nets = [bn.learn(data, score="bic", treewidth=k, effort=0.3) for k in BOUNDS]
        kept = [100 * (bn.score(data, net) - empty) / (unbounded - empty) for net in nets]
        gains.plot(BOUNDS, kept, "o-", ms=3, label=name)
        sizes.plot(BOUNDS, [net.largest_table for net in nets], "o-", ms=3)
    for axes in (gains, sizes):
        axes.set_xticks(BOUNDS)
    gains.set(xlabel="treewidth bound k", ylabel="% of the unbounded gain in BIC")
    sizes.set(xlabel="treewidth bound k", ylabel="entries of the largest table", yscale="log")
    gains.legend(frameon=False)
    reporting.save(gains, "choosing_k")


if __name__ == "__main__":
    main()
