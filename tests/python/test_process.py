"""Signals, threads, forks, a full disk, and the environment."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import bnfastcore as bn
import oracles
from oracles import LAWN, random_table

# No test waits for this; it only ends a run that failed to stop.
LONG = 100


def python(code, **environment):
    prelude = f"import bnfastcore as bn\nLAWN = {str(LAWN)!r}\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
    return subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=LONG,
        check=False,
    )


@pytest.mark.parametrize(
    "options", [{}, {"treewidth": 2}, {"method": "asobs-rpgw"}, {"method": "a-kg", "treewidth": 2}]
)
def test_ctrl_c_carries_the_best_network(options):
    columns = random_table(0, 80, rows=2000)

    def press(phase, seconds, score):
        if seconds > 0.1:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as stop:
        bn.learn(columns, score="bic", time_limit=LONG, progress=press, **options)
    net = stop.value.network
    assert net.report.stop_reason == "interrupted"
    assert net.arcs
    assert net.score == pytest.approx(oracles.graph_score(columns, net.parents))


@pytest.mark.parametrize("call", [bn.learn, bn.parent_sets, bn.bootstrap])
def test_an_error_in_the_progress_function_ends_the_run(call):
    with pytest.raises(ZeroDivisionError):
        call(random_table(0, 80, rows=2000), time_limit=LONG, progress=lambda *_: 1 / 0)


def test_the_bar_shows_phase_and_score(capsys):
    bn.learn(random_table(0, 50), time_limit=1, progress=True)
    shown = capsys.readouterr()
    assert ("annealing, best score -" in shown.err, shown.out) == (True, "")


def test_two_threads_learn_at_once():
    data, both_running = bn.read_table(random_table(0, 100)), threading.Barrier(2)

    def learn(seed):
        met = []
        return bn.learn(
            data, seed=seed, progress=lambda *_: met or met.append(both_running.wait(LONG))
        ).arcs

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(learn, (1, 2))) == [bn.learn(data, seed=it).arcs for it in (1, 2)]


def test_a_forked_child_learns_after_its_parent_used_threads():
    done = python("""
        import os
        before = bn.learn(LAWN, threads=2)
        before.log_likelihood(LAWN, threads=2)
        if os.fork() == 0:
            net = bn.learn(LAWN, threads=2)
            net.log_likelihood(LAWN, threads=2)
            os._exit(7 if net.arcs == before.arcs else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """)
    assert done.stdout == "7\n"


def test_the_hash_seed_changes_nothing():
    code = (
        "print(bn.learn(LAWN, method='anneal', tiers=[{'sky', 'rain'}, {'shoes', 'grass'}]).arcs)"
    )
    first, second = (python(code, PYTHONHASHSEED=seed).stdout for seed in "12")
    assert first == second != ""


@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_a_save_that_fails_leaves_the_old_file(handler, tmp_path):
    path = tmp_path / "net.json"
    path.write_text("old")
    done = python(f"""
        import resource, signal
        net = bn.learn(LAWN)
        net.save({str(tmp_path / "warm.json")!r})
        signal.signal(signal.SIGXFSZ, signal.{handler})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        net.save({str(path)!r})
    """)
    assert path.read_text() == "old"
    if handler == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert f"cannot write {path}" in done.stderr
        assert len(list(tmp_path.iterdir())) == 2


def test_a_kernel_can_be_forced(lawn):
    code = "print(bn._core.kernel(), round(bn.learn(LAWN, method='anneal').score, 5))"
    assert python(code, BNFASTCORE_KERNEL="portable").stdout == f"portable {round(lawn.score, 5)}\n"
    assert "this processor runs only" in python("bn.learn(LAWN)", BNFASTCORE_KERNEL="x").stderr


def test_the_default_threads_obey_the_environment():
    assert python("print(bn._core.thread_count(None))", OMP_NUM_THREADS="1").stdout == "1\n"
    bound = python("print(bn._core.thread_count(None))", OMP_PROC_BIND="true")
    assert int(bound.stdout) == bn._core.thread_count(None)


@pytest.mark.skipif(bn._core.thread_count(None) < 2, reason="needs two cores")
def test_the_default_threads_obey_threadpoolctl():
    done = python("""
        import os, sys, threadpoolctl
        data = bn.read_table({f"v{n}": [n % 2, 1, 0] * 9 for n in range(40)})
        if not any(pool["user_api"] == "openmp" for pool in threadpoolctl.threadpool_info()):
            sys.exit(77)
        threads = lambda: set(os.listdir("/proc/self/task"))
        def started():
            before, seen = threads(), set()
            note = lambda *_: seen.update(threads())
            bn.learn(data, method="anneal", time_limit=0.3, progress=note)
            return len(seen - before)
        with threadpoolctl.threadpool_limits(1):
            print(bn._core.thread_count(None), started())
        print(started() > 1)
    """)
    if done.returncode == 77 or sys.platform != "linux":
        pytest.skip("needs OpenMP and /proc")
    assert done.stdout == "1 1\nTrue\n", done.stderr


@pytest.mark.parametrize(
    "call",
    [
        "bn.learn(data, method='anneal', time_limit=5)",
        "bn.learn(data, method='anneal', time_limit=5, progress=lambda *_: time.sleep(0.01))",
        "bn.learn(data, method='exact', max_parents=2, time_limit=5)",
        "net.query()",
        "net.cpdag(), net.markov_blanket(0), bn.score(data, net)",
    ],
)
def test_a_program_may_end_while_a_daemon_thread_is_in_the_engine(call):
    done = python(f"""
        import threading, time, numpy as np
        rng = np.random.default_rng(0)
        data = bn.read_table(rng.normal(size=(900, 3)) @ rng.normal(size=(3, 45)) > 0)
        net = bn.learn(data, method="anneal", effort=0.01, treewidth=3)
        def work():
            while True:
                {call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.5)
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        import json
        json.slow = Slow()
    """)
    assert done.returncode == 0, done.stderr


def test_importing_loads_no_extra_and_a_missing_one_is_named():
    done = python("""
        import sys
        slow = set("pyarrow pandas matplotlib pygraphviz sklearn dask networkx tqdm".split())
        print(slow & set(sys.modules))
        sys.modules["pygraphviz"] = None
        bn.learn(LAWN).plot()
    """)
    assert done.stdout == "set()\n"
    assert "bnfastcore[plot]" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_threads_that_cannot_start_are_an_error():
    done = python("""
        import resource
        data = bn.read_table(LAWN)
        held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        for room in (2**20, 2**28):
            resource.setrlimit(resource.RLIMIT_AS, (held + room, resource.RLIM_INFINITY))
            try:
                bn.learn(data, method="anneal", threads=1024)
            except bn.Error as error:
                print(isinstance(error, MemoryError), "thread" in str(error))
    """)
    assert (done.returncode, done.stdout) == (0, "True True\n" * 2), done.stderr


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_abandoned_call_frees_its_executor(kind):
    with kind(1) as executor:
        with pytest.raises(ZeroDivisionError):
            bn.bootstrap(
                random_table(0, 40),
                executor=executor,
                time_limit=LONG,
                progress=lambda phase, seconds, score: 1 / (seconds < 0.1),
            )
        assert executor.submit(abs, -1).result(LONG / 2) == 1
