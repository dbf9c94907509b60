// The future of a dynamic network, by inference on its unrolled form.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/lagged_table.hpp"
#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/model/dynamic_model.hpp"

namespace bnfastcore {

/// By step, from the first after the history, and then in the order of `Slices::changing()`.
using Forecast = std::vector<Posterior>;

namespace detail {

/// Forecasts one sequence after another, and unrolls anew only if it must.
class Forecaster {
 public:
  Forecaster(const DynamicModel& dynamic, const Dataset& history, const std::vector<Time>& times,
             int steps, InferenceOptions options)
      : dynamic_(dynamic),
        history_(history),
        timeline_(history, times),
        steps_(steps),
        options_(std::move(options)) {
    check_steps(steps);
    const Slices& slices = dynamic.slices;
    if (history.variables() != slices.variables())
      fail("the history has ", history.variables(), " columns, not ", slices.variables());
    for (int variable = 0; variable < slices.variables(); ++variable) {
      const Column& column = column_of(history, variable);
      if (column.continuous() != dynamic.model.continuous(variable) ||
          (!column.continuous() && column.states() != dynamic.model.states()[variable]))
        fail(Named{variable}, " has other states in the history than in the model");
      statics_.push_back(slices.is_static(variable)
                             ? std::optional(held_constant(column, variable, timeline_))
                             : std::nullopt);
    }
    for (std::size_t number = 0; times.empty() && number < timeline_.sequences.size(); ++number) {
      const std::vector<std::uint32_t>& rows = timeline_.sequences[number];
      const Time short_by = std::max<Time>(0, slices.last_time() - timeline_.times[rows.back()]);
      for (const std::uint32_t row : rows) timeline_.times[row] += short_by;
    }
    options_.samples = options_.samples.value_or(kSamples);
    options_.most_exact_cells = options_.most_exact_cells.value_or(kMostExactCells);
  }

  std::vector<Forecast> run() {
    std::vector<Forecast> forecasts;
    forecasts.reserve(timeline_.sequences.size());
    for (const std::vector<std::uint32_t>& rows : timeline_.sequences) {
      forecasts.push_back(after(rows));
    }
    return forecasts;
  }

 private:
  /// Where the last steps have gaps, so many more are read. Earlier ones tell little.
  static constexpr int kFurtherSteps = 10;
  /// The steps of a discrete network soon all depend on each other, and are then sampled.
  static constexpr double kMostExactCells = 1 << 22;
  static constexpr std::size_t kSamples = 20'000;

  bool has_all_lags(const std::vector<std::uint32_t>& rows) const {
    const auto lags = static_cast<std::size_t>(dynamic_.slices.lags());
    return timeline_.depths[rows.back()] + 1 >= lags &&
           all_of(Span<std::uint32_t>(&rows[rows.size() - lags], lags), [&](std::uint32_t row) {
             return all_of(dynamic_.slices.changing(),
                           [&](int variable) { return history_.at(row, variable) != kMissing; });
           });
  }

  Forecast after(const std::vector<std::uint32_t>& rows) {
    const Slices& slices = dynamic_.slices;
    const Time end = timeline_.times[rows.back()];
    const Time length = end - timeline_.times[rows.front()] + 1;
    if (length < slices.lags()) {
      fail("a forecast needs the last ", slices.lags(), " steps, but the series that ends in row ",
           rows.back() + 1, " has ", length);
    }
    const Time read =
        std::min<Time>(length, slices.lags() + (has_all_lags(rows) ? 0 : kFurtherSteps));
    prepare(rows, static_cast<int>(1 - read));

    std::vector<std::optional<std::uint32_t>> rows_back(read);
    for (auto row = rows.rbegin(); row != rows.rend() && end - timeline_.times[*row] < read; ++row)
      rows_back[end - timeline_.times[*row]] = *row;
    std::vector<int> targets;
    std::vector<Observation> evidence;
    for (int number = 0; number < static_cast<int>(slots_.size()); ++number) {
      const auto& [variable, step, is_baseline] = slots_[number];
      if (is_baseline) {
        const auto time = static_cast<double>(now_ + step);
        evidence.push_back({number, static_cast<double>(slices.baselines()[variable].bin(time))});
      } else if (step > 0) {
        targets.push_back(number);
      } else if (const std::optional<std::uint32_t> row = rows_back[-step]) {
        const Column& column =
            statics_[variable] ? *statics_[variable] : column_of(history_, variable);
        if (column[*row] == column.states()) continue;
        evidence.push_back({number, column.continuous() ? column.measured()[*row] : column[*row]});
      }
    }
    try {
      return inference_->marginals(targets, evidence, options_);
    } catch (const Cancelled&) {
      throw;
    } catch (const TooLargeError&) {
      throw;
    } catch (const Error&) {
      // Its message would name variables of the unrolled network, which the caller does not know.
      fail("the network cannot forecast the series that ends in row ", rows.back() + 1,
           ", whose last steps it takes for impossible");
    }
  }

  void prepare(const std::vector<std::uint32_t>& rows, int first) {
    const std::vector<Baseline>& baselines = dynamic_.slices.baselines();
    const Time now = timeline_.times[rows.back()];
    const bool is_alike = !any_of(baselines, [&](const Baseline& own) {
      return own.by_group || (own.keeps_time() && now != now_);
    });
    if (inference_ && first == first_ && is_alike) return;
    std::vector<double> levels(baselines.size());
    for (const int variable : continuous_variables(history_))
      levels[variable] =
          level_of(rows, column_of(history_, variable), baselines[variable], timeline_.times);
    Unrolled unrolled = unroll_between(dynamic_, first_ = first, steps_, now_ = now, levels);
    slots_ = std::move(unrolled.slots);
    inference_.emplace(unrolled.model);
  }

  const DynamicModel& dynamic_;
  const Dataset& history_;
  Timeline timeline_;
  int steps_;
  InferenceOptions options_;
  std::vector<std::optional<Column>> statics_;  ///< By variable, with their gaps filled.

  // What was last unrolled.
  int first_ = 0;
  Time now_ = 0;
  std::vector<Slot> slots_;
  std::optional<Inference> inference_;
};

}  // namespace detail

/// One for each group of the history, in the order of their first rows. Without times, a history
/// ends where the table that was learned from did, or starts with it if it is longer.
inline std::vector<Forecast> forecast(const DynamicModel& dynamic, const Dataset& history,
                                      int steps, const std::vector<Time>& times = {},
                                      const InferenceOptions& options = {}) {
  return detail::Forecaster(dynamic, history, times, steps, options).run();
}

}  // namespace bnfastcore
