// What setting one variable does to another, and how far the equivalence class settles that.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/adjustment.hpp"
#include "bnfastcore/causal/intervention.hpp"
#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/model/sampling.hpp"

namespace bnfastcore {

struct EffectOptions {
  /// Two values of the cause. By default its first and last state, or its quartiles.
  std::optional<std::array<double, 2>> between{};
  /// The state of a discrete outcome whose probability is followed. By default its last.
  std::optional<int> state{};
  Knowledge knowledge{};
  InferenceOptions inference{};
};

struct Effect {
  std::array<double, 2> between{};
  /// The change in the state's probability, or in a continuous outcome's mean, by the model's own
  /// arcs. For a continuous cause it is per unit.
  double value = 0;
  /// The least and the greatest value over the equivalence class.
  double low = 0;
  double high = 0;
  bool identified = true;  ///< Whether all graphs of the class give the same effect.
  /// One for each effect that the class allows, that of the model's own arcs first.
  std::vector<Adjustment> adjustments;
  /// The largest of those of `value`, `low` and `high`; 0 if no sampling was needed.
  double standard_error = 0;
};

namespace detail {

/// The outcome's expectation at one value of the cause, less that at another.
class Contrast {
 public:
  /// The ends differ only where the model rules the cause's value out in some stratum.
  struct Range {
    double low = 0;
    double high = 0;
    double variance = 0;
  };

  Contrast(const Inference& inference, int cause, int outcome, const EffectOptions& options)
      : inference_(inference),
        model_(inference.model()),
        cause_(cause),
        outcome_(outcome),
        state_(options.state.value_or(model_.states()[outcome] - 1)),
        options_(options.inference),
        between_(options.between ? *options.between : default_values()) {
    if (!model_.continuous(outcome)) {
      check_value(model_, outcome, state_);
    } else if (options.state) {
      fail(Named{outcome}, " is continuous, so it has no state to follow");
    }
    for (const double value : between_) check_value(model_, cause, value);
    if (between_[0] == between_[1]) fail("an effect needs two different values of ", Named{cause});
  }

  const std::array<double, 2>& between() const { return between_; }

  Range by_intervention() {
    const Inference set(intervened(model_, {cause_}), inference_.elimination_order());
    return difference(
        [&](double value) { return expectation(set, {{cause_, value}}, options_.samples); });
  }

  /// Another graph of the class has the same distribution, so this model answers for it.
  Range by_adjustment(const std::vector<int>& adjusted, const Cancellation& cancellation) {
    Strata strata = exact_strata(adjusted);
    const bool drawn = strata.empty();
    if (drawn) strata = drawn_strata(adjusted);
    std::optional<std::size_t> samples;
    if (options_.samples || !model_.all_tables())
      samples = std::max(kFewestSamples, options_.samples.value_or(kSamplesInAll) / strata.size());
    Range sum;
    double squares = 0;
    for (const auto& [values, share] : strata) {
      cancellation.check();
      const Range change = in_stratum(adjusted, values, samples);
      sum.low += share * change.low;
      sum.high += share * change.high;
      sum.variance += share * share * change.variance;
      squares += share * change.low * change.low;
    }
    if (drawn && std::isfinite(sum.low))
      sum.variance += std::max(0.0, squares - sum.low * sum.low) / kDrawnStrata;
    return sum;
  }

 private:
  /// Values of an adjustment set, each with its probability.
  using Strata = std::map<std::vector<double>, double>;

  /// An adjustment set's configurations are summed over up to so many, and past that so many are
  /// drawn. Each costs two queries.
  static constexpr double kMostStrata = 4096;
  static constexpr std::size_t kDrawnStrata = 1000;
  /// The draws of a query that cannot be exact are shared among the strata, down to so few each.
  static constexpr std::size_t kSamplesInAll = 20'000;
  static constexpr std::size_t kFewestSamples = 200;

  std::array<double, 2> default_values() const {
    if (!model_.continuous(cause_)) return {0, model_.states()[cause_] - 1.0};
    const auto prior = inference_.marginals({cause_}, {}, options_).front().continuous.value();
    return {prior.quantile(0.25), prior.quantile(0.75)};
  }

  Range expectation(const Inference& inference, const std::vector<Observation>& evidence,
                    std::optional<std::size_t> samples) {
    InferenceOptions options = options_;
    options.samples = samples;
    if (samples != options_.samples) options.threads = 1;  // a stratum has too few draws to share
    options.seed = seeds_.next();
    const Posterior answer = inference.marginals({outcome_}, evidence, options).front();
    const double mean =
        answer.continuous ? answer.continuous->mean() : answer.probabilities[state_];
    const double error = answer.exact ? 0 : answer.standard_errors[answer.continuous ? 0 : state_];
    return {mean, mean, error * error};
  }

