"""Charts of a search, of arc strengths and of a density."""

from __future__ import annotations

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base.errors import require
from bnfastcore._plots.picture import Picture

_Trace: TypeAlias = Sequence[tuple[float, float]]

DARK, _LIGHT, _AMBER = "#3b6ea5", "#a9c4e0", "#c98a1b"
_LONGEST_NAME = 30
_POINTS_AN_INCH = 72


def score_over_time(trace: _Trace, bounds: _Trace, seconds: float) -> Picture:
    axes = _axes(3.6)

    def draw(steps: _Trace, **style: str) -> None:
        # The first entry is what the search began from, which would flatten the rest.
        points = [*(steps[1:] or steps), *((seconds, score) for _, score in steps[-1:])]
        axes.step(*zip(*points, strict=True), where="post", **style)

    draw(trace, color=DARK, label="best network")
    if bounds:
        draw(bounds, color=_AMBER, label="upper bound")
        axes.legend(frameon=False)
    axes.set(xscale="log", xlabel="seconds", ylabel="score" if bounds else "best score")
    ticks = require("matplotlib.ticker", "drawing a chart", "plot")
    axes.xaxis.set_major_locator(ticks.LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)
    return _picture(axes.figure)


def arc_strengths(rows: Sequence[Mapping[str, Any]], threshold: float) -> Picture:
    axes = _axes(1.3 + 0.22 * len(rows))
    places = range(len(rows))
    forward = [row["strength"] * row["direction"] for row in rows]
    axes.barh(places, [row["strength"] for row in rows], color=_LIGHT, label="the other way")
    axes.barh(places, forward, color=DARK, label="this way")
    axes.axvline(threshold, color=_AMBER, linestyle="--", label="threshold")
    labels = [f"{_short(row['parent'])} \u2192 {_short(row['child'])}" for row in rows]
    axes.set_yticks(places, labels, parse_math=False, fontsize=9)
    axes.set(xlim=(0, 1.01), ylim=(max(1, len(rows)) - 0.4, -0.6), xlabel="share of the replicates")
    axes.figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return _picture(axes.figure)


def silhouette(heights: NDArray[np.float64], width: int, height: int) -> bytes:
    """Return a PNG of so many points, with the area under a curve and nothing else."""
    figure = _figure(width / _POINTS_AN_INCH, height / _POINTS_AN_INCH)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, len(heights) - 1))
    axes.fill_between(range(len(heights)), heights, color=DARK, linewidth=0.5)
    axes.set_axis_off()
    axes.set_ylim(bottom=0)
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=4 * _POINTS_AN_INCH, transparent=True)
    return content.getvalue()


def _short(name: str, longest: int = _LONGEST_NAME) -> str:
    line = "".join(sign if sign.isprintable() else " " for sign in name)
    return line if len(line) <= longest else f"{line[: longest - 1]}\u2026"


def _figure(width: float, height: float, layout: str = "none") -> Any:
    figures = require("matplotlib.figure", "drawing a chart", "plot")
    return figures.Figure(figsize=(width, height), layout=layout)


def _axes(height: float) -> Any:
    axes = _figure(7, height, "constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _picture(figure: Any) -> Picture:
    def render(kind: str) -> bytes:
        content = io.BytesIO()
        matplotlib = require("matplotlib", "drawing a chart", "plot")
        with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            if kind == "svg":  # its viewer supplies the fonts
                warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(content, format=kind, dpi=120)
        return content.getvalue()

    return Picture(render)
