"""Learning a network over time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bnfastcore._base import options as option_table
from bnfastcore._base.errors import listed, warn
from bnfastcore._base.option import Stage
from bnfastcore._base.progress import Progress, showing
from bnfastcore._dynamic import DynamicNetwork
from bnfastcore._schema import Name


def learn_dynamic(
    data: object,
    *,
    lags: int = 2,
    time: Name | None = None,
    groups: Name | None = None,
    static: Iterable[Name] = (),
    detrend: bool = True,
    required: Iterable[tuple[Any, ...]] = (),
    forbidden: Iterable[tuple[Any, ...]] = (),
    progress: Progress = None,
    **learn_options: Any,
) -> DynamicNetwork:
    """Learn how variables depend on each other and on the steps before, from rows in time order.

    Parameters
    ----------
    data
        Anything that `read_table` takes, with a row for each step of each series.
    lags
        How many steps back a parent may be.
    time
        The column of numbers or dates that orders the rows. Its shortest interval is one step, and
        no lag crosses a longer one. By default, the table's one column of dates, or its order.
    groups
        The column that tells series apart, such as people. They share one network.
    static
        The variables that are constant within a group.
    detrend
        Whether to find each variable's trend and seasons, and each long group's level, so that
        they make no arcs.
    required, forbidden
        Arcs, as (cause, lag, effect). A pair is required within a step, or forbidden at every lag.
    learn_options
        Those of `learn` and `read_table`. ``tiers`` order the variables within a step.

    Examples
    --------
    >>> import numpy as np
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> learn_dynamic({"rain": rain, "river": np.roll(rain, 2) + noise}).arcs
    [('rain', 2, 'river')]
    """
    given = option_table.arguments(locals()) | learn_options
    options = {"lags": 2} | option_table.checked("learn_dynamic", Stage.DYNAMIC, given)
    from bnfastcore._learning import lags as lagging  # importing pyarrow is slow

    with showing(progress, options.get("time_limit")) as show:
        rows = lagging.read(data, options)
        network = lagging.learned(rows, lagging.lagged(rows, options), show)
    found = {"a trend": network.trends, "seasons": network.seasons}
    parts = [f"{what} in {listed(names)}" for what, names in found.items() if names]
    if parts := parts + ["each group's own level"] * network._dynamic.has_levels:
        warn(f"allowed for {' and for '.join(parts)}; detrend=False looks for none")
    report = network._dynamic.net.report
    for note in report.notes if report else ():
        warn(note)
    return network
