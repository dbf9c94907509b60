"""The call with no options, and what a network remembers of how it was made."""

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from oracles import LAWN, PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 400)
    pay = np.exp(age / 40 + random.normal(size=400))
    return pd.DataFrame(
        {
            "id": np.arange(400),
            "age": age,
            "pay": pay,
            "debt": pay * (random.random(400) < 0.4),
            "owns": pd.Series(age + random.normal(0, 10, 400) > 45).mask(np.arange(400) < 20),
            "w": random.uniform(1, 3, 400),
        }
    )


def test_penguins_with_no_options():
    net = bn.learn(PENGUINS)
    assert net.report.goal == "structure"
    assert {"body_mass_g", "flipper_length_mm"} <= {name for arc in net.arcs for name in arc}
    assert net.query("species", {"body_mass_g": 5500})["species"]["Gentoo"] > 0.8


def test_more_columns_than_rows_give_few_arcs():
    assert len(bn.learn(np.random.default_rng(0).normal(size=(30, 60)), effort=0.1).arcs) < 5


@pytest.mark.parametrize(
    ("options", "scoring"),
    [
        ({"score": "aic"}, {"score": "aic"}),
        ({"method": "anneal"}, {}),
        ({"penalty": 2}, {"penalty": 2}),
    ],
)
def test_a_named_score_is_exactly_that_score(options, scoring):
    net = bn.learn(LAWN, **options)
    assert net.report.goal is None
    assert net.score == pytest.approx(bn.score(LAWN, net, **scoring))


def test_the_bootstrap_and_folds_have_the_goal_too():
    assert bn.cross_validate(LAWN, folds=2).networks[0].report.goal == "structure"
    assert "adaptive" in repr(bn.bootstrap(LAWN, replicates=2).network())


@pytest.mark.parametrize(
    "options",
    [{}, {"goal": "prediction"}, {"score": "bdeu"}, {"score": "bic"}, {"missing": "state"}],
    ids=str,
)
@pytest.mark.parametrize("reading", [{"weights": "w"}, {"numeric": "copula"}], ids=str)
def test_a_table_read_first_learns_the_same_network(survey, reading, options):
    if "numeric" in reading and options.get("score") == "bdeu":
        reading = {"numeric": "bins"}
    raw = bn.learn(survey, effort=0.05, **reading, **options)
    read = bn.learn(bn.read_table(survey, **reading), effort=0.05, **options)
    assert (read.arcs, read.score, read.states) == (raw.arcs, raw.score, raw.states)


def test_a_dataset_does_not_change_with_its_source():
    numbers = np.random.default_rng(0).normal(size=(2, 100))
    table = {"x": numbers[0], "y": numbers[1]}
    data = bn.read_table(table, bins={"y": 3})
    before = bn.score(data, {}, numeric="copula")
    numbers[:] = 0
    assert bn.score(data, {}, numeric="copula") == before


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "w", "exclude": "debt"},
        {"columns": ["age", "owns"], "prior": 5, "missing": "drop"},
        {"score": "bdeu", "missing": "state"},
        {"goal": "prediction", "target": "owns"},
        {"likelihood": "conditional", "target": "owns", "prior": 2, "numeric": "gaussian"},
    ],
    ids=str,
)
def test_a_loaded_network_refitted_to_its_rows_has_the_same_parameters(survey, options, tmp_path):
    net = bn.learn(survey, effort=0.05, **options)
    net.save(tmp_path / "net.json")
    again = bn.fit(survey, bn.load(tmp_path / "net.json"))
    assert again.variables == net.variables
    rows = survey.dropna()
    assert again.log_likelihood(rows) == pytest.approx(net.log_likelihood(rows), abs=1e-9)
    other = bn.fit(survey.sample(frac=1, replace=True, random_state=0), again)
    assert (other.arcs, other.continuous) == (net.arcs, net.continuous)


def test_the_averaged_network_has_the_bootstraps_prior():
    averaged = bn.bootstrap(LAWN, replicates=5, prior=50).network()
    assert averaged.cpt("grass") == bn.fit(LAWN, averaged.arcs, prior=50).cpt("grass")


def test_tiers_may_be_numbered_but_cannot_be_a_set():
    tiers = {"grass": 2, "rain": 1, "sky": 1, "season": 0}
    assert bn.learn(LAWN, tiers=tiers)._net.knowledge == (
        bn.learn(LAWN, tiers=[["season"], ["rain", "sky"], ["grass"]])._net.knowledge
    )
    with pytest.raises(bn.Error, match="a set has no order"):
        bn.learn(LAWN, tiers={"rain", "grass"})
