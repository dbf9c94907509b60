// Elimination orders, decompositions and the k-tree learners.
#include <algorithm>
#include <set>
#include <vector>

#include "bnfastcore/candidates/insightful_searching.hpp"
#include "bnfastcore/graph/family_tree.hpp"
#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/search/bounded/k_astar.hpp"
#include "bnfastcore/search/exact/forest.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

int naive_width(const Adjacency& parents, const std::vector<int>& order) {
  CHECK(std::set<int>(order.begin(), order.end()).size() == parents.size());
  std::vector<std::set<int>> neighbours(parents.size());
  const auto join = [&](const auto& members) {
    for (const int member : members) {
      neighbours[member].insert(members.begin(), members.end());
      neighbours[member].erase(member);
    }
  };
  for (const std::vector<int>& family : families_of(parents)) join(family);
  std::size_t width = 0;
  for (const int variable : order) {
    const std::set<int> clique = neighbours[variable];
    width = std::max(width, clique.size());
    join(clique);
    for (const int member : clique) neighbours[member].erase(variable);
  }
  return static_cast<int>(width);
}

}  // namespace

TEST(the_bounds_on_treewidth_enclose_the_best_of_all_orders) {
  Random random(31);
  for (int trial = 0; trial < 30; ++trial) {
    Adjacency parents(2 + random.below(5));
    for (const int child : indices(parents.size())) {
      for (const int parent : indices(child)) {
        if (random.chance(0.35)) parents[child].push_back(parent);
      }
    }
    std::vector<int> order = indices(parents.size());
    int treewidth = kMaxVariables;
    do {
      const int width = naive_width(parents, order);
      CHECK(EliminationTree(families_of(parents), order).width() == width);
      treewidth = std::min(treewidth, width);
    } while (std::next_permutation(order.begin(), order.end()));
    CHECK(treewidth_lower_bound(parents) <= treewidth);
    CHECK(naive_width(parents, best_order(families_of(parents), std::vector(parents.size(), 2),
                                          Prefer::kNarrow)) == treewidth);
  }
}

TEST(a_family_tree_bounds_the_width_through_any_edits) {
  Random random(32);
  for (const int width : {1, 2, 3, 5}) {
    Adjacency parents(25);
    FamilyTree tree(parents, indices(25), width);
    int arcs_added = 0;
    for (int edit = 0; edit < 1500; ++edit) {
      const int child = random.below(25);
      const int parent = random.below(25);
      const auto listed = std::find(parents[child].begin(), parents[child].end(), parent);
      if (edit % 2 == 0) {
        const int subtree = random.below(tree.nodes());
        if (!tree.is_within(child, subtree) && tree.cut(subtree) && !tree.graft(child)) tree.undo();
      } else if (listed != parents[child].end()) {
        tree.remove_arc(parent, child);
        parents[child].erase(listed);
      } else if (parent != child && tree.add_arc(parent, child)) {
        parents[child].push_back(parent);
        ++arcs_added;
      } else {
        tree.undo();
      }
      tree.commit();
      if (edit % 10 == 0) CHECK(naive_width(parents, tree.elimination_order()) <= width);
    }
    CHECK(arcs_added > 10);
  }
}

TEST(a_family_tree_with_slack_counts_its_excess_through_edits_and_undoing) {
  Random random(35);
  FamilyTree tree(Adjacency(20), indices(20), 2, 3);
  std::set<std::pair<int, int>> arcs;
  int most = 0;
  for (int edit = 0; edit < 400; ++edit) {
    const std::pair arc{random.below(10), 10 + random.below(10)};
    const bool present = arcs.count(arc) == 1;
    if (present) tree.remove_arc(arc.first, arc.second);
    if ((present || tree.add_arc(arc.first, arc.second)) && random.chance(0.7)) {
      tree.commit();
      if (arcs.erase(arc) == 0) arcs.insert(arc);
    } else {
      tree.undo();
    }
    int excess = 0;
    for (const int node : indices(tree.nodes())) {
      const int over = std::max(0, static_cast<int>(tree.bag(node).size()) - 3);
      CHECK(over <= 3 && tree.overfull(node) == (over > 0));
      excess += over * (over + 1) / 2;
    }
    CHECK(tree.excess() == excess);
    most = std::max(most, excess);
  }
  CHECK(most > 0);
}

TEST(k_astar_never_scores_below_k_greedy_on_the_same_order) {
  Random random(33);
  int ahead = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const int k = 1 + trial % 3;
    const Dataset data = random_table(random, 400, random_states(random, 9, 2, 3));
    Prepared prepared(data, "bic");
    prepared.problem.constraints.max_parents = k;
    const Caches caches =
        insightful_searching(prepared.problem, indices(9), true, prepared.budget).caches;
    const std::vector<int> order = random_order(9, random);
    KTreeNetwork searched(caches, k);
    searched.start_with(order, 1e8, prepared.budget);
    std::vector<KTreeNetwork> greedy(5, searched);
    CHECK(complete_by_astar(searched, order, random, 1e8, kInfinity, 1e-7, prepared.budget));
    CHECK(naive_width(parents_of(searched.graph()), searched.tree().elimination_order()) <= k);
    // Greedy runs with other random numbers than the one that seeds the search.
    for (KTreeNetwork& network : greedy) {
      network.complete_greedily(order, random);
      const double lead = total_score(searched.graph()) - total_score(network.graph());
      CHECK(lead >= -1e-6);
      ahead += lead > 1e-6 ? 1 : 0;
    }
  }
  CHECK(ahead > 0);
}

TEST(the_forest_equals_exact_search_over_single_parents) {
  Random random(34);
  ProgressMonitor monitor;
  for (int trial = 0; trial < 200; ++trial) {
    Caches caches(1 + random.below(9));
    for (const int child : indices(caches.size())) {
      caches[child].push_back({0, {}});
      for (const int parent : indices(caches.size())) {
        if (parent != child && random.chance(0.6))
          caches[child].push_back({1.0 + random.below(6), set_of(bit(parent))});
      }
      prune(caches[child]);
    }
    const ScoredGraph forest = optimal_forest(caches);
    CHECK(find_cycle(parents_of(forest)).empty());
    CHECK(total_score(forest) == total_score(optimal_graph(caches, 1, Budget(monitor)).value()));
  }
}
