// Random tables, and scores counted in the slowest and most obvious way.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/score/bdeu.hpp"
#include "bnfastcore/score/count_score.hpp"
#include "bnfastcore/score/penalised_likelihood.hpp"
#include "bnfastcore/support/random.hpp"

namespace testing {

using namespace bnfastcore;
using namespace bnfastcore::detail;

inline Dataset discrete_table(const std::vector<std::vector<int>>& codes,
                              const std::vector<int>& states = {},
                              const std::vector<std::uint32_t>& counts = {}) {
  std::vector<AnyColumn> columns;
  for (const std::vector<int>& own : codes) {
    DiscreteColumn column{own};
    if (!states.empty()) column.states = states[columns.size()];
    columns.emplace_back(column);
  }
  return Dataset::from_columns(columns, counts);
}

/// Each column is mostly a random function of up to three earlier ones.
inline Dataset random_table(Random& random, std::size_t rows, const std::vector<int>& states,
                            bool weighted = false) {
  std::vector<std::vector<int>> columns;
  for (const int count : states) {
    std::vector<int> sources(columns.empty() ? 0 : random.below(4));
    for (int& source : sources) source = random.below(columns.size());
    const std::uint64_t salt = random.next();
    const double noise = random.chance(0.15) ? 0 : 0.05 + 0.4 * random.unit();
    std::vector<int> column(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint64_t key = salt;
      for (const int source : sources) key = scramble(key + columns[source][row]);
      column[row] = sources.empty() || random.chance(noise) ? random.below(count)
                                                            : static_cast<int>(key % count);
    }
    columns.push_back(column);
  }
  std::vector<std::uint32_t> counts(weighted ? rows : 0);
  for (std::uint32_t& count : counts) count = random.chance(0.3) ? random.below(40) : 1;
  if (weighted) counts.front() = 9;
  return discrete_table(columns, states, counts);
}

inline std::vector<int> random_states(Random& random, std::size_t variables, int fewest, int most) {
  std::vector<int> states(variables);
  for (int& count : states) count = fewest + random.below(most - fewest + 1);
  return states;
}

/// By configuration of the parents, the count of each state of the child that occurs.
template <class Set>
auto naive_counts(const Dataset& data, int child, const Set& parents) {
  std::map<std::vector<int>, std::map<int, std::uint32_t>> counts;
  std::vector<int> configuration;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    configuration.clear();
    for (const int parent : parents) configuration.push_back(data.at(row, parent));
    if (count_of(data, row) > 0) counts[configuration][data.at(row, child)] += count_of(data, row);
  }
  return counts;
}

inline constexpr double kSampleSize = 3;

template <class Set>
double naive_score(const Dataset& data, const std::string& score, int child, const Set& parents) {
  const double r = data.states(child);
  double q = 1;
  for (const int parent : parents) q *= data.states(parent);
  double sum = 0;
  for (const auto& [configuration, cells] : naive_counts(data, child, parents)) {
    double total = 0;
    for (const auto& [state, count] : cells) total += count;
    const double prior = kSampleSize / q;
    if (score == "bdeu") sum += std::lgamma(prior) - std::lgamma(prior + total);
    for (const auto& [state, count] : cells) {
      sum += score == "bdeu" ? std::lgamma(prior / r + count) - std::lgamma(prior / r)
                             : count * std::log(count / total);
    }
  }
  if (score == "bdeu") return sum;
  return sum - (r - 1) * q * (score == "bic" ? std::log(data.observations()) / 2 : 1);
}

inline std::unique_ptr<const Metric> metric_named(const std::string& score, const Dataset& data) {
  if (score == "bdeu") return std::make_unique<Bdeu>(kSampleSize, data.observations());
  const double weight = score == "bic" ? std::log(data.observations()) / 2 : 1;
  return std::make_unique<PenalisedLikelihood>(weight, data.observations());
}

inline ParentSet set_of(Word members) {
  ParentSet set;
  for_each_bit(members, [&](int member) { set.insert(member); });
  return set;
}

/// A search for any graph under a score.
inline Problem problem_for(const LocalScore& score) {
  Problem problem(score.variables());
  problem.threads = problem.chains = 2;
  problem.memory = 1e8;
  problem.use(score);
  for (int child = 0; child < score.variables(); ++child) {
    problem.base.push_back({score.score_one({child, {}}, problem.worker(0)).score, {}});
  }
  return problem;
}

/// A table made ready for the searches, with no constraints.
struct Prepared {
  Prepared(const Dataset& data, const std::string& name, const Kernel& kernel = active_kernel())
      : score(data, metric_named(name, data), kernel), problem(problem_for(score)) {
    score.build(2, budget);
  }

  ProgressMonitor monitor;
  Budget budget{monitor};
  CountScore score;
  Problem problem;
};

}  // namespace testing
