// A model's population, split by the values of some variables; and where it lacks a cause's value.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/overlap.hpp"
#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/model/sampling.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class Strata {
 public:
  /// Values of the members, each with its probability.
  using Shares = std::map<std::vector<double>, double>;

  /// They are listed if that can be done exactly, and otherwise so many are drawn.
  Strata(const Inference& inference, std::vector<int> members, std::size_t draws,
         const InferenceOptions& options)
      : inference_(inference), members_(std::move(members)), options_(options), shares_(listed()) {
    if (shares_.empty()) draw(draws);
  }

  const Shares& shares() const { return shares_; }
  bool drawn() const { return drawn_; }

  std::vector<Observation> evidence(const std::vector<double>& values) const {
    std::vector<Observation> result;
    result.reserve(members_.size());
    for (std::size_t place = 0; place < members_.size(); ++place)
      result.push_back({members_[place], values[place]});
    return result;
  }

  /// The draws for one stratum's query, if that cannot be exact.
  std::optional<std::size_t> samples() const {
    if (!options_.samples && inference_.model().all_tables()) return std::nullopt;
    return std::max(kFewestSamples, options_.samples.value_or(kSamplesInAll) / shares_.size());
  }

  /// Whether a model that was fitted to so many rows expects next to none with this state here,
  /// though it would expect many at the state's `overall` probability.
  bool lacks(const Observation& setting, double overall, const std::vector<double>& values,
             double share, double sample_size) const {
    constexpr double kFewRows = 3;  // a prior adds about one
    const double rows = sample_size * (drawn_ ? 1 : share);
    if (rows * overall < kTellingAbsence) return false;
    InferenceOptions options = options_;
    options.samples = samples();
    options.threads = 1;
    const double chance = inference_.marginals({setting.variable}, evidence(values), options)
                              .front()
                              .probabilities[static_cast<int>(setting.value)];
    return rows * chance < kFewRows && chance < overall / kTellingAbsence;
  }

 private:
  /// Each costs a query or two.
  static constexpr double kMostListed = 4096;
  /// The draws of a query that cannot be exact are shared among the strata, down to so few each.
  static constexpr std::size_t kSamplesInAll = 20'000;
  static constexpr std::size_t kFewestSamples = 200;

  /// None if they cannot be listed.
  Shares listed() const {
    const Model& model = inference_.model();
    const auto is_linear = [&](int variable) {
      return model.local(variable).as_linear_gaussian() && model.scale(variable)->knots.empty();
    };
    if (std::all_of(model.order().begin(), model.order().end(), is_linear)) {
      std::vector<double> means;  // any one stratum will do, since all have the same effect
      for (const Posterior& prior : inference_.marginals(members_, {}, options_))
        means.push_back(prior.continuous.value().mean());
      return {{means, 1}};
    }
    if (any_of(members_, [&](int member) { return model.continuous(member); }) ||
        cells_of(members_, model.states()) > kMostListed)
      return {};
    const Posterior joint = inference_.joint(members_, {}, options_);
    Shares shares;
    std::vector<int> codes(model.variables());
    for_each_configuration(members_, model.states(), codes, [&](std::size_t entry) {
      if (!joint.exact || joint.probabilities[entry] == 0) return;
      std::vector<double> values(members_.begin(), members_.end());
      for (std::size_t place = 0; place < values.size(); ++place)
        values[place] = codes[members_[place]];
      shares.emplace(std::move(values), joint.probabilities[entry]);
    });
    return shares;
  }

  void draw(std::size_t draws) {
    drawn_ = true;
    const Dataset rows = sample(inference_.model(), draws, options_.seed, options_.progress);
    std::vector<double> values;
    for (std::size_t row = 0; row < draws; ++row) {
      values.clear();
      for (const int member : members_)
        values.push_back(rows.continuous(member) ? rows.values(member)[row] : rows.at(row, member));
      shares_[values] += 1.0 / static_cast<double>(draws);
    }
  }

  const Inference& inference_;
  std::vector<int> members_;
  const InferenceOptions& options_;
  Shares shares_;
  bool drawn_ = false;
};

/// The share of the population that lacks a state, in strata of the confounders; 0 if that is
/// negligible. Only strata that agree with the evidence count.
inline double share_lacking(const Inference& inference, const Observation& setting,
                            const std::vector<int>& confounders,
                            const std::vector<Observation>& evidence, double sample_size,
                            const InferenceOptions& options) {
  constexpr std::size_t kDraws = 200;
  const Model& model = inference.model();
  if (confounders.empty() || model.continuous(setting.variable)) return 0;
  const Strata strata(inference, confounders, kDraws, options);
  const double overall = inference.marginals({setting.variable}, {}, options)
                             .front()
                             .probabilities[static_cast<int>(setting.value)];
  double lacking = 0, total = 0;
  for (const auto& [own, share] : strata.shares()) {
    std::vector<double> values = own;
    bool agrees = true;
    for (const auto& [variable, value] : evidence) {
      const auto place = std::find(confounders.begin(), confounders.end(), variable);
      if (place == confounders.end()) continue;
      const double before = std::exchange(values[place - confounders.begin()], value);
      agrees = agrees && (model.continuous(variable) || before == value);
    }
    total += agrees ? share : 0;
    if (agrees && strata.lacks(setting, overall, values, share, sample_size)) lacking += share;
  }
  return lacking > kNegligibleShare * total ? lacking / total : 0;
}

}  // namespace bnfastcore::detail
