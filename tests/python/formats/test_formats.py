import csv
import datetime
import itertools
import pickle
import random
import re
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

import bnfastcore as bn
import oracles
from oracles import FIXTURES, entries, network_of, random_network

NAMED = ["bif", "xmlbif", "net", "xdsl"]
ROWS = [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [0.4, 0.6], [0.00001, 0.99999], [1.0, 0.0]]
AWKWARD = [
    "<5",
    ">5",
    "1.5",
    "table",
    "very low",
    "very_low",
    "(1,999, 20]",
    'a"b',
    "it's",
    "a&amp;b",
    "<b>",
    "back\\slash\\",
    "\\N",
    "two\nlines",
    "=1+1",
    "é",
    "天気",
    "雨",
    "// x",
    "%x",
    "node",
    "Node",
    "$x$",
    "a;b}",
]

pytestmark = pytest.mark.filterwarnings("ignore:UAI has no names", "ignore:.* does not allow")


@pytest.fixture
def asymmetric(tmp_path):
    return network_of(
        tmp_path,
        [
            ("A", ["a0", "a1"], [], [0.25, 0.75]),
            ("B", ["b0", "b1", "b2"], [], [0.2, 0.3, 0.5]),
            ("C", ["c0", "c1"], ["A", "B"], [it for row in ROWS for it in row]),
        ],
    )


@pytest.fixture
def awkward(tmp_path):
    size = len(AWKWARD)
    chain = [(b, [a, b], [a], [0.3, 0.7, 0.6, 0.4]) for a, b in itertools.pairwise(AWKWARD)]
    return network_of(
        tmp_path,
        [(AWKWARD[0], ["x", "y"], [], [0.5, 0.5]), *chain, ("all", AWKWARD, [], [1 / size] * size)],
    )


def tables(net):
    return [[list(row.values()) for row in net.cpt(name).values()] for name in net.variables]


def saved(net, folder, extension):
    net.save(folder / f"net.{extension}")
    return folder / f"net.{extension}"


def pgmpy_entries(model):
    return {
        (cpd.variable, labels[0], frozenset(zip(cpd.variables[1:], labels[1:], strict=True))): value
        for cpd in model.get_cpds()
        for labels, value in zip(
            itertools.product(*map(cpd.state_names.get, cpd.variables)),
            cpd.values.ravel(),
            strict=True,
        )
    }


def pyagrum_entries(model):
    found = {}
    for name in model.names():
        for cell in model.cpt(name).loopIn():
            labels = cell.todict(withLabels=True)
            found[name, labels.pop(name), frozenset(labels.items())] = model.cpt(name).get(cell)
    return found


def pgmpy_io(extension):
    from pgmpy import readwrite

    name = {"bif": "BIF", "xmlbif": "XMLBIF", "net": "NET", "xdsl": "XDSL"}[extension]
    return getattr(readwrite, f"{name}Reader"), getattr(readwrite, f"{name}Writer")


@pytest.mark.parametrize("extension", [*NAMED, "uai"])
def test_a_file_written_out_by_hand_is_what_we_read_and_write(extension, asymmetric, tmp_path):
    by_hand = FIXTURES / f"asymmetric.{extension}"
    assert tables(bn.load(by_hand))[2] == ROWS
    ours = saved(asymmetric, tmp_path, extension).read_text()
    ours = re.sub(r"(?s)<PROPERTY>.*?</PROPERTY>|<extensions>.*</extensions>", "", ours)
    assert ours.split() == by_hand.read_text().split()


@pytest.mark.parametrize("extension", ["json", "json.gz", "BIF.GZ", *NAMED, "uai"])
@pytest.mark.parametrize("seed", range(4))
def test_every_digit_comes_back(extension, seed, tmp_path):
    net = random_network(tmp_path, seed, zeros=True)
    again = bn.load(saved(net, tmp_path, extension))
    assert tables(again) == tables(net) if extension == "uai" else entries(again) == entries(net)


@pytest.mark.parametrize("name", oracles.classic_networks())
def test_every_network_in_pgmpys_wheel_loads(name):
    net = bn.load(oracles.classic_networks()[name])
    assert oracles.is_acyclic(net.parents)
    assert (net.log_likelihood(bn.read_table(net.sample(5), like=net)) > -1e4).all()


