"""A variable's posterior as the label of its node: bars, or a density."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from bnfastcore._model.posteriors import ContinuousPosterior
from bnfastcore._plots.markup import block, text, tight
from bnfastcore._schema import Label, Name

_MOST_BARS = 10
_BAR_POINTS = 70
# A density is so many strips, which leave out this share of it at each end.
_STRIPS, _STRIP_POINTS, _DENSITY_POINTS, _TAIL = 40, 3, 34, 0.002
_INK = "#3b6ea5"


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
    return _wide_row(tight(f"<tr>{strips}</tr><tr>{axis}</tr>")) + _wide_row(summary)


def _strip(height: int) -> str:
    parts = ((_DENSITY_POINTS + 1 - height, "transparent"), (height, _INK))
    rows = "".join(f"<tr>{block(_STRIP_POINTS, *part)}</tr>" for part in parts)
    return f"<td>{tight(rows)}</td>"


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
        for width, colour in ((filled, _INK), (_BAR_POINTS - filled, "#ffffff"))
        if width
    )
    return tight(f"<tr>{cells}</tr>")
