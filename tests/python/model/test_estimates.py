"""Effects from rows, against textbook formulas and against tables whose true effect is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnfastcore as bn

CONFOUNDED = [("z", "x"), ("z", "y"), ("x", "y")]


def logistic(value):
    return 1 / (1 + np.exp(-value))


def confounded(seed, rows=600):
    """The effect of x is 1, and z acts on both along a U, which a line would miss."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = rng.random(rows) < 0.1 + 0.8 * logistic(z**2 - 1)
    return pd.DataFrame({"z": z, "x": x, "y": x + z**2 + rng.normal(size=rows)})


def estimate(table, arcs=CONFOUNDED, **options):
    return bn.fit(table, arcs).effect("x", "y", data=table, **options)


@pytest.mark.parametrize("level", [0.8, 0.99])
def test_with_nothing_to_adjust_for_it_is_welchs_interval(level):
    x = np.arange(40) < 20
    y = np.random.default_rng(0).normal(size=40) + 2 * x
    effect = estimate({"x": x, "y": y}, [("x", "y")], level=level)
    error = np.sqrt(y[x].var(ddof=1) / 20 + y[~x].var(ddof=1) / 20)
    assert effect.value == pytest.approx(y[x].mean() - y[~x].mean(), rel=1e-5)
    assert effect.standard_error == pytest.approx(error, rel=1e-5)
    wanted = stats.t.interval(level, 39, effect.value, error)
    assert effect.interval == pytest.approx(wanted, rel=1e-4)
    assert (effect.adjustment, effect.rows, effect.identified) == ((), 40, True)
    assert "adjusted for nothing" in str(effect)


def test_an_effect_that_differs_between_strata_is_their_mean():
    rng = np.random.default_rng(0)
    z = rng.random(6000) < 0.5
    x = rng.random(6000) < np.where(z, 0.9, 0.5)
    table = pd.DataFrame({"z": z, "x": x, "y": rng.random(6000) < 0.1 + 0.7 * x * z})
    risks = table.groupby(["x", "z"])["y"].mean()
    wanted = (risks[True] - risks[False]) @ table["z"].value_counts(normalize=True)
    assert estimate(table).value == pytest.approx(wanted, abs=0.003)


def test_intervals_cover_an_effect_that_is_confounded_along_a_curve():
    net = bn.fit(confounded(0), CONFOUNDED)
    effects = [net.effect("x", "y", data=confounded(seed)) for seed in range(100)]
    values = [effect.value for effect in effects]
    assert np.mean(values) == pytest.approx(1, abs=0.03)
    assert np.mean([effect.standard_error for effect in effects]) == pytest.approx(
        np.std(values), rel=0.2
    )
    assert sum(effect.interval[0] < 1 < effect.interval[1] for effect in effects) >= 89


def test_a_weak_arc_that_the_score_dropped_is_found_and_no_mediator_is_adjusted_for():
    rng = np.random.default_rng(1)
    z, w, slip, noise = rng.normal(size=(4, 2000))
    x = rng.random(2000) < logistic(z)
    m = 0.1 * x + slip
    table = pd.DataFrame({"z": z, "w": w, "x": x, "m": m, "y": 0.1 * x + m + noise})
    net = bn.learn(table, score="bic", penalty=4, tiers=[["z", "w"], ["x"], ["m"], ["y"]])
    own, effect = net.effect("x", "y"), net.effect("x", "y", data=table)
    assert (own.value, own.identified, own.interval) == (0, False, None)
    assert "No effect of x on y was found" in str(own) and "none found" in repr(own)
    assert effect.adjustment == ("z", "w") and "adjusted for z and w" in str(effect)
    assert effect.identified and 0 < effect.interval[0] < 0.2 < effect.interval[1]
    backwards = net.effect("y", "x", data=table)
    assert (backwards.value, backwards.identified, backwards.adjustment) == (0, True, None)


def test_the_networks_own_sentence_names_what_its_figure_holds_fixed():
    assert "It is adjusted for z." in str(bn.fit(confounded(0), CONFOUNDED[1:]).effect("x", "y"))


def test_each_adjustment_set_of_the_class_is_given_whatever_the_order_of_the_columns():
    z, x, y = np.random.default_rng(0).normal(size=(3, 500))
    table = pd.DataFrame({"z": z, "x": x + z, "y": y + x + 3 * z})
    first, second = (
        bn.learn(own, numeric="gaussian").effect("x", "y", data=own)
        for own in (table, table[["y", "x", "z"]])
    )
    assert [one.adjustment for one in first.estimates] == [None, ("z",), ()]
    assert [one.value for one in first.estimates] == pytest.approx([0, 1, 2], abs=0.25)
    assert not first.identified and first.interval == (0, first.estimates[-1].interval[1])
    assert str(first) == str(second)
    assert pickle.loads(pickle.dumps(first)) == first


