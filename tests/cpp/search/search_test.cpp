// ASOBS, RPGw and the parts of annealing against plain versions.
#include <algorithm>
#include <vector>

#include "bnfastcore/candidates/insightful_searching.hpp"
#include "bnfastcore/score/given_sets.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"
#include "bnfastcore/search/ordering/queue_search.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

Caches random_caches(Random& random, int variables, int sets) {
  Caches caches(variables);
  for (int child = 0; child < variables; ++child) {
    caches[child].push_back({-100, {}});
    for (int count = 0; count < sets; ++count) {
      ParentSet parents;
      for (int size = 1 + random.below(4); size > 0; --size)
        parents.insert(random.below(variables));
      parents = parents.without(child);
      if (!parents.empty())
        caches[child].push_back(
            {-100 + 10 * random.unit() * static_cast<double>(parents.size()), parents});
    }
    prune(caches[child]);
  }
  return caches;
}

bool descends_from(const ScoredGraph& graph, int variable, int ancestor, std::vector<bool>& seen) {
  if (variable == ancestor) return true;
  if (seen[variable]) return false;
  seen[variable] = true;
  return std::any_of(graph[variable].parents.begin(), graph[variable].parents.end(),
                     [&](int parent) { return descends_from(graph, parent, ancestor, seen); });
}

/// Each variable of the queue takes its best set whose every parent `allowed` accepts.
template <class Allowed>
ScoredGraph choose_in_turn(const Caches& caches, const std::vector<int>& queue,
                           const Allowed& allowed) {
  ScoredGraph graph(caches.size());
  for (const int child : queue) {
    graph[child] =
        *std::find_if(caches[child].begin(), caches[child].end(), [&](const ScoredSet& set) {
          return std::all_of(set.parents.begin(), set.parents.end(),
                             [&](int parent) { return allowed(graph, parent, child); });
        });
  }
  return graph;
}

ScoredGraph ordering_search(const Caches& caches, const std::vector<double>& position) {
  return choose_in_turn(caches, indices(caches.size()),
                        [&](const ScoredGraph& /*graph*/, int parent, int child) {
                          return position[parent] < position[child];
                        });
}

ScoredGraph random_graph(const Caches& caches, Random& random) {
  std::vector<double> position(caches.size());
  for (double& place : position) place = random.unit();
  return ordering_search(caches, position);
}

/// Working caches that are the given ones.
struct Given {
  explicit Given(const Caches& sets) : caches(sets), score(sets, false) { growing.start(budget); }

  ProgressMonitor monitor;
  Budget budget{monitor};
  Caches caches;
  GivenSets score;
  Problem problem = problem_for(score);
  GrowingCaches growing{problem};
};

}  // namespace

TEST(asobs_equals_depth_first_tracing_and_never_loses_to_ordering_search) {
  Random random(21);
  for (const int variables : {1, 2, 5, 20, 63, 64, 65, 130}) {
    const Caches caches = random_caches(random, variables, 150);
    const std::vector<SlicedCache> sliced(caches.begin(), caches.end());
    Asobs asobs(caches, sliced);
    for (int trial = 0; trial < 5; ++trial) {
      const std::vector<int> queue = random_order(variables, random);
      std::vector<int> ranks;
      const double score = asobs.evaluate(queue, ranks);
      const ScoredGraph wanted =
          choose_in_turn(caches, queue, [&](const ScoredGraph& graph, int parent, int child) {
            std::vector<bool> seen(variables);
            return !descends_from(graph, parent, child, seen);
          });
      CHECK(parents_of(graph_of(caches, ranks)) == parents_of(wanted));
      CHECK(find_cycle(parents_of(wanted)).empty());
      CHECK_NEAR(score, total_score(wanted), 1e-9);
      std::vector<double> reversed(variables);
      for (const int place : indices(variables)) reversed[queue[place]] = -place;
      CHECK(score >= total_score(ordering_search(caches, reversed)) - 1e-9);
    }
  }
}

TEST(rpgw_weights_match_a_case_worked_by_hand) {
  Rpgw rpgw(3, 100);
  // The places are 1, 2, 1 and 2: the last score has only -5 above it.
  const std::vector<std::pair<std::vector<int>, double>> runs{
      {{0, 1, 2}, -10}, {{0, 2, 1}, -20}, {{1, 0, 2}, -5}, {{0, 1, 2}, -10}};
  for (const auto& [ordering, score] : runs) {
    const std::size_t place = rpgw.place(score);
    for (const int rank : indices(3)) rpgw.record(ordering[rank], rank, place);
  }
  const std::vector<std::vector<double>> wanted{
      {3.0 / 5, 1, 0}, {1, 2.0 / 3, 1.0 / 2}, {0, 1.0 / 2, 3.0 / 4}};
  for (const int rank : indices(3)) {
    for (const int variable : indices(3))
      CHECK_NEAR(rpgw.weight(variable, rank), wanted[rank][variable], 1e-6);
  }
  Random random(22);
  std::vector<int> ordering;
  for (int trial = 0; trial < 10; ++trial) {
    rpgw.pair_greedily(random, ordering);
    CHECK(ordering == std::vector{1, 0, 2});
  }
}

