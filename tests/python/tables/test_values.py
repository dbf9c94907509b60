"""A value is the same on the way in and out, whatever its column's type."""

import collections
import dataclasses
import datetime as dt
import pickle
import uuid
from decimal import Decimal
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bnfastcore as bn

FIXTURES = Path(__file__).parents[2] / "fixtures"


def arrow_columns(draw):
    """Yield arrays of three distinct values, of each type."""
    small, large = draw(100), draw(10**15)
    for kind in (pa.int8(), pa.uint8(), pa.int16(), pa.uint32(), pa.date32(), pa.time32("s")):
        yield pa.array(small, pa.int32()).cast(kind)
    yield pa.array([2**64 - 1 - it for it in small], pa.uint64())
    yield pa.array([2**62 + it for it in small])
    for kind in (np.float16, np.float32, np.float64):
        yield pa.array((np.array(small) / 10 + 0.01).astype(kind))
    for kind in (pa.decimal128(9, 2), pa.decimal256(50, 2)):
        yield pa.array([Decimal(it) / 100 for it in small], kind)
    yield pa.array([Decimal(10**25 + it) for it in small])
    for unit in ("s", "ms", "us", "ns"):
        counts = large if unit in ("us", "ns") else draw(10**9)
        yield pa.array(counts, pa.timestamp(unit))
        yield pa.array(counts, pa.timestamp(unit, "Europe/London"))
        yield pa.array(counts, pa.duration(unit))
    yield pa.array([it * 86_400_000 for it in small], pa.date64())
    yield pa.array([it * 1000 for it in draw(10**10)], pa.time64("ns"))
    words = pa.array([f"w{it:02}" for it in small])
    yield from (words, words.cast(pa.large_string()), words.dictionary_encode())
    yield pa.array([bytes([200, it]) for it in small])
    yield pa.array([bytes([200, it]) for it in small], pa.binary(2))
    yield pa.array([True, False, True])


def pandas_columns(draw):
    small = draw(100)
    days = pd.to_datetime(small, unit="D")
    for array in arrow_columns(draw):
        yield array.to_pandas()
        yield pd.Series(array, dtype=pd.ArrowDtype(array.type))
    for dtype in ("Int8", "UInt64", "Float32", "string", "Sparse[float]", "complex", "category"):
        yield pd.Series(small).astype(dtype)
    yield pd.Series([True, False, True], dtype="boolean")
    yield pd.Series([uuid.UUID(int=it) for it in small])
    yield pd.Series([small[0], "x", 1.5])
    yield pd.Series(pd.cut(small, sorted([-1, *small])))
    yield pd.Series(pd.qcut(small, 3))
    yield pd.Series(pd.cut(days, 3))
    yield pd.Series(pd.arrays.IntervalArray.from_breaks(sorted([-1, *small]), closed="left"))
    for frequency in ("D", "W", "Q"):
        yield pd.Series(pd.period_range(days[0], periods=3, freq=frequency))


def polars_columns(draw):
    for array in arrow_columns(draw):
        if not pa.types.is_decimal256(array.type):
            yield pl.from_arrow(array)
    yield pl.Series(["b", "a", "c"], dtype=pl.Enum(["c", "b", "a", "unused"]))
    if hasattr(pl, "Int128"):
        yield pl.Series([2**100 + it for it in draw(100)], dtype=pl.Int128)


