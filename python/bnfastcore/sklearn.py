"""scikit-learn estimators. They need the extra [sklearn].

>>> import pandas as pd
>>> from bnfastcore.sklearn import BayesianNetworkClassifier
>>> lawn = pd.read_csv("examples/lawn.csv")
>>> model = BayesianNetworkClassifier().fit(lawn.drop(columns="rain"), lawn["rain"])
>>> model.classes_.tolist()
['no', 'yes']
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnfastcore._base import checks
from bnfastcore._base import options as option_table
from bnfastcore._base.errors import InputError, require
from bnfastcore._base.option import Stage
from bnfastcore._learning.learn import learn
from bnfastcore._model import row_queries
from bnfastcore._schema import Name
from bnfastcore._tables import build, frames, output

require("sklearn", "bnfastcore.sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin, RegressorMixin  # noqa: E402
from sklearn.utils import check_random_state, multiclass, validation  # noqa: E402

__all__ = ["BayesianNetworkClassifier", "BayesianNetworkDensity", "BayesianNetworkRegressor"]

# To scikit-learn, a whole weight repeats its row. With a greater mean, they are a survey's weights.
_MOST_REPEATS = 10
# The parameters that `learn` knows by other names.
_RENAMED = {"structure_score": "score", "random_state": "seed"}


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        *,
        goal: str | None = None,
        method: str = "auto",
        structure_score: str | None = None,
        penalty: float | None = None,
        treewidth: int | None = None,
        max_parents: int | None = None,
        effort: float | None = None,
        time_limit: float | None = None,
        numeric: str | None = None,
        nominal: Any = None,
        continuous: Any = None,
        bins: Any = "auto",
        binning: str | None = None,
        missing: str | None = None,
        unseen: str | None = None,
        random_state: Any = 0,
        chains: int | None = None,
        threads: int | None = None,
        learn_options: Mapping[str, Any] | None = None,
    ) -> None:
        parameters = locals()
        for name in self._get_param_names():
            setattr(self, name, parameters[name])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.categorical = True
        return tags

    def _columns(self, X: Any, *, fitting: bool) -> dict[Name, Any]:
        """A frame keeps its columns' types and names. Anything else goes through NumPy."""
        if not fitting:
            validation.check_is_fitted(self)
        is_frame = hasattr(X, "columns")
        X = validation.validate_data(
            self, X, reset=fitting, skip_check_array=is_frame, dtype=None, ensure_all_finite=False
        )
        table = frames.read(X)
        if fitting:
            self._names = table.names
        # scikit-learn has checked the names, and means columns by their position.
        return dict(zip(self._names, table.columns, strict=True))

    def _target(self, columns: Mapping[Name, Any], y: Any, name: str) -> tuple[str, NDArray[Any]]:
        """Return a name for ``y`` that no column has, and its values."""
        if y is None:
            raise InputError("this estimator requires y to be passed, but the target y is None")
        name = _unused(str(getattr(y, "name", None) or name), columns)
        y = validation.column_or_1d(y, warn=True)
        validation.assert_all_finite(y, input_name="y")
        return name, y

    def _posteriors(self, X: Any) -> NDArray[np.float64]:
        columns, network = self._columns(X, fitting=False), self.network_
        target = network.variables[-1]
        return row_queries.posteriors(
            network._net, columns, target, self.unseen or "nearest", self.threads
        )

    def _options(self) -> dict[str, Any]:
        """Return the parameters as the checked options of `learn`."""
        given = {
            _RENAMED.get(name, name): value for name, value in self.get_params(deep=False).items()
        }
        given = {name: value for name, value in given.items() if name in option_table.OPTIONS}
        given |= {"seed": _seed(self.random_state), **(self.learn_options or {})}
        given.pop("progress", None)
        options = option_table.checked(type(self).__name__, Stage.LEARN, given)
        if not option_table.names_a_search(options):
            options["goal"] = "prediction"
        return options

    def _learn(
        self,
        columns: dict[Name, Any],
        sample_weight: Any,
        groups: Any,
        target: str | None,
        options: dict[str, Any],
        *,
        is_measured: bool = False,
    ) -> None:
        # Each row is a sample, whatever it looks like.
        reading = option_table.within(Stage.READ, options) | {"skip_footer": 0, "target": target}
        if groups is not None:
            reading["groups"] = name = _unused("groups", columns)
            columns = columns | {name: frames.read({"groups": groups}).columns[0]}
        if sample_weight is not None:
            columns, reading["weights"] = _weighted(columns, sample_weight)
        table = frames.read(columns)
        table.measured = frozenset([target] if is_measured and target else ())
        data = build.dataset(table, reading)
        rest = option_table.within(~(Stage.READ & ~Stage.THREADS), options)
        if rest.get("goal") == "prediction" or rest.get("likelihood") == "conditional":
            rest["target"] = target
        self.network_ = learn(
            data, progress=(self.learn_options or {}).get("progress", False), **rest
        )


