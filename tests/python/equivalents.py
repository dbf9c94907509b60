"""Random graphs, and their equivalence classes by enumeration."""

import itertools

from bnfastcore._model.knowledge import NO_KNOWLEDGE


def random_dag(rng, size, density):
    order = rng.sample(range(size), size)
    return [arc for arc in itertools.combinations(order, 2) if rng.random() < density], order


def equivalent_graphs(size, arcs, knowledge=NO_KNOWLEDGE):
    """By the definition: the same skeleton and v-structures, also after each intervention."""
    links = {frozenset(arc) for arc in arcs}
    tier = {it: rank for rank, members in enumerate(knowledge.tiers) for it in members}

    def pattern(dag):
        colliders = {
            (a, b, c) for a, b in dag for c, d in dag if b == d and a < c and {a, c} not in links
        }
        cut = [
            {frozenset(arc) for arc in dag if arc[1] not in it} for it in knowledge.interventions
        ]
        return colliders, cut

    def allowed(dag):
        in_order = all(tier[a] <= tier[b] for a, b in dag if a in tier and b in tier)
        return in_order and dag >= set(knowledge.required) and dag.isdisjoint(knowledge.forbidden)

    dags = {
        frozenset((a, b) if rank[a] < rank[b] else (b, a) for a, b in arcs)
        for rank in itertools.permutations(range(size))
    }
    wanted = pattern(arcs)
    return [dag for dag in dags if allowed(dag) and pattern(dag) == wanted]
