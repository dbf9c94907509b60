// The quotient normalised maximum likelihood (Silander, Leppä-aho, Jääsaari and Roos 2018). Over
// the q cells of a set of variables, with counts n,
//
//   term = sum n ln n - regret(N, q)
//
// The regret is in the form of Szpankowski and Weinberger (2012), which holds for any q and N.
#pragma once

#include <cmath>
#include <cstdint>

#include "bnfastcore/score/likelihood_metric.hpp"

namespace bnfastcore::detail {

class Qnml final : public LikelihoodMetric {
 public:
  explicit Qnml(double sample_size, double unit = 1) : LikelihoodMetric(sample_size, unit) {}

  double term(Span<std::uint32_t> counts, double cells) const override {
    return sum_n_ln_n(counts) - regret(cells);
  }
  Work work_per_cell() const override { return 2; }

  /// It starts below BIC's, and levels off at N ln r.
  double penalty(Shape shape) const override {
    return regret(shape.cells()) - regret(shape.configurations);
  }
  double most_configurations(int states, double score) const override {
    Shape shape{states, 1};
    while (shape.cells() < kMaxCptCells && penalty(shape) <= -score) shape = shape.with_parent(2);
    return shape.configurations;
  }

  bool tolerates_sparse_tables() const override { return true; }

  Screen screen(Shape /*shape*/, double /*score*/) const override {
    return {0, 0, 0, 0, pass_tolerance()};
  }

 private:
  double regret(double cells) const {
    if (cells == 1) return 0;
    const double alpha = cells / sample_size();
    const double excess = 2 / alpha / (1 + std::sqrt(1 + 4 / alpha));  // the paper's C, less 1
    return sample_size() * (std::log(alpha) + (alpha + 2) * std::log1p(excess) - 1 / (1 + excess)) -
           std::log(1 + excess + 2 / alpha) / 2;
  }
};

}  // namespace bnfastcore::detail