def _weighted(columns: dict[Name, Any], sample_weight: Any) -> tuple[dict[Name, Any], str | None]:
    """Return the table, and the name of its column of weights if it needs one."""
    weights = validation.column_or_1d(sample_weight, dtype=np.float64)
    validation.check_consistent_length(weights, next(iter(columns.values())))
    if (weights == weights.round().clip(0)).all() and 0 < weights.mean() <= _MOST_REPEATS:
        rows = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
        return {name: column.take(rows) for name, column in columns.items()}, None
    name = _unused("sample_weight", columns)
    return columns | {name: weights}, name


def _unused(name: str, columns: Mapping[Name, Any]) -> str:
    while name in map(str, columns):
        name += "_"
    return name


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class BayesianNetworkDensity(DensityMixin, _Estimator):  # type: ignore[misc]
    """The distribution of a table's rows, as a learned Bayesian network.

    The parameters are those of `learn`, with ``structure_score`` for ``score`` and
    ``random_state`` for ``seed``; ``learn_options`` holds any others. The goal is "prediction",
    unless a score or a method is named. A value that ``fit`` never saw tells nothing about the
    others, and is less likely than any that it saw; with ``unseen="error"`` it is refused.
    ``sample_weight`` is as ``weights`` in `read_table`, so only its ratios matter; but small whole
    numbers repeat their rows, as elsewhere in scikit-learn. ``groups`` has a label for each row,
    and is otherwise as in `read_table`.

    Attributes
    ----------
    network_
        The learned network.
    """

    def fit(
        self, X: Any, y: object = None, sample_weight: Any = None, groups: Any = None
    ) -> BayesianNetworkDensity:
        """Learn the network and its parameters."""
        self._learn(
            columns := self._columns(X, fitting=True), sample_weight, groups, None, self._options()
        )
        self._rows = len(next(iter(columns.values())))
        self._kind = frames.kind_of(X) if hasattr(X, "columns") else "numpy"
        return self

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Return each row's log-density, which can be compared between choices of bins or none."""
        columns, net = self._columns(X, fitting=False), self.network_._net
        return row_queries.log_likelihood(
            net,
            columns,
            self.unseen or "missing",
            self.threads,
            density=True,
            trained_on=self._rows,
        )

    def score(self, X: Any, y: object = None) -> float:
        """Return the mean log-density of a row."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: Any = None, *, numbers: bool = False) -> Any:
        """Draw rows, in the kind of table that ``fit`` was given; see `Network.sample`."""
        validation.check_is_fitted(self)
        seed = _seed(self.random_state if random_state is None else random_state)
        rows = self.network_.sample(n_samples, seed=seed, numbers=numbers)
        return output.rows_of_kind(self._kind, self.network_._variables, rows.columns)


class BayesianNetworkClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Predicts a class by inference in a network learned over features and class together.

    The parameters are those of `BayesianNetworkDensity`. A number that ``fit`` never saw counts as
    the nearest that it did, and such a label as missing, with a notice.

    Attributes
    ----------
    network_
        The learned network. Its last variable is the class, as an index into ``classes_``.
    classes_
        The labels of the class.
    """

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> BayesianNetworkClassifier:
        """Learn the network and its parameters."""
        columns = self._columns(X, fitting=True)
        target, y = self._target(columns, y, "class")
        multiclass.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        options = self._options()
        options["states"] = options.get("states", {}) | {target: list(range(len(self.classes_)))}
        self._learn({**columns, target: codes}, sample_weight, groups, target, options)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's posterior over ``classes_``."""
        return self._posteriors(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's most probable class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class BayesianNetworkRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Predicts a number by inference in a network learned over features and target together.

    The parameters are those of `BayesianNetworkClassifier`, but ``numeric`` cannot be "bins".
    The target is continuous however few values it has.

    Attributes
    ----------
    network_
        The learned network. Its last variable is the target.
    """

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> BayesianNetworkRegressor:
        """Learn the network and its parameters."""
        checks.choice(self.numeric or "auto", "numeric", ("auto", "gaussian", "copula"))
        columns = self._columns(X, fitting=True)
        target, y = self._target(columns, y, "target")
        y = validation.check_array(y, dtype=np.float64, ensure_2d=False, ensure_min_samples=2)
        options = self._options()
        if "continuous" in options:
            options["continuous"] = [*options["continuous"], target]
        if options.keys() & {"bins", "binning"}:  # they are for discrete children, then
            options.setdefault("numeric", "gaussian")
        self._learn(
            {**columns, target: y}, sample_weight, groups, target, options, is_measured=True
        )
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return each row's posterior mean, and if asked also its standard deviation."""
        mean, sd = self._posteriors(X).T
        return (mean, sd) if return_std else mean
