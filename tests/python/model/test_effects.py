"""Effects against refitting every equivalent graph, and the commands for causal queries."""

import csv
import io
import itertools
import random
import shlex

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from bnfastcore._model import effects
from bnfastcore._model.inference import Sampling
from equivalents import equivalent_graphs, random_dag
from oracles import LAWN


def as_learned(table, parents, **options):
    """A network of this graph, whose directions count only as far as a search's would."""
    net = bn.fit(table, parents, **options)
    net._net.origin = "learned"
    return net


def truncated_product(joint, arcs, cause, value, outcome):
    """P(outcome = 1 | do), with the conditionals that the joint table gives to this graph."""
    axes, product = range(joint.ndim), np.ones(joint.shape)
    for child in set(axes) - {cause}:
        family = {child, *(a for a, b in arcs if b == child)}
        table = joint.sum(tuple(set(axes) - family), keepdims=True)
        product *= table / table.sum(child, keepdims=True)
    return product.take([value], cause).take([1], outcome).sum()


def test_discrete_effects_range_over_the_equivalent_graphs():
    rng, unsettled = random.Random(2), 0
    for seed in range(8):
        arcs = random_dag(rng, 5, 0.6)[0]
        table = dict(enumerate(np.random.default_rng(seed).integers(0, 2, (5, 40))))
        net = as_learned(table, {child: [a for a, b in arcs if b == child] for child in range(5)})
        joint = np.reshape(list(net.joint(range(5)).values()), [2] * 5)
        members = [arcs, *equivalent_graphs(5, arcs)]
        for cause, outcome in itertools.permutations(range(5), 2):
            values = [
                truncated_product(joint, it, cause, 1, outcome)
                - truncated_product(joint, it, cause, 0, outcome)
                for it in members
            ]
            effect = net.effect(cause, outcome)
            if "No effect" in str(effect):
                assert values == pytest.approx([effect.value] * len(values), abs=1e-12)
                continue
            wanted = min(values, key=abs), min(values), max(values)
            assert (effect.value, effect.low, effect.high) == pytest.approx(wanted, abs=1e-12)
            assert effect.identified == ("not identified" not in str(effect))
            assert not effect.identified or max(values) - min(values) < 1e-12
            unsettled += not effect.identified
    assert 20 < unsettled < 140


def test_a_sampled_effect_is_within_its_standard_errors(lawn):
    exact = lawn.effect("sky", "grass")
    assert lawn.effect("sky", "grass", samples=8000) == exact
    sampling = Sampling(samples=8000, most_exact_cells=0)
    sampled = effects.own(lawn._net, "sky", "grass", None, None, sampling)
    assert not exact.identified
    assert 0 == exact.standard_error < sampled.standard_error < 0.03
    found, wanted = ((it.value, it.low, it.high) for it in (sampled, exact))
    assert found == pytest.approx(wanted, abs=4 * sampled.standard_error)


@pytest.fixture(scope="module")
def frame():
    z, x, y, w = np.random.default_rng(0).normal(size=(4, 600))
    x += z + w
    return pd.DataFrame({"z": z, "w": w, "x": x, "y": y + 2 * x - 3 * z})


def test_a_linear_effect_is_the_adjusted_regression(frame):
    data = bn.read_table(frame, numeric="gaussian")
    effect = bn.fit(data, {"x": ["z", "w"], "y": ["x", "z"]}).effect("x", "y")
    assert (effect.identified, effect.adjustment, effect.standard_error) == (True, ("z",), 0)
    assert effect.value == effect.low == effect.high == pytest.approx(2, abs=0.1)
    assert " per unit. It is adjusted for z. This is the network's own" in str(effect)

    full = {"x": ["z"], "y": ["x", "z"]}
    given = bn.fit(data, full).effect("x", "y", between=(5, 1))
    effect = as_learned(data, full).effect("x", "y", between=(5, 1))
    plain = np.polyfit(frame["x"], frame["y"], 1)[0]
    assert given.identified and 0 < plain < given.value
    assert [one.value for one in effect.estimates] == pytest.approx([0, plain, given.value])
    assert (effect.identified, effect.low, effect.high) == (False, 0, given.value)
    backwards = as_learned(data, full).effect("y", "x")
    assert (backwards.value, backwards.adjustment) == (0, None)
    both = as_learned(data, {"y": ["z"], "x": ["y", "z"]}).effect("y", "x")
    assert (backwards.low, backwards.high) == pytest.approx((both.low, both.high))


