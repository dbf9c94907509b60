"""Images within a label. Graphviz reads them only from files, and its SVG only names those."""

from __future__ import annotations

import base64
import html
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def as_files(source: str) -> Iterator[tuple[str, Callable[[bytes], bytes]]]:
    """Yield DOT with a file for each `markup.image`, and what puts the images back into its SVG."""
    addresses: list[bytes] = []

    def inlined(svg: bytes) -> bytes:
        link = rb'(?<=<image xlink:href=")[^"]*?(\d+)\.png'
        return re.sub(link, lambda found: addresses[int(found[1])], svg)

    with tempfile.TemporaryDirectory() as folder:

        def stored(found: re.Match[str]) -> str:
            path = Path(folder, f"{len(addresses)}.png")
            path.write_bytes(base64.b64decode(found[1]))
            addresses.append(found[0].encode())
            return html.escape(str(path))

        yield re.sub(r'(?<=<img src=")data:image/png;base64,([^"]*)', stored, source), inlined
