// BDeu. Over the q cells of a set of variables, with counts n,
//
//   term = sum ln Gamma(n + a/q) - ln Gamma(a/q)        a = the equivalent sample size
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/support/log_gamma.hpp"

namespace bnfastcore::detail {

class Bdeu final : public Metric {
 public:
  /// A count of 1 stands for `unit` observations.
  Bdeu(double equivalent_sample_size, double sample_size, double unit = 1)
      : prior_(equivalent_sample_size), sample_size_(sample_size), unit_(unit) {}

  double term(Span<std::uint32_t> counts, double cells) const override {
    const double share = prior_ / cells;
    const double at_zero = log_gamma(share);
    const double of_one = std::log(share);
    double sum = 0;
    for (const std::uint32_t n : counts) {
      if (n > 0) sum += unit_ * n == 1 ? of_one : log_gamma(unit_ * n + share) - at_zero;
    }
    return sum;
  }
  Work work_per_cell() const override { return 10; }

  /// The first row in each cell has probability at most 1/r (de Campos and Ji 2011), and more
  /// parents never merge cells. A cell of under one observation counts in part.
  double superset_bound(const FamilyCounts& counts, Shape shape) const override {
    double seen = 0;
    for (const std::uint32_t n : counts.cells) seen += std::min(1.0, unit_ * n);
    return -seen * std::log(shape.states);
  }

  bool tolerates_sparse_tables() const override { return true; }

  Screen screen(Shape shape, double score) const override {
    return {prior_ / shape.cells(), prior_ / shape.configurations, score, 0,
            1e-3 + 3e-4 * sample_size_ + 1e-5 * prior_ * std::sqrt(sample_size_)};
  }

 private:
  double prior_;
  double sample_size_;
  double unit_;
};

}  // namespace bnfastcore::detail
