"""CSV and its relatives. Python's reader looks at the first rows; pyarrow reads them all."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bnfastcore import _core
from bnfastcore._base.errors import InputError, brief, engine_errors, warn
from bnfastcore._tables import header
from bnfastcore._tables.blanks import without_blanks
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import RawTable

_SEPARATORS = ",;\t|"


@dataclass
class TextSource:
    name: str
    # Returns a new pyarrow stream of the bytes.
    open: Callable[[], Any]

    @classmethod
    def of_text(cls, name: str, text: str) -> TextSource:
        content = text.encode(errors="replace")
        return cls(name, lambda: pa.BufferReader(content))


def read(source: TextSource, layout: Layout) -> RawTable:
    with _lines(source, layout) as lines:
        head = list(islice(lines, header.ROWS_EXAMINED + layout.skip_after_header))
    if any("\0" in line for line in head):
        raise _not_text(source, layout)
    sep = layout.sep
    if head and (hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # Excel's way to name it
        sep, head[0] = sep or hint[1], "\n"
    sep = sep or _separator(head, source.name)
    records = list(_records(head, sep, layout.skip_rows, source.name))
    if len(head) == header.ROWS_EXAMINED + layout.skip_after_header and len(records) > 2:
        records.pop()  # it may go on in the next line
    with engine_errors(prefix=f"{source.name}: "):
        _core.check_shape(1, max((len(record.cells) for record in records), default=1) or 1)
    found = header.find(records, layout, source.name)
    longest = max(map(len, head))
    columns = _read_columns(source, layout, sep, found, longest)
    table = RawTable(found.names, columns, is_text=True, has_lists=sep == ",")
    return without_blanks(table, source.name)


def _not_text(source: TextSource, layout: Layout) -> InputError:
    return InputError(
        f"{source.name} is not {layout.encoding} text; pass encoding= with its encoding, "
        "such as 'cp1252' or 'utf-16'"
    )


@contextmanager
def _lines(source: TextSource, layout: Layout) -> Iterator[Iterator[str]]:
    encoding = "utf-8-sig" if layout.encoding == "utf-8" else layout.encoding
    try:
        with io.TextIOWrapper(source.open(), encoding, newline="") as text:
            yield islice(text, layout.skip_rows, None)
    except UnicodeError:
        raise _not_text(source, layout) from None


def _records(lines: Iterable[str], sep: str, line: int, source: str) -> Iterator[header.Record]:
    """Split lines, of which the first follows line number ``line``."""
    reader, above = csv.reader(lines, delimiter=sep, skipinitialspace=sep != " "), line
    try:
        for cells in reader:
            yield header.Record(line + 1, above + reader.line_num, [cell.strip() for cell in cells])
            line = above + reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, line {line + 1}: {error}; is a quote left open?") from None


def _separator(head: list[str], source: str) -> str:
    """Return the separator that splits the largest share of rows alike; of equals, not a comma."""

    def rating(sep: str) -> tuple[float, bool, int, int]:
        if not any(sep in line for line in head):
            return 0, False, 0, 0
        widths = Counter(len(row.cells) for row in _records(head, sep, 0, source) if row.filled)
        rows, width = max(((rows, it) for it, rows in widths.items() if it > 1), default=(0, 0))
        # A share, since the wrong separator can miss quotes, and so see more rows.
        return rows / max(1, widths.total()), sep != ",", width, rows

    ratings = {sep: rating(sep) for sep in _SEPARATORS}
    best = max(ratings, key=ratings.__getitem__)
    alike = ratings[best][-1]
    lines = [line for line in head if line.strip()]
    if alike and (best in lines[0] or 2 * alike > len(lines)):
        return best
    words = {len(line.split()) for line in lines}
    if len(lines) > 2 and len(words) == 1 and words != {1}:
        raise InputError(
            f"{source} may be separated by spaces; pass sep=' ' if so, "
            "or sep=',' if it has one column"
        )
    return ","


def _read_columns(
    source: TextSource, layout: Layout, sep: str, found: header.Header, longest_line: int
) -> list[Any]:
    fields = [str(place) for place in range(found.width)]
    # Blocks that fit in the cache are read in half the time. But one holds some thousand rows, or
    # a wide table would come in a million small pieces.
    block_size = min(max(1 << 19, 2000 * longest_line), 1 << 26)
    try:
        with source.open() as stream:
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    skip_rows=found.lines_above_data,
                    column_names=fields,
                    encoding=layout.encoding,
                    block_size=block_size,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=sep,
                    newlines_in_values=True,
                    invalid_row_handler=lambda row: (
                        "error" if row.text.strip(f' \t"{sep}') else "skip"
                    ),
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(fields, pa.dictionary(pa.int32(), pa.string())),
                    check_utf8=False,  # checking the distinct values alone is far quicker
                ),
            )
        chunks = [chunk.dictionary for column in table.columns for chunk in column.chunks]
        values = pa.chunked_array(chunks, pa.string())
        values.validate(full=True)
    except (pa.ArrowInvalid, UnicodeError) as error:
        # pyarrow's threads do not know their line numbers, so look for the fault again.
        with _lines(source, layout) as lines:
            for row in _records(lines, sep, layout.skip_rows, source.name):
                if (
                    row.first_line > found.lines_above_data
                    and row.filled
                    and len(row.cells) != found.width
                ):
                    raise InputError(
                        f"{source.name}, line {row.first_line}: {len(row.cells)} fields, "
                        f"but the table has {found.width} columns"
                    ) from None
        raise InputError(f"cannot read {source.name}: {error}") from None
    if several_lines := values.filter(pc.match_substring_regex(values, r"[\r\n]")).to_pylist():
        _refuse_open_quote(source, layout, sep)
        _notice_swallowed_rows(several_lines, sep, found.width, source.name)
    return list(table.columns)


def _refuse_open_quote(source: TextSource, layout: Layout, sep: str) -> None:
    """An open quote swallows the lines up to the next one, and no row need look ragged."""
    with _lines(source, layout) as lines:
        reader, line = csv.reader(lines, delimiter=sep, strict=True), 0
        try:
            for _ in reader:
                line = reader.line_num
        except csv.Error:
            raise InputError(
                f"{source.name}, line {layout.skip_rows + line + 1}: a quote is left open"
            ) from None


def _notice_swallowed_rows(values: list[str], sep: str, width: int, source: str) -> None:
    """Two stray quotes make a valid cell, but its inner lines are then whole rows."""
    for value in values:
        inner = value.splitlines()[1:-1]
        if inner and width > 1 and all(line.count(sep) == width - 1 for line in inner):
            warn(f"{source}: the quoted cell {brief(value)} seems to hold rows; is a quote stray?")
            return
