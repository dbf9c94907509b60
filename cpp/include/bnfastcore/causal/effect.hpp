// What setting one variable does to another, and how far the equivalence class settles that.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/adjustment.hpp"
#include "bnfastcore/causal/intervention.hpp"
#include "bnfastcore/causal/strata.hpp"
#include "bnfastcore/infer/inference.hpp"

namespace bnfastcore {

struct EffectOptions {
  /// Two values of the cause. By default its first and last state, or its quartiles.
  std::optional<std::array<double, 2>> between{};
  /// The state of a discrete outcome whose probability is followed. By default its last.
  std::optional<int> state{};
  Knowledge knowledge{};
  InferenceOptions inference{};
  /// In place of `state`: a number for each state, whose mean is followed. NaN leaves a state out.
  std::vector<double> numbers{};
  /// Of the rows that the model was fitted to. With it, strata in which they had only one of the
  /// cause's two states widen the range.
  double sample_size = 0;
};

struct Effect {
  std::array<double, 2> between{};
  /// The change in the state's probability, or in a continuous outcome's mean, by the model's own
  /// arcs. For a continuous cause it is per unit.
  double value = 0;
  /// The least and the greatest value over the equivalence class.
  double low = 0;
  double high = 0;
  /// Whether all graphs of the class give the same effect, and both values occur everywhere.
  bool identified = true;
  /// One for each effect that the class allows, that of the model's own arcs first.
  std::vector<Adjustment> adjustments;
  /// By adjustment: the share of the population in which both values occur, and the effect there.
  std::vector<double> overlaps, values;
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
    double overlap = 1;  ///< The share of the strata in which they do not differ.
    double known = 0;    ///< Those strata's part of the sum.
  };

  Contrast(const Inference& inference, int cause, int outcome, const EffectOptions& options)
      : inference_(inference),
        model_(inference.model()),
        cause_(cause),
        outcome_(outcome),
        state_(options.state.value_or(model_.states()[outcome] - 1)),
        numbers_(options.numbers),
        sample_size_(options.sample_size),
        options_(options.inference),
        between_(options.between ? *options.between : default_values()) {
    if (!model_.continuous(outcome)) {
      check_value(model_, outcome, state_);
      if (numbers_.empty()) {
        numbers_.resize(model_.states()[outcome]);
        numbers_[state_] = 1;
      }
      if (static_cast<int>(numbers_.size()) != model_.states()[outcome])
        fail(Named{outcome}, " needs a number for each of its states");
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

  bool lacks_overlap(const std::vector<int>& adjusted) const {
    return sample_size_ > 0 && any_of(between_, [&](double value) {
             return share_lacking(inference_, {cause_, value}, adjusted, {}, sample_size_,
                                  options_) > 0;
           });
  }

  /// Another graph of the class has the same distribution, so this model answers for it.
  Range by_adjustment(const std::vector<int>& adjusted, bool lacks_overlap,
                      const Cancellation& cancellation) {
    const Strata strata(inference_, adjusted, kDrawnStrata, options_);
    std::vector<double> overall;
    if (lacks_overlap) overall = inference_.marginals({cause_}, {}, options_).front().probabilities;
    Range sum{0, 0, 0, 0, 0};
    double squares = 0;
    for (const auto& stratum : strata.shares()) {
      cancellation.check();
      const double share = stratum.second;
      const Range change = difference([&](double value) {
        if (lacks_overlap && strata.lacks({cause_, value}, overall[static_cast<int>(value)],
                                          stratum.first, share, sample_size_))
          return anything();
        std::vector<Observation> evidence = strata.evidence(stratum.first);
        evidence.push_back({cause_, value});
        try {
          return expectation(inference_, evidence, strata.samples());
        } catch (const ImpossibleEvidence&) {
          return anything();
        }
      });
      sum.low += share * change.low;
      sum.high += share * change.high;
      sum.variance += share * share * change.variance;
      squares += share * change.low * change.low;
      if (change.low != change.high) continue;
      sum.overlap += share;
      sum.known += share * change.low;
    }
    if (strata.drawn() && std::isfinite(sum.low))
      sum.variance += std::max(0.0, squares - sum.low * sum.low) / kDrawnStrata;
    if (sum.low == sum.high) sum.overlap = 1;  // and not a rounding error less
    return sum;
  }

 private:
  /// Where the strata cannot be listed. Each costs two queries.
  static constexpr std::size_t kDrawnStrata = 1000;

  /// What might follow from a value where it never occurs.
  Range anything() const {
    Range range{kInfinity, -kInfinity};
    for (const double number : numbers_)
      range = {std::fmin(range.low, number), std::fmax(range.high, number)};
    return model_.continuous(outcome_) ? Range{-kInfinity, kInfinity} : range;
  }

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
    if (answer.continuous) {
      const double mean = answer.continuous->mean();
      return {mean, mean, answer.exact ? 0 : std::pow(answer.standard_errors[0], 2)};
    }
    double sum = 0, total = 0, variance = 0;
    for (std::size_t state = 0; state < numbers_.size(); ++state) {
      if (std::isnan(numbers_[state])) continue;
      sum += numbers_[state] * answer.probabilities[state];
      total += answer.probabilities[state];
      if (!answer.exact) variance += std::pow(numbers_[state] * answer.standard_errors[state], 2);
    }
    return {sum / total, sum / total, variance};
  }

  template <class ExpectationAt>
  Range difference(const ExpectationAt& expectation_at) const {
    const Range before = expectation_at(between_[0]);
    const Range after = expectation_at(between_[1]);
    const double unit = model_.continuous(cause_) ? between_[1] - between_[0] : 1;
    const auto [low, high] =
        std::minmax({(after.low - before.high) / unit, (after.high - before.low) / unit});
    return {low, high, (before.variance + after.variance) / (unit * unit), 1, low};
  }

  const Inference& inference_;
  const Model& model_;
  int cause_, outcome_, state_;
  std::vector<double> numbers_;
  double sample_size_;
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
  Effect result{contrast.between(), 0, detail::kInfinity, -detail::kInfinity, true, sets, {}, {}};
  detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
    for (const Adjustment& set : sets) {
      detail::Contrast::Range range;
      if (set) {
        const bool lacks_overlap = contrast.lacks_overlap(*set);
        range = &set == sets.data() && !lacks_overlap
                    ? contrast.by_intervention()
                    : contrast.by_adjustment(*set, lacks_overlap, cancellation);
      }
      result.overlaps.push_back(range.overlap);
      result.values.push_back(range.known / range.overlap);
      result.low = std::min(result.low, range.low);
      result.high = std::max(result.high, range.high);
      result.standard_error = std::max(result.standard_error, std::sqrt(range.variance));
    }
  });
  result.value = result.values.front();
  result.identified = sets.size() == 1 && result.overlaps.front() == 1;
  return result;
}

}  // namespace bnfastcore
