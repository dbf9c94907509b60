"""Tables as people have them: each gives the result of the clean one, or names its fault."""

import csv
import gzip
import io
import lzma
from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import bnfastcore as bn
from bnfastcore._schema import as_number, numerals
from bnfastcore._tables.cells import interpret
from bnfastcore._tables.writing import to_csv
from oracles import cells

CLEAN = "colour,size,dose\n" + "red,1,0.5\nblue,2,1.5\nred,3,0.5\ngreen,1,1.5\n" * 5
CELLS = {
    "colour": ["red", "blue", "red", "green"] * 5,
    "size": [1, 2, 3, 1] * 5,
    "dose": [0.5, 1.5] * 10,
}


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "padding": CLEAN.replace(",", " ,  "),
    "quotes": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a separator at the end": CLEAN.replace("\n", ",\n"),
    "rows of separators": CLEAN.replace("\ngreen", "\n,,\ngreen") + ",,\n",
    "utf-16 with its mark": CLEAN.replace(",", "\t").encode("utf-16"),
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "as R writes it": '"' + CLEAN.replace(",", '" "').replace("\n", '"\n"')[:-1],
    "no last line end": CLEAN[:-1],
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "one number in three ways": CLEAN.replace("red,1,", "red,1.0,").replace("green,1", "green, 1"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form, write):
    assert repr(cells(write(SAME[form]))) == repr(CELLS)


def test_every_kind_of_source_reads_alike(tmp_path, write):
    frame = pd.DataFrame(CELLS)
    frame.set_index(np.arange(20) ** 2).to_parquet(tmp_path / "x.parquet")
    frame.to_feather(tmp_path / "x.feather")
    frame.to_excel(tmp_path / "x.xlsx", index=False, startrow=2, startcol=1)
    files = [tmp_path / f"x.{it}" for it in ("parquet", "feather", "xlsx")]
    packed = write(gzip.compress(CLEAN.encode()), "x.CSV.GZ")
    for source in (
        CELLS,
        frame,
        pl.DataFrame(CELLS),
        pa.table(CELLS),
        frame.to_records(index=False),
        packed,
        io.StringIO(CLEAN),
        io.BytesIO(CLEAN.encode()),
        *files,
    ):
        assert repr(cells(source)) == repr(CELLS)
    assert cells(frame.to_numpy()) == dict(enumerate(CELLS.values()))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b\n2,3\n0,2\n# c\n1,0\n1,1\n", "ab"),
        ("2\na b\n2 3\n3\n0 2\n1 0\n1 1\n", "ab"),
        ("a b\n2 3\n0 2\n1\t0\n1  1 \n", "ab"),
        ("2\n2 3\n3\n0 2\n1 0\n1 1\n", (0, 1)),
    ],
)
def test_the_dat_files_of_blip_and_gobnilp(text, names, write):
    assert cells(write(text, "x.dat")) == dict(zip(names, ([0, 1, 1], [2, 0, 1]), strict=True))


def test_a_workbooks_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "x.xlsx") as book:
        pd.DataFrame({"a": ["x", "y"]}).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame(CELLS).to_excel(book, sheet_name="data", index=False)
    assert cells(tmp_path / "x.xlsx", sheet="data") == cells(tmp_path / "x.xlsx", sheet=1) == CELLS
    with pytest.warns(bn.DataWarning, match="sheet= chooses"):
        assert cells(tmp_path / "x.xlsx") == CELLS


def test_a_workbooks_numbers_are_not_parsed_as_text(tmp_path):
    sheet = {
        "dose": [1.234, 2.5, None, 2.5],
        "mixed": [1.234, "2,5", 3, None],
        "count": [1, 2, None, 10**15 + 1],
        "flag": [True, False, True, None],
        "code": ["007", "a,1.0,b", 7, "007"],
    }
    pd.DataFrame(sheet, dtype=object).to_excel(tmp_path / "x.xlsx", index=False, startrow=1)
    expected = sheet | {"mixed": [1.234, 2.5, 3, None], "code": ["007", "a,1.0,b", "7", "007"]}
    for decimal in (None, ","):
        with (
            pytest.warns(bn.DataWarning, match="commas in 'mixed'")
            if not decimal
            else nullcontext()
        ):
            assert cells(tmp_path / "x.xlsx", decimal=decimal) == expected


