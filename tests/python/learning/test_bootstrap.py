import multiprocessing
import os
import pickle
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

import bnfastcore as bn
import oracles
from bnfastcore import _core
from bnfastcore._cli import main
from oracles import LAWN, random_table


@pytest.fixture(scope="module")
def strengths():
    return bn.bootstrap(LAWN, replicates=40)


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        mock.patch.dict(os.environ),  # or Dask would leave OMP_NUM_THREADS=1 to the later tests
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as it,
    ):
        yield it


def test_a_collider_has_a_direction_and_a_chain_has_none():
    a, b, noise = np.random.default_rng(0).integers(0, 2, (3, 2000))
    found = bn.bootstrap({"a": a, "b": b, "sum": a + b, "x": noise, "y": noise}, replicates=20)
    assert (found.strength("sum", "a"), found.strength("x", "y")) == (1, 1)
    assert found.direction("x", "y") == pytest.approx(0.5, abs=0.1)
    assert found.direction("x", "y") + found.direction("y", "x") == pytest.approx(1)
    assert found.direction("a", "sum") > 0.9
    assert found.strength("a", "x") < 0.5


def test_constraints_settle_a_direction():
    column = [0, 1] * 50
    for options in (
        {"tiers": [["y"], ["x"]]},
        {"required": [("y", "x")]},
        {"forbidden": [("x", "y")]},
    ):
        found = bn.bootstrap({"x": column, "y": column}, replicates=3, **options)
        assert found.direction("y", "x") == 1
        assert found.network().arcs == [("y", "x")]


def test_the_averaged_network_is_acyclic_at_any_threshold(strengths, lawn):
    assert bn.compare(strengths.network(), lawn).shd_cpdag == 0
    noisy = bn.bootstrap(random_table(0, 10, rows=80, parents=3), replicates=30)
    rows = noisy.table().to_pylist()
    for threshold in (0, 0.3, noisy.threshold, 1):
        net = noisy.network(threshold=threshold)
        assert oracles.is_acyclic(net.parents)
        wanted = {
            frozenset((it["parent"], it["child"])) for it in rows if it["strength"] >= threshold
        }
        assert set(map(frozenset, net.arcs)) == wanted


def test_the_table_is_sorted_and_survives_pickle(strengths):
    table = pickle.loads(pickle.dumps(strengths)).table()
    assert table.column_names == ["parent", "child", "strength", "direction"]
    assert table["strength"].to_pylist() == sorted(table["strength"].to_pylist(), reverse=True)
    assert min(table["direction"].to_pylist()) >= 0.5


@pytest.mark.parametrize("scale", [1, 30, 10**8])
def test_resampled_counts_are_multinomial(scale):
    counts = scale * np.array([6, 0, 1, 3])
    data = bn.read_table({"a": list("wxyz"), "n": counts}, counts="n")
    draws = np.array([data._codes.resample(seed).counts() for seed in range(3000)], float)
    variances = counts * (1 - counts / counts.sum())
    assert (draws.sum(axis=1) == counts.sum()).all()
    assert (abs(draws.mean(axis=0) - counts) <= 4 * np.sqrt(variances / 3000)).all()
    assert draws.var(axis=0) == pytest.approx(variances, rel=0.12)


@pytest.mark.parametrize("bound", ["treewidth", "max_parents"])
def test_the_averaged_network_keeps_the_score_and_the_bound(bound):
    table = random_table(0, 8, rows=80)
    found = bn.bootstrap(table, replicates=20, score="aic", required=[("v7", "v0")], **{bound: 1})
    with pytest.warns(bn.DataWarning, match="passed the bound"):
        net = found.network(threshold=0)
    assert "AIC" in repr(net)
    assert ("v7", "v0") in net.arcs
    assert max(map(len, net.parents.values())) == 1
    assert bound == "max_parents" or net.width == 1
    weakest = min(found.strength(*arc) for arc in net.arcs)
    assert weakest > min(found.table()["strength"].to_pylist())


