// Loopy belief propagation (Murphy, Weiss and Jordan 1999). Its messages only guide a sampler, so
// a few sweeps will do. A message is 0 only for a state that is impossible.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore::detail {

/// Weights in proportion to the exponentials, of which the largest is 1. None that is positive is
/// less than the floor.
inline std::vector<double> floored_weights(std::vector<double> logs, double floor) {
  const double largest = *std::max_element(logs.begin(), logs.end());
  for (double& entry : logs)
    entry = entry == -kInfinity ? 0 : std::max(floor, std::exp(entry - largest));
  return logs;
}

/// Variables are numbered from 0.
class FactorGraph {
 public:
  /// With no more cells in a factor than this, no product of floored weights underflows.
  static constexpr double kMostCells = 1 << 16;

  struct Factor {
    std::vector<int> scope;
    std::vector<double> logs;               ///< Row-major over the scope.
    std::vector<std::vector<double>> sent;  ///< To each member, in logarithms.
  };

  explicit FactorGraph(std::vector<int> states) : states_(std::move(states)) {
    for (const int count : states_) beliefs_.emplace_back(count);
  }

  const std::vector<int>& states() const { return states_; }
  const std::vector<Factor>& factors() const { return factors_; }

  Factor unit_factor(std::vector<int> scope) const {
    Factor factor{std::move(scope), {}, {}};
    for (const int member : factor.scope) factor.sent.emplace_back(states_[member]);
    return factor;
  }

  void add(std::vector<int> scope, std::vector<double> logs) {
    factors_.emplace_back(unit_factor(std::move(scope))).logs = std::move(logs);
  }

  /// Sweeps the factors forwards and back, which suits an order that has parents first.
  void propagate(const Cancellation& cancellation) {
    std::vector<std::vector<double>> tables;
    tables.reserve(factors_.size());
    for (const Factor& factor : factors_)
      tables.push_back(floored_weights(factor.logs, kLeastEntry));
    std::vector<int> codes(states_.size());
    const auto visit = [&](std::size_t index) {
      cancellation.tick(5 * tables[index].size() * factors_[index].scope.size());
      update(factors_[index], tables[index], codes);
    };
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (std::size_t index = 0; index < factors_.size(); ++index) visit(index);
      for (std::size_t index = factors_.size(); index-- > 0;) visit(index);
    }
  }

  /// What a member has been sent by all factors but this one, as weights.
  std::vector<double> received(const Factor& factor, std::size_t place) const {
    std::vector<double> logs = beliefs_[factor.scope[place]];
    for (std::size_t state = 0; state < logs.size(); ++state) {
      if (logs[state] > -kInfinity) logs[state] -= factor.sent[place][state];
    }
    return floored_weights(std::move(logs), kLeastMessage);
  }

 private:
  static constexpr int kSweeps = 3;
  static constexpr double kLeastEntry = 1e-100;
  static constexpr double kLeastMessage = 1e-12;

  void update(Factor& factor, const std::vector<double>& table, std::vector<int>& codes) {
    const std::vector<int>& scope = factor.scope;
    std::vector<std::vector<double>> messages;
    std::vector<std::vector<double>> sums;
    for (std::size_t place = 0; place < scope.size(); ++place) {
      messages.push_back(received(factor, place));
      sums.emplace_back(states_[scope[place]]);
    }
    for_each_configuration(scope, states_, codes, [&](std::size_t entry) {
      double product = table[entry];
      for (std::size_t place = 0; place < scope.size(); ++place)
        product *= messages[place][codes[scope[place]]];
      for (std::size_t place = 0; place < scope.size(); ++place)
        sums[place][codes[scope[place]]] += product;
    });
    for (std::size_t place = 0; place < scope.size(); ++place) {
      std::vector<double>& belief = beliefs_[scope[place]];
      for (std::size_t state = 0; state < belief.size(); ++state) {
        if (belief[state] == -kInfinity) continue;
        const double sent = std::log(sums[place][state] / messages[place][state]);
        belief[state] += sent - std::exchange(factor.sent[place][state], sent);
      }
    }
  }

  std::vector<int> states_;
  std::vector<std::vector<double>> beliefs_;  ///< By variable, the sum of what it was sent.
  std::vector<Factor> factors_;
};

}  // namespace bnfastcore::detail
