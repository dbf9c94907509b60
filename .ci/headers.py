#!/usr/bin/env python3
"""Checks that each of the engine's headers compiles alone.

One file can check a whole chain of headers in which each includes the one before, since the
compiler has then seen nothing, on reaching a header, that the header does not include itself.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from includes import ENGINE, reached_from

FLAGS = ["-std=c++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ENGINE.parent}"]


def chains() -> Iterator[list[Path]]:
    """Yield the fewest chains that cover all headers, by a maximum matching (Fulkerson 1956)."""
    reached = reached_from()
    after: dict[Path, Path] = {}

    def link(header: Path, tried: set[Path]) -> bool:
        for earlier in sorted(reached[header], key=lambda other: (-len(reached[other]), other)):
            if earlier in tried:
                continue
            tried.add(earlier)
            if earlier not in after or link(after[earlier], tried):
                after[earlier] = header
                return True
        return False

    for header in reached:
        link(header, set())
    for first in sorted(reached.keys() - after.values()):
        chain = [first]
        while chain[-1] in after:
            chain.append(after[chain[-1]])
        yield chain


def compiles(chain: list[Path]) -> bool:
    source = "".join(f'#include "bnfastcore/{header}"\n' for header in chain)
    command = [os.environ.get("CXX", "c++"), *FLAGS, "-xc++", "-"]
    return subprocess.run(command, input=source, text=True, check=False).returncode == 0


if __name__ == "__main__":
    failed = [chain for chain in chains() if not compiles(chain)]
    sys.exit(f"{len(failed)} chains of headers do not compile" if failed else None)
