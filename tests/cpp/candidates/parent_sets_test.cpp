// Parent-set searches and their pruning rules against brute force.
#include <map>
#include <vector>

#include "bnfastcore/candidates/find_sets.hpp"
#include "bnfastcore/candidates/jkl.hpp"
#include "bnfastcore/candidates/working_cache.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

/// A set that beats its subsets by less than this may or may not be kept.
constexpr double kTie = 1e-6;

void check_is_pruned_cache(const Cache& cache, const Dataset& data, const std::string& score,
                           int child, std::size_t most_parents) {
  std::map<ParentSet, double> found;
  for (const ScoredSet& set : cache) CHECK(found.emplace(set.parents, set.score).second);
  CHECK(std::is_sorted(cache.begin(), cache.end(), ranks_before));
  std::vector<double> best_within(bit(data.variables()), -kInfinity);
  for (Word members = 0; members < best_within.size(); ++members) {
    const ParentSet parents = set_of(members);
    if (parents.contains(child) || parents.size() > most_parents) {
      CHECK(found.count(parents) == 0);
      continue;
    }
    double best_subset = -kInfinity;
    for (const int parent : parents)
      best_subset = std::max(best_subset, best_within[members ^ bit(parent)]);
    const double own = naive_score(data, score, child, parents);
    best_within[members] = std::max(own, best_subset);
    if (own > best_subset + kTie) CHECK(found.count(parents) == 1);
    if (own < best_subset - kTie) CHECK(found.count(parents) == 0);
    if (found.count(parents) == 1) CHECK_NEAR(found[parents], own, 1e-7);
  }
}

template <class Search>
void check_complete_search(const Search& search) {
  Random random(11);
  for (int trial = 0; trial < 18; ++trial) {
    const std::string score = std::vector{"bic", "aic", "bdeu"}[trial % 3];
    const Dataset data =
        random_table(random, 20 + random.below(400),
                     random_states(random, 2 + random.below(6), 1, 4), trial % 4 == 0);
    Prepared prepared(data, score);
    if (trial % 5 == 0) prepared.problem.constraints.max_parents = 2;
    const Caches caches = search(prepared);
    for (int child = 0; child < data.variables(); ++child) {
      check_is_pruned_cache(caches[child], data, score, child,
                            prepared.problem.constraints.max_parents);
    }
  }
}

}  // namespace

TEST(exhaustive_insightful_searching_equals_the_brute_force_cache) {
  check_complete_search([](Prepared& prepared) {
    const FoundSets found = insightful_searching(
        prepared.problem, indices(prepared.problem.variables()), true, prepared.budget);
    CHECK(found.complete);
    return found.caches;
  });
}

TEST(best_first_insightful_searching_ends_at_the_brute_force_cache) {
  check_complete_search([](Prepared& prepared) {
    return insightful_searching(prepared.problem, indices(prepared.problem.variables()), false,
                                prepared.budget)
        .caches;
  });
}

TEST(the_subset_lattice_equals_the_brute_force_cache) {
  check_complete_search([](Prepared& prepared) {
    return prepared.score.list(prepared.problem, prepared.budget).value().caches;
  });
}

TEST(sets_for_k_trees_include_small_ones_that_a_best_first_search_passes_over) {
  // Every column is a noisy copy of one hidden cause, so each further parent gains.
  Random random(14);
  std::vector<std::vector<int>> columns(14);
  for (int row = 0; row < 2000; ++row) {
    const int cause = random.below(2);
    for (auto& column : columns) column.push_back(random.chance(0.25) ? 1 - cause : cause);
  }
  Prepared prepared(discrete_table(columns), "aic");
  prepared.problem.constraints.max_parents = 5;
  prepared.problem.memory = 14 * 40e3;
  const double work = 40 * 14 * prepared.score.cost();
  const auto pairs = [](const FoundSets& found) {
    std::ptrdiff_t count = 0;
    for (const Cache& cache : found.caches) {
      count += std::count_if(cache.begin(), cache.end(),
                             [](const ScoredSet& set) { return set.parents.size() == 2; });
    }
    return count;
  };
  const FoundSets by_size = sets_of_each_size(prepared.problem, prepared.budget.capped(20 * work));
  CHECK(pairs(by_size) >
        2 * pairs(find_sets(prepared.problem, false, prepared.budget.capped(20 * work))));
  for (const Cache& cache : by_size.caches) {
    Cache pruned = cache;
    prune(pruned);
    CHECK(pruned.size() == cache.size() && cache.back().parents.empty());
  }
}

TEST(a_working_cache_stays_sorted_pruned_and_within_its_capacity) {
  Random random(12);
  WorkingCache cache({-1000, {}}, 50);
  for (int offer = 0; offer < 3000; ++offer) {
    ScoredSet set{-1000 + offer * random.unit() / 10, {}};
    for (int size = 1 + random.below(4); size > 0; --size) set.parents.insert(random.below(150));
    cache.offer(set);
    CHECK(cache.covers(set) && cache.size() <= 50 && cache[cache.size() - 1].parents.empty());
    const int worse = random.below(cache.size());
    for (int better = 0; better < worse; ++better) {
      CHECK(cache[better].score >= cache[worse].score);
      CHECK(!cache[worse].parents.includes(cache[better].parents));
    }
  }
}

TEST(a_set_map_equals_a_standard_map) {
  Random random(13);
  SetMap<int> map;
  std::map<ParentSet, int> wanted;
  for (int step = 0; step < 5000; ++step) {
    const ParentSet set = set_of(random.below(4096));
    const int* const found = map.find(set);
    CHECK((found != nullptr) == (wanted.count(set) == 1));
    if (found != nullptr) CHECK(*found == wanted[set]);
    if (found == nullptr) map.insert(set, wanted[set] = step);
  }
}

TEST(jkl_keeps_every_digit_and_names_the_line_of_a_fault) {
  const ParentSets sets({{{-1.0 / 3, {1}}, {-2, {}}}, {{-5e-7, {}}}});
  const ParentSets again = JklReader(write_jkl(sets)).read(false).second;
  CHECK(again.of(0)[0].score == -1.0 / 3 && again.of(0)[0].parents == std::vector{1});
  CHECK(refuses("line 3", [] { JklReader("1\n0 1\n-1 1\n").read(false); }));
}
