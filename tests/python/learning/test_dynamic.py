"""Networks over time."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore._cli import main

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
FIXTURE = Path(__file__).parents[2] / "fixtures" / "dynamic1.json"
ARCS = {("a", 1, "a"), ("b", 1, "b"), ("c", 1, "c"), ("a", 2, "b"), ("b", 0, "c")}


def linear(steps, seed=0):
    values = np.random.default_rng(seed).normal(size=(steps + 50, 3))
    for t in range(2, len(values)):
        values[t] += [0.7, 0.5, 0.4] * values[t - 1]
        values[t, 1] += 0.6 * values[t - 2, 0]
        values[t, 2] += 0.8 * values[t, 1]
    return pd.DataFrame(values[50:], columns=list("abc"))


def panel(people=150, seed=0):
    """Moods stay, and work follows the last mood and the person's kind."""
    random, rows = np.random.default_rng(seed), []
    for person in range(people):
        kind, mood = random.integers(2, size=2)
        for year in range(random.integers(3, 9)):
            work = random.random() < 0.1 + 0.4 * mood + 0.4 * kind
            mood ^= random.random() < 0.2
            rows.append((f"p{person}", 2000 + year, kind, ["low", "high"][mood], work))
    return pd.DataFrame(rows, columns=["who", "year", "kind", "mood", "work"])


def learned_panel(table=None, **options):
    table = panel() if table is None else table
    return bn.learn_dynamic(table, lags=1, time="year", groups="who", static=["kind"], **options)


def test_the_arcs_of_a_linear_system_are_found_and_directed():
    net = bn.learn_dynamic(linear(600), lags=3)
    assert set(net.arcs) == set(net.cpdag().arcs) == ARCS
    assert (net.cpdag().edges, net.trends, net.seasons) == ([], (), {})


def test_only_curved_series_pay_for_curves():
    table = linear(600)
    assert bn.learn_dynamic(table).transition.report.choices["score"] == "adaptive"
    table["d"] = np.roll(table["a"], 1) ** 2 + linear(600, 1)["a"] + np.arange(600) / 20
    net = bn.learn_dynamic(table)
    assert set(net.arcs) == ARCS | {("a", 1, "d"), ("d", 1, "d"), ("a", 2, "d")}
    table.loc[599, "a"] = 3
    higher = net.forecast(table)["d"][0]
    table.loc[599, "a"] = 0
    assert higher - net.forecast(table)["d"][0] == pytest.approx(9, abs=2)


def test_a_direction_that_time_does_not_tell_is_left_open():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    found = bn.learn_dynamic({"x": x, "y": x + noise}).cpdag()
    assert (found.arcs, found.edges) == ([], [("x", "y")])
    assert len(bn.learn_dynamic({"x": x, "y": x + noise}).unroll(3).cpdag().edges) == 3
    told = bn.learn_dynamic({"x": x, "y": x + noise}, tiers=[["y"], ["x"]])
    assert told.arcs == [("y", 0, "x")]
    assert ("y[2]", "x[2]") in told.unroll(3).cpdag().arcs


def test_unsorted_unequal_groups_with_static_variables():
    net = learned_panel(panel().sample(frac=1, random_state=0))
    assert set(net.arcs) == {("mood", 1, "mood"), ("mood", 1, "work"), ("kind", 0, "work")}


