import math

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from oracles import LAWN, graph_score, random_table

GRAPH = {"v2": ["v0", "v1"], "v3": ["v2"], "v5": ["v0", "v3", "v4"]}


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu"])
@pytest.mark.parametrize("seed", range(3))
def test_scores_match_pgmpy(score, seed):
    from pgmpy.structure_score import AIC, BIC, BDeu

    frame = pd.DataFrame(random_table(seed, rows=2000)).astype(str)
    options = {"equivalent_sample_size": 7} if score == "bdeu" else {}
    theirs = {"bic": BIC, "aic": AIC, "bdeu": BDeu}[score](frame, **options)
    wanted = sum(theirs.local_score(name, tuple(GRAPH.get(name, ()))) for name in frame)
    assert bn.score(frame, GRAPH, score=score, **options) == pytest.approx(wanted, rel=1e-12)


def test_a_family_whose_table_would_pass_64_bits_is_scored():
    rng = np.random.default_rng(0)
    columns = {f"v{index}": rng.integers(0, 10, 200) for index in range(31)}
    parents = {"v0": list(columns)[1:]}
    assert bn.score(columns, parents) == pytest.approx(graph_score(columns, parents))


def test_a_declared_state_costs_parameters():
    columns = {"a": ["x", "y"] * 50}
    declared = bn.read_table(columns, states={"a": ["x", "y", "z"]})
    assert bn.score(columns, {}) - bn.score(declared, {}) == pytest.approx(math.log(100) / 2)


def test_row_counts_score_as_repeated_rows():
    frame = pd.read_csv(LAWN)
    counted = bn.read_table(frame.value_counts().reset_index(), counts="count")
    assert counted.rows < 200
    assert bn.learn(counted).score == pytest.approx(bn.learn(frame).score, abs=1e-7)


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ({"rain": ["sky"], "sky": ["rain"]}, "cycle: .*'rain' -> 'sky'"),
        ({"rain": ["rain"]}, "cycle: 'rain' -> 'rain'"),
        ({"rain": ["skye"]}, "did you mean 'sky'"),
        ({"rain": ["sky", "sky"]}, "'sky' is listed twice"),
        ("rain -> sky", "mapping from names to parents"),
    ],
)
def test_a_bad_graph_is_named(parents, message):
    with pytest.raises(bn.Error, match=message):
        bn.score(LAWN, parents)


def test_an_arcs_gain_is_what_the_score_loses_without_it(lawn):
    gain = lawn.to_networkx().edges["rain", "grass"]["gain"]
    assert gain == pytest.approx(lawn.score - bn.score(LAWN, lawn.parents | {"grass": "sprinkler"}))


@pytest.mark.parametrize("call", [bn.score, bn.fit])
def test_a_column_that_the_network_lacks_is_noticed(call):
    net = bn.learn(pd.read_csv(LAWN).drop(columns="umbrellas"))
    with pytest.warns(bn.DataWarning, match="lacks the table's 'umbrellas'.*exclude="):
        call(LAWN, net)


@pytest.mark.parametrize("call", [lambda table: bn.score(table, {}), bn.parent_sets])
def test_missing_values_in_a_table_to_score_name_only_the_rules_that_apply(call):
    with pytest.raises(bn.Error, match=r"'a'.*pass missing='state' or missing='drop'$"):
        call({"a": ["x", None, "y"], "b": ["x", "y", "y"]})


@pytest.mark.parametrize("score", ["adaptive", "bdeu", "qnml"])
@pytest.mark.parametrize(
    "options",
    [{}, {"max_parents": 1}, {"required": [("v0", "v7"), ("v1", "v7"), ("v2", "v7")]}],
)
def test_a_search_in_stages_reaches_the_optimum_within_the_constraints(score, options):
    table = bn.read_table(random_table(4, variables=8, rows=600, parents=4))
    options = {"score": score, "arc_cost": 1, **options}
    annealed = bn.learn(table, method="anneal", **options)
    assert annealed.score == pytest.approx(bn.learn(table, method="exact", **options).score)
    assert annealed.score == pytest.approx(bn.score(table, annealed, score=score, arc_cost=1))