@given(st.text("0019.,+-e '\u2212", min_size=1, max_size=7), st.sampled_from(".,"))
@example("1.234,5", ",")
@example("-inf", ".")
@example("007", ".")
def test_a_column_and_a_single_value_agree_on_what_a_number_is(text, decimal):
    number = interpret(pa.array([text]), (), decimal, {}).numbers[0]
    alone = None if numerals.is_code(text.strip()) else as_number(text, decimal)
    assert alone == (None if np.isnan(number) else number)


@given(
    st.lists(st.text('ab,;"\n é=', min_size=1).map("x{}x".format), min_size=6, max_size=6),
    st.sampled_from(",;\t"),
)
@example(["x;x"] * 3 + ["x,\n,x"] * 3, ";")
def test_whatever_a_csv_writer_quotes_comes_back(tmp_path_factory, values, sep):
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows(
        [("p", "q"), *zip(values[:3], values[3:], strict=True)] + [values[::3]] * 9
    )
    path = tmp_path_factory.mktemp("quoted") / "x.csv"
    path.write_bytes(text.getvalue().encode())
    try:
        found = cells(path, ignore_case=False)
    except bn.Error as error:  # each line of a cell may happen to be a whole row
        assert "stray quote" in str(error)
        assert any(sep in it and "\n" in it for it in values)
    else:
        assert found == {"p": values[:3] + values[:1] * 9, "q": values[3:] + values[3:4] * 9}


def test_none_and_null_are_states_and_na_is_missing(write):
    path = write("a,b\nNone,NA\nnull,?\nno,N/A\n,NaN\nno,x\n")
    with pytest.warns(bn.DataWarning, match="as missing in 'b'") as notices:
        assert cells(path) == {"a": ["None", "null", "no", None, "no"], "b": [None] * 4 + ["x"]}
    assert len(notices) == 1
    assert cells(path, missing_values=[])["b"] == ["NA", "?", "N/A", "NaN", "x"]


def test_codes_for_no_answer_differ_by_column(write):
    with pytest.warns(bn.DataWarning, match="as missing"):
        found = cells(write("a,b\n-99,98\n98,-99\n1,1\n"), missing_values={"a": [-99], "b": 98})
    assert found == {"a": [None, 98, 1], "b": [None, -99, 1]}


def test_strings_mixed_with_nan_none_and_numbers():
    frame = pd.DataFrame(
        {"a": ["x", np.nan, None, "y", pd.NA], "b": ["x", 1, None, 1, 2.5]}, dtype=object
    )
    assert cells(frame) == {"a": ["x", None, None, "y", None], "b": ["x", "1", None, "1", "2.5"]}


def test_a_code_keeps_its_leading_zeros(write):
    assert cells(write("code\n007\n7\n010\n"))["code"] == ["007", "7", "010"]


@pytest.mark.filterwarnings("ignore:the network has no arcs")
def test_labels_keep_their_types_and_declared_categories_stay(tmp_path):
    sizes = pd.Categorical(["S", "L", "S"] * 9, ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"n": [1, 2, 3] * 9, "flag": [True, False, True] * 9, "size": sizes})
    bn.learn(frame).save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    assert net.sample(9).to_pandas().dtypes.equals(frame.dtypes)
    assert [net.predict(frame, name).dtype for name in frame] == list(frame.dtypes)
    for row in net.cpt("size").values():
        assert list(row) == ["S", "M", "L"]
        assert sum(row.values()) == pytest.approx(1)


