// A prior under which a CPT's rows borrow counts from each other.
//
// Real CPTs repeat rows, ignore a parent in some contexts, change by degrees, or combine their
// parents' effects one by one. So a row's prior is a mixture of Dirichlet distributions, with one
// or more for each of these. EM fits the weights to the family's counts, and a row is its posterior
// mean. No component is made from the counts of the row that it explains.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/log_gamma.hpp"

namespace bnfastcore::detail {

class MixturePrior {
 public:
  /// A larger CPT is mostly rows that never occur, and would take seconds.
  static constexpr std::size_t kMostCells = 1 << 19;

  /// `base` has the pseudocount of each state under the one Dirichlet that fits all the rows.
  MixturePrior(const std::vector<double>& counts, const std::vector<int>& parent_states,
               std::vector<double> base)
      : counts_(counts),
        base_(std::move(base)),
        states_(base_.size()),
        strength_(std::accumulate(base_.begin(), base_.end(), 0.0)),
        totals_(counts.size() / states_),
        votes_(states_),
        combined_(states_),
        component_(states_) {
    std::size_t stride = totals_.size();
    for (const std::size_t states : parent_states) {
      stride /= states;
      parents_.push_back({states, stride, std::vector<double>(counts.size() / states),
                          std::vector<double>(states * states_)});
    }
    for (std::size_t row = 0; row < totals_.size(); ++row) add_row(row);
    fullest_ = seen_;
    std::stable_sort(fullest_.begin(), fullest_.end(),
                     [&](std::size_t a, std::size_t b) { return totals_[a] > totals_[b]; });
    fullest_.resize(std::min(fullest_.size(), kFullestRows));
  }

  std::vector<double> posterior_means(const Cancellation& cancellation) {
    std::vector<double> weights;
    for_each_component(0, [&](double weight) { weights.push_back(weight); });
    scale_to_one(weights);
    const std::vector<double> likelihoods = relative_likelihoods(weights.size(), cancellation);
    fit(weights, likelihoods, cancellation);

    std::vector<double> cpt(counts_.size());
    const double* likelihood = likelihoods.data();
    for (std::size_t row = 0; row < totals_.size(); ++row) {
      cancellation.tick(weights.size() * states_);
      std::vector<double> shares = weights;
      if (totals_[row] > 0) {
        for (double& share : shares) share *= *likelihood++;
        scale_to_one(shares);
      }
      auto share = shares.begin();
      for_each_component(row, [&](double) {
        const double scale =
            *share++ / std::accumulate(component_.begin(), component_.end(), totals_[row]);
        for (std::size_t state = 0; state < states_; ++state)
          cpt[row * states_ + state] += scale * (cells(row)[state] + component_[state]);
      });
    }
    return cpt;
  }

 private:
  /// So many rows may be repeated elsewhere in the CPT. Each takes time in every row.
  static constexpr std::size_t kFullestRows = 24;
  /// What another row's count is worth, since rows are seldom exactly alike.
  static constexpr double kBorrowed = 0.5;
  /// The first weights count as so many rows, which keeps a small CPT from fitting its noise.
  static constexpr double kRowsForFirstWeights = 3;
  static constexpr int kIterations = 10;

  struct Parent {
    std::size_t states, stride;
    std::vector<double> pooled;  ///< The counts with this parent summed out.
    std::vector<double> votes;   ///< By this parent's state.

    std::size_t state(std::size_t row) const { return row / stride % states; }
    std::size_t context(std::size_t row) const {
      return row / (stride * states) * stride + row % stride;
    }
  };

  static void scale_to_one(std::vector<double>& values) {
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value /= total;
  }

  const double* cells(std::size_t row) const { return &counts_[row * states_]; }
  /// A row has about one vote however full it is, so that the common ones do not speak for all.
  double vote(std::size_t row, std::size_t state) const {
    return cells(row)[state] / (totals_[row] + strength_);
  }

  void add_row(std::size_t row) {
    totals_[row] = std::accumulate(cells(row), cells(row) + states_, 0.0);
    if (totals_[row] <= 0) return;
    seen_.push_back(row);
    for (std::size_t state = 0; state < states_; ++state) {
      votes_[state] += vote(row, state);
      for (Parent& parent : parents_) {
        parent.pooled[parent.context(row) * states_ + state] += cells(row)[state];
        parent.votes[parent.state(row) * states_ + state] += vote(row, state);
      }
    }
  }

