"""What saving may replace, and files whose name misleads."""

import gzip
import io
import itertools

import pandas as pd
import pytest
from test_formats import NAMED, ROWS, saved, tables

import bnfastcore as bn
from oracles import FIXTURES, LAWN, network_of

pytestmark = pytest.mark.filterwarnings("ignore:UAI has no names", "ignore:.* does not allow")

READABLE = ["json", "csv", "uai", *NAMED]
OUTPUTS = [*READABLE, "dot", "graphml", "svg", "png", "pdf", "html", "jkl", "csv.gz"]
FRAME = pd.DataFrame({"a": ["x", "y", "x"], "b": [1.5, 2.5, 3.5]})


def written(method, **options):
    getattr(FRAME, method)(content := io.BytesIO(), **options)
    return content.getvalue()


TABLES = {
    "csv": FRAME.to_csv(index=False),
    "brackets": "[a],b\nx,y\n",
    "one column": "a\nx\ny\n",
    "utf-16": FRAME.to_csv().encode("utf-16"),
    "gzip": gzip.compress(FRAME.to_csv().encode()),
    "dat": "2\n2 2\n2\n0 1\n1 0\n",
    "arff": "@relation r\n@attribute a {x,y}\n@data\nx\ny\n",
    "records": FRAME.to_json(orient="records"),
    "columns": FRAME.to_json(),
    "lines": FRAME.to_json(orient="records", lines=True),
    "html": FRAME.to_html(),
    "xml": FRAME.to_xml(parser="etree"),
    "parquet": written("to_parquet"),
    "xlsx": written("to_excel"),
    "stata": written("to_stata"),
    "heights": "parent,child\n70.5,61.7\n68.5,63.2\n",
    "payments": "from,to,amount\nann,bob,5\n",
    "trips": "from,to\nrome,oslo\noslo,rome\n",
}


@pytest.fixture(scope="module")
def save(lawn):
    sets = bn.parent_sets(LAWN)

    def save(path):
        if path.suffix in (".svg", ".png", ".pdf", ".html"):
            lawn.plot(path)
        else:
            (sets if path.suffix == ".jkl" else lawn).save(path)

    return save


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_is_never_replaced_whatever_its_name(kind, save, write):
    for extension in OUTPUTS:
        before = (path := write(TABLES[kind], f"x.{extension}")).read_bytes()
        with pytest.raises(bn.Error, match="a table of data"):
            save(path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("extension", OUTPUTS)
def test_an_earlier_output_is_replaced(extension, save, lawn, write):
    save(path := write("old\n", f"x.{extension}"))
    lawn.save(write(path.read_bytes(), "y.json"))
    assert bn.load(path.with_name("y.json")).arcs == lawn.arcs


def test_a_chart_and_a_plain_list_of_arcs_are_replaced(lawn, write):
    lawn.report.plot(chart := write("", "x.html"))
    lawn.plot(chart)
    lawn.save(arcs := write('"","from","to"\n"1","a","b"\n', "x.csv"))
    assert bn.load(arcs).arcs == lawn.arcs


@pytest.mark.parametrize(
    ("extension", "old", "new"),
    [
        ("xdsl", "</nodes>", "</nodes><extensions><node><name>Air</name></node></extensions>"),
        ("bif", "  type", "  property position = (73, 165);\n  type"),
        ("bif", "network", "// From the survey\nnetwork"),
        ("net", "{ states", '{ label = "Air pressure"; states'),
        ("xmlbif", "</VARIABLE>", "<PROPERTY>position = (73.5, 0)</PROPERTY></VARIABLE>"),
        ("uai", "BAYES", "BAYES # survey"),
    ],
)
def test_what_another_program_added_is_kept_or_the_save_is_refused(
    extension, old, new, lawn, write
):
    text = (FIXTURES / f"asymmetric.{extension}").read_text().replace(old, new)
    net = bn.load(path := write(text, f"x.{extension}"))
    net.save(path)
    refitted = bn.fit(bn.read_table(net.sample(50), like=net), net)
    with pytest.raises(bn.Error, match="that would be lost"):
        refitted.save(path)
    assert path.read_text() == text
    if extension != "uai":  # whose variables are always the same
        lawn.save(path)
        assert set(bn.load(path).arcs) == set(lawn.arcs)


@pytest.mark.parametrize("extension", [*NAMED, "uai"])
def test_a_file_of_ours_takes_a_changed_network(extension, tmp_path):
    variables = [(f"my node {n}", ["<5", "12.5", "雨"], [], [0.1, 0.2, 0.7]) for n in range(12)]
    child = ("first", ["1", "2"], ["my node 7"], [0.1, 0.9] * 3)
    saved(network_of(tmp_path, [child, *variables]), tmp_path, extension)
    path = saved(network_of(tmp_path, variables[:2]), tmp_path, extension)
    assert len(bn.load(path).variables) == 2


def test_a_network_is_read_as_what_it_is_whatever_its_extension(tmp_path, write):
    net = bn.load(FIXTURES / "asymmetric.bif")
    for content, name in itertools.product(READABLE, repeat=2):
        again = bn.load(write(saved(net, tmp_path, content).read_bytes(), f"x.{name}"))
        assert len(again.arcs) == 2
        assert content == "csv" or tables(again)[2] == ROWS
    assert bn.load(write(saved(net, tmp_path, "bif.gz").read_bytes(), "x.bif")).arcs == net.arcs
    with pytest.raises(bn.Error, match=r"that of a \.graphml file"):
        bn.load(write(saved(net, tmp_path, "graphml").read_bytes(), "x.xml"))


@pytest.mark.parametrize(
    "text",
    [
        '"","from","to"\n"1","age ","b"\n',
        '"";"from";"to"\n"1";"age ";"b"\n',
        '"from","to"\n"1","age ","b"\n',
        ',source,target\n0,"age ",b\n',
        'parent , child\n"age ", b \n',
        "parent,child,gain\nage ,b,\n",
    ],
)
def test_a_list_of_arcs_keeps_its_names_and_passes_over_row_names(text, write):
    assert bn.load(write(text, "x.csv")).arcs == [("age ", "b")]


def test_names_with_spaces_come_back_from_arcs_and_long_ones_from_dot(tmp_path):
    import pygraphviz

    names = ["age", "age ", " age", " ", 'é"\\' * 9000]
    net = network_of(tmp_path, [(name, ["x"], names[:n], [1]) for n, name in enumerate(names)])
    assert bn.load(saved(net, tmp_path, "csv")).parents == net.parents
    assert len(pygraphviz.AGraph(str(saved(net, tmp_path, "dot"))).edges()) == len(net.arcs)