@pytest.mark.parametrize("names", [(0, 1, 2), ("a b", "é", "天気"), ("<", '"', "'")])
def test_any_names_work_everywhere(names, tmp_path):
    frame = pd.DataFrame(dict(zip(names, CELLS.values(), strict=True)))
    bn.learn(frame, required=[names[:2]], tiers=[names[:1], names[1:]]).save(tmp_path / "net.json")
    net = bn.load(tmp_path / "net.json")
    assert names[:2] in net.arcs
    assert net.query(names[1], {names[0]: "blue"})[names[1]][2] > 0.5
    assert list(net.impute(frame)) == list(names)
    assert net.plot(around=names[0]).svg


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,a\n1,x,3\n", "two columns are named 'a'"),
        (CLEAN + "red,1\n", "line 22: 2 fields"),
        (CLEAN * 1 + "red,1,0.5\n" * 500 + "red,1,0.5,x\n", "line 522: 4 fields"),
        (CLEAN.partition("\n")[2], "line 1 looks like data.*header=False"),
        ("My survey\n" + "a,b\n" + "x,y\n" * 9, "skip_rows="),
        (CLEAN.replace("red", "r\xe9d").encode("cp1252"), "encoding="),
        ((CLEAN + "red,1,0.5\n" * 9000 + "r\xe9d,1,0.5\n").encode("cp1252"), "encoding="),
        (CLEAN.encode("utf-16-le"), "encoding="),
        (CLEAN.replace("dose\n", "dose\nWhich?,How big?,How much?\n"), "skip_after_header="),
        (CLEAN.replace("dose\n", "dose\n,(cm),(mg)\n"), "line 2.*skip_after_header="),
        ("".join(f"p{it},Ann{it},{30 + it % 20}\n" for it in range(30)), "header=False"),
        ('a,b\nx,"u\ny,v\nx,v"\nx,v\n', "line 2: a stray quote"),
        ('a,b\nx,v\n"x,u\ny",v\nx,v\n', "line 3: a stray quote"),
        ('{"a": 1, "b": 2}\n' * 5, "holds JSON"),
        (b"PK\3\4" + bytes(40), "zip archive"),
        (lzma.compress(CLEAN.encode()), "compressed by xz"),
        (gzip.compress(CLEAN.encode()), "name it .gz"),
        (CLEAN.replace("blue", "blue\0", 1), "line 3 has a NUL byte"),
        (CLEAN + "red,1,0.5\n" * 500 + "red\0,1,0.5\n", "line 522 has a NUL byte"),
        ("200\nrain soil crop\n1.0\n.60 1.0\n.30 .50 1.0\n", "covariance matrix"),
        (",a,b,c\na,1,0.5,0.2\nb,0.5,1,0.3\nc,0.2,0.3,1\n", "covariance matrix"),
        ("a;b\nx;950\ny;1.250\n", "'b' has '1.250'.*decimal="),
        ("a,b\nx,950\ny,1.250\n", "'b' has '1.250'.*decimal="),
        ('a,b\nx,"y\nx,y\nx,y\n', "line 2: a quote is left open"),
        ("a;b\nx;1,234\ny;2,345\n", "decimal="),
        ("a b\nx y\nz y\nx w\n", "sep=' '"),
        ('a,b\nx,"u\ny,v\ny,"v\nx,v\ny,u\n', "line 2: a quote is left open"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
    ],
    ids=lambda it: str(it)[:24],
)
def test_a_fault_or_an_ambiguity_names_its_cause(content, message, write):
    with pytest.raises(bn.Error, match=message):
        bn.read_table(write(content))


def test_the_options_that_those_messages_name(write):
    head, _, body = CLEAN.partition("\n")
    assert cells(write(body), header=False) == dict(enumerate(CELLS.values()))
    assert cells(write("Title,x\nmore\n" + CLEAN), skip_rows=2) == CELLS
    assert cells(write(f"{head}\nWhich?,How big?,How much?\n{body}"), skip_after_header=1) == CELLS
    assert cells(write(CLEAN.encode("utf-16-le")), encoding="utf-16-le") == CELLS
    assert cells(write(CLEAN.replace(",", " ")), sep=" ") == CELLS
    assert cells(write("a;b\nx;1,234\ny;2,345\n"), decimal=",")["b"] == [1.234, 2.345]
    assert cells(write("a\nYes\nyes\nyes\nno\n"), ignore_case=True)["a"] == ["yes"] * 3 + ["no"]


