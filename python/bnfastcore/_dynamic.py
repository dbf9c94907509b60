"""`DynamicNetwork`, the public face of a network over time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bnfastcore import _core
from bnfastcore._base import checks, files
from bnfastcore._base.errors import InputError, counted
from bnfastcore._model.dynamic_net import DynamicNet
from bnfastcore._model.inference import Sampling
from bnfastcore._network import Network
from bnfastcore._plots.picture import Picture, saved
from bnfastcore._schema import HasSchema, Name


class DynamicNetwork(HasSchema):
    """A network that holds at every step in time, made by `learn_dynamic` or `load`."""

    def __init__(self, dynamic: DynamicNet) -> None:
        super().__init__(dynamic.variables)
        self._dynamic = dynamic

    @property
    def lags(self) -> int:
        """How many steps back a parent may be."""
        return self._dynamic.slices.lags

    @property
    def arcs(self) -> list[tuple[Name, int, Name]]:
        """Triples of a cause, its lag and its effect. A static cause has the lag 0."""
        return self._dynamic.named(self._dynamic.net.graph.arcs)

    @property
    def trends(self) -> tuple[Name, ...]:
        """The variables that are modelled with a trend."""
        return tuple(name for name, baseline in self._baselines() if len(baseline.levels) > 1)

    @property
    def seasons(self) -> dict[Name, tuple[float, ...]]:
        """For each variable that has seasons, the periods of its waves in steps, longest first."""
        return {
            name: tuple(round(1 / frequency, 2) for frequency in sorted(baseline.frequencies))
            for name, baseline in self._baselines()
            if baseline.frequencies
        }

    @property
    def transition(self) -> Network:
        """The network of one step, over ``x``, ``x[t-1]`` and so on, with the search's report.

        A number that has a trend or seasons is there as its distance from those.
        """
        return Network(self._dynamic.net)

    def cpdag(self) -> DynamicCpdag:
        """Return the graph with arrows only where they are identified, as all with a lag are."""
        return DynamicCpdag(self._dynamic)

    def forecast(
        self,
        history: object,
        steps: int = 1,
        *,
        level: float = 0.95,
        samples: int | None = None,
        seed: int = 0,
        **reading: Any,
    ) -> Any:
        """Return a table with a row for each of the next steps, of each group in the history.

        A number ``x`` has its mean in the column "x", then "x sd", and its interval in "x low" and
        "x high". A discrete one has its likeliest state, and each state's probability in a column
        such as "x=yes".

        Parameters
        ----------
        history
            A table like the one that was learned from, with at least the last `lags` steps. Any
            cell may be missing.
        level
            The probability of an interval.
        samples, seed
            For a forecast that cannot be exact; by default it has 20,000 draws.
        reading
            The options of `read_table` that say where the cells are and what they mean.
        """
        from bnfastcore._model import forecasts  # importing pyarrow is slow

        if not 0 < (level := checks.real(level, "level")) < 1:
            raise InputError(f"level must be between 0 and 1, not {level}")
        sampling = Sampling.checked(samples, seed)
        steps = checks.whole(steps, "steps", 1)
        return forecasts.forecast(self._dynamic, history, steps, level, sampling, reading)

    def unroll(self, steps: int) -> Network:
        """Return the ordinary network over ``x[1]``, ``x[2]`` and so on, for so many steps.

        Step 0 is the last that was learned from. It, and the steps before it that the lags reach,
        are there to be given as evidence.
        """
        return Network(self._dynamic.unrolled(checks.whole(steps, "steps", 1)))

    def plot(
        self, path: files.PathLike | None = None, *, around: Name | Iterable[Name] | None = None
    ) -> Picture:
        """Draw the present below the past that it depends on, and save it if given a path.

        With ``around``, only the arcs into and out of those variables are drawn.
        """
        from bnfastcore._plots import dynamic

        centres = [] if around is None else self._variables.indices(around)
        return saved(dynamic.network(self._dynamic, centres), path)

    def save(self, path: files.PathLike) -> None:
        """Write a .json file, which `load` reads."""
        from bnfastcore._formats import dynamic_format

        dynamic_format.save(self._dynamic, files.as_path(path))

    def __repr__(self) -> str:
        return f"<DynamicNetwork: {self._summary()}>"

    def _summary(self) -> str:
        sizes = {"variable": len(self.variables), "lag": self.lags, "arc": len(self.arcs)}
        return ", ".join(counted(count, noun) for noun, count in sizes.items())

    def _baselines(self) -> Iterable[tuple[Name, _core.Baseline]]:
        return zip(self.variables, self._dynamic.slices.baselines, strict=True)

    def __getstate__(self) -> str:
        """A pickle holds the JSON format, so it opens in later releases too."""
        from bnfastcore._formats import dynamic_format

        return dynamic_format.write(self._dynamic)

    def __setstate__(self, text: str) -> None:
        from bnfastcore._formats import dynamic_format

        vars(self).update(vars(DynamicNetwork(dynamic_format.read(text))))


class DynamicCpdag:
    """A dynamic network's equivalence class.

    Attributes
    ----------
    arcs
        Triples of a cause, its lag and its effect, as all the equivalent graphs have them.
    edges
        The pairs, each in column order, that are joined within a step in a direction that is not
        identified.
    """

    def __init__(self, dynamic: DynamicNet) -> None:
        edges = dynamic.net.cpdag().edges
        self.arcs = dynamic.named(edge.pair for edge in edges if edge.is_arc)
        pairs = sorted(min(edge, edge.mirrored()).pair for edge in edges if not edge.is_arc)
        self.edges = [(first, second) for first, _, second in dynamic.named(pairs)]

    def __repr__(self) -> str:
        edges = counted(len(self.edges), "undirected edge")
        return f"<DynamicCpdag: {counted(len(self.arcs), 'arc')}, {edges}>"
