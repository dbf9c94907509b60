import csv
import io
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore._cli import main
from oracles import LAWN, PENGUINS, random_table


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, lawn):
    monkeypatch.chdir(tmp_path)
    for example in (LAWN, PENGUINS):
        shutil.copy(example, tmp_path)
    lawn.save("lawn.json")

    def run(line, status=0):
        try:
            returned = main(shlex.split(line))
        except SystemExit as stop:
            returned = stop.code
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return run


def test_learn_prints_the_same_result_every_time_and_writes_files(run, lawn):
    printed = run("learn lawn.csv -o net.bif -o net.svg --treewidth 2")
    assert "  grass <- rain, sprinkler\n" in printed.out
    assert "width 2" in printed.out
    assert "exact ran for" in printed.err
    assert run("learn lawn.csv --treewidth 2").out == printed.out
    assert bn.load("net.bif").arcs == lawn.arcs


def test_flags_reach_the_library(run):
    run(
        "learn penguins.csv -o net.json --exclude year,island --edges body_mass_g=4000,5000 --bins "
        "5 --bins "
        "flipper_length_mm=2 "
        "--states sex=male,female,other --missing state --required sex species --tier sex --tier "
        "species,body_mass_g "
        "--score bdeu --equivalent-sample-size 5 --method asobs-rpgw --method-option coin=0.2 "
        "--memory-limit 50M --seed 4"
    )
    net = bn.load("net.json")
    assert net.states["body_mass_g"] == ("<= 4000", "(4000, 5000]", "> 5000", None)
    assert net.states["sex"] == ("male", "female", "other", None)
    assert (len(net.variables), len(net.states["flipper_length_mm"])) == (6, 3)
    assert len(net.states["bill_depth_mm"]) == 6
    assert ("sex", "species") in net.arcs
    assert (net.report.method, "BDeu" in repr(net)) == ("asobs-rpgw", True)


def test_parent_sets_score_convert_and_compare(run, lawn):
    run("parent-sets lawn.csv --exhaustive -o sets.jkl")
    run("learn sets.jkl -o arcs.csv")
    assert float(run("score lawn.csv arcs.csv").out) == pytest.approx(lawn.score)
    run("fit lawn.csv arcs.csv --prior 0 -o fitted.json")
    assert bn.load("fitted.json").query("season")["season"]["spring"] == pytest.approx(
        (pd.read_csv(LAWN)["season"] == "spring").mean()
    )
    run("convert lawn.json lawn.xdsl")
    assert "shd_cpdag\t0\n" in run("compare arcs.csv lawn.xdsl").out


def test_query(run, lawn):
    wanted = lawn.query("rain", {"grass": "wet"})["rain"]["yes"]
    assert f"rain\tyes\t{wanted:.6g}\n" in run("query lawn.json rain -e grass=wet").out
    assert len(run("query lawn.json rain season --joint").out.splitlines()) == 8
    assert "rain\tyes\n" in run("query lawn.json --most-probable -e umbrellas=yes").out


def test_sample_predict_and_impute(run, lawn):
    run("sample lawn.json -n 50 --seed 3 -o rows.parquet")
    assert pd.read_parquet("rows.parquet").equals(lawn.sample(50, seed=3).to_pandas())
    printed = pd.read_csv(
        io.StringIO(run("predict lawn.json lawn.csv --target rain --probabilities").out)
    )
    assert list(printed) == ["rain", "P(rain=no)", "P(rain=yes)"]
    assert printed["rain"].tolist() == lawn.predict(LAWN, "rain").to_pylist()
    run("learn penguins.csv -o penguins.json")
    run("predict penguins.json penguins.csv --impute -o filled.csv")
    before, after = pd.read_csv(PENGUINS), pd.read_csv("filled.csv")
    assert after.notna().all().all()
    assert (after == before).sum().sum() == before.count().sum()


def test_a_label_that_is_a_formula_stays_text(run):
    bn.fit({"=name": ["=1+1", "@x", "-5"]}, {}).save("net.json")
    printed = {row[0] for row in csv.reader(io.StringIO(run("sample net.json -n 99").out))}
    assert bn.load("net.json").most_probable({"=name": "'@x"}) == {"=name": "@x"}
    assert printed == {"'=name", "'=1+1", "'@x", "-5"}


