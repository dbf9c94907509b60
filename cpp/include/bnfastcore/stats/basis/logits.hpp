// Softmax and ordinal regression on a design's curves, under a normal prior.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/terms.hpp"
#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/lbfgs.hpp"

namespace bnfastcore::detail {

/// A regression of each row's class. If the classes are `ordered`, it has cumulative logits with
/// one predictor (McCullagh 1980). Otherwise each class has a predictor, or of two classes the
/// second.
class Logits {
 public:
  /// Of a coefficient of a standardised curve. It only keeps classes that separate finite.
  static constexpr double kWeakPrecision = 0.1;

  /// Every class has some weight.
  Logits(const Expansion& table, std::vector<int> classes, std::size_t count, bool ordered)
      : table_(table), classes_(std::move(classes)), ordered_(ordered), counts_(count) {
    const RowVector& weights = table.weights();
    classes_.resize(weights.size());
    for (std::size_t row = 0; row < weights.size(); ++row) counts_[classes_[row]] += weights[row];
    for (const double own : counts_) total_ += own;
    predictors_ = ordered || count == 2 ? 1 : count;
    for (std::size_t label = count - predictors_; label < count && !ordered; ++label) {
      RowVector& own = members_.emplace_back(weights.size());
      for (std::size_t row = 0; row < own.size(); ++row)
        own[row] = classes_[row] == static_cast<int>(label) ? weights[row] : 0;
    }
    double below = 0;
    for (std::size_t label = 0; label < count; ++label) {
      below += counts_[label];
      if (ordered && label + 1 < count) {
        intercepts.push_back(std::log(below / std::max(total_ - below, counts_.back())));
      } else if (!ordered && label + predictors_ >= count) {
        intercepts.push_back(std::log(counts_[label] / counts_[0]));
      }
    }
  }

  std::vector<BasisCurve> features;
  /// Further terms, after the features. Neither list changes once it has been fitted.
  std::vector<std::pair<BasisCurve, BasisCurve>> products;
  std::vector<double> coefficients;  ///< [predictor][term]
  /// Of each predictor; or if the classes are ordered, the cuts between them.
  std::vector<double> intercepts;
  Work work = 0;

  std::size_t predictors() const { return predictors_; }
  std::size_t terms() const { return features.size() + products.size(); }
  double coefficient(std::size_t predictor, std::size_t term) const {
    return coefficients[predictor * terms() + term];
  }
  bool takes_products() const { return !ordered_ && predictors_ <= 3; }

  /// Maximises the posterior to within about `tolerance` nats, and returns the log-likelihood. It
  /// goes on from the last fit.
  double fit(const std::vector<double>& precisions, double tolerance,
             const Cancellation& cancellation = {}) {
    constexpr int kMostSteps = 200;
    const std::size_t size = terms();
    coefficients.resize(size * predictors_);
    if (moments_.empty()) read_terms();
    // Steps are taken in units of a guess at the Hessian, which undoes the curves' correlations.
    std::vector<double> factor;
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        factor.push_back(information() * moments_[a * size + b] + (a == b ? precisions[a] : 0));
    }
    factorise(factor.data(), size);
    std::vector<double> curvature;
    curvature.reserve(coefficients.size() + intercepts.size());
    for (std::size_t index = 0; index < coefficients.size(); ++index)
      curvature.push_back(
          std::max(factor[triangle(index % size + 1) - 1], precisions[index % size]));
    for (std::size_t index = 0; index < intercepts.size(); ++index) {
      const double count = counts_[predictors_ == 1 && !ordered_ ? 1 : index];
      const double gap = ordered_ ? std::min(gap_at(index), gap_at(index + 1)) : 1;
      curvature.push_back(ordered_ ? total_ / 4 + count / (gap * gap)
                                   : count * (1 - count / total_) + 1e-9);
    }