HEAD, _, BODY = CLEAN.partition("\n")
QUALTRICS = "Which?,How big?,How much?\n" + ",".join(['"{""ImportId"":""QID1""}"'] * 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Results of 2024\n" + CLEAN, "below the title 'Results of 2024'"),
        (f"{HEAD}\n{QUALTRICS}\n{BODY}", "rows that Qualtrics writes"),
        (pd.DataFrame(CELLS).to_csv(), "left out 'Unnamed: 0'"),
        (CLEAN.replace("\ngreen", f"\n{HEAD}\ngreen", 1), "1 repetition of the header"),
        (
            CLEAN.replace("\n", ",\n").replace(",\n", ",notes\n", 1),
            "'notes', in which there are no",
        ),
        (CLEAN + "Total,35,20\n", "row 21, the totals 'Total'"),
        (CLEAN + "Total,,\n", "row 21, the totals 'Total'"),
        (CLEAN + ",35,20\n", "row 21, which is the sum"),
        (CLEAN + "Mean,1.75,1\n", "row 21, the totals 'Mean'"),
        (f"{HEAD}\nTOTAL,35,20\n{BODY}", "row 1, the totals"),
        (CLEAN + "Source: the till,,\n", "the note 'Source: the till'"),
        (CLEAN + "\n* Doses are in grams\n", "the note '. Doses are in grams'"),
        (CLEAN.replace("red", "Red", 1), "'Red', 'red'"),
    ],
    ids=lambda it: it[-24:],
)
def test_what_is_no_data_is_left_out_with_a_notice(text, message, write):
    with pytest.warns(bn.DataWarning, match=message):
        assert repr(cells(write(text))) == repr(CELLS)


@pytest.mark.filterwarnings("ignore:left out row")
def test_subtotals_go_with_the_total_in_a_file_and_in_a_frame(write):
    block = "".join(BODY.splitlines(keepends=True)[:4]) + "Subtotal,7,4\n"
    path = write(f"{HEAD}\n{block * 5}Grand total,35,20\nSource: the till,,\n")
    assert cells(path) == cells(pd.read_csv(path)) == CELLS
    flags = {"size": np.arange(27) == 5}
    found = bn.read_table(pd.read_csv(path), interventions=flags)._codes.interventions()
    assert found[1].tolist() == [4]


@pytest.mark.parametrize("last", ["average,2,0.5", "New York,,", "total loss,,"])
def test_a_last_row_that_is_data_stays(last, write):
    options = {"skip_footer": 0} if "total" in last else {}
    assert bn.read_table(write(CLEAN.replace("red", "dark red") + last), **options).rows == 21
    assert bn.read_table(write(CLEAN + last), skip_footer=1).rows == 20


def test_the_decimal_mark_of_one_column_settles_anothers(write):
    assert cells(write("a;b\n0,5;950\n1,5;1.250\n")) == {"a": [0.5, 1.5], "b": [950, 1250]}
    assert cells(write("a,b\nx,1.125\ny,2.250\n"))["b"] == [1.125, 2.25]
    with pytest.warns(bn.DataWarning, match="commas in 'b' as decimal marks"):
        assert cells(write('a,b\nx,"1,2"\ny,2\n'))["b"] == [1.2, 2]


def test_a_workbook_is_read_as_it_shows(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [("season", "rain"), ("summer", 1), (None, 2), (None, 1), ("winter", 2)]:
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    hidden = book.create_sheet("lists", 0)
    hidden.append(["option"])
    hidden.sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "x.xlsx")
    assert cells(tmp_path / "x.xlsx") == {
        "season": ["summer"] * 3 + ["winter"],
        "rain": [1, 2, 1, 2],
    }