def test_bootstrap_and_plot(run, tmp_path):
    printed = run(
        "bootstrap lawn.csv --replicates 9 --output-network mean.json --plot strengths.png"
    )
    assert "rain,grass,1.0," in printed.out
    run("plot mean.json -o bars.svg --around rain -e grass=wet")
    run("plot lawn.json -o trace.svg --trace")
    assert "100.0%" in (tmp_path / "bars.svg").read_text()
    assert "best score" in (tmp_path / "trace.svg").read_text()


def test_the_summary_of_a_large_network_fits_a_screen(run):
    pd.DataFrame(random_table(0, 300)).to_csv("wide.csv", index=False)
    assert len(run("learn wide.csv --effort 0.01").out.splitlines()) == 12


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn absent.csv", "cannot read absent.csv"),
        ("learn absent.csv -o nowhere/net.json", "no folder nowhere"),
        ("learn absent.csv -o net.txt", "written as .json"),
        ("learn lawn.csv -o lawn.csv", "an input of this command"),
        ("learn lawn.csv --treewidth x", "invalid int"),
        ("learn lawn.csv --threads 0", "at least 1"),
        ("learn lawn.csv --skip-rows 1", "--no-header"),
        ("learn penguins.csv --bins year=2007,2008", "N or COLUMN=N"),
        ("learn lawn.csv --tree 2", "unrecognized"),
        ("query lawn.json snow", "no variable 'snow'"),
        ("query lawn.json -e rain", "NAME=VALUE"),
        ("query lawn.csv", "columns parent and child"),
        ("predict lawn.json penguins.csv --target rain", "none of"),
        ("sample lawn.json -n -1", "at least 1"),
        ("", "required"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run, line, message):
    printed = run(line, status=2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_ctrl_c_writes_the_best_network(tmp_path):
    pd.DataFrame(random_table(0, 60)).to_csv(tmp_path / "x.csv", index=False)
    line = "-m bnfastcore learn x.csv -o net.json --time-limit 100 --progress"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        shown = b""
        while b"best score" not in shown and process.poll() is None:
            shown += process.stderr.read(1)
        process.send_signal(signal.SIGINT)
        process.communicate()
    net = bn.load(tmp_path / "net.json")
    assert (process.returncode, net.report.stop_reason) == (130, "interrupted")
    assert net.arcs


def test_names_may_follow_the_evidence(run):
    expected = run("query lawn.json rain sky -e shoes=muddy").out
    assert run("query lawn.json -e shoes=muddy rain sky").out == expected
    assert run("query lawn.json rain -e shoes=muddy sky").out == expected
    assert "unrecognized" in run("query lawn.json rain --nothing", status=2).err


def test_control_characters_reach_a_file_but_no_terminal(run, monkeypatch):
    bn.learn({"a\x9b": ["x\x1b[31m", "y\a"] * 30, "b": [0, 1] * 30}).save("odd.json")
    assert "x\x1b[31m" in run("sample odd.json").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("sample odd.json -n 50").out
    assert "x\\x1b[31m" in shown
    shown += run("query \x1b.json", status=2).err + run("query odd.json --\x1b", status=2).err
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize(("line", "unbuffered"), [("sample lawn.json", "1"), ("--help", "")])
def test_a_short_write_is_an_error(run, line, unbuffered, tmp_path):
    with (tmp_path / "out").open("wb") as output:
        done = subprocess.run(
            [sys.executable, "-B", "-m", "bnfastcore", *line.split()],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            check=False,
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"cannot write the output" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "learn lawn.csv -o same.json -o ./same.json",
        "bootstrap lawn.csv -o same.csv --output-network same.csv",
        "bootstrap lawn.csv --plot same.svg --plot-network same.svg",
    ],
)
def test_two_outputs_never_share_a_path(command, run, capsys):
    assert main(command.split()) == 2
    assert "each output needs a file of its own" in capsys.readouterr().err
