"""A network answers under do= only as far as its graph and its rows allow."""

import pickle

import numpy as np
import pytest

import bnfastcore as bn
from bnfastcore._cli import main


@pytest.fixture(scope="module")
def pair():
    rng = np.random.default_rng(0)
    cause = rng.random(500) < 0.5
    return {
        "a": cause,
        "b": rng.random(500) < np.where(cause, 0.9, 0.1),
        "c": rng.random(500) < 0.5,
    }


def again(net):
    return pickle.loads(pickle.dumps(net))


def test_an_undirected_edge_is_refused_wherever_it_matters(pair, tmp_path, capsys):
    learned = bn.learn(pair)
    averaged = bn.bootstrap(pair, replicates=5, threads=1).network()
    for net in (learned, again(bn.fit(pair, learned)), again(averaged)):
        for ask in (net.query, net.most_probable):
            with pytest.raises(bn.Error, match="whether it causes 'b' or the reverse"):
                ask(do={"a": True})
        with pytest.raises(bn.Error, match="tiers="):
            net.sample(5, do={"a": True})
        assert net.query("c", do={"a": True}) == net.query("c")
        assert net.sample(5, do={"a": True, "b": False})["b"].to_pylist() == [False] * 5
    learned.save(tmp_path / "net.json")
    assert main(["query", str(tmp_path / "net.json"), "b", "--do", "a=True"]) == 2
    assert "do not settle" in capsys.readouterr().err


def test_a_given_graph_and_the_users_tiers_are_causal(pair):
    for net in (bn.fit(pair, [("a", "b")]), bn.learn(pair, tiers=[["a"], ["b"]])):
        assert again(net).query("b", do={"a": True})["b"][True] == pytest.approx(0.9, abs=0.05)
        assert again(net).effect("a", "b").identified


def test_a_classifiers_arcs_are_no_causes_unless_tiers_fix_them(pair):
    net = bn.learn(pair, goal="prediction", target="b", effort=0.1)
    for own in (net, again(net), again(bn.fit(pair, net))):
        with pytest.raises(bn.Error, match="chosen to predict"):
            own.effect("a", "b", data=pair)
        with pytest.raises(bn.Error, match="chosen to predict"):
            own.query("a", do={"b": True})
    tiered = bn.learn(pair, goal="prediction", target="b", tiers=[["a", "c"], ["b"]], effort=0.1)
    assert tiered.effect("a", "b", data=pair).value == pytest.approx(0.8, abs=0.07)


def test_a_saved_network_knows_how_far_its_rows_reached(tmp_path):
    rng = np.random.default_rng(0)
    weight, kind = rng.uniform(1000, 2000, 300), ["odd", *["a", "b"] * 149, "a"]
    table = {"weight": weight, "kind": kind, "y": weight + rng.normal(size=300)}
    bn.fit(table, {"y": ["weight", "kind"]}).save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    assert net._net.support.ranges[0] == (1000, 2000)
    assert net.query("y", {"kind": "a"}, do={"weight": 2100})["y"].mean > 2000
    assert net.effect("kind", "y").between == ("a", "b")
    with pytest.raises(bn.Error, match="'weight' was from about 1000 to 2000"):
        net.sample(1, do={"weight": 4000})
    with pytest.raises(bn.Error, match="cannot tell what it does at 0"):
        net.effect("weight", "y", between=(0, 1500))
    with pytest.raises(bn.Error, match="hardly any row has 'kind' = 'odd'"):
        net.query("y", do={"kind": "odd"})
    with pytest.raises(bn.Error, match="evidence= needs data="):
        net.effect("weight", "y", evidence={"kind": "a"})


def test_do_is_refused_on_every_edge_that_the_cpdag_leaves_undirected():
    x, noise, coin = np.random.default_rng(0).normal(size=(3, 600))
    table = {"x": x, "kind": coin > 0, "y": np.sin(2 * x) + 2 * (coin > 0) + noise / 3}
    net = bn.learn(table, effort=0.1)
    assert ("kind", "y") in net.cpdag().edges
    with pytest.raises(bn.Error, match="whether it causes 'y' or the reverse"):
        net.query("y", do={"kind": True})
