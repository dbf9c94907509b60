// The tables and parent sets that the C++ benchmarks run on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "bnfastcore/learn/setup.hpp"
#include "bnfastcore/learning.hpp"
#include "bnfastcore/models.hpp"
#include "bnfastcore/stats/counts/pass_runner.hpp"

namespace workload {

using namespace bnfastcore;
using namespace bnfastcore::detail;

inline constexpr std::size_t kRows = 5000;

/// Rows of a random network in which each variable has up to three parents.
inline Dataset table(int variables, int states, std::size_t rows = kRows) {
  Random random(1);
  Parents parents(variables);
  std::vector<Cpt> cpts(variables, Cpt(states));
  for (int child = 0; child < variables; ++child) {
    parents[child] = random_order(child, random);
    parents[child].resize(std::min(child, random.below(states > 4 ? 2 : 4)));
    const auto configurations = static_cast<int>(std::pow(states, parents[child].size()));
    for (int row = 0; row < configurations; ++row) {
      std::vector<double> weights(states);
      for (double& weight : weights) weight = std::pow(random.unit(), 2);
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (const double weight : weights) cpts[child].table.push_back(weight / total);
    }
  }
  return sample(Model(parents, {cpts.begin(), cpts.end()}), rows);
}

/// The parent sets of a fixed, small effort.
inline Caches caches(int variables) {
  Options options;
  options.effort = 0.3;
  options.threads = 2;
  return ParentSetsAccess::caches(parent_sets(table(variables, 2), options));
}

/// One pass at a time, as short tables take them. Returns the first lane's sum.
inline float pass(PassRunner& runner, const OneHot& table, int child, const ParentSet& parents) {
  const PassRequest request{&table, child, parents, table.lanes(), 0, 0};
  float first = 0;
  runner.run({&request, 1},
             [&](std::size_t /*number*/, const CountedPass& counted) { first = *counted.sums(); });
  return first;
}

/// A search over orderings, which reads no score.
inline Problem ordering_problem(int variables, int threads) {
  Problem problem(variables);
  problem.threads = problem.chains = threads;
  problem.memory = kDefaultMemory;
  return problem;
}

/// `count` parents that follow the child.
inline ParentSet parents_after(int child, int count, int variables) {
  ParentSet parents;
  for (int step = 1; step <= count; ++step) parents.insert((child + step) % variables);
  return parents;
}

}  // namespace workload
