"""The flexible families: each beside an outside fit, and its answers beside a long simulation."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

import bnfastcore as bn

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
ROWS = 1500


def drawn(seed=0, rows=ROWS):
    """A column of each sort, with the graph ARCS."""
    random = np.random.default_rng(seed)
    dose = random.normal(size=rows)
    group = random.choice(["a", "b", "c"], rows)
    harm = dose**2 + (group == "b") + 0.3 * random.normal(size=rows)
    pays = random.random(rows) < 1 / (1 + np.exp(-2 * dose))
    logits = np.c_[0 * dose, 1.5 * dose, -1.5 * dose] + random.gumbel(size=(rows, 3))
    return pd.DataFrame(
        {
            "dose": dose,
            "group": group,
            "harm": harm,
            "cost": np.round(pays * np.exp(2 + dose / 2 + random.normal(size=rows) / 2), 2),
            "rating": np.digitize(1.5 * dose + random.logistic(size=rows), [-2, -0.5, 0.5, 2]) + 1,
            "brand": np.array(["p", "q", "r"])[logits.argmax(axis=1)],
        }
    )


ARCS = [("group", "harm"), *(("dose", child) for child in ("harm", "cost", "rating", "brand"))]


@pytest.fixture(scope="module")
def frame():
    return drawn()


@pytest.fixture(scope="module")
def net(frame):
    return bn.learn(frame, tiers=[["dose", "group"], ["harm", "cost", "rating", "brand"]])


def test_the_default_call_chooses_each_family(net):
    assert set(net.arcs) == set(ARCS)
    kinds = [net.distribution(name).kind for name in net.variables]
    assert kinds == ["linear-gaussian", "table", "additive", "additive", "ordinal", "softmax"]
    assert "a curve in 'dose'" in str(net.distribution("harm"))
    assert "point masses: at 0, whose shares depend on 'dose'" in str(net.distribution("cost"))


def test_softmax_equals_multinomial_logistic_regression(frame):
    ours = bn.fit(frame[["dose", "brand"]], [("dose", "brand")], prior=0)
    theirs = sm.MNLogit(frame["brand"], sm.add_constant(frame["dose"])).fit(disp=False)
    found = ours.predict_proba(frame, "brand").to_numpy()
    assert found == pytest.approx(np.asarray(theirs.predict()), abs=1e-3)


def test_ordinal_regression_equals_proportional_odds(frame):
    ours = bn.fit(frame[["dose", "rating"]], [("dose", "rating")], prior=0)
    theirs = OrderedModel(frame["rating"], frame[["dose"]], distr="logit")
    wanted = theirs.fit(method="bfgs", disp=False).predict()
    assert ours.predict_proba(frame, "rating").to_numpy() == pytest.approx(wanted, abs=1e-3)


def test_an_additive_regression_equals_least_squares_on_its_terms():
    random = np.random.default_rng(1)
    a, b, noise = random.normal(size=(3, ROWS))
    group = random.choice(["p", "q", "r"], ROWS)
    y = 0.5 * a - 0.5 * b + 0.4 * a * b + (group == "q") + noise
    table = pd.DataFrame({"a": a, "b": b, "group": group, "y": y})
    ours = bn.fit(table, {"y": ["a", "b", "group"]}, prior=0)
    theirs = sm.OLS.from_formula("y ~ a * b + group", table).fit()
    found = ours.predict_proba(table[:200], "y")
    assert found["mean"].to_numpy() == pytest.approx(theirs.fittedvalues[:200], abs=1e-3)
    assert found["sd"].to_numpy() == pytest.approx(theirs.resid.std(ddof=0), rel=0.01)


def test_a_point_mass_equals_logistic_regression(frame):
    ours = bn.fit(frame[["dose", "cost"]], [("dose", "cost")], prior=0)
    theirs = sm.Logit(frame["cost"] == 0, sm.add_constant(frame["dose"])).fit(disp=False)
    for dose in (-1, 0.5):
        found = ours.query("cost", {"dose": dose})["cost"].cdf(0)
        assert found == pytest.approx(theirs.predict([1, dose])[0], abs=0.01)


def test_the_noise_may_spread_with_a_parent_and_be_skewed():
    random = np.random.default_rng(2)
    x = random.normal(size=4000)
    table = {"x": x, "wide": np.exp(x / 2) * random.normal(size=4000)}
    table["skewed"] = 3 * x + random.exponential(size=4000)
    net = bn.fit(table, [("x", "wide"), ("x", "skewed")])
    for at in (-1, 1):
        answer = net.query(["wide", "skewed"], {"x": at})
        assert answer["wide"].sd == pytest.approx(np.exp(at / 2), rel=0.12)
        for level in (0.1, 0.5, 0.85):
            wanted = 3 * at - np.log(1 - level)
            assert answer["skewed"].quantile(level) == pytest.approx(wanted, abs=0.2)


def test_queries_equal_a_long_simulation(net):
    rows = net.sample(200_000, seed=0).to_pandas()
    for evidence, kept in (
        ({"rating": 5}, rows["rating"] == 5),
        ({"cost": 0, "brand": "q"}, (rows["cost"] == 0) & (rows["brand"] == "q")),
        ({"harm": 3.0, "group": "a"}, ((rows["harm"] - 3).abs() < 0.1) & (rows["group"] == "a")),
    ):
        found, like = net.query(None, evidence), rows[kept]
        for name in {"dose", "harm", "cost"} - evidence.keys():
            error = like[name].std() * (4 / len(like) ** 0.5 + 0.04)
            assert found[name].mean == pytest.approx(like[name].mean(), abs=error)
        for name in {"rating", "brand"} - evidence.keys():
            shares = like[name].value_counts(normalize=True).to_dict()
            assert {key: found[name][key] for key in shares} == pytest.approx(shares, abs=0.05)


def test_one_unknown_number_is_integrated_and_agrees_with_do_and_samples(net):
    answer = net.query("cost", do={"dose": 1.0})["cost"]
    costs = net.sample(50_000, do={"dose": 1.0}, seed=0)["cost"].to_numpy()
    assert answer.effective_samples is None
    assert (answer.mean, answer.sd) == pytest.approx((costs.mean(), costs.std()), rel=0.03)
    assert answer.cdf(10) == pytest.approx((costs <= 10).mean(), abs=0.01)
    assert net.predict(pd.DataFrame({"dose": [1.0]}), "cost")[0] == pytest.approx(answer.mean)


def test_samples_keep_a_columns_spike_range_and_decimals(net, frame):
    costs = net.sample(20_000, seed=0)["cost"].to_numpy()
    assert costs.min() == 0
    assert (costs == costs.round(2)).all()
    assert (costs == 0).mean() == pytest.approx((frame["cost"] == 0).mean(), abs=0.02)


def test_a_number_between_two_states_is_evidence(net):
    means = [net.query("dose", {"rating": at})["dose"].mean for at in (4, 4.5, 5)]
    assert means[0] + 0.1 < means[1] < means[2] - 0.1


def test_saving_and_fitting_again_keep_the_distributions(net, frame, tmp_path):
    net.save(path := tmp_path / "net.json")
    wanted = net.log_likelihood(frame[:50])
    for again in (bn.load(path), pickle.loads(pickle.dumps(net)), bn.fit(frame, bn.load(path))):
        assert again.log_likelihood(frame[:50]) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("key", ["knots", "curves", "own_scores", "noise_sds", "states"])
def test_a_damaged_distribution_is_refused(net, tmp_path, key):
    net.save(path := tmp_path / "net.json")
    saved = json.loads(path.read_text())
    saved["variables"][2]["distribution"]["parameters"][key].pop()
    (path := tmp_path / "damaged.json").write_text(json.dumps(saved))
    with pytest.raises(bn.Error):
        bn.load(path)


def test_what_cannot_hold_a_family_names_the_option_that_avoids_it(net):
    with pytest.raises(bn.Error, match="numeric='bins'"):
        net.cpt("brand")
    with pytest.raises(bn.Error, match="numeric='gaussian'"):
        net.regression("harm")


def test_distributions_are_drawn_and_are_on_the_page(net, frame, tmp_path):
    assert "dose" in net.distribution("harm").plot(data=frame).svg
    assert "P(rating)" in net.distribution("rating").plot().svg
    assert "fitted" in net.distribution("dose").plot().svg
    net.plot(tmp_path / "net.html")
    assert "softmax regression" in (tmp_path / "net.html").read_text()


@pytest.mark.parametrize("decimals", [0, 1, 15])
def test_an_exact_total_stays_exact(decimals):
    random = np.random.default_rng(3)
    parts = pd.DataFrame({"a": random.gamma(3, 10, 600), "b": random.normal(40, 6, 600)})
    table = parts.round(decimals).eval("total = a + b")
    net = bn.learn(table)
    assert set(net.arcs) == {("a", "total"), ("b", "total")}
    for rows in (net.sample(2000, seed=0).to_pandas(), net.impute(table[:20].assign(a=np.nan))):
        assert (rows["a"] + rows["b"] - rows["total"]).abs().max() < 1e-4


def test_intervals_cover_new_rows_even_from_a_few():
    def rows(random, count):
        group, x = np.arange(count) % 5, random.normal(size=count)
        return {
            "group": np.array(list("abcde"))[group],
            "x": x,
            "y": x + group + random.normal(size=count),
        }

    covered = {"auto": [], "gaussian": []}
    for seed in range(25):
        random = np.random.default_rng(seed)
        train, test = rows(random, 20), pd.DataFrame(rows(random, 100))
        for numeric, shares in covered.items():
            net = bn.fit(train, {"y": ["x", "group"]}, numeric=numeric, prior="auto")
            ends = net.predict_proba(test, "y", quantiles=[0.025, 0.975])
            shares.append(test["y"].between(ends["2.5%"], ends["97.5%"]).mean())
    for shares in covered.values():
        assert 0.92 < np.mean(shares) < 0.99


def test_the_copula_keeps_a_spike_and_its_answers_keep_to_the_range():
    random = np.random.default_rng(4)
    x = random.normal(size=1500)
    fee = np.where(random.random(1500) < 0.8, 0, np.exp(x + random.normal(size=1500)))
    net = bn.learn(
        {"x": x, "fee": fee, "size": np.exp(2 * x + random.normal(size=1500))}, numeric="copula"
    )
    assert (net.sample(10_000, seed=0)["fee"].to_numpy() == 0).mean() == pytest.approx(
        0.8, abs=0.04
    )
    assert net.query("size", {"x": -3.5})["size"].quantile(0.01) > 0


def test_the_copulas_map_heeds_weights_gaps_and_experiments():
    random = np.random.default_rng(5)
    x = random.normal(size=4000)
    y = x + random.normal(size=4000) / 2
    is_odd = np.arange(4000) % 2 == 1
    for table, options in (
        ({"y": np.where((x > 0) & (random.random(4000) < 0.85), np.nan, y)}, {}),
        ({"y": np.where(is_odd, 0.3, y)}, {"interventions": {"y": is_odd}}),
        ({"y": np.where(is_odd, y + 40, y), "w": np.where(is_odd, 1e-9, 3)}, {"weights": "w"}),
    ):
        net = bn.fit({"x": x} | table, [("x", "y")], numeric="copula", **options)
        answer = net.query("y", {"x": 1.2})["y"]
        assert (answer.mean, answer.sd) == pytest.approx((1.2, 0.5), abs=0.12)
