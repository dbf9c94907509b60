// The options that serve a goal. These rules are the same for all data.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/score/plain_table.hpp"

namespace bnfastcore::detail {

inline Dataset filled_by_chance(const Dataset& data) {
  Random random(0);
  return data.has_missing() ? missing_drawn_independently(spread_counts(data), random) : data;
}

/// The flexible score, unless the table plainly has no use for it.
inline const char* suited_score(const Dataset& data) {
  return is_plain(data, [](const Dataset& rows) { return filled_by_chance(rows); }) ? "adaptive"
                                                                                    : "flexible";
}

/// The share of the variables that gain from some single parent, estimated from a few.
inline double dependent_share(const Dataset& data, const Options& options) {
  // The share matters only to within a factor of two, and each variable takes a pass.
  constexpr int kSampled = 32;
  constexpr std::size_t kMostRows = 20'000;
  ProgressMonitor monitor(options.progress);
  const Budget budget(monitor);
  Random random(0);
  const Dataset table = at_most_rows(filled_by_chance(data), kMostRows);
  const int threads = thread_count(options.threads);
  const std::unique_ptr<LocalScore> score = score_for(table, options, threads, budget);
  std::vector<int> sampled = random_order(table.variables(), random);
  sampled.resize(std::min(kSampled, table.variables()));
  std::vector<char> gains(sampled.size());
  parallel_for(sampled.size(), threads, [&](int number, int /*worker*/) {
    if (budget.interrupted()) throw Cancelled();
    const std::unique_ptr<Worker> worker = score->worker();
    const Family alone{sampled[number], {}};
    const Pass pass{alone, score->score_one(alone, *worker).score};
    Extensions gaining;
    score->extend({&pass, 1}, &gaining, *worker);
    gains[number] = gaining.found.empty() ? 0 : 1;
  });
  return static_cast<double>(std::count(gains.begin(), gains.end(), 1)) /
         static_cast<double>(gains.size());
}

/// An arc costs the log odds against it. Where each of n variables has about one parent, that is
/// ln n; where only a share s of them has, it is ln(n / s).
inline Options for_structure(const Dataset& data, Options options,
                             const std::optional<std::string>& score) {
  // Times ln n. Past this no more arcs of chance are left to stop, even among independent columns.
  constexpr double kHighestCost = 1.5;
  const double usual = std::log(data.variables());
  options.score = score ? *score : suited_score(data);
  options.prior = Prior::fitted();
  // The flexible score would take as long to prepare as to search, so the adaptive one stands in.
  Options probe = options;
  if (checked_score(options).has(kFlexible)) probe.score = "adaptive";
  set_cost_of_arc(probe, data.variables(), kHighestCost * usual);
  const double suited = usual - std::log(dependent_share(data, probe));
  set_cost_of_arc(options, data.variables(), std::min(kHighestCost * usual, suited));
  return options;
}

}  // namespace bnfastcore::detail
