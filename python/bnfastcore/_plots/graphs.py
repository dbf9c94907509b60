"""A network's graph, with posteriors if asked for."""

from __future__ import annotations

import html
import math
from collections.abc import Mapping, Sequence

import numpy as np

from bnfastcore._base.errors import TooLargeError, require
from bnfastcore._formats import dot, identifiers
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.posteriors import ContinuousPosterior
from bnfastcore._model.queries import Evidence, marginals
from bnfastcore._plots import graphviz
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Label, Name, spelled

# Layers show which way arcs go, but laying out more variables than this in layers takes long.
_MOST_IN_LAYERS = 250
_MOST_DRAWN = 3000
_MOST_BARS = 10
_BAR_POINTS = 70
# A density is so many strips, which leave out this share of it at each end.
_STRIPS, _STRIP_POINTS, _DENSITY_POINTS, _TAIL = 40, 3, 34, 0.002
_INK = "#3b6ea5"
_LARGEST_PNG_INCHES = 40
_OBSERVED = 'fillcolor="#fdebc8", color="#c98a1b"'


def network(
    net: BayesNet, centres: Sequence[int], depth: int, evidence: Evidence | None
) -> Picture:
    require("pygraphviz", "drawing a network", "plot")
    names = net.variables.names
    shown = net.graph.neighbourhood(centres, depth) if centres else range(len(names))
    if len(shown) > _MOST_DRAWN:
        raise TooLargeError(
            f"{len(shown):,} variables are too many to draw; the limit is {_MOST_DRAWN:,}. "
            "around= draws the neighbourhood of a few"
        )
    looks: dict[int, list[str]] = {index: ["penwidth=2.5"] for index in centres}
    if evidence is not None:
        observed = dict(net.variables.evidence(evidence))
        posteriors = marginals(net, [names[index] for index in shown], evidence)
        for index in shown:
            look = looks.setdefault(index, [])
            look.append(f"label=<{_node(names[index], posteriors[names[index]])}>")
            look += [_OBSERVED] * (index in observed)
    source = dot.write(net, shown, {index: ", ".join(look) for index, look in looks.items()})

    def render(kind: str) -> bytes:
        size = {"dpi": 120, "size": _LARGEST_PNG_INCHES} if kind == "png" else {}
        if len(shown) <= _MOST_IN_LAYERS:
            return graphviz.draw(source, kind, "dot", size)
        spread = {"overlap": "prism", "outputorder": "edgesfirst"}
        return graphviz.draw(source, kind, "sfdp", {**size, **spread})

    return Picture(render)


def _text(value: object) -> str:
    text = html.escape(identifiers.printable(spelled(value)), quote=False)
    return text.replace("\\", "\\\\").replace("\n", "<br/>") or " "


def _node(name: Name, posterior: ContinuousPosterior | Mapping[Label, float]) -> str:
    rows = _density(posterior) if isinstance(posterior, ContinuousPosterior) else _bars(posterior)
    title = _wide_row(f"<b>{_text(name)}</b>")
    return f'<table border="0" cellspacing="2" cellpadding="1">{title}{rows}</table>'


def _wide_row(content: str) -> str:
    return f'<tr><td colspan="3">{content}</td></tr>'


def _tight(rows: str) -> str:
    return f'<table border="0" cellspacing="0" cellpadding="0">{rows}</table>'


def _block(width: int, height: int, colour: str) -> str:
    return f'<td fixedsize="true" width="{width}" height="{height}" bgcolor="{colour}"></td>'


def _strip(height: int) -> str:
    parts = ((_DENSITY_POINTS + 1 - height, "transparent"), (height, _INK))
    rows = "".join(f"<tr>{_block(_STRIP_POINTS, *part)}</tr>" for part in parts)
    return f"<td>{_tight(rows)}</td>"


def _density(posterior: ContinuousPosterior) -> str:
    if posterior.sd == 0:
        return _wide_row(f"{posterior.mean:.12g}")
    low, high = posterior.quantile(_TAIL), posterior.quantile(1 - _TAIL)
    shares = np.diff([posterior.cdf(it) for it in np.linspace(low, high, _STRIPS + 1)])
    heights = np.ceil(_DENSITY_POINTS * (shares / (shares.max() or 1))).clip(1)
    strips = "".join(map(_strip, heights.astype(int)))

    def shown(number: float) -> str:
        """To the second digit of the standard deviation."""
        last = math.floor(math.log10(posterior.sd)) - 1
        style = f",.{max(0, -last)}f" if abs(last) < 9 else ".12g"
        return format(round(number, -last) + 0.0, style)

    axis = "".join(
        f'<td align="{side}" colspan="{_STRIPS // 2}"><font point-size="8">{shown(end)}</font></td>'
        for side, end in (("left", low), ("right", high))
    )
    summary = f"{shown(posterior.mean)} ± {shown(posterior.sd)}"
    return _wide_row(_tight(f"<tr>{strips}</tr><tr>{axis}</tr>")) + _wide_row(summary)


def _bars(posterior: Mapping[Label, float]) -> str:
    likeliest = set(sorted(posterior, key=posterior.__getitem__, reverse=True)[:_MOST_BARS])
    bars = [(_text(label), share) for label, share in posterior.items() if label in likeliest]
    if rest := [share for label, share in posterior.items() if label not in likeliest]:
        bars.append((f"<i>{len(rest)} more</i>", sum(rest)))
    return "".join(
        f'<tr><td align="right">{label}</td><td align="left">{_bar(share)}</td>'
        f'<td align="right">{share:.1%}</td></tr>'
        for label, share in bars
    )


def _bar(share: float) -> str:
    filled = round(share * _BAR_POINTS)
    cells = "".join(
        _block(width, 9, colour)
        for width, colour in ((filled, _INK), (_BAR_POINTS - filled, "#ffffff"))
        if width
    )
    return _tight(f"<tr>{cells}</tr>")
