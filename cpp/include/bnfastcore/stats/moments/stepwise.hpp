// Stepwise regression by the sweep operator (Goodnight 1979). Sweeping a matrix of covariances on a
// term puts the term in or takes it out, and leaves what each other term would gain to be read off.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/stats/moments/lanes.hpp"
#include "bnfastcore/support/bits.hpp"

namespace bnfastcore::detail {

/// The size is a multiple of 4.
inline void add_multiple(double* to, double factor, const double* row, std::size_t size) {
  for (std::size_t index = 0; index < size; index += 4) {
    FourDoubles sum, added;
    load(sum, to + index);
    load(added, row + index);
    store(to + index, sum + factor * added);
  }
}

/// Sets of terms are bits. The value of a set is its log-likelihood less its costs.
class Stepwise {
 public:
  static constexpr std::size_t kMostTerms = kWordBits;

  /// No residual variance is taken to be below `least_variance`.
  Stepwise(double sample_size, double least_variance)
      : sample_size_(sample_size), least_variance_(least_variance) {}

  /// Returns room for the covariances of so many terms and then the response, in rows of `stride`.
  double* reset(std::size_t terms) {
    last_ = terms;
    now_.chosen = 0;
    now_.matrix.assign((last_ + 1) * stride(), 0);
    return now_.matrix.data();
  }
  std::size_t stride() const { return round_up(last_ + 1, 4); }

  /// Improves on the set `start`, and never changes the terms that are `fixed`, in or out. It also
  /// tries doing without each term, which lets several others take its place.
  void select(const std::vector<double>& costs, Word start, Word fixed) {
    costs_ = costs.data();
    for (std::size_t term = 0; term < last_; ++term) {
      collinear_[term] = kCollinear * at(term, term);
      worthwhile_[term] = std::exp(-2 * costs[term] / sample_size_);
    }
    for_each_bit(start, [&](int term) {
      if (can_sweep(term)) sweep(term);
    });
    climb(fixed);
    for (Word untried = now_.chosen & ~fixed; (untried &= now_.chosen) != 0;) {
      const int term = lowest_bit(untried);
      untried &= ~bit(term);
      best_ = now_;
      const double before = value();
      sweep(term);
      climb(fixed | bit(term));
      if (value() <= before) std::swap(now_, best_);
    }
  }

  Word chosen() const { return now_.chosen; }
  double coefficient(std::size_t term) const { return at(term, last_); }
  double variance() const { return std::max(at(last_, last_), least_variance_); }

 private:
  /// A term is left out if the others leave less than this share of its variance.
  static constexpr double kCollinear = 1e-8;
  static constexpr double kRounding = 1e-12;
  /// Bounds a climb that rounding sends in circles.
  static constexpr std::size_t kMostSteps = 2 * kMostTerms;

  struct Swept {
    std::vector<double> matrix;
    Word chosen = 0;
  };

  double at(std::size_t row, std::size_t column) const {
    return now_.matrix[row * stride() + column];
  }
  bool has(std::size_t term) const { return (now_.chosen & bit(term)) != 0; }
  bool can_sweep(std::size_t term) const { return has(term) || at(term, term) > collinear_[term]; }

  /// With few rows to spare, a regression fits by chance (Hurvich and Tsai 1989).
  double cost_of_size(int terms) const {
    constexpr double kNoneToSpare = 1e-3;
    return terms <= 0 ? 0 : terms * (terms + 3) / std::max(sample_size_ - terms - 2, kNoneToSpare);
  }

  double value() const {
    double sum = -sample_size_ / 2 * std::log(variance()) - cost_of_size(popcount(now_.chosen));
    for_each_bit(now_.chosen, [&](int term) { sum -= costs_[term]; });
    return sum;
  }

  /// Adds or drops the term that gains most, while any does. Gains are compared as the factors by
  /// which they shrink the variance, which takes no logarithm.
  void climb(Word fixed) {
    for (std::size_t step = 0; step < kMostSteps; ++step) {
      const int size = popcount(now_.chosen);
      const double to_add = 1 + 2 * (cost_of_size(size + 1) - cost_of_size(size)) / sample_size_;
      const double to_drop = 1 + 2 * (cost_of_size(size) - cost_of_size(size - 1)) / sample_size_;
      double least = variance() * (1 - kRounding);
      std::size_t best = last_;
      for (std::size_t term = 0; term < last_; ++term) {
        if ((fixed & bit(term)) != 0 || !can_sweep(term)) continue;
        const double left = std::max(
            at(last_, last_) - at(last_, term) * at(last_, term) / at(term, term), least_variance_);
        const double charged =
            has(term) ? left * worthwhile_[term] / to_drop : left * to_add / worthwhile_[term];
        if (charged >= least) continue;
        least = charged;
        best = term;
      }
      if (best == last_) return;
      sweep(best);
    }
  }

  void sweep(std::size_t term) {
    const std::size_t width = stride();
    double* const matrix = now_.matrix.data();
    double* const pivot_row = matrix + term * width;
    const double inverse = 1 / pivot_row[term], sign = has(term) ? -1 : 1;
    vectorised([&] {
      for (std::size_t index = 0; index <= last_; ++index) {
        if (index == term) continue;
        double* const row = matrix + index * width;
        const double factor = row[term] * inverse;
        add_multiple(row, -factor, pivot_row, width);
        row[term] = sign * factor;
      }
    });
    for (std::size_t column = 0; column < width; ++column) pivot_row[column] *= sign * inverse;
    pivot_row[term] = -inverse;
    now_.chosen ^= bit(term);
  }

  double sample_size_, least_variance_;
  std::size_t last_ = 0;  ///< The place of the response, after the terms.
  const double* costs_ = nullptr;
  /// By term: the variance below which it is collinear, and the factor at which it just pays.
  std::array<double, kMostTerms> collinear_{}, worthwhile_{};
  Swept now_, best_;
};

}  // namespace bnfastcore::detail
