// Mini-bucket elimination (Dechter and Rish 2003): what the variables still to be drawn are
// expected to say of those before them.
//
// Variables are summed out from the last to the first. A bucket whose product would be too large is
// split, and each part takes loopy propagation's messages in place of the other parts. With no
// split the result is exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "bnfastcore/infer/sampling/loopy_propagation.hpp"
#include "bnfastcore/infer/tree/potentials.hpp"

namespace bnfastcore::detail {

/// The graph's scopes are ascending.
class MiniBuckets {
 public:
  using Factor = FactorGraph::Factor;

  MiniBuckets(const FactorGraph& graph, double most_cells, const Cancellation& cancellation)
      : graph_(graph), messages_(graph.states().size()), codes_(graph.states().size()) {
    std::vector<std::vector<const Factor*>> buckets(messages_.size());
    for (const Factor& factor : graph.factors()) buckets[factor.scope.back()].push_back(&factor);
    for (std::size_t variable = buckets.size(); variable-- > 0;) {
      std::vector<const Factor*>& bucket = buckets[variable];
      for (const Factor& message : messages_[variable]) bucket.push_back(&message);
      const std::vector<Part> parts = split(bucket, most_cells, cancellation);
      exact_ = exact_ && parts.size() <= 1;
      for (const Part& part : parts) {
        if (part.scope.size() > 1)
          messages_[part.scope.end()[-2]].push_back(sum_out(part, cancellation));
      }
    }
  }

  bool exact() const { return exact_; }
  /// Those whose last member is this variable.
  std::vector<Factor>& messages(int variable) { return messages_[variable]; }

 private:
  struct Part {
    std::vector<int> scope;
    std::vector<const Factor*> factors;
  };

  /// First fit, the widest factor first.
  std::vector<Part> split(std::vector<const Factor*>& bucket, double most_cells,
                          const Cancellation& cancellation) const {
    std::stable_sort(bucket.begin(), bucket.end(), [](const Factor* a, const Factor* b) {
      return a->logs.size() > b->logs.size();
    });
    std::vector<Part> parts;
    for (const Factor* factor : bucket) {
      std::vector<int> scope;
      const auto fits = [&](const Part& part) {
        scope.clear();
        std::set_union(part.scope.begin(), part.scope.end(), factor->scope.begin(),
                       factor->scope.end(), std::back_inserter(scope));
        cancellation.tick(5 * scope.size());
        return scope == part.scope || cells_of(scope, graph_.states()) <= most_cells;
      };
      const auto home = std::find_if(parts.begin(), parts.end(), fits);
      if (home == parts.end()) {
        parts.push_back({factor->scope, {factor}});
      } else {
        home->scope = scope;
        home->factors.push_back(factor);
      }
    }
    return parts;
  }

  /// The result stands for its factors, so it counts as having sent all that they did.
  Factor sum_out(const Part& part, const Cancellation& cancellation) {
    Factor result = graph_.unit_factor(part.scope);
    for (const Factor* factor : part.factors) {
      for (std::size_t place = 0; place < factor->scope.size(); ++place) {
        const auto member = std::find(part.scope.begin(), part.scope.end(), factor->scope[place]);
        std::vector<double>& sum = result.sent[member - part.scope.begin()];
        std::transform(sum.begin(), sum.end(), factor->sent[place].begin(), sum.begin(),
                       std::plus<>());
      }
    }
    std::vector<double> from_others = graph_.received(result, part.scope.size() - 1);
    for (double& weight : from_others) weight = std::log(weight);
    codes_[result.scope.back()] = 0;
    result.scope.pop_back();
    result.sent.pop_back();
    std::vector<double> terms;
    for_each_configuration(result.scope, graph_.states(), codes_, [&](std::size_t /*entry*/) {
      cancellation.tick(5 * (part.scope.size() + from_others.size()) * part.factors.size());
      terms = from_others;
      for (const Factor* factor : part.factors) {
        const double* entry = &factor->logs[entry_of(factor->scope, graph_.states(), codes_)];
        for (double& term : terms) term += *entry++;
      }
      result.logs.push_back(normalise_logarithms(terms));
    });
    return result;
  }

  const FactorGraph& graph_;
  std::vector<std::vector<Factor>> messages_;
  std::vector<int> codes_;
  bool exact_ = true;
};

}  // namespace bnfastcore::detail
