"""How much of the unbounded search's gain in BIC a bound on treewidth keeps, and how soon."""

from __future__ import annotations

import argparse
from statistics import mean

import bnfastcore as bn
import tables
from reporting import header, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--bounds", type=int, nargs="+", default=[2, 5])
    parser.add_argument("--seconds", type=float, nargs="+", default=[0.7, 5])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    header("Network", "k", "k-MAX", *(f"{limit:g} s" for limit in arguments.seconds))
    runs = [("k-max", max(arguments.seconds))] + [("auto", limit) for limit in arguments.seconds]
    for name in arguments.networks:
        data = tables.draw(name, 5000).dataset()
        empty = bn.score(data, {})
        gain = bn.score(data, bn.learn(data, score="bic")) - empty
        for k in arguments.bounds:
            cells = []
            for method, limit in runs:
                nets = (
                    bn.learn(
                        data, score="bic", method=method, treewidth=k, time_limit=limit, seed=seed
                    )
                    for seed in range(arguments.seeds)
                )
                cells.append(f"{(mean(bn.score(data, net) for net in nets) - empty) / gain:.1%}")
            row(name, k, *cells)


if __name__ == "__main__":
    main()
