// Turning covered arcs, against equivalence classes and a path whose best graph is known.
#include "bnfastcore/search/ordering/covered_arcs.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "bnfastcore/graph/cpdag.hpp"
#include "bnfastcore/search/ordering/descent.hpp"
#include "check.hpp"
#include "tables.hpp"

namespace covered_arcs_test {
namespace {

using namespace testing;

ScoredGraph with_scores(const Parents& parents, const Problem& problem) {
  ScoredGraph graph(parents.size());
  for (const int child : indices(parents.size())) {
    for (const int parent : parents[child]) graph[child].parents.insert(parent);
    graph[child].score =
        problem.score->score_one({child, graph[child].parents}, problem.worker(0)).score;
  }
  return graph;
}

TEST(turning_covered_arcs_keeps_the_class_the_score_and_the_constraints) {
  constexpr int kVariables = 12;
  Random random(1);
  Prepared prepared(random_table(random, 60, random_states(random, kVariables, 2, 3)), "bic");
  Problem& problem = prepared.problem;
  int changed = 0;
  for (int trial = 0; trial < 60; ++trial) {
    Parents parents(kVariables);
    for (int child = 1; child < kVariables; ++child) {
      if (random.chance(0.8)) parents[child].push_back(child - 1);
      if (child > 1 && random.chance(0.3)) parents[child].push_back(random.below(child - 1));
    }
    const ScoredGraph graph = with_scores(parents, problem);
    problem.constraints = Constraints(kVariables);
    const int fixed = random.below(kVariables);
    problem.constraints.required[fixed] = graph[fixed].parents;
    problem.constraints.parentless[0] = random.chance(0.3) ? 1 : 0;

    const ScoredGraph turned = CoveredArcs(problem, graph).turned(random, problem.worker(0)).graph;
    CHECK(cpdag(parents_of(turned)).graph == cpdag(parents).graph);
    CHECK_NEAR(total_score(turned), total_score(graph), 1e-8);
    for (const int child : indices(kVariables))
      CHECK(problem.constraints.admits(child, turned[child].parents));
    changed += parents_of(turned) != parents_of(graph) ? 1 : 0;
  }
  CHECK(changed > 10);
}

TEST(turning_paths_undoes_a_collider_at_which_a_descent_stops) {
  constexpr int kVariables = 24;
  Random random(2);
  std::vector<std::vector<int>> columns(kVariables, std::vector<int>(1000));
  for (int variable = 0; variable < kVariables; ++variable) {
    for (const int row : indices(1000)) {
      const bool copies = variable > 0 && random.chance(0.6);
      columns[variable][row] = copies ? columns[variable - 1][row] : random.below(2);
    }
  }
  // Under a lighter penalty, an arc of chance can close a loop, whose arcs are then not covered.
  ProgressMonitor monitor;
  const Budget budget(monitor);
  CountScore score(discrete_table(columns), std::make_unique<PenalisedLikelihood>(7, 1000));
  score.build(1, budget);
  const Problem problem = problem_for(score);
  Parents path(kVariables), halves(kVariables);
  for (int child = 1; child < kVariables; ++child) {
    path[child] = {child - 1};
    if (child <= kVariables / 2) halves[child].push_back(child - 1);
    if (child > kVariables / 2) halves[child - 1].push_back(child);
  }
  const double true_score = total_score(with_scores(path, problem));
  Descent descent(problem, problem, 30, budget);
  descent.go_to(with_scores(halves, problem), topological_order(halves, indices(kVariables)));
  descent.descend(random);
  const auto sources = [&] {
    const Parents parents = parents_of(descent.graph());
    return std::count(parents.begin(), parents.end(), std::vector<int>());
  };
  CHECK(sources() == 2);
  for (int tries = 0; tries < 3; ++tries) descent.turn_paths(random);
  CHECK(sources() == 1);
  // What is left lies within a few variables, where kicks reach it.
  for (int kicks = 0; kicks < 500; ++kicks) descent.kick(random);
  CHECK(total_score(descent.graph()) > true_score - 1e-6);
}

}  // namespace
}  // namespace covered_arcs_test
