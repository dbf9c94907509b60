"""The scores of continuous and mixed tables, against figures from R's bnlearn 5.1."""

from math import lgamma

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


@pytest.mark.parametrize("size", [0.5, 10])
def test_bge_of_a_complete_graph_is_the_normal_wishart_marginal_likelihood(size):
    table = PENGUINS[MEASURED]
    (rows, n), standard = table.shape, ((table - table.mean()) / table.std(ddof=0)).to_numpy()
    freedom = n + size + 1  # bnlearn's iss.w
    scale = size * (freedom - n - 1) / (size + 1)
    wanted = (
        n / 2 * np.log(size / (rows + size))
        - n * rows / 2 * np.log(np.pi)
        + sum(lgamma((rows + freedom - k) / 2) - lgamma((freedom - k) / 2) for k in range(n))
        + freedom * n / 2 * np.log(scale)
        - (rows + freedom) / 2 * np.linalg.slogdet(scale * np.eye(n) + standard.T @ standard)[1]
        - rows * np.log(table.std(ddof=0)).sum()
    )
    complete = {name: MEASURED[:place] for place, name in enumerate(MEASURED)}
    data = bn.read_table(table, numeric="gaussian")
    assert bn.score(data, complete, score="bge", equivalent_sample_size=size) == pytest.approx(
        wanted
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("graph", [GAUSSIAN, MIXED])
def test_a_copulas_score_is_a_density_in_the_columns_units(graph, weighted):
    table = PENGUINS[list(graph)]
    counts = 1 + weighted * (np.arange(len(table)) % 3)
    data = bn.read_table(table.assign(count=counts), numeric="copula", counts="count")
    net = bn.learn(data, method="exact", score="bic")
    likelihood = 2 * bn.score(data, net, penalty=1) - bn.score(data, net, penalty=2)
    assert likelihood == pytest.approx(counts @ bn.fit(data, net, prior=0).log_likelihood(table))
    assert net.score == pytest.approx(bn.score(data, net))
    assert net.score >= bn.learn(data, method="anneal", score="bic", effort=0.1).score - 1e-6
