// A table of discrete and continuous columns, whose rows may have counts, weights,
// interventions and groups.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "bnfastcore/data/column.hpp"
#include "bnfastcore/data/fit_scale.hpp"
#include "bnfastcore/data/observations.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {

/// The code of a missing value. Any other negative code is an error.
inline constexpr int kMissing = std::numeric_limits<int>::min();

struct DiscreteColumn {
  std::vector<int> codes;
  std::optional<int> states{};  ///< By default, the largest code plus one.
  /// For an ordinal variable: the number that each state stands for, ascending.
  std::vector<double> levels{};
};

struct ContinuousColumn {
  std::vector<double> values;  ///< NaN is a missing value.
  bool copula = false;         ///< Whether to model them as Gaussian only after a monotone map.
  int bins = detail::kDefaultBins;  ///< The quantile bins that a discrete child sees.
  /// Takes the place of `copula` and `bins`. Rows to be put to a model can have that model's.
  std::optional<Scale> scale{};
  /// Whether to keep to the values' decimals and bounds, and let a goal choose any family for them.
  bool recorded = false;
};

using AnyColumn = std::variant<DiscreteColumn, ContinuousColumn>;

namespace detail {

using Columns = std::vector<std::shared_ptr<const Column>>;

inline void check_shape(std::size_t rows, std::size_t columns) {
  if (columns == 0) fail("the table has no columns");
  if (rows == 0) fail("the table has no rows");
  if (columns > kMaxVariables) {
    fail<TooLargeError>("the table has ", columns, " columns; the limit is ", kMaxVariables);
  }
  if (rows > kMaxRows)
    fail<TooLargeError>("the table has ", rows, " rows; the limit is ", kMaxRows);
  if (static_cast<double>(rows) * static_cast<double>(columns) > kMaxDataCells) {
    fail<TooLargeError>("the table has ", rows, " rows of ", columns, " columns; the limit is ",
                        kMaxDataCells, " cells");
  }
}

/// How the engine and its bindings reach a dataset's columns, whose layout is not public.
struct DatasetAccess;

}  // namespace detail

/// Immutable; copies share their columns.
class Dataset {
 public:
  /// `counts` says how often each row occurred.
  static Dataset from_columns(std::vector<AnyColumn> columns,
                              std::vector<std::uint32_t> counts = {}) {
    detail::check_shape(columns.empty() ? 0 : length(columns.front()), columns.size());
    detail::Columns encoded;
    for (AnyColumn& column : columns) {
      const int variable = static_cast<int>(encoded.size());
      if (const auto* discrete = std::get_if<DiscreteColumn>(&column)) {
        encoded.push_back(std::make_shared<detail::Column>(
            encode(discrete->codes, discrete->states, variable).with_levels(discrete->levels)));
      } else {
        encoded.push_back(encode(std::get<ContinuousColumn>(std::move(column)), counts, variable));
      }
    }
    return {Encoded{std::move(encoded)}, detail::Observations{std::move(counts)}};
  }

  /// The table with a weight for each row. Only their ratios matter: they are scaled to add up to
  /// the effective sample size.
  Dataset with_weights(std::vector<double> weights) const {
    detail::Observations changed = observed_;
    changed.weights = std::move(weights);
    return {Encoded{columns_}, std::move(changed)};
  }

  /// The table with these interventions. A row does not count in the family of a variable set in
  /// it.
  Dataset with_interventions(Interventions interventions) const {
    detail::Observations changed = observed_;
    changed.interventions = std::move(interventions);
    return {Encoded{columns_}, std::move(changed)};
  }

  /// The table with a group for each row, such as a person, by a number below that of the rows. A
  /// score then asks more evidence of variables that vary little within groups.
  Dataset with_groups(std::vector<std::uint32_t> groups) const {
    detail::Observations changed = observed_;
    changed.grouping.groups = std::move(groups);
    return {Encoded{columns_}, std::move(changed)};
  }

  int variables() const { return static_cast<int>(columns_.size()); }
  std::size_t rows() const { return columns_.front()->rows(); }
  /// Of a continuous variable, its bins.
  int states(int variable) const { return column(variable).states(); }
  bool continuous(int variable) const { return column(variable).continuous(); }
  const Scale& scale(int variable) const { return *continuous_column(variable).scale(); }
  /// A continuous variable's values, in its own units.
  const std::vector<double>& values(int variable) const {
    return continuous_column(variable).measured();
  }

  /// The code in a cell, or kMissing. That of a continuous value is its bin.
  int at(std::size_t row, int variable) const {
    if (row >= rows()) detail::fail("there is no row ", row);
    const int missing = states(variable);
    const int code = (*columns_[variable])[row];
    return code == missing ? kMissing : code;
  }

  /// The sum of the row counts.
  std::size_t observations() const { return size_.observations; }
  /// The N of the scores: the observations, or their effective number if they have weights.
  double sample_size() const { return size_.effective; }
  /// As given; empty if there are none.
  const std::vector<double>& weights() const { return observed_.weights; }
  const Interventions& interventions() const { return observed_.interventions; }
  const std::vector<std::uint32_t>& groups() const { return observed_.grouping.groups; }

  bool has_missing() const {
    return detail::any_of(columns_, [](const auto& column) { return column->missing() > 0; });
  }

  bool has_continuous() const {
    return detail::any_of(columns_, [](const auto& column) { return column->continuous(); });
  }

 private:
  friend struct detail::DatasetAccess;
  struct Encoded {
    detail::Columns columns;
  };