def test_threads_limit_the_reading(write, monkeypatch):
    import pyarrow.csv

    asked, read_csv = [], pyarrow.csv.read_csv

    def recorded(stream, options, *rest):
        asked.append(options.use_threads)
        return read_csv(stream, options, *rest)

    monkeypatch.setattr("pyarrow.csv.read_csv", recorded)
    monkeypatch.setattr("bnfastcore._tables.table.ThreadPoolExecutor", None)
    assert bn.learn(write(CLEAN + BODY * 3000), threads=1).arcs
    assert asked == [False]


@pytest.mark.filterwarnings("ignore:the network has no arcs")
@pytest.mark.parametrize("table", [{"a": ["x"], "b": ["y"]}, {"a": ["x", "y"]}, {"a": ["x"]}])
@pytest.mark.parametrize("options", [{}, {"treewidth": 2}, {"method": "asobs-rpgw"}])
def test_one_row_or_one_column_gives_a_network(table, options):
    assert bn.learn(table, **options).sample(2).column_names == list(table)


@pytest.mark.parametrize(
    "source",
    [
        None,
        3,
        [[1, 2]],
        np.zeros(3),
        np.zeros((0, 3)),
        {},
        {"a": [1], "b": [1, 2]},
        pa.table({"a": [[1]]}),
    ],
)
def test_what_is_no_table(source):
    with pytest.raises(bn.Error):
        bn.read_table(source)


def test_reading_like_a_network_or_a_dataset():
    data = bn.read_table(CELLS)
    assert bn.read_table(CELLS, like=data, exclude="size").missing == {"size": 20}
    with pytest.warns(bn.DataWarning, match="no column for 'size', 'dose'"):
        assert bn.read_table({"colour": ["red"]}, like=data).states == data.states
    with pytest.raises(bn.Error, match="already read"):
        bn.read_table(data, columns=["size"])


def test_choosing_columns_states_and_counts():
    assert bn.read_table(CELLS, columns=["dose", "size"]).variables == ("dose", "size")
    assert bn.read_table(CELLS, exclude="size").variables == ("colour", "dose")
    assert bn.read_table(CELLS, states={"size": [3, 2, 1, 0]}).states["size"] == (3, 2, 1, 0)
    for options, message in [
        ({"states": {"size": [1, 2]}}, "'size' has the value 3"),
        ({"counts": "dose"}, "fractional weights"),
        ({"exclude": ["color"]}, "did you mean 'colour'"),
        ({"bins": {"colour": 3}}, "'colour' is a measurement"),
        ({"bins": {"dose": [[1], [1, 2]]}}, "must be a number"),
        ({"sep": ";"}, "does not apply"),
    ]:
        with pytest.raises(bn.Error, match=message):
            bn.read_table(CELLS, **options)


@pytest.mark.parametrize("shape", [(1, 70_000), (3 * 10**9, 1), (10**9, 100)])
def test_a_table_past_the_limits_is_refused_before_it_is_touched(shape):
    with pytest.raises(MemoryError, match="the limit is"):
        bn.read_table(np.broadcast_to(np.int8(0), shape))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "   ").replace("\n", " \n  "),
        CLEAN.replace(",", " \t").replace("red", '"red"'),
        CLEAN.replace(",", " ") + "red 1 0.5\n" * 200 + "red   1 0.5\n",
    ],
    ids=["aligned", "tabs", "further down"],
)
def test_a_run_of_spaces_is_one_separator(text, write):
    assert {name: it[:20] for name, it in cells(write(text), sep=" ").items()} == CELLS


def test_two_spaces_may_hold_an_empty_cell(write):
    found = cells(write('a b c\nx  u\n"y  z" 1 \n'), sep=" ")
    assert found == {"a": ["x", "y  z"], "b": [None, 1], "c": ["u", None]}


@pytest.mark.parametrize("rows_above", [0, 200])
def test_padding_before_a_quote(rows_above, write):
    text = "size, town\n" + "big, Ely\n" * rows_above + 'big, "Leeds, UK" \nsmall, "a ""b"""\n'
    assert cells(write(text))["town"][-2:] == ["Leeds, UK", 'a "b"']


