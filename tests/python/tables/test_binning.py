import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnfastcore as bn

HEIGHTS = np.random.default_rng(0).normal(170, 10, 1000)


def shares(data, name):
    return list(bn.fit(data, {}, prior=0).cpt(name)[()].values())


def test_measurements_get_quantile_bins_with_a_notice():
    with pytest.warns(bn.DataWarning, match="numbers of 'height' into bins"):
        data = bn.read_table({"height": HEIGHTS}, numeric="bins")
    assert shares(data, "height") == pytest.approx([0.25] * 4, abs=0.01)


def test_uniform_and_given_edges():
    table = {"x": np.linspace(0, 90, 91)}
    uniform = bn.read_table(table, bins={"x": 3}, binning="uniform")
    assert uniform.states["x"] == ("<= 30", "(30, 60]", "> 60")
    given_edges = bn.read_table(table, bins={"x": [17.5, 65]})
    assert given_edges.states["x"] == ("<= 17.5", "(17.5, 65]", "> 65")
    assert shares(given_edges, "x") == pytest.approx([18 / 91, 48 / 91, 25 / 91])
    with pytest.raises(bn.Error, match="ascending"):
        bn.read_table(table, bins={"x": [65, 18]})


def test_incomes_are_binned_and_codes_are_not():
    rng = np.random.default_rng(0)
    with pytest.warns(bn.DataWarning, match="numbers of 'income' into bins"):
        data = bn.read_table(
            {"income": rng.integers(0, 10**5, 100_000), "region": rng.integers(0, 300, 100_000)},
            numeric="bins",
        )
    assert [len(labels) for labels in data.states.values()] == [4, 300]


def test_text_among_measurements_is_no_silent_state():
    with pytest.raises(bn.Error, match=r"'n\.d\.' among its numbers.*missing_values="):
        bn.read_table({"height": [*map(str, HEIGHTS), "n.d."]})


@given(
    st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=30),
    st.integers(2, 6),
    st.sampled_from(["quantile", "uniform"]),
)
def test_each_number_lies_in_the_interval_that_its_label_shows(numbers, bins, binning):
    net = bn.fit(bn.read_table({"x": numbers}, bins={"x": bins}, binning=binning), {})
    for number in numbers:
        label = net.most_probable({"x": number})["x"]
        if label.startswith("("):
            low, high = map(float, label[1:-1].split(","))
            assert low < number <= high
        elif label != "any":
            sign, edge = label.split()
            assert (number > float(edge)) == (sign == ">")


def test_edges_travel_with_the_network(tmp_path):
    frame = pd.DataFrame({"height": HEIGHTS, "tall": HEIGHTS > 180})
    learned = bn.learn(frame, bins={"height": [160, 180]}, score="bic")
    learned.save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    assert net.query("tall", {"height": 195.5})["tall"][True] > 0.99
    assert net.predict({"height": [-5, 180, 180.1, 1e9]}, "tall").to_pylist() == [
        False,
        False,
        True,
        True,
    ]
    assert bn.score(frame, net) == pytest.approx(net.score)
    filled = net.impute(pd.DataFrame({"height": [150.25, None], "tall": [None, True]}))
    assert filled["tall"].tolist() == [False, True]
    assert filled["height"].tolist() == [
        150.25,
        pytest.approx(np.median(HEIGHTS[HEIGHTS > 180]), abs=0.1),
    ]
    with pytest.raises(bn.Error, match="binned differently"):
        net.predict(bn.read_table(frame, bins={"height": 2}), "tall")


@pytest.mark.filterwarnings("ignore:read '-' as missing", "ignore:dropped")
def test_a_table_for_a_network_is_read_as_its_own_was():
    levels = np.arange(600) % 20
    table = {
        "dose": levels / 8,
        "height": HEIGHTS[:600],
        "said": np.array(["Yes", "yes", "no", "-"])[levels // 5],
    }
    data = bn.read_table(
        table, bins={None: None, "height": 3}, ignore_case=True, missing_values="-"
    )
    net = bn.learn(data, missing="drop", score="bic")
    assert bn.score(table, net, missing="drop") == pytest.approx(net.score)
    assert bn.fit(net.sample(500), net).states == net.states


@pytest.mark.filterwarnings("ignore:.*reads the originals back")
def test_a_format_without_the_edges_of_bins_says_so(tmp_path):
    net = bn.fit(bn.read_table({"height": HEIGHTS}, bins={"height": 3}), {})
    with pytest.warns(bn.DataWarning, match="lacks the edges of the bins of 'height'"):
        net.save(tmp_path / "net.bif")
    with pytest.raises(bn.Error, match=r"only a \.json file keeps them"):
        bn.load(tmp_path / "net.bif").log_likelihood({"height": HEIGHTS})


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (np.arange(-100, 100) + 0.5, [0.05, 0.05, 0.8, 0.1]),
        (np.arange(200) + 0.5, [0.8, 0.05, 0.05, 0.1]),
        (np.r_[-1e-9, np.arange(-199, 0)], [0.05, 0.05, 0.1, 0.8]),
    ],
)
def test_ties_lose_no_bin(others, expected):
    data = bn.read_table({"x": np.r_[np.zeros(800), others]}, bins={"x": 4})
    assert shares(data, "x") == pytest.approx(expected, abs=0.002)
