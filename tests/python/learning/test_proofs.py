"""Upper bounds, and branch and cut. PROOF_SEEDS=500 runs more of the random problems."""

import os
import pickle
import sys

import numpy as np
import pytest

import bnfastcore as bn
from bnfastcore import _cli, _core
from bnfastcore._learning import highs
from oracles import graph_score, is_acyclic, random_table

SEEDS = range(int(os.environ.get("PROOF_SEEDS", "8")))

pytestmark = pytest.mark.filterwarnings("ignore:the network has no arcs")
needs_solver = pytest.mark.skipif(not highs.installed(), reason="needs the extra 'exact'")


SCORES = [
    ("discrete", {"score": "bic"}),
    ("discrete", {"score": "aic", "arc_cost": 1}),
    ("discrete", {"score": "bdeu"}),
    ("discrete", {"score": "qnml"}),
    ("discrete", {"score": "adaptive"}),
    ("gaussian", {"score": "bic"}),
    ("gaussian", {"score": "bge"}),
    ("mixed", {"score": "bic"}),
]


def as_kind(kind, columns, rng):
    """Noise makes all the columns continuous, every other one, or none."""
    continuous = {"discrete": [], "mixed": list(columns)[::2], "gaussian": list(columns)}[kind]
    noisy = {name: columns[name] + rng.normal(0, 0.3, len(columns[name])) for name in continuous}
    options = {"numeric": "gaussian", "continuous": continuous} if continuous else {}
    return bn.read_table(columns | noisy, **options)


def sets_of_a_table(seed):
    """With constraints, and with ties from equivalent graphs and from a repeated column."""
    rng = np.random.default_rng(seed)
    kind, options = SCORES[seed % len(SCORES)]
    columns = random_table(seed, 19, rows=600, parents=3, states=(2,))
    if rng.random() < 0.5:
        columns["twin"] = columns["v1"]
    names = rng.permutation(list(columns)).tolist()
    options = options | {"max_parents": 2}
    if rng.random() < 0.4:
        required = sorted(names[:2], key=lambda it: list(columns).index(it) % 2 == 0)
        options |= {"required": [required], "forbidden": [names[2:4]]}
    if rng.random() < 0.3:
        options["tiers"] = [names[:2], names[-2:]]
    sets = bn.parent_sets(as_kind(kind, columns, rng), exhaustive=True, threads=1, **options)
    return sets._sets, sets._required


def random_sets(seed):
    """Positive scores that no table would give, and so harder; whole numbers for odd seeds."""
    rng = np.random.default_rng(seed)
    count = 18
    lines = [str(count)]
    for child in range(count):
        others = [it for it in range(count) if it != child]
        sets = {tuple(sorted(rng.choice(others, rng.integers(1, 5), False))) for _ in range(4)}
        lines += [f"{child} {len(sets) + 1}", "100 0"]
        for parents in sorted(sets):
            score = round(100 + len(parents) * rng.uniform(2, 4), 0 if seed % 2 else 6)
            lines.append(" ".join(map(str, (score, len(parents), *parents))))
    made = _core.ParentSets.__new__(_core.ParentSets)
    made.__setstate__(("\n".join(lines), True))
    return made, []


def exact(sets, required, solver=None):
    """With a solver, and too little memory for the dynamic programme over a group of 18."""
    options = _core.Options()
    options.method, options.threads, options.chains = "exact", 1, 1
    options.required = required
    if solver:
        options.use_linear_solver(solver)
        options.memory_limit = 8 * 2**18
    return _core.learn(sets, options, None)


class Counting(highs.Highs):
    solves = probes = 0

    def solve(self, *arguments):
        self.solves += 1
        return super().solve(*arguments)

    def probe(self, *arguments):
        self.probes += 1
        return super().probe(*arguments)