def test_counts_are_repeated_rows_and_weights_choose_the_population():
    table = confounded(0).assign(n=np.random.default_rng(0).integers(1, 4, 600))
    repeated = table.loc[table.index.repeat(table["n"])].drop(columns="n")
    counted = bn.fit(table, CONFOUNDED, counts="n").effect("x", "y", data=table)
    assert counted.interval == pytest.approx(estimate(repeated).interval, abs=1e-3)
    assert counted.rows == len(repeated)

    table = confounded(1, 3000)
    table = table.assign(y=table["y"] + table["x"] * table["z"], w=np.where(table["z"] > 0, 9, 1))
    wanted = 1 + np.average(table["z"], weights=table["w"])
    data = bn.read_table(table, weights="w")
    weighed = bn.fit(data, CONFOUNDED).effect("x", "y", data=data)
    assert 1.3 < weighed.interval[0] < wanted < weighed.interval[1]
    scaled = bn.fit(data, CONFOUNDED).effect("x", "y", data=table.assign(w=table["w"] * 1000))
    assert scaled.interval == pytest.approx(weighed.interval)


def test_a_subgroup_has_its_own_effect_and_cannot_follow_the_cause():
    table = confounded(0, 2000).assign(old=np.arange(2000) % 2 == 0)
    table["y"] += 2 * table["x"] * table["old"]
    net = bn.fit(table.assign(m=table["x"]), [*CONFOUNDED, ("old", "y"), ("x", "m")])
    table["m"] = table["x"]
    old = net.effect("x", "y", data=table, evidence={"old": True, "z": bn.Between(0, None)})
    assert old.interval[0] < 3 < old.interval[1] < 3.4
    assert old.rows == (table["old"] & (table["z"] >= 0)).sum()
    assert str(old).startswith("Where old is True and z is 0 or more: setting x")
    with pytest.raises(bn.Error, match="'x' may affect 'm'"):
        net.effect("x", "y", data=table, evidence={"m": True})


def test_a_count_is_followed_as_a_mean_and_unordered_states_must_be_named():
    rng = np.random.default_rng(0)
    dose = rng.integers(0, 3, 3000)
    names = np.array(["low", "medium", "high"])[dose]
    table = pd.DataFrame({"x": names, "y": rng.binomial(6, 0.2 + 0.1 * dose)})
    net, means = bn.fit(table, [("x", "y")]), table.groupby("x")["y"].mean()
    for data in (None, table):
        with pytest.raises(bn.Error, match="between="):
            net.effect("x", "y", data=data)
        with pytest.raises(bn.Error, match="label="):
            net.effect("y", "x", data=data)
        effect = net.effect("x", "y", data=data, between=("low", "high"))
        assert effect.value == pytest.approx(means["high"] - means["low"], abs=0.02)
        assert effect.label is None and "the mean of y" in str(effect)
    table["x"] = pd.Categorical(names, ["low", "medium", "high"], ordered=True)
    assert estimate(table, [("x", "y")]).between == ("low", "high")


def test_rows_lack_what_the_graph_needs_or_were_set_past_the_cause_are_left_out():
    table = confounded(0).assign(set=[None] * 500 + ["y"] * 50 + ["x"] * 50)
    net = bn.fit(table, CONFOUNDED, interventions="set")
    table.loc[:19, "z"] = table.loc[20:29, "y"] = np.nan
    effect = net.effect("x", "y", data=table)
    assert effect.rows == 600 - 50 - 20 - 10 and effect.interval[0] < 1 < effect.interval[1]


def test_what_the_network_bins_is_estimated_from_its_numbers():
    table = confounded(0, 2000)
    net = bn.fit(table, CONFOUNDED, bins={"z": 4, "y": 3})
    slope = net.effect("z", "y", data=table, between=(1, 1.5))
    assert slope.interval[0] < 2.5 + 0.44 < slope.interval[1]  # by z squared, and through x
    bins = net.effect("z", "y", data=table, between=net.states["z"][2:], label=net.states["y"][2])
    assert bins.between == net.states["z"][2:] and 0.3 < bins.value < 1
    assert net.effect("x", "y", data=table).value == pytest.approx(estimate(table).value)


