"""The engine. Variables and states are numbers here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Lists: TypeAlias = Sequence[Sequence[int]]
_Arcs: TypeAlias = Sequence[tuple[int, int]]
_Observations: TypeAlias = Sequence[tuple[int, float]]
# The needed ones, and the optional.
_Covariates: TypeAlias = tuple[Sequence[int], Sequence[int]]
_Floats: TypeAlias = NDArray[np.float64]
# A variable, a step, and whether it is that variable's baseline.
_Slots: TypeAlias = list[tuple[int, int, bool]]
# The samples, the seed, the threads and the most exact cells.
_Sampling: TypeAlias = tuple[int | None, int, int | None, float | None]
_Show: TypeAlias = Callable[[str, float, float, float], object] | None

VERSION: str
MAX_VARIABLES: int
MAX_STATES: int
MAX_ROWS: int
MAX_TABLE_CELLS: int
MAX_MODEL_CELLS: int
# Each score's title, by its name.
DISCRETE_SCORES: list[str]
SUBSAMPLED_SCORES: list[str]
SCORES: dict[str, str]

class Error(Exception):
    # The message's texts, and the variables that stand between them.
    args: tuple[list[str], list[int]]

class TooLargeError(Error): ...

class Scale:
    def __init__(
        self,
        *,
        edges: Sequence[float] = (),
        knots: Sequence[float] = (),
        normal_scores: Sequence[float] = (),
        lowest: float = ...,
        highest: float = ...,
        whole: bool = False,
        least_variance: float = ...,
        edge_margin: float = 0,
        step: float = 0,
        recorded: bool = False,
    ) -> None: ...
    @staticmethod
    def fit(
        values: _Floats,
        counts: _Floats,
        *,
        copula: bool = False,
        recorded: bool = False,
        bins: int = ...,
        edges: Sequence[float] = (),
    ) -> Scale: ...
    edges: list[float]
    knots: list[float]
    normal_scores: list[float]
    lowest: float
    highest: float
    whole: bool
    least_variance: float
    edge_margin: float
    step: float
    recorded: bool

class Column:
    def __init__(self, indices: NDArray[Any], codes: Sequence[int], states: int, /) -> None: ...
    @property
    def states(self) -> int: ...
    @property
    def missing(self) -> int: ...
    def codes(self) -> NDArray[np.uint8 | np.uint16]: ...
    @property
    def levels(self) -> list[float]: ...
    def with_levels(self, levels: Sequence[float], /) -> Column: ...
    @staticmethod
    def continuous(values: _Floats, scale: Scale, /) -> Column: ...
    # None, and no values, for a discrete column.
    @property
    def scale(self) -> Scale | None: ...
    def values(self) -> _Floats: ...

class Dataset:
    # `interventions` has, by variable, the rows in which it was set.
    def __init__(
        self,
        columns: Sequence[Column],
        counts: NDArray[np.uint32],
        weights: ArrayLike = (),
        interventions: Mapping[int, ArrayLike] = ...,
    ) -> None: ...
    @property
    def sample_size(self) -> float: ...
    def weights(self) -> _Floats: ...
    def interventions(self) -> dict[int, NDArray[np.uint32]]: ...
    # By row; empty if there are none. Units are what a resample takes whole: groups, or blocks.
    def groups(self) -> NDArray[np.uint32]: ...
    def units(self) -> NDArray[np.uint32]: ...
    def with_groups(self, groups: ArrayLike, /) -> Dataset: ...
    def with_columns(self, columns: Sequence[Column], /) -> Dataset: ...
    def take(self, rows: ArrayLike, /) -> Dataset: ...
    def with_counts(self, counts: ArrayLike, /) -> Dataset: ...
    @property
    def rows(self) -> int: ...
    @property
    def observations(self) -> int: ...
    @property
    def has_missing(self) -> bool: ...
    @property
    def has_continuous(self) -> bool: ...
    def columns(self) -> list[Column]: ...
    def counts(self) -> NDArray[np.uint32]: ...
    def resample(self, seed: int, /) -> Dataset: ...

class Distribution:
    def __init__(
        self, kind: str, parameters: Mapping[str, ArrayLike], states: int, scale: Scale | None, /
    ) -> None: ...

class Model:
    def __init__(self, parents: _Lists, distributions: Sequence[Distribution], /) -> None: ...
    def kind(self, variable: int, /) -> str: ...
    # The parents that enter by value.
    def regressors(self, variable: int, /) -> list[int]: ...
    # What files hold, and what people are shown.
    def parameters(self, variable: int, /) -> dict[str, _Floats]: ...
    def summary(self, variable: int, /) -> dict[str, _Floats]: ...
    def table(self, variable: int, /) -> _Floats: ...
    def sample(self, rows: int, seed: int, /) -> Dataset: ...

class Likelihood:
    variable: int
    def __init__(
        self, variable: int, weights: Sequence[float], edges: Sequence[float], /
    ) -> None: ...

class ContinuousPosterior:
    mean: float
    sd: float
    def cdf(self, value: float, /) -> float: ...
    def quantile(self, level: float, /) -> float: ...

class Posterior:
    probabilities: list[float]
    continuous: ContinuousPosterior | None
    exact: bool
    standard_errors: _Floats
    effective_samples: float

class RowAnswers:
    values: _Floats
    standard_errors: _Floats
    sampled_rows: int

class Imputation:
    data: Dataset
    sampled_rows: int

class Effect:
    between: list[float]
    value: float
    low: float
    high: float
    identified: bool
    adjustments: list[list[int] | None]
    overlaps: list[float]
    values: list[float]
    standard_error: float

class Figure:
    value: float
    standard_error: float
    low: float
    high: float

class Estimate:
    between: list[float]
    change: Figure
    overlap: float
    least: float
    greatest: float
    rows: int

class EstimatedCurve:
    values: list[float]
    means: list[Figure]
    rows: int

class Finding:
    kind: int
    variable: int
    other: int
    log_p: float
    size: float

class Profile:
    calibration: list[list[float]]
    parent: int
    state: int
    trend: list[list[float]]

class ModelCheck:
    findings: list[Finding]
    independences: int
    profiles: list[Profile]

class Inference:
    def __init__(self, model: Model, order: Sequence[int], /) -> None: ...
    # Each likelihood adds a variable, to be observed in state 1.
    def given(
        self, intervened: Sequence[int], likelihoods: Sequence[Likelihood], /
    ) -> Inference: ...
    # Each target's probabilities; and by place, the posteriors that are sampled or continuous.
    def marginals(
        self, targets: Sequence[int], evidence: _Observations, sampling: _Sampling, /
    ) -> tuple[list[list[float]], dict[int, Posterior]]: ...
    def joint(
        self, targets: Sequence[int], evidence: _Observations, sampling: _Sampling, /
    ) -> Posterior: ...
    def most_probable(self, evidence: _Observations, sampling: _Sampling, /) -> list[int]: ...
    def sample(self, rows: int, evidence: _Observations, sampling: _Sampling, /) -> Imputation: ...
    def log_likelihood(self, data: Dataset, sampling: _Sampling, /) -> RowAnswers: ...
    def posteriors(
        self, data: Dataset, target: int, levels: Sequence[float], sampling: _Sampling, /
    ) -> RowAnswers: ...
    def impute(self, data: Dataset, sampling: _Sampling, /) -> Imputation: ...
    def draw_missing(self, data: Dataset, sampling: _Sampling, /) -> Imputation: ...
    def effect(
        self,
        cause: int,
        outcome: int,
        between: Sequence[float] | None,
        state: int | None,
        knowledge: Knowledge,
        sampling: _Sampling,
        numbers: Sequence[float],
        sample_size: float,
        /,
    ) -> Effect: ...
    def share_lacking(
        self,
        variable: int,
        value: float,
        confounders: Sequence[int],
        evidence: _Observations,
        sample_size: float,
        sampling: _Sampling,
        /,
    ) -> float: ...

class Options:
    method: str
    score: str
    # The score's settings are set by name, from the table of options.
    # None is the fitted prior.
    prior: float | None
    treewidth: int | None
    max_parents: int | None
    time_limit: float | None
    effort: float | None
    memory_limit: int | None
    seed: int
    chains: int | None
    threads: int | None
    required: list[tuple[int, int]]
    forbidden: list[tuple[int, int]]
    tiers: list[list[int]]
    start: list[list[int]]
    start_order: list[int]
    missing: str
    method_options: dict[str, float]
    def use_linear_solver(self, solver: object, /) -> None: ...

class Constraints:
    def __init__(self, options: Options, variables: int, /) -> None: ...
    def allows(self, parent: int, child: int, /) -> bool: ...

class Report:
    method: str
    seconds: float
    work: float
    trace: list[tuple[float, float]]
    bounds: list[tuple[float, float]]
    stop_reason: str
    optimal: bool
    em_rounds: int
    sampled_rows: int | None

class Result:
    parents: list[list[int]]
    kinds: list[str]
    score: float
    elimination_order: list[int]
    report: Report
    completed: Dataset | None
    model: Model | None

class ParentSets:
    @property
    def complete(self) -> bool: ...
    def size(self, variable: int, /) -> int: ...
    def of(self, variable: int, /) -> list[tuple[float, list[int]]]: ...
    def to_jkl(self) -> str: ...
    @staticmethod
    def from_jkl(text: str, /) -> tuple[list[str], ParentSets]: ...
    @staticmethod
    def merge(parts: Sequence[ParentSets], /) -> ParentSets: ...

class Baseline:
    def __init__(self, first: float, last: float, /, *others: Sequence[float] | bool) -> None: ...
    first: float
    last: float
    levels: list[float]
    frequencies: list[float]
    cosines: list[float]
    sines: list[float]
    edges: list[float]
    by_group: bool

class Slices:
    def __init__(
        self, lags: int, statics: Sequence[int], baselines: Sequence[Baseline], last_time: int, /
    ) -> None: ...
    @staticmethod
    def find(
        data: Dataset,
        times: ArrayLike,
        lags: int,
        statics: Sequence[int],
        detrend: bool,
        threads: int | None,
        /,
    ) -> Slices: ...
    lags: int
    changing: list[int]
    baselines: list[Baseline]
    last_time: int
    def slots(self) -> _Slots: ...
    def column(self, variable: int, lag: int, /) -> int: ...
    def table(self, data: Dataset, times: ArrayLike, after: int | None, /) -> Dataset: ...
    # The roots, and the forbidden arcs.
    def order_of_time(self, table: Dataset, /) -> tuple[list[int], _Arcs]: ...

class DynamicModel:
    def __init__(self, slices: Slices, model: Model, /) -> None: ...
    # The numbers of each variable that changes, and the largest standard error.
    def forecast(
        self,
        history: Dataset,
        steps: int,
        times: ArrayLike,
        levels: Sequence[float],
        samples: int | None,
        seed: int,
        /,
    ) -> tuple[list[_Floats], float]: ...
    # The model, and each of its variables' parents, slot and scale.
    def unroll(self, steps: int, /) -> tuple[Model, _Lists, _Slots, list[Scale | None]]: ...

class PagAdjustment:
    has_path: bool
    set: list[int] | None
    invisible: int | None

class Pag:
    def __init__(
        self, variables: int, mag: _Lists, knowledge: Knowledge, unsettled: _Lists, /
    ) -> None: ...
    @staticmethod
    def of_dag(parents: _Lists, observed: int, /) -> Pag: ...
    edges: list[list[int]]
    mag: list[list[int]]
    unsettled: list[tuple[int, int]]
    def visible(self, tail: int, head: int, /) -> bool: ...
    def adjustment(self, cause: int, outcome: int, /) -> PagAdjustment: ...

class Knowledge:
    def __init__(
        self,
        tiers: _Lists,
        required: _Arcs,
        forbidden: _Arcs,
        interventions: _Lists,
        roots: Sequence[int],
        /,
    ) -> None: ...

def covariates_for(
    parents: _Lists,
    cause: int,
    outcome: int,
    knowledge: Knowledge,
    complete: bool,
    subgroup: Sequence[int],
    doubts_reverse: bool,
    /,
) -> list[_Covariates | None]: ...
def deciding_edge(
    parents: _Lists,
    knowledge: Knowledge,
    intervened: Sequence[int],
    observed: Sequence[int],
    targets: Sequence[int],
    /,
) -> tuple[int, int] | None: ...
def confounders_of(parents: _Lists, variable: int, targets: Sequence[int], /) -> list[int]: ...
def estimate_effect(
    data: Dataset,
    cause: int,
    outcome: int,
    covariates: _Covariates,
    between: Sequence[float] | None,
    state: int | None,
    level: float,
    /,
) -> Estimate: ...
def estimate_curve(
    data: Dataset,
    cause: int,
    outcome: int,
    covariates: _Covariates,
    values: Sequence[float],
    state: int | None,
    level: float,
    /,
) -> EstimatedCurve: ...
def check_model(model: Model, data: Dataset, alpha: float, seed: int, /) -> ModelCheck: ...
def cpdag(parents: _Lists, knowledge: Knowledge, /) -> list[list[int]]: ...
def d_separated(
    parents: _Lists, first: Sequence[int], second: Sequence[int], given: Sequence[int], /
) -> bool: ...
def markov_blanket(parents: _Lists, variable: int, /) -> list[int]: ...
def design_effect(data: Dataset, /) -> float: ...
def serial_dependence(data: Dataset, /) -> list[int]: ...
def kernel() -> str: ...
def thread_count(wanted: int | None, /) -> int: ...
def bin_edges(values: _Floats, weights: ArrayLike, bins: int, uniform: bool, /) -> list[float]: ...
def check_shape(rows: int, columns: int, /) -> None: ...
def topological_order(parents: _Lists, /) -> list[int]: ...
def elimination_order(
    parents: _Lists, states: Sequence[int], known: Sequence[int], /
) -> list[int]: ...
def separators(parents: _Lists, order: Sequence[int], /) -> list[list[int]]: ...
def width_lower_bound(parents: _Lists, /) -> int: ...
def fit(
    data: Dataset,
    parents: _Lists,
    prior: float | None,
    threads: int | None,
    kinds: Sequence[str],
    /,
) -> Model: ...
def fit_conditional(
    data: Dataset,
    parents: _Lists,
    target: int,
    prior: float,
    time_limit: float | None,
    effort: float,
    threads: int | None,
    start: Sequence[float],
    /,
) -> tuple[Model, list[float]]: ...
def pag_choices(data: Dataset, threads: int | None, /) -> dict[str, Any]: ...
def learn_pag(data: Dataset, options: Options, show: _Show, /) -> Pag: ...
def learn(data: Dataset | ParentSets, options: Options, show: _Show, /) -> Result: ...
def suited_score(data: Dataset, /) -> str: ...
def suited_kinds(
    data: Dataset, parents: Sequence[Sequence[int]], threads: int | None, /
) -> list[str]: ...
def structure_choices(
    data: Dataset, score: str | None, threads: int | None, /
) -> dict[str, Any]: ...
def with_missing_rule(data: Dataset, options: Options, /) -> Dataset: ...
def require_complete(data: Dataset, remedy: str, /) -> None: ...
def arc_penalty(
    options: Options, parent_states: int, child_states: int, sample_size: float, /
) -> float: ...
def family_scores(data: Dataset, families: _Lists, options: Options, /) -> list[float]: ...
def parent_sets(
    data: Dataset, children: Sequence[int], options: Options, exhaustive: bool, show: _Show, /
) -> tuple[ParentSets, bool]: ...
