// Bounds, cuts, and branch and cut, against the dynamic programme.
#include "bnfastcore/search/exact/proof.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "bnfastcore/candidates/find_sets.hpp"
#include "bnfastcore/score/given_sets.hpp"
#include "check.hpp"
#include "simplex.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

/// Scores of either sign, in whole numbers if there are to be ties. A parent gains from `least`
/// to 4.
Caches random_caches(Random& random, int variables, bool ties, double least = 0) {
  Caches caches(variables);
  const double offset = random.chance(0.5) ? 1e6 : -1e3;
  for (int child = 0; child < variables; ++child) {
    caches[child].push_back({offset, {}});
    for (int left = 5 * variables; left > 0; --left) {
      ParentSet parents;
      for (int size = 1 + random.below(3); size > 0; --size)
        parents.insert(random.below(variables));
      const double gain =
          static_cast<double>(parents.size()) * (least + (4 - least) * random.unit());
      if (!parents.contains(child))
        caches[child].push_back({offset + (ties ? std::floor(gain) : gain), parents});
    }
    prune(caches[child]);
  }
  return caches;
}

/// The families of a random DAG.
Point random_graph(const FamilyTable& table, Random& random) {
  const std::vector<int> position = random_order(table.variables(), random);
  Point point;
  for (int child = 0; child < table.variables(); ++child) {
    std::vector<int> fitting;
    for (int family = table.first(child); family < table.end(child); ++family) {
      const ParentSet& parents = table.parents(family);
      if (std::all_of(parents.begin(), parents.end(),
                      [&](int parent) { return position[parent] < position[child]; })) {
        fitting.push_back(family);
      }
    }
    point.push_back({random.chance(0.7) ? fitting.front() : random.pick(fitting), 1});
  }
  return point;
}

std::map<ParentSet, double> by_parents(const Cache& cache) {
  std::map<ParentSet, double> scores;
  for (const ScoredSet& set : cache) scores[set.parents] = set.score;
  return scores;
}

/// Its duals are far off, its points break no cut and so force branches, and in the end it fails.
struct BrokenSolver : Simplex {
  Random random{0};

  LinearSolution solve(const LinearProgramme& programme, int iterations) override {
    LinearSolution solution = Simplex::solve(programme, iterations);
    for (double& dual : solution.duals) dual *= 0.5 + random.unit();
    for (double& value : solution.values) value /= 2;
    if (solves > 30) solution.basis.clear();
    return solution;
  }
};

/// Runs branch and cut alone, checks every bound on the way, and says whether it ended in a proof.
bool proves_the_optimum(const Caches& caches, LinearSolver& solver) {
  const GivenSets score(caches, true);
  const Problem problem = problem_for(score);
  ProgressMonitor monitor;
  const Budget budget(monitor);
  const double optimum = total_score(optimal_graph(caches, 1, budget).value());
  Proof proof(caches, problem,
              [&](const Proof& changed) { CHECK(changed.bound() >= optimum - 1e-6); });
  proof.ascend(budget);
  proof.branch_and_cut(solver, budget);
  CHECK(find_cycle(parents_of(proof.graph())).empty());
  if (proof.complete()) CHECK_NEAR(total_score(proof.graph()), optimum, 1e-6);
  return proof.complete();
}

}  // namespace

TEST(branch_and_cut_equals_the_dynamic_programme_and_no_bound_is_below_it) {
  Simplex solver;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    CHECK(proves_the_optimum(random_caches(random, 6 + seed % 3, seed % 4 == 0, 2), solver));
  }
  CHECK(solver.solves > 50);
}

TEST(a_solver_that_errs_or_fails_gives_no_wrong_bound) {
  int proven = 0;
  int probes = 0;  // each is followed by a branch
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    BrokenSolver solver;
    proven += proves_the_optimum(random_caches(random, 6, false, 3.5), solver) ? 1 : 0;
    probes += solver.probes;
  }
  CHECK(proven < 6 && probes > 0);
}

TEST(no_bound_is_below_the_optimum_and_tightening_narrows_the_gap) {
  double gaps[3] = {};  // at first, after ascent, and after tightening
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Caches caches = random_caches(random, 3 + seed % 9, seed % 2 == 0);
    const GivenSets score(caches, true);
    const Problem problem = problem_for(score);
    ProgressMonitor monitor;
    const Budget budget(monitor);
    const double optimum = total_score(optimal_graph(caches, 1, budget).value());
    Proof proof(caches, problem, [&](const Proof& changed) {
      CHECK(changed.bound() >= optimum - (changed.complete() ? 1e-6 : 0));
      CHECK(find_cycle(parents_of(changed.graph())).empty());
      CHECK_NEAR(total_score(changed.graph()), changed.score(), 1e-7);
    });
    gaps[0] += proof.bound() - optimum;
    proof.ascend(budget);
    gaps[1] += proof.bound() - optimum;
    proof.tighten(budget.capped(1e7));
    gaps[2] += proof.bound() - optimum;
    proof.solve_by_subsets(kInfinity, budget);
    CHECK(proof.complete());
    CHECK_NEAR(proof.score(), optimum, 1e-6);
  }
  CHECK(gaps[1] < 0.3 * gaps[0]);
  CHECK(gaps[2] < 0.7 * gaps[1]);
}

