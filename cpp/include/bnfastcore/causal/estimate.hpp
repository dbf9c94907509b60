// An effect as the rows have it, with its confidence interval. A graph only says what to adjust
// for.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/covariates.hpp"
#include "bnfastcore/causal/outcome_regression.hpp"
#include "bnfastcore/causal/overlap.hpp"
#include "bnfastcore/support/tails.hpp"

namespace bnfastcore {

struct EstimateOptions {
  /// The state of a discrete outcome whose probability is followed. By default its last.
  std::optional<int> state{};
  double level = 0.95;
  ProgressCallback progress{};  ///< Cancelling throws Cancelled.
};

/// A figure, with the ends of its confidence interval.
struct Figure {
  double value = 0;
  double standard_error = 0;
  double low = 0;
  double high = 0;
};

struct Estimate {
  std::array<double, 2> between{};
  /// The change in the mean or probability, where both values occur. For a continuous cause it is
  /// per unit.
  Figure change;
  /// The share of the population in which both values occur.
  double overlap = 1;
  /// The least and greatest change in the whole population. Where a value does not occur, any
  /// outcome that was seen might follow from it.
  double least = 0;
  double greatest = 0;
  std::size_t rows = 0;  ///< The observations that were fitted.
};

struct EstimatedCurve {
  std::vector<double> values;
  std::vector<Figure> means;  ///< Of the outcome, with the cause set to each value.
  std::size_t rows = 0;
};

namespace detail {

/// The rows that can speak of one cause and one outcome.
class Study {
 public:
  Study(const Dataset& data, int cause, int outcome, const Covariates& covariates,
        const EstimateOptions& options, const Cancellation& cancellation)
      : data_(data),
        cause_(cause),
        outcome_(outcome),
        adjusted_(covariates.needed),
        options_(options),
        cancellation_(cancellation) {
    adjusted_.insert(adjusted_.end(), covariates.optional.begin(), covariates.optional.end());
    std::vector<int> all = adjusted_;
    all.insert(all.end(), {cause, outcome});
    check_distinct(all, data.variables(), "as the cause, the outcome and the covariates");
    if (!(options.level > 0 && options.level < 1))
      fail("level must be between 0 and 1, not ", options.level);
    read_rows(covariates.needed);
    check_enough();
  }

  Estimate contrast(std::optional<std::array<double, 2>> given) {
    Estimate result;
    result.between = given ? *given : default_values();
    const std::vector<double> values(result.between.begin(), result.between.end());
    if (values[0] == values[1]) fail("an effect needs two different values of ", Named{cause_});
    check_values(values);
    const CovariateTerms covariates(data_, adjusted_, rows_.fit_weights);
    const CauseTerms cause(data_, cause_, values, covariates, rows_.fit_weights, cancellation_);
    if (!cause.continuous() && leave_out_unsupported(cause, result)) {
      const auto has_rows = [&](double value) { return rows_with(value) >= kFewestOfState; };
      if (!all_of(values, has_rows)) {
        fail("no rows that are alike in what must be adjusted for have both values of ",
             Named{cause_}, ", so its effect cannot be told apart");
      }
    }
    const double unit = cause.continuous() ? values[1] - values[0] : 1;
    result.change =
        figure(regression(covariates, cause).mean({{values[0], -1 / unit}, {values[1], 1 / unit}}));
    result.least += result.overlap * result.change.value;
    result.greatest += result.overlap * result.change.value;
    result.rows = observations();
    return result;
  }

  EstimatedCurve curve(std::vector<double> values) const {
    constexpr int kSteps = 24;
    constexpr double kTail = 0.01;  // a curve's ends rest on a few rows
    if (!data_.continuous(cause_)) fail(Named{cause_}, " is no number, so it has no curve");
    if (values.empty()) {
      const auto [first, last] = distinct_quantiles(kTail);
      for (int step = 0; step < kSteps; ++step)
        values.push_back(first + (last - first) * step / kSteps);
      values.push_back(last);
    }
    check_values(values);
    const CovariateTerms covariates(data_, adjusted_, rows_.fit_weights);
    const CauseTerms cause(data_, cause_, {}, covariates, rows_.fit_weights, cancellation_);
    const OutcomeRegression fit = regression(covariates, cause);
    EstimatedCurve result{values, {}, observations()};
    for (const double value : values) {
      Figure& mean = result.means.emplace_back(figure(fit.mean({{value, 1}})));
      if (data_.continuous(outcome_)) continue;
      mean.low = std::max(0.0, mean.low);
      mean.high = std::min(1.0, mean.high);
    }
    return result;
  }