@needs_solver
@pytest.mark.parametrize("make", [sets_of_a_table, random_sets])
def test_branch_and_cut_with_highs_equals_the_dynamic_programme(make):
    solvers = [Counting() for _ in SEEDS]
    for seed, solver in zip(SEEDS, solvers, strict=True):
        problem = make(seed)
        found, optimum = exact(*problem, solver), exact(*problem)
        assert {found.report.stop_reason, optimum.report.stop_reason} <= {"optimal", "finished"}
        assert found.report.optimal == optimum.report.optimal, seed
        assert is_acyclic(dict(enumerate(found.parents)))
        assert found.score == pytest.approx(optimum.score, abs=1e-6, rel=0), seed
    assert sum(solver.solves > 0 for solver in solvers) > len(SEEDS) / 5
    assert make is sets_of_a_table or any(solver.probes for solver in solvers)


@pytest.fixture(scope="module")
def wide():
    """Past the dynamic programme's reach."""
    return random_table(3, 40, rows=1000, parents=3)


@pytest.fixture(scope="module")
def complete(wide):
    return bn.parent_sets(wide, exhaustive=True, max_parents=3)


@pytest.fixture(scope="module")
def hard():
    """Every pair of columns is dependent, so a proof takes very long."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(2000, 3)) @ rng.normal(size=(3, 45))
    table = {f"x{n}": it for n, it in enumerate((factors + rng.normal(size=factors.shape)).T > 0)}
    return bn.parent_sets(table, exhaustive=True, max_parents=2)


@needs_solver
def test_exact_proves_a_wide_table_under_constraints_on_any_number_of_threads(wide):
    names = list(wide)
    options = {"max_parents": 2, "required": [(names[9], names[0])], "forbidden": [names[1:3]]}
    net = bn.learn(wide, method="exact", threads=1, **options)
    assert (net.report.optimal, net.report.gap, net.report.upper_bound) == (True, 0, net.score)
    assert net.report.relative_to == ("max_parents=2", "required", "forbidden")
    assert net.score == pytest.approx(graph_score(wide, net.parents))
    assert (names[9], names[0]) in net.arcs
    assert tuple(names[1:3]) not in net.arcs
    assert net.score >= bn.learn(wide, method="anneal", effort=0.3, **options).score - 1e-6
    assert bn.learn(wide, method="exact", threads=2, **options).arcs == net.arcs


@needs_solver
@pytest.mark.parametrize(("kind", "options"), SCORES[3:])
def test_exact_proves_a_wide_table_under_any_score(kind, options):
    data = as_kind(kind, random_table(1, 28, rows=300), np.random.default_rng(0))
    net = bn.learn(data, method="exact", max_parents=2, threads=1, **options)
    assert (net.report.optimal, net.report.gap) == (True, 0)
    assert (
        net.score
        >= bn.learn(data, method="anneal", max_parents=2, effort=0.3, **options).score - 1e-6
    )


def test_without_the_extra_the_refusal_names_it(wide, monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(MemoryError, match=r"must solve .* 'bnfastcore\[exact\]'"):
        bn.learn(wide, method="exact", max_parents=3)


@needs_solver
def test_parent_sets_that_could_never_be_listed_are_refused():
    with pytest.raises(MemoryError, match="needs a lower max_parents"):
        bn.learn(random_table(0, 120, rows=2000), method="exact")


@needs_solver
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "asobs-rpgw"}, {"treewidth": 2}, {"method": "k-max", "treewidth": 2}],
)
def test_every_method_bounds_complete_sets(complete, options):
    most = options.get("treewidth", 3)
    optimum = bn.learn(complete, method="exact", max_parents=most).score
    net = bn.learn(complete, effort=0.2, **options)
    ceiling = sum(complete._sets.of(it)[0][0] for it in range(len(complete.variables)))
    assert optimum - 1e-6 <= net.report.upper_bound < optimum + 0.2 * (ceiling - optimum)
    assert net.report.gap == net.report.upper_bound - net.score
    assert "the given parent sets" in net.report.relative_to


def test_no_bound_is_claimed_without_complete_sets(wide, complete, tmp_path):
    complete.save(tmp_path / "sets.jkl")  # the format does not say that they are complete
    for net in (bn.learn(wide, effort=0.05), bn.learn(tmp_path / "sets.jkl", effort=0.05)):
        assert (net.report.upper_bound, net.report.gap, net.report.bounds) == (None, None, [])
        assert pickle.loads(pickle.dumps(net)).report.relative_to == ()


def test_a_gap_is_saved_drawn_and_shown(hard, capsys, monkeypatch):
    monkeypatch.setattr("bnfastcore._base.progress._DELAY", 0)
    net = bn.learn(hard, time_limit=0.4, progress=True)
    assert ", gap " in capsys.readouterr().err
    assert f"gap {net.report.gap:,.1f}" in repr(net)
    values = [bound for _, bound in net.report.bounds]
    assert values == sorted(values, reverse=True)
    assert values[0] > values[-1] > net.score
    assert pickle.loads(pickle.dumps(net)).report == net.report
    assert "upper bound" in net.report.plot()._repr_svg_()


@needs_solver
def test_a_proof_that_is_cut_off_returns_its_network_and_its_gap(hard):
    def interrupt(phase, seconds, score):
        if phase == "branch and cut":
            raise KeyboardInterrupt

    with pytest.raises(bn.Interrupted) as stop:
        bn.learn(hard, method="exact", progress=interrupt)
    sets = sum(hard._sets.size(it) for it in range(len(hard.variables)))
    with pytest.warns(bn.DataWarning, match="memory limit"):
        cramped = bn.learn(hard, method="exact", memory_limit=500 * sets)
    for net, reason in [
        (stop.value.network, "interrupted"),
        (cramped, "memory_limit"),
        (bn.learn(hard, method="exact", effort=2), "effort"),
        (bn.learn(hard, method="exact", time_limit=0.5), "time_limit"),
    ]:
        assert (net.report.stop_reason, net.report.optimal) == (reason, False)
        assert net.arcs
        assert net.report.gap > 0


@needs_solver
def test_the_command_prints_the_bound(wide, tmp_path, capsys):
    rows = zip(*wide.values(), strict=True)
    path = tmp_path / "wide.csv"
    path.write_text("\n".join(",".join(map(str, row)) for row in (wide, *rows)))
    _cli.main(["learn", str(path), "--method", "exact", "--max-parents", "2"])
    assert "(max_parents=2)" in capsys.readouterr().err


@pytest.mark.parametrize("options", [options for kind, options in SCORES if kind == "discrete"])
@pytest.mark.parametrize("seed", range(3))
def test_copies_of_a_column_hide_no_better_network(options, seed):
    code = np.random.default_rng(seed).integers(0, 6, 300)
    table = {"code": code, "name": 5 - code, "odd": code % 2, "even": 1 - code % 2}
    if options["score"] == "bdeu":
        options = options | {"equivalent_sample_size": 10}
    data = bn.read_table(table, numeric="bins", bins=None)
    best = bn.learn(bn.parent_sets(data, exhaustive=True, **options), method="exact").score
    assert bn.learn(data, method="exact", **options).score == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("noise", [0, 1e-7, 3e-6, 1e-4])
@pytest.mark.parametrize("mixed", [False, True])
def test_collinear_columns_score_as_the_search_scored_them(noise, mixed):
    a, b, c, error = np.random.default_rng(0).normal(size=(4, 2000))
    table = {"a": a, "b": a + b, "total": 2 * a + b + noise * error, "c": a + c}
    data = bn.read_table(table | ({"sign": c > 0} if mixed else {}), numeric="gaussian")
    net = bn.learn(data, method="exact", score="bic")
    backwards = {child: parents[::-1] for child, parents in net.parents.items()}
    assert bn.score(data, backwards) == pytest.approx(net.report.upper_bound, abs=1e-7, rel=0)
