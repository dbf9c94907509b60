import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnfastcore as bn
import oracles
from oracles import LAWN, graph_score, random_table

UNBOUNDED = ["auto", "anneal", "exact", "asobs-rpgw", "asobs-random"]
SCORES = ["bic", "aic", "bdeu"]

pytestmark = pytest.mark.filterwarnings("ignore:the network has no arcs")


def random_constraints(seed, names):
    rng = np.random.default_rng(seed)
    order = rng.permutation(names).tolist()
    required = [(order[0], order[2])]
    pairs = [pair for pair in itertools.permutations(names, 2) if pair not in required]
    forbidden = [pairs[index] for index in rng.permutation(len(pairs))[:3]]
    tiers = [order[:2], order[3:]]
    options = {"required": required, "forbidden": forbidden, "tiers": tiers, "max_parents": 2}

    def admits(child, parents):
        return (
            len(parents) <= 2
            and all(parent in parents for parent, its in required if its == child)
            and not any((parent, child) in forbidden for parent in parents)
            and not (child in tiers[0] and set(parents) & set(tiers[1]))
        )

    return options, admits


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("seed", range(6))
def test_exact_equals_enumeration_of_all_graphs(score, seed):
    columns = random_table(seed, 3 + seed % 3, rows=30 + 90 * seed, parents=3)
    net = bn.learn(columns, method="exact", score=score)
    assert net.report.optimal
    assert net.score == pytest.approx(oracles.best_score(columns, score), abs=1e-7)
    options, admits = random_constraints(seed, list(columns))
    net = bn.learn(columns, method="exact", score=score, **options)
    assert net.score == pytest.approx(oracles.best_score(columns, score, admits), abs=1e-7)


@given(
    st.integers(0, 10**6), st.sampled_from(UNBOUNDED), st.sampled_from(SCORES), st.integers(1, 3)
)
def test_every_method_obeys_constraints_and_reports_its_true_score(seed, method, score, threads):
    columns = random_table(seed, 9, rows=150)
    options, admits = random_constraints(seed, list(columns))
    net = bn.learn(columns, method=method, score=score, threads=threads, effort=0.1, **options)
    assert oracles.is_acyclic(net.parents)
    assert all(admits(child, parents) for child, parents in net.parents.items())
    assert net.score == pytest.approx(graph_score(columns, net.parents, score), abs=1e-7)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("seed", range(3))
def test_annealing_reaches_the_proven_optimum(score, seed):
    data = bn.read_table(random_table(seed, 14, rows=1000, parents=3))
    optimum = bn.learn(data, method="exact", score=score).score
    assert bn.learn(data, method="anneal", score=score, threads=2).score == pytest.approx(optimum)


@pytest.mark.parametrize("method", UNBOUNDED)
def test_a_run_from_start_never_ends_below_it(method):
    data = bn.read_table(random_table(1, 16, rows=1000, parents=3))
    start = bn.learn(data, score="bic")
    assert bn.learn(data, method=method, start=start, effort=1e-6).score >= start.score - 1e-7


@pytest.mark.parametrize("options", [{}, {"treewidth": 2}, {"method": "asobs-rpgw"}])
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_seed_gives_the_same_network_and_work(options, threads):
    data = bn.read_table(random_table(2, 60))
    runs = [bn.learn(data, seed=3, threads=threads, effort=0.03, **options) for _ in range(3)]
    assert len({(tuple(net.arcs), net.report.work) for net in runs}) == 1


@pytest.mark.parametrize("rule", [np.bitwise_and, np.bitwise_xor])
@pytest.mark.parametrize("method", ["auto", "anneal", "asobs-rpgw"])
def test_and_and_xor_are_found(rule, method):
    a, b = np.random.default_rng(0).integers(0, 2, (2, 500))
    columns = {"a": a, "b": b, "j": rule(a, b)}
    assert bn.learn(columns, method=method, score="bic").score == pytest.approx(
        oracles.best_score(columns)
    )


