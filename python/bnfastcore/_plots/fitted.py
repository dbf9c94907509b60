"""A variable's fitted distribution against each of its parents, over the rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore import _core
from bnfastcore._base.errors import engine_errors
from bnfastcore._model.bayes_net import BayesNet
from bnfastcore._model.inference import DEFAULT_SAMPLING
from bnfastcore._plots import charts
from bnfastcore._plots.picture import Picture
from bnfastcore._schema import Variable, spelled

# The curve averages over so many rows' other parents, at so many values of the one shown.
_BACKGROUND, _POINTS = 100, 40
_BAND = (0.05, 0.95)
_MOST_DOTS, _MOST_PANELS, _MOST_STATES = 1500, 12, 8
_GREY = "#9aa3ad"

Floats = NDArray[np.float64]


def picture(net: BayesNet, child: int, data: object = None, shows_rows: bool = True) -> Picture:
    """Without ``data``, the rows are those that it was learned from, or else drawn from it."""
    from bnfastcore._tables.rows import Rows

    if data is not None:
        codes = Rows(data, net.variables, "missing").codes
    else:
        codes = net.data._codes if net.data else net.get_model().sample(_MOST_DOTS, 0)
    parents = net.graph.parents[child][:_MOST_PANELS]
    across = min(3, len(parents) or 1)
    down = -(-(len(parents) or 1) // across)
    figure = charts._figure(max(5, 3.4 * across), 3.1 * down, "constrained")
    own, columns = net.variables[child], codes.columns()
    for place, parent in enumerate(parents or [None]):
        axes = figure.add_subplot(down, across, place + 1)
        axes.spines[["top", "right"]].set_visible(False)
        if parent is None:
            _alone(axes, net, child, _numbers(columns[child]))
        else:
            _against(axes, net, child, parent, codes, shows_rows)
        if place == 0 and not own.is_continuous and parent is not None:
            axes.legend(frameon=False, fontsize=8)
    return charts._picture(figure)


def _numbers(column: _core.Column) -> Floats:
    if column.scale is not None:
        return column.values()
    return np.where(column.codes() < column.states, column.codes(), np.nan)


def _column(variable: Variable, numbers: Floats) -> _core.Column:
    if variable.scale is not None:
        return _core.Column.continuous(numbers, variable.scale)
    states = len(variable.labels)
    return _core.Column(
        np.nan_to_num(numbers, nan=states).astype(np.int32), range(states + 1), states
    )


def _label(axes: Any, variable: Variable) -> None:
    axes.set_xlabel(charts._short(str(variable.name)), parse_math=False)
    if not variable.is_continuous:
        names = [charts._short(spelled(label)) for label in variable.labels[:_POINTS]]
        axes.set_xticks(range(len(names)), names, parse_math=False, rotation=45 * (len(names) > 4))


def _alone(axes: Any, net: BayesNet, child: int, numbers: Floats) -> None:
    variable, seen = net.variables[child], numbers[~np.isnan(numbers)]
    drawn = _numbers(net.get_model().sample(20 * _MOST_DOTS, 0).columns()[child])
    states = np.arange(len(variable.labels) + 1) - 0.5
    edges = np.histogram_bin_edges(np.append(seen, drawn), 30) if variable.scale else states
    if len(seen):
        axes.hist(seen, edges, density=True, color=_GREY, alpha=0.5, label="rows")
    axes.hist(drawn, edges, density=True, histtype="step", color=charts.DARK, label="fitted")
    axes.legend(frameon=False)
    _label(axes, variable)


def _against(
    axes: Any, net: BayesNet, child: int, parent: int, codes: _core.Dataset, shows_rows: bool
) -> None:
    own, shown, columns = net.variables[child], net.variables[parent], codes.columns()
    random = np.random.default_rng(0)
    x, y = _numbers(columns[parent]), _numbers(columns[child])
    is_whole = ~np.isnan([_numbers(columns[other]) for other in net.graph.parents[child]]).any(0)
    _label(axes, shown)
    if not is_whole.any():
        return
    points = np.arange(min(len(shown.labels), _POINTS), dtype=float)
    if shown.is_continuous:
        first, last = np.quantile(x[is_whole], [0.005, 0.995])
        points = np.linspace(first, last, _POINTS)
    answers = _answers(net, child, parent, codes, points, np.flatnonzero(is_whole))
    style = {} if shown.is_continuous else {"marker": "o", "linestyle": ""}
    if own.is_continuous:
        dots = random.permutation(len(x))[: _MOST_DOTS if shows_rows else 0]
        jitter = 0 if shown.is_continuous else random.uniform(-0.15, 0.15, len(dots))
        axes.plot(x[dots] + jitter, y[dots], ".", color=_GREY, markersize=3, alpha=0.5, zorder=1)
        mean, _, low, high = answers.T
        band = axes.fill_between if shown.is_continuous else axes.vlines
        band(points, low, high, color=charts.DARK, alpha=0.25 if shown.is_continuous else 1)
        axes.plot(points, mean, color=charts.DARK, **style)
        axes.set_ylabel(charts._short(str(own.name)), parse_math=False)
        return
    nearest = np.searchsorted((points[1:] + points[:-1]) / 2, x[is_whole])
    groups = nearest // (4 if shown.is_continuous else 1)
    sizes = np.bincount(groups)
    centres = np.bincount(groups, x[is_whole])[sizes > 0] / sizes[sizes > 0]
    for state in np.sort(np.argsort(-answers.mean(0))[:_MOST_STATES]):
        label = charts._short(spelled(own.labels[state])).replace("$", r"\$")
        (line,) = axes.plot(points, answers[:, state], label=f" {label}", **style)
        shares = np.bincount(groups, y[is_whole] == state)[sizes > 0] / sizes[sizes > 0]
        if shows_rows:
            axes.plot(centres, shares, "x", color=line.get_color(), markersize=4, alpha=0.6)
    axes.set_ylabel(f"P({charts._short(str(own.name))})", parse_math=False)


def _answers(
    net: BayesNet,
    child: int,
    parent: int,
    codes: _core.Dataset,
    points: Floats,
    whole: NDArray[np.intp],
) -> Floats:
    """At each point, the answers for the rows nearest to it, with the parent moved to the point.

    So the curve is comparable with the rows, though the other parents change along it. The band is
    that of one such row, about their mean.
    """
    columns = codes.columns()
    x = _numbers(columns[parent])[whole]
    count = min(_BACKGROUND, max(1, len(whole) // 8))
    near = [whole[np.argsort(np.abs(x - point), kind="stable")[:count]] for point in points]
    rows = np.concatenate(near)
    given = {other: _numbers(columns[other])[rows] for other in net.graph.parents[child]}
    given[parent] = np.repeat(points, count)
    unknown = np.full(len(rows), np.nan)
    table = [_column(own, given.get(index, unknown)) for index, own in enumerate(net.variables)]
    levels = list(_BAND) if net.variables[child].is_continuous else []
    with engine_errors(net.variables.names):
        dataset = _core.Dataset(table, np.empty(0, np.uint32))
        values = net.get_inference().posteriors(dataset, child, levels, DEFAULT_SAMPLING).values
    return np.asarray(values.reshape(len(points), count, -1).mean(axis=1))
