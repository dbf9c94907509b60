"""MAGs and PAGs by their definitions, for graphs of a few variables.

A graph is {(a, b): the mark at b}, where a mark is "-", ">" or "o".
"""

from itertools import chain, combinations, pairwise, permutations

import networkx as nx
import numpy as np


def subsets(items):
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def random_dag(random, observed, hidden, density):
    """Return a DiGraph with weights. Its variables from ``observed`` on are hidden."""
    dag = nx.empty_graph(observed + hidden, nx.DiGraph)
    for pair in combinations(random.permutation(observed + hidden).tolist(), 2):
        if random.random() < density:
            dag.add_edge(*pair, weight=random.uniform(0.5, 1) * random.choice([-1, 1]))
    return dag


def total_effects(dag):
    return np.linalg.inv(np.eye(len(dag)) - nx.to_numpy_array(dag, range(len(dag))))


def marks_of(edges):
    ends = (((b, a), sign[0], (a, b), sign[2]) for a, sign, b in edges)
    return {end: mark.replace("<", ">") for four in ends for end, mark in (four[:2], four[2:])}


def ancestors(marks):
    """Return the pairs (ancestor, descendant), without those of a variable and itself."""
    found = {(a, b) for (a, b), mark in marks.items() if mark == ">" and marks[b, a] == "-"}
    while more := {(a, d) for a, b in found for c, d in found if b == c} - found:
        found |= more
    return found


def is_open(path, marks, above, given):
    for before, middle, after in zip(path, path[1:], path[2:], strict=False):
        if marks[before, middle] == marks[after, middle] == ">":
            if middle not in given and not any((middle, other) in above for other in given):
                return False
        elif middle in given:
            return False
    return True


def paths(marks, a, b):
    skeleton = nx.Graph(list(marks))
    return list(nx.all_simple_paths(skeleton, a, b)) if a in skeleton and b in skeleton else []


def equivalent_mags(dag, observed):
    """Return every MAG over these variables that has the DAG's independences among them."""
    separators, edges = {}, []
    for a, b in combinations(observed, 2):
        sets = map(set, subsets([other for other in observed if other not in (a, b)]))
        found = next((given for given in sets if nx.is_d_separator(dag, a, b, given)), None)
        if found is None:
            edges.append((a, b))
        else:
            separators[a, b] = found
    routes = {pair: paths(edges, *pair) for pair in separators}

    def extended(marks, left):
        # A path of two edges is soon whole, which saves trying most graphs.
        for pair, given in separators.items():
            for a, middle, b in (path for path in routes[pair] if len(path) == 3):
                ends = marks.get((a, middle)), marks.get((b, middle))
                if all(ends) and (ends == (">", ">")) == (middle in given):
                    return
        if left:
            (a, b), *rest = left
            for at_a, at_b in ("->", ">-", ">>"):
                yield from extended(marks | {(b, a): at_a, (a, b): at_b}, rest)
            return
        above = ancestors(marks)
        if not any(marks.get((b, a)) == ">" for a, b in above) and not any(
            is_open(path, marks, above, given)
            for pair, given in separators.items()
            for path in routes[pair]
        ):
            yield marks

    return list(extended({}, edges))


def shared_marks(mags):
    return {
        end: mark if all(mag[end] == mark for mag in mags) else "o" for end, mark in mags[0].items()
    }


def is_visible(marks, tail, head):
    for other in {a for a, _ in marks} - {head}:
        for path in [] if (other, head) in marks else paths(marks, other, tail):
            into = all(marks[step] == ">" for step in pairwise(path))
            if into and all(
                marks[after, middle] == ">" and marks.get((head, middle)) == "-"
                for middle, after in pairwise(path[1:])
            ):
                return True
    return False


def is_adjustment(marks, cause, outcome, given):
    """The generalised adjustment criterion, in one MAG."""
    above = ancestors(marks)
    for path in paths(marks, cause, outcome):
        if not all(marks[b, a] == "-" for a, b in pairwise(path)):
            if is_open(path, marks, above, given):
                return False
        elif not is_visible(marks, cause, path[1]) or any(
            (path[1], member) in above or member == path[1] for member in given
        ):
            return False
    return True


def dag_of(pag, variables):
    """Return a DAG with hidden variables whose PAG this is, if it is legal (Zhang 2008)."""
    circles = nx.Graph(pair for pair in pag if pag[pair] == pag[pair[::-1]] == "o")
    order = []
    while len(order) < len(circles):  # maximum cardinality search
        left = (variable for variable in circles if variable not in order)
        order.append(max(left, key=lambda variable: len(set(circles[variable]) & set(order))))
    dag = nx.empty_graph(variables, nx.DiGraph)
    for a, b in permutations(variables, 2):
        ends = pag.get((b, a), "") + pag.get((a, b), "")
        if ends in ("->", "o>") or (ends == "oo" and order.index(a) < order.index(b)):
            dag.add_edge(a, b)
        elif ends == ">>":
            dag.add_edge(frozenset((a, b)), b)
    return dag