def test_bad_arguments():
    for options in ({"replicates": 0}, {"executor": "x"}, {"tree_width": 2}, {"method": "a-kg"}):
        with pytest.raises(bn.Error):
            bn.bootstrap(LAWN, **options)


class CountingPool(ProcessPoolExecutor):
    tables_sent = 0

    def submit(self, function, *arguments):
        self.tables_sent += sum(isinstance(it, _core.Dataset) for it in arguments)
        return super().submit(function, *arguments)


def test_every_executor_gives_the_same_results(strengths, client):
    sets = bn.parent_sets(LAWN, exhaustive=True)
    with (
        ThreadPoolExecutor(3) as threads,
        CountingPool(2, multiprocessing.get_context("spawn")) as pool,
    ):
        for executor in (threads, pool, client):
            assert bn.bootstrap(LAWN, replicates=40, executor=executor).table() == strengths.table()
            shared = bn.parent_sets(LAWN, exhaustive=True, executor=executor)
            assert shared.complete
            assert list(map(shared.of, sets.variables)) == list(map(sets.of, sets.variables))
            with pytest.raises(bn.Error, match="cycle: 'rain' -> 'rain'"):
                bn.bootstrap(
                    LAWN, replicates=2, executor=executor, effort=1, required=[("rain", "rain")]
                )
    assert pool.tables_sent == 3 * 2


def test_the_command_line_takes_a_scheduler(client, capsys):
    arguments = ["bootstrap", str(LAWN), "--replicates", "6"]
    assert main(arguments) == 0
    local = capsys.readouterr().out
    assert main([*arguments, "--scheduler", client.scheduler.address]) == 0
    assert capsys.readouterr().out == local


def test_a_worker_that_dies_midway_changes_nothing(client):
    data, alive = bn.read_table(random_table(0, 30)), list(client.run(os.getpid).values())

    def kill_one(phase, *_):
        if len(alive) == 2 and not phase.startswith("0 of"):
            os.kill(alive.pop(), signal.SIGKILL)

    survived = bn.bootstrap(data, replicates=40, executor=client, progress=kill_one)
    assert len(alive) == 1
    assert survived.table() == bn.bootstrap(data, replicates=40).table()


def test_a_constraint_settles_the_directions_that_follow_from_it():
    flips = np.random.default_rng(0).random((3, 2000)) < [[0.5], [0.2], [0.2]]
    chain = dict(zip("abc", flips.cumsum(axis=0) % 2, strict=True))
    assert bn.bootstrap(chain, replicates=5).direction("b", "c") == 0.5
    found = bn.bootstrap(chain, replicates=5, required=[("a", "b")], max_parents=1)
    assert found.direction("b", "c") == 1
    assert found.network().cpdag().arcs == [("a", "b"), ("b", "c")]


@pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
def test_the_averaged_network_has_gains_when_values_are_missing():
    rng = np.random.default_rng(0)
    a, b = (rng.random((2, 3000)) < [[0.5], [0.2]]).cumsum(axis=0) % 2
    holed = {"a": a, "b": np.where(rng.random(3000) < 0.1, None, b).tolist()}
    [(*_, whole)] = bn.learn({"a": a, "b": b}).to_networkx().edges.data("gain")
    [(*_, gain)] = bn.bootstrap(holed, replicates=3).network().to_networkx().edges.data("gain")
    assert gain == pytest.approx(whole, rel=0.25)


def test_repeated_rows_are_not_taken_for_dependence():
    rng = np.random.default_rng(0)
    columns = dict(zip("abcdef", rng.binomial(5, 0.5, (6, 1500)), strict=True))
    columns["b"] = np.where(rng.random(1500) < 0.4, columns["a"], columns["b"])
    strengths = bn.bootstrap(columns, replicates=8, score="adaptive", max_parents=4)
    assert [set(arc) for arc in strengths.network().arcs] == [{"a", "b"}]
