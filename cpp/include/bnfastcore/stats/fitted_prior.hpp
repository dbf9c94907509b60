// A Dirichlet prior that is fitted to one family's counts, and shared by its configurations.
//
// Its mean m(k) is in proportion to 1/r plus the number of configurations in which state k occurs.
// Its strength a is the one with the highest marginal likelihood,
//
//   sum_j [ ln Gamma(a) - ln Gamma(a + N_j) + sum_k ln (Gamma(a m(k) + N_jk) / Gamma(a m(k))) ]
//
// So a nearly deterministic family gets a weak prior, and pays little for its many cells.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/gamma_sum.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread, and keeps its memory from one family to the next.
class FittedPrior {
 public:
  /// Begins a family. Its counts follow in any order, and need not be whole.
  void reset(int states) {
    states_ = states;
    tallies_.assign(states + 1, {});
    listed_.clear();
    work_ = 0;
  }
  void add_cell(int state, double count) { add(state, count); }
  void add_configuration(double count) { add(states_, count); }

  /// Returns the logarithm of the marginal likelihood.
  double fit() {
    find_mean();
    list_terms();
    const auto at = [&](int power) {
      const double strength = power_of_step(power);
      const bool is_tried = power >= kLowestPower && strength <= kStrongestPerState * states_;
      return is_tried ? log_likelihood(strength) : -kInfinity;
    };
    int power = 0;
    double here = at(power);
    double ahead = at(power + 1);
    const int direction = ahead > here + kFlat ? 1 : -1;
    double behind = direction > 0 ? -kInfinity : std::exchange(ahead, at(power - 1));
    while (ahead > here + kFlat) {
      power += direction;
      behind = std::exchange(here, std::exchange(ahead, at(power + direction)));
    }
    // Interpolate by a parabola through the best power and its neighbours. Otherwise a family
    // would gain merely because its best strength lies near a power.
    const double curvature = 2 * here - behind - ahead;
    const bool inside = curvature > kFlat && curvature < kInfinity;
    const double offset = inside ? std::clamp((ahead - behind) / (2 * curvature), -0.5, 0.5) : 0;
    power_ = power + direction * offset;
    return inside ? here + offset * (ahead - behind) / 4 : here;
  }

  /// After `fit`.
  double strength() const { return std::pow(kStep, power_); }
  double mean(int state) const { return tallies_[state].share; }
  Work work() const { return work_; }

  /// After `fit`: BIC's penalty for the mean, which is fitted to the occurrences. Without parents
  /// each state has one, and the penalty is 0. It keeps parents that merely scatter the rows from
  /// giving the child its marginal distribution for nothing.
  double cost_of_mean() const {
    double occurrences = 0;
    double seen = 0;
    for (int state = 0; state < states_; ++state) {
      occurrences += tallies_[state].occurrences;
      seen += std::min(1.0, tallies_[state].occurrences);
    }
    return seen > 1 ? (seen - 1) / 2 * std::log(occurrences / seen) : 0;
  }

 private:
  /// The strengths tried are powers of this. The likelihood has one peak, so they are climbed.
  static constexpr double kStep = 3;
  static constexpr int kLowestPower = -5;
  static constexpr double kStrongestPerState = 100;
  /// A smaller difference is rounding, as where every configuration has one row.
  static constexpr double kFlat = 1e-6;
  /// Whole counts below this are tallied, and so share their logarithms.
  static constexpr int kSmall = GammaSum::kLarge + 1;

  /// The cells of one state, or the configurations.
  struct Tally {
    std::array<int, kSmall> small{};  ///< How many have each count; after `fit`, at least that.
    int listed = 0;
    double occurrences = 0;
    double share = 1;  ///< Of the strength.
  };
  struct Listed {
    double count;
    int tally;
  };

  void add(int index, double count) {
    Tally& tally = tallies_[index];
    if (const auto whole = static_cast<int>(count); whole < kSmall && whole == count) {
      ++tally.small[whole];
    } else {
      listed_.push_back({count, index});
      ++tally.listed;
      tally.occurrences += std::min(1.0, count);
    }
  }

  void find_mean() {
    for (Tally& tally : tallies_) {
      for (int count = kSmall - 2; count > 0; --count) tally.small[count] += tally.small[count + 1];
      tally.occurrences += tally.small[1];
    }
    double total = 1;
    for (int state = 0; state < states_; ++state) total += tallies_[state].occurrences;
    for (int state = 0; state < states_; ++state)
      tallies_[state].share = (1.0 / states_ + tallies_[state].occurrences) / total;
  }

  double sign(int index) const { return index < states_ ? 1 : -1; }

  /// For a small, whole n, Gamma(x + n) / Gamma(x) is a product of n factors.
  void list_terms() {
    sum_.clear();
    for (int index = 0; index <= states_; ++index) {
      const Tally& tally = tallies_[index];
      for (int count = 1; count < kSmall && tally.small[count] > 0; ++count)
        sum_.add_log(sign(index) * tally.small[count], tally.share, count - 1);
      if (tally.listed > 0) sum_.add_gamma(-sign(index) * tally.listed, tally.share, 0);
    }
    for (const auto& [count, index] : listed_)
      sum_.add_gamma(sign(index), tallies_[index].share, count);
  }

  static double power_of_step(int power) {
    double product = 1;
    for (int done = 0; done < std::abs(power); ++done) product *= kStep;
    return power < 0 ? 1 / product : product;
  }

  double log_likelihood(double strength) {
    work_ += 140 + 5 * sum_.terms();
    return sum_.at(strength);
  }

  int states_ = 0;
  std::vector<Tally> tallies_;  ///< By state, and then that of the configurations.
  std::vector<Listed> listed_;  ///< The counts that are large, or not whole.
  GammaSum sum_;
  double power_ = 0;  ///< Of the best strength.
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
