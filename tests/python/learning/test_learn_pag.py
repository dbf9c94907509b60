"""Learning a PAG, and all that can be done with one."""

import json
import math
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
import pag_oracles as oracles
from bnfastcore._cli import main
from oracles import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")

# The variable h is hidden. It confounds x and z, and z also reaches y.
PARENTS = {"a": "", "b": "", "h": "", "x": "ah", "z": "bh", "y": "xz"}
EDGES = [
    ("a", "o->", "x"),
    ("b", "o->", "z"),
    ("x", "<->", "z"),
    ("x", "-->", "y"),
    ("z", "-->", "y"),
]


def study(discrete="", rows=4000):
    random, columns = np.random.default_rng(1), {}
    for name, parents in PARENTS.items():
        column = sum(0.8 * columns[parent] for parent in parents) + random.normal(size=rows)
        columns[name] = np.sign(column) if name in discrete else column
    del columns["h"]
    return pd.DataFrame(columns).astype(dict.fromkeys(set(discrete) - {"h"}, int))


@pytest.fixture(scope="module")
def pag():
    return bn.learn_pag(study())


def test_a_hidden_cause_is_found(pag):
    assert pag.edges == EDGES
    assert pag.visible == [("x", "y"), ("z", "y")]
    assert bn.compare(pag, {child: list(parents) for child, parents in PARENTS.items()}).shd == 0
    assert "neither causes the other: they share a hidden cause.\n  x <-> z" in str(pag)


@pytest.mark.parametrize("discrete", ["abhxzy", "ab"])
def test_it_is_found_among_discrete_and_mixed_variables(discrete):
    assert bn.learn_pag(study(discrete, rows=20000)).edges == EDGES


def test_it_is_found_among_skewed_and_spiked_measurements():
    skewed = np.exp(study())
    assert bn.learn_pag(skewed).edges == EDGES
    assert bn.learn_pag(skewed, numeric="gaussian").edges != EDGES
    spiked = bn.learn_pag(skewed.assign(a=np.maximum(skewed.a, 1)))
    assert "a" not in spiked.continuous
    assert spiked.edges == EDGES


def test_the_result_is_legal_even_from_few_rows():
    random = np.random.default_rng(0)
    for number in range(16):
        dag = oracles.random_dag(random, 6, 2, 0.4)
        rows = (random.normal(size=(150, 8)) @ oracles.total_effects(dag))[:, :6]
        table = pd.DataFrame(rows > 0 if number % 2 else rows)
        marks = oracles.marks_of(bn.learn_pag(table, threads=1).edges)
        dag = oracles.dag_of(marks, range(6))
        assert nx.is_directed_acyclic_graph(dag)
        assert oracles.shared_marks(oracles.equivalent_mags(dag, range(6))) == marks


@pytest.mark.parametrize("discrete", ["", "abhxzy"])
def test_threads_do_not_change_the_result(discrete):
    table = study(discrete, rows=120)
    assert bn.learn_pag(table, threads=1).edges == bn.learn_pag(table, threads=3).edges


@pytest.mark.parametrize("discrete", ["", "abhxzy"])
def test_tiers_add_arrowheads_only_and_other_constraints_hold(discrete):
    pair = study(discrete)[["x", "y"]]
    assert bn.learn_pag(pair).edges == [("x", "o-o", "y")]
    assert bn.learn_pag(pair, tiers=[["y"], ["x"]]).edges == [("y", "o->", "x")]
    assert bn.learn_pag(pair, roots=["x"]).edges == [("x", "o->", "y")]
    assert bn.learn_pag(pair, forbidden=[("x", "y"), ("y", "x")]).edges == [("x", "<->", "y")]
    found = bn.learn_pag(study(discrete), required=[("a", "b")], forbidden=[("x", "y")])
    assert ("a", "-->", "b") in found.edges
    assert oracles.marks_of(found.edges).get(("y", "x"), ">") == ">"


def test_awkward_tables_have_a_pag():
    table = study(rows=300)
    exact = table.assign(copy=table.x, total=table.a + table.b, constant=1.5)
    joined = {frozenset((a, b)) for a, _, b in bn.learn_pag(exact, numeric="gaussian").edges}
    assert frozenset(("x", "copy")) in joined
    assert not any("constant" in pair for pair in joined)
    assert bn.learn_pag(table[["x"]]).edges == []
    assert bn.learn_pag(table[:3], numeric="gaussian").edges == []
    with pytest.warns(bn.DataWarning, match="structural EM filled 30 missing values"):
        assert bn.learn_pag(table.assign(y=table.y[30:])).edges


