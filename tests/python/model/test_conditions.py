"""Interventions, uncertain evidence, conditional draws and sampled answers, against brute force."""

import itertools
import math
from collections import Counter
from statistics import NormalDist

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bnfastcore as bn
from bnfastcore._model import queries, row_queries
from bnfastcore._model.inference import Sampling
from oracles import LAWN, random_network, random_table


def posterior(net, evidence, do):
    """Weigh every assignment by the CPTs of the variables that were not set, and the evidence."""
    tables, parents = {name: net.cpt(name) for name in net.variables}, net.parents
    likelihoods = {
        name: it if isinstance(it, dict) else dict.fromkeys(it if isinstance(it, set) else [it], 1)
        for name, it in (evidence | do).items()
    }
    weights = {}
    for labels in itertools.product(*net.states.values()):
        world = dict(zip(net.variables, labels, strict=True))
        weights[labels] = math.prod(
            tables[name][tuple(world[it] for it in parents[name])][world[name]]
            for name in net.variables
            if name not in do
        ) * math.prod(it.get(world[name], 0) for name, it in likelihoods.items())
    total = sum(weights.values())
    return {labels: weight / total for labels, weight in weights.items()}


def marginal(joint, place):
    shares = Counter()
    for labels, share in joint.items():
        shares[labels[place]] += share
    return dict(shares)


def conditions(net, seed):
    """A setting, an observation, a set and likelihoods, all of which some drawn row agrees with."""
    rng = np.random.default_rng(seed)
    setting, seen, some, weighed = rng.permutation(net.variables)[:4].tolist()
    do = {setting: net.states[setting][-1]}
    world = net.sample(1, do=do, seed=seed).to_pylist()[0]
    return {
        seen: world[seen],
        some: {world[some], net.states[some][0]},
        weighed: {label: 5 * rng.random() for label in net.states[weighed]},
    }, do


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_of_condition_equals_enumeration(seed, tmp_path):
    net = random_network(tmp_path, seed, 6, zeros=seed % 2)
    evidence, do = conditions(net, seed)
    wanted = posterior(net, evidence, do)
    assert net.joint(net.variables, evidence, do=do) == pytest.approx(wanted, abs=1e-12)
    best = tuple(net.most_probable(evidence, do=do).values())
    assert wanted[best] == pytest.approx(max(wanted.values()))
    exact = net.query(None, evidence, do=do)
    assert net.query(None, evidence, do=do, samples=3000) == exact
    sampling = Sampling(samples=3000, most_exact_cells=0)
    sampled = queries.marginals(net._net, None, evidence, do=do, sampling=sampling)
    for place, name in enumerate(net.variables):
        assert exact[name] == pytest.approx(marginal(wanted, place), abs=1e-12)
        for label, share in sampled[name].items():
            assert (
                abs(share - exact[name][label]) <= 4 * sampled[name].standard_errors[label] + 1e-12
            )
    joint = queries.joint(net._net, net.variables, evidence, do, sampling)
    assert all(abs(joint[it] - wanted[it]) <= 4 * joint.standard_errors[it] for it in wanted)
    for how in (Sampling(), sampling):
        rows = row_queries.sample(net._net, 1500, evidence, do, how, False).to_pydict()
        counts = Counter(zip(*rows.values(), strict=True))
        assert all(wanted[labels] > 0 for labels in counts)
        for labels, share in wanted.items():
            assert abs(counts[labels] - 1500 * share) <= 4.5 * math.sqrt(1500 * share) + 2


def test_conditions_keep_to_a_bounded_networks_order():
    table = random_table(3, 8)
    tiers = [[name] for name in table]  # so that every arc has its direction
    net = bn.learn(table, tiers=tiers, treewidth=2, threads=1, effort=0.01)
    evidence, do = conditions(net, 0)
    wanted = marginal(posterior(net, evidence, do), 7)
    assert net.query("v7", evidence, do=do)["v7"] == pytest.approx(wanted)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    group = random.integers(0, 2, 500)
    x = 2 * group + random.normal(size=500)
    y = x + group + random.normal(size=500)
    flag = x + y + random.normal(size=500) > 2
    age = (50 + 8 * x + 5 * random.normal(size=500)).astype(int)
    return pd.DataFrame({"group": group, "x": x, "y": y, "flag": flag, "age": age})


