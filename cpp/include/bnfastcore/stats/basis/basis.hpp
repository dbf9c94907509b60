// The functions of one variable that regressions are made of, and their values in each row.
//
// They are orthonormal over the rows, and the smoothest come first. So a parent enters a regression
// by its first few: one for a line, and more for a curve. A nominal variable's are contrasts of its
// states, the commonest first.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/basis/knots.hpp"
#include "bnfastcore/stats/basis/row_vector.hpp"

namespace bnfastcore::detail {

class Basis {
 public:
  /// `weights` has one for each row. The column has no missing value. Where some of a number's
  /// values are special, others may be too: `with_local_curves` gives it more knots, and a curve
  /// for each.
  Basis(const Column& column, const RowVector& weights, int most_curves, bool with_local_curves) {
    if (column.continuous()) make_grid(column, weights, with_local_curves);
    if (!column.continuous()) grid.states = column.states();
    const std::vector<Between> places = count_rows(column, weights);
    if (column.continuous()) {
      add_for_number(is_restricted ? 1 : most_curves);
      for (std::size_t row = 0; is_restricted && row < column.rows(); ++row)
        log_jacobians[0] += weights[row] * column.scale()->log_jacobian(column.measured()[row]);
    } else {
      add_for_category(column.levels(), most_curves);
    }
    smooth = size();
    for (std::size_t knot = 0;
         with_local_curves && !grid.masses.empty() && knot < grid.knots.size(); ++knot) {
      Curve peak(grid.size());
      peak[knot] = 1;
      add(std::move(peak), size());
    }
    for (const Curve& curve : curves) rows.push_back(values_of(curve, places, weights.size()));
  }

  int size() const { return static_cast<int>(curves.size()); }

  Grid grid;
  std::vector<Curve> curves;  ///< None for a variable that is constant.
  std::vector<RowVector> rows;
  /// 1 if the number is far from normal: curve 1 is then its normal score, and the first of those
  /// that are orthonormal. Curve 0 is always the line in its own units.
  int scored = 0;
  /// So many curves from there stand for it as a child, on moments; and as a parent, at the least.
  int responses = 1;
  int fewest = 1;
  int smooth = 0;  ///< The curves from here on are local ones.
  /// Under the copula, a number is only a line in its normal score, and any point masses.
  bool is_restricted = false;
  /// Of a number: the width that a recorded value stands for.
  double resolution = 0;
  /// Of curves 0 and `scored`: the sum over rows, but for the point masses, of the log slope. That
  /// of the normal score is less what its knots cost.
  double log_jacobians[2] = {};
  std::vector<double> counts;  ///< By point, the weight of the rows at it or beside it.

 private:
  /// In nats. Chance gains half of one, so a normal column hardly ever seems to need a map.
  static constexpr double kCostOfKnot = 1.4;
  static constexpr std::size_t kMostContrasts = 63;
  /// A state need not be told from the rarer ones, and a child be seen in full, past so many.
  static constexpr int kFewestContrasts = 5;
  static constexpr int kMostResponses = 6;

  void make_grid(const Column& column, const RowVector& weights, bool with_local_curves) {
    const Levels levels({column.values(), column.rows()}, Span(weights.data(), column.rows()));
    if (levels.all().size() < 2) {
      grid.knots = {0, 1};
      return;
    }
    const Scale& scale = *column.scale();
    is_restricted = !scale.knots.empty();
    resolution = std::max(levels.resolution(), scale.knots.empty() ? scale.spacing() : 0);
    grid.masses = point_masses(levels, resolution);
    scores_ =
        place_knots(levels, resolution * 0.99, with_local_curves && !grid.masses.empty(), grid);
  }

  /// Sums what the mean of a product of two curves needs, and returns each row's place.
  std::vector<Between> count_rows(const Column& column, const RowVector& weights) {
    counts.resize(grid.size());
    squares_ = crosses_ = pieces_ = counts;
    std::vector<Between> places(column.rows(), {0, 0});
    for (std::size_t row = 0; row < column.rows(); ++row) {
      const double weight = weights[row];
      if (weight == 0) continue;
      places[row] = grid.find(column[row], column.continuous() ? column.values()[row] : 0);
      const auto [low, high, share] = places[row];
      total_ += weight;
      counts[low] += weight * (1 - share);
      counts[high] += weight * share;
      squares_[low] += weight * (1 - share) * (1 - share);
      squares_[high] += weight * share * share;
      crosses_[low] += weight * share * (1 - share);
      if (high > low) pieces_[low] += weight;
    }
    return places;
  }

  RowVector values_of(const Curve& curve, const std::vector<Between>& places,
                      std::size_t size) const {
    RowVector values(size);
    if (grid.states > 0) {
      const std::vector<float> of_state(curve.begin(), curve.end());
      for (std::size_t row = 0; row < places.size(); ++row) values[row] = of_state[places[row].low];
    } else {
      for (std::size_t row = 0; row < places.size(); ++row)
        values[row] = static_cast<float>(places[row].on(curve.data()));
    }
    return values;
  }