@pytest.mark.parametrize(("variables", "members"), [(300, (7, 150, 298)), (30, (3, 11, 20, 28))])
def test_a_parity_is_found_among_noise(variables, members):
    table = np.random.default_rng(0).integers(0, 2, (500, variables))
    table[:, members[0]] = table[:, members[1:]].sum(axis=1) % 2
    families = [{child, *parents} for child, parents in bn.learn(table).parents.items()]
    assert any(family >= set(members) for family in families)


@pytest.mark.parametrize("method", ["anneal", "exact"])
@pytest.mark.parametrize("seed", range(4))
def test_a_copy_of_a_column_leaves_its_arcs_to_the_original(method, seed):
    rng = np.random.default_rng(seed)
    cause = rng.integers(0, 3, 400)
    original, *effects = (np.where(rng.random(400) < 0.3, 0, cause) for _ in range(3))
    columns = {"a": effects[0], "original": original, "b": original * effects[1] % 3}
    columns["copy"] = (original + 1) % 3
    net = bn.learn(columns, method=method, seed=seed, effort=0.3)
    assert net.score == pytest.approx(oracles.best_score(columns))
    assert [arc for arc in net.arcs if "copy" in arc] == [("original", "copy")]
    barred = [("original", name) for name in ("a", "b", "copy")]
    told_apart = bn.learn(columns, method=method, forbidden=barred, effort=0.3)
    assert told_apart.score == pytest.approx(net.score)


def test_the_report_says_what_ran_and_why_it_stopped(lawn):
    assert (lawn.report.method, lawn.report.stop_reason) == ("exact", "optimal")
    data = bn.read_table(random_table(0, 50))
    net = bn.learn(data, effort=0.05)
    assert (net.report.method, net.report.stop_reason, net.report.optimal) == (
        "anneal",
        "effort",
        False,
    )
    quick, patient = (bn.learn(data, effort=effort).report for effort in (None, 4))
    assert quick.stop_reason == "converged"
    assert quick.work < patient.work
    seconds, scores = zip(*net.report.trace, strict=True)
    assert list(seconds) == sorted(seconds)
    assert list(scores) == sorted(scores)
    assert scores[-1] == net.score
    assert bn.learn(data, time_limit=0.3).report.stop_reason == "time_limit"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"treewidth": 3},
        {"treewidth": 1},
        {"method": "exact"},
        {"method": "asobs-rpgw"},
        {"method": "k-max", "treewidth": 2},
    ],
)
def test_a_time_limit_shorter_than_the_first_pass_gives_a_valid_network_and_says_so(options):
    columns = random_table(0, 40)
    with pytest.warns(bn.DataWarning, match="before every pair"):
        net = bn.learn(columns, time_limit=1e-9, score="bic", **options)
    assert net.report.stop_reason == "time_limit_in_first_pass"
    assert net.score == pytest.approx(graph_score(columns, net.parents))


def test_exact_search_that_is_cut_off_is_marked_unproven():
    net = bn.learn(random_table(0, 22, rows=2000), method="exact", effort=0.02)
    assert net.arcs
    assert net.report.work < 1e7 * bn._core.thread_count(None)
    assert (net.report.optimal, net.report.stop_reason) == (False, "effort")


def test_what_will_not_fit_is_refused_with_the_remedy():
    data = bn.read_table(random_table(0, 120, rows=2000))
    with pytest.raises(MemoryError, match=r"exact search must solve .* use the method anneal"):
        bn.learn(data, method="exact")
    with pytest.raises(MemoryError, match=r"120 variables.*raise memory_limit"):
        bn.learn(data, method="asobs-rpgw", memory_limit=100_000)
    rng = np.random.default_rng(0)
    with pytest.raises(MemoryError, match=r"TB.*treewidth="):
        bn.learn(rng.integers(0, 10, (500, 13)), required=[(it, 0) for it in range(1, 13)])


