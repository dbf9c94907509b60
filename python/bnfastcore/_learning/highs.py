"""HiGHS, as the LP solver of branch and cut. The engine's linear_solver.hpp has the contract."""

from __future__ import annotations

import threading
import weakref
from functools import cached_property
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Reals: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int32]

_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "solver": "simplex",
    "threads": 1,
    # Each programme is small, well scaled, and a few iterations from the last one's basis.
    "presolve": "off",
    "simplex_scale_strategy": 0,
    "dual_simplex_cost_perturbation_multiplier": 0.0,
    "simplex_dual_edge_weight_strategy": 1,  # Devex, which needs no weights computed first
}
# No value can pass 1. A bound that is never met still lets the dual simplex start from any basis.
_LOOSE_BOUND = 2.0
_LONGEST_CALL_SECONDS = 10


def installed() -> bool:
    return find_spec("highspy") is not None


class Highs:
    """Most searches end without an LP, so HiGHS is loaded only for the first."""

    _limits: _Reals

    def __init__(self) -> None:
        # HiGHS aborts the process if Python shuts down while a daemon thread is in it. So at exit
        # the call in progress is awaited, and no other begins.
        self._in_use = threading.Lock()
        weakref.finalize(self, self._in_use.acquire, timeout=_LONGEST_CALL_SECONDS)

    @cached_property
    def _highs(self) -> Any:
        import highspy

        highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            highs.setOptionValue(name, value)
        return highs

    def _run(self) -> None:
        with self._in_use:
            self._highs.run()

    def solve(
        self,
        costs: _Reals,
        limits: _Reals,
        equations: int,
        matrix: tuple[_Indices, _Indices, _Reals],
        basic: NDArray[np.uint8],
        iterations: int,
    ) -> tuple[bool, int, list[float], _Reals, _Indices]:
        import highspy

        highs, columns, rows = self._highs, len(costs), len(limits)
        self._limits = limits
        highs.passModel(
            columns,
            rows,
            len(matrix[1]),
            int(highspy.MatrixFormat.kRowwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            costs,
            np.zeros(columns),
            np.full(columns, _LOOSE_BOUND),
            np.where(np.arange(rows) < equations, limits, -np.inf),
            limits,
            *matrix,
            np.zeros(columns, np.int32),  # none is an integer
        )
        basis, kind = highspy.HighsBasis(), highspy.HighsBasisStatus
        kinds = np.array([kind.kLower, kind.kBasic, kind.kUpper], dtype=object)
        basis.col_status = kinds[basic[:columns]].tolist()
        basis.row_status = kinds[2 - basic[columns:]].tolist()
        basis.alien = int(basic.sum()) != rows  # HiGHS then completes it
        highs.setBasis(basis)
        highs.setOptionValue("simplex_iteration_limit", iterations)
        self._run()
        solution = highs.getSolution()
        status, members = highs.getBasicVariables()
        if status != highspy.HighsStatus.kOk:
            members = members[:0]
        return (
            highs.getModelStatus() == highspy.HighsModelStatus.kOptimal,
            highs.getInfoValue("simplex_iteration_count")[1],
            solution.col_value,
            np.negative(solution.row_dual),
            np.where(members < 0, columns - 1 - members, members),
        )

    def probe(self, rows: list[int], iterations: int) -> list[float]:
        highs, basis, costs = self._highs, self._highs.getBasis(), []
        highs.setOptionValue("simplex_iteration_limit", iterations)
        for row in rows:
            highs.changeRowBounds(row, -np.inf, self._limits[row] - 1)
            self._run()
            costs.append(highs.getObjectiveValue())
            highs.changeRowBounds(row, -np.inf, self._limits[row])
            highs.setBasis(basis)
        return costs
