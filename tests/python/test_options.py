"""Every entry point honours or refuses each option of the table."""

import inspect
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore import _core
from bnfastcore._base.option import Stage
from bnfastcore._base.options import OPTIONS, names_of
from bnfastcore._cli import _parse, flags
from bnfastcore.sklearn import BayesianNetworkDensity

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")

# For each option, a value that changes what the table below comes to, and its flag's words.
PROBES = {
    "sep": (":", ":"),
    "encoding": ("utf-16", "utf-16"),
    "header": (False, None),
    "skip_rows": (1, "1"),
    "skip_after_header": (1, "1"),
    "sheet": ("first", "first"),
    "skip_footer": (1, "1"),
    "decimal": (",", ","),
    "day_first": (True, ""),
    "missing_values": ({None: ["u"]}, "u"),
    "ignore_case": (False, None),
    "columns": (["a", "x"], "a,x"),
    "exclude": (["b"], "b"),
    "counts": ("n", "n"),
    "weights": ("n", "n"),
    "groups": ("n", "n"),
    "interventions": ({"a": "set"}, "a=set"),
    "states": ({"a": ["v", "u"]}, "a=v,u"),
    "nominal": (["x"], "x"),
    "numeric": ("copula", "copula"),
    "continuous": (["n"], "n"),
    "bins": (3, "3"),
    "binning": ("uniform", "uniform"),
    "target": ("a", "a"),
    "missing": ("drop", "drop"),
    "goal": ("prediction", "prediction"),
    "score": ("aic", "aic"),
    "equivalent_sample_size": (2, "2"),
    "penalty": (2, "2"),
    "arc_cost": (7, "7"),
    "required": ([["n", "a"]], "n a"),
    "forbidden": ([["a", "b"]], "a b"),
    "tiers": ([["a"]], "a"),
    "roots": (["a"], "a"),
    "max_parents": (1, "1"),
    "time_limit": (0.02, "0.02"),
    "effort": (0.01, "0.01"),
    "memory_limit": (10**8, "100M"),
    "method": ("anneal", "anneal"),
    "method_options": ({"coin": 0.3}, "coin=0.3"),
    "treewidth": (1, "1"),
    "start": ({"b": ["a"]}, None),
    "seed": (5, "5"),
    "chains": (1, "1"),
    "prior": (3, "3"),
    "likelihood": ("conditional", "conditional"),
    "lags": (1, "1"),
    "time": ("n", "n"),
    "static": (["a"], "a"),
    "detrend": (False, None),
    "threads": (1, "1"),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rows = np.arange(60)
    table = {
        "a": np.where(rows % 2, "u", "v"),
        "b": np.where(rows % 2, "yes", np.where(rows == 0, "No", "no")),
        "x": np.random.default_rng(0).exponential(size=60).round(2),
        "n": 1 + rows % 3,
        "set": rows % 5 == 0,
        "day": np.where(rows % 7, "01/02/2024", "12/01/2024"),
    }
    frame = pd.DataFrame(table)
    frame.to_csv(path := tmp_path_factory.mktemp("options") / "table.csv", index=False)
    return path


def described(value):
    if isinstance(value, _core.Options):
        fields = (name for name in dir(value) if name in OPTIONS)
        return {name: getattr(value, name) for name in fields}
    if isinstance(value, _core.Dataset):
        columns = [(it.codes().tolist(), it.scale and it.scale.knots) for it in value.columns()]
        by_row = value.counts(), value.weights(), value.groups()
        return columns, [numbers.tolist() for numbers in by_row], [*value.interventions()]
    return value if isinstance(value, int | float | str | list | None) else None


def outcome(monkeypatch, call, **options):
    """Return the error, or all that the engine was asked and what came back."""
    asked = []

    def record(name, function, *arguments):
        asked.append((name, list(map(described, arguments))))
        return function(*arguments)

    with monkeypatch.context() as patch:
        for name in ("learn", "learn_pag", "fit", "family_scores", "parent_sets", "thread_count"):
            patch.setattr(_core, name, partial(record, name, getattr(_core, name)))
        patch.setattr(_core, "with_missing_rule", partial(record, "", _core.with_missing_rule))
        try:
            result = call(**options)
        except bn.Error as error:
            return str(error)
    if isinstance(result, bn.Dataset):
        result = result.states, described(result._codes)
    elif isinstance(result, bn.Pag):
        result = result.edges, result.states
    elif isinstance(result, bn.ArcStrengths | bn.CrossValidation):
        result = result.network() if isinstance(result, bn.ArcStrengths) else result.networks[0]
    shown = getattr(result, "states", None) or getattr(result, "tolist", lambda: result)()
    return repr((sorted(map(repr, asked)), shown))


def entry_points(path):
    net = bn.fit(path, {name: ["a"] for name in ("b", "x", "n", "day")}, day_first=False)
    return {
        "read_table": (Stage.READ, partial(bn.read_table, path)),
        "learn": (Stage.LEARN, partial(bn.learn, path, score="bic")),
        "bootstrap": (Stage.DYNAMIC, partial(bn.bootstrap, path, replicates=1, score="bic")),
        "cross_validate": (Stage.DYNAMIC, partial(bn.cross_validate, path, folds=2, score="bic")),
        "learn_pag": (Stage.PAG, partial(bn.learn_pag, path, score="bic", effort=0.02, chains=2)),
        "parent_sets": (Stage.PARENT_SETS, partial(bn.parent_sets, path, max_parents=2)),
        "score": (Stage.SCORING, partial(bn.score, path, {})),
        "fit": (Stage.FIT, partial(bn.fit, path, {})),
        "log_likelihood": (Stage.ROWS, partial(net.log_likelihood, path, day_first=False)),
    }


def test_each_option_has_a_probe():
    assert PROBES.keys() == OPTIONS.keys()


@pytest.mark.parametrize(
    "name",
    [
        *("read_table", "learn", "bootstrap", "cross_validate"),
        *("parent_sets", "score", "fit", "log_likelihood", "learn_pag"),
    ],
)
def test_an_option_is_honoured_or_refused(name, path, monkeypatch):
    stages, call = entry_points(path)[name]
    plain = outcome(monkeypatch, call)
    assert plain == outcome(monkeypatch, call)
    own = inspect.signature(call).parameters
    for option, (value, _) in PROBES.items():
        if OPTIONS[option].stage not in stages and option in own:
            continue  # the seed of a query
        if OPTIONS[option].stage in stages:
            assert outcome(monkeypatch, call, **{option: value}) != plain, option
        else:
            with pytest.raises((bn.Error, TypeError), match=option):
                call(**{option: value})


@pytest.mark.parametrize(
    "function",
    [
        bn.read_table,
        bn.learn,
        bn.bootstrap,
        bn.cross_validate,
        bn.parent_sets,
        bn.fit,
        bn.score,
        bn.learn_pag,
    ],
)
def test_a_signature_has_the_tables_defaults(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if name in OPTIONS and OPTIONS[name].is_set_by(parameter.default):
            assert (name, parameter.default) in (("score", "bic"), ("missing", "error"))


def test_the_signatures_name_every_option():
    def named(function):
        return inspect.signature(function).parameters.keys() & OPTIONS.keys()

    assert named(bn.read_table) == set(names_of(Stage.READ | Stage.MISSING))
    assert named(bn.read_table) | named(bn.learn) | named(bn.learn_dynamic) == OPTIONS.keys()


def test_each_flag_gives_its_option():
    for option, (value, words) in PROBES.items():
        if words is not None:
            given = _parse(["learn-dynamic", "table.csv", flags.flag_of(option), *words.split()])
            assert flags.options(given) == {option: value}


def test_an_estimator_passes_on_each_option(path):
    frame = pd.read_csv(path)
    for option in ("max_parents", "treewidth", "effort", "penalty"):
        model = BayesianNetworkDensity(**{option: PROBES[option][0]}).fit(frame)
        assert model.network_._net.recipe[option] == PROBES[option][0]
    model = BayesianNetworkDensity(learn_options={"exclude": ["b"], "effort": 0.01}).fit(frame)
    assert "b" not in model.network_.variables
    with pytest.raises(bn.Error, match="no option 'colour'"):
        BayesianNetworkDensity(learn_options={"colour": 1}).fit(frame)