@pytest.mark.parametrize("score", ["bic", "bge", "adaptive"])
def test_a_gaussian_search_pays_for_its_arcs(score):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 8)) @ np.triu(rng.normal(0, 0.4, (8, 8)) + np.eye(8))
    table = bn.read_table(pd.DataFrame(values).add_prefix("v"), numeric="gaussian")
    net = bn.learn(table, score=score, arc_cost=6, method="anneal")
    assert net.score == pytest.approx(bn.score(table, net, score=score) - 6 * len(net.arcs))
    assert net.score == pytest.approx(
        bn.learn(table, score=score, arc_cost=6, method="exact").score
    )
    assert len(net.arcs) < len(bn.learn(table, score=score).arcs)


def test_the_adaptive_score_corrects_regressions_for_small_samples():
    rng = np.random.default_rng(0)
    columns = {"g": ["x", "y"] * 15, "a": rng.normal(size=30), "b": rng.normal(size=30)}
    table = bn.read_table(columns, numeric="gaussian")

    def correction(parents):
        return bn.score(table, {"b": parents}) - bn.score(table, {"b": parents}, score="adaptive")

    alone = 2 * 3 / (30 - 3)
    assert correction(["a"]) - correction([]) == pytest.approx(math.log(3) + 12 / 26 - alone)
    assert correction(["a", "g"]) - correction([]) == pytest.approx(
        2 * math.log(3) + 2 * 12 / (15 - 4) - alone
    )


@pytest.mark.filterwarnings("ignore:the network has no arcs")
@pytest.mark.parametrize(("rows", "continuous"), [(500, False), (500, True), (20, True)])
def test_the_goal_of_structure_leaves_independent_columns_alone(rows, continuous):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 60)) if continuous else rng.integers(0, 2, (rows, 60))
    table = bn.read_table(pd.DataFrame(values).add_prefix("v"), numeric="gaussian")
    assert len(bn.learn(table, score="bic", effort=0.1).arcs) > 5
    assert len(bn.learn(table, effort=0.1).arcs) <= 1


@pytest.mark.filterwarnings("ignore:the network has no arcs")
def test_an_arc_costs_more_where_few_variables_depend_on_any():
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 2, (1000, 30))
    chain = np.cumsum(rng.random((1000, 30)) < 0.2, axis=1) % 2
    costs = [
        bn.learn(table, goal="structure", effort=0.01).report.choices["arc_cost"]
        for table in (chain, np.hstack([chain[:, :15], noise[:, :15]]), noise)
    ]
    assert costs == pytest.approx([0, np.log(2), np.log(30) / 2])


def test_a_conjunction_is_found_whose_parents_each_lose_alone():
    rng = np.random.default_rng(0)
    columns = {f"x{at}": rng.random(4000) < 0.5 for at in range(60)}
    causes = ("x3", "x17", "x31", "x44", "x58")
    columns["y"] = np.all([columns[it] for it in causes], axis=0) | (rng.random(4000) < 0.45)
    table, options = bn.read_table(columns), {"score": "adaptive", "arc_cost": 3}
    empty = bn.score(table, {}, **options)
    assert all(bn.score(table, {"y": [it]}, **options) < empty for it in causes)
    assert bn.learn(table, effort=0.2, **options).parents["y"] == causes


@pytest.mark.filterwarnings("ignore:the network has no arcs")
@pytest.mark.parametrize("concentration", [1, 1000])
def test_parents_that_only_scatter_the_rows_do_not_pay(concentration):
    rng = np.random.default_rng(0)
    columns = {it: rng.choice(12, 1500, p=rng.dirichlet([concentration] * 12)) for it in "abcde"}
    assert bn.learn(columns, goal="structure").arcs == []
