"""Network files as other programs write and edit them, and ours in those programs."""

import re
import tracemalloc

import pytest
from test_formats import NAMED, ROWS, pgmpy_entries, pgmpy_io, pyagrum_entries, saved, tables

import bnfastcore as bn
from oracles import FIXTURES, entries, network_of

pytestmark = pytest.mark.filterwarnings("ignore:.* of the names and labels")


@pytest.fixture
def edited(write):
    """Load the file that was written out by hand, after replacing parts of it."""

    def edited(extension, *changes):
        content = (FIXTURES / f"asymmetric.{extension}").read_text()
        for old, new in changes:
            assert old in content
            content = content.replace(old, new)
        return bn.load(write(content.encode(errors="surrogateescape"), f"x.{extension}"))

    return edited


@pytest.mark.parametrize("extension", NAMED)
def test_the_labels_that_the_first_release_noted_come_back(extension):
    net = bn.load(FIXTURES / f"version1.{extension}")
    assert net.states == {
        "defaulted loan": ("<5", ">5", "天気", "雨"),
        "experience": ("very low", "very_low"),
        "Experience": ("1", "two\nlines"),
        "defaulted_loan": ("table",),
    }
    assert net.query("experience", {"defaulted loan": "雨"})["experience"]["very low"] == 0.4


@pytest.mark.parametrize("extension", NAMED)
def test_a_stale_note_restores_only_what_is_still_there(extension, tmp_path, write):
    net = network_of(tmp_path, [("tide  mark", ["at  ebb", "at  flood"], [], [0.1, 0.9])])
    text = saved(net, tmp_path, extension).read_text()

    def states_after(changes):
        new = re.sub(r"(?<=[_ ])(ebb|flood|mark)", lambda it: changes.get(it[0], it[0]), text)
        return bn.load(write(new, f"x.{extension}")).states

    assert states_after({"ebb": "flood", "flood": "ebb"}) == {
        "tide  mark": ("at  flood", "at  ebb")
    }
    gap = " " if extension == "xmlbif" else "_"
    assert states_after({"ebb": "rest"}) == {"tide  mark": (f"at{gap}rest", "at  flood")}
    assert states_after({"mark": "mark_2"}) == {f"tide{gap}mark_2": ("at  ebb", "at  flood")}


def test_a_copied_node_does_not_take_the_name_in_its_note(tmp_path, write):
    text = saved(network_of(tmp_path, [("a b", ["<", ">"], [], [0.5, 0.5])]), tmp_path, "xdsl")
    node = re.search(r"(?s)<cpt.*</cpt>", text.read_text())[0]
    twice = text.read_text().replace(node, node + node.replace('"a_b"', '"a_b_2"'))
    assert bn.load(write(twice, "x.xdsl")).states == {"a b": ("<", ">"), "a_b_2": ("<", ">")}


CHILD_FASTEST = "0.1 0.9  0.2 0.8  0.3 0.7  0.4 0.6  0.00001 0.99999  1.0 0.0"
CHILD_SLOWEST = "0.1 0.2 0.3 0.4 0.00001 1.0  0.9 0.8 0.7 0.6 0.99999 0.0"
OLD_XMLBIF = [("DEFINITION", "PROBABILITY"), ("OUTCOME", "VALUE"), (CHILD_FASTEST, CHILD_SLOWEST)]
BIF_HEAD = "network unnamed {\n}\n"
BIF_OF_A = "probability ( A ) {\n  table 0.25, 0.75;\n}\n"


@pytest.mark.parametrize(
    ("extension", "changes"),
    [
        ("xmlbif", [*OLD_XMLBIF, ('"0.3"', '"0.2"')]),
        ("xmlbif", [*OLD_XMLBIF, (' VERSION="0.3"', ""), ("xml version", "XML VERSION")]),
        ("xmlbif", [(' VERSION="0.3"', ""), ("nature", "chance")]),
        ("xmlbif", [("<?xml", "\ufeff\n  <?xml")]),
        ("xdsl", [("<?xml", " <?xml"), ("</nodes>", '</nodes><dynamic numslices="9"/>')]),
        ("bif", [("  type", "property see = http://a.org/{b}/*c;\ntype")]),
        ("bif", [("  type", 'property a = 5"; property "b;c"; property d = "e;\n";type')]),
        ("bif", [("  (a0, b1)", "property a = //;(a0, b1)"), ("unnamed {", "{ property a = };")]),
        ("bif", [(BIF_HEAD, "Drawn by a variable hand \udcb0\nlayout x { { } }\n"), ("\n}", "};")]),
        ("bif", [(BIF_HEAD, f"Before: /*\n{BIF_OF_A}*/ and // {{\n")]),
        ("bif", [(BIF_OF_A, ""), (BIF_HEAD, BIF_HEAD + BIF_OF_A)]),
        ("bif", [(") 0", ") /* f(x); */ 0"), ("(a1, ", "( a1 | ")]),
        ("bif", [("b0, b1, b2", "b0 b1, b2"), ("C | A, B", "C A B"), ("\n", "// \r")]),
        ("net", [("net { }", "class c { inputs = (); size = (8 4);"), (";\n}", ";}} % c")]),
        ("net", [("{ states", '{ label = "\udcb0C"; % \udcff\n states')]),
        ("net", [("(0.25 0.75)", "(1 3)"), ("(0.1 0.9)", "(12.5 112.5)")]),
        ("net", [("{ data", '{ model_data = (if (A == "a0", 1, 2)); experience = (3); data')]),
        ("uai", [("BAYES", "BAYES # \udcb0"), ("1 0\n", "1 0 # A\n")]),
    ],
)
def test_another_spelling_gives_the_same_network(extension, changes, edited):
    net = edited(extension, *changes)
    assert tables(net) == [[[0.25, 0.75]], [[0.2, 0.3, 0.5]], ROWS]
    assert net.states == edited(extension).states


