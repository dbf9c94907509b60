"""Run by test_new_kind.py, on an engine that has a Laplace distribution."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
TIERS = [["group"], ["dose"], ["level"], ["high"]]


@pytest.fixture(scope="module")
def frame():
    """Only the level has Laplace noise."""
    random = np.random.default_rng(0)
    group = random.integers(0, 2, 1500)
    dose = 2 * group + random.normal(size=1500)
    level = 1 + 2 * dose + random.laplace(0, 1.5, 1500)
    high = random.random(1500) < np.where(level > np.median(level), 0.9, 0.1)
    return pd.DataFrame({"group": group, "dose": dose, "level": level, "high": high})


def learned(frame, **reading):
    data = bn.read_table(frame, numeric="gaussian", **reading)
    return bn.learn(data, score="bic", tiers=TIERS, effort=0.01)


@pytest.fixture(scope="module")
def net(frame):
    return learned(frame)


def check_level(net, tolerance):
    assert net.parents["level"] == ("dose",)
    line = net.regression("level")[()]
    found = line["intercept"], line["coefficients"]["dose"], line["spread"]
    assert found == pytest.approx((1, 2, 1.5), abs=tolerance)


def test_learning_chooses_it_where_it_fits_best(net):
    check_level(net, 0.15)
    assert "sd" in net.regression("dose")[(0,)]


def test_fitting_keeps_the_kind_that_was_learned(net, frame):
    assert bn.fit(frame, net).regression("level") == net.regression("level")
    assert (
        "sd" in bn.fit(bn.read_table(frame, numeric="gaussian"), net.arcs).regression("level")[()]
    )


def test_samples_and_densities_have_its_tails(net):
    line = net.regression("level")[()]
    rows = net.sample(20_000, seed=0).to_pandas()
    errors = (rows["level"] - line["intercept"] - line["coefficients"]["dose"] * rows["dose"]).abs()
    assert (errors > 4 * line["spread"]).mean() == pytest.approx(math.exp(-4), rel=0.2)
    rows = rows[:50].assign(high=None)
    found = net.log_likelihood(rows) - net.log_likelihood(rows.assign(level=np.nan))
    assert found == pytest.approx(-errors[:50] / line["spread"] - math.log(2 * line["spread"]))


def test_queries_equal_a_long_simulation(net):
    rows = net.sample(100_000, seed=0).to_pandas()
    for evidence, kept in (
        ({"high": True}, rows["high"]),
        ({"level": bn.Between(7, None)}, rows["level"] >= 7),
        ({"level": 2.0}, (rows["level"] - 2).abs() < 0.2),
    ):
        answer = net.query(["group", "dose"], evidence)
        assert answer["group"][1] == pytest.approx(rows["group"][kept].mean(), abs=0.03)
        assert answer["dose"].mean == pytest.approx(rows["dose"][kept].mean(), abs=0.06)


def test_do_and_effects(net):
    line = net.regression("level")[()]
    level = net.query("level", do={"dose": 3})["level"]
    assert level.mean == pytest.approx(
        line["intercept"] + 3 * line["coefficients"]["dose"], abs=0.06
    )
    assert level.sd == pytest.approx(math.sqrt(2) * line["spread"], rel=0.04)
    assert net.query("dose", do={"level": 9})["dose"].mean == net.query("dose")["dose"].mean
    effect = net.effect("dose", "level")
    assert effect.value == pytest.approx(
        line["coefficients"]["dose"], abs=4 * effect.standard_error
    )


def test_em_and_imputation(frame):
    gaps = frame.mask(np.random.default_rng(1).random(frame.shape) < [0, 0.1, 0.1, 0])
    net = learned(gaps)
    check_level(net, 0.2)
    lost = gaps["level"].isna()
    assert (net.impute(gaps)["level"] - frame["level"])[lost].std() < 0.7 * frame["level"].std()


def test_em_leaves_out_the_rows_in_which_it_was_set(frame):
    is_set = frame.index < 300
    table = frame.assign(
        dose=frame["dose"].mask(frame.index % 10 == 0),
        level=frame["level"].mask(is_set, 40.0),
        high=frame["high"] | is_set,
        setting=np.where(is_set, "level", ""),
    )
    check_level(learned(table, interventions="setting"), 0.25)


def test_json_and_pickles(net, frame, tmp_path):
    net.save(path := tmp_path / "net.json")
    assert json.loads(path.read_text())["variables"][2]["distribution"]["kind"] == "laplace"
    for again in (bn.load(path), pickle.loads(pickle.dumps(net))):
        assert again.log_likelihood(frame) == pytest.approx(net.log_likelihood(frame))
        assert bn.fit(frame, again).regression("level") == net.regression("level")


def test_plots(net, tmp_path):
    net.plot(tmp_path / "net.html")
    assert '"spread"' in (tmp_path / "net.html").read_text()
    net.plot(tmp_path / "net.svg", evidence={"dose": 3})
    assert "±" in (tmp_path / "net.svg").read_text()