@pytest.mark.parametrize("extension", NAMED)
def test_pgmpy_and_we_read_each_others_files(extension, tmp_path):
    net, (reader, writer) = bn.load(oracles.classic_networks()["insurance"]), pgmpy_io(extension)
    model = reader(str(saved(net, tmp_path, extension))).get_model()
    assert pgmpy_entries(model) == pytest.approx(entries(net), abs=1e-12)
    writer(net.to_pgmpy()).write(str(tmp_path / f"theirs.{extension}"))
    assert entries(bn.load(tmp_path / f"theirs.{extension}")) == pytest.approx(
        entries(net), abs=1e-3
    )


@pytest.mark.parametrize("extension", ["bif", "bifxml", "net"])
def test_pyagrum_and_we_read_each_others_files(extension, tmp_path):
    import pyagrum

    net = bn.load(oracles.classic_networks()["insurance"])
    model = pyagrum.loadBN(str(saved(net, tmp_path, extension)))
    assert pyagrum_entries(model) == pytest.approx(entries(net), abs=1e-6)
    pyagrum.saveBN(net.to_pyagrum(), str(tmp_path / f"theirs.{extension}"))
    assert entries(bn.load(tmp_path / f"theirs.{extension}")) == pytest.approx(
        entries(net), abs=1e-5
    )


def test_other_libraries_get_the_same_cpts(asymmetric):
    assert pgmpy_entries(asymmetric.to_pgmpy()) == entries(asymmetric)
    assert pyagrum_entries(asymmetric.to_pyagrum()) == entries(asymmetric)
    assert list(asymmetric.to_networkx().edges) == asymmetric.arcs


@pytest.mark.parametrize("extension", NAMED)
def test_awkward_labels_become_legal_and_distinct_and_come_back(extension, awkward, tmp_path):
    import pyagrum

    with pytest.warns(bn.DataWarning, match="other programs will see"):
        path = saved(awkward, tmp_path, "bifxml" if extension == "xmlbif" else extension)
    assert entries(bn.load(path)) == entries(awkward)
    wanted = pytest.approx(sorted(entries(awkward).values()), abs=1e-6)
    assert sorted(pgmpy_entries(pgmpy_io(extension)[0](str(path)).get_model()).values()) == wanted
    assert sorted(pyagrum_entries(pyagrum.loadBN(str(path))).values()) == wanted


def test_awkward_names_stay_text_in_graph_files(awkward, tmp_path):
    import pygraphviz

    assert list(nx.read_graphml(saved(awkward, tmp_path, "graphml")).edges) == awkward.arcs
    drawn = pygraphviz.AGraph(str(saved(awkward, tmp_path, "dot"))).draw(format="svg", prog="dot")
    texts = {it.text for it in ElementTree.fromstring(drawn).findall(".//{*}text")}
    assert texts == {line for name in awkward.variables for line in name.split("\n")}
    with saved(awkward, tmp_path, "csv").open(newline="", encoding="utf-8") as file:
        assert "'=1+1" in [row[0] for row in csv.reader(file)]
    assert bn.load(tmp_path / "net.csv").parents == awkward.parents


@pytest.mark.parametrize("extension", ["json", "csv", *NAMED, "uai"])
def test_isolated_and_constant_variables_stay(extension, tmp_path):
    net = bn.learn(
        {"a": [0, 1] * 50, "b": [0, 1] * 50, "noise": [0, 0, 1, 1] * 25, "same": ["x"] * 100}
    )
    again = bn.load(saved(net, tmp_path, extension))
    assert (len(again.variables), len(again.arcs)) == (4, 1)
    assert len(nx.read_graphml(saved(net, tmp_path, "graphml"))) == 4
    assert '"same";' in saved(net, tmp_path, "dot").read_text()


