"""SPSS and Stata files."""

import datetime as dt

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import bnfastcore as bn
from oracles import cells

pytestmark = pytest.mark.filterwarnings("ignore:read .* as missing")


@pytest.fixture
def saved(tmp_path):
    def saved(values, labels=None, extension="sav", **options):
        path = tmp_path / f"x.{extension}"
        labels = {"variable_value_labels": {"x": labels}} if labels else {}
        writer = getattr(pyreadstat, f"write_{extension}")
        writer(pd.DataFrame({"x": values}), str(path), **labels, **options)
        return path

    return saved


@pytest.mark.parametrize("extension", ["sav", "dta"])
def test_value_labels_become_states(extension, saved):
    path = saved([2, 1, None, 2], {1: "yes", 2: "no"}, extension)
    assert cells(path) == {"x": ["no", "yes", None, "no"]}
    assert repr(cells(saved([0.0, 2, 2, 1], None, extension))) == repr({"x": [0, 2, 2, 1]})


@pytest.mark.parametrize("marker", [98, "refused"])
@pytest.mark.filterwarnings("ignore:fitted by EM")
def test_a_marker_is_a_code_or_its_label(marker, saved):
    path = saved([1.0, 2.0, 98.0], {1: "left", 2: "right", 98: "refused"})
    assert cells(path, missing_values=[marker]) == {"x": ["left", "right", None]}
    assert bn.fit(path, {}, missing_values=[marker]).log_likelihood(path)[-1] == 0


def test_a_scale_with_labelled_ends_can_be_a_measurement(saved):
    path = saved(np.arange(11.0).repeat(2), {0: "none", 10: "full"})
    assert bn.read_table(path).states["x"] == ("none", *"123456789", "full")
    assert cells(path, continuous="x") == {"x": np.arange(11).repeat(2).tolist()}


def test_a_measurements_labelled_codes(saved):
    ages = [*np.arange(18.0, 90).repeat(2), 95]
    found = cells(saved(ages, {89: "89 or older", 95: "not asked"}))["x"]
    assert found == [*ages[:-1], None]


def test_text_with_a_few_labels(saved):
    codes = [letter * 2 for letter in "ABCDEFGHIJKLMNOPQRST"]
    states = bn.read_table(saved(codes * 3, {"AA": "Abroad"})).states["x"]
    assert states == ("Abroad", *codes[1:])


def test_nominal_codes_are_no_measurement(saved):
    codes = np.arange(100.0, 130).repeat(20)
    assert bn.read_table(saved(codes, variable_measure={"x": "scale"})).continuous == ("x",)
    assert len(bn.read_table(saved(codes, variable_measure={"x": "nominal"})).states["x"]) == 30


def test_a_float_of_stata_is_the_number_that_it_shows(tmp_path):
    pd.DataFrame({"x": np.float32([0.1, 0.7])}).to_stata(tmp_path / "x.dta", write_index=False)
    assert bn.read_table(tmp_path / "x.dta").states["x"] == (0.1, 0.7)


@pytest.mark.parametrize("form", ["TIME8", "DTIME11"])
def test_a_duration_may_pass_a_day(form, saved):
    path = saved([3600.0, 90_000.0], variable_format={"x": form})
    assert bn.read_table(path).states["x"] == (dt.timedelta(hours=1), dt.timedelta(hours=25))


def test_a_damaged_file(write):
    with pytest.raises(bn.Error, match="cannot read"):
        bn.read_table(write(b"nonsense" * 100, "x.sav"))
