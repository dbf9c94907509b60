"""Which score is meant, and the scores of given families."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from bnfastcore import _core
from bnfastcore._base import checks
from bnfastcore._base.errors import engine_errors
from bnfastcore._tables.dataset import Dataset


@dataclass(frozen=True)
class Scoring:
    name: str = "bic"
    equivalent_sample_size: float = 1.0
    penalty: float = 1.0
    arc_cost: float = 0.0

    @classmethod
    def checked(
        cls, name: object, equivalent_sample_size: object, penalty: object, arc_cost: object
    ) -> Scoring:
        return cls(
            checks.choice(name, "score", _core.SCORES),
            checks.real(equivalent_sample_size, "equivalent_sample_size"),
            checks.real(penalty, "penalty"),
            checks.real(arc_cost, "arc_cost"),
        )

    @property
    def title(self) -> str:
        costs = [f"penalty {self.penalty:g}"] * (self.penalty != 1)
        costs += [f"arc cost {self.arc_cost:.3g}"] * (self.arc_cost != 0)
        return _core.SCORES[self.name] + (f" ({', '.join(costs)})" if costs else "")

    def options(self) -> _core.Options:
        options = _core.Options()
        options.score, options.equivalent_sample_size = self.name, self.equivalent_sample_size
        options.penalty, options.arc_cost = self.penalty, self.arc_cost
        return options

    def of_families(self, data: Dataset, families: Sequence[Sequence[int]]) -> list[float]:
        """A family is its parents, then its child."""
        with engine_errors(data.variables):
            return _core.family_scores(data._codes, families, self.options())

    def of_graph(self, data: Dataset, parents: Sequence[Sequence[int]]) -> float:
        return sum(self.of_families(data, [[*of, child] for child, of in enumerate(parents)]))

    def gains(self, data: Dataset, parents: Sequence[Sequence[int]]) -> list[float]:
        """Return what the score would lose without each arc, child by child."""
        families = [
            [*(parent for parent in of if parent != dropped), child]
            for child, of in enumerate(parents)
            for dropped in (None, *of)
        ]
        scores = iter(self.of_families(data, families))
        gains: list[float] = []
        for of in parents:
            whole = next(scores)
            gains.extend(whole - without for without in islice(scores, len(of)))
        return gains