MIXED = {"x": ["group"], "y": ["x", "group"], "flag": ["x", "y"], "age": ["x"]}


def test_an_interval_truncates_a_gaussian(frame):
    net = bn.fit(bn.read_table(frame[["x", "y"]], numeric="gaussian"), {"y": "x"})
    prior = net.query("x")["x"]
    z, normal = (3 - prior.mean) / prior.sd, NormalDist()
    tail = net.query("x", {"x": bn.Between(3, None)})["x"]
    assert tail.mean == pytest.approx(prior.mean + prior.sd * normal.pdf(z) / (1 - normal.cdf(z)))
    assert tail.cdf(3) == 0
    rows = net.sample(4000, evidence={"x": bn.Between(3, None)}, seed=0)
    line = net.regression("y")[()]
    wanted = line["intercept"] + line["coefficients"]["x"] * tail.mean
    assert np.mean(rows["y"]) == pytest.approx(wanted, abs=0.08)
    assert net.query("x", do={"y": 9})["x"].mean == pytest.approx(prior.mean)


@pytest.mark.filterwarnings("ignore:.*(into bins|importance sampl)")
@pytest.mark.parametrize("numeric", ["bins", "gaussian", "copula"])
def test_ranges_equal_rejection_sampling(frame, numeric):
    net = bn.fit(bn.read_table(frame, numeric=numeric, continuous=["x", "y", "age"]), MIXED)
    evidence = {"age": bn.Between(55, 60), "y": bn.Between(None, 1.5), "flag": True}
    rows = (
        net.sample(100_000, numbers=True, seed=0)
        .to_pandas()
        .query("55 <= age <= 60 and y <= 1.5 and flag")
    )
    error = 4 * 0.5 / math.sqrt(len(rows))
    share = net.query("group", evidence)["group"][1]
    assert share == pytest.approx(rows["group"].mean(), abs=error + 0.01)
    drawn = net.sample(3000, evidence=evidence, numbers=True, seed=0).to_pandas()
    assert len(drawn.query("55 <= age <= 60 and y <= 1.5 and flag")) == 3000
    for name in ("group", "x", "y", "age"):
        assert drawn[name].mean() == pytest.approx(
            rows[name].mean(), abs=(2 * error + 0.08) * rows[name].std()
        )


def test_a_set_value_is_sampled_as_given_and_moves_only_descendants(frame):
    net = bn.fit(bn.read_table(frame, numeric="copula"), MIXED)
    rows = net.sample(4000, do={"x": 6.25}, seed=0).to_pandas()
    assert set(rows["x"]) == {6.25}
    assert rows["group"].mean() == pytest.approx(net.query("group")["group"][1], abs=0.03)
    assert rows["age"].mean() > frame["age"].quantile(0.95)
    assert (
        min(net.sample(20, evidence={"age": bn.Between(150, None)}, seed=0)["age"].to_pylist())
        >= 150
    )


def test_between_takes_numbers_and_ordered_labels():
    size = pd.Categorical(list("SMLX") * 2, list("SMLX"), ordered=True)
    net = bn.fit(pd.DataFrame({"size": size, "count": [1, 2, 3, 10] * 2}), {})
    answer = net.query(None, {"size": bn.Between("M", "L"), "count": bn.Between(2.5)})
    assert answer["size"] == pytest.approx({"S": 0, "M": 0.5, "L": 0.5, "X": 0})
    assert answer["count"] == pytest.approx({1: 0, 2: 0, 3: 0.5, 10: 0.5})


@pytest.mark.parametrize(
    ("evidence", "do", "message"),
    [
        ({"group": set()}, None, "rules out every value of 'group'"),
        ({"group": {0, 7}}, None, "no state 7"),
        ({"group": {0: -1, 1: 1}}, None, "not negative"),
        ({"group": {0: "high"}}, None, "must be a number"),
        ({"group": {0: 1, "0": 2}}, None, "two likelihoods"),
        ({"flag": bn.Between("a", "b")}, None, "must be numbers|no order"),
        ({"x": {1.0, 2.0}}, None, "a number or Between"),
        ({"x": bn.Between(2, 1)}, None, "the lower first"),
        ({"x": bn.Between(math.nan, 1)}, None, "must be numbers"),
        ({"x": bn.Between(1, 1)}, None, "no room"),
        ({"x": 1}, {"x": 2}, "given twice"),
        ({}, {"x": None}, "takes a number"),
        ({}, {"group": {0, 1}}, "to one value"),
    ],
)
def test_bad_conditions_are_refused(frame, evidence, do, message):
    net = bn.fit(bn.read_table(frame, numeric="gaussian"), MIXED)
    with pytest.raises(bn.Error, match=message):
        net.query("y", evidence, do=do)


