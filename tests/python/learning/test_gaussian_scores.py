"""The scores of continuous and mixed tables, against figures from R's bnlearn 5.1."""

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from oracles import ROOT

PENGUINS = pd.read_csv(ROOT / "examples" / "penguins.csv").dropna()
PENGUINS.columns = ["species", "island", "length", "depth", "flipper", "mass", "sex", "year"]
MEASURED = ["length", "depth", "flipper", "mass"]
GAUSSIAN = {"length": [], "depth": ["length"], "flipper": ["length", "depth"], "mass": ["flipper"]}
MIXED = {
    "species": [],
    "sex": [],
    "length": ["species", "sex"],
    "depth": ["species", "length"],
    "flipper": ["species"],
    "mass": ["sex", "flipper", "depth"],
}


@pytest.mark.parametrize(("size", "wanted"), [(1, -1521.18235775), (5, -1517.33260485)])
def test_bge_is_bnlearns_on_standardised_columns_less_the_jacobian(size, wanted):
    data = bn.read_table(PENGUINS[MEASURED], numeric="gaussian")
    jacobian = len(PENGUINS) * np.log(PENGUINS[MEASURED].std(ddof=0)).sum()
    found = bn.score(data, GAUSSIAN, score="bge", equivalent_sample_size=size)
    assert found + jacobian == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(("graph", "wanted"), [(GAUSSIAN, -5412.41617275), (MIXED, -5382.14664004)])
def test_bic_is_bnlearns_but_for_its_unbiased_variances(graph, wanted):
    shortfall = 0
    for name in MEASURED:
        factors = [it for it in graph[name] if it not in MEASURED]
        sizes = PENGUINS.groupby(factors).size() if factors else pd.Series([len(PENGUINS)])
        coefficients = 1 + len(graph[name]) - len(factors)
        shortfall += (-sizes * np.log(1 - coefficients / sizes) - coefficients).sum() / 2
    found = bn.score(bn.read_table(PENGUINS[list(graph)], numeric="gaussian"), graph)
    assert found - shortfall == pytest.approx(wanted, abs=1e-6)
