"""Tables that a network is queried on."""

import csv

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from oracles import LAWN

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")


@pytest.fixture(scope="module")
def typed():
    random = np.random.default_rng(0)
    choices = {
        "dial": ["+44", "+49", ""],
        "release": ["3.9", "3.10", ""],
        "room": ["1E2", "2E3"],
        "answer": ["yes", "yes", "Yes", "no", "NA"],
        "flag": ["TRUE", "FALSE", ""],
        "price": [*(f"${cents / 100:.2f}" for cents in range(100, 900, 10)), *[""] * 9],
        "day": ["13/01/2024", "14/01/2024", ""],
    }
    return pd.DataFrame({name: random.choice(it, 150) for name, it in choices.items()})


def kept(before, after):
    gaps = before.isin(["", "NA"])
    return (after[~gaps].equals(before[~gaps])) and not after.isin(["", "NA"]).any(axis=None)


def test_impute_copies_observed_cells_as_they_were_typed(typed, tmp_path):
    table, saved, filled = (str(tmp_path / name) for name in ("a.csv", "net.json", "b.csv"))
    typed.to_csv(table, index=False)
    net = bn.learn(table, effort=0.1)
    net.save(saved)
    assert main(["predict", saved, table, "--impute", "-o", filled]) == 0
    assert kept(typed, pd.read_csv(filled, dtype=str, na_filter=False, quoting=csv.QUOTE_MINIMAL))
    assert kept(typed, net.impute(typed))
    as_read = net.impute(table).to_pandas()
    assert kept(typed[["dial", "release", "room"]], as_read[["dial", "release", "room"]])
    assert (as_read["price"].dtype, as_read["flag"].dtype) == (float, bool)


def test_a_filled_number_has_the_files_decimal_mark(write, capsys, tmp_path):
    path = write("a;x\n" + "".join(f"u;{row},5\n" for row in range(20)) + "u;\n")
    bn.fit(path, {}).save(tmp_path / "net.json")
    assert main(["predict", str(tmp_path / "net.json"), str(path), "--impute"]) == 0
    rows = list(csv.reader(capsys.readouterr().out.splitlines()))
    assert rows[1][1] == "0,5"
    assert "." not in rows[-1][1]
    assert float(rows[-1][1].replace(",", ".")) == pytest.approx(10, abs=0.5)


def test_queries_take_the_options_of_reading(lawn, write):
    frame = pd.read_csv(LAWN)
    path = write("A title\n" + frame.replace("wet", "?!").to_csv(index=False, sep=":"))
    options = {"sep": ":", "skip_rows": 1, "missing_values": {"grass": ["?!"]}, "exclude": "sky"}
    same = frame.drop(columns="sky").replace("wet", None)
    assert lawn.predict(path, "rain", **options).to_pylist() == lawn.predict(same, "rain").tolist()
    assert (lawn.log_likelihood(path, **options) == lawn.log_likelihood(same)).all()
    assert lawn.impute(path, **options)["grass"].to_pylist() == lawn.impute(same)["grass"].tolist()
    assert len(lawn.predict_proba(path, "rain", **options)) == len(frame)
    with pytest.raises(bn.Error, match="numeric= does not apply"):
        lawn.predict(frame, "rain", numeric="bins")
