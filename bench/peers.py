"""Runs bnfastcore beside pgmpy, pyAgrum, PyBNesian and bnlearn, and draws score against time.

A peer that is not installed is left out. The peers' runs take half an hour, so they are kept in
a folder and reused; delete it to measure them again.
"""

from __future__ import annotations

import argparse
import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import bnfastcore as bn
import reporting
import tables
from reporting import header, row, timed

HERE = Path(__file__).parent
NETWORKS = [
    "child",
    "alarm",
    "hailfinder",
    "andes",
    "diabetes",
    "pigs",
    "link",
    "munin",
    "random200",
]
OURS = "bnfastcore"
SEEDS = 3


@dataclass
class Outcome:
    parents: tables.Parents
    seconds: float
    megabytes: float
    score: float


def installed_peers() -> list[str]:
    peers = [it for it in ("pgmpy", "pyAgrum", "PyBNesian") if importlib.util.find_spec(it.lower())]
    probe = ["Rscript", "-e", "library(bnlearn)"]
    has_r = shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode
    return [*peers, "bnlearn"] if has_r else peers


def run(learner: str, table: Path, result: Path, threads: int, cap: float) -> None:
    """Leave the learner's result in a file, or there the reason why it has none."""
    command = [sys.executable, HERE / "peer.py", learner, table, result, threads, cap]
    if learner == "bnlearn":
        command = ["Rscript", HERE / "peer.R", table, result]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        process.stdout.readline()  # the cap starts once the table is read
        try:
            if process.wait(cap):
                result.write_text(json.dumps("failed"))
        except subprocess.TimeoutExpired:
            process.kill()
            result.write_text(json.dumps(f"no network in {cap:g} s"))


def outcome(learner: str, name: str, drawn: tables.Drawn, given: Any) -> Outcome | str:
    table = given.folder / f"{name}-{given.rows}.csv"
    result = given.folder / f"{table.stem}-{learner}-{given.threads}-{given.cap:g}.json"
    if not table.exists():
        # Letters keep every peer from taking the codes for numbers.
        ("s" + pd.DataFrame(drawn.columns).astype(str)).to_csv(table, index=False)
    if learner == OURS or not result.exists():
        run(learner, table, result, given.threads, given.cap)
    found = json.loads(result.read_text())
    if isinstance(found, str):
        return found
    parents = defaultdict(list)
    for parent, child in found["arcs"]:
        parents[child].append(parent)
    return Outcome(
        parents, found["seconds"], found["megabytes"], tables.bic(drawn.columns, parents)
    )


def curve(
    drawn: tables.Drawn, to_reach: float, longest: float, threads: int
) -> list[tuple[float, float]]:
    """Return the median wall time and score of runs under ever longer time limits."""
    data, limit = drawn.dataset(), 0.001
    points: list[tuple[float, float]] = []
    while limit < longest:
        runs = [
            timed(bn.learn, data, score="bic", time_limit=limit, seed=it, threads=threads)
            for it in range(SEEDS)
        ]
        middle = sorted((net for net, _ in runs), key=lambda net: net.score or 0)[SEEDS // 2]
        score = tables.bic(drawn.columns, middle.parents)
        points.append((statistics.median(seconds for _, seconds in runs), score))
        limit *= 1.2 if score < to_reach else 2
    return points


def held_out_likelihood(drawn: tables.Drawn, parents: tables.Parents) -> float:
    net = bn.fit(drawn.dataset(), parents)
    return float(net.log_likelihood(drawn.held_out, unseen="missing").mean())


def compare(name: str, peers: list[str], given: Any, axes: Any) -> None:
    drawn = tables.draw(name, given.rows, held_out=given.rows)
    # Some peers refuse a constant column, and it adds nothing to any score.
    constant = {it for it, codes in drawn.columns.items() if codes.min() == codes.max()}
    drawn.columns = {it: codes for it, codes in drawn.columns.items() if it not in constant}
    drawn.parents = {it: set(drawn.parents[it]) - constant for it in drawn.columns}  # type: ignore[misc]
    outcomes = {learner: outcome(learner, name, drawn, given) for learner in (OURS, *peers)}
    finished = {learner: it for learner, it in outcomes.items() if isinstance(it, Outcome)}
    ours = finished[OURS]
    highest = max((it.score for it in finished.values() if it is not ours), default=ours.score)
    points = curve(drawn, min(highest, ours.score) - 1e-6, max(1, ours.seconds / 2), given.threads)
    points = sorted([*points, (ours.seconds, ours.score)])
    for learner, it in outcomes.items():
        if isinstance(it, str):
            row("", learner, it, *[""] * 6)
            continue
        reached = next((seconds for seconds, score in points if score >= it.score - 1e-6), None)
        race = [f"{reached:.3f}", f"{it.seconds / reached:,.0f}"] if reached else ["never", ""]
        row(
            f"**{name}** ({len(drawn.columns):,})" if it is ours else "",
            learner,
            f"{it.seconds:.2f}",
            f"{it.score:,.0f}" if it is ours else f"{it.score - ours.score:+,.0f}",
            *(["", ""] if it is ours else race),
            bn.compare(it.parents, drawn.parents).shd_cpdag,
            f"{held_out_likelihood(drawn, it.parents):.2f}",
            f"{it.megabytes:,.0f}",
        )
    if axes is not None:
        draw_panel(axes, f"{name}, {len(drawn.columns):,} variables", drawn, points, finished)


def draw_panel(
    axes: Any,
    title: str,
    drawn: tables.Drawn,
    points: list[tuple[float, float]],
    finished: dict[str, Outcome],
) -> None:
    empty = tables.bic(drawn.columns, {})
    gain = max(score for _, score in points) - empty
    shares = {it: 100 * (finished[it].score - empty) / gain for it in finished if it != OURS}
    axes.plot(
        [it[0] for it in points], [100 * (it[1] - empty) / gain for it in points], label=OURS, lw=2
    )
    for place, learner in enumerate(("pgmpy", "pyAgrum", "PyBNesian", "bnlearn")):
        where = ([finished[learner].seconds], [shares[learner]]) if learner in shares else ([], [])
        axes.plot(*where, "osD^"[place], color=f"C{place + 1}", label=learner)
    room = max(0.2, 100 - min(shares.values(), default=99))
    axes.set(title=title, xscale="log", xlim=(0.005, 200), ylim=(100 - 2.5 * room, 100 + room / 5))
    axes.set(xlabel="seconds", ylabel="% of the best gain in BIC")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cap", type=float, default=120, help="seconds for each peer")
    parser.add_argument("--folder", type=Path, default=Path("build/peers"))
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    peers, drawn_last = installed_peers(), given.networks[-6:]
    panels = dict(zip(drawn_last, reporting.panels(len(drawn_last)), strict=True))
    header(
        "Table",
        "Learner",
        "Seconds",
        "BIC",
        "We reach it in",
        "Times sooner",
        "SHD",
        "Held-out",
        "MB",
    )
    for name in given.networks:
        compare(name, peers, given, panels.get(name))
    first = panels[drawn_last[0]]
    first.figure.legend(
        *first.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    reporting.save(first, "peers")


if __name__ == "__main__":
    main()
