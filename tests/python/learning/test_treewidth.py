import itertools
import math

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnfastcore as bn
import oracles
from oracles import random_table

METHODS = ["auto", "anneal", "k-greedy", "k-astar", "k-max", "a-kg"]

pytestmark = pytest.mark.filterwarnings("ignore:the network has no arcs")


@pytest.mark.parametrize("method", METHODS)
@given(
    seed=st.integers(0, 10**6),
    variables=st.integers(1, 14),
    k=st.integers(0, 5),
    score=st.sampled_from(["bic", "bdeu"]),
)
def test_the_reported_order_proves_the_bound(method, seed, variables, k, score):
    columns = random_table(seed, variables, parents=3)
    net = bn.learn(columns, method=method, treewidth=k, score=score, effort=0.02, seed=seed)
    assert oracles.is_acyclic(net.parents)
    assert net.width_lower_bound <= oracles.width(net.parents, net.elimination_order) == net.width
    assert net.width <= k
    assert net.score == pytest.approx(oracles.graph_score(columns, net.parents, score), abs=1e-7)


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_the_default_method_equals_brute_force(k, seed):
    columns = random_table(seed, 6 - seed % 2, rows=3000, parents=4)
    net = bn.learn(columns, treewidth=k, score="bic")
    assert net.score == pytest.approx(oracles.best_bounded_score(columns, k), abs=1e-6)
    assert net.report.optimal or k > 1


def test_the_forest_equals_a_maximum_spanning_tree():
    columns = random_table(0, 30)
    graph = nx.Graph()
    for a, b in itertools.combinations(columns, 2):
        gain = oracles.family_score(columns, a, [b]) - oracles.family_score(columns, a, [])
        graph.add_edge(a, b, weight=max(0, gain))
    wanted = oracles.graph_score(columns, {}) + nx.maximum_spanning_tree(graph).size("weight")
    net = bn.learn(columns, treewidth=1, score="bic")
    assert (net.score, net.report.optimal) == (pytest.approx(wanted), True)


def test_a_bound_that_does_not_bind_gives_the_unbounded_result():
    data = bn.read_table(random_table(0, 40))
    bounded = bn.learn(data, treewidth=10**6, score="bic")
    assert bounded.score == pytest.approx(bn.learn(data, score="bic").score)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_constraints_hold_under_a_bound(k):
    data = bn.read_table(random_table(3, 25, rows=1000, parents=3))
    forbidden = bn.learn(data, treewidth=k, effort=0.05).arcs[:8]
    required = [("v24", "v0"), ("v0", "v13")]
    net = bn.learn(data, treewidth=k, effort=0.1, required=required, forbidden=forbidden)
    assert set(required) <= set(net.arcs)
    assert not set(forbidden) & set(net.arcs)
    assert oracles.width(net.parents, net.elimination_order) <= k


@pytest.mark.parametrize("method", METHODS)
def test_a_bounded_network_can_start_a_run_also_after_saving(method, tmp_path):
    data = bn.read_table(random_table(4, 60, rows=1000, parents=4))
    bn.learn(data, treewidth=3, effort=0.05, score="bic").save(tmp_path / "start.json")
    start = bn.load(tmp_path / "start.json")
    assert bn.learn(data, method=method, treewidth=3, start=start, effort=1e-3).score >= start.score


def test_required_arcs_that_are_too_wide_are_named():
    # No variable has over two parents, but the moral graph has a minor on four that are all joined.
    pairs = itertools.combinations(range(4), 2)
    required = [(f"v{end}", f"v{4 + place}") for place, pair in enumerate(pairs) for end in pair]
    with pytest.raises(bn.Error, match=r"do not fit treewidth=2.*'v\d' -> 'v\d'"):
        bn.learn(random_table(0, 10), treewidth=2, required=required)


@pytest.mark.parametrize("method", ["a-kg", "k-astar"])
def test_running_out_of_memory_gives_a_whole_network_and_says_so(method):
    columns = random_table(0, 60, rows=2000, parents=3)
    with pytest.warns(bn.DataWarning, match="memory limit"):
        net = bn.learn(columns, method=method, treewidth=2, memory_limit=300_000, threads=1)
    assert net.report.stop_reason == "memory_limit"
    assert len(net.arcs) > 20
    assert oracles.width(net.parents, net.elimination_order) <= 2


@pytest.mark.parametrize("name", ["alarm", "andes"])
def test_a_loaded_network_has_a_tree_decomposition(name):
    net = bn.load(oracles.classic_networks()[name])
    tree = net.tree_decomposition()
    assert nx.is_tree(tree)
    assert max(map(len, tree)) == net.width + 1
    for child, parents in net.parents.items():
        assert any(bag >= {child, *parents} for bag in tree)
        assert nx.is_connected(tree.subgraph(bag for bag in tree if child in bag))
    moral = nx.moral_graph(net.to_networkx())
    assert net.width_lower_bound <= net.width <= nx.approximation.treewidth_min_degree(moral)[0]
    states = net.states
    assert net.largest_table == max(math.prod(len(states[it]) for it in bag) for bag in tree)
