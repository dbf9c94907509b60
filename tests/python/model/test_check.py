"""A check finds what was broken on purpose, and next to nothing in a network's own samples."""

import shlex

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from oracles import LAWN, ROOT


def found(check):
    return [(finding.kind, finding.variable, finding.other) for finding in check.findings]


def test_a_networks_own_samples_seldom_raise_an_alarm(lawn):
    for net in (lawn, bn.load(ROOT / "examples" / "beans.json")):
        alarms = sum(not net.check(net.sample(300, seed=seed)).passed for seed in range(30))
        assert alarms <= 3


def test_a_removed_arc_comes_first(lawn):
    for arc in lawn.arcs:
        check = bn.fit(LAWN, [other for other in lawn.arcs if other != arc]).check(LAWN)
        worst = check.findings[0]
        assert (worst.kind, {worst.variable, worst.other}) == ("dependence", set(arc))
        assert str(worst) in str(check).splitlines()[1]


def test_a_dependence_whose_sign_differs_between_strata_is_found():
    a, b, noise = np.random.default_rng(0).random((3, 400))
    table = {"a": a < 0.5, "b": b < 0.5, "c": (a < 0.5) ^ (b < 0.5) ^ (noise < 0.2)}
    (finding,) = bn.fit(table, [("a", "c")]).check(table).findings
    assert (finding.variable, finding.other, finding.given) == ("c", "b", ("a",))


@pytest.mark.parametrize(
    ("term", "wanted"),
    [
        (lambda x, w, noise: x**2 / 3 + noise, ("curve", "y", "x")),
        (lambda x, w, noise: x * w / 2 + noise, ("interaction", "y", "w")),
        (lambda x, w, noise: noise * np.exp(x / 3), ("spread", "y", "x")),
        (lambda x, w, noise: np.sign(noise) + noise / 5, ("shape", "y", None)),
    ],
)
def test_each_fault_of_a_line_is_named(term, wanted):
    x, w, noise = np.random.default_rng(0).normal(size=(3, 800))
    table = {"x": x, "w": w, "y": x + w + term(x, w, noise)}
    check = bn.fit(table, {"y": ["x", "w"]}, numeric="gaussian").check(table)
    assert found(check)[0] == wanted
    assert {variable for _, variable, _ in found(check)} == {"y"}


def test_counts_are_repeated_rows_and_set_rows_do_not_speak_of_their_variable(lawn):
    net, frame = bn.fit(LAWN, [("rain", "grass")]), pd.read_csv(LAWN)
    counted = net.check(frame.value_counts().reset_index(), counts="count")
    plain = net.check(frame)
    assert found(counted) == found(plain) and counted.distances == pytest.approx(plain.distances)

    causal = bn.fit(LAWN, lawn.arcs)
    forced = causal.sample(500, do={"grass": "wet"}, seed=0).to_pandas().assign(set="grass")
    assert found(causal.check(forced))[0] == ("level", "grass", None)
    assert causal.check(forced, interventions="set").passed


def test_samples_are_set_beside_the_rows(lawn):
    rows = pd.read_csv(LAWN).assign(season="summer")
    check = lawn.check(rows)
    summer = lawn.query("season")["season"]["summer"]
    assert check.distances["season"] == pytest.approx(1 - summer, abs=0.02)
    assert ">season<" in check.plot(most=1).svg


def test_the_commands_give_what_python_does(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    net = bn.load(ROOT / "examples" / "beans.json")
    net.save("net.json")
    net.sample(400, seed=0).to_pandas().to_csv("rows.csv", index=False)

    def run(line):
        assert main(shlex.split(line)) == 0
        return capsys.readouterr().out

    assert run("check net.json rows.csv --alpha 0.1") == f"{net.check('rows.csv', alpha=0.1)}\n"
    question, options = "net.json nitrogen harvest --data rows.csv", {"data": "rows.csv"}
    effect = net.effect("nitrogen", "harvest", level=0.9, evidence={"soil": "clay"}, **options)
    assert run(f"effect {question} --level 0.9 -e soil=clay") == f"{effect}\n"
    curve = net.effect_curve("nitrogen", "harvest", values=[25, 35], **options)
    assert run(f"curve {question} --values 25,35 -o curve.svg") == f"{curve}\n"
    assert "nitrogen, as set" in (tmp_path / "curve.svg").read_text()