@pytest.mark.parametrize("is_number", [False, True])
def test_where_a_group_is_never_treated_there_is_only_a_range(is_number, tmp_path):
    rng = np.random.default_rng(0)
    age = rng.uniform(0, 50, 4000)
    x = (age > 20) & (rng.random(4000) < 0.5)
    y = rng.random(4000) < np.where(age > 20, 0.4 - 0.2 * x, 0.05)
    table = {"z": age if is_number else age > 20, "x": x, "y": y}
    bn.fit(table, CONFOUNDED).save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    for data in [table] if is_number else [table, None]:
        effect = net.effect("x", "y", data=data)
        assert not effect.identified and "no overlap" in str(effect)
        assert (effect.overlap, effect.value) == pytest.approx((0.6, -0.2), abs=0.04)
        assert (effect.low, effect.high) == pytest.approx((-0.14, 0.26), abs=0.03)
    if not is_number:
        with pytest.raises(bn.Error, match=r"no overlap.*'z'"):
            net.query("y", do={"x": True})
        assert net.query("y", {"z": True}, do={"x": True})["y"][True] < 0.25
        assert net.query("z", do={"x": True}) == net.query("z")


def test_a_curve_follows_the_truth_within_its_band(tmp_path):
    rng = np.random.default_rng(0)
    z, x, noise = rng.normal(size=(3, 2000))
    x = x + 0.7 * z
    table = {"z": z, "x": x, "y": np.sin(1.5 * x) + 2 * z + noise / 2}
    net = bn.fit(table, CONFOUNDED)
    curve = net.effect_curve("x", "y", data=table)
    truth = np.sin(1.5 * np.array(curve.values)) + 2 * z.mean()
    assert np.all((curve.low < truth) & (truth < curve.high))
    assert np.max(np.subtract(curve.high, curve.low)) < 0.6
    ends = net.effect_curve("x", "y", data=table, values=[-1, 1]).means
    effect = net.effect("x", "y", data=table, between=(-1, 1))
    assert effect.value == pytest.approx((ends[1] - ends[0]) / 2)
    assert "adjusted for z" in str(curve) and "x, as set" in curve.plot().svg


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"x": np.arange(600) == 0}, {}, "enough rows"),
        ({"x": np.arange(600) < 3}, {"between": (False, True)}, "hardly any row has 'x' = True"),
        ({"x": np.linspace(0, 1, 600)}, {"between": (0, 1.2)}, "'x' is from 0 to 1"),
        ({"x": lambda table: 2 * table["z"]}, {}, "'x' follows from what must be adjusted for"),
        ({"x": lambda table: table["z"] > 0}, {}, "no rows that are alike"),
        ({"z": np.arange(600) < 200, "x": np.arange(600).clip(250) / 7}, {}, "no overlap"),
        ({}, {"level": 95}, "level must be between 0 and 1"),
        ({}, {"samples": 100}, "does not apply"),
        ({}, {"evidence": {"z": bn.Between(50, None)}}, "no row in which z is 50 or more"),
    ],
)
def test_what_the_rows_cannot_answer_is_refused(change, options, message):
    with pytest.raises(bn.Error, match=message):
        estimate(confounded(0).assign(**change), **options)


def test_the_interval_widens_where_whole_groups_are_treated_alike():
    def clinics(seed):
        rng = np.random.default_rng(seed)
        clinic, shared = np.arange(600) // 30, rng.normal(size=20)
        x, z = clinic % 2 == 0, rng.normal(size=600)
        return {
            "clinic": clinic,
            "z": z,
            "x": x,
            "y": x + z + shared[clinic] + rng.normal(size=600),
        }

    net = bn.fit(clinics(0), CONFOUNDED, groups="clinic")
    intervals = [net.effect("x", "y", data=clinics(seed)).interval for seed in range(60)]
    assert sum(low < 1 < high for low, high in intervals) >= 53
    assert np.mean(np.diff(intervals)) == pytest.approx(2 * 2.1 * np.sqrt(1.03 / 5), rel=0.15)


def test_an_arrow_that_was_only_learned_gives_no_sure_0():
    a, y, noise = np.random.default_rng(0).normal(size=(3, 500))
    table = {"a": a, "y": y, "x": a + y + noise}
    net = bn.learn(table, numeric="gaussian")
    assert ("y", "x") in net.cpdag().arcs
    effect = net.effect("x", "y", data=table)
    assert (effect.value, effect.identified, effect.interval[0]) == (0, False, 0)
    assert "the learned arrows are right" in str(effect)
    assert effect.estimates[1].adjustment == ("a",) and effect.high == pytest.approx(0.5, abs=0.1)


def test_an_effect_is_not_identified_by_an_arrow_that_the_class_leaves_open():
    random = np.random.default_rng(0)
    a, b = random.integers(0, 2, (2, 1500))
    table = {"a": a == 1, "b": b == 1, "y": a + b + random.exponential(size=1500) ** 2 / 4}
    net = bn.learn(table)
    assert ("a", "y") in net.cpdag().edges
    for effect in (net.effect("a", "y"), net.effect("a", "y", data=table)):
        assert not effect.identified
        assert "do not settle whether a causes y" in str(effect)
    assert bn.learn(table, tiers=[["a", "b"], ["y"]]).effect("a", "y").identified
