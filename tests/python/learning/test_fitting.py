"""Parameters under the fitted prior, weights and interventions, against direct formulas."""

import math

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn

pytestmark = pytest.mark.filterwarnings("ignore:fitted by EM", "ignore:structural EM")

CHAIN = {"b": ["a"], "c": ["b"]}


def counts_of(frame, child, parent):
    return pd.crosstab(frame[parent], frame[child]).to_numpy()


def cpt_of(net, child):
    return np.array([list(row.values()) for row in net.cpt(child).values()])


def experiment(rows, continuous=False):
    """A chain a -> b -> c, in which b was set at random in half the rows."""
    rng = np.random.default_rng(0)
    was_set = rng.random(rows) < 0.5
    if continuous:
        a = rng.normal(size=rows)
        b = np.where(was_set, rng.normal(3, 1, rows), 2 * a + rng.normal(size=rows))
        c = rng.normal(size=rows) - b
    else:
        a = rng.integers(0, 2, rows)
        b = np.where(was_set, rng.random(rows) < 0.8, a ^ (rng.random(rows) < 0.05))
        c = b ^ (rng.random(rows) < 0.2)
    return pd.DataFrame({"a": a, "b": b, "c": c, "set": was_set})


def read(frame, **options):
    return bn.read_table(frame, interventions={"b": "set"}, **options)


def drawn_from(cpt, rows):
    """Rows in which `y` has this CPT, and its parents are uniform."""
    rng = np.random.default_rng(1)
    parents = {f"x{at}": rng.integers(0, states, rows) for at, states in enumerate(cpt.shape[:-1])}
    y = (rng.random((rows, 1)) > cpt[tuple(parents.values())].cumsum(1)[:, :-1]).sum(1)
    states = {name: list(range(n)) for name, n in zip([*parents, "y"], cpt.shape, strict=True)}
    counts = np.zeros(cpt.shape)
    np.add.at(counts, (*parents.values(), y), 1)
    table = bn.read_table(parents | {"y": y}, states=states)
    found = cpt_of(bn.fit(table, {"y": list(parents)}, prior="auto"), "y")
    return counts.reshape(found.shape), found


def best_single_dirichlet(counts):
    """The posterior means under the likeliest Dirichlet that all the rows share."""
    mean = (1 / counts.shape[1] + (counts > 0).sum(0)) / (1 + (counts > 0).sum())
    totals, log_gamma = counts.sum(1, keepdims=True), np.vectorize(math.lgamma)

    def likelihood(a):
        cells = log_gamma(counts + a * mean) - log_gamma(a * mean)
        return cells.sum() - (log_gamma(totals + a) - log_gamma(a)).sum()

    strength = max(np.geomspace(0.01, 240, 60), key=likelihood)
    return (counts + strength * mean) / (totals + strength)


def divergence(cpt, estimate):
    return (cpt.reshape(estimate.shape) * np.log(cpt.reshape(estimate.shape) / estimate)).sum()


@pytest.mark.parametrize("concentration", [0.2, 1, 5])
def test_where_rows_are_unrelated_the_fitted_prior_is_the_likeliest_dirichlet(concentration):
    cpt = np.random.default_rng(0).dirichlet([concentration] * 3, (8, 8))
    counts, found = drawn_from(cpt, 4000)
    expected = best_single_dirichlet(counts)
    assert np.abs(found - expected).mean() < 0.01
    assert divergence(cpt, found) < 1.1 * divergence(cpt, expected)


def regular_cpts():
    rng = np.random.default_rng(0)
    rows = rng.dirichlet([0.5] * 12, 8)
    sums = np.add.outer(np.arange(12), np.arange(12))[..., None]
    bells = np.exp(-((np.arange(12) - sums / 2) ** 2) / 2) + 1e-9
    odds = np.exp(sum(np.ix_(*rng.normal(size=(6, 2)))))
    return {
        "rows repeat": rows[rng.integers(0, 3, (8, 8))],
        "a parent is ignored": np.broadcast_to(rows, (8, 8, 12)),
        "rows change by degrees": bells / bells.sum(-1, keepdims=True),
        "effects add": np.stack([odds, np.ones_like(odds)], -1) / (1 + odds[..., None]),
    }


@pytest.mark.parametrize("kind", regular_cpts())
def test_under_the_fitted_prior_a_row_borrows_from_those_like_it(kind):
    cpt = regular_cpts()[kind]
    counts, found = drawn_from(cpt, 2000)
    assert found.sum(1) == pytest.approx(1)
    assert divergence(cpt, found) < 0.8 * divergence(cpt, best_single_dirichlet(counts))