@pytest.mark.parametrize(
    "labels",
    [
        ("[0_2]", "deep(ish)", "a (b) c"),
        ("(0_5]", "[5_9)", "(9_Inf)"),
        ("(0,5]", "(5, 9]", "[9,20)"),
        ("[0;1.5[", "[1.5;3[", "[3;4]"),
        ("a|b", "x[1]", "1)"),
    ],
)
def test_bif_labels_keep_their_brackets(labels, edited):
    net = edited("bif", *zip(("b0", "b1", "b2"), labels, strict=True), ("A", "f(x[0])"))
    assert (net.states["B"], net.parents["C"], tables(net)[2]) == (labels, ("f(x[0])", "B"), ROWS)


@pytest.mark.parametrize(
    ("attributes", "states"),
    [
        ('("" "" ""); subtype = number; state_values = (2 4.5 8)', ("2", "4.5", "8")),
        ('("" "" ""); subtype = interval; state_values = (0 1 5 9)', ("0 - 1", "1 - 5", "5 - 9")),
        ('("" "x" "")', ("0", "x", "2")),
        ("([0;1[ [1;2[ [2;3] )", ("[0;1[", "[1;2[", "[2;3]")),
    ],
)
def test_net_states_without_quoted_labels(attributes, states, edited):
    assert edited("net", ('( "b0" "b1" "b2" )', attributes)).states["B"] == states


def test_a_net_potential_without_data_is_uniform(edited):
    net = edited("net", ("data = (0.25 0.75);", ""), ('"a0" "a1" )', '"" ""); subtype = boolean'))
    assert net.cpt("A") == {(): {"false": 0.5, "true": 0.5}}


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        ("net", "data = (0.25 0.75)", "model_data = (Distribution (1, 3))", "expressions"),
        ("net", "data = (0.25 0.75)", 'model_data = ("a1")', "expressions"),
        ("net", "data = (0.25", "Data = (0.25", "'Data' but no 'data'"),
        ("net", "data = (0.25", 'label = "" data = (0.25', "line 5: expected ';'"),
        ("net", "(0.25 0.75)", "(0.25 0.25)", "no distribution"),
        ("net", "(0.25 0.75)", "(0 0)", "no distribution"),
        ("net", "(0.25 0.75)", "(3 -1)", "no distribution"),
        ("net", "net { }", "class a { } class b {", "only one class"),
        ("net", "net { }", "class a { instance i : b () { }", "not 'instance'"),
        ("net", '"b1"', '"\udcb0"', "line 3: .* of 'B' is not UTF-8"),
        ("bif", "network", "\udcff\udcfen\0", "not UTF-8"),
        ("bif", "probability ( A )", "probabilty ( A )", "'A' has no CPT"),
        ("uai", "3 0 1 2", "3 2 0 1", "line 7: .* must end with its child"),
        ("xmlbif", "<FOR>A</FOR>", "<FOR>A</FOR><ENTRY/>", "XMLBIF 0.2"),
        ("xmlbif", "<NAME>A</NAME>", "<NAME>A</NAME><TYPE>decision</TYPE>", "chance variable"),
        ("xmlbif", "</NETWORK>", "</NETWORK><NETWORK/>", "a second"),
        ("xdsl", "</nodes>", '</nodes><dynamic><cpt id="A" order="1"/></dynamic>', "temporal arcs"),
    ],
)
def test_what_would_be_misread_is_refused(extension, old, new, message, edited):
    with pytest.raises(bn.Error, match=message):
        edited(extension, (old, new))


