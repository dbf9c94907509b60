// Softmax and ordinal regression on a design's curves, under a normal prior.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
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
    sums_.resize(predictors_);
    for (std::size_t label = count - predictors_; label < count; ++label) {
      const double share = counts_[label] / total_;
      informations_.push_back(total_ * (ordered ? 0.25 : share * (1 - share)));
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
    std::vector<std::vector<double>> factors(predictors_);
    std::vector<double> curvature;
    for (std::size_t predictor = 0; predictor < predictors_; ++predictor) {
      const std::vector<double>& factor = factors[predictor] =
          factorised_hessian(informations_[predictor], precisions);
      for (std::size_t a = 0; a < size; ++a)
        curvature.push_back(std::max(factor[triangle(a + 1) - 1], precisions[a]));
    }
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
        back_substitute(factors[first / size].data(), size, &point[first]);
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
          gradient[index] -= factors[index / size][triangle(feature) + earlier] *
                             gradient[index - feature + earlier];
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
    const double information = std::accumulate(informations_.begin(), informations_.end(), 0.0) /
                               static_cast<double>(predictors_);
    std::vector<double> shares;
    vectorised([&] { invert_diagonal(factorised_hessian(information, precisions), size, shares); });
    shares.resize(size);
    for (std::size_t index = 0; index < size; ++index)
      shares[index] = 1 - precisions[index] * shares[index];
    return shares;
  }

 private:
  /// A predictor is kept within this of 0.
  static constexpr float kFurthest = 40;

  /// A guess at the Hessian, for one predictor, as if all rows told equally much of the
  /// coefficients.
  std::vector<double> factorised_hessian(double information,
                                         const std::vector<double>& precisions) const {
    constexpr double kLeastInformation = 1e-3;
    const std::size_t size = terms();
    std::vector<double> factor;
    factor.reserve(triangle(size));
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        factor.push_back(std::max(kLeastInformation, information) * moments_[a * size + b]);
      factor.back() += precisions[a];
    }
    factorise(factor.data(), size);
    return factor;
  }

  RowMatrix rows_of_terms() const {
    RowMatrix columns = table_.rows(features);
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
    const RowMatrix columns = rows_of_terms();
    for (std::size_t predictor = 0; predictor < predictors_; ++predictor)
      sums_[predictor].assign(classes_.size(),
                              ordered_ ? 0 : static_cast<float>(intercepts[predictor]));
    add_terms(sums_, columns, {coefficients.begin(), coefficients.end()});
    std::fill(gradient.begin(), gradient.end(), 0);
    double* const of_intercepts = gradient.data() + coefficients.size();
    const double value = ordered_ ? cumulative(sums_[0], of_intercepts) : softmax(of_intercepts);
    add_products(matrix_of(sums_), columns, gradient.data(), terms());
    work += classes_.size() * predictors_ * (terms() + 20) / 4;
    return value;
  }

  // Both replace the predictors by the derivatives of the negative log-likelihood.

  double softmax(double* of_intercepts) {
    std::fill(informations_.begin(), informations_.end(), 0);
    double value = 0;
    vectorised([&] {
      for (std::size_t first = 0; first < classes_.size(); first += kRowsPerStretch)
        value += softmax(first, std::min(kRowsPerStretch, classes_.size() - first), of_intercepts);
    });
    return value;
  }

  BNFASTCORE_DETAIL_INLINE double softmax(std::size_t first, std::size_t count,
                                          double* of_intercepts) {
    const float* const weights = &table_.weights()[first];
    const int* const classes = &classes_[first];
    const auto first_label = static_cast<int>(counts_.size() - predictors_);
    const EightFloats zero{};
    // By row: the sum of the odds, and the predictor of the row's own class.
    EightFloats all[kRowsPerStretch / kRowLanes], own[kRowsPerStretch / kRowLanes];
    const std::size_t steps = count / kRowLanes;
    std::fill_n(all, steps, zero + static_cast<float>(first_label));
    std::fill_n(own, steps, zero);
    EightFloats x, weight, value{};
    RowLanes::Ints label;
    for (int predictor = 0; predictor < static_cast<int>(predictors_); ++predictor) {
      float* const sums = &sums_[predictor][first];
      for (std::size_t step = 0; step < steps; ++step) {
        load(x, sums + step * kRowLanes);
        load(label, classes + step * kRowLanes);
        clamp_lanes(x, kFurthest);
        own[step] += label == first_label + predictor ? x : zero;
        exponentiate(x);
        all[step] += x;
        store(sums + step * kRowLanes, x);
      }
    }
    for (std::size_t step = 0; step < steps; ++step) {
      load(weight, weights + step * kRowLanes);
      logarithm<RowLanes>(x, all[step]);
      value += weight * (own[step] - x);
      all[step] = 1 / all[step];
    }
    for (int predictor = 0; predictor < static_cast<int>(predictors_); ++predictor) {
      float* const sums = &sums_[predictor][first];
      EightFloats slope{}, information{};
      for (std::size_t step = 0; step < steps; ++step) {
        load(x, sums + step * kRowLanes);
        load(label, classes + step * kRowLanes);
        load(weight, weights + step * kRowLanes);
        const EightFloats share = x * all[step];
        x = share * weight;
        information += x - x * share;
        x -= label == first_label + predictor ? weight : zero;
        slope += x;
        store(sums + step * kRowLanes, x);
      }
      of_intercepts[predictor] += sum_of_lanes(slope);
      informations_[predictor] += sum_of_lanes(information);
    }
    return sum_of_lanes(value);
  }

  /// P(class k) = F(cut k - sum) (1 - F(cut k-1 - sum)) (1 - e^-gap), for the logistic F.
  double cumulative(RowVector& sums, double* of_cuts) {
    const RowVector& weights = table_.weights();
    const std::size_t cuts = intercepts.size();
    std::vector<float> above(cuts + 1), below(cuts + 1);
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
    RowVector odds = exponentials(clamped(sums, kFurthest));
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
  std::vector<RowVector> sums_;  ///< By predictor.
  std::vector<RowVector> product_rows_;
  std::vector<double> moments_;
  std::vector<double> informations_;  ///< By predictor, what all rows tell of a coefficient.
};

/// The features that a regression has swept in.
inline std::vector<BasisCurve> features_in(const Sweep& regression, const Design& design) {
  std::vector<BasisCurve> features;
  for (const std::size_t term : terms_of(regression)) features.push_back(design.features[term]);
  return features;
}

}  // namespace bnfastcore::detail