def test_rows_in_which_a_variable_was_set_count_only_in_other_families():
    frame = experiment(400)
    net = bn.fit(read(frame), CHAIN, prior=0)
    for child, parent, rows in [("b", "a", frame[~frame["set"]]), ("c", "b", frame)]:
        counts = counts_of(rows, child, parent)
        assert cpt_of(net, child) == pytest.approx(counts / counts.sum(1, keepdims=True))


@pytest.mark.parametrize("continuous", [False, True])
def test_a_variable_that_was_always_set_has_no_parents(continuous):
    frame = experiment(600, continuous).query("set")
    table = read(frame, numeric="gaussian")
    assert bn.learn(table, score="adaptive").parents == {"a": (), "b": (), "c": ("b",)}
    net = bn.fit(table, CHAIN)
    if continuous:
        assert net.regression("b")[()]["coefficients"] == {"a": 0}
    else:
        assert (cpt_of(net, "b") == 0.5).all()


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("learned", [False, True])
def test_em_infers_nothing_of_a_cause_from_an_effect_that_was_set(continuous, learned):
    frame = experiment(2000, continuous)
    rng = np.random.default_rng(1)
    frame["a"] = frame["a"].mask(frame["set"] & (rng.random(2000) < 0.8))
    frame["b"] = frame["b"].mask(rng.random(2000) < 0.1)
    table = read(frame, numeric="gaussian")
    net = bn.learn(table, effort=0.1) if learned else bn.fit(table, CHAIN)
    assert net.arcs == [("a", "b"), ("b", "c")]
    if continuous:
        assert net.regression("a")[()]["intercept"] == pytest.approx(0, abs=0.1)
        assert net.regression("b")[()]["coefficients"]["a"] == pytest.approx(2, abs=0.1)
    else:
        assert cpt_of(net, "a")[0] == pytest.approx([0.5, 0.5], abs=0.04)
        assert np.diag(cpt_of(net, "b")) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("grouped", [False, True])
def test_weighted_regressions_are_weighted_least_squares(grouped):
    rng = np.random.default_rng(2)
    frame = experiment(300, continuous=True).assign(weight=rng.lognormal(5, 1, 300))[
        ["a", "b", "set", "weight"] if grouped else ["a", "b", "weight"]
    ]
    parents = {"b": ["a", "set"] if grouped else ["a"]}
    table = bn.read_table(frame, weights="weight", numeric="gaussian")
    size = frame.weight.sum() ** 2 / (frame.weight**2).sum()
    frame["weight"] *= size / frame.weight.sum()

    def bic(rows, degree):
        line = np.polyfit(rows.a, rows.b, degree, w=np.sqrt(rows.weight))
        variance = np.average((rows.b - np.polyval(line, rows.a)) ** 2, weights=rows.weight)
        likelihood = -rows.weight.sum() / 2 * (np.log(2 * np.pi * variance) + 1)
        return likelihood - (degree + 2) * np.log(size) / 2

    groups = [rows for _, rows in frame.groupby("set")] if grouped else [frame]
    gain = sum(bic(rows, 1) for rows in groups) - bic(frame, 0)
    assert bn.score(table, parents) - bn.score(table, {}) == pytest.approx(gain)
    first = next(iter(bn.fit(table, parents).regression("b").values()))
    slope = np.polyfit(groups[0].a, groups[0].b, 1, w=np.sqrt(groups[0].weight))[0]
    assert first["coefficients"]["a"] == pytest.approx(slope)


def test_em_counts_rows_by_their_weights():
    frame = experiment(300).drop(columns="set").assign(weight=np.tile([1, 2, 5], 100))
    frame["b"] = frame["b"].mask(np.arange(300) % 4 == 0)
    weighted = bn.fit(bn.read_table(frame, weights="weight"), CHAIN, prior=0)
    counted = bn.fit(bn.read_table(frame, counts="weight"), CHAIN, prior=0)
    assert cpt_of(weighted, "c") == pytest.approx(cpt_of(counted, "c"), abs=1e-3)


def test_a_resample_keeps_each_rows_weight_and_interventions():
    frame = experiment(50).assign(weight=np.arange(50) + 1.5)
    codes = read(frame, weights="weight")._codes
    drawn = codes.resample(0)
    counts, weights = drawn.counts(), frame.weight.to_numpy()
    assert counts.sum() == 50
    assert drawn.sample_size == pytest.approx((counts @ weights) ** 2 / (counts @ weights**2))
    assert list(drawn.interventions()[1]) == list(np.flatnonzero(frame["set"]))
