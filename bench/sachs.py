"""Wrong edges against the consensus network of Sachs et al. (2005), beside R's bnlearn.

The table has a column for each protein, and "intervened", which names the one that was set.
"""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path

import bnfastcore as bn
import tables
from reporting import header, row

# Of bnlearn: what it estimates, and what is usual for these data.
THRESHOLDS = ("estimated", "0.85")


def consensus() -> list[tuple[str, str]]:
    arcs = tables.classic_network("sachs").arcs
    return [(str(a).lower().replace("plcg", "plc"), str(b).lower()) for a, b in arcs]


def report(title: str, graph: object) -> None:
    found = bn.compare(graph, consensus())
    row(title, *map(len, (found.extra, found.missing, found.reversed)), found.shd)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("folder", type=Path, help="for bnlearn's results, which are made only once")
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    if not (given.folder / "0.85.csv").exists():
        given.folder.mkdir(exist_ok=True)
        script = Path(__file__).with_name("sachs.R")
        subprocess.run(["Rscript", script, given.table, given.folder], check=True)

    header("Search", "Extra", "Missing", "Reversed", "Wrong in all")
    for threshold in THRESHOLDS:
        lines = (given.folder / f"{threshold}.csv").read_text().replace('"', "").split()
        report(f"bnlearn, threshold {threshold}", [tuple(it.split(",")) for it in lines[1:]])
    for title, data in {
        "bnlearn's states": bn.read_table(given.folder / "states.csv", interventions="intervened"),
        "bins": bn.read_table(given.table, interventions="intervened", numeric="bins"),
        "copula": bn.read_table(given.table, interventions="intervened", numeric="copula"),
    }.items():
        options = {"goal": "structure", "threads": given.threads}
        report(f"{title}, one network", bn.learn(data, **options))
        strengths = bn.bootstrap(data, replicates=given.replicates, **options)
        report(f"{title}, threshold estimated", strengths.network())
        report(f"{title}, threshold 0.85", strengths.network(threshold=0.85))


if __name__ == "__main__":
    main()