def test_the_row_names_of_r_are_left_out(write):
    path = write('"soil" "crop"\n"1" "a b" "x"\n"2" "c" "y"\n"5" "c" "x"\n')
    with pytest.warns(bn.DataWarning, match="row name"):
        assert cells(path) == {"soil": ["a b", "c", "c"], "crop": ["x", "y", "x"]}


def test_arff(write):
    head = (
        "% it's a comment\n@RELATION garden\n@attribute 'the light' {sun, 'half, \\'shade', none}\n"
        "@attribute height real\n@attribute note string\n@data\n"
    )
    path = write(head + "sun,1.5,'5% up'\n% more\n'half, \\'shade', ?, x % why\n", "x.arff")
    assert bn.read_table(path).states["the light"] == ("sun", "half, 'shade", "none")
    assert cells(path) == {
        "the light": ["sun", "half, 'shade"],
        "height": [1.5, None],
        "note": ["5% up", "x"],
    }
    for rows, message in (("{0 sun}\n", "sparse"), ("moon,1,x\n", "'the light' is not.*'moon'")):
        with pytest.raises(bn.Error, match=message):
            bn.read_table(write(head + rows, "x.arff"))


def test_a_dat_file_may_be_a_plain_table(write):
    assert cells(write(CLEAN, "x.dat")) == CELLS
    path = write("a\tb\n2\t2\n1\t2\n2\t1\n", "x.dat")
    assert cells(path, sep="\t") == {"a": [2, 1, 2], "b": [2, 2, 1]}
    with pytest.raises(bn.Error, match="line 2 may be the numbers of states, or a row"):
        bn.read_table(path)
    assert cells(path, header=True) == {"a": [2, 1, 2], "b": [2, 2, 1]}
    assert cells(path, skip_after_header=1) == {"a": [1, 2], "b": [2, 1]}
    assert cells(write("a,b\n2,2\n0,1\n1,0\n", "x.dat"), sep=",") == {"a": [0, 1], "b": [1, 0]}


def test_what_spans_the_parsers_blocks(write):
    path = write(b"aaaaa,b\r\n" + b'x,"one\r\ntwo"\r\n' * 40_000)
    assert bn.read_table(path).states["b"] == ("one\r\ntwo",)
    for rows_above, long in ((0, "x," * 100_000), (200, "x," * 700_000)):
        path = write("a,b\n" + "x,y\n" * rows_above + f'x,"{long}"\nx,y\n')
        assert cells(path)["b"][-2] == long
    path = write(b"a,b\n" + b"xx,uu\nww,yy\n" * 60_000)
    assert bn.read_table(path, skip_rows=100_001, header=False).rows == 20_000


def test_compressed_text_past_a_limit_is_refused_unparsed(write, monkeypatch):
    monkeypatch.setattr("pyarrow.csv.read_csv", None)
    with pytest.raises(MemoryError, match="a line over the limit"):
        bn.read_table(write(gzip.compress(b"," * 2**20) * 100, "x.csv.gz"))
    monkeypatch.setattr("bnfastcore._core.MAX_ROWS", 10)
    with pytest.raises(MemoryError, match="limit of 10 rows"):
        bn.read_table(write(gzip.compress(CLEAN.encode()), "x.csv.gz"))


def test_our_own_guarded_csv_reads_back(write):
    table = {"=test": ["+ve", "-ve", "'+ve", "'tis"], "b": ["x", "y"] * 2}
    assert cells(write(to_csv(pa.table(table)))) == table


def test_a_name_may_be_one_of_its_columns_values(write):
    path = write("smoker,cancer\n" + "smoker,yes\nnon-smoker,no\n" * 10)
    net = bn.learn(path)
    assert net.predict(write("smoker\nsmoker\nnon-smoker\n"), "cancer").to_pylist() == ["yes", "no"]