  template <class ExpectationAt>
  Range difference(const ExpectationAt& expectation_at) const {
    const Range before = expectation_at(between_[0]);
    const Range after = expectation_at(between_[1]);
    const double unit = model_.continuous(cause_) ? between_[1] - between_[0] : 1;
    const auto [low, high] =
        std::minmax({(after.low - before.high) / unit, (after.high - before.low) / unit});
    return {low, high, (before.variance + after.variance) / (unit * unit)};
  }

  Range in_stratum(const std::vector<int>& adjusted, const std::vector<double>& values,
                   std::optional<std::size_t> samples) {
    std::vector<Observation> evidence{{cause_, 0}};
    for (std::size_t place = 0; place < adjusted.size(); ++place)
      evidence.push_back({adjusted[place], values[place]});
    return difference([&](double value) -> Range {
      evidence.front().value = value;
      try {
        return expectation(inference_, evidence, samples);
      } catch (const ImpossibleEvidence&) {  // the value never occurs here: anything might follow
        return model_.continuous(outcome_) ? Range{-kInfinity, kInfinity} : Range{0, 1};
      }
    });
  }

  /// None if they cannot be listed.
  Strata exact_strata(const std::vector<int>& adjusted) const {
    const auto is_linear = [&](int variable) {
      return model_.local(variable).as_linear_gaussian() && model_.scale(variable)->knots.empty();
    };
    if (std::all_of(model_.order().begin(), model_.order().end(), is_linear)) {
      std::vector<double> means;  // any one stratum will do, since all have the same effect
      for (const Posterior& prior : inference_.marginals(adjusted, {}, options_))
        means.push_back(prior.continuous.value().mean());
      return {{means, 1}};
    }
    if (std::any_of(adjusted.begin(), adjusted.end(),
                    [&](int member) { return model_.continuous(member); }) ||
        cells_of(adjusted, model_.states()) > kMostStrata)
      return {};
    const Posterior joint = inference_.joint(adjusted, {}, options_);
    Strata strata;
    std::vector<int> codes(model_.variables());
    for_each_configuration(adjusted, model_.states(), codes, [&](std::size_t entry) {
      if (!joint.exact || joint.probabilities[entry] == 0) return;
      std::vector<double> values(adjusted.begin(), adjusted.end());
      for (std::size_t place = 0; place < values.size(); ++place)
        values[place] = codes[adjusted[place]];
      strata.emplace(std::move(values), joint.probabilities[entry]);
    });
    return strata;
  }

  Strata drawn_strata(const std::vector<int>& adjusted) const {
    const Dataset rows = sample(model_, kDrawnStrata, options_.seed, options_.progress);
    Strata strata;
    std::vector<double> values;
    for (std::size_t row = 0; row < kDrawnStrata; ++row) {
      values.clear();
      for (const int member : adjusted)
        values.push_back(rows.continuous(member) ? rows.values(member)[row] : rows.at(row, member));
      strata[values] += 1.0 / kDrawnStrata;
    }
    return strata;
  }

  const Inference& inference_;
  const Model& model_;
  int cause_, outcome_, state_;
  const InferenceOptions& options_;
  std::array<double, 2> between_;
  Random seeds_{options_.seed};
};

}  // namespace detail

/// The total effect of setting the cause. It assumes that no unobserved variable causes two of the
/// model's.
inline Effect effect(const Inference& inference, int cause, int outcome,
                     const EffectOptions& options = {}) {
  const ProgressCallback& progress = options.inference.progress;
  const std::vector<Adjustment> sets =
      adjustments(inference.model().parents(), cause, outcome, options.knowledge, progress);
  detail::Contrast contrast(inference, cause, outcome, options);
  const auto own = sets.front() ? contrast.by_intervention() : detail::Contrast::Range{};
  Effect result{contrast.between(),     own.low, own.low, own.high, sets.size() == 1, sets,
                std::sqrt(own.variance)};
  detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
    for (auto set = sets.begin() + 1; set != sets.end(); ++set) {
      const auto other = *set ? contrast.by_adjustment(**set, cancellation) : decltype(own){};
      result.low = std::min(result.low, other.low);
      result.high = std::max(result.high, other.high);
      result.standard_error = std::max(result.standard_error, std::sqrt(other.variance));
    }
  });
  return result;
}

}  // namespace bnfastcore
