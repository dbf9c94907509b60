"""Continuous and mixed tables, from reading to files."""

import json
import pickle
from math import log, pi
from statistics import NormalDist

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from oracles import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
LINEAR = {"y": ["x"], "z": ["x", "y"]}
MIXED = {"x": ["group"], "y": ["x", "group"], "z": ["x", "y"], "flag": ["z"]}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    group = random.integers(0, 2, 400)
    x = 3 * group + random.normal(size=400)
    y = 10 + (1 + group) * x + random.normal(size=400)
    z = y - 3 * x + random.normal(size=400) / 2
    flag = z + random.normal(size=400) > 8
    return pd.DataFrame(
        {"group": np.array(["a", "b"])[group], "x": x, "y": y, "z": z, "flag": flag}
    )


@pytest.fixture(scope="module")
def linear(frame):
    return bn.fit(bn.read_table(frame[["x", "y", "z"]], numeric="gaussian"), LINEAR)


@pytest.fixture(scope="module")
def mixed(frame):
    return bn.fit(bn.read_table(frame, numeric="gaussian"), MIXED)


@pytest.fixture(scope="module")
def skewed():
    base, noise = np.random.default_rng(1).normal(size=(2, 600))
    return pd.DataFrame({"cost": np.exp(base), "age": (40 + 9 * base + 6 * noise).astype(int)})


def regression_log_likelihood(frame, child, parents):
    design = np.column_stack([np.ones(len(frame)), *(frame[it] for it in parents)])
    residuals = frame[child] - design @ np.linalg.lstsq(design, frame[child], rcond=None)[0]
    return -len(frame) / 2 * (log(2 * pi * np.mean(residuals**2)) + 1)


# Reading


def test_more_than_16_undeclared_numbers_are_continuous():
    rows = np.arange(340)
    table = {"a": rows % 17, "b": rows % 16, "c": rows % 17 / 3, "d": pd.Categorical(rows % 17)}
    assert bn.read_table(table, numeric="gaussian").continuous == ("a", "c")
    assert bn.read_table(table, numeric="copula", bins={"c": 3}).continuous == ("a",)
    data = bn.read_table(table, numeric="gaussian", continuous=["b", "c"])
    assert (data.continuous, list(data.states)) == (("b", "c"), ["a", "d"])
    assert bn.read_table(table, continuous="b").continuous == ("a", "b", "c")
    with pytest.warns(bn.DataWarning, match="'c' into bins"):
        assert len(bn.read_table(table, numeric="bins", continuous="a").states["a"]) == 4


def test_every_source_gives_the_same_numbers(frame, linear, write):
    numbers = frame[["x", "y", "z"]]
    sources = [
        write(numbers.to_csv(index=False)),
        write(numbers.to_csv(index=False, sep=";", decimal=","), "commas.csv"),
        pl.from_pandas(numbers),
        numbers.astype(str),
        bn.read_table(numbers, numeric="copula"),
        bn.read_table(numbers, like=linear),
    ]
    for source in sources:
        assert (linear.log_likelihood(source) == linear.log_likelihood(numbers)).all()
    for source in sources[:4]:
        assert bn.fit(source, linear).regression("z") == linear.regression("z")


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        (np.inf, {}, "'x' is continuous, but has inf in row 41"),
        ("high", {}, "'x' is a measurement, but has 'high'"),
        (1e200, {}, "column 'x': .* at most 1e"),
        (1.0, {"continuous": "same"}, "column 'same': .* must vary"),
        (1.0, {"continuous": "x", "states": {"x": [1]}}, "'x' cannot be a measurement"),
        (1.0, {"continuous": "y"}, "no variable 'y'"),
    ],
)
def test_what_cannot_be_continuous_is_refused(last, options, message):
    table = {"x": [*np.linspace(0.1, 9.9, 40), last], "same": [2.5] * 41}
    with pytest.raises(bn.Error, match=message):
        bn.read_table(table, numeric="gaussian", **options)


# Learning


@pytest.mark.parametrize(
    "options",
    [{"method": it} for it in ("auto", "anneal", "exact", "asobs-rpgw", "asobs-random")]
    + [{"method": it, "treewidth": 3} for it in ("anneal", "k-greedy", "k-astar", "k-max", "a-kg")],
    ids=str,
)
def test_every_method_learns_a_mixed_table(frame, mixed, options):
    data = bn.read_table(frame, numeric="gaussian")
    net = bn.learn(data, penalty=2, effort=0.2, **options)
    assert net.score == pytest.approx(bn.score(data, net, penalty=2))
    assert net.score > bn.score(data, mixed, penalty=2) - 10


def test_a_penalty_multiplies_that_of_bic(frame, linear):
    parameters = sum(len(of) + 2 for of in linear.parents.values())
    numbers = frame[["x", "y", "z"]]
    assert bn.score(numbers, linear, penalty=3) == pytest.approx(
        linear.log_likelihood(numbers).sum() - 3 * parameters * log(400) / 2
    )


