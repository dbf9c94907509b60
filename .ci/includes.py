"""Checks that the engine's includes go one way, and that no search knows how scores are made."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ENGINE = Path(__file__).resolve().parent.parent / "cpp" / "include" / "bnfastcore"
# Each includes only itself and those before it.
FOLDERS = [
    "support",
    "graph",
    "data",
    "stats",
    "local",
    "score",
    "candidates",
    "search",
    "model",
    "models.hpp",
    "infer",
    "causal",
    "inference.hpp",
    "learn",
    "learning.hpp",
    "bnfastcore.hpp",
]
# These see the data only through LocalScore.
SEARCHES = ("candidates", "search")
COUNTING = ("data", "stats")


def direct_includes() -> dict[Path, list[Path]]:
    return {
        header.relative_to(ENGINE): [
            Path(name) for name in re.findall(r'#include "bnfastcore/(.+)"', header.read_text())
        ]
        for header in sorted(ENGINE.rglob("*.hpp"))
    }


def reached_from() -> dict[Path, set[Path]]:
    includes, reached = direct_includes(), dict[Path, set[Path]]()
    for header in graphlib.TopologicalSorter(includes).static_order():  # refuses a circle
        reached[header] = set(includes[header]).union(*map(reached.__getitem__, includes[header]))
    return reached


def faults() -> Iterator[str]:
    reached = reached_from()
    for header, includes in direct_includes().items():
        folder = header.parts[0]
        for included in includes:
            if FOLDERS.index(included.parts[0]) > FOLDERS.index(folder):
                yield f"{header} includes {included}, of a later folder"
        counting = sorted(other for other in reached[header] if other.parts[0] in COUNTING)
        if folder in SEARCHES and counting:
            yield f"{header} is part of a search, and reaches {counting[0]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
