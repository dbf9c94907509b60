"""Bins that look at other columns."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn


def edges(data, name):
    variable = data._variables[data.variables.index(name)]
    return list(variable.edges or variable.scale.edges)


@pytest.fixture(scope="module")
def ages():
    random = np.random.default_rng(0)
    age = random.integers(0, 90, 3000)
    works = random.random(3000) < np.where((age > 17) & (age <= 64), 0.9, 0.1)
    return pd.DataFrame({"age": age, "noise": random.normal(size=3000), "works": works})


def test_supervised_bins_find_the_thresholds_and_no_others(ages):
    data = bn.read_table(ages, binning="supervised", target="works", bins=10)
    assert edges(data, "age") == [17, 64]
    assert len(edges(data, "noise")) == 1
    mixed = bn.read_table(ages, numeric="copula", binning="supervised", target="works")
    assert (mixed.continuous, edges(mixed, "age")) == (("age", "noise"), [17, 64])
    given = bn.read_table(ages, binning="supervised", target="works", bins={"age": [30]})
    assert edges(given, "age") == [30]


def test_dependence_bins_keep_the_most_mutual_information():
    random = np.random.default_rng(1)
    x = random.integers(0, 18, 400)
    others = {
        name: (x * turn + random.integers(0, 6, 400)) // 6 % 3
        for turn, name in ((1, "a"), (2, "b"))
    }

    def information(cuts):
        bins, total = np.searchsorted(cuts, x), 0
        for other in others.values():
            counts = np.zeros((3, 3))
            np.add.at(counts, (bins, other), 1)
            total += (counts * np.log((counts / counts.sum(1, keepdims=True)).clip(1e-9))).sum()
        return total

    found = edges(bn.read_table({"x": x, **others}, binning="dependence", bins=3), "x")
    assert information(found) == pytest.approx(max(map(information, combinations(range(17), 2))))


def test_dependence_bins_find_their_partner_among_many_columns(ages):
    noise = pd.DataFrame(np.random.default_rng(2).integers(0, 3, (3000, 40)))
    table = pd.concat([noise, ages.mask(np.eye(3000, 3, dtype=bool) & [1, 0, 0] > 0)], axis=1)
    found = edges(bn.read_table(table, binning="dependence", bins=3), "age")
    assert found == pytest.approx([17, 64], abs=2)


def test_supervised_bins_and_a_target_need_each_other(ages):
    with pytest.raises(bn.Error, match="needs target="):
        bn.read_table(ages, binning="supervised")
    with pytest.raises(bn.Error, match="target= applies only"):
        bn.read_table(ages, target="works")


def test_folds_fit_their_own_supervised_bins():
    """Bins that had seen all the rows would make this noise seem to predict."""
    random = np.random.default_rng(3)
    table = pd.DataFrame(random.normal(size=(100, 20))).assign(y=np.arange(100) % 2)
    naive_bayes = {"required": [("y", it) for it in range(20)], "max_parents": 1, "target": "y"}
    data = bn.read_table(table, binning="supervised", target="y")
    leaked = bn.cross_validate(bn.read_table(table, like=data), **naive_bayes)
    honest = bn.cross_validate(data, **naive_bayes)
    assert leaked.accuracy > 0.7 > 0.62 > honest.accuracy
    assert bn.cross_validate(table, binning="supervised", **naive_bayes).loss == honest.loss
