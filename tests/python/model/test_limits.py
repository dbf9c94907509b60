"""Queries at the edge of what a double, the memory or the user's patience can hold."""

import math
import signal
from contextlib import contextmanager

import numpy as np
import pytest

import bnfastcore as bn
from oracles import network_of, random_table

STATES = ["no", "yes"]


def binary_network(folder, parents):
    families = [(f"v{child}", [f"v{it}" for it in of]) for child, of in enumerate(parents)]
    return network_of(
        folder, [(name, STATES, of, [0.3, 0.7] * 2 ** len(of)) for name, of in families]
    )


def grid(folder, side):
    cells = range(side * side)
    return binary_network(
        folder, [[it - side] * (it >= side) + [it - 1] * (it % side > 0) for it in cells]
    )


@pytest.mark.parametrize(
    ("prior", "likelihood"), [(1, 1e-310), (1, 5e-324), (1e-310, 1), (2.0**-530, 2.0**-530)]
)
@pytest.mark.parametrize("rare", [[1, 0], [0, 1]])
def test_a_subnormal_probability_is_not_lost(prior, likelihood, rare, tmp_path):
    net = network_of(
        tmp_path,
        [
            ("a", STATES, [], [prior, 1 - prior]),
            ("b", STATES, ["a"], [*rare, 0.5, 0.5]),
            ("c", STATES, ["a"], [1 - likelihood, likelihood, 1, 0]),
        ],
    )
    seen, best = {"c": "yes"}, {"a": "no", "b": STATES[rare[1]], "c": "yes"}
    assert net.query("a", seen)["a"] == {"no": 1, "yes": 0}
    assert list(net.query(evidence=seen)["b"].values()) == rare
    assert net.joint(["a", "b"], seen)["no", best["b"]] == 1
    assert net.most_probable(seen) == best
    row = {"a": [None], "b": [None], "c": ["yes"]}
    assert net.impute(row).to_pylist() == [best]
    assert net.log_likelihood(row) == pytest.approx([math.log(prior) + math.log(likelihood)])


class SignalError(Exception):
    pass


@contextmanager
def pressing_ctrl_c():
    """Raises at the third signal handled. Those that a deaf call ignores count as one."""
    handled = []

    def handle(*_):
        handled.append(True)
        if len(handled) == 3:
            raise SignalError

    before = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        with pytest.raises(SignalError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    rng = np.random.default_rng(0)
    parents = [sorted(set(rng.integers(0, it, 3))) if it else [] for it in range(5000)]
    return binary_network(tmp_path_factory.mktemp("wide"), parents)


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.query(),
        lambda net: net.joint(net.variables[-20:]),
        lambda net: net.most_probable(),
        lambda net: net.width,
        lambda net: net.sample(50_000),
    ],
    ids=["query", "joint", "most_probable", "width", "sample"],
)
def test_a_long_call_handles_signals_and_leaves_the_network_usable(wide, call):
    wide.query("v0")
    with pressing_ctrl_c():
        call(wide)
    assert wide.query("v0")["v0"]["yes"] == pytest.approx(0.7)


def test_propagation_handles_signals(tmp_path):
    net = grid(tmp_path, 15)
    net.query("v0")
    with pressing_ctrl_c():
        net.query(net.variables[-1])
    assert net.query("v16")["v16"]["yes"] == pytest.approx(0.7)


def test_a_layout_handles_signals(tmp_path):
    pytest.importorskip("pygraphviz")
    picture = binary_network(tmp_path, [range(it % 7, it, 50) for it in range(250)]).plot()
    with pressing_ctrl_c():
        picture.save(tmp_path / "net.svg")


def test_a_query_of_all_variables_is_refused_for_the_widest_first(tmp_path):
    net = grid(tmp_path, 22)
    with pytest.raises(MemoryError) as widest:
        net.query(net.variables[-1])
    with pytest.raises(MemoryError) as every:
        net.query()
    assert str(every.value) == str(widest.value)


@pytest.mark.filterwarnings("ignore:fitted by EM")
def test_em_gives_the_same_bits_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    columns = {
        name: [None if rng.random() < 0.2 else it for it in column]
        for name, column in random_table(0, 6, rows=500).items()
    }
    names = list(columns)
    graph = {name: names[max(0, place - 2) : place] for place, name in enumerate(names)}
    first, *others = (bn.fit(columns, graph, threads=threads) for threads in (1, 2, 7))
    for other in others:
        assert list(map(other.cpt, names)) == list(map(first.cpt, names))