def test_tiers_parent_sets_and_the_bootstrap_take_a_mixed_table(frame):
    data = bn.read_table(frame, numeric="gaussian")
    tiers = [["group"], ["x"], ["y"], ["z"], ["flag"]]
    net = bn.learn(data, tiers=tiers, score="bic")
    assert bn.compare(net, MIXED).shd == 0
    sets = bn.parent_sets(data, tiers=tiers, exhaustive=True)
    assert bn.learn(sets).score == pytest.approx(net.score)
    assert bn.bootstrap(data, tiers=tiers, replicates=5).strength("z", "flag") == 1


def test_em_recovers_a_regression_from_rows_missing_at_random(frame, linear):
    gappy = frame[["x", "y", "z"]].assign(y=frame["y"].mask(frame["x"] > 3))
    with pytest.warns(bn.DataWarning, match="structural EM"):
        net = bn.learn(bn.read_table(gappy, numeric="gaussian"))
    assert net.query("y")["y"].mean == pytest.approx(frame["y"].mean(), abs=0.1)
    assert gappy["y"].mean() < frame["y"].mean() - 1


# Queries


def test_a_query_conditions_the_sample_covariance(frame, linear):
    numbers = frame[["x", "y", "z"]]
    mean, covariance = numbers.mean(), numbers.cov(ddof=0)
    slope = covariance["x"]["z"] / covariance["z"]["z"]
    expected = NormalDist(
        mean["x"] + slope * (7.5 - mean["z"]),
        (covariance["x"]["x"] - slope * covariance["x"]["z"]) ** 0.5,
    )
    x = linear.query("x", {"z": "7.5", "y": None})["x"]
    assert (x.mean, x.sd, x.cdf(2), x.quantile(0.9), x.standard_error) == pytest.approx(
        (expected.mean, expected.stdev, expected.cdf(2), expected.inv_cdf(0.9), 0)
    )
    row = pd.DataFrame({"x": [np.nan], "y": [np.nan], "z": [7.5]}, index=["only"])
    assert linear.predict(row, "x")["only"] == pytest.approx(x.mean)
    assert linear.impute(row)["x"]["only"] == pytest.approx(x.mean)
    assert linear.predict_proba(row, "x", quantiles=[0.9]).loc["only"].to_dict() == pytest.approx(
        {"mean": x.mean, "sd": x.sd, "90%": x.quantile(0.9)}
    )


def test_the_log_likelihood_is_that_of_the_regressions(frame, linear):
    expected = sum(regression_log_likelihood(frame, it, of) for it, of in linear.parents.items())
    assert linear.log_likelihood(frame).sum() == pytest.approx(expected)


def test_each_configuration_has_its_regression(frame, mixed):
    for group, part in frame.groupby("group"):
        fitted = mixed.regression("y")[(group,)]
        assert (fitted["coefficients"]["x"], fitted["intercept"]) == pytest.approx(
            np.polyfit(part["x"], part["y"], 1)
        )
    assert len(mixed.cpt("flag")) == 4


def test_a_sampled_answer_has_a_notice_and_standard_errors(frame):
    data = bn.read_table(frame.assign(high=frame["y"] > 13), numeric="gaussian")
    mixed = bn.fit(data, MIXED | {"high": ["y"]})
    rows = mixed.sample(100_000, seed=0).to_pandas().query("flag and high")
    with pytest.warns(bn.DataWarning, match="by importance sampling"):
        answer = mixed.query(["x", "group"], {"flag": True, "high": True})
    assert 0 < answer["x"].standard_error < 0.1
    assert answer["x"].mean == pytest.approx(rows["x"].mean(), abs=5 * answer["x"].standard_error)
    error = answer["group"].standard_errors["a"]
    assert answer["group"]["a"] == pytest.approx((rows["group"] == "a").mean(), abs=5 * error)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda net: net.query("y", {"x": "tall"}), "'x' is continuous, so it takes a number"),
        (lambda net: net.query("y", {"x": np.inf}), "'x' must be finite"),
        (lambda net: net.query("y")["y"].quantile(1), "between 0 and 1"),
        (lambda net: net.joint(["group", "x"]), "'x' is continuous"),
        (lambda net: net.most_probable(), "needs a discrete network"),
        (lambda net: net.cpt("x"), "has a regression"),
        (lambda net: net.regression("flag"), "has a cpt"),
        (
            lambda net: net.predict(
                {"x": ["tall"]} | dict.fromkeys(["y", "z", "flag"], (None,)), "group"
            ),
            "has 'tall'; unseen=",
        ),
    ],
)
def test_a_query_that_has_no_answer_says_why(mixed, ask, message):
    with pytest.raises(bn.Error, match=message):
        ask(mixed)


def test_the_copula_keeps_ranks_ranges_and_whole_numbers(skewed):
    net = bn.fit(bn.read_table(skewed, numeric="copula"), {"age": "cost"})
    rows = net.sample(5000, seed=0).to_pandas()
    assert rows.dtypes.tolist() == skewed.dtypes.tolist()
    assert (rows.min() >= skewed.min()).all()
    assert (rows.max() <= skewed.max()).all()
    assert np.allclose(rows.rank().corr(), skewed.rank().corr(), atol=0.03)
    gappy = skewed.astype({"age": "Int64", "cost": "float32"}).mask(np.eye(600, 2, dtype=bool))
    filled = net.impute(gappy)
    assert filled.dtypes.tolist() == gappy.dtypes.tolist()
    assert filled.notna().all(axis=None)
    assert filled[2:].equals(gappy[2:])


