// What a score charges for the regressions of a continuous child: one for each configuration of its
// discrete parents.
#pragma once

#include <algorithm>
#include <cstddef>

#include "bnfastcore/score/gaussian_metric.hpp"

namespace bnfastcore::detail {

/// It rises with the configurations, and with the regressors.
struct RegressionPenalty {
  double per_parameter;
  /// With the table's sample size, it adds the small-sample term of AICc (Hurvich and Tsai 1989)
  /// for configurations of equal size. That keeps a regression from fitting its few rows exactly.
  double corrected_for = 0;

  double operator()(double configurations, std::size_t regressors) const {
    constexpr double kLeastFreedom = 0.1;  // so that every family has a score
    const auto parameters = static_cast<double>(regressors + 2);
    const double plain = per_parameter * configurations * parameters;
    if (corrected_for == 0) return plain;
    const double freedom = std::max(kLeastFreedom, corrected_for / configurations - parameters - 1);
    return plain + configurations * parameters * (parameters + 1) / freedom;
  }
};

/// The Gaussian likelihood less the corrected penalty.
class CorrectedLikelihood final : public GaussianMetric {
 public:
  CorrectedLikelihood(double per_parameter, double sample_size)
      : likelihood_(0, sample_size), penalty_{per_parameter, sample_size} {}

  double constant(std::size_t parents) const override {
    return likelihood_.constant(parents) - penalty(parents);
  }
  double weight(std::size_t parents) const override { return likelihood_.weight(parents); }
  double penalty(std::size_t parents) const override { return penalty_(1, parents); }

 private:
  GaussianLikelihood likelihood_;
  RegressionPenalty penalty_;
};

}  // namespace bnfastcore::detail
