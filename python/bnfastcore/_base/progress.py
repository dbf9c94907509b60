"""The one way in which long calls show how far they are."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeAlias

from bnfastcore._base.errors import InputTypeError, brief

# A function is given the phase, the seconds so far and the best score, which is minus infinity
# before any.
Progress: TypeAlias = Callable[[str, float, float], object] | bool | None


class Show(Protocol):
    """As a `Progress` function, with the upper bound too."""

    def __call__(
        self, phase: str, seconds: float, score: float, bound: float = math.inf, /
    ) -> object: ...


# A run that ends sooner shows no bar.
_DELAY = 0.5


@contextmanager
def showing(progress: object, time_limit: float | None = None) -> Iterator[Show | None]:
    if callable(progress):
        yield lambda phase, seconds, score, _=math.inf: progress(phase, seconds, score)
        return
    if progress is not None and not isinstance(progress, bool):
        raise InputTypeError(
            f"progress must be None, True, False or a function, not {brief(progress)}"
        )
    if progress is False or (progress is None and not _has_audience()):
        yield None
        return
    from tqdm.auto import tqdm

    total = time_limit if time_limit and math.isfinite(time_limit) else None
    layout = "{desc} {bar} {n:.1f} of {total:g} s" if total else "{desc}, {n:.1f} s"
    with tqdm(total=total, bar_format=layout, delay=_DELAY, leave=False, miniters=0) as bar:

        def show(phase: str, seconds: float, score: float, bound: float = math.inf) -> None:
            best = f", best score {score:,.1f}" if math.isfinite(score) else ""
            gap = f", gap {max(0, bound - score):,.1f}" if math.isfinite(bound - score) else ""
            bar.set_description_str(phase + best + gap, refresh=False)
            bar.update(min(seconds, total or seconds) - bar.n)

        yield show


def _has_audience() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