 private:
  static constexpr double kFewestOfState = 5;
  static constexpr std::size_t kFewestRows = 10, kFewestGroups = 4;

  void read_rows(std::vector<int> needed) {
    const Column& outcome = column_of(data_, outcome_);
    const int state = options_.state.value_or(outcome.states() - 1);
    if (outcome.continuous() ? options_.state.has_value() : state < 0 || state >= outcome.states())
      fail(Named{outcome_}, " has no state ", state);
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      rows_.outcome.push_back(outcome.continuous()    ? outcome.measured()[row]
                              : outcome[row] == state ? 1
                                                      : 0);
      rows_.counts.push_back(count_of(data_, row));
      rows_.population_weights.push_back(weight_of(data_, row));
    }
    rows_.fit_weights = rows_.population_weights;
    needed.push_back(cause_);
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      const auto is_missing = [&](int variable) { return data_.at(row, variable) == kMissing; };
      cancellation_.tick(needed.size());
      if (is_missing(outcome_)) rows_.fit_weights[row] = rows_.outcome[row] = 0;
      if (any_of(needed, is_missing)) leave_out(row);
    }
    // To set anything that may come after the cause cuts off some of its effect.
    for (const auto& [variable, set] : data_.interventions()) {
      if (variable == cause_ || is_in(variable, adjusted_)) continue;
      for (const std::uint32_t row : set) leave_out(row);
    }
  }

  void leave_out(std::size_t row) {
    rows_.fit_weights[row] = rows_.population_weights[row] = rows_.counts[row] = 0;
  }

  void check_enough() const {
    if (observations() < kFewestRows) {
      fail("only ", observations(), " rows have ", Named{cause_}, ", ", Named{outcome_},
           " and all that must be adjusted for; an estimate needs ", kFewestRows);
    }
    std::vector<std::uint32_t> seen;
    for (std::size_t row = 0; row < data_.groups().size() && seen.size() < kFewestGroups; ++row) {
      const std::uint32_t group = data_.groups()[row];
      if (rows_.fit_weights[row] > 0 && !is_in(group, seen)) seen.push_back(group);
    }
    if (!data_.groups().empty() && seen.size() < kFewestGroups)
      fail("the rows are of ", seen.size(), " groups; an interval needs ", kFewestGroups);
    if (Quantiles(rows_.outcome, rows_.fit_weights).distinct() < 2)
      fail("what is followed of ", Named{outcome_}, " is the same in all these rows");
  }

  std::size_t observations() const {
    double sum = 0;
    for (std::size_t row = 0; row < data_.rows(); ++row)
      sum += rows_.fit_weights[row] > 0 ? rows_.counts[row] : 0;
    return static_cast<std::size_t>(sum);
  }

  double rows_with(double state) const {
    const Column& cause = column_of(data_, cause_);
    double sum = 0;
    for (std::size_t row = 0; row < data_.rows(); ++row)
      sum += rows_.fit_weights[row] > 0 && cause[row] == state ? rows_.counts[row] : 0;
    return sum;
  }

  /// The quantiles that leave out so much at each end, or less if those two are equal.
  std::array<double, 2> distinct_quantiles(double tail) const {
    const Quantiles values(data_.values(cause_), rows_.fit_weights);
    for (const double level : {tail, tail / 5}) {
      if (values.at(level) < values.at(1 - level)) return {values.at(level), values.at(1 - level)};
    }
    return {values.at(0), values.at(1)};
  }

  std::array<double, 2> default_values() const {
    if (data_.continuous(cause_)) return distinct_quantiles(0.25);
    return {0, data_.states(cause_) - 1.0};
  }

  void check_values(const std::vector<double>& values) const {
    if (!data_.continuous(cause_)) {
      for (const double state : values) {
        if (rows_with(state) >= kFewestOfState) continue;
        fail("a compared state of ", Named{cause_}, " is in only ", rows_with(state),
             " of the rows that can be used; an estimate needs ", kFewestOfState);
      }
      return;
    }
    for (const int covariate : adjusted_) check_varies_within(covariate);
    const Quantiles seen(data_.values(cause_), rows_.fit_weights);
    const double lowest = seen.at(0);
    const double highest = seen.at(1);
    const double margin = (highest - lowest) / 20;  // so that round numbers may name the ends
    for (const double value : values) {
      if (value >= lowest - margin && value <= highest + margin) continue;
      fail(Named{cause_}, " is from ", lowest, " to ", highest,
           " in these rows, so they cannot tell what it does at ", value);
    }
  }

