// The formulas of the Gaussian scores, on standardised variables. With R the correlation matrix
// plus a ridge on its diagonal, and v what the p parents P leave of the child's entry in R,
//
//   score = constant(p) - weight(p) ln v - determinant_weight ln |R_P|
#pragma once

#include <cmath>
#include <cstddef>

#include "bnfastcore/support/log_gamma.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

class GaussianMetric {
 public:
  virtual ~GaussianMetric() = default;

  virtual double constant(std::size_t parents) const = 0;
  virtual double weight(std::size_t parents) const = 0;
  virtual double determinant_weight() const { return 0; }
  /// Without one, the score is a likelihood less `penalty`.
  virtual double ridge() const { return 0; }
  virtual double penalty(std::size_t /*parents*/) const { return 0; }
};

/// BIC and AIC, at the maximum likelihood. A family has a coefficient for each parent, an intercept
/// and a variance.
class GaussianLikelihood final : public GaussianMetric {
 public:
  GaussianLikelihood(double per_parameter, double observations)
      : per_parameter_(per_parameter), observations_(observations) {}

  double constant(std::size_t parents) const override {
    return -observations_ / 2 * (kLogTwoPi + 1) - penalty(parents);
  }
  double weight(std::size_t /*parents*/) const override { return observations_ / 2; }
  double penalty(std::size_t parents) const override {
    return per_parameter_ * static_cast<double>(parents + 2);
  }

 private:
  double per_parameter_;
  double observations_;
};

/// BGe (Geiger and Heckerman 2002, as corrected by Kuipers, Moffa and Heckerman 2014). The prior
/// mean is the sample's, with weight a, and the Wishart prior has n + a + 1 degrees of freedom. It
/// is set on standardised variables, so units do not change the graph.
class Bge final : public GaussianMetric {
 public:
  Bge(double equivalent_sample_size, double observations)
      : prior_(equivalent_sample_size), observations_(observations) {}

  double constant(std::size_t parents) const override {
    const auto p = static_cast<double>(parents);
    const double freedom = prior_ + 2 + p;
    return -observations_ / 2 * std::log(kTwoPi / 2) +
           std::log(prior_ / (observations_ + prior_)) / 2 +
           log_gamma((observations_ + freedom) / 2) - log_gamma(freedom / 2) +
           (freedom + p) / 2 * std::log(scale()) -
           (weight(parents) + p / 2) * std::log(observations_);
  }
  double weight(std::size_t parents) const override {
    return (observations_ + prior_ + 2 + static_cast<double>(parents)) / 2;
  }
  double determinant_weight() const override { return 0.5; }
  double ridge() const override { return scale() / observations_; }

 private:
  /// The prior's scale matrix is this multiple of the identity.
  double scale() const { return prior_ * prior_ / (prior_ + 1); }

  double prior_;
  double observations_;
};

}  // namespace bnfastcore::detail