TEST(twins_give_way_without_loss_in_any_order) {
  std::size_t removed = 0;
  for (int seed = 0; seed < 150; ++seed) {
    Random random(seed);
    // Variables 0 to 2 are interchangeable, until a set is taken away or changed.
    Caches all(5);
    std::map<std::pair<int, Word>, double> drawn;
    for (int child = 0; child < 5; ++child) {
      for (Word members = 0; members < 32; ++members) {
        if ((members & bit(child)) != 0) continue;
        const Word alike = (members & 24) | ((members & 7) != 0 ? 1 : 0);
        ScoredSet set{drawn.try_emplace({std::max(child, 2), alike}, random.below(4)).first->second,
                      {}};
        for_each_bit(members, [&](int parent) { set.parents.insert(parent); });
        if (random.chance(0.02)) set.score += 1;
        if (members == 0 || !random.chance(0.02)) all[child].push_back(set);
      }
      prune(all[child]);
    }
    Caches fewer = all;
    const Twins twins(fewer, 1e-7);
    for (const int child : indices(5)) removed += all[child].size() - fewer[child].size();
    const auto score_of = [](const Caches& caches, const std::vector<int>& order) {
      double score = 0;
      for (auto child = order.begin(); child != order.end(); ++child) {
        score += best_within(caches[*child], [&](int parent) {
                   return std::find(order.begin(), child, parent) != child;
                 })->score;
      }
      return score;
    };
    std::vector<int> order = indices(5);
    do {
      CHECK(score_of(fewer, twins.rearranged(order)) >= score_of(all, order));
    } while (std::next_permutation(order.begin(), order.end()));
  }
  CHECK(removed > 150);
}

TEST(a_cut_is_broken_by_its_point_and_by_no_dag) {
  std::size_t clusters = 0;
  std::size_t rounded = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const FamilyTable table(random_caches(random, 4 + seed % 5, false));
    Point point;
    for (int child = 0; child < table.variables(); ++child) {
      point.push_back({table.first(child), 0.5});
      point.push_back(
          {table.end(child) - 1 - random.below(table.end(child) - table.first(child) - 1), 0.5});
    }
    ProgressMonitor monitor;
    const Budget budget(monitor);
    std::vector<Inequality> cuts = ClusterSearch(table, point, random).find(10, budget);
    clusters += cuts.size();
    std::vector<LpRow> rows;
    for (int a = 0; a < table.variables(); ++a) {
      for (int b = 0; b < a; ++b) rows.push_back(row_of(cluster_inequality(table, {b, a}, 1)));
    }
    for (const Inequality& cut : cuts) rows.push_back(row_of(cut));
    for (Inequality& cut : ZeroHalfSearch(table, rows, point, random).find(10, budget)) {
      cuts.push_back(std::move(cut));
      ++rounded;
    }
    for (const Inequality& cut : cuts) CHECK(Selection(table, point).excess(cut, point) > 0);
    for (int graphs = 0; graphs < 300; ++graphs) {
      const Point graph = random_graph(table, random);
      const Selection selection(table, graph);
      for (const Inequality& cut : cuts) CHECK(selection.excess(cut, graph) <= 0);
    }
  }
  CHECK(clusters > 60 && rounded > 60);
}

TEST(the_terms_of_subsets_give_the_sets_that_a_search_of_each_child_finds) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    std::vector<int> states = random_states(random, 12, 1, 4);
    if (seed % 4 == 0) states[3] = states[7] = 40;  // too many for a lane
    const Dataset data = random_table(random, 700, states, seed % 5 == 0);
    const std::string name = std::vector{"bic", "aic", "bdeu", "qnml"}[seed / 2 % 4];
    Prepared prepared(data, name);
    Problem& problem = prepared.problem;
    problem.constraints.max_parents = seed % 5;
    if (seed % 2 == 0) {
      for (int& tier : problem.constraints.tier) tier = random.below(3) - 1;
      problem.constraints.forbidden[5] = {0, 2};
    }
    CountIndex index(data);
    index.build(1, prepared.budget);
    const auto metric = metric_named(name, data);
    SubsetTerms terms(index, *metric, problem);
    CHECK(terms.fits());
    const Caches found = terms.sets(prepared.budget).value().caches;
    const Caches wanted = insightful_searching(problem, indices(12), true, prepared.budget).caches;
    // Rounding decides whether a set that ties with a subset stays.
    const auto covers = [](const Cache& cache, const ScoredSet& set) {
      const auto within = [&](int parent) { return set.parents.contains(parent); };
      return best_within(cache, within)->score > set.score - 1e-8;
    };
    for (const int child : indices(12)) {
      CHECK(by_parents(found[child]).size() == found[child].size());
      CHECK(std::is_sorted(found[child].begin(), found[child].end(), ranks_before));
      for (const ScoredSet& set : wanted[child]) CHECK(covers(found[child], set));
      for (const ScoredSet& set : found[child]) {
        CHECK(covers(wanted[child], set) && problem.constraints.admits(child, set.parents));
        CHECK_NEAR(set.score,
                   prepared.score.score_one({child, set.parents}, problem.worker(0)).score, 1e-8);
      }
    }
  }
}
