"""Goals, the conditional likelihood, and cross-validation."""

import shlex
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import bnfastcore as bn
from bnfastcore._cli import main
from bnfastcore._learning.folds import Sample, originals_of_copies
from bnfastcore.sklearn import BayesianNetworkClassifier, BayesianNetworkRegressor
from oracles import LAWN

QUICK = {"effort": 0.1}


def clinic(rows, seed):
    """Three noisy copies of one sign, which naive Bayes counts thrice; and costs with many 0s."""
    random = np.random.default_rng(seed)
    sign, noise = random.normal(size=rows), random.normal(size=(4, rows))
    cost = np.exp(noise[3]) * (random.random(rows) < 0.4)
    ill = random.logistic(size=rows) < 1.5 * sign + (cost > 0)
    signs = {name: np.exp(sign + noise[at] / 3) for at, name in enumerate("abc")}
    return pd.DataFrame({**signs, "cost": cost, "ill": ill})


@pytest.fixture(scope="module")
def train():
    return clinic(500, 0)


def log_loss(net, rows):
    chances = net.predict_proba(rows, "ill").to_numpy()
    return -np.log(chances[np.arange(len(rows)), rows["ill"].astype(int)]).mean()


@pytest.mark.parametrize(
    "options",
    [
        {"goal": "structure"},
        {"goal": "prediction"},
        {"goal": "prediction", "target": "ill"},
        {"goal": "prediction", "target": "a"},
    ],
    ids=str,
)
def test_the_choices_repeat_the_network_and_are_saved(train, options, tmp_path):
    net = bn.learn(train, **options, **QUICK)
    net.save(tmp_path / "net.json")
    report = bn.load(tmp_path / "net.json").report
    assert (report.goal, report.choices) == (options["goal"], net.report.choices)
    again = bn.learn(train, **report.choices, **QUICK)
    assert again.arcs == net.arcs
    assert (again.log_likelihood(train) == net.log_likelihood(train)).all()


def test_a_goal_suits_the_model_to_the_numbers(train):
    net = bn.learn(train, goal="structure", **QUICK)
    assert (net.report.choices["score"], net.continuous) == ("flexible", ("a", "b", "c", "cost"))
    logs = np.log(train[["a", "b", "c"]])
    assert bn.learn(logs, goal="structure", **QUICK).report.choices["score"] == "adaptive"
    with pytest.warns(bn.DataWarning, match="into bins"):
        assert bn.learn(train, goal="structure", score="bdeu", **QUICK).continuous == ()
    encoded = bn.read_table(logs, bins=dict.fromkeys("abc", 3))
    assert bn.learn(encoded, goal="prediction", **QUICK).states == encoded.states


@pytest.mark.parametrize("goal", ["structure", "prediction"])
def test_an_explicit_option_wins(train, goal):
    given = {"score": "aic", "arc_cost": 0.0, "prior": 2.0, "numeric": "gaussian"}
    net = bn.learn(train, goal=goal, **given, **QUICK)
    assert net.report.choices == given
    assert net.score == bn.learn(train, **given, **QUICK).score


def test_a_target_is_predicted_within_the_users_constraints(train):
    options = {"goal": "prediction", "target": "ill", **QUICK}
    tiers = (iter(tier) for tier in (["a", "b"], ["ill"]))
    net = bn.learn(train, tiers=tiers, required=iter([("c", "a"), ("a", "ill")]), **options)
    assert {("c", "a"), ("a", "ill")} <= set(net.arcs)
    assert "ill" not in net.parents["b"]
    assert bn.learn(train, treewidth=1, **options).width == 1


def test_the_goal_predicts_better_than_bic_and_than_logistic_regression(train):
    test, features = clinic(4000, 1), ["a", "b", "c", "cost"]
    ours = log_loss(bn.learn(train, goal="prediction", target="ill", **QUICK), test)
    with pytest.warns(bn.DataWarning, match="into bins"):
        assert ours < log_loss(bn.learn(train, score="bic", numeric="bins"), test) - 0.01
    chances = LogisticRegression().fit(train[features], train["ill"]).predict_proba(test[features])
    assert ours < -np.log(chances[np.arange(4000), test["ill"].astype(int)]).mean()


