import pickle

import pytest

import bnfastcore as bn
import oracles
from oracles import LAWN, random_table


def test_exhaustive_search_gives_the_pruned_cache():
    columns = random_table(1, 6, rows=500)
    sets = bn.parent_sets(columns, exhaustive=True)
    assert sets.complete
    for child in columns:
        others = [name for name in columns if name != child]
        scores = {it: oracles.family_score(columns, child, it) for it in oracles.subsets(others)}
        useful = {
            parents: score
            for parents, score in scores.items()
            if all(score > scores[subset] for subset in oracles.subsets(parents)[:-1])
        }
        assert {parents: score for score, parents in sets.of(child)} == pytest.approx(useful)


def test_a_file_keeps_names_and_scores_but_cannot_claim_an_optimum(tmp_path, lawn):
    sets = bn.parent_sets(LAWN, exhaustive=True)
    sets.save(tmp_path / "lawn.jkl")
    loaded = bn.ParentSets.load(tmp_path / "lawn.jkl")
    assert [loaded.of(name) for name in loaded.variables] == [sets.of(it) for it in lawn.variables]
    assert bn.learn(pickle.loads(pickle.dumps(sets))).report.optimal
    net = bn.learn(tmp_path / "lawn.jkl")
    assert (net.score, net.report.optimal) == (pytest.approx(lawn.score), False)
    with pytest.raises(bn.Error, match=r"bn\.fit"):
        net.query("rain")
    assert bn.fit(LAWN, net).score == pytest.approx(lawn.score)


@pytest.mark.parametrize("version", [1, 2])
def test_every_version_of_jkl_opens(version):
    sets = bn.ParentSets.load(oracles.FIXTURES / f"version{version}.jkl")
    assert sets.variables == ("rain", 7)
    assert sets.of(7) == [(-4.25, ("rain",)), (-6.5, ())]


@pytest.mark.parametrize("names", [["a b", "# names: [", 7], [0, 1, 2], [2, 0, 1], ["only"]])
def test_a_jkl_file_suits_a_reader_that_knows_no_comments(names, tmp_path, write):
    sets = bn.parent_sets({name: [0, 1] * 20 for name in names})
    sets.save(path := tmp_path / "x.jkl")
    # As pygobnilp reads: blocks up to the end of the file, of whose first line two fields count.
    lines = map(str.split, path.read_text().splitlines())
    assert next(lines) == [str(len(names))]
    blocks = {head[0]: [next(lines) for _ in range(int(head[1]))] for head in lines}
    assert {
        names[int(child)]: [(float(it[0]), tuple(names[int(p)] for p in it[2:])) for it in block]
        for child, block in blocks.items()
    } == {name: sets.of(name) for name in names}
    crlf = write(path.read_bytes().replace(b"\n", b"\r\n"), "crlf.jkl")
    assert bn.ParentSets.load(path).variables == bn.ParentSets.load(crlf).variables == tuple(names)


@pytest.mark.parametrize(
    "options",
    [{"method": it} for it in ("anneal", "exact", "asobs-rpgw", "asobs-random")]
    + [{"method": it, "treewidth": 2} for it in ("auto", "k-greedy", "k-astar", "k-max", "a-kg")],
)
def test_every_method_searches_parent_sets_without_the_data(options):
    columns = random_table(2, 12, rows=1000)
    net = bn.learn(
        bn.parent_sets(columns, score="bdeu"), forbidden=[("v0", "v1")], effort=0.3, **options
    )
    assert net.arcs
    assert ("v0", "v1") not in net.arcs
    assert net.score == pytest.approx(oracles.graph_score(columns, net.parents, "bdeu"))


def test_gobnilp_names_comments_and_crlf(write):
    path = write("# scores\r\n2\r\nb 2\r\n-1.5 1 a\r\n-3 0\r\n\r\na 1\r\n-2e0 0 \r\n", "x.jkl")
    net = bn.learn(path)
    assert (net.arcs, net.score) == ([("a", "b")], -3.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends before the number of variables"),
        ("2\n0 1\n-1 0\n", "line 3: the file ends"),
        ("1\n0 1\nx 0\n", "line 3: expected a score"),
        ("1\n0 1\n-1 1 5\n", "line 3: '5' is one variable more"),
        ("99999999999\n", "over the limit"),
        ("1\n0 99999999999\n-1 0\n", "the file ends"),
        ("2\n0 1\n-1 1 1\n1 1\n-1 0\n", "lack the empty set"),
        ('1\n0 1\n-1 0\n# names: ["a", "b"]\n', "line 4"),
        ('1\n0 1\n-1 0\n0 1 # names: ["a"]\n-2 0\n', "line 4: .* must repeat"),
    ],
)
def test_a_faulty_file_is_explained(write, text, message):
    with pytest.raises(bn.Error, match=message):
        bn.learn(write(text, "x.jkl"))


def test_options_about_data_do_not_apply_to_sets():
    sets = bn.parent_sets(LAWN)
    for options in ({"score": "aic"}, {"missing": "drop"}):
        with pytest.raises(bn.Error, match="parent sets"):
            bn.learn(sets, **options)


def test_sets_bring_their_required_arcs_along():
    assert ("shoes", "sky") in bn.learn(bn.parent_sets(LAWN, required=[("shoes", "sky")])).arcs


def test_a_first_pass_that_is_cut_is_reported():
    with pytest.warns(bn.DataWarning, match="before every pair"):
        assert not bn.parent_sets(LAWN, time_limit=1e-9).complete
