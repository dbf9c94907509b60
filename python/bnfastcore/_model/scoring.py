"""Which score is meant, and the scores of given families."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from bnfastcore import _core
from bnfastcore._base.errors import engine_errors
from bnfastcore._base.option import Stage
from bnfastcore._base.options import checked, names_of
from bnfastcore._tables.dataset import Dataset


@dataclass(frozen=True)
class Scoring:
    name: str = "bic"
    # The score's other options, as far as they differ from the engine's defaults.
    settings: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> Scoring:
        """Take those of the options that are the score's."""
        given = {name: options[name] for name in names_of(Stage.SCORE) if name in options}
        settings, plain = checked("a score", Stage.SCORE, given), _core.Options()
        name = settings.pop("score", plain.score)
        return cls(
            name, {key: value for key, value in settings.items() if value != getattr(plain, key)}
        )

    @property
    def title(self) -> str:
        settings = (
            f"{name.replace('_', ' ')} {value:.3g}" for name, value in self.settings.items()
        )
        return _core.SCORES[self.name] + (f" ({', '.join(settings)})" if self.settings else "")

    def options(self) -> _core.Options:
        options = _core.Options()
        for name, value in {"score": self.name, **self.settings}.items():
            setattr(options, name, value)
        return options

    def of_families(
        self, data: Dataset, families: Sequence[Sequence[int]], threads: int | None = None
    ) -> list[float]:
        """A family is its parents, then its child."""
        options = self.options()
        options.threads = threads
        with engine_errors(data.variables):
            return _core.family_scores(data._codes, families, options)

    def of_graph(
        self, data: Dataset, parents: Sequence[Sequence[int]], threads: int | None = None
    ) -> float:
        families = [[*of_child, child] for child, of_child in enumerate(parents)]
        return sum(self.of_families(data, families, threads))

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