def test_an_xmlbif_version_that_contradicts_the_tags_is_settled_by_the_sums_or_refused(edited):
    old_tags = ("DEFINITION", "PROBABILITY")
    assert tables(edited("xmlbif", old_tags))[2] == ROWS
    assert tables(edited("xmlbif", old_tags, (CHILD_FASTEST, CHILD_SLOWEST)))[2] == ROWS
    either_way = "0.1 0.9 0.2 0.8 0.3 0.7 0.9 0.1 0.8 0.2 0.7 0.3"
    with pytest.raises(bn.Error, match=r"'C' can be read in two orders: XMLBIF 0\.2 and 0\.3"):
        edited("xmlbif", old_tags, (CHILD_FASTEST, either_way))


@pytest.mark.parametrize("extension", ["xdsl", "uai"])
def test_pyagrums_permuted_files_are_refused(extension, tmp_path):
    import pyagrum

    path = tmp_path / f"x.{extension}"
    pyagrum.saveBN(pyagrum.fastBN("a->c<-b"), str(path))
    with pytest.raises(bn.Error, match=r"pyAgrum .* would be permuted"):
        bn.load(path)
    pyagrum.saveBN(pyagrum.fastBN("a->c->b"), str(path))
    assert len(bn.load(path).arcs) == 2  # single parents have only one order


@pytest.mark.parametrize("extension", ["bif", "net"])
def test_names_that_hold_keywords_open_in_pgmpy_and_pyagrum(extension, tmp_path):
    import pyagrum

    names = ["defaulted", "default_ed", "vegetable1", "tableE", "experience", "my_node", "states"]
    net = network_of(
        tmp_path,
        [("root", names, [], [1 / 7] * 7)]
        + [(name, ["2", "1"], ["root"], [0.1, 0.9] * 6 + [0.7, 0.3]) for name in names],
    )
    path = saved(net, tmp_path, extension)
    assert entries(bn.load(path)) == entries(net)
    theirs = pgmpy_entries(pgmpy_io(extension)[0](str(path)).get_model())
    assert sorted(theirs.values()) == sorted(entries(net).values())
    assert pyagrum_entries(pyagrum.loadBN(str(path))) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.filterwarnings("ignore:UAI has no names")
@pytest.mark.parametrize("extension", ["bif", "net", "uai"])
def test_a_constant_variable_is_reported_where_pyagrum_refuses_it(extension, tmp_path):
    import pyagrum

    net = network_of(tmp_path, [("site", ["north"], [], [1])])
    with pytest.warns(bn.DataWarning, match="pyAgrum .* 'site'"):
        saved(net, tmp_path, extension)
    assert pyagrum.loadBN(str(saved(net, tmp_path, "bifxml"))).size() == 1


def too_many_wide_cpts(variable, cpt):
    """A short file in which each of five CPTs has the most entries that one may have."""
    parents = " ".join(f"v{it}" for it in range(25))
    variables = "".join(variable % it for it in range(30))
    return variables + "".join(cpt % (it, parents) for it in range(25, 30))


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        (
            "bif",
            too_many_wide_cpts(
                "variable v%d { type discrete [2] {a, b}; }",
                "probability (v%d | %s) { default 0.5 0.5; }",
            ),
        ),
        ("net", too_many_wide_cpts('node v%d { states = ("a" "b"); }', "potential (v%d | %s) {}")),
        ("bif", "variable a { type discrete [1] {x}; } probability (a) { table" + " 1.0" * 10**6),
        ("net", 'node a { states = ("x"); } potential (a) { data = (' + " 1.0" * 10**6),
        ("uai", "BAYES 1 1 1 1 0 1" + " 1.0" * 10**6),
        ("xml", "<BIF><NETWORK>" + "<VARIABLE/>" * 10**5),
        ("xdsl", "<smile><nodes>" + "<cpt/>" * 10**5),
        ("csv", "parent,child\n" + "," * 2**22),
        ("csv", "parent,child\n" + "ab,cd\n" * 10**6),
    ],
    ids=lambda it: it[:20],
)
def test_a_refusal_costs_little_more_memory_than_the_file(extension, text, write):
    path = write(text, f"x.{extension}")
    tracemalloc.start()
    try:
        with pytest.raises(bn.Error):
            bn.load(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * len(text) + 20e6  # a file is read in blocks of 16 MiB


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        ("json", "[" + "[]," * 2**20),
        ("xml", "<BIF><NETWORK><VARIABLE>" + "<a/>" * 2**18),
        ("xml", "<!DOCTYPE BIF [" + '<!ATTLIST a b CDATA "">' * 300),
        ("xml", "<!--" + " " * 2**23),
    ],
    ids=lambda it: it[:20],
)
def test_more_parts_than_any_network_has_are_refused(extension, text, write):
    with pytest.raises(MemoryError, match=r"over|more|too many|long"):
        bn.load(write(text, f"x.{extension}"))
