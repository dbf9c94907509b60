// A variable's residuals, summed into the few points that a chart shows. No point is a single row.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/model/check/residuals.hpp"

namespace bnfastcore {

struct Profile {
  /// Pairs of a probability that the model states, and the share of the rows that bear it out.
  std::vector<std::array<double, 2>> calibration;
  /// The continuous parent along which the fit is worst, or -1.
  int parent = -1;
  /// Of a discrete variable, the state whose share `trend` has.
  int state = -1;
  /// For ranges of that parent: its mean, the observed and the fitted mean, and the standard error
  /// of their difference.
  std::vector<std::array<double, 4>> trend;
};

namespace detail {

inline constexpr int kProfilePoints = 10;
inline constexpr std::size_t kFewestInPoint = 10;

inline std::vector<std::array<double, 2>> calibration_of(const Residuals& residuals,
                                                         const Column& column) {
  struct Bin {
    double weight = 0, stated = 0, seen = 0;
    std::size_t rows = 0;
  };
  std::array<Bin, kProfilePoints> bins{};
  double total = 0;
  for (std::size_t rank = 0; rank < residuals.levels.size(); ++rank) {
    for (std::size_t place = 0; place < residuals.rows.size(); ++place) {
      const double level = residuals.levels[rank][place];
      const double weight = residuals.weights[place];
      Bin& bin = bins[std::clamp(static_cast<int>(level * kProfilePoints), 0, kProfilePoints - 1)];
      total += weight;
      bin.weight += weight;
      bin.stated += weight * level;
      if (!column.continuous() && column[residuals.rows[place]] == residuals.states[rank])
        bin.seen += weight;
      ++bin.rows;
    }
  }
  std::vector<std::array<double, 2>> points;
  double level = 0, below = 0;
  for (const Bin& bin : bins) {
    level += 1.0 / kProfilePoints;
    below += bin.weight;
    if (column.continuous() && total > 0) {
      points.push_back({level, below / total});
    } else if (bin.rows >= kFewestInPoint) {
      points.push_back({bin.stated / bin.weight, bin.seen / bin.weight});
    }
  }
  return points;
}

inline std::vector<std::array<double, 4>> trend_of(const Residuals& residuals,
                                                   const std::vector<double>& parent) {
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(residuals.rows.size());
  for (std::size_t place = 0; place < residuals.rows.size(); ++place)
    sorted.emplace_back(parent[residuals.rows[place]], place);
  std::sort(sorted.begin(), sorted.end());
  const std::size_t count = std::min<std::size_t>(kProfilePoints, sorted.size() / kFewestInPoint);
  std::vector<std::array<double, 4>> points;
  for (std::size_t point = 0, next = 0; point < count; ++point) {
    double total = 0, x = 0, observed = 0, fitted = 0, squares = 0;
    for (; next < sorted.size() * (point + 1) / count; ++next) {
      const auto [value, place] = sorted[next];
      const double weight = residuals.weights[place];
      total += weight;
      x += weight * value;
      observed += weight * residuals.observed[place];
      fitted += weight * residuals.fitted[place];
      squares += residuals.squared_weights[place] *
                 std::pow(residuals.observed[place] - residuals.fitted[place], 2);
    }
    points.push_back({x / total, observed / total, fitted / total, std::sqrt(squares) / total});
  }
  return points;
}

}  // namespace detail
}  // namespace bnfastcore
