"""Equivalence classes, separation and adjustment, against enumeration and networkx."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

import bnfastcore as bn
from bnfastcore import _core
from bnfastcore._model.graph import Graph
from bnfastcore._model.inference import Sampling
from bnfastcore._model.knowledge import NO_KNOWLEDGE, Knowledge
from equivalents import equivalent_graphs, random_dag


def compelled(graph, knowledge):
    return {edge.pair for edge in graph.cpdag(knowledge).edges if edge.is_arc}


def graph_of(size, arcs):
    return Graph.of({child: [a for a, b in arcs if b == child] for child in range(size)})


def random_knowledge(rng, arcs, order):
    def some(items, share):
        return [it for it in items if rng.random() < share] if rng.random() < 0.5 else []

    cut = rng.randrange(len(order))
    absent = [pair for pair in itertools.permutations(order, 2) if pair not in arcs]
    return Knowledge(
        tiers=[some(order[:cut], 0.7), some(order[cut:], 0.7)],
        required=some(arcs, 0.2),
        forbidden=some(absent, 0.15),
        interventions=[some(order, 0.3) for _ in range(rng.randrange(3))],
    )


def classes(count):
    rng = random.Random(0)
    for trial in range(count):
        size = 6 if trial % 10 == 0 else 5
        arcs, order = random_dag(rng, size, rng.uniform(0.3, 0.95))
        knowledge = random_knowledge(rng, arcs, order) if trial % 4 else NO_KNOWLEDGE
        yield size, arcs, knowledge, equivalent_graphs(size, arcs, knowledge)


def test_the_cpdag_has_the_arcs_that_all_equivalent_graphs_share():
    for size, arcs, knowledge, members in classes(400):
        assert compelled(graph_of(size, arcs), knowledge) == frozenset.intersection(*members)


def test_meeks_fourth_rule():
    arcs = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3)]
    assert (0, 3) in compelled(graph_of(4, arcs), Knowledge(required=[(1, 2)]))


def linear_model(parents, weights):
    lines = (
        {"intercepts": [0], "coefficients": weights[child, own], "variances": [1]}
        for child, own in enumerate(parents)
    )
    return _core.Model(
        parents, [_core.Distribution("linear-gaussian", line, 1, _core.Scale()) for line in lines]
    )


def test_adjustments_give_the_effects_of_all_equivalent_graphs():
    rng = np.random.default_rng(0)
    for size, arcs, knowledge, members in classes(80):
        weights = np.zeros((size, size))
        for parent, child in arcs:
            weights[child, parent] = rng.uniform(0.5, 1.5)
        mixing = np.linalg.inv(np.eye(size) - weights)
        covariance = mixing @ mixing.T
        model = linear_model(graph_of(size, arcs).parents, weights)

        def regression(child, parents, covariance=covariance):
            return np.linalg.solve(covariance[np.ix_(parents, parents)], covariance[parents, child])

        totals = []
        for member in members:
            weights[:] = 0
            for child in range(size):
                parents = [a for a, b in member if b == child]
                weights[child, parents] = regression(child, parents)
            totals.append(np.linalg.inv(np.eye(size) - weights))
        inference = _core.Inference(model, [])
        for cause, outcome in itertools.permutations(range(size), 2):
            effect = inference.effect(
                cause, outcome, None, None, knowledge.for_engine(), Sampling(), [], 0
            )
            sets = effect.adjustments
            found = [0 if it is None else regression(outcome, [cause, *it])[0] for it in sets]
            expected = {round(total[outcome, cause], 6) for total in totals}
            assert {round(it, 6) for it in found} == expected
            assert found[0] == pytest.approx(mixing[outcome, cause], abs=1e-9)
            assert (effect.low, effect.high) == pytest.approx((min(found), max(found)), abs=1e-6)
            assert effect.identified == (len(expected) == 1)

            parents, known = graph_of(size, arcs).parents, knowledge.for_engine()
            for is_complete in (False, True):
                sets = _core.covariates_for(parents, cause, outcome, known, is_complete, [], False)
                found = [
                    0 if own is None else regression(outcome, [cause, *own[0], *own[1]])[0]
                    for own in sets
                ]
                assert {round(value, 6) for value in found} == expected
            edge = _core.deciding_edge(parents, known, [cause], [], [outcome])
            assert (edge is None) == (len(expected) == 1)


def network_of(size, arcs):
    table = {name: [0, 1] for name in range(size)}
    return bn.fit(table, {child: [a for a, b in arcs if b == child] for child in range(size)})


def test_separation_and_blankets_agree_with_networkx():
    rng = random.Random(1)
    for _ in range(20):
        net = network_of(9, random_dag(rng, 9, 0.3)[0])
        dag = net.to_networkx()
        for name in net.variables:
            assert set(net.markov_blanket(name)) == set(nx.moral_graph(dag)[name])
        for _ in range(30):
            names = rng.sample(net.variables, 9)
            a, b, given = names[: rng.randint(1, 2)], names[2:3], names[3 : rng.randint(3, 7)]
            assert net.d_separated(a, b, given) == nx.is_d_separator(dag, {*a}, {*b}, {*given})


def test_a_cpdag_is_in_the_networks_names():
    table = dict.fromkeys(["rain", "cloud", "wet", "hose"], ("no", "yes"))
    net = bn.fit(table, {"rain": ["cloud"], "wet": ["rain", "hose"]})
    assert sorted(net.cpdag().arcs) == [("hose", "wet"), ("rain", "wet")]
    assert net.cpdag().edges == [("rain", "cloud")]
    assert repr(net.cpdag()) == "<Cpdag: 2 arcs, 1 undirected edge>"
    assert net.d_separated("cloud", "hose")
    assert not net.d_separated("cloud", "hose", given="wet")
    with pytest.raises(bn.Error, match="'wet' is listed twice"):
        net.d_separated("cloud", "wet", given=["wet"])
