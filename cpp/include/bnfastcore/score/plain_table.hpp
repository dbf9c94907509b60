// Whether a table is plainly linear or plainly discrete, so that flexible families would gain it
// nothing. The tests read a sample of the rows, and cost little beside any search.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/subsample.hpp"
#include "bnfastcore/score/flexible_score.hpp"
#include "bnfastcore/score/plain_series.hpp"

namespace bnfastcore::detail {

/// Tests that columns are jointly normal, by their skewness and kurtosis, and by whether one's
/// square or cube tells of another beyond its line. A missing value counts as the mean.
class NormalityTest {
 public:
  explicit NormalityTest(const Dataset& data)
      : total_(data.sample_size()), weights_(padded_rows(data.rows())) {
    for (std::size_t row = 0; row < data.rows(); ++row)
      weights_[row] = static_cast<float>(weight_of(data, row));
    for (int variable = 0; variable < data.variables(); ++variable) add(data, variable);
  }

  bool margins_pass() const {
    // The statistics' own tails are heavy, so they must pass the usual level by far.
    const double most = 2 * critical(static_cast<double>(columns_.size())) + 10;
    return worst_margin_ < most;
  }

  bool pairs_pass() const {
    const std::size_t count = columns_.size();
    const double most = critical(2.0 * count * count);
    std::vector<double> correlations(triangle(count));
    for (std::size_t a = 0; a < count; ++a) {
      const RowVector weighted = times(columns_[a], weights_);
      for (std::size_t b = 0; b <= a; ++b)
        correlations[triangle(a) + b] = dot(weighted, columns_[b]) / total_;
    }
    if (has_exact_sum(correlations)) return false;
    for (std::size_t a = 0; a < count; ++a) {
      // Each power keeps what the lower ones leave of it.
      std::vector<RowVector> powers{RowVector(weights_.size(), 1), columns_[a]};
      while (powers.size() < 4) {
        RowVector next = times(powers.back(), columns_[a]);
        for (const RowVector& lower : powers)
          add_scaled(next, -mean(times(next, lower)) / std::max(1e-9, mean(times(lower, lower))),
                     lower);
        const RowVector weighted = times(next, weights_);
        const double squares = dot(weighted, next);
        for (std::size_t b = 0; b < count; ++b) {
          const double left =
              1 - std::pow(correlations[triangle(std::max(a, b)) + std::min(a, b)], 2);
          if (b != a &&
              std::pow(dot(weighted, columns_[b]), 2) > most * std::max(left, 1e-4) * squares)
            return false;
        }
        powers.push_back(std::move(next));
      }
    }
    return true;
  }

 private:
  /// The chi-square that chance passes once in about two thousand times so many tests.
  static double critical(double tests) { return 2 * std::log(tests) + 12; }

  double mean(const RowVector& values) const { return dot(values, weights_) / total_; }

  /// Moments in single precision only suggest one, so the rows are asked too.
  bool has_exact_sum(std::vector<double> factor) const {
    constexpr std::size_t kMostColumns = 1000;
    const std::size_t count = columns_.size();
    for (std::size_t last = 0; last < count && count < kMostColumns && 2.0 * count < total_;
         ++last) {
      double* const row = &factor[triangle(last)];
      if (eliminate(factor.data(), last, row) > Sweep::kLeastVariance) continue;
      row[last] = 0;
      std::vector<double> coefficients(row, row + last);
      back_substitute(factor.data(), last, coefficients.data());
      RowVector left = columns_[last];
      for (std::size_t other = 0; other < last; ++other)
        add_scaled(left, -coefficients[other], columns_[other]);
      if (mean(times(left, left)) < NumberFit::kExact) return true;
    }
    return false;
  }

  void add(const Dataset& data, int variable) {
    const double* const values = column_of(data, variable).values();
    double seen = 0, centre = 0, squares = 0;
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (weights_[row] == 0 || std::isnan(values[row])) continue;
      const double distance = values[row] - centre;
      centre += distance * weights_[row] / (seen += weights_[row]);
      squares += weights_[row] * distance * (values[row] - centre);
    }
    if (!(squares > 0)) return;
    RowVector& own = columns_.emplace_back(weights_.size());
    const double per_unit = std::sqrt(total_ / squares);
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (weights_[row] > 0 && !std::isnan(values[row]))
        own[row] = static_cast<float>((values[row] - centre) * per_unit);
    }
    const RowVector square = times(own, own);
    const double skewness = mean(times(square, own)) * std::sqrt(seen / total_);
    const double excess = mean(times(square, square)) * seen / total_ - 3;
    worst_margin_ = std::max(worst_margin_,
                             seen * (skewness * skewness / 6 +
                                     std::pow(excess / (1 + std::max(0.0, excess) / 4), 2) / 24));
  }

  double total_;
  RowVector weights_;
  std::vector<RowVector> columns_;  ///< Standardised.
  double worst_margin_ = 0;
};

