"""The comparison of Su and Zhu (2023): A-kg against the other k-tree learners, and the default."""

from __future__ import annotations

import argparse
import bisect
from collections import Counter

import bnfastcore as bn
import tables
from reporting import cpu_timed, header, row

OTHERS = ("k-greedy", "k-astar", "k-max", "auto")
# The paper's bands of the difference in BIC.
BANDS = ("neutral", "positive", "strong", "very strong")
BAND_EDGES = (2, 6, 10)


def band(lead: float) -> int:
    """Return 0 for neutral, and 1 to 3, or -1 to -3, for the other bands."""
    return bisect.bisect(BAND_EDGES, abs(lead)) * (1 if lead > 0 else -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", default=["survey", "sachs", "child"], help="names or CSV files"
    )
    given = parser.parse_args()
    tally: Counter[tuple[str, int]] = Counter()
    header("Table", "k", "A-kg: BIC (seconds)", *(f"Lead over {it}" for it in OTHERS))
    for source in given.tables:
        data = tables.encoded(tables.load(source, 5000))
        for k in (3, 5, 7):
            (own, seconds), *others = (
                cpu_timed(
                    bn.learn,
                    data,
                    method=method,
                    score="bic",
                    treewidth=k,
                    max_parents=3,
                    threads=1,
                )
                for method in ("a-kg", *OTHERS)
            )
            leads = [bn.score(data, own) - bn.score(data, other) for other, _ in others]
            tally.update(zip(OTHERS, map(band, leads), strict=True))
            cells = (
                f"{round(lead, 1) + 0:+,.1f} ({it:.2f})"
                for lead, (_, it) in zip(leads, others, strict=True)
            )
            row(tables.title(source), k, f"{own.score:,.1f} ({seconds:.2f})", *cells)
    header("A-kg is", *OTHERS)
    for level in range(3, -4, -1):
        side = "" if level == 0 else "ahead, " if level > 0 else "behind, "
        row(side + BANDS[abs(level)], *(tally[method, level] for method in OTHERS))


if __name__ == "__main__":
    main()
