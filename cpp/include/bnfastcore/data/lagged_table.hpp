// A table in time order, seen as one of independent rows: each step beside the steps before it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/slices.hpp"

namespace bnfastcore::detail {

/// How far a group's numbers lie above their baseline, on average, up to a time.
inline double level_of(const std::vector<std::uint32_t>& rows, const Column& column,
                       const Baseline& baseline, const std::vector<Time>& times,
                       Time until = kMaxTime) {
  double mean = 0;
  double count = 0;
  for (std::size_t place = 0; baseline.by_group && place < rows.size(); ++place) {
    const std::uint32_t row = rows[place];
    const double distance = column.measured()[row] - baseline.at(static_cast<double>(times[row]));
    if (times[row] <= until && !std::isnan(distance)) mean += (distance - mean) / ++count;
  }
  return mean;
}

/// A number's distances from its baseline, with a scale of their own. The groups' levels are those
/// up to the time `until`.
inline Column less_baseline(const Column& column, const Baseline& baseline,
                            const Timeline& timeline, Time until) {
  // Of the least standard deviation that the column can show. What is smaller is rounding.
  constexpr double kNegligible = 1e-3;
  std::vector<double> left = column.measured();
  double largest = 0;
  for (const std::vector<std::uint32_t>& rows : timeline.sequences) {
    const double level = level_of(rows, column, baseline, timeline.times, until);
    for (const std::uint32_t row : rows) {
      left[row] -= level + baseline.at(static_cast<double>(timeline.times[row]));
      largest = std::max(largest, std::abs(left[row]));
    }
  }
  const Scale& own = *column.scale();
  const bool copula = !own.knots.empty();
  if (largest > kNegligible * std::sqrt(own.least_variance)) {
    Scale scale = fit_scale(left, {}, copula ? Numeric::kCopula : Numeric::kGaussian,
                            std::max(2, own.bins()), {});
    // Any family that suits the column suits these, though they have no step and no bounds.
    scale.recorded = own.recorded;
    scale.step = 0;
    return {std::move(left), checked_scale(std::move(scale))};
  }
  for (double& value : left) value *= 0;  // a missing value stays one
  Scale constant;
  constant.least_variance = own.least_variance;
  return {std::move(left), checked_scale(std::move(constant))};
}

/// A static variable, with each group's one value in all its rows.
inline Column held_constant(const Column& column, int variable, const Timeline& timeline) {
  const auto same = [&](std::uint32_t a, std::uint32_t b) {
    return column.continuous() ? column.measured()[a] == column.measured()[b]
                               : column[a] == column[b];
  };
  std::vector<std::uint32_t> sources(column.rows());
  for (const std::vector<std::uint32_t>& rows : timeline.sequences) {
    std::uint32_t source = rows.front();
    for (const std::uint32_t row : rows) {
      if (column[row] == column.states()) continue;
      if (column[source] == column.states()) source = row;
      if (!same(row, source)) {
        fail(Named{variable}, " is static, but differs between rows ", source + 1, " and ", row + 1,
             " of one series");
      }
    }
    for (const std::uint32_t row : rows) sources[row] = source;
  }
  return column.take(sources);
}

/// Where groups are too few to resample, rows are resampled in blocks (Carlstein 1986). Their
/// length grows as the cube root of the rows.
inline std::vector<std::uint32_t> blocks_of(const std::vector<std::uint32_t>& groups,
                                            std::size_t rows, const Slices& slices) {
  constexpr std::uint32_t kEnoughGroups = 30;
  const bool has_statics = static_cast<int>(slices.changing().size()) < slices.variables();
  if (!groups.empty() && (has_statics || groups.back() + 1 >= kEnoughGroups)) return {};
  const auto length = static_cast<std::size_t>(slices.lags() + std::cbrt(rows));
  std::vector<std::uint32_t> blocks(rows);
  for (std::size_t row = 1, start = 0; row < rows; ++row) {
    if (row - start == length || (!groups.empty() && groups[row] != groups[row - 1])) start = row;
    blocks[row] = blocks[row - 1] + (start == row ? 1 : 0);
  }
  return blocks;
}

/// By lag, the table's rows that the lagged one has, which are those with all their lags.
inline std::vector<std::vector<std::uint32_t>> rows_by_lag(const Timeline& timeline,
                                                           const Slices& slices, Time after) {
  const auto lags = static_cast<std::uint32_t>(slices.lags());
  const auto is_wanted = [&](std::uint32_t row) {
    return timeline.depths[row] >= lags && timeline.times[row] > after;
  };
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < timeline.times.size(); ++row) count += is_wanted(row) ? 1 : 0;
  if (count < 2) {
    fail("there are too few steps for lags=", lags,
         ": it needs at least two rows that each follow ", lags,
         " others of their series without a gap, and the table has ", count);
  }
  check_shape(count, slices.slots().size());
  std::vector<std::vector<std::uint32_t>> by_lag(lags + 1);
  for (const std::vector<std::uint32_t>& rows : timeline.sequences) {
    for (std::size_t place = 0; place < rows.size(); ++place) {
      if (!is_wanted(rows[place])) continue;
      for (std::size_t lag = 0; lag <= lags; ++lag) by_lag[lag].push_back(rows[place - lag]);
    }
  }
  return by_lag;
}

/// It has a row for each step, or each later than `after`. That row's weight and interventions are
/// those of the present, and no lag crosses a group or a gap.
inline Dataset lagged_table(const Dataset& data, const Timeline& timeline, const Slices& slices,
                            std::optional<Time> after = {}) {
  if (data.variables() != slices.variables())
    fail("the table has ", data.variables(), " columns, not ", slices.variables());
  const std::vector<std::vector<std::uint32_t>> by_lag =
      rows_by_lag(timeline, slices, after.value_or(-kMaxTime - 1));
  const std::vector<std::uint32_t>& present = by_lag.front();
  Columns modelled = DatasetAccess::columns(data);
  for (int variable = 0; variable < data.variables(); ++variable) {
    auto& column = modelled[variable];
    if (slices.is_static(variable)) {
      column = std::make_shared<Column>(held_constant(*column, variable, timeline));
    } else if (const Baseline& baseline = slices.baselines()[variable];
               baseline && column->continuous()) {
      column = std::make_shared<Column>(
          less_baseline(*column, baseline, timeline, after.value_or(kMaxTime)));
    }
  }
  Observations observed = take(DatasetAccess::observations(data), data.rows(), present);
  Grouping& grouping = observed.grouping;
  if (!grouping.groups.empty() && grouping.groups.back() == 0) grouping.groups.clear();
  grouping.blocks = blocks_of(grouping.groups, present.size(), slices);
  grouping.previous.clear();
  Columns columns;
  for (const Slot& slot : slices.slots()) {
    const Baseline& baseline = slices.baselines()[slot.variable];
    const auto bin_at = [&](std::size_t row) {
      return baseline.bin(static_cast<double>(timeline.times[present[row]]));
    };
    columns.push_back(std::make_shared<Column>(
        slot.is_baseline ? Column(present.size(), baseline.bins(), bin_at)
                         : modelled[slot.variable]->take(by_lag[-slot.step])));
    const bool has_past = slot.step == 0 && !slot.is_baseline && !slices.is_static(slot.variable);
    grouping.previous.push_back(has_past ? slices.column(slot.variable, 1) : Grouping::kNone);
  }
  return DatasetAccess::observed(std::move(columns), std::move(observed));
}

}  // namespace bnfastcore::detail