inline bool has_point_masses(const Dataset& data, int variable) {
  const std::vector<double>& values = data.values(variable);
  return !point_masses(Levels(values, Span<std::uint32_t>(DatasetAccess::counts(data))),
                       data.scale(variable).spacing())
              .empty();
}

/// Whether some ordinal variables, each given the two that it correlates with most, score better by
/// regressions than by tables. The table has no missing value.
inline bool order_pays(const Dataset& data) {
  constexpr std::size_t kMostCompared = 48;
  constexpr std::size_t kMostChildren = 12;
  std::vector<int> compared;
  Random random(0);
  for (const int variable : random_order(data.variables(), random)) {
    const bool has_order =
        data.states(variable) == 2 || !column_of(data, variable).levels().empty();
    if (has_order && compared.size() < kMostCompared) compared.push_back(variable);
  }
  if (!any_of(compared, [&](int variable) { return data.states(variable) > 2; })) return false;
  const auto table = std::make_shared<Expansion>(data);
  remove_where(compared, [&](int variable) { return (*table)[variable].size() == 0; });
  const FlexibleScore flexible(table, 1);
  const AdaptiveScore tables(data);
  const std::unique_ptr<Worker> for_flexible = flexible.worker(), for_tables = tables.worker();
  const double arc = std::log(data.variables());
  int votes = 0;
  for (const int child : Span(compared.data(), std::min(compared.size(), kMostChildren))) {
    const RowVector weighted = times(table->rows({child, 0}), table->weights());
    std::vector<Extension> partners;
    for (const int other : compared) {
      if (other != child)
        partners.push_back(
            {std::abs(dot(weighted, table->rows({other, 0}))), static_cast<Variable>(other)});
    }
    keep_best(partners, 2);
    ParentSet parents;
    const double alone = tables.score_any(child, parents, *for_tables).score;
    double by_table = alone, by_any = alone;
    for (const Extension& partner : partners) {
      parents.insert(partner.parent);
      const double arcs = arc * static_cast<double>(parents.size());
      by_table = std::max(by_table, tables.score_any(child, parents, *for_tables).score - arcs);
      by_any = std::max(by_any, flexible.score_any(child, parents, *for_flexible).score - arcs);
    }
    // A regression must win clearly, as it does on ratings, and not by the luck of a small table.
    constexpr double kClearly = 3;
    if (by_any > by_table + kClearly) {
      ++votes;
    } else if (by_table > alone) {
      --votes;
    }
  }
  return votes > 0;
}

/// `complete(table)` fills a table's missing values.
inline bool is_plain(const Dataset& data, FunctionRef<Dataset(const Dataset&)> complete) {
  constexpr std::size_t kRowsForMargins = 6'000;
  constexpr std::size_t kRowsForPairs = 2'000;
  constexpr double kMostProducts = 1e9;  // of two cells, for all pairs
  std::vector<int> numbers = continuous_variables(data);
  if (numbers.empty()) {
    const auto is_ordinal = [&](const auto& column) { return column->levels().size() > 2; };
    return !any_of(DatasetAccess::columns(data), is_ordinal) ||
           !order_pays(complete(at_most_rows(data, kRowsForPairs)));
  }
  // So many could not have even two curves each.
  if (data.variables() > Expansion::kMostFeatures / 3) return true;
  const Dataset sample = at_most_rows(data, kRowsForMargins);
  const auto is_free = [&](int number) {
    return data.scale(number).recorded && data.scale(number).knots.empty();
  };
  if (!any_of(numbers, is_free)) {
    return !any_of(numbers, [&](int number) {
      return data.scale(number).recorded && has_point_masses(sample, number);
    });
  }
  if (static_cast<int>(numbers.size()) < data.variables()) return false;
  if (!DatasetAccess::observations(data).grouping.previous.empty())
    return LinearSeriesTest(data).passes();
  const NormalityTest test(sample);
  if (!test.margins_pass()) return false;
  const double affordable = kMostProducts / std::pow(data.variables(), 2);
  const auto rows = static_cast<std::size_t>(std::clamp<double>(affordable, 200, kRowsForPairs));
  return sample.rows() <= rows ? test.pairs_pass()
                               : NormalityTest(at_most_rows(sample, rows)).pairs_pass();
}

}  // namespace bnfastcore::detail
