// A number's regression on its parents: which terms it has, and its penalised likelihood.
//
// The child, or its normal score, is a mean plus a scale times noise. The mean's curves are chosen
// on moments. The residuals then show which products of two curves pay, whether the scale depends
// on the parents, and whether the noise is normal. Rows at a point mass take no part.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/noise.hpp"
#include "bnfastcore/stats/basis/terms.hpp"

namespace bnfastcore::detail {

/// The logarithm of the noise's scale stays so near its intercept.
inline constexpr float kMostLogScale = 2.5;

class NumberFit {
 public:
  /// Of a standardised child: what single precision leaves of an exact fit.
  static constexpr double kExact = 1e-9;

  struct Term {
    BasisCurve feature;
    double coefficient;
    BasisCurve other{-1, 0};  ///< Of a product.
  };

  /// Reads only moments, unless the child has point masses. It must not be constant.
  NumberFit(const Expansion& table, int child, Span<Variable> parents, bool own_units,
            TermCost cost)
      : response(own_units ? 0 : table[child].scored),
        table_(&table),
        child_(child),
        design_(table, parents, own_units),
        cost_(cost) {
    const Basis& basis = table[child];
    const std::vector<BasisCurve> all = design_.with_child(child, response, 1);
    if (basis.grid.masses.empty()) {
      regression_ = Sweep(table.moments(all), all.size());
      means_.resize(all.size());
    } else {
      without_masses_ = table.weights();
      const double* const values = column_of(table.data(), child).values();
      cost_.sample_size = 0;
      for (std::size_t row = 0; row < table.data().rows(); ++row) {
        if (is_in(values[row], basis.grid.masses)) without_masses_[row] = 0;
        cost_.sample_size += without_masses_[row];
      }
      regression_ = covariances(table.rows(all), weights(), total(), means_);
    }
    constant_ = basis.log_jacobians[response] - total() * (kLogTwoPi + 1) / 2;
    score = constant_ + choose_terms(regression_, design_, cost_);
  }

  /// Reads the rows, for all that moments cannot show.
  void refine() {
    keep_terms();
    residuals_ = residuals();
    if (variance_of(residuals_) < kExact) return take_as_exact();
    const bool is_free = !(*table_)[child_].is_restricted;
    if (is_free) add_products();
    const double variance = variance_of(residuals_);
    least_sd_ = std::sqrt(std::min(1.0, least_variance(child_, response) / variance));
    log_sd = std::log(std::max(variance, least_variance(child_, response))) / 2;
    score = constant_ - total() * log_sd - cost_(mean.size()) - paid_;
    if (!is_free || total() < kFewestRowsForShape) return;
    standardise(residuals_);
    add_scale();
    Noise mixture;
    const double gain =
        fit_noise(residuals_, weights(), total(), cost_.per_parameter, least_sd_, mixture) -
        Noise::kParameters * cost_.per_parameter;
    if (!(gain > 0)) return;
    score += gain;
    noise = std::move(mixture);
  }

  double total() const { return cost_.sample_size; }

  /// Whether it has only lines in the members' own units, and normal noise of one scale.
  bool is_line() const {
    return response == 0 && log_scale.empty() && noise.sds.size() == 1 &&
           all_of(mean, [](const Term& term) {
             return term.feature.curve == 0 && term.other.variable < 0;
           });
  }

  int response;  ///< The curve of the child that is modelled.
  double score;
  double intercept = 0;
  std::vector<Term> mean;
  double log_sd = 0;
  std::vector<Term> log_scale;
  Noise noise;
  bool is_exact = false;  ///< Whether the parents determine the child.

 private:
  static constexpr double kFewestRowsForShape = 50;
  /// Of each parent, the curves that may enter a product, and the scale.
  static constexpr std::size_t kInProducts = 4;
  static constexpr std::size_t kInScale = 5;
  static constexpr std::size_t kMostProducts = 24;

  const RowVector& weights() const {
    return without_masses_.empty() ? table_->weights() : without_masses_;
  }

  /// What rounding adds to the variance of a curve that rises, at its overall slope.
  double least_variance(int variable, int curve) const {
    const Basis& basis = (*table_)[variable];
    if (basis.grid.states > 0) return kExact;
    const std::size_t last = basis.grid.knots.size() - 1;
    const double slope = (basis.curves[curve][last] - basis.curves[curve][0]) /
                         (basis.grid.knots[last] - basis.grid.knots[0]);
    return std::max(kExact, std::pow(slope * basis.resolution, 2) / 12);
  }

  double variance_of(const RowVector& values) const {
    return dot(times(values, values), weights()) / total();
  }

