// The maximum likelihood of counts, which BIC, AIC and qNML start from.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/score/metric.hpp"

namespace bnfastcore::detail {

/// A metric that is the log-likelihood less `penalty`, which rises with the configurations.
class LikelihoodMetric : public Metric {
 public:
  /// Arranged so that a huge penalty does not swallow the likelihood.
  double family(const FamilyCounts& counts, Shape shape) const final {
    return sum_n_ln_n(counts.cells) - sum_n_ln_n(counts.configurations) - penalty(shape);
  }

  /// The likelihood is at most 0, and q at least doubles.
  double superset_bound(const FamilyCounts& /*counts*/, Shape shape) const final {
    return -penalty(shape.with_parent(2));
  }

 protected:
  /// A count of 1 stands for `unit` observations.
  LikelihoodMetric(double sample_size, double unit)
      : sample_size_(sample_size),
        unit_(unit),
        n_ln_n_(static_cast<std::size_t>(std::min(sample_size / unit, kLargestTabulated)) + 1) {
    for (std::size_t n = 2; n < n_ln_n_.size(); ++n) n_ln_n_[n] = n_ln_n(static_cast<double>(n));
  }

  double sample_size() const { return sample_size_; }
  double pass_tolerance() const { return 1e-3 + 2e-5 * sample_size_; }

  /// The sum of n ln n, without the term N ln(unit), which cancels in every score.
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
    return unit_ * (even + odd);
  }

 private:
  /// Larger counts are few, and a longer table would leave the cache.
  static constexpr double kLargestTabulated = 1 << 14;

  static double n_ln_n(double n) { return n * std::log(n); }

  double sample_size_;
  double unit_;
  std::vector<double> n_ln_n_;
};

}  // namespace bnfastcore::detail
