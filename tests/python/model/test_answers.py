"""Answers where a plausible shortcut gives a wrong one."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from oracles import FIXTURES, LAWN


def load(write, *variables):
    root = {"format": "bnfastcore", "version": 2, "variables": variables}
    return bn.load(write(json.dumps(root), "net.json"))


def normal(name, parents=(), intercepts=(0,), coefficients=(), **fields):
    line = {
        "intercepts": intercepts,
        "coefficients": coefficients,
        "variances": [1] * len(intercepts),
    }
    return {"name": name, "type": "continuous", "parents": parents} | line | fields


def discrete(name, parents, table, states=2):
    return {
        "name": name,
        "type": "integer",
        "states": list(range(states)),
        "parents": parents,
        "table": table,
    }


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9, -1e9, 1e14])
def test_answers_keep_their_digits_far_in_a_tail(far, write):
    net = load(
        write,
        normal("x", edges=[0]),
        normal("y", ["x"], coefficients=[1]),
        discrete("d", ["x"], [0.9, 0.1, 0.2, 0.8]),
    )
    beyond = bn.Between(far, None) if far > 0 else bn.Between(None, far)
    for evidence in ({"y": far}, {"x": beyond}):
        assert net.query("d", evidence)["d"][1] == pytest.approx(0.8 if far > 0 else 0.1)
    tail = net.query("x", {"x": beyond})["x"]
    assert tail.sd * abs(far) == pytest.approx(1, abs=1e-3)
    assert (tail.mean, tail.quantile(0.5)) == pytest.approx(
        (far + 1 / far, far + 0.693 / far), rel=1e-9
    )


def test_an_imputed_row_is_one_that_the_network_could_give(write):
    net = load(
        write,
        discrete("a", [], [0.4, 0.6]),
        discrete("b", ["a"], [1, 0, 0, 0, 0.5, 0.5], states=3),
        normal("x", ["a"], intercepts=[-50, 50]),
        normal("z", ["a"], intercepts=[0, 1]),
    )
    filled = net.impute({"a": [None], "b": [None], "x": [None], "z": [0.5]})
    assert filled.to_pylist() == [{"a": 0, "b": 0, "x": pytest.approx(-50), "z": 0.5}]
    near = load(write, discrete("a", [], [0.4, 0.6]), normal("z", ["a"], intercepts=[0, 1]))
    assert near.impute({"a": [None], "z": [None]}).to_pylist() == [
        {"a": 1, "z": pytest.approx(0.6)}
    ]


def test_evidence_that_is_impossible_far_from_a_query_is_refused(write):
    copies = [discrete(name, ["a"], [1, 0, 0, 1]) for name in "bc"]
    net = load(
        write, discrete("a", [], [0.5, 0.5]), *copies, discrete("d", [], [0.5, 0.5]), normal("z")
    )
    assert net.query("z", {"b": 1, "c": 1})["z"].sd == 1
    for ask in (net.query, net.joint):
        with pytest.raises(bn.Error, match="probability 0"):
            ask(["d"], {"b": 0, "c": 1})


def test_samples_change_no_answer_that_is_exact(lawn):
    rows = pd.read_csv(LAWN)[:200]
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.5)
    assert lawn.impute(rows, samples=50).equals(lawn.impute(rows))
    assert (lawn.log_likelihood(rows, samples=50) == lawn.log_likelihood(rows)).all()
    rain = lawn.query("rain", {"shoes": "muddy"}, samples=50)["rain"]
    assert rain == lawn.query("rain", {"shoes": "muddy"})["rain"]
    assert (rain.standard_errors["yes"], rain.effective_samples) == (0, np.inf)


@pytest.mark.parametrize("conditions", [{}, {"evidence": {"grass": "wet"}}])
def test_each_sample_is_fresh_unless_it_has_a_seed(lawn, conditions):
    assert lawn.sample(100, **conditions) != lawn.sample(100, seed=None, **conditions)
    assert lawn.sample(100, seed=3, **conditions) == lawn.sample(100, seed=3, **conditions)


@pytest.mark.filterwarnings("ignore:.*into bins")
@pytest.mark.parametrize("option", ["evidence", "do"])
@pytest.mark.parametrize("age", [41.5, 30, "52", 70.0])
def test_a_sample_keeps_the_number_that_a_binned_variable_was_given(option, age):
    net = bn.fit(bn.read_table({"age": np.arange(80) % 60}, numeric="bins", bins={"age": 3}), {})
    rows = net.sample(20, numbers=True, **{option: {"age": age}})
    assert set(rows["age"].to_pylist()) == {float(age)}
    first = net.sample(20, numbers=True, seed=0, **{option: {"age": net.states["age"][0]}})
    assert len(set(first["age"].to_pylist())) > 1


@pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
@pytest.mark.parametrize("missing", [0, 0.4])
@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda table: bn.fit(table, {"kind": ["side"]}),
        lambda table: bn.fit(table, {}, prior="auto"),
        lambda table: bn.learn(table, score="bic", effort=0.01),
        lambda table: bn.learn(table, goal="structure", effort=0.01),
    ],
)
def test_states_that_no_row_has_get_little_probability(make, numbers, missing):
    random = np.random.default_rng(0)
    codes = np.where(random.random(150) < missing, -1, random.integers(0, 2, 150))
    names = [f"k{number}" for number in range(100)]
    frame = pd.DataFrame({"kind": pd.Categorical.from_codes(codes, names), "side": [0, 1] * 75})
    frame = frame.assign(size=random.normal(size=150)) if numbers else frame
    shares = make(bn.read_table(frame, numeric="gaussian")).query("kind")["kind"]
    assert list(shares) == names
    assert min(shares.values()) > 0
    assert shares["k0"] + shares["k1"] > 0.95


@pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
@pytest.mark.parametrize("numeric", ["bins", "gaussian"])
def test_structural_em_ends_with_the_parameters_that_fit_gives(numeric):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 3)).cumsum(axis=1))
    data = bn.read_table(frame.mask(random.random(frame.shape) < 0.2), numeric=numeric)
    net = bn.learn(data, score="bic", prior=1, effort=0.01)
    assert net.arcs
    assert (net.log_likelihood(frame) == bn.fit(data, net).log_likelihood(frame)).all()


@pytest.mark.parametrize("numeric", ["gaussian", "copula"])
@pytest.mark.filterwarnings("ignore:.*(into bins|importance sampling)")
def test_a_continuous_parent_has_the_bins_of_a_binned_one(numeric):
    random = np.random.default_rng(0)
    cost = np.where(random.random(900) < 0.6, 0, random.integers(1, 40, 900))
    table = {"cost": cost, "paid": cost > 0}
    binned, continuous = (
        bn.fit(bn.read_table(table, numeric=way, continuous=["cost"]), {"paid": "cost"})
        for way in ("bins", numeric)
    )
    assert continuous.cpt("paid") == binned.cpt("paid")
    assert (next(iter(binned.cpt("paid"))), len(binned.cpt("paid"))) == (("<= 0",), 4)
    if numeric == "copula":  # all the density that rounds to 0 is in the first bin
        assert continuous.query("paid")["paid"][False] == pytest.approx(
            (cost == 0).mean(), abs=0.03
        )


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))]
)
def test_results_can_be_copied_and_pickled(again, lawn):
    mixed = bn.load(FIXTURES / "version3.json")
    seeds = mixed.query("seeds", {"height": 27})["seeds"]
    copied = again(seeds)
    assert (repr(copied), copied.cdf(12), copied.quantile(0.3)) == (
        repr(seeds),
        seeds.cdf(12),
        seeds.quantile(0.3),
    )
    rain = lawn.query("rain", samples=100)["rain"]
    assert (again(rain), vars(again(rain))) == (rain, vars(rain))
    for result in (lawn.effect("rain", "shoes"), lawn.report, bn.compare(lawn, {}), bn.Between(1)):
        assert again(result) == result
    assert again(lawn.cpdag()).arcs == lawn.cpdag().arcs
    assert again(mixed).regression("height") == mixed.regression("height")


def test_a_printed_effect_has_no_control_characters():
    table = {"a\x1b[2J": ["x\x07", "y\x9b"] * 5, "b\u202e": ["p", "q\x1b]0;"] * 5}
    cause, outcome = table
    text = str(bn.fit(table, {outcome: [cause]}).effect(cause, outcome))
    assert text.isprintable()
    assert r"a\x1b[2J" in text