  /// Calls `visit(first weight)` with `component_` set to each Dirichlet's pseudocounts in turn.
  template <class Visit>
  void for_each_component(std::size_t row, const Visit& visit) {
    const auto offer = [&](double weight, const auto& pseudocount) {
      for (std::size_t state = 0; state < states_; ++state) component_[state] = pseudocount(state);
      visit(weight);
    };
    const auto offer_row = [&](double weight, std::size_t other) {
      const double worth = other == row ? 0 : kBorrowed;
      offer(weight, [&](std::size_t state) { return base_[state] + worth * cells(other)[state]; });
    };
    for (const double scale : {0.1, 1.0, 10.0})
      offer(scale == 1 ? 1 : 0.1, [&](std::size_t state) { return scale * base_[state]; });
    for (const std::size_t other : fullest_) offer_row(1.0 / kFullestRows, other);

    const double share = 1.0 / static_cast<double>(parents_.size());
    for (const Parent& parent : parents_) {
      const double* pooled = &parent.pooled[parent.context(row) * states_];
      offer(share / 2, [&](std::size_t state) {
        return base_[state] + kBorrowed * (pooled[state] - cells(row)[state]);
      });
      if (parent.states <= 2) continue;
      offer_row(share / 4, parent.state(row) > 0 ? row - parent.stride : row);
      offer_row(share / 4, parent.state(row) + 1 < parent.states ? row + parent.stride : row);
    }
    if (parents_.size() < 2) return;
    combine_parents(row);
    for (const double scale : {3.0, 30.0})
      offer(0.5, [&](std::size_t state) { return scale * strength_ * combined_[state]; });
  }

  /// Naive Bayes, from the other rows' votes.
  void combine_parents(std::size_t row) {
    for (std::size_t state = 0; state < states_; ++state) {
      const auto others = [&](double votes) {
        return votes - vote(row, state) + base_[state] / strength_;
      };
      const double overall = others(votes_[state]);
      combined_[state] = overall;
      for (const Parent& parent : parents_)
        combined_[state] *= others(parent.votes[parent.state(row) * states_ + state]) / overall;
    }
    scale_to_one(combined_);
  }

  double log_likelihood(std::size_t row) const {
    const double strength = std::accumulate(component_.begin(), component_.end(), 0.0);
    double sum = log_gamma(strength) - log_gamma(strength + totals_[row]);
    for (std::size_t state = 0; state < states_; ++state) {
      if (const double count = cells(row)[state]; count > 0)
        sum += log_gamma(component_[state] + count) - log_gamma(component_[state]);
    }
    return sum;
  }

  /// By seen row and component, as a share of the row's highest.
  std::vector<double> relative_likelihoods(std::size_t components,
                                           const Cancellation& cancellation) {
    std::vector<double> likelihoods;
    likelihoods.reserve(seen_.size() * components);
    for (const std::size_t row : seen_) {
      cancellation.tick(20 * components * states_);
      for_each_component(row, [&](double) { likelihoods.push_back(log_likelihood(row)); });
      const auto first = likelihoods.end() - components;
      const double highest = *std::max_element(first, likelihoods.end());
      for (auto entry = first; entry != likelihoods.end(); ++entry)
        *entry = std::exp(*entry - highest);
    }
    return likelihoods;
  }

  static void fit(std::vector<double>& weights, const std::vector<double>& likelihoods,
                  const Cancellation& cancellation) {
    std::vector<double> first = weights;
    for (double& weight : first) weight *= kRowsForFirstWeights;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      std::vector<double> next = first;
      for (auto row = likelihoods.begin(); row != likelihoods.end(); row += weights.size()) {
        cancellation.tick(weights.size());
        const double total = std::inner_product(weights.begin(), weights.end(), row, 0.0);
        for (std::size_t index = 0; index < weights.size(); ++index)
          next[index] += weights[index] * row[index] / total;
      }
      scale_to_one(next);
      weights = std::move(next);
    }
  }

  const std::vector<double>& counts_;
  std::vector<double> base_;
  std::size_t states_;
  double strength_;
  std::vector<double> totals_;  ///< By row.
  std::vector<double> votes_;   ///< By state.
  std::vector<Parent> parents_;
  std::vector<std::size_t> seen_, fullest_;
  std::vector<double> combined_, component_;
};

}  // namespace bnfastcore::detail
