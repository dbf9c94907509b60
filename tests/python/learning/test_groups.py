"""Rows that belong together, and rows that only look as if they did."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import bnfastcore as bn
from bnfastcore import _core
from bnfastcore.sklearn import BayesianNetworkClassifier

pytestmark = pytest.mark.filterwarnings("ignore::bnfastcore.DataWarning")
QUICK = {"effort": 0.05, "threads": 1}


def visits(people=300, each=7, coins=6, seed=0):
    random = np.random.default_rng(seed)
    person = random.permutation(np.repeat(np.arange(people), each))
    traits = random.integers(2, size=(people, coins))[person]
    return pd.DataFrame(traits).add_prefix("coin").assign(person_id=1000 + person)


def autoregressions(rows, columns, memory, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows + 100, columns))
    for step in range(1, len(values)):
        values[step] += memory * values[step - 1]
    return pd.DataFrame(values[100:]).add_prefix("x")


@pytest.mark.parametrize("numbers", [False, True])
def test_what_is_constant_within_a_group_counts_once(numbers):
    random = np.random.default_rng(0)
    once = pd.DataFrame(random.integers(3, size=(80, 3)), columns=list("abc"))
    if numbers:
        once[["b", "c"]] += random.normal(size=(80, 2))
    five_times = once.assign(who=range(80)).loc[np.tile(np.arange(80), 5)]
    graph = {"c": ["a", "b"], "b": ["a"]}
    for options in ({}, {"score": "aic", "arc_cost": 2}):
        grouped = bn.score(five_times, graph, groups="who", **options)
        assert grouped == pytest.approx(5 * bn.score(once, graph, **options))


def test_equivalent_graphs_score_alike_and_the_search_finds_the_best():
    random = np.random.default_rng(1)
    who = np.repeat(np.arange(60), 6)
    a = random.normal(size=60)[who] + random.normal(size=360)
    b = a + random.normal(size=360)
    table = {"a": a, "b": b, "c": random.normal(size=60)[who] + 0.2 * b, "who": who}
    data = bn.read_table(table, groups="who")
    assert bn.score(data, [("a", "b"), ("b", "c")]) == pytest.approx(
        bn.score(data, [("c", "b"), ("b", "a")])
    )
    graphs = [
        list(itertools.compress(itertools.combinations(order, 2), kept))
        for order in itertools.permutations("abc")
        for kept in itertools.product([0, 1], repeat=3)
    ]
    best = max(bn.score(data, graph) for graph in graphs)
    for method in ("exact", "anneal", "asobs-rpgw"):
        assert bn.learn(data, method=method, **QUICK).score == pytest.approx(best)


def test_groups_drop_arcs_of_chance_and_keep_true_ones():
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(60), random.integers(5, 60, size=60))
    values = random.normal(size=(60, 8))[who] + random.normal(size=(len(who), 8))
    table = pd.DataFrame(values).add_prefix("x").assign(dose=random.normal(size=len(who)))
    table["x0"] += 0.2 * table["dose"]
    assert len(bn.learn(table, groups=False, **QUICK).arcs) > 3
    net = bn.learn(table.assign(clinic=who), groups="clinic", **QUICK)
    assert list(map(set, net.arcs)) == [{"dose", "x0"}]


def test_no_curve_is_fitted_to_the_repeats_of_a_few_groups():
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(50), 20)
    table = pd.DataFrame(random.lognormal(size=(50, 6))[who]).add_prefix("x").assign(who=who)
    table["y"] = np.log(table["x0"]) ** 2 + 0.3 * random.normal(size=len(who))
    net = bn.learn(table, groups="who")
    assert list(map(set, net.arcs)) == [{"x0", "y"}]


@pytest.mark.parametrize("options", [{}, {"exclude": ["person_id"]}])
def test_an_identifier_whose_rows_are_alike_is_taken_for_groups(options, tmp_path):
    with pytest.warns(bn.DataWarning, match="same 'person_id'"):
        net = bn.learn(visits(), **options, **QUICK)
    assert not net.arcs
    assert bn.learn(visits(), groups=False, **options, **QUICK).arcs
    net.save(tmp_path / "net.json")
    assert bn.load(tmp_path / "net.json")._net.recipe["groups"] == "person_id"
    assert "1007" not in (tmp_path / "net.json").read_text().replace(".", " ").split()


def test_an_identifier_whose_rows_are_unrelated_changes_nothing():
    table = visits()
    table["person_id"] = np.random.default_rng(1).permutation(table["person_id"])
    assert "groups" not in bn.learn(table, **QUICK)._net.recipe


def test_resamples_take_whole_groups():
    table = visits(people=40, each=3)
    codes = pickle.loads(pickle.dumps(bn.read_table(table, groups="person_id")._codes))
    counts = pd.Series(codes.resample(0).counts()).groupby(table["person_id"])
    assert (counts.nunique() == 1).all()
    assert counts.first().sum() == 40
    assert counts.first().max() > 1
    for options in ({}, {"score": "bic"}):
        strengths = bn.bootstrap(visits(), groups="person_id", replicates=20, **options, **QUICK)
        assert max(strengths.table()["strength"].to_pylist(), default=0) < 0.5


def test_folds_keep_a_group_whole():
    table = visits(people=60, coins=10)
    settings = {"target": "coin0", "score": "aic", "folds": 4, **QUICK}
    leaking = bn.cross_validate(table, groups=False, **settings)
    honest = bn.cross_validate(table, **settings)
    assert honest.accuracy < 0.65 < 0.8 < leaking.accuracy
    people = table.drop_duplicates("person_id")
    assert honest.standard_error > bn.cross_validate(people, **settings).standard_error / 2


def test_the_interval_of_an_effect_is_that_of_the_groups():
    random = np.random.default_rng(0)
    dose = random.integers(2, size=200)
    once = pd.DataFrame({"dose": dose, "pain": random.normal(size=200) - dose, "who": range(200)})
    nine_times = once.loc[once.index.repeat(9)]
    net = bn.learn(nine_times, groups="who", tiers=[["dose"], ["pain"]])
    error = net.effect("dose", "pain", data=nine_times).standard_error
    assert error == pytest.approx(np.sqrt(once.groupby("dose")["pain"].sem().pow(2).sum()), rel=0.1)


def test_an_estimator_takes_groups():
    table = visits(people=100)
    features, who = table.iloc[:, 1:-1], table["person_id"]
    model = BayesianNetworkClassifier(goal="structure", **QUICK)
    assert model.fit(features, table["coin0"]).network_.arcs
    assert not model.fit(features, table["coin0"], groups=who).network_.arcs
    assert len(model.predict(features)) == len(table)


def test_groups_outlive_dropped_rows_and_em():
    table = visits().astype({"coin0": float})
    table.loc[::9, "coin0"] = np.nan
    for missing in ("drop", "em", "state"):
        assert not bn.learn(table, groups="person_id", missing=missing, **QUICK).arcs


DEPENDENT = {
    "two series": lambda: autoregressions(200, 2, 0.9),
    "mild memory": lambda: autoregressions(1000, 10, 0.7),
    "random walks": lambda: autoregressions(150, 3, 1),
    "with a time": lambda: autoregressions(500, 4, 0.9).assign(t=np.arange(500) / 2),
    "with years and quarters": lambda: autoregressions(200, 4, 1).assign(
        year=np.arange(200) // 4, quarter=np.arange(200) % 4
    ),
    "with weekdays": lambda: autoregressions(500, 4, 0.9).assign(day=np.arange(500) % 7),
    "states that stay": lambda: autoregressions(1000, 5, 0.98) > 0,
    "visits without an identifier": lambda: visits().sort_values("person_id").iloc[:, :4],
    "with gaps": lambda: autoregressions(600, 4, 0.9).mask(autoregressions(600, 4, 0, 1) > 1.7),
}


@pytest.mark.parametrize("kind", DEPENDENT)
def test_rows_that_plainly_depend_on_each_other_are_refused(kind):
    for call in (bn.learn, bn.bootstrap, bn.cross_validate):
        with pytest.raises(bn.Error, match=r"learn_dynamic.*groups="):
            call(DEPENDENT[kind]())


def test_the_refusal_can_be_overruled():
    table = DEPENDENT["two series"]()
    for options in ({"groups": False}, {"score": "bic"}):
        assert bn.learn(table, **options, **QUICK).variables == ("x0", "x1")


def independent_tables(rows, random):
    x = random.normal(size=rows)
    noise = random.choice([0.001, 0.03, 0.3]) * random.normal(size=(4, rows))
    curves = pd.DataFrame({"x": x, "a": x + noise[0], "b": np.sin(2 * x) + noise[1]})
    curves["c"] = curves["a"] ** 2 + noise[2]
    yield "sorted", curves.sort_values("x")
    yield "sorted by a hidden column", curves.sort_values("x").drop(columns="x")
    yield "stacked, each sorted", pd.concat([curves[k::3].sort_values("x") for k in range(3)])
    kinds = curves.assign(kind=random.integers(12, size=rows), sex=random.integers(2, size=rows))
    yield "sorted by three columns", kinds.sort_values(["kind", "sex", "x"])
    bits = pd.DataFrame(random.random((rows, 10)) < random.random((rows, 1))).add_prefix("bit")
    yield "sorted by all columns", bits.sort_values(list(bits)[::-1])
    yield "tiled", pd.concat([bits[:30].sort_values(list(bits))] * (rows // 30))
    place = np.arange(rows)
    shifts = 50 * random.normal(size=(5, 4))[place * 5 // rows]
    yield "stacked", pd.DataFrame(shifts + noise.T)
    factors = pd.DataFrame(
        {"p": place % 2, "q": place // 3 % 4, "r": place // 5 % 3, "s": place % 11}
    )
    yield (
        "regular",
        factors.assign(y=factors["q"] * factors["r"] + noise[0], z=factors["s"] + noise[1]),
    )
    dose = random.integers(4, size=rows)[place // 6]
    yield "blocks", pd.DataFrame({"dose": dose, "y": dose**2 + noise[0], "z": noise[1] - dose})
    cells = random.permutation(np.arange(rows // 5) % 4).repeat(5)
    design = pd.DataFrame({"heat": cells % 2, "light": cells // 2})
    yield "factorial in random order", design.assign(y=cells + noise[0], z=(cells == 1) + noise[1])
    yield "a few blocks", pd.DataFrame(random.integers(3, size=(12, 4))[place * 12 // rows])
    age = np.sort(random.integers(18, 80, size=rows))
    yield (
        "sorted by age",
        pd.DataFrame({"age": age, "u": age**2 / 9 + noise[0], "v": np.sin(age / 9) + noise[1]}),
    )
    level = np.sort(random.integers(rows // 6, size=rows))
    effects = random.normal(size=(rows, 3))[level] + noise[:3].T
    yield "sorted by many ties", pd.DataFrame(effects).assign(level=level / 2)


@pytest.mark.parametrize("rows", [60, 100, 300, 2000])
def test_independent_rows_are_never_refused(rows):
    for seed in range(3):
        for kind, table in independent_tables(rows, np.random.default_rng([rows, seed])):
            assert not _core.serial_dependence(bn.read_table(table)._codes), (kind, seed)


def test_a_real_table_in_batches_is_not_refused_however_it_is_sorted():
    penguins = pd.read_csv("examples/penguins.csv")
    for name in penguins:
        table = penguins.sort_values(name, kind="stable")
        assert not _core.serial_dependence(bn.read_table(table)._codes), name


def test_a_root_has_no_parents(tmp_path):
    roots = ["grass", "shoes"]
    pairs = [
        (cause, root) for cause in bn.read_table("examples/lawn.csv").variables for root in roots
    ]
    for method in ("exact", "anneal", "asobs-rpgw"):
        net = bn.learn("examples/lawn.csv", roots=roots, method=method, **QUICK)
        slow = bn.learn("examples/lawn.csv", forbidden=pairs, method="exact")
        assert net.score == pytest.approx(slow.score)
    net.save(tmp_path / "net.json")
    assert set(bn.load(tmp_path / "net.json").cpdag().arcs) >= {
        arc for arc in net.arcs if arc[0] in roots
    }
    with pytest.raises(bn.Error, match="roots"):
        bn.learn("examples/lawn.csv", roots=roots, required=[("rain", "grass")])
