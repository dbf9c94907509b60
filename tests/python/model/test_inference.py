import functools
import gzip
import math
import operator
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bnfastcore as bn
import oracles
from oracles import LAWN, network_of, random_network, worlds


def some_of(world, rng):
    return {name: label for name, label in world.items() if rng.random() < 0.4}


def posterior(net, names, evidence):
    shares = Counter()
    for world, probability in worlds(net, evidence):
        shares[tuple(world[name] for name in names)] += probability
    return {labels: share / shares.total() for labels, share in shares.items()}


@pytest.mark.parametrize("seed", range(40))
def test_answers_equal_enumeration(seed, tmp_path):
    net, rng = random_network(tmp_path, seed, 7, zeros=seed % 2), np.random.default_rng(seed)
    cases = [some_of(world, rng) for world in net.sample(6, seed=seed).to_pylist()]
    table = {name: [case.get(name) for case in cases] for name in net.variables}
    likelihoods, imputed = net.log_likelihood(table), net.impute(table).to_pylist()
    predicted = net.predict_proba(table, "v3").to_pylist()
    for row, evidence in enumerate(cases):
        shares = [probability for _, probability in worlds(net, evidence)]
        assert likelihoods[row] == pytest.approx(math.log(sum(shares)), abs=1e-9)
        for best in (net.most_probable(evidence), imputed[row]):
            assert best.items() >= evidence.items()
            assert next(worlds(net, best))[1] == pytest.approx(max(shares), rel=1e-9)
        for name, found in net.query(evidence=evidence).items():
            wanted = posterior(net, [name], evidence)
            assert found == pytest.approx({it: wanted.get((it,), 0) for it in found}, abs=1e-9)
            assert net.query(name, evidence)[name] == pytest.approx(found, abs=1e-12)
        names = rng.permutation(net.variables)[:3].tolist()
        found, wanted = net.joint(names, evidence), posterior(net, names, evidence)
        assert found == pytest.approx({it: wanted.get(it, 0) for it in found}, abs=1e-9)
        others = {name: label for name, label in evidence.items() if name != "v3"}
        assert predicted[row] == pytest.approx(net.query("v3", others)["v3"], abs=1e-9)


def highest_log_probability(model, evidence, order):
    """Max-product elimination on pyAgrum's tensors, since its own `mpe` fails in 3.3.1."""
    import pyagrum

    factors = [model.cpt(name) for name in order]
    for name, label in evidence.items():
        states = model.variable(name).labels()
        seen = pyagrum.Tensor().add(model.variable(name))
        factors.append(seen.fillWith([float(it == label) for it in states]))
    logarithm = 0
    for name in order:
        product = functools.reduce(operator.mul, (it for it in factors if name in it.names))
        factors = [it for it in factors if name not in it.names]
        if product.nbrDim() == 1:
            logarithm += math.log(product.max())
        else:
            factors.append(product.maxOut([name]))
    return logarithm


@pytest.mark.parametrize("name", ["alarm", "hailfinder", "andes"])
def test_answers_equal_pyagrums(name, tmp_path):
    import pyagrum

    path = oracles.classic_networks()[name]
    net, rng = bn.load(path), np.random.default_rng(0)
    (tmp_path / "net.bif").write_bytes(gzip.decompress(path.read_bytes()))
    # pyAgrum parses numbers in single precision, so its own reading agrees less closely.
    for model, tolerance in (
        (net.to_pyagrum(), 1e-9),
        (pyagrum.loadBN(str(tmp_path / "net.bif")), 1e-4),
    ):
        for world in net.sample(2).to_pylist():
            evidence = some_of(world, rng)
            theirs = pyagrum.LazyPropagation(model)
            theirs.setEvidence(evidence)
            theirs.makeInference()
            for variable, found in net.query(evidence=evidence).items():
                wanted = theirs.posterior(variable).tolist()
                assert list(found.values()) == pytest.approx(wanted, abs=tolerance)
            row = {variable: [evidence.get(variable)] for variable in net.variables}
            wanted = math.log(theirs.evidenceProbability())
            assert net.log_likelihood(row)[0] == pytest.approx(wanted, abs=tolerance)
            best = {variable: [label] for variable, label in net.most_probable(evidence).items()}
            wanted = highest_log_probability(model, evidence, net.elimination_order)
            assert net.log_likelihood(best)[0] == pytest.approx(wanted, abs=tolerance)


def test_impossible_evidence_is_an_error_wherever_it_is(tmp_path):
    yes_no = ["no", "yes"]
    net = network_of(
        tmp_path,
        [
            ("a", yes_no, [], [1, 0]),
            ("b", yes_no, ["a"], [1, 0, 0, 1]),
            ("c", yes_no, [], [0.5, 0.5]),
        ],
    )
    for query in (lambda it: net.query("a", it), lambda it: net.query("c", it), net.most_probable):
        with pytest.raises(bn.Error, match="probability 0"):
            query({"b": "yes"})
    table = {"a": [None, None], "b": ["no", "yes"], "c": [None, None]}
    assert net.log_likelihood(table).tolist() == [0, -math.inf]
    with pytest.raises(bn.Error, match="row 2 has probability 0"):
        net.impute(table)


