// The posterior of a region that is one number, of any kind of distribution, by the midpoint rule.
// It is right to about three digits, and needs no random numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/infer/gaussian/region.hpp"
#include "bnfastcore/infer/posterior.hpp"

namespace bnfastcore::detail {

class Quadrature {
 public:
  explicit Quadrature(Region& region) : region_(region) {}

  /// Whether the region is one number that is not Gaussian, and whose distribution has an outline.
  bool plan() {
    if (region_.variables().size() != 1 || region_.blocks() != 1 || region_.block(0).is_gaussian)
      return false;
    variable_ = region_.variables().front();
    outline_ = model().local(variable_).outline(model().layout(variable_), region_.row);
    return !outline_.edges.empty();
  }

  /// Returns the logarithm of the density of the region's evidence.
  double solve() {
    cells_.clear();
    std::vector<double>& edges = outline_.edges;
    std::sort(edges.begin(), edges.end());
    for (std::size_t edge = 1; edge < edges.size(); ++edge) {
      if (edges[edge - 1] < edges[edge]) cells_.push_back(cell(edges[edge - 1], edges[edge]));
    }
    if (cells_.empty())
      cells_.push_back({edges[0], edges[0], 0});  // it is too far out to have a width
    for (int round = 0; round < kMostRounds && share_out() > -kInfinity && refine();) ++round;
    for (const double mass : outline_.masses)
      cells_.push_back({mass, mass, log_density(mass) + std::log(outline_.resolution)});
    return share_out();
  }

  Mixture mixture() const {
    constexpr double kFlat = 1e3;  // so wide a normal distribution is uniform within a cell
    constexpr double kNegligible = 1e-12;
    Mixture parts;
    for (const Cell& own : cells_) {
      const double width = own.high - own.low;
      if (own.share < kNegligible) continue;
      parts.emplace_back(own.share, width > 0 ? TruncatedNormal{own.low + width / 2, kFlat * width,
                                                                own.low, own.high}
                                              : TruncatedNormal{own.low, 0});
    }
    return parts;
  }

  /// Puts the mean into the row; or a point mass, if that is likelier than all else together.
  void choose_number() {
    double mean = 0;
    for (const Cell& own : cells_) {
      if (own.low == own.high && own.share > 0.5)
        return model().set_value(variable_, own.low, region_.row);
      mean += own.share * bounded((own.low + own.high) / 2);
    }
    model().set_value(variable_, mean, region_.row);
  }

  void draw(Random& random) {
    const Cell& own = cells_[random.weighted(static_cast<int>(cells_.size()), 1,
                                             [&](int at) { return cells_[at].share; })];
    const double value = own.low + random.unit() * (own.high - own.low);
    model().set_value(variable_, model().scale(variable_)->as_recorded(value), region_.row);
  }

 private:
  /// Evidence may confine the number to a sliver, so a cell is split while it has more than this.
  static constexpr double kMostShare = 0.11;
  static constexpr int kMostRounds = 30;

  struct Cell {
    double low, high, log_mass;
    double share = 0;
  };

  const Model& model() const { return region_.model(); }

  double bounded(double value) const {
    const Scale& scale = *model().scale(variable_);
    return scale.recorded && scale.knots.empty() ? std::clamp(value, scale.lowest, scale.highest)
                                                 : value;
  }

  double log_density(double value) {
    model().set_value(variable_, value, region_.row);
    if (bounded(value) == value) return region_.log_density();
    // Past a bound, the children see the bound.
    const double own = model().log_density(variable_, region_.row);
    model().set_value(variable_, bounded(value), region_.row);
    return own + region_.log_density() - model().log_density(variable_, region_.row);
  }

  Cell cell(double low, double high) {
    constexpr double kMiddle = 0.5 + 1e-9;  // the very middle may be a point mass
    return {low, high, log_density(low + kMiddle * (high - low)) + std::log(high - low)};
  }

  /// Gives each cell its share, and returns the logarithm of all the mass.
  double share_out() {
    double largest = -kInfinity;
    for (const Cell& own : cells_) largest = std::max(largest, own.log_mass);
    if (largest == -kInfinity) return largest;
    double sum = 0;
    for (Cell& own : cells_) sum += own.share = std::exp(own.log_mass - largest);
    for (Cell& own : cells_) own.share /= sum;
    return largest + std::log(sum);
  }

  /// Splits the heavy cells and their neighbours in three. Returns whether there were any.
  bool refine() {
    const auto is_heavy = [&](std::size_t index) {
      return index < cells_.size() && cells_[index].share > kMostShare;
    };
    std::vector<Cell> finer;
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const Cell& own = cells_[index];
      const double third = (own.high - own.low) / 3;
      const bool can_split = third > 1e-14 * std::abs(own.low) && third > 0;
      if (can_split && (is_heavy(index - 1) || is_heavy(index) || is_heavy(index + 1))) {
        finer.insert(finer.end(),
                     {cell(own.low, own.low + third), cell(own.low + third, own.high - third),
                      cell(own.high - third, own.high)});
      } else {
        finer.push_back(own);
      }
    }
    cells_.swap(finer);
    return cells_.size() > finer.size();
  }

  Region& region_;
  int variable_ = 0;
  Outline outline_;
  std::vector<Cell> cells_;
};

}  // namespace bnfastcore::detail