# Binned networks


@pytest.mark.parametrize("bins", [2, 5, [0.5, 1, 1000]])
def test_a_binned_density_integrates_to_1(skewed, bins):
    net = bn.fit(bn.read_table(skewed[["cost"]], bins={"cost": bins}), {})
    grid = np.sinh(np.linspace(-5, 9, 30_000))
    density = np.exp(net.log_likelihood({"cost": grid}, density=True))
    assert density[1:] @ np.diff(grid) == pytest.approx(1, abs=0.002)


def test_sampled_numbers_lie_in_their_bins(skewed):
    net = bn.fit(bn.read_table(skewed, bins={"cost": 4, "age": 3}), {"age": "cost"})
    net = pickle.loads(pickle.dumps(net))
    numbers = net.sample(3000, numbers=True, seed=0).to_pandas()
    assert (net.log_likelihood(numbers) == net.log_likelihood(net.sample(3000, seed=0))).all()
    assert numbers.dtypes.tolist() == skewed.dtypes.tolist()
    assert numbers["cost"].between(skewed["cost"].min(), skewed["cost"].max()).all()
    levels = [0.1, 0.5, 0.9]
    assert np.allclose(numbers.quantile(levels), skewed.quantile(levels), rtol=0.15)


# Files, pictures and commands


@pytest.mark.parametrize("numeric", ["gaussian", "copula"])
def test_json_and_pickles_keep_everything(frame, numeric, tmp_path):
    net = bn.fit(bn.read_table(frame, numeric=numeric), MIXED)
    net.save(tmp_path / "net.json")
    assert json.loads((tmp_path / "net.json").read_text())["version"] == 3
    for copy in (bn.load(tmp_path / "net.json"), pickle.loads(pickle.dumps(net))):
        assert (copy.continuous, copy.score) == (net.continuous, net.score)
        assert (copy.log_likelihood(frame) == net.log_likelihood(frame)).all()
        assert copy.sample(50, seed=0).equals(net.sample(50, seed=0))


@pytest.mark.parametrize("extension", ["bif", "xmlbif", "net", "xdsl", "uai"])
def test_a_format_of_cpts_refuses_continuous_variables(mixed, extension, tmp_path):
    with pytest.raises(bn.Error, match="has no continuous variables, such as 'x'"):
        mixed.save(tmp_path / f"net.{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "name", ["version2-mixed.json", "version2.pickle", "version3.json", "version3.pickle"]
)
def test_saved_mixed_networks_keep_opening(name):
    path = FIXTURES / name
    net = bn.load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    assert (net.score, net._net.scoring.title) == (-812.5, "BIC (penalty 2)")
    height = net.query("height", {"plot": "wet", "seeds": 25})["height"]
    assert (height.mean, height.sd) == pytest.approx((25 + 4, 3))
    assert net.query("seeds")["seeds"].quantile(NormalDist().cdf(1)) == pytest.approx(25)
    assert net.query("sold", {"height": 23})["sold"][True] == pytest.approx(0.7)
    assert net.sample(5, seed=0)["seeds"].type == pa.int64()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[4, 9]", "[4, 0]", "variances of 'height' must be positive"),
        ("[2, 4]", "[2]", "'height' has 1 coefficients, not 2"),
        ("[1, 10, 40]", "[10, 1, 40]", "'seeds': the knots must be finite and ascending"),
    ],
)
def test_damaged_parameters_are_refused(old, new, message, write):
    text = (FIXTURES / "version2-mixed.json").read_text().replace(old, new)
    with pytest.raises(bn.Error, match=message):
        bn.load(write(text, "net.json"))


def test_a_picture_has_densities(linear):
    y = linear.query("y", {"x": 1.25})["y"]
    svg = linear.plot(evidence={"x": 1.25}).svg
    assert f">{y.mean:.1f} ± {y.sd:.1f}<" in svg
    assert ">1.25<" in svg


def test_the_commands_answer_in_the_columns_units(frame, mixed, tmp_path, capsys):
    path, table = str(tmp_path / "net.json"), str(tmp_path / "rows.csv")
    mixed.save(path)
    assert main(["query", path, "y", "-e", "x=2.5", "--quantiles", "0.9"]) == 0
    y = mixed.query("y", {"x": 2.5})["y"]
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert {what: float(figure) for _, what, figure in lines} == pytest.approx(
        {"mean": y.mean, "sd": y.sd, "90%": y.quantile(0.9)}, rel=1e-5
    )
    frame.to_csv(table, index=False)
    output = tmp_path / "y.csv"
    assert (
        main(["predict", path, table, "--target", "y", "--probabilities", "-o", str(output)]) == 0
    )
    assert np.allclose(pd.read_csv(output)[["y", "sd(y)"]], mixed.predict_proba(frame, "y"))
