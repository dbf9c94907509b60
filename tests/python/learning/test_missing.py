import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
import oracles
from oracles import LAWN

pytestmark = pytest.mark.filterwarnings("ignore:structural EM", "ignore:fitted by EM")


def with_missing_values(frame, share):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share)


@pytest.fixture(scope="module")
def incomplete():
    frame = pd.read_csv(LAWN)
    frame.loc[:99, "rain"] = None
    return frame


def test_structural_em_is_the_default_and_says_what_the_score_means(incomplete, lawn):
    with pytest.warns(bn.DataWarning, match="filled 100 missing values in 'rain'"):
        net = bn.learn(incomplete)
    assert bn.compare(net, lawn).shd_cpdag == 0
    assert (net.report.em_rounds > 0, net.report.optimal) == (True, False)
    assert "score is that of the table as last filled" in net.report.notes[0]
    assert oracles.entries(bn.learn(incomplete)) == oracles.entries(net)


def test_the_other_rules(incomplete):
    net = bn.learn(incomplete, missing="state")
    assert net.states["rain"] == ("no", "yes", None)
    assert net.sample(500)["rain"].null_count > 0
    assert net.score == pytest.approx(bn.learn(incomplete.fillna("unknown")).score)
    with pytest.warns(bn.DataWarning, match="dropped 100 of 1,000 rows"):
        assert bn.learn(incomplete, missing="drop").score == pytest.approx(
            bn.learn(incomplete.dropna()).score
        )
    for refuse in (
        lambda: bn.learn(incomplete, missing="error"),
        lambda: bn.score(incomplete, {}),
        lambda: bn.parent_sets(incomplete),
    ):
        with pytest.raises(bn.Error, match=r"'rain' is missing 100"):
            refuse()


def test_em_parameters_equal_the_closed_form():
    # Only the parent is missing, so P(b) comes from all rows and P(a | b) from the whole ones.
    rows = (
        [("x", "u")] * 30
        + [("y", "u")] * 10
        + [("x", "v")] * 20
        + [("y", "v")] * 40
        + [(None, "u")] * 100
    )
    net = bn.fit(pd.DataFrame(rows, columns=["a", "b"]), {"b": ["a"]}, prior=0)
    assert net.joint(["a", "b"])["x", "u"] == pytest.approx(0.7 * 0.75, abs=0.005)
    assert net.score is None


@pytest.mark.parametrize("options", [{}, {"treewidth": 3}, {"method": "asobs-rpgw"}])
def test_structural_em_beats_filling_with_the_mode(options):
    truth = bn.load(oracles.classic_networks()["child"])
    whole, held_out = (truth.sample(2000, seed=seed).to_pandas() for seed in (0, 1))
    frame = with_missing_values(whole, 0.3)
    by_mode = frame.fillna(frame.mode().iloc[0])
    net = bn.learn(frame, **options)
    best, mode, em = (
        it.log_likelihood(held_out).mean() for it in (bn.learn(whole), bn.learn(by_mode), net)
    )
    assert em - mode > 0.7 * (best - mode)
    filled = net.impute(frame)
    assert (filled == whole).sum().sum() > (by_mode == whole).sum().sum()
    assert filled.mask(frame.isna()).equals(frame)
    assert net.width <= options.get("treewidth", 20)


def test_structural_em_obeys_constraints_and_any_time_limit(incomplete):
    net = bn.learn(
        incomplete, required=[("shoes", "sky")], forbidden=[("rain", "grass")], effort=0.2
    )
    assert ("shoes", "sky") in net.arcs
    assert ("rain", "grass") not in net.arcs
    with pytest.warns(bn.DataWarning, match="before every pair"):
        assert bn.learn(incomplete, time_limit=1e-9).query("rain")


def test_structural_em_gives_one_network_on_any_number_of_threads():
    truth = bn.load(oracles.classic_networks()["child"])
    frame = with_missing_values(truth.sample(700, seed=0).to_pandas(), 0.2)
    one, three = (bn.learn(frame, threads=threads) for threads in (1, 3))
    assert (one.arcs, one.score) == (three.arcs, three.score)
