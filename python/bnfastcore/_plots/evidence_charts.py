"""Charts of what rows say: an effect's curve, and a network's fit to them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bnfastcore._model.check_values import CheckRecord, Profile
from bnfastcore._model.curves import CurveRecord
from bnfastcore._plots import charts
from bnfastcore._plots.charts import _AMBER, _LIGHT, DARK
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Name

_GREY = "#8a96a3"
_LONGEST_TICK = 12


def effect_curve(curve: CurveRecord) -> Picture:
    axes = charts._axes(3.8)
    values, means, low, high = np.array(
        sorted(zip(curve.values, curve.means, curve.low, curve.high, strict=True))
    ).T
    axes.fill_between(values, low, high, color=_LIGHT, label=f"{100 * curve.level:g}% interval")
    axes.plot(values, means, color=DARK, marker="o" if len(values) <= 16 else "", label="estimate")
    _label(axes, f"{charts._short(str(curve.cause))}, as set", curve._followed.removeprefix("the "))
    axes.legend(frameon=False)
    axes.grid(alpha=0.3)
    return charts._picture(axes.figure)


def profiles(check: CheckRecord, names: Sequence[Name]) -> Picture:
    """Draw a row of charts for each variable."""
    figure = charts._figure(10, 2.4 * max(1, len(names)), "constrained")
    for name, row in zip(names, figure.subplots(len(names) or 1, 3, squeeze=False), strict=False):
        profile, title = check._profiles[name], charts._short(str(name))
        for axes, draw in zip(row, (_beside_samples, _calibration, _trend), strict=True):
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(labelsize=8)
            draw(axes, profile, title)
    return charts._picture(figure)


def _beside_samples(axes: Any, profile: Profile, name: str) -> None:
    if profile.edges:
        axes.stairs(profile.of_rows, profile.edges, fill=True, color=_LIGHT, label="rows")
        axes.stairs(profile.of_samples, profile.edges, color=_AMBER, linewidth=1.5, label="network")
    else:
        places = np.arange(len(profile.labels))
        axes.bar(places - 0.2, profile.of_rows, 0.4, color=_LIGHT, label="rows")
        axes.bar(places + 0.2, profile.of_samples, 0.4, color=_AMBER, label="network")
        ticks = [charts._short(label, _LONGEST_TICK) for label in profile.labels]
        slant = {"rotation": 40, "ha": "right"} if sum(map(len, ticks)) > 28 else {}
        axes.set_xticks(places, ticks, parse_math=False, **slant)
    axes.set_ylim(0, 1.25 * max(*profile.of_rows, *profile.of_samples))
    axes.set_title(name, loc="left", fontsize=10, fontweight="bold", parse_math=False)
    _label(axes, "", "share")
    axes.legend(frameon=False, fontsize=8, ncols=2, loc="upper right")


def _calibration(axes: Any, profile: Profile, name: str) -> None:
    if not profile.calibration:
        axes.set_axis_off()
        return
    axes.plot([0, 1], [0, 1], color=_AMBER, linewidth=1.5)
    axes.plot(*zip(*profile.calibration, strict=True), "o", color=DARK, markersize=4)
    if profile.edges:
        _label(axes, "the network's quantile", "share of rows below it")
    else:
        _label(axes, "the network's probability", "share of rows")


def _trend(axes: Any, profile: Profile, name: str) -> None:
    if not profile.trend:
        axes.set_axis_off()
        return
    parent, observed, fitted, error = np.transpose(profile.trend)
    axes.plot(parent, fitted, color=_AMBER, linewidth=1.5, label="network")
    axes.errorbar(
        parent, observed, 2 * error, fmt="o", color=DARK, ecolor=_GREY, markersize=4, label="rows"
    )
    _label(axes, charts._short(str(profile.parent)), profile.followed)
    axes.legend(frameon=False, fontsize=8)


def _label(axes: Any, across: str, up: str) -> None:
    axes.set_xlabel(across, fontsize=9, parse_math=False)
    axes.set_ylabel(charts._short(up, 45), fontsize=9, parse_math=False)