def test_a_small_memory_limit_still_gives_a_good_network():
    data = bn.read_table(random_table(0, 40, rows=1000))
    empty = bn.score(data, {})
    gains = [bn.learn(data, memory_limit=it).score - empty for it in (200_000, None)]
    assert gains[0] > 0.97 * gains[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("rain", "sky"), ("sky", "rain")]}, "required arcs form a cycle: .*'sky'"),
        (
            {"required": [("rain", "sky")], "forbidden": [("rain", "sky")]},
            "'rain' -> 'sky', which is forbidden",
        ),
        ({"required": [("rain", "sky")], "tiers": [["sky"], ["rain"]]}, "against the tiers"),
        (
            {"required": [("rain", "sky"), ("grass", "sky")], "max_parents": 1},
            "'grass' -> 'sky' exceed max_parents=1",
        ),
        ({"required": [("rain", "sky"), ("grass", "sky")], "treewidth": 1}, "exceed treewidth=1"),
        ({"required": ("rain", "sky")}, "pairs"),
        ({"tiers": [["rain"], ["rain"]]}, "'rain' is listed twice"),
        ({"start": {"sky": ["rain"]}, "forbidden": [("rain", "sky")]}, "start include"),
        ({"method": "exact", "treewidth": 2}, "cannot bound"),
        ({"method": "a-kg"}, "needs a treewidth"),
        ({"method": "k-max", "treewidth": 2, "required": [("rain", "sky")]}, "cannot honour"),
        ({"method": "tabu"}, "choose from auto"),
        ({"method_options": {"coin": 0.3}}, "no option 'coin'"),
        ({"method": "asobs-rpgw", "method_options": {"coin": 2}}, "coin must be"),
        ({"time_limit": 1, "effort": 1}, "not both"),
        ({"equivalent_sample_size": 5}, "only to the score bdeu"),
        ({"missing": "mean"}, "em, state, drop, error"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_an_error(options, message):
    with pytest.raises(bn.Error, match=message) as caught:
        bn.learn(LAWN, **options)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    "option",
    [
        "method",
        "score",
        "equivalent_sample_size",
        "treewidth",
        "max_parents",
        "time_limit",
        "effort",
        "memory_limit",
        "seed",
        "threads",
        "required",
        "forbidden",
        "tiers",
        "start",
        "missing",
        "method_options",
        "progress",
    ],
)
@pytest.mark.parametrize(
    "value",
    [-1, math.nan, math.inf, 10**400, "\ud800", b"x", [[None]], {1: {}}, object()],
    ids=lambda it: type(it).__name__,
)
def test_nonsense_in_any_option_is_an_error_of_ours(option, value):
    with pytest.raises(bn.Error):
        bn.learn({"a": [0, 1], "b": [0, 1]}, **{option: value})


def test_an_empty_result_says_why():
    rng = np.random.default_rng(0)
    with pytest.warns(bn.DataWarning, match="no dependence is strong enough in 2,000 rows"):
        assert not bn.learn(rng.integers(0, 2, (2000, 2))).arcs
    with pytest.warns(bn.DataWarning, match="use more rows, or fewer states"):
        net = bn.learn(rng.integers(0, 9, (40, 3)), score="bic")
    assert "more rows" in net.report.notes[0]


def test_a_variable_of_thousands_of_states_can_be_a_parent():
    codes = np.arange(120_000) % 2000
    net = bn.learn(bn.read_table({"code": codes, "odd": codes % 2}, bins=None))
    assert len(net.arcs) == 1


def test_repr_is_short_at_any_size():
    net = bn.learn(random_table(0, 300, rows=100), effort=0.01, score="bic")
    assert repr(net) == f"<Network: 300 variables, {len(net.arcs)} arcs, BIC {net.score:,.1f}>"


def test_an_error_names_variables_and_leaves_other_text_alone():
    with pytest.raises(bn.Error, match="'rain' is listed twice"):
        bn.learn(LAWN, tiers=[["rain"], ["rain"]])
    with pytest.raises(bn.Error, match="#1"):
        bn.learn(LAWN, method="#1")


@pytest.mark.parametrize("chains", [0, 1.5, "2", True])
def test_chains_must_be_a_count(chains):
    with pytest.raises(bn.Error, match="chains must be"):
        bn.learn(LAWN, chains=chains)