def test_thousands_of_observations_that_cancel_do_not_underflow(tmp_path):
    children = [(f"c{it}", ["a", "b"], ["root"], [0.9, 0.1, 0.1, 0.9]) for it in range(2000)]
    net = network_of(tmp_path, [("root", ["a", "b"], [], [0.3, 0.7]), *children])
    evidence = {f"c{it}": "ab"[it // 1000] for it in range(2000)}
    assert net.query("root", evidence)["root"] == pytest.approx({"a": 0.3, "b": 0.7}, abs=1e-9)
    assert net.most_probable(evidence)["root"] == "b"
    row = {name: [evidence.get(name)] for name in net.variables}
    assert net.log_likelihood(row)[0] == pytest.approx(1000 * math.log(0.09))


def test_a_network_too_wide_for_its_tree_still_answers_local_queries():
    side, rng = 45, np.random.default_rng(0)
    grid = {it: [it - 1] * (it % side > 0) + [it - side] * (it >= side) for it in range(side**2)}
    table = rng.integers(0, 2, (30, side**2))
    net = bn.fit(table, grid)
    assert net.query(1)[1][0] == pytest.approx(
        sum(net.cpt(0)[()][it] * net.cpt(1)[it,][0] for it in (0, 1))
    )
    assert net.predict(table, 1000).shape == (30,)
    assert np.isfinite(net.log_likelihood(table)).all()
    for query in (lambda: net.query(side**2 - 1), net.most_probable):
        with pytest.raises(MemoryError, match=r"needs tables of .*treewidth="):
            query()


def test_parameters_are_counts_plus_the_prior():
    table = {"a": ["x", "x", "x", "y"], "b": ["u", "u", "v", "u"]}
    assert bn.fit(table, {"b": "a"}, prior=0).cpt("b") == {
        ("x",): pytest.approx({"u": 2 / 3, "v": 1 / 3}),
        ("y",): {"u": 1, "v": 0},
    }
    assert bn.fit(table, {"b": "a"}).cpt("b")["y",] == pytest.approx({"u": 2 / 3, "v": 1 / 3})
    with pytest.raises(bn.Error, match="prior must be"):
        bn.fit(table, {}, prior=-1)


def test_samples_follow_the_network_and_their_seed(lawn):
    rows = lawn.sample(40_000, seed=5)
    assert rows.equals(lawn.sample(40_000, seed=5))
    assert not rows.equals(lawn.sample(40_000, seed=6))
    seen = Counter(zip(rows["season"].to_pylist(), rows["shoes"].to_pylist(), strict=True))
    shares = {labels: count / 40_000 for labels, count in seen.items()}
    assert shares == pytest.approx(lawn.joint(["season", "shoes"]), abs=0.01)
    with pytest.raises(MemoryError, match="limit"):
        lawn.sample(10**12)


def test_answers_come_in_the_kind_of_table_that_was_given(lawn):
    frame = pd.read_csv(LAWN).iloc[10:20]
    wanted = lawn.predict(frame, "rain")
    assert wanted.index.equals(frame.index)
    kinds = [
        (frame, pd.Series, pd.DataFrame),
        (pl.from_pandas(frame), pl.Series, pl.DataFrame),
        (pa.table(frame.to_dict("list")), pa.Array, pa.Table),
        (frame.to_numpy(), np.ndarray, np.ndarray),
        (bn.read_table(frame), pa.Array, pa.Table),
    ]
    for table, column_kind, table_kind in kinds:
        predicted = lawn.predict(table, "rain")
        assert isinstance(predicted, column_kind)
        assert list(map(str, predicted)) == list(wanted)
        assert isinstance(lawn.predict_proba(table, "rain"), table_kind)
        assert isinstance(lawn.impute(table), table_kind)


def test_prediction_matches_columns_by_name(lawn):
    frame = pd.read_csv(LAWN)
    shuffled = frame.iloc[:, ::-1].drop(columns="rain").assign(extra=[[1]] * len(frame))
    assert lawn.predict_proba(shuffled, "rain").equals(lawn.predict_proba(frame, "rain"))
    with pytest.warns(bn.DataWarning, match="no column for 'sky'"):
        lawn.predict(frame.drop(columns="sky"), "rain")


def test_an_unseen_state_is_an_error_or_else_missing(lawn):
    frame = pd.read_csv(LAWN).head(3)
    with pytest.raises(bn.Error, match="column 'sky' has the value 'green'"):
        lawn.predict(frame.assign(sky="green"), "rain")
    lenient = lawn.predict_proba(frame.assign(sky="green"), "rain", unseen="missing")
    assert lenient.equals(lawn.predict_proba(frame.assign(sky=None), "rain"))
    with pytest.raises(bn.Error, match="'sky' has no state 'green'; it has 'clear', 'cloudy'"):
        lawn.query("rain", {"sky": "green"})


def test_a_state_named_like_a_missing_value_is_evidence(tmp_path):
    net = network_of(tmp_path, [("region", ["EU", "NA"], [], [0.5, 0.5])])
    assert net.query("region", {"region": "NA"})["region"]["NA"] == 1
    for nothing in (None, "?", np.float32("nan"), pd.NA):
        assert net.query("region", {"region": nothing})["region"]["NA"] == 0.5


def test_threads_do_not_change_a_batch(lawn):
    frame = pd.read_csv(LAWN)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.4)
    assert (lawn.log_likelihood(frame, threads=1) == lawn.log_likelihood(frame, threads=7)).all()
