// A column's scale, from its values: quantile bins, the copula's map, and the least variance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "bnfastcore/data/scale.hpp"
#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

inline constexpr int kDefaultBins = 4;

/// A column's distinct values, ascending, with their counts. There are at least two.
class Distribution {
 public:
  struct Level {
    double value;
    double count;
  };

  /// `counts` is empty where every row counts once.
  Distribution(Span<double> values, Span<std::uint32_t> counts) {
    levels_.reserve(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      check_magnitude(values[row]);
      const double count = counts.empty() ? 1 : counts[row];
      if (std::isnan(values[row]) || count == 0) continue;
      levels_.push_back({values[row], count});
      total_ += count;
    }
    if (levels_.empty()) fail("a continuous column needs values, but all are missing");
    sort();
    std::size_t last = 0;
    for (std::size_t index = 1; index < levels_.size(); ++index) {
      if (levels_[index].value == levels_[last].value) {
        levels_[last].count += levels_[index].count;
      } else {
        levels_[++last] = levels_[index];
      }
    }
    levels_.resize(last + 1);
  }

  const std::vector<Level>& levels() const { return levels_; }
  double total() const { return total_; }

  /// The smallest distance between two values.
  double resolution() const {
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t index = 1; index < levels_.size(); ++index) {
      const double gap = levels_[index].value - levels_[index - 1].value;
      least = gap > 0 ? std::min(least, gap) : least;
    }
    return least;
  }

  double variance() const {
    const double centre = levels_[levels_.size() / 2].value;
    double sum = 0;
    double squares = 0;
    for (const auto& [value, count] : levels_) {
      sum += count * (value - centre);
      squares += count * (value - centre) * (value - centre);
    }
    return (squares - sum * (sum / total_)) / total_;
  }

  void map(const Scale& scale) {
    for (Level& level : levels_) level.value = scale.to_modelled(level.value);
  }

 private:
  /// Deals the values into equal intervals first, which leaves little to compare.
  void sort() {
    double low = levels_.front().value;
    double high = low;
    for (const Level& level : levels_) {
      low = std::min(low, level.value);
      high = std::max(high, level.value);
    }
    if (high - low < 1 / kMaxMagnitude)
      fail("a continuous column must vary, but every value is ", low);
    const double per_unit = static_cast<double>(levels_.size() - 1) / (high - low);
    const auto interval = [&](const Level& level) {
      return static_cast<std::uint32_t>((level.value - low) * per_unit);
    };
    std::vector<std::uint32_t> ends(levels_.size() + 1);
    for (const Level& level : levels_) ++ends[interval(level) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Level> dealt(levels_.size());
    for (const Level& level : levels_) dealt[ends[interval(level)]++] = level;
    std::uint32_t start = 0;
    for (const std::uint32_t end : ends) {
      if (end > start + 1) {
        std::sort(dealt.begin() + start, dealt.begin() + end,
                  [](const Level& a, const Level& b) { return a.value < b.value; });
      }
      start = end;
    }
    levels_.swap(dealt);
  }

  std::vector<Level> levels_;
  double total_ = 0;
};

/// Each edge is halfway between two values, which is where a density of rounded values parts them.
inline std::vector<double> quantile_edges(const Distribution& distribution, int bins) {
  const auto& levels = distribution.levels();
  std::vector<double> edges;
  std::size_t level = 0;
  double reached = levels.front().count;
  for (int bin = 1; bin < bins; ++bin) {
    const double wanted = distribution.total() * bin / bins;
    while (reached < wanted && level + 2 < levels.size()) reached += levels[++level].count;
    const double next = levels[level + 1].value;
    const double edge =
        std::min((levels[level].value + next) / 2, std::nextafter(next, levels[level].value));
    if (edges.empty() || edges.back() < edge) edges.push_back(edge);
  }
  return edges;
}

/// Puts knots at the normal scores of some of the values. The slope between two knots is a density
/// estimate, so they are spaced like a histogram's edges, by the cube root of the observations.
inline void fit_copula(const Distribution& distribution, Scale& scale) {
  constexpr double kWidestStep = 3;
  constexpr double kFinestStep = 0.06;    // at most 200 steps, whatever the observations
  constexpr double kFewestPerPiece = 5;   // observations
  constexpr double kCommonShare = 0.025;  // at most 40 common values
  const double total = distribution.total();
  const double step = std::max(kFinestStep, kWidestStep / std::cbrt(total));
  const double half_gap = distribution.resolution() / 2;
  double due = 0;  // the rank from which a value may be the next knot
  const auto add_knot = [&](double value, double rank) {
    const double score = normal_quantile((rank + 0.5) / (total + 1));
    if (!scale.knots.empty() &&
        (value - scale.knots.back() < half_gap / 2 || value <= scale.knots.back() ||
         score <= scale.normal_scores.back()))
      return;
    scale.knots.push_back(value);
    scale.normal_scores.push_back(score);
    due = std::max(rank + kFewestPerPiece, total * std::exp(log_normal_cdf(score + step)));
  };
  double below = 0;
  for (const auto& [value, count] : distribution.levels()) {
    const double rank = below + count / 2;
    // A common value, such as 0 for "none", keeps its share within half a gap of itself.
    const bool common = count >= std::max(kFewestPerPiece, kCommonShare * total);
    const bool at_end = below == 0 || below + count == total;
    if (common) add_knot(value - half_gap, below);
    if (common || at_end || (rank >= due && total - rank >= kFewestPerPiece)) add_knot(value, rank);
    below += count;
    if (common) add_knot(value + half_gap, below);
  }
}

/// NaN is a missing value. `edges`, unless empty, take the place of quantile bins.
inline Scale fit_scale(Span<double> values, Span<std::uint32_t> counts, bool copula, int bins,
                       const std::vector<double>& edges) {
  // Shares of the variance. Below the first, rounding errors would decide scores. The second keeps
  // a column of a few levels from seeming noisier than it is.
  constexpr double kLowestFloor = 1e-11;
  constexpr double kHighestFloor = 1e-4;
  if (!counts.empty() && counts.size() != values.size())
    fail("there are ", counts.size(), " row counts for ", values.size(), " rows");
  if (bins < 2 || bins > kMaxStates) fail("bins must be from 2 to ", kMaxStates, ", not ", bins);
  Distribution distribution(values, counts);
  Scale scale;
  scale.edges = edges.empty() ? quantile_edges(distribution, bins) : edges;
  if (copula) {
    const auto& levels = distribution.levels();
    scale.lowest = levels.front().value;
    scale.highest = levels.back().value;
    scale.whole = std::all_of(levels.begin(), levels.end(), [](const Distribution::Level& level) {
      return level.value == std::round(level.value);
    });
    fit_copula(distribution, scale);
    distribution.map(scale);
  }
  // Rounding to a resolution d adds this much variance, so no fit can claim less.
  const double rounding = std::pow(distribution.resolution(), 2) / 12;
  const double variance = distribution.variance();
  scale.least_variance = std::clamp(rounding, kLowestFloor * variance, kHighestFloor * variance);
  return scale;
}

}  // namespace bnfastcore::detail
