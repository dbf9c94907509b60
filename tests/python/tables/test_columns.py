"""What a column is taken for with no options: states, a measurement, or nothing to keep."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bnfastcore as bn
from oracles import PENGUINS, cells

pytestmark = pytest.mark.filterwarnings("ignore:read .* as missing")

RANDOM = np.random.default_rng(0)
LENGTHS = RANDOM.normal(44, 5, 200).round(1)
AGES = RANDOM.integers(18, 66, 200)
DAYS = [dt.date(2023, 1, 1) + dt.timedelta(int(day)) for day in RANDOM.integers(0, 700, 200)]


def column(values, **options):
    return cells({"x": values}, **options)["x"]


def typed(values, write, **options):
    return cells(write(pd.DataFrame({"x": values, "y": 1}).to_csv(index=False)), **options)["x"]


# Measurements


def test_whole_numbers_are_measurements_unless_called_codes():
    assert bn.read_table(PENGUINS).continuous == (
        "bill_length_mm",
        "bill_depth_mm",
        "flipper_length_mm",
        "body_mass_g",
    )
    table = {"age": AGES, "region": AGES[::-1]}
    assert bn.read_table(table, nominal="region").continuous == ("age",)
    assert bn.read_table(table, nominal=True).states["age"] == tuple(sorted(set(AGES)))
    with pytest.raises(bn.Error, match="'age' cannot be a measurement"):
        bn.read_table(table, nominal="age", continuous="age")


@pytest.mark.parametrize(
    "spell",
    [
        lambda value: f"({-value})" if value < 0 else f"{value}",
        lambda value: f"{-value}-" if value < 0 else f"{value}",
        "{}%".format,
        lambda value: f"-${-value}" if value < 0 else f"${value}",
        "{} kg".format,
        lambda value: f"{value} €".replace(".", ","),
        lambda value: f"{value}".translate({code: code + 0xFEE0 for code in range(48, 58)}),
    ],
)
@pytest.mark.filterwarnings("ignore:read the commas")
def test_an_amount_is_its_number(spell, write):
    values = (LENGTHS - 44).round(1).tolist()
    assert typed(list(map(spell, values)), write) == values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"{it} kg" for it in LENGTHS] + ["300 g"], "several units, 'g', 'kg'"),
        ([*map(str, LENGTHS), "-"], "'-' among its numbers.*missing_values="),
        ([*AGES, 99, 99], "has 99, apart from.*missing_values="),
        ([*"123" * 3, "*"], r"'\*' among its numbers.*missing_values="),
        ([f"3.{minor}" for minor in range(1, 25)] * 2, "'3.10'.*nominal="),
        (["US", "DE", "NA"], "'NA' among codes.*missing_values="),
        (["A", "a", "B"], "only in letter case.*ignore_case=True"),
        (["Zürich", "Zurich"], "only in accents.*ignore_case=True"),
        (["01/02/2024", "2024-01-02"], "day_first="),
        (["13/02/2024", "02/14/2024"], "in one way"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_doubt_names_the_column_and_the_remedy(values, message):
    with pytest.raises(bn.Error, match=f"column 'x' .*{message}"):
        bn.read_table({"x": values})


def test_a_value_past_a_limit_is_that_limit_and_an_accounts_dash_is_nothing():
    with pytest.warns(bn.DataWarning, match="'<18', '90\\+' as the limits"):
        assert column([*map(str, AGES), "<18", "90+"])[-2:] == [18, 90]
    assert column([*(f"${age}" for age in AGES), "$ -"])[-1] == 0


def test_a_lone_outlier_and_a_zip_code_are_what_they_seem():
    assert column([*AGES // 3, 97])[-1] == 97
    assert not bn.read_table({"zip": 10_000 + AGES * 100}).continuous


def test_the_remedies():
    assert column([*AGES, 99, 99], missing_values=[])[-1] == 99
    assert column(["US", "DE", "NA"], missing_values={"x": []})[-1] == "NA"
    assert column(["A", "a", "a"], ignore_case=True) == ["a"] * 3
    assert column(["Zürich", "Zurich"], ignore_case=False) == ["Zürich", "Zurich"]
    assert column(["01/02/2024", "2024-02-01"], day_first=True) == ["2024-02-01"] * 2


def test_an_infinity_makes_bins_and_no_error():
    with pytest.warns(bn.DataWarning, match="into bins"):
        assert len(bn.read_table({"x": [*LENGTHS, np.inf]}).states["x"]) == 4


# Missing values


@pytest.mark.parametrize(
    ("values", "marker"),
    [
        *((["yes", "no"], marker) for marker in ("#N/A", "#DIV/0!", "n/a", "\\N", ".")),
        *((list(map(str, LENGTHS)), marker) for marker in ("NULL", "unknown", ".a", "-999")),
        *((LENGTHS.tolist(), marker) for marker in (-999.0, -9.0, 999.0)),
        ((LENGTHS - 44).tolist(), -9999.0),
        *(([1, 2, 3] * 3, marker) for marker in (-9, 98, 99)),
    ],
    ids=lambda it: "" if isinstance(it, list) else str(it),
)
def test_a_marker_is_missing_when_learning_and_in_new_rows(values, marker):
    table = {"x": [*values, marker, marker]}
    assert column(table["x"]) == [*column(values), None, None]
    with pytest.warns(bn.DataWarning, match="fitted by EM"):
        net = pickle.loads(pickle.dumps(bn.fit(table, {})))
    assert net.log_likelihood({"x": [marker]}) == 0


def test_a_marker_that_training_never_had():
    net = bn.fit({"x": LENGTHS, "y": ["yes", "no"] * 100}, {})
    assert net.log_likelihood({"x": [-999.0], "y": ["#N/A"]}) == 0


@pytest.mark.parametrize(
    "values",
    [
        [*"123", "4+"],
        [*"123", "refused"],
        ["+", "-"],
        ["#FF0000", "#00FF00"],
        ["EU", "NA", "APAC"],
        ["AA", "Aa", "aa"],
        ["3.1", "3.10", "3.9"],
        [*range(10)],
        [-1, 0, 1],
        [90, 95, 99],
        [5, 10, 99],
    ],
    ids=str,
)
def test_ordinary_states_stay(values, write):
    assert typed(values, write) == values


def test_the_far_end_of_a_long_tail_is_a_number():
    gains = [*np.exp(RANDOM.normal(8, 1, 200)).clip(0, 30_000).round(), 99_999, 99_999]
    assert column(gains)[-1] == 99_999


def test_na_among_codes_is_missing_where_it_is_in_other_columns():
    assert cells({"state": ["NY", "CA", "NA"], "n": ["1", "NA", "2"]})["state"][-1] is None


@pytest.mark.parametrize("tick", ["x", "Yes", "Cycling", 1.0])
@pytest.mark.filterwarnings("ignore:the network has no arcs")
def test_an_empty_cell_of_a_tick_box_is_a_state(tick):
    with pytest.warns(bn.DataWarning, match="'bike' as tick boxes"):
        net = bn.learn({"bike": [tick, None, None, None] * 5}, prior=0)
    assert net.query("bike")["bike"] == {tick: 0.25, None: 0.75}


# Labels and names as typed


@pytest.mark.parametrize("stray", ["Caf\xe9", "caf\xe9.", "cafe\u0301", "\uff43af\xe9", "CAF\xc9"])
@pytest.mark.filterwarnings("ignore:took labels")
def test_a_label_typed_otherwise_is_that_label(stray, write):
    assert typed([stray, "caf\xe9", "caf\xe9", "bar"], write) == ["caf\xe9"] * 3 + ["bar"]
    net = bn.fit({"x": ["caf\xe9", "bar"]}, {})
    assert net.most_probable({"x": stray}) == {"x": "caf\xe9"}


@pytest.mark.filterwarnings("ignore:took labels")
def test_merged_labels_share_a_letter_case():
    assert set(column([*"YYYy", *"Nnn"])) == {"Y", "N"}


def test_a_genotype_is_never_taken_for_another():
    with pytest.raises(bn.Error, match="no state 'aa'"):
        bn.fit({"x": ["AA", "BB"]}, {}).query("x", {"x": "aa"})


def test_a_column_is_found_however_its_name_is_typed():
    frame = pd.read_csv(PENGUINS).dropna()
    net = bn.fit(frame, {"body_mass_g": ["species"], "flipper_length_mm": ["body_mass_g"]})
    other = frame.rename(columns=lambda name: name.replace("_", " ").title())
    assert net.predict(other, "species").equals(net.predict(frame, "species"))
    assert bn.score(other, net) == net.score
    gappy = other.assign(Species=other["Species"].mask(other.index == 0))
    assert net.impute(gappy).equals(other)


# Dates


@pytest.mark.parametrize(
    "spellings",
    [["%Y-%m-%d"], ["%m/%d/%Y"], ["%d/%m/%Y"], ["%d.%m.%Y"], ["%d-%b-%y"], ["%B %d, %Y"],
     ["%Y/%m/%d", "%m/%d/%Y", "%d %b %Y"]],
    ids=str,
)  # fmt: skip
def test_dates_in_any_spelling(spellings, write):
    def spelled(days):
        return [day.strftime(spellings[at % len(spellings)]) for at, day in enumerate(days)]

    assert typed(spelled(DAYS), write) == DAYS
    few = [dt.date(2024, 1, day) for day in (13, 14, 2, 15)] * 6
    assert typed(spelled(few), write) == [day.isoformat() for day in few]
    net = bn.fit({"x": few}, {})
    assert (net.log_likelihood({"x": spelled(few)}) == net.log_likelihood({"x": few})).all()


def test_a_date_that_does_not_exist_is_refused():
    with pytest.raises(bn.Error, match="'2023-02-30' among"):
        bn.read_table({"x": [*map(str, DAYS), "2023-02-30"]})


@pytest.mark.parametrize(
    "times",
    [
        pd.Series(DAYS),
        pd.Series([int(f"{day:%Y%m%d}") for day in DAYS]),
        pd.to_datetime(DAYS).tz_localize("CET") + pd.to_timedelta(AGES, unit="min"),
        pd.to_timedelta(AGES, unit="h"),
        pd.Series([dt.time(9, age % 60) for age in AGES]),
    ],
    ids=["dates", "digits", "instants", "durations", "times"],
)
def test_many_times_are_a_measurement_in_queries_and_samples(times):
    times = pd.Series(times)
    is_late = times > times.sort_values().iloc[100]
    frame = pd.DataFrame({"x": times, "late": is_late})
    net = pickle.loads(pickle.dumps(bn.learn(frame, effort=0.1)))
    assert net.continuous == ("x",)
    for value in (times.max(), str(times.max())):
        assert net.query("late", {"x": value})["late"][True] > 0.9
    drawn = net.sample(200, seed=0).to_pandas()["x"].sort_values()
    assert times.min() < drawn.iloc[100] < times.max()
    assert times.min() < net.predict(frame, "x").iloc[0] < times.max()
    filled = net.impute(frame.assign(x=times.mask(times.index == 0)))["x"]
    assert filled[1:].tolist() == times[1:].tolist()
    assert times.min() < filled[0] < times.max()


def test_nanoseconds_keep_times_apart():
    frame = pd.DataFrame({"at": pd.to_datetime([1, 2] * 10), "b": [0, 1] * 10})
    assert bn.fit(frame, [("at", "b")]).predict(frame, "b").equals(frame["b"])


# Categories


def test_a_polars_categorical_has_only_its_own_labels():
    other = pl.Series(["of", "another", "frame"], dtype=pl.Categorical)
    frame = pl.DataFrame({"x": pl.Series(["b", "a", "another"], dtype=pl.Categorical)})
    assert len(other) == 3
    assert bn.read_table(frame[:2]).states["x"] == ("a", "b")