    const std::vector<double> first_coefficients = coefficients;
    const std::vector<double> first_intercepts = intercepts;
    const auto move_to = [&](std::vector<double> point) {
      for (std::size_t first = 0; first < coefficients.size(); first += size)
        back_substitute(factor.data(), size, &point[first]);
      for (std::size_t index = 0; index < coefficients.size(); ++index)
        coefficients[index] = first_coefficients[index] + point[index];
      for (std::size_t index = 0; index < intercepts.size(); ++index)
        intercepts[index] = first_intercepts[index] + point[coefficients.size() + index];
    };
    const auto loss = [&](const std::vector<double>& point, std::vector<double>& gradient) {
      move_to(point);
      cancellation.tick(classes_.size() * coefficients.size());
      double value = -log_likelihood(gradient);
      for (std::size_t index = 0; index < coefficients.size(); ++index) {
        const std::size_t feature = index % size;
        value += precisions[feature] * coefficients[index] * coefficients[index] / 2;
        gradient[index] += precisions[feature] * coefficients[index];
        for (std::size_t earlier = 0; earlier < feature; ++earlier)
          gradient[index] -=
              factor[triangle(feature) + earlier] * gradient[index - feature + earlier];
      }
      return value;
    };
    move_to(
        Lbfgs(curvature).minimise(loss, tolerance, [](int steps) { return steps < kMostSteps; }));
    std::vector<double> unused(curvature.size());
    return log_likelihood(unused);
  }

  /// After a fit: for each feature, the share of its coefficients that the rows determine, and not
  /// the prior (MacKay 1992).
  std::vector<double> determined(const std::vector<double>& precisions) const {
    const std::size_t size = terms();
    Sweep hessian(moments_, size);
    for (std::size_t index = 0; index < size; ++index)
      hessian(index, index) += precisions[index] / information();
    std::vector<double> shares(size);
    for (std::size_t index = 0; index < size; ++index) hessian.set(index, true);
    for (std::size_t index = 0; index < size; ++index) {
      if (hessian.is_in(index))
        shares[index] = 1 + precisions[index] / information() * hessian(index, index);
    }
    return shares;
  }

 private:
  /// What all rows tell of a coefficient, at the last fit.
  double information() const {
    return std::max(1e-3, information_ > 0 ? information_ : total_ / (4.0 * predictors_));
  }

  std::vector<const RowVector*> rows_of_terms() const {
    std::vector<const RowVector*> columns;
    columns.reserve(terms());
    for (const BasisCurve feature : features) columns.push_back(&table_.rows(feature));
    for (const RowVector& product : product_rows_) columns.push_back(&product);
    return columns;
  }

  void read_terms() {
    for (const auto& [a, b] : products)
      product_rows_.push_back(times(table_.rows(a), table_.rows(b)));
    if (products.empty()) {
      moments_ = table_.moments(features);
      return;
    }
    std::vector<double> means;
    const Sweep all = covariances(rows_of_terms(), table_.weights(), total_, means);
    for (std::size_t entry = 0; entry < terms() * terms(); ++entry)
      moments_.push_back(all(entry / terms(), entry % terms()));
  }

  double gap_at(std::size_t label) const {
    return label == 0 || label == intercepts.size() ? 1 : intercepts[label] - intercepts[label - 1];
  }

  /// Also fills in the gradient of its negative.
  double log_likelihood(std::vector<double>& gradient) {
    const std::size_t size = terms();
    std::vector<RowVector> sums(predictors_);
    const std::vector<const RowVector*> columns = rows_of_terms();
    for (std::size_t predictor = 0; predictor < predictors_; ++predictor) {
      sums[predictor].assign(classes_.size(),
                             ordered_ ? 0 : static_cast<float>(intercepts[predictor]));
      for (std::size_t index = 0; index < size; ++index)
        add_scaled(sums[predictor], coefficients[predictor * size + index], *columns[index]);
      sums[predictor] = clamped(std::move(sums[predictor]), 40);
    }
    double* const of_intercepts = gradient.data() + coefficients.size();
    const double value =
        ordered_ ? cumulative(sums[0], of_intercepts) : softmax(sums, of_intercepts);
    for (std::size_t index = 0; index < coefficients.size(); ++index)
      gradient[index] = dot(sums[index / size], *columns[index % size]);
    work += classes_.size() * predictors_ * (size + 20) / 4;
    return value;
  }