def tables(library, draw):
    """Yield a table of x and its number y, the same with x missing in the first row, and x."""
    rows = [0, 1, 2] * 4
    if library == "pandas":
        for column in pandas_columns(draw):
            whole = pd.DataFrame({"x": column.take(rows).array, "y": rows})
            # NumPy's whole numbers and truth values cannot be missing.
            is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub"
            x = whole["x"].astype(object) if is_plain else whole["x"]
            # Left to itself, pandas 2.0 fills a duration in seconds with a number.
            is_duration = isinstance(x.dtype, np.dtype) and x.dtype.kind == "m"
            gappy = (
                x.mask(x.index == 0)
                if is_duration
                else x.array.take([-1, *range(1, 12)], allow_fill=True)
            )
            yield whole, whole.assign(x=gappy), list
    elif library == "polars":
        for column in polars_columns(draw):
            pair = (column.gather(pl.Series([first, *rows[1:]])) for first in (0, None))
            yield *(pl.DataFrame({"x": x, "y": rows}) for x in pair), pl.Series.to_list
    else:
        for column in arrow_columns(draw):
            pair = (column.take([first, *rows[1:]]) for first in (0, None))
            yield *(pa.table({"x": x, "y": rows}) for x in pair), lambda it: it.to_pylist()


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_a_value_of_any_type_is_evidence_is_saved_and_is_imputed(library):
    random = np.random.default_rng(0)

    def draw(most):
        return [int(random.integers(part * most // 3, (part + 1) * most // 3)) for part in range(3)]

    for whole, gappy, values in tables(library, draw):
        fitted = bn.fit(whole, [("x", "y")], prior=0, threads=1)
        net = pickle.loads(pickle.dumps(fitted))  # a pickle holds the JSON
        assert net.states == fitted.states
        for value in (values(whole["x"])[1], whole["x"][1]):
            assert net.query("y", {"x": value})["y"][1] == 1, whole
        filled = net.impute(gappy, threads=1)["x"]
        assert values(filled) == values(whole["x"]), whole
        assert values(net.impute(gappy[:2], threads=1)["x"])[1] == values(whole["x"])[1], whole


@pytest.mark.parametrize(
    "column",
    [
        pd.cut([10, 50], [0, 18, 99]),
        pd.qcut([0.5, 2.25], 2),
        pd.cut(pd.to_datetime(["2021-01-01", "2022-01-01"]), 2),
        pd.period_range("2021-01", periods=2, freq="M"),
        pd.arrays.SparseArray([True, False]),
        pd.to_timedelta([1, 36], unit="h"),
        np.array([0.1, 0.7], np.float32),
        np.array([1, 2], ">i4"),
        [Decimal("1.15"), Decimal("2.30")],
    ],
    ids=lambda it: str(getattr(it, "dtype", "decimal")),
)
def test_a_prediction_equals_its_column(column):
    frame = pd.DataFrame({"x": column, "y": [0, 1]})
    net = pickle.loads(pickle.dumps(bn.fit(frame, [("y", "x")])))
    assert net.predict(frame[["y"]], "x").tolist() == frame["x"].tolist()


@pytest.mark.filterwarnings("ignore:read .* as missing")
@pytest.mark.parametrize("kind", [np.float16, np.float32, Decimal])
def test_a_narrow_float_or_a_decimal_is_the_number_that_it_shows(kind):
    table = {"x": pd.Series(list(map(kind, ["0.1", "1.15", "2.3", "-99.9"]))).to_numpy()}
    assert bn.read_table(table, missing_values=[-99.9]).states["x"] == (0.1, 1.15, 2.3)
    data = bn.read_table(table, missing_values=[-99.9], bins={"x": [0.1, kind("1.15")]})
    net = bn.fit(data, {}, missing="state", prior=0)
    assert list(net.cpt("x")[()].values()) == [0.25] * 4
    for value, label in zip(table["x"], ["<= 0.1", "(0.1, 1.15]", "> 1.15", None], strict=True):
        assert net.most_probable({"x": value}) == net.most_probable({"x": float(value)})
        assert net.most_probable({"x": value}) == {"x": label}


def test_a_network_with_widened_labels_takes_narrow_floats():
    narrow = np.array([0.1, 0.7], np.float32)
    net = bn.fit({"x": narrow.astype(float)}, {})
    assert net.log_likelihood({"x": narrow}) == pytest.approx(np.log([0.5, 0.5]))
    assert net.most_probable({"x": narrow[1]}) == {"x": float(narrow[1])}


@pytest.mark.parametrize(
    "column",
    [
        pd.to_datetime(["2021-03-01", "2021-09-01"]),
        pd.to_datetime(["2021-03-01 10:00:00.5", "2021-09-01 11:00:00.0"]).tz_localize("CET"),
        pd.to_timedelta([-1, 48], unit="h"),
        [dt.time(9), dt.time(9, 30, 0, 500)],
    ],
)
def test_times_match_their_text(column, write):
    frame = pd.DataFrame({"x": column, "y": ["a", "b"]})
    path = write(frame.to_csv(index=False))
    assert bn.fit(frame, [("x", "y")]).predict(path, "y").to_pylist() == ["a", "b"]
    assert bn.fit(path, [("x", "y")]).predict(frame, "y").tolist() == ["a", "b"]


def test_a_time_among_dates_is_kept():
    states = bn.read_table({"x": [dt.date(2020, 1, 1), None, dt.datetime(2020, 1, 1, 5)]}).states
    assert states["x"] == (dt.datetime(2020, 1, 1), dt.datetime(2020, 1, 1, 5))


def test_a_date_can_mean_no_value():
    table = {"x": pd.to_datetime(["2021-03-01", "1900-01-01"])}
    with pytest.warns(bn.DataWarning, match="as missing"):
        assert bn.read_table(table, missing_values=["1900-01-01"]).missing == {"x": 1}


def test_the_labels_of_version_2():
    assert bn.load(FIXTURES / "version2.json").states == {
        "wait": (dt.timedelta(seconds=1.5), dt.timedelta(days=2)),
        "tag": (b"a", b"\xff"),
    }


@pytest.mark.parametrize("labels", [["3.1", "3.10"], ["1", "1.0"], ["1,234", "2,345"]])
def test_declared_categories_are_never_read_as_numbers(labels):
    assert bn.read_table({"x": pd.Categorical(labels)}).states["x"] == tuple(labels)
    assert bn.read_table({"x": labels}, states={"x": labels}).states["x"] == tuple(labels)


def test_evidence_is_any_row(lawn):
    evidence = {"grass": "wet", "shoes": "muddy"}
    frame = pd.DataFrame([evidence])
    for row in (
        frame,
        frame.iloc[0],
        next(frame.itertuples()),
        frame.to_records(index=False)[0],
        pl.DataFrame([evidence]),
        pa.Table.from_pylist([evidence]),
        pa.scalar(evidence),
        collections.namedtuple("Row", evidence)(**evidence),
        dataclasses.make_dataclass("Row", evidence)(**evidence),
    ):
        assert lawn.query("rain", row) == lawn.query("rain", evidence)


@pytest.mark.parametrize(
    "names",
    [("a", "b"), (0.5, True), (("p", 1), ("p", 2)), tuple(pd.date_range("2021", periods=2))],
)
def test_a_graph_in_any_form_over_any_names(names):
    frame = pd.DataFrame([[0, 1], [1, 0]] * 9, columns=pd.Index(names))
    parent, child = names
    net = bn.fit(frame, {child: [parent]})
    graph = nx.DiGraph([names])
    table = pd.DataFrame({"from": [parent], "to": [child]})
    for form in (net, net.arcs, [names], {names}, graph, graph.edges, table):
        assert bn.fit(frame, form).arcs == net.arcs
        assert bn.compare(form, net).shd == 0
        assert bn.learn(frame, required=form, start=form, threads=1).arcs == net.arcs
    assert net.query(child, frame.iloc[0].drop(index=[child])) == net.query([child], {parent: 0})
    assert net.predict(frame, child).tolist() == [1, 0] * 9
    assert bn.read_table(frame, exclude=child).variables == net.variables[:1]
    with pytest.raises(bn.Error, match="undirected"):
        bn.fit(frame, graph.to_undirected())
