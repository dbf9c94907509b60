"""A legend as a Graphviz label."""

from __future__ import annotations

from collections.abc import Sequence

from bnfastcore._model.marked_graph import Mark
from bnfastcore._plots.drawing import Box, Sample
from bnfastcore._plots.markup import block, text, tight

# A longer legend is set in columns, so that much evidence does not dwarf the graph.
_ROWS_IN_A_COLUMN, _MOST_COLUMNS = 12, 4
_LINE_POINTS = 25
_SIGNS = {Mark.ARROW: "\u25ba", Mark.CIRCLE: "\u25cb"}
_LEFT_SIGNS = _SIGNS | {Mark.ARROW: "\u25c4"}
_HOLLOW_ARROW = "\u25bb"


def label(entries: Sequence[tuple[Box | Sample, str]], gap_points: int) -> str:
    """The gap is above it."""
    cells = [
        f'<td align="left">{_box(look) if isinstance(look, Box) else _line(look)}</td>'
        f'<td align="left" balign="left">{text(meaning)}</td>'
        for look, meaning in entries
    ]
    height = max(min(len(cells), _ROWS_IN_A_COLUMN), -(-len(cells) // _MOST_COLUMNS))
    rows = "".join(f"<tr>{''.join(cells[row::height])}</tr>" for row in range(height))
    gap = f"<tr>{block(1, gap_points, 'transparent')}</tr>" if gap_points else ""
    return f'<table border="0" cellspacing="3" cellpadding="0">{gap}{rows}</table>'


def _box(box: Box) -> str:
    return (
        f'<table fixedsize="true" width="{_LINE_POINTS}" height="12" cellborder="0" '
        f'border="{round(box.width)}" color="{box.colour}" bgcolor="{box.fill}">'
        "<tr><td></td></tr></table>"
    )


def _line(sample: Sample) -> str:
    line = sample.line
    pieces = [line.colour, "transparent"] * 2 + [line.colour] if line.dashed else [line.colour]
    height = max(1, round(line.width))
    stroke = "".join(block(_LINE_POINTS // len(pieces), height, colour) for colour in pieces)
    size = f'fixedsize="true" width="{_LINE_POINTS}" height="{height}"'
    cells = f"<td>{tight(f'<tr>{stroke}</tr>', size)}</td>"
    if sign := _HOLLOW_ARROW if line.hollow else _SIGNS.get(sample.mark):
        cells += f'<td><font color="{line.colour}">{sign}</font></td>'
    if sign := _LEFT_SIGNS.get(sample.left_mark):
        cells = f'<td><font color="{line.colour}">{sign}</font></td>{cells}'
    return tight(f"<tr>{cells}</tr>")