def test_the_lagged_table_is_that_of_a_join_on_group_and_time():
    table = pd.concat(
        [linear(40 + 9 * k, k).assign(g=k, t=np.arange(40 + 9 * k)) for k in range(3)]
    )
    table = table.sample(frac=0.85, random_state=0)
    joined = table
    for lag in (1, 2):
        past = table.assign(t=table["t"] + lag).set_index(["g", "t"]).add_suffix(f"[t-{lag}]")
        joined = joined.join(past, on=["g", "t"], how="inner")
    options = {"score": "bic", "numeric": "gaussian"}
    step = bn.learn_dynamic(table, time="t", groups="g", detrend=False, **options).transition
    slow = bn.fit(joined.drop(columns=["g", "t"]), step.parents, numeric="gaussian")
    for name in "abc":
        ours, theirs = step.regression(name)[()], slow.regression(name)[()]
        assert ours["coefficients"] == pytest.approx(theirs["coefficients"])
        assert ours["sd"] == pytest.approx(theirs["sd"])


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2001-01-31", periods=200, freq="ME"),
        pd.bdate_range("2020-01-01", periods=200),
        pd.date_range("2020-03-01", periods=200, freq="D", tz="Europe/Paris"),
        pd.date_range("2020-01-01", periods=200, freq="15min").astype(str),
        pd.period_range("1970", periods=200, freq="Q"),
        pd.period_range("1970", periods=200, freq="M"),
        np.arange(200) / 10 + 1e3,
    ],
    ids=["months", "weekdays", "summer time", "text", "quarters", "periods", "tenths"],
)
def test_any_even_times_are_steps(times):
    table = linear(200)
    timed = table.assign(when=times).sample(frac=1, random_state=0)
    assert bn.learn_dynamic(timed, time="when").transition.score == pytest.approx(
        bn.learn_dynamic(table).transition.score
    )


