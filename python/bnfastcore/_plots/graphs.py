"""A network's graph, with posterior bars if asked for."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence

from bnfastcore._base.errors import TooLargeError, require
from bnfastcore._formats import dot, identifiers
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.queries import Evidence, marginals
from bnfastcore._plots import graphviz
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Label, Name, spelled

# Layers show which way arcs go, but laying out more variables than this in layers takes long.
_MOST_IN_LAYERS = 250
_MOST_DRAWN = 3000
_MOST_BARS = 10
_BAR_POINTS = 70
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
            look.append(f"label=<{_bars(names[index], posteriors[names[index]])}>")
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


def _bars(name: Name, posterior: Mapping[Label, float]) -> str:
    likeliest = set(sorted(posterior, key=posterior.__getitem__, reverse=True)[:_MOST_BARS])
    bars = [(_text(label), share) for label, share in posterior.items() if label in likeliest]
    if rest := [share for label, share in posterior.items() if label not in likeliest]:
        bars.append((f"<i>{len(rest)} more</i>", sum(rest)))
    rows = "".join(
        f'<tr><td align="right">{label}</td><td align="left">{_bar(share)}</td>'
        f'<td align="right">{share:.1%}</td></tr>'
        for label, share in bars
    )
    title = f'<tr><td colspan="3"><b>{_text(name)}</b></td></tr>'
    return f'<table border="0" cellspacing="2" cellpadding="1">{title}{rows}</table>'


def _bar(share: float) -> str:
    filled = round(share * _BAR_POINTS)
    cells = "".join(
        f'<td fixedsize="true" width="{width}" height="9" bgcolor="{colour}"></td>'
        for width, colour in ((filled, "#3b6ea5"), (_BAR_POINTS - filled, "#ffffff"))
        if width
    )
    return f'<table border="0" cellspacing="0" cellpadding="0"><tr>{cells}</tr></table>'
