"""Weights, counts that are weights in disguise, and interventions."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bnfastcore as bn
from bnfastcore._cli import main


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 3, (600, 8)), columns=list("abcdefgh"))
    frame["b"] = np.where(random.random(600) < 0.6, frame["a"], frame["b"])
    return frame.assign(w=random.uniform(500, 3000, 600))


@pytest.fixture(scope="module")
def trial():
    """The dose causes the level, and is set at random in half of the rows."""
    random = np.random.default_rng(1)
    was_set = np.arange(2000) % 2 == 0
    dose = random.random(2000) < np.where(was_set, 0.9, 0.2)
    level = random.random(2000) < np.where(dose, 0.8, 0.2)
    return pd.DataFrame({"level": level, "dose": dose, "set": np.where(was_set, "dose", None)})


def test_weights_give_weighted_frequencies_and_an_effective_sample_size(survey):
    data = bn.read_table(survey, columns=["a"], weights="w")
    shares = survey.groupby("a")["w"].sum() / survey["w"].sum()
    assert bn.fit(data, {}, prior=0).cpt("a")[()] == pytest.approx(shares.to_dict(), rel=1e-3)
    size = survey["w"].sum() ** 2 / (survey["w"] ** 2).sum()
    expected = size * (shares * np.log(shares)).sum() - np.log(size)
    assert bn.score(data, {}) == pytest.approx(expected, rel=1e-3)


def test_weights_find_the_one_arc_that_counts_drown(survey):
    assert bn.compare(bn.learn(bn.read_table(survey, weights="w")), {"b": "a"}).shd_cpdag == 0
    for weights in (survey["w"].round(), np.resize([800, 1500], 600)):
        with pytest.raises(bn.Error, match=r"look like survey weights.* weights="):
            bn.learn(survey.assign(w=weights), counts="w")
    counted = bn.read_table(survey.round().assign(one=1), counts="w", weights="one")
    assert len(bn.learn(counted, effort=0.05).arcs) > 10


def test_true_frequencies_are_not_taken_for_weights():
    rows = pd.DataFrame(np.random.default_rng(2).integers(0, 2, (20_000, 7)))
    assert bn.read_table(rows.value_counts().reset_index(), counts="count").rows == 128


def test_bins_follow_the_weights():
    table = {"x": np.arange(1000) + 0.5, "w": np.repeat([1, 9], 500)}
    edge = bn.read_table(table, weights="w", bins={"x": 2})._variables[0].edges[0]
    assert edge == pytest.approx(722, abs=3)


def test_weights_survive_dropped_rows_and_like(survey):
    gappy = survey[["a", "w"]].mask(np.eye(600, 2, dtype=bool) & [True, False])
    expected = bn.fit(bn.read_table(survey[1:], columns="a", weights="w"), {})
    with pytest.warns(bn.DataWarning, match="dropped 1"):
        assert bn.fit(bn.read_table(gappy, weights="w"), {}, missing="drop").score == expected.score
    assert bn.score(bn.read_table(survey[1:], weights="w", like=expected), {}) == expected.score


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ([1, -1], {"weights": "w"}, "'w' has -1 in row 2, but weights"),
        ([1, None], {"weights": "w"}, "'w' has None in row 2"),
        ([0, 0], {"weights": "w"}, "every weight"),
        ([1, 1], {"weights": [1, 1]}, "weights must be the name of a column"),
        ([1, 0.5], {"counts": "w"}, "weights= takes"),
        (["x", "control"], {"interventions": "w"}, "'control' was set.*missing_values="),
        (["yes", "no"], {"interventions": {"x": "w"}}, "'yes' in row 1, but .* True or False"),
        ([0, 1], {"interventions": {"y": "w"}}, "no variable 'y'"),
        ([0, 1], {"interventions": {"x": [True]}}, "has 1 rows, not 2"),
    ],
)
def test_what_cannot_describe_rows_is_refused(column, options, message):
    with pytest.raises(bn.Error, match=message):
        bn.read_table({"x": ["a", "b"], "w": column}, **options)


def test_every_form_of_interventions_says_the_same():
    table = {"x": [0, 1, 0, 1], "y": [0, 0, 1, 1], "out": [1, 2, 1, 2]}
    x, y = [True, True, False, False], [0, 1, 0, 0]
    forms = [
        ({"s": ["x", "y; x", None, "out"]}, "s", None),
        ({"s": ["x", "x,y", "none", ""]}, "s", ["none"]),
        ({"s": pa.array([["x"], ["y", "x"], [], None])}, "s", None),
        ({"sx": x, "sy": y}, {"x": "sx", "y": "sy"}, None),
        ({}, {"x": np.array(x), "y": pd.Series(y)}, None),
    ]
    for columns, interventions, markers in forms:
        data = bn.read_table(
            table | columns, exclude="out", interventions=interventions, missing_values=markers
        )
        assert data.variables == ("x", "y")
        found = {at: rows.tolist() for at, rows in data._codes.interventions().items()}
        assert (found, data._intervention_sets()) == ({0: [0, 1], 1: [1]}, [[0], [0, 1]])


def test_an_experiment_settles_a_direction_and_the_network_remembers(trial, tmp_path):
    data = bn.read_table(trial, interventions="set")
    net = bn.learn(data)
    assert net.cpt("dose")[()][True] == pytest.approx(0.2, abs=0.03)
    net.save(tmp_path / "net.json")
    copies = bn.load(tmp_path / "net.json"), pickle.loads(pickle.dumps(net)), bn.fit(data, net.arcs)
    for copy in (net, *copies, bn.fit(trial[["dose", "level"]], net)):
        assert copy.cpdag().arcs == [("dose", "level")]
    assert not bn.learn(trial[["dose", "level"]]).cpdag().arcs


def test_the_flags_name_weights_and_interventions(trial, tmp_path):
    table, saved = str(tmp_path / "trial.csv"), str(tmp_path / "net.json")
    trial = trial.assign(w=1 + np.arange(2000) % 3 / 2, flag=trial["set"].notna())
    trial.to_csv(table, index=False)
    expected = bn.learn(bn.read_table(trial, exclude="flag", weights="w", interventions="set"))
    for flag, other in (("set", "flag"), ("dose=flag", "set")):
        flags = ["--weights", "w", "--interventions", flag, "--exclude", other]
        assert main(["learn", table, *flags, "-o", saved]) == 0
        assert bn.load(saved).score == expected.score
