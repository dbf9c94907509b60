"""CSV and its relatives. Python's reader looks at the first rows; pyarrow reads them all."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice, tee
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bnfastcore._base.errors import InputError, brief, warn
from bnfastcore._tables import csv_text, header, summary_rows
from bnfastcore._tables.blanks import without_blanks
from bnfastcore._tables.options import Layout
from bnfastcore._tables.raw import RawTable
from bnfastcore._tables.text_source import LONGEST_LINE, TextSource, Unpadder

_SEPARATORS = ",;\t|"
# Blocks that fit in the cache are read in half the time.
_SMALLEST_BLOCK = 1 << 19
_LARGEST_BLOCK = 1 << 30
# Ctrl-C is seen between such parts.
_VALUES_AT_A_TIME = 1 << 20
# Around a table that was copied from Markdown.
_FENCE = r"(?m)^(```|~~~)\w*[ \t]*(?=[\r\n]|\Z)"


def read(source: TextSource, layout: Layout) -> RawTable:
    with _long_cells():
        head = _head(source, layout)
        if re.match(_FENCE, "".join(head[:3]).lstrip()):
            source = source.rewritten(partial(re.sub, _FENCE, ""))
            head = _head(source, layout)
        sep = layout.sep or _hinted(head) or _separator(head, source.name)
        if not _is_aligned(head, sep):
            with suppress(header.MisfitError):  # the padding may start further down
                return _read(source, layout, sep, head)
        source = source.rewritten(Unpadder(sep), layout.skip_rows)
        return _read(source, layout, sep, _head(source, layout))


def _read(source: TextSource, layout: Layout, sep: str, head: list[str]) -> RawTable:
    if _hinted(head):
        head = ["\n", *head[1:]]
    records = list(_records(head, sep, layout.skip_rows, source))
    if len(head) >= header.ROWS_EXAMINED + _below(layout) and len(records) > 2:
        records.pop()  # it may go on in the next line
    found = header.find(records, layout, source.name)
    # A block holds some thousand rows, or a wide table would come in a million small pieces.
    block = min(max(_SMALLEST_BLOCK, 2000 * max(map(len, head))), 4 * LONGEST_LINE)
    columns = _read_columns(source, layout, sep, found, block)
    names = [csv_text.unguarded(name) if isinstance(name, str) else name for name in found.names]
    table = RawTable(names, columns[-len(names) :], is_text=True, sep=sep)
    return without_blanks(table)


def _below(layout: Layout) -> int:
    return layout.skip_after_header or 0


@contextmanager
def _long_cells() -> Iterator[None]:
    """Python's reader has one limit for the whole process, far below pyarrow's."""
    limit = csv.field_size_limit(max(LONGEST_LINE, csv.field_size_limit()))
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def _lines(source: TextSource, layout: Layout) -> Iterator[str]:
    return islice(source.lines(), layout.skip_rows, None)


def _head(source: TextSource, layout: Layout) -> list[str]:
    """Return the first lines, with any number of blank ones above them."""
    head, size, wanted = [], 0, header.ROWS_EXAMINED + _below(layout)
    for line in _lines(source, layout):
        if "\0" in line:
            raise source.has_nul()
        head.append(line)
        wanted += not size and line.isspace() and len(head) < _SMALLEST_BLOCK
        size += len(line.strip())
        if len(head) == wanted or (size > LONGEST_LINE and len(head) > 3 + _below(layout)):
            break
    return head


def _hinted(head: list[str]) -> str | None:
    """Excel has a way to name the separator."""
    hint = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None
    return hint[1] if hint else None


def _split(lines: Iterable[str], sep: str, **dialect: Any) -> Any:
    return csv.reader(lines, delimiter=sep, skipinitialspace=sep != " ", **dialect)


def _records(
    lines: Iterable[str], sep: str, line: int, source: TextSource
) -> Iterator[header.Record]:
    """Split lines, of which the first follows line number ``line``."""
    reader, above, widest = _split(lines, sep), line, 0
    try:
        for cells in reader:
            if len(cells) > widest:
                source.check_shape(widest := len(cells))
            yield header.Record(line + 1, above + reader.line_num, [cell.strip() for cell in cells])
            line = above + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {line + 1}: {error}; is a quote left open?"
        ) from None


def _widths(lines: Iterable[str], sep: str, **dialect: Any) -> list[int]:
    """Return the number of cells of each row that has any."""
    try:
        return [len(cells) for cells in _split(lines, sep, **dialect) if any(map(str.strip, cells))]
    except csv.Error:
        return []


def _unpadded(head: list[str], sep: str) -> list[str]:
    return list(map(Unpadder(sep), head))


def _is_aligned(head: list[str], sep: str) -> bool:
    """Whether padding must go first. Two spaces may as well have an empty cell between them."""
    if (unpadded := _unpadded(head, sep)) == head:
        return False
    return sep != " " or len(set(_widths(unpadded, sep))) <= len(set(_widths(head, sep)))


def _separator(head: list[str], source: str) -> str:
    """Return the separator that splits the largest share of rows alike; of equals, not a comma."""

    def rating(sep: str) -> tuple[float, bool, int, int]:
        if not any(sep in line for line in head):
            return 0, False, 0, 0
        widths = Counter(_widths(head, sep))
        rows, width = max(
            ((rows, size) for size, rows in widths.items() if size > 1), default=(0, 0)
        )
        # A share, since the wrong separator can miss quotes, and so see more rows.
        return rows / max(1, widths.total()), sep != ",", width, rows

    lines = [line for line in head if line.strip()]
    if lines and re.match(r'\s*\[?\s*(\{\s*"|[\[{]\s*$)', lines[0]):
        raise InputError(f"{source} holds JSON; load it, and pass its records or its columns")
    if lines and re.fullmatch(r'("[^"]*" +)+"[^"]*"\s*', lines[0]):  # as R writes a table
        return " "
    ratings = {sep: rating(sep) for sep in _SEPARATORS}
    best = max(ratings, key=ratings.__getitem__)
    alike = ratings[best][-1]
    _refuse_triangle(lines, source)
    if alike and (best in lines[0] or 2 * alike > len(lines)):
        return best
    names, *words = _widths(_unpadded(lines, " "), " ") or [0]
    has_row_names = names > 1 or '" "' in "".join(lines[1:2])
    if len(words) > 1 and min(words) > 1 and set(words) in ({names}, {names + has_row_names}):
        raise InputError(
            f"{source} may be separated by spaces; pass sep=' ' if so, "
            "or sep=',' if it has one column"
        )
    return ","


def _refuse_triangle(lines: list[str], source: str) -> None:
    """Tetrad writes the sample size, the names, and then the lower triangle of a matrix."""
    sizes = [len(re.split(r"[\s,]+", line.strip())) for line in lines]
    if len(lines) > 3 and lines[0].strip().isdecimal() and sizes[2:] == [*range(1, len(lines) - 1)]:
        raise InputError(f"{source} holds a covariance matrix, and learning needs the rows")


def _read_columns(
    source: TextSource, layout: Layout, sep: str, found: header.Header, block: int
) -> list[Any]:
    whole = min(max(block, 4 * source.size), _LARGEST_BLOCK)
    parse = partial(_parse, source, sep, found, layout.allows_all_threads())
    try:
        columns, unusual = parse(block)
    except (pa.ArrowInvalid, UnicodeError):
        parse = partial(parse, notes=_notes_at_the_end(source, layout, sep, found))
        unusual = None
    # pyarrow fails on a row, or lines to skip, longer than a block. And it loses the LF of a
    # quoted CRLF that a block's end divides.
    if unusual is None or (block < source.size and any("\r" in value for value in unusual)):
        try:
            columns, unusual = parse(whole)
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise header.MisfitError(f"cannot read {source.name}: {error}") from None
    if any("\0" in value for value in unusual):
        raise source.has_nul()
    if any("\r" in value or "\n" in value for value in unusual):
        _refuse_stray_quotes(source, layout, sep, found.width)
    if any(value.startswith("'") for value in unusual):
        return [pa.chunked_array(map(_unguarded, column.chunks), column.type) for column in columns]
    return columns


def _parse(
    source: TextSource,
    sep: str,
    found: header.Header,
    use_threads: bool,
    block: int,
    notes: Collection[str] = (),
) -> tuple[list[Any], list[str]]:
    """Return the columns, and their values with a line break, a NUL or a leading apostrophe."""
    fields, skipped = [str(place) for place in range(found.width)], {"", *notes}
    with source.open() as stream:
        table = pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(
                skip_rows=found.lines_above_data,
                column_names=fields,
                encoding=source.encoding,
                block_size=block,
                # One block gains little from threads, and pyarrow 18's can deadlock as they end.
                use_threads=use_threads and source.size > block,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=sep,
                newlines_in_values=True,
                invalid_row_handler=lambda row: (
                    "skip" if _bare(row.text, sep) in skipped else "error"
                ),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(fields, pa.dictionary(pa.int32(), pa.string())),
                check_utf8=False,  # checking the distinct values alone is far quicker
            ),
        )
    chunks = [chunk.dictionary for column in table.columns for chunk in column.chunks]
    values = pa.chunked_array(chunks, pa.string())
    unusual = []
    for first in range(0, len(values), _VALUES_AT_A_TIME):
        part = values.slice(first, _VALUES_AT_A_TIME)
        part.validate(full=True)
        unusual += part.filter(pc.match_substring_regex(part, r"^'|[\r\n\x00]")).to_pylist()
    return list(table.columns), unusual


def _unguarded(chunk: Any) -> Any:
    if not pc.any(pc.starts_with(chunk.dictionary, "'")).as_py():
        return chunk
    values = pa.array(map(csv_text.unguarded, chunk.dictionary.to_pylist())).dictionary_encode()
    return values.take(chunk.indices)


def _bare(line: str, sep: str) -> str:
    return re.sub(f'[\\s"{re.escape(sep)}]', "", line)


def _notes_at_the_end(
    source: TextSource, layout: Layout, sep: str, found: header.Header
) -> list[str]:
    """Any other ragged row is refused. pyarrow's threads do not know their line numbers."""
    notes: list[header.Record] = []
    for row in _records(_lines(source, layout), sep, layout.skip_rows, source):
        if row.first_line <= found.lines_above_data or not row.filled:
            continue
        is_short = len(row.cells) < found.width
        if is_short and (notes or summary_rows.has_mark_of_note(row.cells[0])):
            notes.append(row)
        elif notes or len(row.cells) != found.width:
            ragged = notes[0] if notes else row
            raise header.MisfitError(
                f"{source.name}, line {ragged.first_line}: {len(ragged.cells)} fields, "
                f"but the table has {found.width} columns"
            )
    if notes:
        warn(f"{source.name}: left out the note {brief(notes[0].cells[0])}, below the table")
    return [_bare("".join(note.cells), sep) for note in notes]


def _refuse_stray_quotes(source: TextSource, layout: Layout, sep: str, width: int) -> None:
    """A quote swallows the lines up to the next one, and no row need look ragged.

    Two stray ones even make a valid cell, but each of its lines is then a whole row.
    """
    parsed, plain = tee(_lines(source, layout))
    reader, line = _split(parsed, sep, strict=True), 0
    suspects, genuine = [], 0
    try:
        for _ in reader:
            if len(lines := list(islice(plain, reader.line_num - line))) > 1:
                if width > 1 and set(_widths(lines, sep, quoting=csv.QUOTE_NONE)) == {width}:
                    suspects.append(layout.skip_rows + line + 1)
                else:
                    genuine += 1
            line = reader.line_num
    except csv.Error:
        raise header.MisfitError(
            f"{source.name}, line {layout.skip_rows + line + 1}: a quote is left open"
        ) from None
    if len(suspects) > genuine:
        raise header.MisfitError(
            f"{source.name}, line {suspects[0]}: a stray quote makes one cell of several rows; "
            "remove it, or if the cell is meant so, pass the table as a frame"
        )