def test_an_effect_is_estimated_where_adjusting_can_tell(pag):
    effect = pag.effect("x", "y", data=study())
    assert effect.identified
    assert effect.adjustment == ("z",)
    assert effect.interval[0] < 0.8 < effect.interval[1] < effect.interval[0] + 0.15
    assert "No effect of x on z was found" in str(pag.effect("x", "z", data=study()))
    effect = pag.effect("a", "y", data=study())
    assert not effect.identified
    assert math.isnan(effect.value)
    assert "not identified: the edge a o-> x, which may lead on to y, is not" in str(effect)


def test_the_bootstrap_gives_each_marks_share():
    shares = bn.bootstrap_pag(study(), replicates=6, threads=1)
    assert shares.shares("x", "z")["<->"] > 0.5
    assert shares.shares("x", "a")["<-o"] == shares.shares("a", "x")["o->"] > 0.5
    assert shares.shares("a", "b")["none"] == 1
    table = shares.table().to_pandas().set_index(["a", "b"])
    assert np.allclose(table.sum(axis=1), 1)
    assert table.loc["x", "z"].to_dict() == shares.shares("x", "z")


def test_json_and_pickles_keep_everything(tmp_path):
    pag = bn.learn_pag(study("ab"), tiers=[["a"], ["y"]])
    pag.save(tmp_path / "pag.json.gz")
    for copy in (bn.load(tmp_path / "pag.json.gz"), pickle.loads(pickle.dumps(pag))):
        assert (str(copy), copy.states) == (str(pag), pag.states)
        assert copy.effect("x", "y", data=study("ab")) == pag.effect("x", "y", data=study("ab"))


def test_a_saved_pag_opens_and_an_edited_one_is_refused(write):
    fixture = ROOT / "tests" / "fixtures" / "pag1.json"
    assert bn.load(fixture).edges == EDGES
    for change, words in [
        ({"version": 2}, "version 1, not 2"),
        ({"edges": EDGES[1:]}, "not the PAG of"),
        ({"mag": EDGES}, "neither an arc nor bidirected"),
        ({"unsettled": [["a", "x"]]}, "both joined and unsettled"),
    ]:
        with pytest.raises(bn.Error, match=words):
            bn.load(write(json.dumps(json.loads(fixture.read_text()) | change), "pag.json"))


def test_other_libraries_forms(pag, tmp_path, write):
    for _ in range(2):  # our own files may be replaced
        pag.save(tmp_path / "pag.txt")
        pag.save(tmp_path / "pag.csv")
    assert (tmp_path / "pag.txt").read_text() == (
        "Graph Nodes:\na;b;x;z;y\n\nGraph Edges:\n"
        "1. a o-> x\n2. b o-> z\n3. x <-> z\n4. x --> y\n5. z --> y\n"
    )
    pcalg = pd.read_csv(tmp_path / "pag.csv", index_col=0)
    assert [pcalg.loc[pair] for pair in map(tuple, ("ax", "xa", "xy", "yx", "ab"))] == [
        2,
        1,
        2,
        3,
        0,
    ]
    assert (pag.adjacency_matrix() == pcalg).all(axis=None)
    theirs = pag.adjacency_matrix("causal-learn")
    assert [theirs[0, 2], theirs[2, 0], theirs[2, 4], theirs[4, 2]] == [2, 1, -1, 1]
    with pytest.raises(bn.Error, match="table of data"):
        pag.save(write(",a,b\n0,1,2\n1,0,3\n2,0,3\n"))
    with pytest.raises(bn.Error, match="a PAG is written as"):
        pag.save(tmp_path / "pag.bif")


def test_the_picture_explains_the_marks_that_it_has(pag):
    svg = pag.plot().svg
    assert "visible: a causes b" in svg
    assert "neither causes the other" in svg
    assert "either may cause" not in svg
    assert svg.count("<ellipse") == 2
    assert "drawn around" in pag.plot(around="a").svg


def test_the_commands(tmp_path, monkeypatch, capsys, pag):
    monkeypatch.chdir(tmp_path)
    study().to_csv("study.csv", index=False)
    assert main(["learn-pag", "study.csv", "-o", "pag.json"]) == 0
    assert capsys.readouterr().out == f"{pag}\n"
    assert main(["effect", "pag.json", "x", "y", "--data", "study.csv"]) == 0
    assert "adjusted for z" in capsys.readouterr().out
    assert main(["compare", "pag.json", "pag.json"]) == 0
    assert main(["effect", "pag.json", "x", "y"]) == main(["query", "pag.json"]) == 2
    assert "this is a PAG" in capsys.readouterr().err
