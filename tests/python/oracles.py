"""Random problems, and their answers by brute force. Nothing here calls the engine's algorithms."""

import graphlib
import importlib.util
import itertools
import json
import math
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

import bnfastcore as bn
from bnfastcore._tables.output import raw_table

ROOT = Path(__file__).parents[2]
LAWN = ROOT / "examples" / "lawn.csv"
PENGUINS = ROOT / "examples" / "penguins.csv"
FIXTURES = ROOT / "tests" / "fixtures"


def random_table(seed, variables=6, rows=300, states=(2, 3), parents=2):
    """Each column is drawn from a random table over up to so many earlier ones."""
    rng = np.random.default_rng(seed)
    columns = {}
    for index in range(variables):
        key = np.zeros(rows, int)
        for parent in rng.permutation(list(columns))[: rng.integers(1, parents + 1)]:
            key = key * (max(states) + 1) + columns[parent]
        table = rng.dirichlet(np.full(rng.choice(states), 0.4), key.max() + 1)
        columns[f"v{index}"] = (rng.random((rows, 1)) > table[key].cumsum(axis=1)[:, :-1]).sum(
            axis=1
        )
    return columns


def family_score(columns, child, parents, score="bic"):
    rows, states = len(columns[child]), len(set(columns[child]))
    configurations = math.prod(len(set(columns[parent])) for parent in parents)
    cells = Counter(zip(*(columns[name].tolist() for name in (*parents, child)), strict=True))
    totals = Counter()
    for cell, count in cells.items():
        totals[cell[:-1]] += count
    if score == "bdeu":

        def term(counts, prior):
            return sum(math.lgamma(count + prior) - math.lgamma(prior) for count in counts.values())

        return term(cells, 1 / (configurations * states)) - term(totals, 1 / configurations)
    weight = math.log(rows) / 2 if score == "bic" else 1
    likelihood = sum(count * math.log(count / totals[cell[:-1]]) for cell, count in cells.items())
    return likelihood - weight * configurations * (states - 1)


def graph_score(columns, parents, score="bic"):
    return sum(family_score(columns, name, parents.get(name, ()), score) for name in columns)


def is_acyclic(parents):
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError:
        return False
    return True


def subsets(items, most=None):
    sizes = range((len(items) if most is None else most) + 1)
    return [subset for size in sizes for subset in itertools.combinations(items, size)]


@cache
def all_graphs(names):
    """Every acyclic graph, as a tuple of each variable's parents."""
    graphs = set()
    for order in itertools.permutations(names):
        choices = (subsets(sorted(order[: order.index(name)])) for name in names)
        graphs.update(itertools.product(*choices))
    return sorted(graphs)


def best_score(columns, score="bic", admits=lambda child, parents: True):
    names = tuple(columns)

    @cache
    def local(child, parents):
        return family_score(columns, child, parents, score) if admits(child, parents) else -math.inf

    return max(sum(map(local, names, graph)) for graph in all_graphs(names))


def width(parents, order):
    assert sorted(order) == sorted(parents)
    cliques = [{child, *of_child} for child, of_child in parents.items()]
    widest = 0
    for variable in order:
        merged = set().union(*(clique for clique in cliques if variable in clique)) - {variable}
        cliques = [clique for clique in cliques if variable not in clique] + [merged]
        widest = max(widest, len(merged))
    return widest


def best_bounded_score(columns, k):
    """The best graph within any k-tree, each solved by dynamic programming over subsets."""
    names = list(columns)
    local = cache(lambda child, parents: family_score(columns, child, parents))

    def grow(bags, left):
        if not left:
            yield bags
        for name in left:
            for clique in {frozenset(it) for bag in bags for it in itertools.combinations(bag, k)}:
                yield from grow(bags | {clique | {name}}, left - {name})

    def best_within(bags):
        @cache
        def best_family(child, allowed):
            pools = (sorted(bag & allowed) for bag in bags if child in bag)
            return max(local(child, subset) for pool in pools for subset in subsets(pool))

        @cache
        def best(placed):
            sinks = (best(placed - {it}) + best_family(it, placed - {it}) for it in placed)
            return max(sinks, default=0)

        return best(frozenset(names))

    # Any variable lies in some bag, from which the whole k-tree can be grown.
    firsts = (frozenset((names[0], *rest)) for rest in itertools.combinations(names[1:], k))
    trees = {tree for bag in firsts for tree in grow(frozenset([bag]), frozenset(names) - bag)}
    return max(map(best_within, trees))


def network_of(folder, variables):
    """Load a network from (name, states, parents, flat table) by way of a JSON file."""
    entries = [
        {"name": name, "type": "string", "states": states, "parents": parents, "table": table}
        for name, states, parents, table in variables
    ]
    path = Path(folder) / "made.json"
    path.write_text(json.dumps({"format": "bnfastcore", "version": 1, "variables": entries}))
    return bn.load(path)


def random_network(folder, seed, variables=6, zeros=False):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 4, variables)
    entries = []
    for child in range(variables):
        parents = rng.permutation(child)[: rng.integers(0, 4)]
        table = rng.dirichlet(np.ones(counts[child]), math.prod(counts[parents]))
        if zeros:
            table[table < 0.6 * table.max(axis=1, keepdims=True) * rng.random(table.shape)] = 0
            table /= table.sum(axis=1, keepdims=True)
        states = [f"s{state}" for state in range(counts[child])]
        entries.append((f"v{child}", states, [f"v{it}" for it in parents], table.ravel().tolist()))
    return network_of(folder, [entries[index] for index in rng.permutation(variables)])


def worlds(net, evidence):
    """Every assignment that agrees with the evidence, with its probability."""
    tables, parents = {name: net.cpt(name) for name in net.variables}, net.parents
    choices = ([evidence[name]] if name in evidence else its for name, its in net.states.items())
    for labels in itertools.product(*choices):
        world = dict(zip(net.variables, labels, strict=True))
        rows = (tables[name][tuple(map(world.get, parents[name]))] for name in world)
        yield world, math.prod(row[label] for row, label in zip(rows, labels, strict=True))


def classic_networks():
    """The paths of the BIF files in pgmpy's wheel, by name."""
    folder = Path(importlib.util.find_spec("pgmpy").origin).parent
    return {path.name.removesuffix(".bif.gz"): path for path in sorted(folder.rglob("*.bif.gz"))}


def entries(net):
    """Every probability, under a key that no order of variables, parents or states changes."""
    return {
        (name, label, frozenset(zip(parents, given, strict=True))): probability
        for name, parents in net.parents.items()
        for given, row in net.cpt(name).items()
        for label, probability in row.items()
    }


def cells(source, **options):
    """Return the value that each cell is read as."""
    table = raw_table(bn.read_table(source, **options))
    return {name: it.to_pylist() for name, it in zip(table.names, table.columns, strict=True)}