def test_naive_bayes_with_the_conditional_likelihood_is_logistic_regression():
    rows = clinic(3000, 2)[["a", "b", "c", "ill"]] > [1, 1, 1, 0]
    star = {"required": [("ill", it) for it in "abc"], "max_parents": 1}
    net = bn.learn(rows, target="ill", likelihood="conditional", prior=0.01, **star)
    features = rows[["a", "b", "c"]]
    expected = LogisticRegression(C=100).fit(features, rows["ill"]).predict_proba(features)
    assert np.abs(net.predict_proba(rows, "ill") - expected).max(axis=None) < 0.01
    assert np.abs(bn.learn(rows, **star).predict_proba(rows, "ill") - expected).max(axis=None) > 0.1


@pytest.mark.filterwarnings("ignore:.*into bins")
def test_ctrl_c_while_choosing_gives_the_best_trial(train):
    calls = iter(range(12))

    def press(phase, *_):
        if phase == "choosing" and next(calls, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(bn.Interrupted) as stop:
        bn.learn(train, goal="prediction", target="ill", numeric="bins", progress=press, **QUICK)
    assert stop.value.network.report.stop_reason == "interrupted"
    assert log_loss(stop.value.network, train) < 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "speed"}, "goal must be one of structure, prediction"),
        ({"target": "rain"}, "target= needs goal='prediction'"),
        ({"goal": "structure", "target": "rain"}, "target= needs goal='prediction'"),
        ({"goal": "prediction", "target": "snow"}, "no variable 'snow'"),
        ({"goal": "prediction", "method": "guess"}, "no method 'guess'"),
        ({"likelihood": "conditional"}, "needs target="),
        ({"likelihood": "conditional", "target": "rain", "prior": 0}, "prior must be from 1e-6"),
        ({"prior": "fitted"}, "must be one of auto"),
        ({"numeric": "copula"}, "numeric= does not apply to a Dataset"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(bn.Error, match=message):
        bn.learn(bn.read_table(LAWN), **options)


def test_the_estimators_take_a_goal_and_weights(train):
    features, ill = train.drop(columns="ill"), train["ill"]
    model = BayesianNetworkClassifier(goal="prediction", **QUICK)
    share = model.fit(features, ill).predict_proba(features)[:, 1].mean()
    assert share == pytest.approx(ill.mean(), abs=0.01)
    weighted = model.fit(features, ill, sample_weight=0.5 + 1.5 * ill).predict_proba(features)
    assert weighted[:, 1].mean() > share + 0.15
    logs = np.log(features[["a", "b", "c"]])
    model = BayesianNetworkRegressor(goal="prediction", **QUICK).fit(logs[["a", "b"]], logs["c"])
    assert model.score(logs[["a", "b"]], logs["c"]) > 0.8


def test_the_bootstrap_chooses_once(train):
    averaged = bn.bootstrap(train, goal="structure", replicates=3).network()
    assert averaged.distribution("cost").kind == "additive"


def test_a_goal_chooses_by_trials_where_every_row_is_an_experiment():
    random = np.random.default_rng(0)
    table = {f"x{it}": random.normal(size=300) for it in range(6)}
    table |= {"y": 0.15 * sum(table.values()) + random.normal(size=300), "set": ["x0", "x1"] * 150}
    net = bn.learn(table, interventions="set", goal="prediction", target="y", **QUICK)
    assert len(net.parents["y"]) == 6


def test_copies_of_a_row_stay_in_one_fold():
    rows = np.random.default_rng(0).integers(0, 3, (100, 12))
    data = bn.read_table(rows.repeat(np.resize([1, 5], 100), axis=0))
    originals = originals_of_copies(data)
    for fold, held_out in Sample(data, "em").folds(5, 0, 0, originals=originals):
        assert 0 < held_out.sum() < 150
        assert not set(originals[held_out > 0]) & set(originals[fold.counts > 0])
    assert originals_of_copies(bn.read_table(LAWN)) is None


# Cross-validation


def test_a_column_may_be_constant_in_one_fold():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    table = {"x": x, "y": x + noise, "alarm": 4.2 * (np.arange(200) == 3)}
    assert bn.cross_validate(table, target="y", continuous=list(table), **QUICK).loss < 1.5


@pytest.mark.parametrize("call", [bn.cross_validate, partial(bn.bootstrap, replicates=2)])
@pytest.mark.filterwarnings("ignore:the network has no arcs")
def test_folds_and_replicates_give_the_notices_of_learn(call):
    codes = np.random.default_rng(0).integers(0, 2, (300, 40))
    with pytest.warns(bn.DataWarning, match="dropped 40 of 300 rows"):
        call(np.where(np.eye(300, 40), np.nan, codes), missing="drop", effort=0.01)
    with pytest.warns(bn.DataWarning, match="before every pair"):
        call(codes, time_limit=1e-9)


def test_leaving_one_out_equals_a_count_by_hand():
    result = bn.cross_validate({"x": list("aaabbbbbbb")}, folds=10, prior=1)
    assert result.loss == pytest.approx(-(3 * np.log(3 / 11) + 7 * np.log(7 / 11)) / 10)
    assert result.standard_error == pytest.approx(np.std(result.losses) / 10**0.5)
    assert (result.measure, result.accuracy) == ("negative log-likelihood", None)


def test_folds_part_the_observations_of_a_counted_row():
    rows = pd.read_csv(LAWN)
    counted = bn.read_table(rows.value_counts().reset_index(), counts="count")
    assert bn.cross_validate(counted).loss == pytest.approx(bn.cross_validate(rows).loss, abs=0.02)


def test_held_out_rows_count_by_their_weights():
    data = bn.read_table({"x": ["a", "b"] * 500, "w": [9, 1] * 500}, weights="w")
    assert bn.cross_validate(data, target="x").accuracy == pytest.approx(0.9)


@pytest.mark.filterwarnings("ignore:put the numbers")
def test_densities_compare_between_bins_and_none():
    table = {"x": np.random.default_rng(0).normal(size=2000) * 100}
    entropy = np.log(100 * np.sqrt(2 * np.pi * np.e))
    for options in ({"bins": 8}, {"numeric": "gaussian"}):
        assert bn.cross_validate(table, **options).loss == pytest.approx(entropy, abs=0.05)
    result = bn.cross_validate(table, numeric="gaussian", target="x")
    assert (result.measure, result.loss) == ("squared error", pytest.approx(10_000, rel=0.05))


def test_any_executor_gives_the_same_losses(train):
    gappy = train.mask(np.eye(500, 5, dtype=bool))
    options = {"folds": 2, "goal": "structure", "target": "ill", **QUICK}
    here = bn.cross_validate(gappy, **options)
    with ProcessPoolExecutor(2) as executor:
        there = bn.cross_validate(gappy, executor=executor, **options)
    assert here.losses == there.losses
    assert [it.arcs for it in here.networks] == [it.arcs for it in there.networks]


def test_too_few_rows_are_refused():
    with pytest.raises(bn.Error, match="too few rows can be held out for 5 folds"):
        bn.cross_validate({"x": [0, 1, 0]})


def test_the_commands_take_goals(train, tmp_path, capsys):
    table, saved = str(tmp_path / "clinic.csv"), str(tmp_path / "net.json")
    train.to_csv(table, index=False)
    learn = ["learn", table, "--effort", "0.1", "-o", saved]
    assert main([*learn, "--goal", "prediction", "--target", "ill"]) == 0
    chosen, flags = bn.load(saved), capsys.readouterr().err.split("the goal chose ")[1]
    assert main([*learn, *shlex.split(flags)]) == 0
    assert (bn.load(saved).log_likelihood(train) == chosen.log_likelihood(train)).all()
    assert main([*learn, "--goal", "structure", "-o", str(tmp_path / "net.bif")]) == 0
    capsys.readouterr()
    assert main(["cross-validate", str(LAWN), "--target", "rain", "--folds", "2"]) == 0
    figures = dict(line.split("\t") for line in capsys.readouterr().out.splitlines())
    expected = bn.cross_validate(LAWN, target="rain", folds=2)
    assert float(figures["log loss"]) == pytest.approx(expected.loss, rel=1e-5)
