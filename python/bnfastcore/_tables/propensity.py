"""Weights under which a column's observed values stand for its missing ones too."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnfastcore._tables.binning import Floats

_STRATA = 10
# Of the other columns, those that tell most about the gaps.
_MOST_PREDICTORS = 8
# In standard errors. Below this, a value seems to be missing completely at random.
_PLAINLY = 4


def inverse_propensities(is_seen: NDArray[np.bool_], others: Sequence[Floats]) -> Floats:
    """Return one over the share of the rows like each that have a value, with a mean of 1.

    Rows are alike if a linear fit gives them about the same chance (Rosenbaum and Rubin 1984).
    """
    rows, gaps = len(is_seen), is_seen - is_seen.mean()
    telling = []
    for values in others:
        centred = np.nan_to_num(values - np.nanmean(values))
        size = (
            abs(centred @ gaps) * rows**0.5 / (np.linalg.norm(centred) * np.linalg.norm(gaps) or 1)
        )
        if size > _PLAINLY:
            telling.append((size, centred / centred.std()))
    if not telling:
        return np.ones(rows)
    telling.sort(key=lambda pair: -pair[0])
    design = np.column_stack([column for _, column in telling[:_MOST_PREDICTORS]])
    chances = design @ np.linalg.lstsq(design, gaps, rcond=None)[0]
    strata = np.searchsorted(np.quantile(chances, np.arange(1, _STRATA) / _STRATA), chances)
    weights = (np.bincount(strata) / np.maximum(1, np.bincount(strata, is_seen)))[strata]
    return np.asarray(weights / weights[is_seen].mean())
