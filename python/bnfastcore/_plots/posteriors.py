"""A variable's posterior as the label of its node: bars, or a density."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from bnfastcore._model.posteriors import ContinuousPosterior
from bnfastcore._plots import charts
from bnfastcore._plots.markup import block, image, text, tight
from bnfastcore._schema import Label, Name

_MOST_BARS = 10
_BAR_POINTS = 70
# A density is drawn in so many steps, which leave out this share of it at each end.
_STEPS, _TAIL = 40, 0.002
_DENSITY_POINTS = (120, 34)


def label(name: Name, posterior: ContinuousPosterior | Mapping[Label, float]) -> str:
    rows = _density(posterior) if isinstance(posterior, ContinuousPosterior) else _bars(posterior)
    title = _wide_row(f"<b>{text(name)}</b>")
    return f'<table border="0" cellspacing="2" cellpadding="1">{title}{rows}</table>'


def _wide_row(content: str) -> str:
    return f'<tr><td colspan="3">{content}</td></tr>'


def _density(posterior: ContinuousPosterior) -> str:
    if posterior.sd == 0:
        return _wide_row(f"{posterior.mean:.12g}")
    low, high = posterior.quantile(_TAIL), posterior.quantile(1 - _TAIL)
    edges = np.linspace(low, high, _STEPS + 1)
    shares = np.diff([posterior.cdf(edge) for edge in edges])
    curve = image(charts.silhouette(shares, *_DENSITY_POINTS), *_DENSITY_POINTS)

    def shown(number: float) -> str:
        """To the second digit of the standard deviation."""
        last = math.floor(math.log10(posterior.sd)) - 1
        style = f",.{max(0, -last)}f" if abs(last) < 9 else ".12g"
        return format(round(number, -last) + 0.0, style)

    axis = "".join(
        f'<td align="{side}" width="{_DENSITY_POINTS[0] // 2}">'
        f'<font point-size="8">{shown(end)}</font></td>'
        for side, end in (("left", low), ("right", high))
    )
    summary = f"{shown(posterior.mean)} ± {shown(posterior.sd)}"
    ends = tight(f"<tr>{axis}</tr>")
    return _wide_row(tight(f"<tr>{curve}</tr><tr><td>{ends}</td></tr>")) + _wide_row(summary)


def _bars(posterior: Mapping[Label, float]) -> str:
    likeliest = set(sorted(posterior, key=posterior.__getitem__, reverse=True)[:_MOST_BARS])
    bars = [(text(state), share) for state, share in posterior.items() if state in likeliest]
    if rest := [share for state, share in posterior.items() if state not in likeliest]:
        bars.append((f"<i>{len(rest)} more</i>", sum(rest)))
    return "".join(
        f'<tr><td align="right">{state}</td><td align="left">{_bar(share)}</td>'
        f'<td align="right">{share:.1%}</td></tr>'
        for state, share in bars
    )


def _bar(share: float) -> str:
    filled = round(share * _BAR_POINTS)
    cells = "".join(
        block(width, 9, colour)
        for width, colour in ((filled, charts.DARK), (_BAR_POINTS - filled, "#ffffff"))
        if width
    )
    return tight(f"<tr>{cells}</tr>")
