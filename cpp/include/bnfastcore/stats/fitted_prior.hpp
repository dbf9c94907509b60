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
#include "bnfastcore/support/log_gamma.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread, and keeps its memory from one family to the next.
class FittedPrior {
 public:
  /// Begins a family. Its counts follow in any order, and need not be whole.
  void reset(int states) {
    states_ = states;
    tallies_.assign(states + 1, {});
    large_.clear();
    fractions_.clear();
    work_ = 0;
  }
  void add_cell(int state, double count) { add(state, count); }
  void add_configuration(double count) { add(states_, count); }

  /// Returns the logarithm of the marginal likelihood.
  double fit() {
    find_mean();
    list_terms();
    const int highest = static_cast<int>(std::log(kStrongestPerState * states_) / std::log(kStep));
    const auto at = [&](int power) {
      return power < kLowestPower || power > highest ? -kInfinity
                                                     : log_likelihood(std::pow(kStep, power));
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
    strength_ = std::pow(kStep, power + direction * offset);
    return inside ? here + offset * (ahead - behind) / 4 : here;
  }

  /// After `fit`.
  double strength() const { return strength_; }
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
    int large = 0;
    int fractions = 0;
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
      const bool is_large = count >= GammaSum::kLarge;
      (is_large ? large_ : fractions_).push_back({count, index});
      ++(is_large ? tally.large : tally.fractions);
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

  /// Gamma(x + n) / Gamma(x) is a product of n factors. A large count takes the first kLarge of
  /// them so, and the rest by Stirling's series.
  void list_terms() {
    sum_.clear();
    for (int index = 0; index <= states_; ++index) {
      const Tally& tally = tallies_[index];
      for (int count = 1; count < kSmall && tally.small[count] + tally.large > 0; ++count)
        sum_.add_log(sign(index) * (tally.small[count] + tally.large), tally.share, count - 1);
      if (tally.large > 0)
        sum_.add_gamma(-sign(index) * tally.large, tally.share, GammaSum::kLarge);
    }
    for (const auto& [count, index] : large_)
      sum_.add_gamma(sign(index), tallies_[index].share, count);
  }

  double log_likelihood(double strength) {
    double sum = sum_.at(strength);
    for (int index = 0; index <= states_; ++index) {
      const Tally& tally = tallies_[index];
      if (tally.fractions > 0)
        sum -= sign(index) * tally.fractions * log_gamma(strength * tally.share);
    }
    for (const auto& [count, index] : fractions_)
      sum += sign(index) * log_gamma(strength * tallies_[index].share + count);
    work_ += 40 + 5 * sum_.terms() + 12 * fractions_.size();
    return sum;
  }

  int states_ = 0;
  std::vector<Tally> tallies_;  ///< By state, and then that of the configurations.
  std::vector<Listed> large_;
  std::vector<Listed> fractions_;  ///< The small counts that are not whole.
  GammaSum sum_;
  double strength_ = 1;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