  double standardise(RowVector& values) const {
    const double sd = std::sqrt(std::max(variance_of(values), kExact));
    update(values, values, [by = static_cast<float>(1 / sd)](auto& x, const auto&) { x *= by; });
    return std::log(sd);
  }

  void keep_terms() {
    const std::size_t last = design_.size();
    intercept = means_[last];
    for (const std::size_t term : terms_of(regression_)) {
      mean.push_back({design_.features[term], regression_(term, last)});
      intercept -= mean.back().coefficient * means_[term];
    }
  }

  RowVector values_of(const Term& term) const {
    const RowVector& first = table_->rows(term.feature);
    return term.other.variable < 0 ? first : times(first, table_->rows(term.other));
  }

  RowVector residuals() const {
    RowVector left = table_->rows({child_, response});
    update(left, left, [by = static_cast<float>(intercept)](auto& x, const auto&) { x -= by; });
    for (const Term& term : mean) {
      if (term.other.variable < 0) {
        add_scaled(left, -term.coefficient, table_->rows(term.feature));
      } else {
        add_scaled(left, -term.coefficient, values_of(term));
      }
    }
    return left;
  }

  /// Any member of an exact sum could be its child. With the coarsest member's rounding as the
  /// noise, all score alike, and the arcs among the others decide.
  void take_as_exact() {
    double variance = least_variance(child_, response);
    for (const Term& term : mean) {
      variance = std::max(variance,
                          std::pow(term.coefficient, 2) * least_variance(term.feature.variable, 0));
    }
    is_exact = true;
    log_sd = std::log(variance) / 2;
    score = constant_ - total() * log_sd - cost_(mean.size());
  }

  /// Of the many products that could be tried, one must pay as a parameter and for being named.
  double cost_of_product() const { return cost_.per_parameter + std::log(20.0); }

  /// Those that correlate with the residuals, the best first.
  std::vector<Term> promising_products() const {
    const RowVector weighted = times(residuals_, weights());
    const double squares = dot(weighted, residuals_);
    std::vector<BasisCurve> factors;
    for (std::size_t parent = 0; parent < design_.parents(); ++parent) {
      const BasisCurve* const own = design_.features.data() + design_.starts[parent];
      const std::size_t count = design_.starts[parent + 1] - design_.starts[parent];
      factors.insert(factors.end(), own, own + std::min(count, kInProducts));
    }
    std::vector<Term> found;
    for_each_product(table_->rows(factors), weighted, 0, factors.size(),
                     [&](auto a, auto b, double sum) {
                       if (factors[a].variable == factors[b].variable ||
                           sum * sum < cost_of_product() * squares / 2)
                         return;
                       Term product{factors[a], 0, factors[b]};
                       product.coefficient = sum * sum / squares / variance_of(values_of(product));
                       if (product.coefficient > cost_of_product()) found.push_back(product);
                     });
    sort_stably(found, [](const Term& a, const Term& b) { return a.coefficient > b.coefficient; });
    found.resize(std::min(found.size(), kMostProducts));
    return found;
  }

  void add_products() {
    if (design_.parents() < 2) return;
    const std::vector<Term> products = promising_products();
    if (products.empty()) return;
    std::vector<Term> terms = mean;
    terms.insert(terms.end(), products.begin(), products.end());
    std::vector<RowVector> values;
    values.reserve(terms.size());
    for (const Term& term : terms) values.push_back(values_of(term));
    RowMatrix vectors = matrix_of(values);
    vectors.push_back(&table_->rows({child_, response}));
    std::vector<double> means;
    Sweep joint = covariances(vectors, weights(), total(), means);
    const std::size_t last = terms.size();
    std::size_t count = mean.size();
    for (std::size_t term = 0; term < count; ++term) joint.set(term, true);
    while (joint(last, last) > Sweep::kLeastVariance) {
      std::pair<double, std::size_t> best{0, 0};
      for (std::size_t term = mean.size(); term < last; ++term) {
        if (!joint.is_in(term) && joint(term, term) > 1e-3)
          best = std::max(best, {std::pow(joint(term, last), 2) / joint(term, term), term});
      }
      const double gain =
          -total() / 2 * std::log(std::max(1 - best.first / joint(last, last), kExact));
      const double for_name = cost_of_product() - cost_.per_parameter;
      if (gain <= cost_(count + 1) - cost_(count) + for_name) break;
      joint.set(best.second, true);
      paid_ += for_name;
      ++count;
    }
    if (count == mean.size()) return;
    mean.clear();
    intercept = means[last];
    for (const std::size_t term : terms_of(joint)) {
      mean.push_back(terms[term]);
      intercept -= (mean.back().coefficient = joint(term, last)) * means[term];
    }
    residuals_ = residuals();
  }

