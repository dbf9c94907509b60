"""Work that grows with the job: interventions, folds and conditional fits."""

from itertools import pairwise

import numpy as np
import pytest

import bnfastcore as bn


def chain(variables, rows):
    values = np.random.default_rng(0).normal(size=(variables, rows))
    for place in range(1, variables):
        values[place] = 0.7 * values[place - 1] + 0.7 * values[place]
    return {f"x{place}": column for place, column in enumerate(values)}


def skeleton(net):
    return set(map(frozenset, net.arcs))


def test_an_experiment_on_every_variable_still_gives_the_graph_and_its_exact_score():
    """At this width, half of the variables' covariances are never built."""
    table = chain(300, 600)
    names = list(table)
    data = bn.read_table(table | {"set": names + [None] * 300}, interventions="set")
    net = bn.learn(data, score="bic", penalty=3)
    true = set(map(frozenset, pairwise(names)))
    assert skeleton(net) == true
    assert net.score == pytest.approx(bn.score(data, net.parents, score="bic", penalty=3))


@pytest.mark.parametrize("kind", ["numbers", "categories", "mixed"])
def test_a_long_path_has_no_arcs_where_two_halves_would_meet(kind):
    random = np.random.default_rng(0)
    table = chain(150, 2000)
    true = set(map(frozenset, pairwise(table)))
    if kind == "mixed":
        table["idle"] = random.choice(list("abc"), 2000)
    if kind == "categories":
        last = random.choice(list("abc"), 2000)
        for name in table:
            last = table[name] = np.where(random.random(2000) < 0.6, last, random.permutation(last))
    assert (
        skeleton(bn.learn({name: table[name] for name in random.permutation(list(table))})) == true
    )


@pytest.mark.filterwarnings("ignore:the answer for")
@pytest.mark.parametrize("observed", [60_000, 20])
def test_a_short_time_limit_searches_a_sample_of_a_long_mixed_table_and_says_so(observed):
    table = chain(3, 60_000)
    table["x1"] = np.where(table["x1"] > 0, "high", "low")
    whole = dict(table)
    table["x2"] = np.where(np.arange(60_000) < observed, table["x2"], np.nan)
    with pytest.warns(bn.DataWarning) as notices:
        net = bn.learn(table, time_limit=0.01, threads=1)
    assert any("had room for a sample of" in str(notice.message) for notice in notices)
    assert net.score > bn.score(whole, {}, score="flexible") / 2
    assert net.query("x1")["x1"]["high"] == pytest.approx(np.mean(table["x1"] == "high"), abs=0.02)


@pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
def test_rows_without_weight_are_no_reason_to_speak_of_a_sample():
    table = chain(3, 30_000)
    table |= {"x1": np.where(table["x1"] > 0, "high", "low"), "w": np.arange(30_000) % 20 == 0}
    table["w"] = table["w"] * 1.5
    notes = bn.learn(table, weights="w", time_limit=0.001, threads=1).report.notes
    assert not any("a sample of" in note for note in notes)


@pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
def test_a_long_table_may_have_a_column_whose_values_no_sample_holds():
    table = chain(2, 200_000)
    table["x1"][:1700] = table["x1"][1720:] = np.nan
    assert bn.learn(table, time_limit=0.001).variables == ("x0", "x1")


def test_folds_keep_their_networks_and_not_their_rows():
    result = bn.cross_validate(chain(4, 200), folds=3, score="bic")
    for net in result.networks:
        assert net._net.data is None
        assert len(net._net.get_gains()) == len(net.arcs) > 0
        assert net.sample(2, seed=0).num_rows == 2


def test_effort_limits_the_steps_of_a_conditional_fit():
    random = np.random.default_rng(0)
    labels = random.integers(0, 5, 400)
    table = {name: column + labels / 2 for name, column in chain(6, 400).items()} | {"y": labels}
    options = {"score": "bic", "likelihood": "conditional", "target": "y", "max_parents": 1}
    options |= {"required": [("y", f"x{place}") for place in range(6)], "prior": 0.01}

    def loss(effort):
        found = bn.learn(table, effort=effort, **options).predict_proba(table, "y")
        chances = np.column_stack([column.to_numpy() for column in found.columns])
        return -np.log(chances[np.arange(400), labels]).sum()

    assert loss(0.001) > loss(1) + 0.1
