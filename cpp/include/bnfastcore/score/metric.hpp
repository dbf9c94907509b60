// BIC, AIC and BDeu, in natural logs, and the bounds that prune parent sets.
//
// Each score is a difference, score(X | P) = term(P + {X}) - term(P), where over the cells of a set
// of variables, q in number and with counts n,
//
//   BIC, AIC   term = sum n ln n - w q                     w = ln(N) / 2 for BIC, 1 for AIC
//   BDeu       term = sum ln Gamma(n + a/q) - ln Gamma(a/q)    a = the equivalent sample size
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// ln Gamma(x) for x > 0. std::lgamma writes a global, so threads may not share it.
inline double log_gamma(double x) {
  double steps = 1;
  while (x < 12) steps *= x++;
  const double inverse = 1 / x;
  const double square = inverse * inverse;
  const double series =
      1.0 / 12 -
      square * (1.0 / 360 - square * (1.0 / 1260 - square * (1.0 / 1680 - square / 1188)));
  constexpr double kHalfLogTwoPi = 0.91893853320467274178;
  return (x - 0.5) * std::log(x) - x + kHalfLogTwoPi + inverse * series - std::log(steps);
}

class Metric {
 public:
  Metric(const std::string& name, double equivalent_sample_size, std::size_t observations)
      : observations_(static_cast<double>(observations)) {
    if (name == "bdeu") {
      // Outside this range the float screen would lose the prior, or the counts.
      if (!(equivalent_sample_size >= 1e-6 && equivalent_sample_size <= 1e6)) {
        fail("equivalent_sample_size must be from 1e-6 to 1e6, not ", equivalent_sample_size);
      }
      prior_ = equivalent_sample_size;
      return;
    }
    if (name != "bic" && name != "aic") fail("score must be bic, aic or bdeu, not '", name, "'");
    if (equivalent_sample_size != 1) fail("equivalent_sample_size applies only to the score bdeu");
    weight_ = name == "bic" ? std::log(observations_) / 2 : 1;
    n_ln_n_.resize(std::min(observations, kLargestTabulated) + 1);
    for (std::size_t n = 2; n < n_ln_n_.size(); ++n) n_ln_n_[n] = n_ln_n(static_cast<double>(n));
  }

  /// BIC and AIC are a likelihood less a penalty; BDeu is not.
  bool penalised() const { return prior_ == 0; }
  double prior() const { return prior_; }

  /// The term of a set of variables that has `cells` cells. Counts of 0 may be left out.
  double term(Span<std::uint32_t> counts, double cells) const {
    return penalised() ? sum_n_ln_n(counts) - weight_ * cells : sum_log_gamma(counts, cells);
  }

  /// The two terms' difference, arranged so that a huge penalty does not swallow the likelihood.
  double family(Span<std::uint32_t> cells, Span<std::uint32_t> configurations, int states,
                double q) const {
    if (states == 1) return 0;
    if (penalised()) return sum_n_ln_n(cells) - sum_n_ln_n(configurations) - penalty(states, q);
    return sum_log_gamma(cells, q * states) - sum_log_gamma(configurations, q);
  }

  /// pen(P) = w (r - 1) q, for a child of r states; 0 for BDeu.
  double penalty(int states, double q) const { return weight_ * (states - 1) * q; }

  /// BIC* of Scanagatta et al. (2015): the score of the union of two disjoint parent sets if they
  /// told about the child independently. For BDeu it is the same sum, without the penalties.
  double guide(double first, double first_q, double second, double second_q, double empty,
               int states) const {
    return first + second - empty + penalty(states, first_q + second_q - first_q * second_q - 1);
  }

  /// No proper superset of a parent set scores above this. For BIC and AIC the likelihood is at
  /// most 0 and q at least doubles. For BDeu, the first row in each cell of the family has
  /// probability at most 1/r (de Campos and Ji 2011), and more parents never merge cells.
  double superset_ceiling(Span<std::uint32_t> cells, int states, double q) const {
    if (penalised()) return -penalty(states, 2 * q);
    const auto empty = static_cast<std::size_t>(std::count(cells.begin(), cells.end(), 0));
    return -static_cast<double>(cells.size() - empty) * std::log(states);
  }

  /// N H(X | P), from the score of P. BIC and AIC only.
  double information(double score, int states, double q) const {
    return -score - penalty(states, q);
  }

  /// Whether adding a parent Y cannot pay, now or after any further parents (de Campos et al.
  /// 2018). `information` is at least N min{H(X | P), H(Y | P)}.
  bool cannot_pay(double information, int parent_states, int states, double q) const {
    return penalised() && information <= (parent_states - 1) * penalty(states, q);
  }

  /// How far a score from the float screen may be from the true one.
  double tolerance() const {
    return 1e-3 + (penalised() ? 2e-5 : 3e-4) * observations_ +
           1e-5 * prior_ * std::sqrt(observations_);
  }

 private:
  /// Larger counts are few, and a longer table would leave the cache.
  static constexpr std::size_t kLargestTabulated = 1 << 14;

  static double n_ln_n(double n) { return n * std::log(n); }

  double sum_n_ln_n(Span<std::uint32_t> counts) const {
    const auto of = [table = n_ln_n_.data(), size = n_ln_n_.size()](std::uint32_t n) {
      return n < size ? table[n] : n_ln_n(n);
    };
    double even = 0;  // two sums halve the wait for additions
    double odd = counts.size() % 2 == 1 ? of(counts[counts.size() - 1]) : 0;
    for (std::size_t cell = 0; cell + 1 < counts.size(); cell += 2) {
      even += of(counts[cell]);
      odd += of(counts[cell + 1]);
    }
    return even + odd;
  }

  double sum_log_gamma(Span<std::uint32_t> counts, double cells) const {
    const double share = prior_ / cells;
    const double at_zero = log_gamma(share);
    const double of_one = std::log(share);
    double sum = 0;
    for (const std::uint32_t n : counts) {
      if (n > 0) sum += n == 1 ? of_one : log_gamma(n + share) - at_zero;
    }
    return sum;
  }

  double observations_;
  double weight_ = 0;
  double prior_ = 0;
  std::vector<double> n_ln_n_;
};

}  // namespace bnfastcore::detail