  Dataset(Encoded encoded, detail::Observations observed) : columns_(std::move(encoded.columns)) {
    detail::check_shape(columns_.empty() ? 0 : rows(), columns_.size());
    for (const auto& column : columns_) {
      if (column->rows() != rows()) {
        detail::fail("columns differ in length: ", rows(), " and ", column->rows(), " rows");
      }
    }
    observed_ = detail::checked(std::move(observed), rows(), columns_.size());
    size_ = detail::sample_size_of(observed_, rows());
  }

  static detail::Column encode(const std::vector<int>& codes, std::optional<int> declared,
                               int variable) {
    const int limit = declared.value_or(detail::kMaxStates);
    int largest = 0;
    for (const int code : codes) {
      if (code != kMissing && (code < 0 || code >= limit)) {
        detail::fail("column ", variable, " has code ", code, "; codes must be below ", limit,
                     " and not negative");
      }
      largest = std::max(largest, code);
    }
    const int states = declared.value_or(largest + 1);
    return {codes.size(), states,
            [&](std::size_t row) { return codes[row] == kMissing ? states : codes[row]; }};
  }

  static std::shared_ptr<const detail::Column> encode(ContinuousColumn column,
                                                      const std::vector<std::uint32_t>& counts,
                                                      int variable) {
    try {
      using detail::Numeric;
      const Numeric numeric = column.copula     ? Numeric::kCopula
                              : column.recorded ? Numeric::kRecorded
                                                : Numeric::kGaussian;
      const std::vector<double> weights(counts.begin(), counts.end());
      if (!column.scale)
        column.scale = detail::fit_scale(column.values, weights, numeric, column.bins, {});
      return std::make_shared<detail::Column>(std::move(column.values),
                                              detail::checked_scale(std::move(*column.scale)));
    } catch (const Error& error) {
      detail::fail("column ", detail::Named{variable}, ": ", error.what());
    }
  }

  static std::size_t length(const AnyColumn& column) {
    const auto* discrete = std::get_if<DiscreteColumn>(&column);
    return discrete != nullptr ? discrete->codes.size()
                               : std::get<ContinuousColumn>(column).values.size();
  }

  const detail::Column& column(int variable) const {
    detail::check_variable(variable, columns_.size());
    return *columns_[variable];
  }

  const detail::Column& continuous_column(int variable) const {
    if (!continuous(variable)) detail::fail(detail::Named{variable}, " is not continuous");
    return *columns_[variable];
  }

  detail::Columns columns_;
  detail::Observations observed_;
  detail::SampleSize size_;
};

namespace detail {

struct DatasetAccess {
  static Dataset observed(Columns columns, Observations observations) {
    return {Dataset::Encoded{std::move(columns)}, std::move(observations)};
  }
  static Dataset make(Columns columns, std::vector<std::uint32_t> counts) {
    return observed(std::move(columns), {std::move(counts)});
  }
  static const Columns& columns(const Dataset& data) { return data.columns_; }
  static const Observations& observations(const Dataset& data) { return data.observed_; }
  /// Empty where every row occurred once.
  static const std::vector<std::uint32_t>& counts(const Dataset& data) {
    return data.observed_.counts;
  }
  static double per_weight(const Dataset& data) { return data.size_.per_weight; }
};

inline const Column& column_of(const Dataset& data, int variable) {
  return *DatasetAccess::columns(data)[variable];
}

inline std::uint32_t count_of(const Dataset& data, std::size_t row) {
  return DatasetAccess::observations(data).count(row);
}

/// The observations that a row stands for. They add up to `sample_size()`.
inline double weight_of(const Dataset& data, std::size_t row) {
  const std::vector<double>& weights = data.weights();
  return count_of(data, row) *
         (weights.empty() ? 1 : weights[row] * DatasetAccess::per_weight(data));
}

/// Whether that is known to be 1 for every row.
inline bool counts_once(const Dataset& data) {
  return DatasetAccess::counts(data).empty() && data.weights().empty();
}

inline std::vector<int> states_of(const Dataset& data) {
  std::vector<int> states;
  for (const auto& column : DatasetAccess::columns(data)) states.push_back(column->states());
  return states;
}

inline std::vector<int> continuous_variables(const Dataset& data) {
  std::vector<int> variables;
  for (int variable = 0; variable < data.variables(); ++variable) {
    if (column_of(data, variable).continuous()) variables.push_back(variable);
  }
  return variables;
}

/// The same rows, with other values.
inline Dataset with_columns(const Dataset& data, Columns columns) {
  return DatasetAccess::observed(std::move(columns), DatasetAccess::observations(data));
}

/// The same rows, with other counts. No column is copied.
inline Dataset with_counts(const Dataset& data, std::vector<std::uint32_t> counts) {
  Observations changed = DatasetAccess::observations(data);
  changed.counts = std::move(counts);
  return DatasetAccess::observed(DatasetAccess::columns(data), std::move(changed));
}

/// The rows named, in that order; with new counts, if any are given.
inline Dataset take_rows(const Dataset& data, const std::vector<std::uint32_t>& rows,
                         std::optional<std::vector<std::uint32_t>> counts = {}) {
  Columns columns;
  for (const auto& column : DatasetAccess::columns(data)) {
    columns.push_back(std::make_shared<Column>(column->take(rows)));
  }
  Observations taken = take(DatasetAccess::observations(data), data.rows(), rows);
  if (counts) taken.counts = std::move(*counts);
  return DatasetAccess::observed(std::move(columns), std::move(taken));
}

}  // namespace detail
}  // namespace bnfastcore
