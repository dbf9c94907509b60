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
    net = bn.learn(bn.read_table(LAWN, exclude=["umbrellas"]))
    with pytest.warns(bn.DataWarning, match="lacks the table's 'umbrellas'.*read_table"):
        call(LAWN, net)


@pytest.mark.parametrize("call", [lambda table: bn.score(table, {}), bn.parent_sets])
def test_missing_values_in_a_table_to_score_name_only_the_rules_that_apply(call):
    with pytest.raises(bn.Error, match=r"'a'.*pass missing='state' or missing='drop'$"):
        call({"a": ["x", None, "y"], "b": ["x", "y", "y"]})