def test_a_network_too_wide_for_an_exact_answer_is_sampled_on_any_threads():
    # Each pair of 30 causes has an observed child, and only the first pair's says anything.
    pairs = {f"{a}-{b}": [a, b] for a, b in itertools.combinations(range(30), 2)}
    table = dict.fromkeys(range(30), (0, 0, 1, 1) * 2) | dict.fromkeys(pairs, (0, 1) * 4)
    net = bn.fit(table | {"0-1": (0, 0, 1, 1) * 2}, pairs)
    evidence = dict.fromkeys(pairs, 1)
    with pytest.raises(MemoryError, match="samples="):
        net.query(0, evidence)
    one, two = (net.query(0, evidence, samples=2000, threads=it)[0] for it in (1, 2))
    assert one == two
    assert one[1] == pytest.approx(net.query(0, {"0-1": 1})[0][1], abs=4 * one.standard_errors[1])
    assert one.effective_samples > 1500
    with pytest.warns(bn.DataWarning, match="1 row by importance sampling"):
        found = net.predict_proba({it: [evidence.get(it)] for it in net.variables}, 0, samples=500)
    assert found["1"][0].as_py() == pytest.approx(one[1], abs=0.1)


def test_multiple_imputations_follow_the_posterior_and_keep_the_rest(lawn):
    rows = pd.read_csv(LAWN).iloc[[1] * 400].assign(rain=None, id=range(400)).drop(columns="sky")
    with pytest.warns(bn.DataWarning, match="sky"):
        tables = lawn.impute(rows.assign(umbrellas="yes", grass=None), draws=3)
    assert not tables[0].equals(tables[1])
    assert all(list(it["id"]) == list(range(400)) for it in tables)
    seen = dict(rows.iloc[0][["season", "sprinkler", "shoes"]]) | {"umbrellas": "yes"}
    shares = pd.concat(tables).value_counts(["rain", "grass"], normalize=True)
    for labels, share in lawn.joint(["rain", "grass"], seen).items():
        assert shares.get(labels, 0) == pytest.approx(share, abs=0.06)


@pytest.mark.filterwarnings("ignore:.*into bins")
@pytest.mark.parametrize("numeric", ["bins", "gaussian"])
def test_imputed_numbers_have_the_posteriors_spread(frame, numeric):
    net = bn.fit(bn.read_table(frame[["group", "x"]], numeric=numeric), {"x": "group"})
    rows = frame[["group", "x"]].assign(x=frame["x"].where(frame.index < 5))
    first, second = net.impute(rows, draws=2, seed=1)
    assert first.equals(net.impute(rows, draws=1, seed=1, threads=1)[0])
    assert first["x"][:5].equals(frame["x"][:5])
    assert (first["x"][5:] != second["x"][5:]).all()
    assert first.query("group == 1")["x"].std() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_predictions_carry_an_id(lawn, kind):
    columns = pd.read_csv(LAWN)[:3].to_dict("list") | {"id": ["007", "8", "007"]}
    table, plain = lawn.predict(kind(columns), "rain", keep="id"), lawn.predict(columns, "rain")
    assert type(table) is type(kind(columns))
    assert pa.table(table).to_pydict() == {"id": columns["id"], "rain": plain.to_pylist()}
    shares = lawn.predict_proba(kind(columns), "rain", keep=["id", "rain"])
    assert pa.table(shares).column_names == ["id", "rain", "no", "yes"]
    for keep, message in (("ID", "no column 'ID'"), ("rain", "cannot keep 'rain'")):
        with pytest.raises(bn.Error, match=message):
            lawn.predict(kind(columns), "rain", keep=keep)