def typed_network():
    day = datetime.date(2024, 2, 29)
    frame = pd.DataFrame(
        {
            "flag": [True, False] * 30,
            7: [1, 2, 3] * 20,
            "size": pd.Categorical(
                ["small", "large"] * 30, ["small", "medium", "large"], ordered=True
            ),
            "dose": [0.5, float("inf")] * 30,
            "day": [day, day.replace(day=1)] * 30,
            "moment": pd.to_datetime(["2024-01-01 12:00", "2024-01-02 00:00"] * 30),
            "weight": [it / 7 for it in range(60)],
            "gapped": ["a", None, "-99"] * 20,
        }
    )
    data = bn.read_table(
        frame, bins={"weight": 3}, missing_values={"gapped": [-99]}, ignore_case=True
    )
    return bn.learn(data, treewidth=2, missing="state")


@pytest.mark.filterwarnings("ignore:read '-99' as missing")
def test_json_and_pickle_lose_nothing(tmp_path):
    net = typed_network()
    text = saved(net, tmp_path, "json").read_text()
    for again in (bn.load(tmp_path / "net.json"), pickle.loads(pickle.dumps(net))):
        assert repr(again.states) == repr(net.states)
        assert (again.score, again.report, again.elimination_order) == (
            net.score,
            net.report,
            net.elimination_order,
        )
        assert again.sample(50, seed=0).equals(net.sample(50, seed=0))
        assert saved(again, tmp_path, "json").read_text() == text
    assert net.sample(1).schema.field("size").type.ordered


@pytest.mark.parametrize("name", ["version1.json", "version1.pickle"])
def test_what_the_first_release_saved_opens_whole(name):
    path = FIXTURES / name
    net = bn.load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    assert net.variables == ("flag", 7, "size", "dose", "day", "moment", "weight", "gapped")
    assert net.states["day"] == (datetime.date(2024, 2, 1), datetime.date(2024, 2, 29))
    assert net.states["gapped"] == ("a", None)
    assert net.cpt("size")[next(iter(net.cpt("size")))]["medium"] > 0
    assert net.query("weight", {"weight": 8.0, "size": "SMALL"})["weight"]["> 5.58"] == 1
    assert net.query("gapped", {"gapped": -99})["gapped"][None] == 1
    assert (net.report.optimal, net.width, round(net.score, 1)) == (True, 1, -210.3)
    assert all(gain > 0 for *_, gain in net.to_networkx().edges.data("gain"))


def test_bif_as_other_programs_write_it(write):
    net = bn.load(
        write(
            """\ufeff// a comment\r
            network "old" { property author = x; }
            variable "A" { type discrete[2] { "a0" "a1" }; property position = (1, 2); } /* more */
            variable B { type discrete [ 3 ] { <5, 5 to 9, a/b }; }
            variable C { type discrete [ 2 ] { c0, c1 }; }
            variable D { type discrete [ 2 ] { d0, d1 }; }
            probability ( "C" "A" "B" ) { table .1 .2 .3 .4 1e-5 1  .9 .8 .7 .6 .99999 0; }
            probability ( D | B ) { (a/b) 1, 0; default 0.5, 0.5; (5 to 9) 0, 1; }
            probability ( A ) { table 0.25, 0.75; }
            probability ( B ) { table 0.3333, 0.3333, 0.3333; }""",
            "x.bif",
        )
    )
    assert net.states["B"] == ("<5", "5 to 9", "a/b")
    assert tables(net)[1:] == [[pytest.approx([1 / 3] * 3)], ROWS, [[0.5, 0.5], [0, 1], [1, 0]]]