  /// The curves that the sizes of the residuals correlate with.
  std::vector<BasisCurve> features_of_scale(const RowVector& sizes) const {
    const double average = dot(sizes, weights()) / total();
    RowVector centred = times(sizes, weights());
    add_scaled(centred, -average, weights());
    const double squares = total() * std::max(1 - average * average, 0.05);
    std::vector<BasisCurve> features;
    for (std::size_t parent = 0; parent < design_.parents(); ++parent) {
      // A line in a skewed parent's own units would let its outliers decide.
      const BasisCurve* const all = design_.features.data() + design_.starts[parent];
      const std::size_t size = design_.starts[parent + 1] - design_.starts[parent];
      const std::size_t first =
          size > 0 && all[0].curve < (*table_)[all[0].variable].scored ? 1 : 0;
      double gain = 0;
      std::pair<double, std::size_t> best{0, first};
      for (std::size_t index = first; index < std::min(size, first + kInScale); ++index) {
        gain += std::pow(dot(centred, table_->rows(all[index])), 2) / (2 * squares) -
                cost_.per_parameter;
        best = std::max(best, {gain, index + 1});
      }
      features.insert(features.end(), all + first, all + best.second);
    }
    return features;
  }

  /// A log-linear regression of the residuals' sizes, by Fisher scoring. Unlike their squares, the
  /// sizes are not ruled by a heavy tail.
  void add_scale() {
    constexpr int kSteps = 4;
    if (least_sd_ > 0.5) return;
    RowVector sizes = residuals_;
    update(sizes, residuals_, [](auto& x, const auto& y) { x = y < 0 ? -y : y; });
    const std::vector<BasisCurve> features = features_of_scale(sizes);
    if (features.empty()) return;
    const RowMatrix vectors = table_->rows(features);
    std::vector<double> means;
    Sweep inverse = covariances(vectors, weights(), total(), means);
    for (std::size_t index = 0; index < features.size(); ++index) inverse.set(index, true);
    const std::vector<std::size_t> terms = terms_of(inverse);
    std::vector<double> coefficients(features.size());
    RowVector logs(sizes.size());
    for (int step = 0; step < kSteps; ++step) {
      const RowVector ratios = over(sizes, exponentials(logs));
      const RowVector weighted = times(ratios, weights());
      const double sum = dot(ratios, weights());
      for (const std::size_t a : terms) {
        const double slope = dot(weighted, *vectors[a]) / sum - means[a];
        for (const std::size_t b : terms) coefficients[b] -= inverse(a, b) * slope;
      }
      logs.assign(logs.size(), 0);
      for (const std::size_t term : terms) add_scaled(logs, coefficients[term], *vectors[term]);
      logs = clamped(std::move(logs), kMostLogScale);
    }
    RowVector scaled = over(residuals_, exponentials(logs));
    const double shift = standardise(scaled);
    const double gain = -total() * shift - dot(logs, weights()) -
                        cost_.per_parameter * static_cast<double>(terms.size() + 1);
    if (!(gain > 0)) return;
    score += gain;
    log_sd += shift;
    residuals_ = std::move(scaled);
    for (const std::size_t term : terms) log_scale.push_back({features[term], coefficients[term]});
  }

  const Expansion* table_;
  int child_;
  Design design_;
  TermCost cost_;
  RowVector without_masses_, residuals_;
  Sweep regression_;
  std::vector<double> means_;
  double constant_ = 0;
  double paid_ = 0;
  double least_sd_ = 0;  ///< As a share of the residuals'.
};

/// The better of the regressions in the members' own units and on their normal scores.
inline NumberFit best_number_fit(const Expansion& table, int child, Span<Variable> parents,
                                 const TermCost& cost) {
  // Nats a row. Rows seldom make up for more than this, so they are read for one of the two only.
  constexpr double kInDoubt = 0.2;
  NumberFit best(table, child, parents, true, cost);
  if (table[child].scored == 0 &&
      all_of(parents, [&](int parent) { return table[parent].scored == 0; })) {
    best.refine();
    return best;
  }
  NumberFit other(table, child, parents, false, cost);
  if (other.score > best.score) std::swap(best, other);
  const bool in_doubt =
      table[child].scored > 0 && best.score - other.score < kInDoubt * best.total();
  best.refine();
  if (in_doubt) other.refine();
  return in_doubt && other.score > best.score ? other : best;
}

}  // namespace bnfastcore::detail
