import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

import bnfastcore as bn
from bnfastcore.sklearn import (
    BayesianNetworkClassifier,
    BayesianNetworkDensity,
    BayesianNetworkRegressor,
)
from oracles import LAWN, PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")


@parametrize_with_checks(
    [
        BayesianNetworkClassifier(effort=0.1),
        BayesianNetworkDensity(effort=0.1),
        BayesianNetworkRegressor(effort=0.1),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_classifier_takes_missing_values_measurements_and_text():
    penguins = pd.read_csv(PENGUINS)
    features, species = penguins.drop(columns="species"), penguins["species"]
    assert cross_val_score(BayesianNetworkClassifier(), features, species, cv=3).mean() > 0.9


def test_a_pipeline_of_arrays():
    lawn = pd.read_csv(LAWN)
    pipeline = make_pipeline(OrdinalEncoder(), BayesianNetworkClassifier())
    pipeline.fit(lawn.drop(columns="rain"), lawn["rain"])
    assert pipeline.score(lawn.drop(columns="rain"), lawn["rain"]) > 0.9
    assert np.allclose(pipeline.predict_proba(lawn.drop(columns="rain")).sum(axis=1), 1)


def test_a_grid_search_prefers_the_density_with_arcs():
    lawn = pd.read_csv(LAWN)
    search = GridSearchCV(BayesianNetworkDensity(), {"treewidth": [0, 2]}, cv=3).fit(lawn)
    assert search.best_params_ == {"treewidth": 2}
    rows = search.best_estimator_.sample(5, random_state=1)
    assert list(rows.columns) == list(lawn.columns)
    assert (
        search.score_samples(rows) == search.best_estimator_.network_.log_likelihood(rows)
    ).all()


def test_a_column_that_is_left_out_shifts_no_other():
    rows = np.arange(66_000)
    features = pd.DataFrame({"id": [f"p{it}" for it in rows], "a": rows % 2})
    assert BayesianNetworkClassifier().fit(features, rows % 2).score(features, rows % 2) == 1


def test_the_regressor_is_near_least_squares():
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 2))
    y = (features @ [2, -1] + random.normal(size=300)).round()
    model = BayesianNetworkRegressor().fit(features, y)
    design = np.column_stack([features, np.ones(300)])
    expected = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    mean, sd = model.predict(features, return_std=True)
    assert np.allclose(mean, expected, atol=0.2)
    assert np.allclose(sd, (y - expected).std(), atol=0.05)


def test_densities_compare_between_bins_and_none():
    rows = np.random.default_rng(0).normal(size=(2000, 1)) * 100

    def score(**options):
        return BayesianNetworkDensity(**options).fit(rows[:1000]).score(rows[1000:])

    entropy = np.log(100 * np.sqrt(2 * np.pi * np.e))
    assert score(bins=2) < score(bins=8) < score(numeric="gaussian")
    assert score(bins=8) == pytest.approx(-entropy, abs=0.06)


def test_an_unseen_value_is_less_likely_than_any_other():
    model = BayesianNetworkDensity().fit(pd.DataFrame({"x": ["a"] * 99 + ["b"]}))
    missing, common, rare, unseen = model.score_samples(pd.DataFrame({"x": [None, "a", "b", "c"]}))
    assert 0 == missing > common > rare > unseen


def test_the_estimators_predict_by_default_and_a_named_score_is_that_score():
    lawn = pd.read_csv(LAWN)
    features, rain = lawn.drop(columns="rain"), lawn["rain"]
    assert BayesianNetworkClassifier().fit(features, rain).network_.report.goal == "prediction"
    named = BayesianNetworkClassifier(structure_score="bic").fit(features, rain).network_
    assert (named.report.goal, named.score) == (
        None,
        pytest.approx(bn.learn(LAWN, score="bic").score),
    )


def test_a_number_that_training_never_saw_is_used_and_a_label_is_noticed():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"age": random.integers(4, 16, 600) * 5, "town": ["a", "b"] * 300})
    model = BayesianNetworkClassifier().fit(rows, rows["age"] + random.normal(0, 5, 600) > 47)
    with pytest.warns(bn.DataWarning, match="such as 'c', as missing in 'town'"):
        chances = model.predict_proba(pd.DataFrame({"age": [72, 80, 3], "town": ["a", "b", "c"]}))
    assert chances[:, 1].round().tolist() == [1, 1, 0]
