"""Log loss over five folds of real tables, beside logistic regression and gradient boosting."""

from __future__ import annotations

import argparse
import warnings
from typing import Any

import pandas as pd
from sklearn import compose, ensemble, impute, linear_model, model_selection, preprocessing
from sklearn.pipeline import make_pipeline

import tables
from bnfastcore.sklearn import BayesianNetworkClassifier
from reporting import header, row


def classifiers(features: pd.DataFrame) -> dict[str, Any]:
    numeric = list(features.select_dtypes("number"))
    encoder = compose.ColumnTransformer(
        [
            (
                "numbers",
                make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler()),
                numeric,
            )
        ],
        remainder=preprocessing.OneHotEncoder(handle_unknown="ignore"),
        sparse_threshold=0,
    )
    boosting = ensemble.HistGradientBoostingClassifier(early_stopping=True, random_state=0)
    return {
        "Logistic regression": make_pipeline(
            encoder, linear_model.LogisticRegression(max_iter=999)
        ),
        "Boosting": make_pipeline(encoder, boosting),
        "BIC, on bins": BayesianNetworkClassifier(structure_score="bic", numeric="bins"),
        "The default": BayesianNetworkClassifier(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="+", metavar="TABLE:TARGET")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    header("Table", *classifiers(pd.DataFrame()))
    for path, target in (it.rsplit(":", 1) for it in given.problems):
        features = pd.read_csv(path)
        classes = features.pop(target)
        scores = (
            model_selection.cross_val_score(it, features, classes, cv=folds, scoring="neg_log_loss")
            for it in classifiers(features).values()
        )
        row(tables.title(path), *(f"{-it.mean():.3f}" for it in scores))


if __name__ == "__main__":
    main()
