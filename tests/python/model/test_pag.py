"""PAGs of known graphs, against their definitions."""

from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import bnfastcore as bn
import pag_oracles as oracles
from bnfastcore import _core
from bnfastcore._model.knowledge import Knowledge
from bnfastcore._model.pag import PartialAncestralGraph
from bnfastcore._schema import Variable, Variables


def pag_of(dag, observed, tiers=()):
    engine = _core.Pag.of_dag([list(dag.pred[child]) for child in range(len(dag))], observed)
    engine = _core.Pag(observed, engine.mag, Knowledge(tiers=tiers).for_engine(), [])
    return bn.Pag(PartialAncestralGraph(Variables(map(Variable, range(observed))), engine))


def problems(count, observed, most_edges):
    random = np.random.default_rng(observed)
    while count:
        dag = oracles.random_dag(random, observed, random.integers(1, 4), random.uniform(0.2, 0.5))
        if 3 <= len(pag_of(dag, observed).edges) <= most_edges:
            count -= 1
            yield dag


@pytest.mark.parametrize(("count", "observed"), [(200, 5), (100, 6)])
def test_the_pag_has_the_marks_that_all_equivalent_mags_share(count, observed):
    kinds = Counter()
    for dag in problems(count, observed, 7):
        pag, mags = pag_of(dag, observed), oracles.equivalent_mags(dag, range(observed))
        assert oracles.marks_of(pag.edges) == oracles.shared_marks(mags)
        arcs = [(a, b) for a, sign, b in pag.edges if sign == "-->"]
        visible = [arc for arc in arcs if all(oracles.is_visible(mag, *arc) for mag in mags)]
        assert pag.visible == visible
        kinds.update(sign for _, sign, _ in pag.edges)
    assert len(kinds) == 4


def test_adjusting_gives_the_true_effect_and_tiers_give_true_marks():
    answers = Counter()
    for number, dag in enumerate(problems(300, 7, 14)):
        order = [variable for variable in nx.topological_sort(dag) if variable < 7]
        pag = pag_of(dag, 7, [order[:2], order[3:5], order[5:]] if number % 2 else ())
        for (a, b), mark in oracles.marks_of(pag.edges).items():
            assert mark in ("o", "-" if nx.has_path(dag, b, a) else ">")
        effects = oracles.total_effects(dag)
        covariance = effects.T @ effects
        for cause, outcome in permutations(range(7), 2):
            found = pag._pag.engine.adjustment(cause, outcome)
            answers[found.has_path, found.set is not None] += 1
            assert found.has_path or not nx.has_path(dag, cause, outcome)
            if found.set is not None:
                terms = [cause, *found.set]
                slopes = np.linalg.solve(covariance[terms][:, terms], covariance[terms, outcome])
                assert abs(slopes[0] - effects[cause, outcome]) < 1e-9
    assert len(answers) == 4
    assert min(answers.values()) > 100


def test_an_effect_is_refused_only_if_no_set_suits_every_equivalent_mag():
    for dag in problems(40, 5, 5):
        engine, mags = pag_of(dag, 5)._pag.engine, oracles.equivalent_mags(dag, range(5))
        for pair in permutations(range(5), 2):
            sets = oracles.subsets([other for other in range(5) if other not in pair])
            suits = (
                all(oracles.is_adjustment(mag, *pair, given) for mag in mags) for given in sets
            )
            assert any(suits) == (engine.adjustment(*pair).set is not None)


def test_an_unsettled_pair_may_have_any_edge():
    mag = _core.Pag.of_dag([[], [], [0, 1], [2], []], 5).mag

    def adjustment(*unsettled):
        return _core.Pag(5, mag, Knowledge().for_engine(), unsettled).adjustment(2, 3)

    assert adjustment().set == []
    assert adjustment((0, 3)).set is None  # 0 may share a hidden cause with each of the two
    assert adjustment((0, 3), (1, 3)).invisible == 3


@pytest.mark.parametrize(
    ("edges", "words"),
    [
        ([(0, 1, 0, 1), (1, 2, 0, 1), (2, 0, 0, 1)], "cycle"),
        ([(0, 1, 0, 1), (1, 2, 0, 1), (0, 2, 1, 1)], "not ancestral"),
        ([(0, 1, 1, 1), (1, 2, 1, 1), (2, 3, 1, 1), (1, 3, 0, 1), (2, 0, 0, 1)], "not maximal"),
        ([(0, 1, 2, 1)], "neither an arc"),
        ([(0, 0, 0, 1)], "itself"),
        ([(0, 4, 0, 1)], "no variable 4"),
        ([(0, 1, 0, 3)], "no mark 3"),
    ],
)
def test_a_graph_that_is_no_mag_is_refused(edges, words):
    with pytest.raises(_core.Error, match=words):
        _core.Pag(4, edges, Knowledge().for_engine(), [])


def test_compare_takes_pags_edges_and_dags_with_hidden_variables():
    dag = nx.DiGraph([(0, 1), (4, 1), (4, 2), (3, 2)])
    pag = pag_of(dag, 4)
    assert pag.edges == [(0, "o->", 1), (1, "<->", 2), (3, "o->", 2)]
    assert bn.compare(pag, dag).shd == bn.compare(pag.edges, pag).shd == 0
    found = bn.compare(pag, [(1, "<-o", 0), (1, "-->", 2), (0, "o-o", 3)])
    assert (found.shd, found.extra, found.missing) == (3, [(3, 2)], [(0, 3)])
    with pytest.raises(bn.Error, match="only one of the two graphs has"):
        bn.compare(pag, pag_of(dag, 5))
    with pytest.raises(bn.Error, match="an edge is two names"):
        bn.compare(pag, [(0, "---", 1)])