  /// Refuses a covariate's state in which a number has just one value, as a dose that children
  /// never get.
  void check_varies_within(int covariate) const {
    if (data_.continuous(covariate)) return;
    const Column& column = column_of(data_, covariate);
    const std::vector<double>& values = data_.values(cause_);
    const std::vector<double>& weights = rows_.fit_weights;
    const std::vector<double> sizes = state_weights(column, weights);
    const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    for (int state = 0; state < column.states(); ++state) {
      if (sizes[state] < kNegligibleShare * total) continue;
      std::size_t first = 0;
      while (weights[first] == 0 || column[first] != state) ++first;
      double inside = 0, anywhere = 0;  // the weight of the other values
      cancellation_.for_each(weights.size(), [&](std::size_t row) {
        const double weight = values[row] == values[first] ? 0 : weights[row];
        anywhere += weight;
        inside += column[row] == state ? weight : 0;
      });
      if (inside > 0 || sizes[state] * anywhere / total < kTellingAbsence) continue;
      fail("the rows have no overlap: ", Named{cause_}, " is always ", values[first],
           " at one state of ", Named{covariate}, "; evidence= can choose the others");
    }
  }

  /// Returns whether there were such rows. They add their bounds (Manski 1990) to the result.
  bool leave_out_unsupported(const CauseTerms& cause, Estimate& result) {
    const auto& arms = cause.arms();  // the second value, then the first
    const std::array least{least_supported(arms[0].expected, arms[0].observed, rows_.fit_weights),
                           least_supported(arms[1].expected, arms[1].observed, rows_.fit_weights)};
    if (least[0] == 0 && least[1] == 0) return false;
    const Quantiles seen(rows_.outcome, rows_.fit_weights);
    const std::array<double, 2> anything{seen.at(0), seen.at(1)};
    const std::vector<double>& weights = rows_.population_weights;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      if (arms[0].expected[row] >= least[0] && arms[1].expected[row] >= least[1]) continue;
      const auto outcome_under = [&](const CauseTerms::Arm& arm) {
        const bool known = arm.observed[row] > 0 && rows_.fit_weights[row] > 0;
        return known ? std::array{rows_.outcome[row], rows_.outcome[row]} : anything;
      };
      const double share = weights[row] / total;
      result.least += share * (outcome_under(arms[0])[0] - outcome_under(arms[1])[1]);
      result.greatest += share * (outcome_under(arms[0])[1] - outcome_under(arms[1])[0]);
      result.overlap -= share;
      leave_out(row);
    }
    return true;
  }

  OutcomeRegression regression(const CovariateTerms& covariates, const CauseTerms& cause) const {
    return {rows_, !data_.continuous(outcome_), covariates, cause, data_.groups(), cancellation_};
  }

  Figure figure(const OutcomeRegression::Mean& mean) const {
    const double error = std::sqrt(mean.variance);
    const double reach = error * student_bound(options_.level, mean.degrees);
    return {mean.value, error, mean.value - reach, mean.value + reach};
  }

  const Dataset& data_;
  int cause_, outcome_;
  std::vector<int> adjusted_;
  const EstimateOptions& options_;
  const Cancellation& cancellation_;
  StudyRows rows_;
};

}  // namespace detail

/// The mean effect of setting the cause to the second value and not the first: by default its last
/// and first state, or its quartiles. The covariates must block every back-door path. Rows of one
/// group may depend on each other. It throws Error where the rows cannot answer.
inline Estimate estimate_effect(const Dataset& data, int cause, int outcome,
                                const Covariates& covariates,
                                std::optional<std::array<double, 2>> between = {},
                                const EstimateOptions& options = {}) {
  return detail::with_cancellation(options.progress, [&](const detail::Cancellation& cancellation) {
    return detail::Study(data, cause, outcome, covariates, options, cancellation).contrast(between);
  });
}

/// The mean outcome at each value of a continuous cause: by default 25 across its range. Each
/// interval holds for its own value.
inline EstimatedCurve estimate_curve(const Dataset& data, int cause, int outcome,
                                     const Covariates& covariates,
                                     const std::vector<double>& values = {},
                                     const EstimateOptions& options = {}) {
  return detail::with_cancellation(options.progress, [&](const detail::Cancellation& cancellation) {
    return detail::Study(data, cause, outcome, covariates, options, cancellation).curve(values);
  });
}

}  // namespace bnfastcore