  double mean_product(const Curve& a, const Curve& b, std::size_t points) const {
    double sum = 0;
    for (std::size_t point = 0; point < points; ++point) {
      sum += squares_[point] * a[point] * b[point];
      if (point + 1 < points)
        sum += crosses_[point] * (a[point] * b[point + 1] + a[point + 1] * b[point]);
    }
    return sum / total_;
  }

  /// Adds what the constant and the curves from `first` on leave of this one, unless that is
  /// nothing.
  void add(Curve curve, int first) {
    constexpr double kNothing = 1e-6;
    const std::size_t points = grid.size();
    const auto take_out = [&](const Curve& earlier) {
      const double part = mean_product(curve, earlier, points);
      for (std::size_t point = 0; point < points; ++point) curve[point] -= part * earlier[point];
    };
    take_out(Curve(points, 1));
    const double variance = mean_product(curve, curve, points);
    for (int earlier = first; earlier < size(); ++earlier) take_out(curves[earlier]);
    const double left = mean_product(curve, curve, points);
    if (!(left > kNothing * variance && left > 0)) return;
    for (double& value : curve) value /= std::sqrt(left);
    curves.push_back(std::move(curve));
  }

  void add_indicator(std::size_t point) {
    Curve curve(grid.size());
    curve[point] = 1;
    if (counts[point] > 0 && counts[point] < total_) add(std::move(curve), scored);
  }

  /// The modes of a free beam, which are those of a cubic smoothing spline (Demmler and Reinsch
  /// 1975), at each point's position from 0 to 1.
  void add_waves(const Curve& positions, int count) {
    for (int mode = 2; mode < 2 + count; ++mode) {
      const double rate = (mode - 0.5) * kTwoPi / 2;
      Curve curve = positions;
      for (double& t : curve) {
        t = std::cos(rate * t) - std::sin(rate * t) + std::exp(-rate * t) +
            (mode % 2 == 0 ? 1 : -1) * std::exp(rate * (t - 1));
      }
      add(std::move(curve), scored);
    }
  }

  /// The sum of the log slopes of a curve that rises, and the normal log-likelihood of its values.
  std::pair<double, double> as_density(Curve curve) const {
    const std::size_t knots = grid.knots.size();
    double jacobian = 0;
    double rest = 0;
    for (std::size_t low = 0; low + 1 < knots; ++low) {
      rest += pieces_[low];
      jacobian += pieces_[low] *
                  std::log((curve[low + 1] - curve[low]) / (grid.knots[low + 1] - grid.knots[low]));
    }
    const double mean = mean_product(curve, Curve(knots, 1), knots) * total_ / rest;
    for (double& value : curve) value -= mean;
    return {jacobian, jacobian - rest / 2 * std::log(mean_product(curve, curve, knots))};
  }

  void add_for_number(int most_curves) {
    if (scores_.empty()) return;
    const std::size_t knots = grid.knots.size();
    Curve line = grid.knots;
    for (const double mass : grid.masses) {
      line.push_back(mass);
      scores_.push_back(
          std::clamp(between(grid.knots, mass).on(scores_.data()), scores_[0], scores_[knots - 1]));
    }
    const double cost = kCostOfKnot * static_cast<double>(knots);
    add(line, 0);
    if (curves.empty()) return;
    if (!is_restricted && as_density(scores_).second - cost > as_density(line).second)
      add(scores_, scored = 1);
    scored = size() - 1;
    log_jacobians[0] = as_density(curves[0]).first;
    log_jacobians[1] = as_density(curves[scored]).first - cost;
    for (std::size_t point = knots; point < grid.size(); ++point) add_indicator(point);
    responses = std::min(size() - scored, 2);
    // Waves are shorter where rows are dense, as the fourth root of the density.
    Curve positions = scores_;
    for (double& position : positions) position = std::erf(position / std::sqrt(8.0));
    const double low = positions[0];
    const double width = positions[knots - 1] - low;
    for (double& position : positions) position = (position - low) / width;
    add_waves(positions, std::min(most_curves - 1, static_cast<int>(knots) - 2));
  }

  void add_for_category(const std::vector<double>& levels, int most_curves) {
    std::vector<int> states = indices(grid.states);
    sort_stably(states, [&](int a, int b) { return counts[a] > counts[b]; });
    if (states.size() < 2 || counts[states[1]] == 0) return;
    if (!levels.empty()) {
      add(levels, 0);
      Curve positions(levels.size());
      for (const int state : states) positions[state] = state / (grid.states - 1.0);
      add_waves(positions, std::min(most_curves - 1, grid.states - 2));
    }
    for (std::size_t rank = 0; rank < std::min(states.size() - 1, kMostContrasts); ++rank)
      add_indicator(states[rank]);
    responses = std::min(size(), kMostResponses);
    fewest = levels.empty() ? std::min(size(), kFewestContrasts) : 1;
  }

  Curve scores_;
  double total_ = 0;
  std::vector<double> squares_, crosses_, pieces_;
};

}  // namespace bnfastcore::detail
