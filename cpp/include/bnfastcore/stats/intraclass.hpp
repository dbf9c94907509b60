// How alike the rows of a group are: the intraclass correlation, by analysis of variance.
//
// Two unrelated variables whose correlations are r and s seem 1 + (m - 1) r s times as dependent in
// groups of m rows as in independent rows. That is their *design effect* (Kish 1965).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/data/dataset.hpp"

namespace bnfastcore::detail {

/// For a table that has groups. It may have missing values.
class Intraclass {
 public:
  explicit Intraclass(const Dataset& data) : data_(data), members_(members_of(data.groups())) {
    double own = 0;
    double shared = 0;
    for (const std::vector<std::uint32_t>& rows : members_) {
      Weights group;
      for (const std::uint32_t row : rows) group.add(data, row);
      own += group.squares;
      shared += group.sum * group.sum;
      groups_ += group.sum > 0 ? 1 : 0;
    }
    group_size_ = std::max(1.0, shared / own);
  }

  /// Those that have an observation.
  std::size_t groups() const { return groups_; }
  /// The size of the average observation's group.
  double group_size() const { return group_size_; }

  /// From 0 to 1, which is for a variable that is constant within groups. Given the column of its
  /// previous value, it is that of what this leaves unexplained.
  double correlation(int variable, int previous = Grouping::kNone) const {
    const Column& column = column_of(data_, variable);
    const Column* const before =
        previous == Grouping::kNone ? nullptr : &column_of(data_, previous);
    Spread spread;
    if (column.continuous()) {
      add(spread, less_line({column.values(), column.values() + column.rows()}, before));
    } else {
      // The second of two indicators only mirrors the first.
      const int indicators = column.states() == 2 ? 1 : std::min(column.states(), kMostIndicators);
      for (int state = 0; state < indicators; ++state)
        add(spread, less_means(indicator(column, state), before));
    }
    if (!(spread.total > 0 && spread.within_freedom > 0)) return 0;
    const double within = spread.within / spread.within_freedom;
    return std::clamp(1 - within / (spread.total / spread.total_freedom), 0.0, 1.0);
  }

 private:
  /// Further states share the indicators of these, which bounds the time.
  static constexpr int kMostIndicators = 16;

  struct Weights {
    double sum = 0;
    double squares = 0;

    /// Returns the row's own.
    double add(const Dataset& data, std::size_t row) {
      const double weight = weight_of(data, row);
      sum += weight;
      squares += weight > 0 ? weight * weight / count_of(data, row) : 0;
      return weight;
    }
    double freedom() const { return sum > 0 ? sum - squares / sum : 0; }
  };

  /// Welford's running mean and sum of squares, which is exactly 0 for equal values.
  struct Moments {
    Weights weights;
    double mean = 0;
    double squares = 0;

    void add(const Dataset& data, std::size_t row, double value) {
      const double weight = std::isnan(value) ? 0 : weights.add(data, row);
      if (weight == 0) return;
      const double distance = value - mean;
      mean += distance * (weight / weights.sum);
      squares += weight * distance * (value - mean);
    }
  };

  struct Spread {
    double within = 0, within_freedom = 0;
    double total = 0, total_freedom = 0;
  };

  static std::vector<double> indicator(const Column& column, int state) {
    std::vector<double> values(column.rows(), std::nan(""));
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (column[row] < column.states()) values[row] = column[row] % kMostIndicators == state;
    }
    return values;
  }

  std::vector<double> less_means(std::vector<double> values, const Column* given) const {
    if (given == nullptr) return values;
    std::vector<Moments> by_state(given->states() + 1);
    for (std::size_t row = 0; row < values.size(); ++row)
      by_state[(*given)[row]].add(data_, row, values[row]);
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] -= by_state[(*given)[row]].mean;
    return values;
  }

  std::vector<double> less_line(std::vector<double> values, const Column* given) const {
    if (given == nullptr || !given->continuous()) return values;
    // The covariance follows from the variances of the two and of their difference.
    Moments own, other, difference;
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double change = values[row] - given->values()[row];
      if (std::isnan(change)) continue;
      own.add(data_, row, values[row]);
      other.add(data_, row, given->values()[row]);
      difference.add(data_, row, change);
    }
    const double covariance = (own.squares + other.squares - difference.squares) / 2;
    const double slope = other.squares > 0 ? covariance / other.squares : 0;
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] -= slope * given->values()[row];
    return values;
  }

  void add(Spread& spread, const std::vector<double>& values) const {
    Moments all;
    for (const std::vector<std::uint32_t>& rows : members_) {
      Moments group;
      for (const std::uint32_t row : rows) {
        group.add(data_, row, values[row]);
        all.add(data_, row, values[row]);
      }
      spread.within += group.squares;
      spread.within_freedom += group.weights.freedom();
    }
    spread.total += all.squares;
    spread.total_freedom += all.weights.freedom();
  }

  const Dataset& data_;
  std::vector<std::vector<std::uint32_t>> members_;
  std::size_t groups_ = 0;
  double group_size_ = 1;
};

/// The most that a parameter of this variable's own distribution can have.
inline double own_design_effect(const Dataset& data, int variable) {
  if (data.groups().empty()) return 1;
  const Intraclass intraclass(data);
  if (intraclass.groups() < 2) return 1;
  const std::vector<int>& previous = DatasetAccess::observations(data).grouping.previous;
  const int before = previous.empty() ? Grouping::kNone : previous[variable];
  return 1 + (intraclass.group_size() - 1) * intraclass.correlation(variable, before);
}

/// The largest design effect of any two variables, as far as it is beyond chance.
inline double design_effect(const Dataset& data) {
  constexpr double kErrors = 4;       // standard errors, which allow for the choice of the largest
  constexpr int kMostExamined = 256;  // variables; a panel shows in any so many
  if (data.groups().empty()) return 1;
  const Intraclass intraclass(data);
  const double others = intraclass.group_size() - 1;
  const auto repeats = static_cast<double>(data.observations() - intraclass.groups());
  if (intraclass.groups() < 2 || !(others > 0 && repeats > 0)) return 1;
  const double chance = kErrors * std::sqrt(2 / (repeats * (others + 1)));
  double largest = 0;
  double second = 0;
  for (int variable = 0; variable < data.variables();
       variable += 1 + data.variables() / kMostExamined) {
    const double correlation = intraclass.correlation(variable);
    if (correlation < chance) continue;
    second = std::max(second, std::min(largest, correlation));
    largest = std::max(largest, correlation);
  }
  return 1 + others * largest * second;
}

}  // namespace bnfastcore::detail
