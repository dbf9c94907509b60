// BIC and AIC. Over the q cells of a set of variables, with counts n,
//
//   term = sum n ln n - w q        w = ln(N) / 2 for BIC, and 1 for AIC
#pragma once

#include <algorithm>
#include <cstdint>

#include "bnfastcore/score/likelihood_metric.hpp"

namespace bnfastcore::detail {

class PenalisedLikelihood final : public LikelihoodMetric {
 public:
  /// `weight` is w, the penalty on each parameter.
  PenalisedLikelihood(double weight, double sample_size, double unit = 1)
      : LikelihoodMetric(sample_size, unit), weight_(weight) {}

  double term(Span<std::uint32_t> counts, double cells) const override {
    return sum_n_ln_n(counts) - weight_ * cells;
  }
  Work work_per_cell() const override { return 1; }

  /// w (r - 1) q
  double penalty(Shape shape) const override {
    return weight_ * (shape.states - 1) * shape.configurations;
  }
  double most_configurations(int states, double score) const override {
    return weight_ > 0 ? -score / penalty({states, 1}) : kInfinity;
  }

  /// Y gains at most N min{H(X | P), H(Y)} in likelihood (de Campos et al. 2018).
  bool may_pay(Shape shape, double score, int parent_states, double parent_entropy) const override {
    return std::min(-score - penalty(shape), parent_entropy) > (parent_states - 1) * penalty(shape);
  }

  Screen screen(Shape shape, double /*score*/) const override {
    return {0, 0, 0, penalty(shape), pass_tolerance()};
  }

 private:
  double weight_;
};

}  // namespace bnfastcore::detail
