"""What tells who a row is reaches nothing that is saved."""

import pickle
import uuid

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn

RANDOM = np.random.default_rng(0)
ROWS = np.arange(300)
REST = {"sex": ROWS % 2, "ill": (ROWS % 2) ^ (ROWS % 11 == 0)}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", [f"Person{row}" for row in ROWS]),
        ("x", pd.Categorical([f"Person{row}" for row in ROWS])),
        ("x", [f"Ann Lee{chr(97 + row % 26)}{chr(97 + row // 130)}" for row in ROWS % 150]),
        ("Surname", [f"Lee{row % 12}" for row in ROWS]),
        ("subject", [f"S{row % 25}" for row in ROWS]),
        ("x", [f"ann{row % 3}@example.org" for row in ROWS]),
        ("x", [str(uuid.UUID(int=int(row % 15) << 100)) for row in ROWS]),
        ("x", [f"555-010-{1000 + row % 20}" for row in ROWS]),
        ("x", [f"seen by nurse {row}" if row < 15 else None for row in ROWS]),
        ("x", [f"fell on day {row}" if row < 30 else "none" for row in ROWS]),
        ("x", RANDOM.permutation(300) + 1),
        ("x", RANDOM.integers(10**8, 10**9, 300)),
        ("patientId", RANDOM.integers(0, 10**5, 60).repeat(5)),
        ("NHS number", RANDOM.integers(4 * 10**9, 5 * 10**9, 50).repeat(6)),
        ("Sales Rep", [f"{'ABCD'[row % 4]}nn Lee" for row in ROWS]),
        ("SSN", [f"123-45-678{row % 5}" for row in ROWS]),
        ("USUBJID", [f"A-{row % 10}" for row in ROWS]),
        ("Order No", 5000 + ROWS // 2 * 7),
        ("Unnamed: 0", ROWS % 150),
    ],
    ids=lambda it: it if isinstance(it, str) else str(it[0]),
)
def test_an_identifier_is_left_out_with_a_notice(name, values):
    with pytest.warns(bn.DataWarning, match=f"left out '{name}'"):
        assert bn.read_table({name: values, **REST}).variables == ("sex", "ill")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", np.sort(RANDOM.choice(90_000, 300, replace=False))),
        ("year", ROWS + 1700),
        ("price", RANDOM.integers(10**6, 10**7, 300)),
        ("index", RANDOM.integers(0, 100, 300)),
        ("minutes on phone", RANDOM.integers(0, 200, 300)),
        ("household", 1 + ROWS % 24),
        ("phone", [f"Brand{row % 12}" for row in ROWS]),
        ("Product name", [f"{'ABCDEF'[row % 6]}lue Shirt" for row in ROWS]),
        ("x", np.arange(0, 600, 2)),
        ("country", [f"Land {chr(65 + row % 25)}" for row in ROWS]),
        ("subject", [f"S{row % 12}" for row in ROWS]),
        ("name", [f"Plan {row % 4}" for row in ROWS]),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_measurement_or_a_category_stays(name, values):
    assert bn.read_table({name: values, **REST}).variables == (name, "sex", "ill")


def test_a_table_of_frequencies_has_each_label_once():
    table = {"town": [f"Town{row}" for row in range(30)], "n": np.arange(30) + 20}
    assert len(bn.read_table(table, counts="n").states["town"]) == 30


@pytest.mark.parametrize("option", ["columns", "nominal"])
def test_a_column_that_is_asked_for_stays(option):
    assert "id" in bn.read_table({"id": ROWS, **REST}, **{option: ["id"]}).variables


@pytest.mark.filterwarnings("ignore:left out 'name'")
def test_nothing_that_is_kept_holds_a_name_or_a_row(tmp_path):
    weights = RANDOM.normal(70, 10, 300)
    frame = pd.DataFrame({"name": [f"Person{row}" for row in ROWS], "weight": weights, **REST})
    net = bn.learn(frame, tiers=[["name", "sex"], ["ill"]], effort=0.1)
    strengths = bn.bootstrap(frame, replicates=4)
    net.plot(tmp_path / "net.html")
    assert "Person" not in (tmp_path / "net.html").read_text()
    assert net.sample(5).column_names == ["weight", "sex", "ill"]
    assert b"Person" not in pickle.dumps(bn.read_table(frame))
    for kept in (net, strengths, bn.cross_validate(frame, folds=2, effort=0.1)):
        saved = pickle.dumps(kept)
        assert b"Person" not in saved
        assert weights[:2].tobytes() not in saved
    copy = pickle.loads(pickle.dumps(strengths))
    assert copy.table() == strengths.table()
    assert copy.network().query("ill") == strengths.network().query("ill")
