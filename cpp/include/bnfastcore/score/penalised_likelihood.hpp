// BIC and AIC. Over the q cells of a set of variables, with counts n,
//
//   term = sum n ln n - w q        w = ln(N) / 2 for BIC, and 1 for AIC
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/score/metric.hpp"

namespace bnfastcore::detail {

class PenalisedLikelihood final : public Metric {
 public:
  /// `weight` is w, the penalty on each parameter.
  PenalisedLikelihood(double weight, std::size_t observations)
      : weight_(weight),
        observations_(static_cast<double>(observations)),
        n_ln_n_(std::min(observations, kLargestTabulated) + 1) {
    for (std::size_t n = 2; n < n_ln_n_.size(); ++n) n_ln_n_[n] = n_ln_n(static_cast<double>(n));
  }

  double term(Span<std::uint32_t> counts, double cells) const override {
    return sum_n_ln_n(counts) - weight_ * cells;
  }
  Work work_per_cell() const override { return 1; }

  /// Arranged so that a huge penalty does not swallow the likelihood.
  double family(const FamilyCounts& counts, Shape shape) const override {
    return sum_n_ln_n(counts.cells) - sum_n_ln_n(counts.configurations) - penalty(shape);
  }

  /// w (r - 1) q
  double penalty(Shape shape) const override {
    return weight_ * (shape.states - 1) * shape.configurations;
  }

  /// The likelihood is at most 0, and q at least doubles.
  double superset_bound(const FamilyCounts& /*counts*/, Shape shape) const override {
    return -penalty(shape.with_parent(2));
  }

  /// Y gains at most N min{H(X | P), H(Y)} in likelihood (de Campos et al. 2018).
  bool may_pay(Shape shape, double score, int parent_states, double parent_entropy) const override {
    return std::min(-score - penalty(shape), parent_entropy) > (parent_states - 1) * penalty(shape);
  }

  Screen screen(Shape shape, double /*score*/) const override {
    return {0, 0, 0, penalty(shape), 1e-3 + 2e-5 * observations_};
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

  double weight_;
  double observations_;
  std::vector<double> n_ln_n_;
};

}  // namespace bnfastcore::detail
