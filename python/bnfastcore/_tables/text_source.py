"""Text that can be read more than once: from a file, a compressed file or memory."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from bnfastcore import _core
from bnfastcore._base import files
from bnfastcore._base.errors import InputError, TooLargeError, engine_errors

# In characters: 256 for each column of the widest table.
LONGEST_LINE = 1 << 24
_BLOCK = 1 << 22
# A compressed file is unpacked to count its lines. Up to this size it is then kept, not read twice.
_MOST_KEPT = 1 << 28
# A smaller file cannot be past the limits on rows and cells.
_SURELY_WITHIN_LIMITS = 2 * _core.MAX_ROWS
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
_SIGNATURES = {
    b"PK\3\4": "a zip archive: unpack it, or if it is a workbook, name it .xlsx or .ods",
    b"\xfd7zXZ": "compressed by xz: unpack it, or use gzip",
    b"7z\xbc\xaf": "a 7z archive: unpack it",
    b"\x1f\x8b": "compressed by gzip: name it .gz",
    b"\xd0\xcf\x11\xe0": "an Office document: if it is a workbook, name it .xls",
    b"PAR1\x15": "a Parquet file: name it .parquet",
    b"%PDF-": "a PDF document, and no table",
}


@dataclass
class TextSource:
    name: str
    encoding: str
    # Returns a new pyarrow stream of the bytes.
    open: Callable[[], Any]
    size: int
    # Known only for a file that might be past the limits.
    line_count: int = 0

    @classmethod
    def of_bytes(cls, name: str, content: Any, encoding: str = "utf-8") -> TextSource:
        return cls(name, encoding, partial(pa.BufferReader, content), len(content))

    @classmethod
    def of_file(cls, path: Path, encoding: str) -> TextSource:
        if path.exists() and not path.is_file():  # a pipe can be read only once
            content = files.read_bytes(path)
            return cls.of_bytes(str(path), content, _encoding_of(content[:8], path, encoding))
        compression = "gzip" if files.is_gzip(path) else "detect"
        opener = partial(pa.input_stream, path, compression)
        source = cls(str(path), encoding, opener, path.stat().st_size)
        with source.open() as stream:
            source.encoding = _encoding_of(stream.read(8), path, encoding)
            is_small = stream.seekable() and source.size < _SURELY_WITHIN_LIMITS
        return source if is_small else source._counted()

    def _counted(self) -> TextSource:
        kept, size, ends, unbroken = io.BytesIO(), 0, np.zeros(2, np.int64), 0
        with self.open() as stream:
            while block := stream.read(_BLOCK):
                octets = np.frombuffer(block, np.uint8)
                found = [np.count_nonzero(octets == end) for end in b"\n\r"]
                ends += found
                unbroken = 0 if any(found) else unbroken + len(block)
                if unbroken > 4 * LONGEST_LINE:
                    raise self._long_line()
                if ends.max() > _core.MAX_ROWS + 1:
                    raise TooLargeError(f"{self.name} is over the limit of {_core.MAX_ROWS:,} rows")
                if (size := size + len(block)) <= _MOST_KEPT:
                    kept.write(block)
        opener = partial(pa.BufferReader, kept.getvalue()) if size <= _MOST_KEPT else self.open
        return TextSource(self.name, self.encoding, opener, size, int(ends.max()))

    def check_shape(self, columns: int) -> None:
        with engine_errors(prefix=f"{self.name}: "):
            _core.check_shape(max(1, self.line_count - 1), max(1, columns))

    def _long_line(self) -> TooLargeError:
        return TooLargeError(
            f"{self.name} has a line over the limit of {LONGEST_LINE:,} characters"
        )

    def not_text(self) -> InputError:
        return InputError(
            f"{self.name} is not {self.encoding} text; pass encoding= with its encoding, "
            "such as 'cp1252' or 'utf-16'"
        )

    def has_nul(self) -> InputError:
        number, line = next(
            numbered for numbered in enumerate(self.lines(), 1) if "\0" in numbered[1]
        )
        if 3 * line.count("\0") > len(line):  # every other byte, as in UTF-16
            return self.not_text()
        return InputError(f"{self.name}, line {number} has a NUL byte, which is no text; remove it")

    @contextmanager
    def _text(self) -> Iterator[io.TextIOWrapper]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            with io.TextIOWrapper(self.open(), encoding, newline="") as text:
                yield text
        except UnicodeError:
            raise self.not_text() from None

    def lines(self) -> Iterator[str]:
        with self._text() as text:
            while line := text.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise self._long_line()
                yield line

    def rewritten(self, edit: Callable[[str], str], skipped: int = 0) -> TextSource:
        """Return the text with its first lines emptied, and blocks of whole lines edited."""
        content = io.BytesIO()
        with self._text() as text:
            for _ in range(skipped):
                if not text.readline():
                    break
                content.write(b"\n")
            while block := text.read(_BLOCK) + text.readline(LONGEST_LINE):
                content.write(edit(block).encode(errors="replace"))
        return TextSource.of_bytes(self.name, content.getvalue())


def _encoding_of(start: bytes, path: Path, given: str) -> str:
    """A file's first bytes may declare its encoding, or show that it is no text."""
    for signature, what in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"{path} is {what}")
    return next((name for marks, name in _MARKS.items() if start.startswith(marks)), given)


class Unpadder:
    """Takes out, block by block, the padding that pyarrow's parser cannot pass over.

    That is runs of spaces where they separate, and else spaces between a separator and a quote.
    """

    def __init__(self, sep: str) -> None:
        self._sep = sep
        self._is_in_quotes = False

    def __call__(self, block: str) -> str:
        parts = block.split('"')
        outside = slice(int(self._is_in_quotes), None, 2)
        # A NUL stands for each quoted stretch.
        lead = "\0" if self._is_in_quotes else "\n"
        self._is_in_quotes ^= len(parts) % 2 == 0
        if "\0" in block or not parts[outside]:
            return block
        tail = "\0" if self._is_in_quotes else "\n"
        text = self._unpadded(lead + "\0".join(parts[outside]) + tail)
        parts[outside] = text[1:-1].split("\0")
        return '"'.join(parts)

    def _unpadded(self, text: str) -> str:
        if self._sep != " ":
            pad, ends = " " if self._sep == "\t" else " \t", rf"[{re.escape(self._sep)}\r\n]"
            return re.sub(rf"(?<={ends})[{pad}]+(?=\0)|(?<=\0)[{pad}]+(?={ends})", "", text)
        text = text.replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        for end in "\r\n":
            text = text.replace(f" {end}", end).replace(f"{end} ", end)
        return text
