import itertools
from collections import defaultdict

import pytest

import bnfastcore as bn
import oracles

NAMES = tuple("abcd")


def colliders(graph):
    pairs = {frozenset((parent, child)) for child in graph for parent in graph[child]}
    unshielded = {
        (frozenset(pair), child)
        for child in graph
        for pair in itertools.combinations(graph[child], 2)
        if frozenset(pair) not in pairs
    }
    return frozenset(pairs), frozenset(unshielded)


def test_the_distance_of_classes_equals_brute_force():
    graphs = [dict(zip(NAMES, it, strict=True)) for it in oracles.all_graphs(NAMES)]
    # Graphs are equivalent if they have the same skeleton and colliders (Verma and Pearl 1990).
    arcs_in_class = defaultdict(set)
    for graph in graphs:
        arcs_in_class[colliders(graph)] |= {(it, child) for child in graph for it in graph[child]}
    for a, b in itertools.product(graphs, graphs[::41]):
        differing = arcs_in_class[colliders(a)] ^ arcs_in_class[colliders(b)]
        assert bn.compare(a, b).shd_cpdag == len(set(map(frozenset, differing)))


def test_a_case_worked_by_hand():
    result = bn.compare({"b": ["a"], "c": ["b"], "d": ["a"]}, {"b": ["a", "c"], "d": ["b", "c"]})
    assert (result.extra, result.reversed) == ([("a", "d")], [("b", "c")])
    assert result.missing == [("b", "d"), ("c", "d")]
    assert (result.shd, result.precision, result.recall) == (4, 2 / 3, 2 / 4)


def test_networks_must_have_the_same_variables(lawn):
    assert bn.compare(lawn, lawn.parents).shd == 0
    assert bn.compare(lawn, {}).precision == 0
    with pytest.raises(bn.Error, match="only one of the two graphs has 'snow'"):
        bn.compare(lawn, {"snow": ["sky"]})


def test_a_cpdag_is_compared_by_its_marks():
    table = {name: [0, 1] for name in NAMES}
    collider, chain = bn.fit(table, {"c": ["a", "b"]}), bn.fit(table, {"c": ["a"], "b": ["c"]})
    assert bn.compare(chain, collider).reversed == [("c", "b")]
    result = bn.compare(chain.cpdag(), collider.cpdag())
    assert (result.shd, result.shd_cpdag, result.reversed, result.precision) == (2, 2, [], 1)
    assert bn.compare(chain.cpdag(), chain).shd_cpdag == 0