@pytest.mark.parametrize("numeric", ["gaussian", "copula"])
def test_equivalent_mixed_networks_agree_on_the_range(frame, numeric):
    data = bn.read_table(frame.assign(w=frame["w"] > 0), numeric=numeric)
    graphs = {"x": ["z"], "y": ["x", "z"]}, {"y": ["z"], "x": ["y", "z"]}
    own, other = (as_learned(data, it).effect("x", "y", between=(-1, 1)) for it in graphs)
    assert (other.value, other.low) == (0, 0)
    assert other.high == pytest.approx(own.high, abs=4 * other.standard_error + 1e-9)


def test_knowledge_identifies_an_effect_and_survives_a_file(frame, tmp_path):
    data = bn.read_table(frame[["z", "x", "y"]], numeric="gaussian")
    assert not bn.learn(data).effect("x", "y").identified
    bn.learn(data, tiers=[["z"], ["x"], ["y"]]).save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    assert net.effect("x", "y").identified
    assert net.cpdag().edges == []


def test_a_value_that_never_occurs_in_a_stratum_widens_the_range():
    table = {"z": [0, 0, 1, 1, 1, 1], "x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 0, 1]}
    effect = as_learned(table, {"y": ["z"], "x": ["y", "z"]}, prior=0).effect("x", "y")
    assert (effect.low, effect.high) == pytest.approx((-1 / 6, 1 / 6))


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (("rain", "rain"), {}, "listed twice"),
        (("rain", "grass"), {"between": ["no", "no"]}, "two different values"),
        (("rain", "grass"), {"between": ["no"]}, "two values"),
        (("rain", "grass"), {"label": "damp"}, "no state 'damp'"),
    ],
)
def test_bad_effects_are_refused(lawn, names, options, message):
    with pytest.raises(bn.Error, match=message):
        lawn.effect(*names, **options)


def test_the_commands_give_what_python_does(lawn, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lawn = bn.fit(LAWN, lawn.arcs)
    lawn.save("net.json")

    def run(line, status=0):
        command, *rest = shlex.split(line)
        assert main([command, "net.json", *rest]) == status
        return capsys.readouterr().out

    assert "rain\t->\tgrass\n" in run("cpdag")
    assert run("cpdag").count("\t--\t") == len(lawn.cpdag().edges)
    assert tuple(run("blanket rain").split()) == lawn.markov_blanket("rain")
    assert (run("separated rain shoes --given grass"), run("separated rain shoes")) == (
        "yes\n",
        "no\n",
    )
    effect = lawn.effect("rain", "shoes", between=["yes", "no"], label="clean")
    asked = "effect rain shoes --between yes no --label clean"
    assert run(asked) == f"{effect}\n"
    assert f"value\t{effect.value:.6g}\n" in run(f"{asked} --figures")

    evidence = {"season": {"summer", "autumn"}, "shoes": {"muddy": 3, "clean": 1}}
    share = lawn.query("rain", evidence, do={"sprinkler": "on"})["rain"]["yes"]
    flags = "--one-of season=summer --one-of season=autumn --do sprinkler=on"
    flags += " --likelihood shoes=muddy:3 --likelihood shoes=clean:1"
    assert f"rain\tyes\t{share:.6g}\n" in run(f"query rain {flags}")
    assert f"rain\tyes\t{share:.6g}\t0\n" in run(f"query rain {flags} --samples 2000")
    rows = list(csv.DictReader(io.StringIO(run(f"sample -n 50 --seed 0 {flags}"))))
    assert {(it["season"], it["sprinkler"]) for it in rows} == {("summer", "on"), ("autumn", "on")}
    run("query -e season=summer --one-of season=autumn", 2)
    run("query --at-least season=3", 2)

    pd.read_csv(LAWN)[:2].assign(id=["007", "08"], rain=None).to_csv("rows.csv", index=False)
    predicted = csv.reader(io.StringIO(run("predict rows.csv --target rain --keep id")))
    assert [row[0] for row in predicted] == ["id", "007", "08"]
    filled = csv.DictReader(io.StringIO(run("predict rows.csv --impute --draws 2")))
    assert [(it["draw"], it["id"]) for it in filled] == list(itertools.product("12", ["007", "08"]))


def test_pgmpy_gets_the_regressions_of_a_linear_network_and_no_other(frame):
    linear, copula = (
        bn.fit(bn.read_table(frame, numeric=it), {"y": ["z", "x"]}) for it in ("gaussian", "copula")
    )
    cpd, line = linear.to_pgmpy().get_cpds("y"), linear.regression("y")[()]
    assert (cpd.beta[0], cpd.std) == (line["intercept"], line["sd"])
    assert dict(zip(cpd.evidence, cpd.beta[1:], strict=True)) == line["coefficients"]
    assert linear.to_networkx().nodes["y"] == {}
    for convert in (copula.to_pgmpy, linear.to_pyagrum):
        with pytest.raises(bn.Error, match="holds"):
            convert()
