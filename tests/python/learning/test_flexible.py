"""Searching under the flexible score, and the rules for the gaps of single columns."""

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
ARCS = {("a", "b"), ("b", "c"), ("a", "d"), ("c", "d"), ("d", "e")}


@pytest.fixture(scope="module")
def curved():
    a, *noise = np.random.default_rng(0).normal(size=(6, 800))
    b = a**2 + noise[0] / 2
    c = 2 * np.sin(b) + noise[1] / 2
    d = np.tanh(2 * a) + np.abs(c) + noise[2] / 2
    e = 2 * np.cos(d) + noise[3] / 2
    return pd.DataFrame({"e": e, "c": c, "idle": noise[4], "a": a, "d": d, "b": b})


def test_curves_give_the_graph_on_any_number_of_threads(curved):
    one, two = (bn.learn(curved, threads=threads) for threads in (1, 2))
    assert set(one.arcs) == ARCS
    assert (one.arcs, one.score) == (two.arcs, two.score)
    scoring = {key: one.report.choices[key] for key in ("score", "arc_cost")}
    assert bn.score(curved, one, **scoring) == pytest.approx(one.score)


def test_the_search_reaches_the_optimum_that_enumeration_proves(curved):
    table = curved[:300].drop(columns="idle")
    best = bn.learn(table, score="flexible", method="exact")
    assert best.report.optimal
    assert bn.learn(table, score="flexible").score == pytest.approx(best.score)


def test_constraints_and_bounds_hold(curved):
    net = bn.learn(curved, required=[("idle", "e")], forbidden=[("b", "c")], tiers=[["d"], ["a"]])
    assert ("idle", "e") in net.arcs
    assert not {("b", "c"), ("a", "d")} & set(net.arcs)
    narrow = bn.learn(curved, treewidth=1, effort=0.1)
    assert (narrow.width, len(narrow.arcs)) == (1, 4)
    assert max(map(len, bn.learn(curved, max_parents=1).parents.values())) == 1


def test_rows_that_weigh_nothing_or_were_set_change_nothing(curved):
    junk = curved.apply(np.random.default_rng(1).permutation)
    weighed = pd.concat([curved.assign(w=2.0), junk.assign(w=0.0)])
    assert set(bn.learn(weighed, weights="w").arcs) == ARCS
    dosed = pd.concat([curved.assign(was=""), curved[:200].assign(e=9.0, was="e")])
    net = bn.learn(dosed, interventions="was")
    assert set(net.arcs) == ARCS
    assert net.query("e")["e"].mean == pytest.approx(curved["e"].mean(), abs=0.15)


def test_missing_values_are_filled_along_the_curves(curved):
    gaps = curved.assign(b=curved["b"].mask(curved.index % 8 == 0))
    net = bn.learn(gaps)
    assert set(net.arcs) >= ARCS
    assert (net.impute(gaps) - curved)["b"][::8].std() < 0.6


def test_a_plain_table_is_left_to_the_adaptive_score():
    random = np.random.default_rng(2)
    lines = random.normal(size=(1000, 5)).cumsum(axis=1)
    codes = random.integers(0, 4, (1000, 1))
    for _ in range(4):
        moved = np.array([2, 0, 3, 1])[codes[:, -1]]
        codes = np.c_[
            codes, np.where(random.random(1000) < 0.8, moved, random.integers(0, 4, 1000))
        ]
    for table in (lines, codes):
        assert bn.learn(table, effort=0.1).report.choices["score"] == "adaptive"
    lines[:, 4] += 0.3 * np.sin(2 * lines[:, 0]) + 0.4 * lines[:, 0] ** 2
    assert bn.learn(lines).report.choices["score"] == "flexible"


def test_ratings_keep_their_correlations(tmp_path):
    random = np.random.default_rng(3)
    latent = 0.55 * random.normal(size=(1200, 1)) + random.normal(size=(1200, 6))
    ratings = pd.DataFrame(np.digitize(latent, [-1.2, -0.4, 0.4, 1.2]) + 1).add_prefix("q")
    words = pd.CategoricalDtype(["never", "seldom", "at times", "often", "always"], ordered=True)
    spoken = ratings.apply(lambda own: pd.Categorical.from_codes(own - 1, dtype=words))
    net = bn.learn(ratings, goal="prediction")
    assert bn.learn(spoken, goal="prediction").arcs == net.arcs
    pairs = np.triu_indices(6, 1)
    real, drawn = (
        own.corr().to_numpy()[pairs] for own in (ratings, net.sample(20_000, seed=0).to_pandas())
    )
    assert drawn.mean() == pytest.approx(real.mean(), rel=0.15)
    net.save(tmp_path / "net.bif")  # a regression on a few discrete parents is a CPT too
    assert bn.learn(ratings, nominal=True, effort=0.1).report.choices["score"] == "adaptive"


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(4)
    smokes = random.random(600) < 0.4
    return pd.DataFrame(
        {
            "smokes": smokes,
            "packs": np.where(smokes, 1 + random.poisson(1, 600), np.nan),
            "years": np.where(smokes, random.gamma(4, 4, 600).round(1), np.nan),
            "pulse": np.where(random.random(600) < 0.1, np.nan, random.normal(70 + 8 * smokes, 8)),
        }
    )


def test_a_skipped_question_stays_skipped(survey):
    with pytest.warns(bn.DataWarning) as heard:
        net = bn.learn(survey)
    assert any("skipped question" in str(notice.message) for notice in heard)
    for rows in (net.sample(3000, seed=0).to_pandas(), net.impute(survey)):
        assert rows["pulse"].notna().all()
        for name in ("packs", "years"):
            assert (rows[name].notna() != rows["smokes"]).mean() < 0.02
            assert rows[name].mean() == pytest.approx(survey[name].mean(), rel=0.1)
    assert bn.fit(survey, net).states == net.states


def test_each_column_may_have_its_own_rule(survey):
    rules = {"packs": "em", "years": "state", "pulse": "drop"}
    for net in (bn.learn(survey, missing=rules), bn.learn(bn.read_table(survey, missing=rules))):
        assert None not in net.states["packs"]
        assert None in net.states["years"]
    assert len(bn.read_table(survey, missing=rules)) == survey["pulse"].count()
    with pytest.raises(bn.Error, match="'pulse' has"):
        bn.learn(survey, missing={"pulse": "error"})
    with pytest.raises(bn.Error, match="no variable"):
        bn.learn(survey, missing={"puls": "state"})