  // Both replace the predictors by the derivatives of the negative log-likelihood.

  double softmax(std::vector<RowVector>& sums, double* of_intercepts) {
    const RowVector& weights = table_.weights();
    RowVector all(weights.size(), predictors_ == 1 ? 1 : 0);
    double value = 0;
    for (std::size_t predictor = 0; predictor < predictors_; ++predictor) {
      value += dot(sums[predictor], members_[predictor]);
      sums[predictor] = exponentials(std::move(sums[predictor]));
      add_scaled(all, 1, sums[predictor]);
    }
    information_ = 0;
    for (std::size_t predictor = 0; predictor < predictors_; ++predictor) {
      const RowVector shares = over(std::move(sums[predictor]), all);
      sums[predictor] = times(shares, weights);
      const double expected = dot(shares, weights);
      information_ += (expected - dot(shares, sums[predictor])) / predictors_;
      add_scaled(sums[predictor], -1, members_[predictor]);
      of_intercepts[predictor] = expected - counts_[counts_.size() - predictors_ + predictor];
    }
    return value - dot(weights, logarithms(std::move(all)));
  }

  /// P(class k) = F(cut k - sum) (1 - F(cut k-1 - sum)) (1 - e^-gap), for the logistic F.
  double cumulative(RowVector& sums, double* of_cuts) {
    const RowVector& weights = table_.weights();
    const std::size_t cuts = intercepts.size();
    std::vector<float> above(cuts + 1), below(cuts + 1);
    std::fill_n(of_cuts, cuts, 0);
    double value = 0;
    for (std::size_t cut = 0; cut < cuts; ++cut) {
      above[cut] = static_cast<float>(std::exp(-std::clamp(intercepts[cut], -40.0, 40.0)));
      below[cut + 1] = 1 / above[cut];
      if (cut == 0) continue;
      if (!(gap_at(cut) > 0)) return -kInfinity;
      value += counts_[cut] * std::log(-std::expm1(-gap_at(cut)));
      of_cuts[cut] -= counts_[cut] / std::expm1(gap_at(cut));
      of_cuts[cut - 1] += counts_[cut] / std::expm1(gap_at(cut));
    }
    RowVector odds = exponentials(sums);
    std::vector<double> pulls(cuts + 2);
    for (std::size_t row = 0; row < odds.size(); ++row) {
      const int label = classes_[row];
      const float upper = 1 / (1 + odds[row] * above[label]);
      const float lower = odds[row] / (odds[row] + below[label]);
      pulls[label + 1] -= weights[row] * (1 - upper);
      pulls[label] += weights[row] * (1 - lower);
      sums[row] = weights[row] * (lower - upper);
      odds[row] = upper * lower;
    }
    for (std::size_t cut = 0; cut < cuts; ++cut) of_cuts[cut] += pulls[cut + 1];
    return value + dot(weights, logarithms(std::move(odds)));
  }

  const Expansion& table_;
  std::vector<int> classes_;
  bool ordered_;
  std::vector<double> counts_;
  double total_ = 0;
  std::size_t predictors_;
  std::vector<RowVector> members_;  ///< By predictor, the weights of its class's rows.
  std::vector<RowVector> product_rows_;
  std::vector<double> moments_;
  double information_ = 0;
};

/// The features that a regression has swept in.
inline std::vector<BasisCurve> features_in(const Sweep& regression, const Design& design) {
  std::vector<BasisCurve> features;
  for (const std::size_t term : terms_of(regression)) features.push_back(design.features[term]);
  return features;
}

}  // namespace bnfastcore::detail