def test_a_deterministic_xdsl_node(write):
    text = (FIXTURES / "asymmetric.xdsl").read_text()
    node = """<deterministic id="D"><state id="x"/><state id="y"/>
        <parents>B</parents><resultingstates>y x y</resultingstates></deterministic>"""
    net = bn.load(write(text.replace("</nodes>", node + "</nodes>"), "x.xdsl"))
    assert tables(net)[3] == [[0, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        ("bif", "0.2, 0.8", "0.2, 0.3", "line 18: a row of 'C' is no distribution: 0.2, 0.3"),
        ("bif", "0.2, 0.8", "1.2, -0.2", "no distribution"),
        ("bif", "0.2, 0.8", "nan, 0.8", "no distribution"),
        ("bif", "(a0, b1)", "(a0, b7)", "line 20: .*'b7'"),
        ("bif", "(a0, b1)", "(a0, b0)", "line 20: .* twice"),
        ("bif", "  (a0, b1) 0.2, 0.8;\n", "", "5 of its 6 rows"),
        ("bif", "[ 3 ]", "[ 4 ]", "line 7: 'B' announces"),
        ("bif", "( A ) {\n  table", "( A | C ) {\n  default", "cycle"),
        ("net", "C | A B", "C | A Z", "line 7: the variable 'Z' is not declared"),
        ("net", "node B", "continuous node B", "line 3: .*only discrete"),
        ("net", "(1.0 0.0)", "", "line 7: 'C' needs 12 probabilities, not 10"),
        ("uai", "BAYES", "MARKOV", "line 1: .*BAYES"),
        ("uai", "3  0.2", "3  x", "line 10: expected probabilities"),
        ("uai", "2 3 2", "60000 60000 2", "line 7: .*limits are"),
        ("xmlbif", "</GIVEN>\n", "\n", "line 12: mismatched tag"),
        ("xmlbif", "<BIF", '<!DOCTYPE BIF [<!ENTITY a "aaaa">]><BIF', "line 2: entities"),
        ("xmlbif", "<NAME>unnamed", "<a>" * 10**5, "line 4: .*nested"),
        ("xdsl", "<smile", '<!DOCTYPE smile [<!ENTITY a SYSTEM "other.xml">]><smile', "entities"),
        ("xdsl", "</nodes>", '<equation id="e"/></nodes>', "line 9: <equation>"),
    ],
    ids=lambda it: it[:20],
)
def test_a_fault_is_named_with_its_line(extension, old, new, message, write):
    text = (FIXTURES / f"asymmetric.{extension}").read_text()
    assert old in text
    with pytest.raises(bn.Error, match=rf"x\.{extension}.*{message}"):
        bn.load(write(text.replace(old, new), f"x.{extension}"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 10**6, "nested too deeply"),
        ('{\n"format": }', "line 2"),
        ('{"a": ["b"]}', "no saved network"),
        ('{"format": "bnfastcore", "version": 4}', "versions up to 3"),
    ],
    ids=lambda it: it[:20],
)
def test_json_that_is_no_network(text, message, write):
    with pytest.raises(bn.Error, match=message):
        bn.load(write(text, "x.json"))


def mutated(content, rng):
    at = rng.randrange(len(content))
    pieces = [
        b"",
        b"0",
        b"-1",
        b"1e999",
        b"9" * 30,
        b'"',
        b"\xff",
        b"\n",
        b"null",
        b"[]",
        b"(",
        b"}",
        b",",
        b"|",
        b"A",
    ]
    words = re.split(rb"([\w.]+)", content)
    words[rng.randrange(len(words))] = rng.choice(pieces + words[:40])
    return rng.choice(
        [
            content[:at],
            content[:at] + rng.choice(pieces) + content[at + rng.randrange(9) :],
            b"".join(words),
            b"".join(words),
        ]
    )


@pytest.mark.filterwarnings("ignore:.*lacks the edges")
@pytest.mark.parametrize("extension", ["json", "csv", "jkl", *NAMED, "uai"])
def test_a_damaged_file_ends_in_a_network_or_an_error_of_ours(extension, tmp_path, write):
    if extension in ("json", "jkl"):
        content = (FIXTURES / f"version1.{extension}").read_bytes()
    else:
        content = saved(bn.load(FIXTURES / "version1.json"), tmp_path, extension).read_bytes()
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        path = write(mutated(content, rng), f"x.{extension}")
        try:
            loaded = bn.ParentSets.load(path) if extension == "jkl" else bn.load(path)
        except bn.Error:
            refused += 1
        else:
            assert pickle.loads(pickle.dumps(loaded)).variables == loaded.variables
    assert 100 < refused < 1500


def test_paths_that_cannot_work(lawn, tmp_path):
    with pytest.raises(bn.Error, match=r"is written as \.json"):
        lawn.save(tmp_path / "net.txt")
    with pytest.raises(FileNotFoundError, match="no folder"):
        lawn.save(tmp_path / "nowhere" / "net.json")
    with pytest.raises(FileNotFoundError, match=r"absent\.json"):
        bn.load(tmp_path / "absent.json")
    assert not list(tmp_path.iterdir())