TEST(rpgw_starts_afresh_only_when_its_weights_have_settled) {
  Random random(28);
  const Given given(random_caches(random, 6, 20));
  for (const double coin : {0.5, 1.0}) {
    QueueSearch search(given.problem, given.caches, coin);
    Incumbent best(given.budget.monitor(), 1e-7);
    const auto run_to = [&](std::uint64_t orderings) {
      while (search.orderings() < orderings)
        search.step(given.budget, best, [](std::uint64_t /*orderings*/) {});
    };
    run_to(450);  // its patience is 100 orderings a variable
    CHECK(search.restarts() == 0);
    run_to(6000);
    CHECK(coin == 1 ? search.restarts() == 0 : search.restarts() >= 2 && search.restarts() <= 10);
    CHECK_NEAR(best.score(), total_score(optimal_graph(given.caches, 1, given.budget).value()),
               1e-6);
  }
}

TEST(a_ranking_counts_the_strictly_better_scores) {
  Random random(23);
  Ranking ranking(SIZE_MAX);
  std::vector<double> scores;
  while (scores.size() < 4000) {
    const double score = random.below(random.chance(0.5) ? 3 : 1000);
    const std::size_t better =
        std::count_if(scores.begin(), scores.end(), [&](double other) { return other > score; });
    CHECK(ranking.insert(score) == better + 1);
    scores.push_back(score);
  }
}

TEST(a_chain_keeps_every_variable_at_its_best_set_among_its_predecessors) {
  Random random(24);
  Given given(random_caches(random, 30, 60));
  OrderingChain chain(30, random);
  chain.arrange(indices(30));
  chain.refresh(given.growing.index(given.budget));
  for (const double temperature : {100.0, 10.0, 1.0, 1e-3}) {
    for (int sweep = 0; sweep < 20; ++sweep) chain.sweep(temperature);
    chain.publish();
    CHECK(parents_of(chain.state().families) ==
          parents_of(ordering_search(given.caches, chain.state().position)));
  }
}

TEST(crossover_is_acyclic_and_no_worse_than_either_side) {
  Random random(25);
  Work work = 0;
  int improved = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Caches caches = random_caches(random, 25, 2);
    const ScoredGraph ours = random_graph(caches, random);
    const ScoredGraph theirs = random_graph(caches, random);
    const ScoredGraph child = crossover(ours, theirs, 1e-7, work);
    const double gain = total_score(child) - std::max(total_score(ours), total_score(theirs));
    CHECK(gain >= 0 && find_cycle(parents_of(child)).empty());
    improved += gain > 0 ? 1 : 0;
  }
  CHECK(improved > 20);
}

TEST(windows_solve_a_small_problem_and_keep_a_large_one_acyclic) {
  Random random(26);
  ProgressMonitor monitor;
  for (const int variables : {3, 6, 8, 60}) {
    const Given given(random_caches(random, variables, 30));
    const ScoredGraph start = random_graph(given.caches, random);
    WindowSearch windows(given.growing.candidates(), start, 1e-7, random);
    windows.run(3'000'000, Budget(monitor));
    CHECK(find_cycle(parents_of(windows.graph())).empty());
    if (variables > 10) {
      CHECK(total_score(windows.graph()) > total_score(start));
    } else {
      CHECK_NEAR(total_score(windows.graph()),
                 total_score(optimal_graph(given.caches, 1, Budget(monitor)).value()), 1e-6);
    }
  }
}

TEST(exact_search_equals_the_best_of_all_orderings) {
  Random random(27);
  ProgressMonitor monitor;
  for (int trial = 0; trial < 20; ++trial) {
    const Caches caches = random_caches(random, 1 + trial % 6, 1 + random.below(20));
    std::vector<double> position;
    for (const int place : indices(caches.size())) position.push_back(place);
    double best = -kInfinity;
    do {
      best = std::max(best, total_score(ordering_search(caches, position)));
    } while (std::next_permutation(position.begin(), position.end()));
    CHECK_NEAR(total_score(optimal_graph(caches, 2, Budget(monitor)).value()), best, 1e-9);
  }
}