def test_one_column_of_dates_is_the_time():
    table = linear(400).assign(day=pd.date_range("2020-01-01", periods=400))[::-1]
    with pytest.warns(bn.DataWarning, match="took 'day'"):
        assert set(bn.learn_dynamic(table).arcs) == ARCS


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": np.arange(60) // 2}, {"time": "t"}, "rows 1 and 2 have the same time.*groups="),
        ({"t": np.arange(60) // 2, "g": 1}, {"time": "t", "groups": "g"}, "and the same group"),
        ({"g": np.arange(60) // 2}, {"groups": "g"}, "too few steps for lags=2"),
        ({"t": np.arange(60) ** 2}, {"time": "t"}, "not evenly spaced"),
        ({"t": [None, *range(59)]}, {"time": "t"}, "row 1, but a time"),
        ({"t": list("xy") * 30}, {"time": "t"}, "but a time"),
        ({"person_id": np.arange(60) // 5}, {}, "'person_id' repeat"),
        ({}, {"lags": 0}, "lags must be at least 1"),
        ({}, {"lags": 60_000}, "the limit is"),
        ({}, {"static": ["a"]}, "'a' is static, but differs"),
        ({}, {"required": [("a", 3, "b")]}, "from 0 to 2"),
        ({}, {"forbidden": [("a",)]}, "cause, lag, effect"),
    ],
)
def test_mistakes_are_named(change, options, message):
    with pytest.raises(bn.Error, match=message):
        bn.learn_dynamic(linear(60).assign(**change), **options)


def test_constraints_name_a_lag():
    table = linear(400)
    arcs = bn.learn_dynamic(table, required=[("c", 2, "a")], forbidden=[("a", 2, "b")]).arcs
    assert {("c", 2, "a"), ("a", 1, "b")} <= set(arcs)
    assert ("a", 2, "b") not in arcs
    arcs = bn.learn_dynamic(table, forbidden=[("a", "b")], roots=["a"]).arcs
    assert not [arc for arc in arcs if arc[::2] == ("a", "b") or arc[2] == "a"]


T = np.arange(500)
SHAPES = {
    "line": T / 50,
    "growth": 10 / (1 + np.exp((250 - T) / 40)),
    "week": np.array([0, 3, 1, 0, -4, 2, 5])[T % 7],
    "year and trend": 4 * np.sin(2 * np.pi * T / 52.18) + T / 100,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_trends_and_seasons_make_no_arcs(shape):
    random = np.random.default_rng(99)
    noise = pd.DataFrame(random.normal(size=(500, 3)), columns=list("xyz"))
    table = pd.concat([linear(500), noise], axis=1)
    table += np.outer(SHAPES[shape], random.uniform(1, 2, 6))
    assert set(bn.learn_dynamic(table).arcs) == ARCS
    assert len(bn.learn_dynamic(table, detrend=False, effort=0.02).arcs) > 8


def test_the_levels_of_long_groups_make_no_arcs_and_are_forecast():
    levels = 10 * np.random.default_rng(99).normal(size=(8, 3))
    table = pd.concat([(linear(150, k) + levels[k]).assign(shop=k) for k in range(8)])
    net = bn.learn_dynamic(table, groups="shop")
    assert set(net.arcs) == ARCS
    assert len(bn.learn_dynamic(table, groups="shop", detrend=False).arcs) > len(ARCS)
    far = pickle.loads(pickle.dumps(net)).forecast(table, 40).groupby("shop").last()
    assert far[list("abc")].to_numpy() == pytest.approx(table.groupby("shop").mean(), abs=0.2)
    with pytest.raises(bn.Error, match="own level"):
        net.forecast(table[-2:])


def test_seasons_of_discrete_variables_make_no_arcs_and_are_forecast():
    chances = np.array([0.1, 0.1, 0.9, 0.9, 0.5, 0.1, 0.9])[np.arange(1403) % 7]
    table = pd.DataFrame(np.random.default_rng(0).random((1403, 4)) < chances[:, None])
    net = bn.learn_dynamic(table[:1400].assign(t=range(1400)), time="t", lags=1)
    assert not net.arcs
    assert net.seasons[0][0] == 7
    ahead = net.forecast(table.assign(t=range(1403)), 7)["0=True"]
    assert ahead.to_numpy() == pytest.approx(chances[3:10], abs=0.1)


def test_a_forecast_goes_on_with_the_trend_and_the_season():
    truth = 100 + T / 5 + 10 * np.sin(2 * np.pi * T / 12)
    table = pd.DataFrame({"t": T, "y": truth + np.random.default_rng(0).normal(size=500)})
    net = bn.learn_dynamic(table[:400], time="t")
    assert (net.trends, net.seasons) == (("y",), {"y": (12,)})
    for end in (400, 455):
        ahead = net.forecast(table[end - 2 : end], 24)
        assert ahead["y"].to_numpy() == pytest.approx(truth[end : end + 24], abs=0.5)
    assert net.unroll(3).query("y[3]")["y[3]"].mean == pytest.approx(truth[402], abs=0.5)


def test_a_linear_forecast_is_the_recursion_of_its_regressions():
    table = linear(1000)
    net = bn.learn_dynamic(table, numeric="gaussian")
    lines = {name: net.transition.regression(name)[()] for name in "abc"}
    paths = {name: [np.full(100_000, value) for value in table[name][-2:]] for name in "abc"}
    random = np.random.default_rng(0)
    for _ in range(4):
        known = {f"{name}[t-{lag}]": paths[name][-lag] for name in "abc" for lag in (1, 2)}
        for name, line in lines.items():
            mean = sum(known[parent] * slope for parent, slope in line["coefficients"].items())
            known[name] = random.normal(line["intercept"] + mean, line["sd"])
            paths[name].append(known[name])
    ahead = net.forecast(table, 4, level=0.9)
    for name in "abc":
        low, high = np.quantile(paths[name][2:], [0.05, 0.95], axis=1)
        assert ahead[name].to_numpy() == pytest.approx(np.mean(paths[name][2:], axis=1), abs=0.03)
        assert ahead[f"{name} low"].to_numpy() == pytest.approx(low, abs=0.06)
        assert ahead[f"{name} high"].to_numpy() == pytest.approx(high, abs=0.06)


def test_a_discrete_forecast_is_exact_inference_on_the_unrolled_network():
    net, history = learned_panel(), panel(3, seed=1)
    ahead, unrolled = net.forecast(history, 3).set_index(["who", "step"]), net.unroll(3)
    for who, last in history.groupby("who").last().iterrows():
        evidence = {"kind": last["kind"], "mood[0]": last["mood"], "work[0]": last["work"]}
        chance = net.transition.cpt("mood")
        high = float(last["mood"] == "high")
        for step in (1, 2, 3):
            high = high * chance["high",]["high"] + (1 - high) * chance["low",]["high"]
            assert ahead.loc[(who, step), "mood=high"] == pytest.approx(high)
            exact = unrolled.query(f"work[{step}]", evidence)[f"work[{step}]"][True]
            assert ahead.loc[(who, step), "work=True"] == pytest.approx(exact, abs=1e-12)


def test_a_gap_at_the_end_of_a_history_is_bridged():
    table = linear(500)
    net = bn.learn_dynamic(table)
    gappy = table.copy()
    gappy.iloc[-1] = np.nan
    gappy["kept"] = 1  # a row without any value would be no row
    bridged, longer = net.forecast(gappy, 2), net.forecast(table[:-1], 3)[1:]
    assert bridged.iloc[:, 1:].to_numpy() == pytest.approx(longer.iloc[:, 1:].to_numpy())
    with pytest.raises(bn.Error, match="needs the last 2 steps"):
        net.forecast(table[:1])


@pytest.mark.parametrize("missing", ["em", "drop", "state"])
def test_every_rule_for_missing_values_works(missing):
    table = panel()
    table["mood"] = table["mood"].mask(np.random.default_rng(0).random(len(table)) < 0.1)
    net = learned_panel(table, missing=missing)
    assert set(net.arcs) == {("mood", 1, "mood"), ("mood", 1, "work"), ("kind", 0, "work")}
    assert len(net.forecast(table, 2)) == 300


def test_a_saved_network_answers_alike_and_names_no_group(tmp_path):
    table = panel().assign(pay=lambda rows: rows["year"] + np.sin(np.arange(len(rows))))
    net = learned_panel(table)
    net.save(path := tmp_path / "net.json")
    assert '"p7"' not in path.read_text()
    for other in (bn.load(path), pickle.loads(pickle.dumps(net))):
        assert (other.arcs, other.cpdag().arcs, other.trends) == (
            net.arcs,
            net.cpdag().arcs,
            ("pay",),
        )
        assert other.forecast(table[:30], 2).equals(net.forecast(table[:30], 2))
    with pytest.raises(bn.Error, match="unroll"):
        net.save(tmp_path / "net.bif")
    net.unroll(2).save(tmp_path / "unrolled.json")
    assert bn.load(tmp_path / "unrolled.json").arcs == net.unroll(2).arcs


def test_version_1_opens():
    net = bn.load(FIXTURE)
    ahead = net.forecast({"month": [120], "sales": [160.0], "sale": ["no"]}, 2).to_pylist()
    assert net.seasons == {"sales": (12,)}
    assert ahead[1]["sales"] == pytest.approx(170.11390685)


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"lags": 2},
        {"lags": -1},
        {"static": ["sale"]},
        {"baselines": []},
        {"network": 1},
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    (path := tmp_path / "net.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | damage))
    with pytest.raises(bn.Error, match=r"net\.json"):
        bn.load(path)


def test_the_bootstrap_draws_blocks():
    strengths = bn.bootstrap(linear(400), lags=2, replicates=20)
    assert strengths.strength("a[t-2]", "b") == strengths.direction("a[t-2]", "b") == 1
    assert strengths.strength("c[t-1]", "a") < 0.3


def test_folds_never_learn_from_the_future():
    table = linear(400)
    changed = table.copy()
    changed[320:] += 50
    before, after = (bn.cross_validate(rows, lags=2, folds=3) for rows in (table, changed))
    assert before.losses[:2] == after.losses[:2]
    assert before.networks[2].transition.score == after.networks[2].transition.score
    assert after.losses[2] > 10
    # Each of the three variables has a standard normal noise.
    assert before.loss == pytest.approx(3 * np.log(2 * np.pi * np.e) / 2, abs=0.3)
    assert bn.cross_validate(table, lags=2, target="c").loss == pytest.approx(1, abs=0.2)


def test_the_picture_has_only_the_past_that_matters():
    pytest.importorskip("pygraphviz")
    svg = bn.learn_dynamic(linear(400)).plot().svg.replace("&#45;", "-")
    assert "a[t-2]" in svg
    assert "c[t-2]" not in svg


def test_the_commands(tmp_path, capsys):
    linear(400).to_csv(table := str(tmp_path / "rows.csv"), index=False)
    saved = str(tmp_path / "net.json")
    assert main(["learn-dynamic", table, "--lags", "2", "-o", saved]) == 0
    assert "  b <- b[t-1], a[t-2]\n" in capsys.readouterr().out
    assert main(["forecast", saved, table, "--steps", "3"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 4
    assert main(["query", saved]) == 2
    assert "dynamic network" in capsys.readouterr().err
