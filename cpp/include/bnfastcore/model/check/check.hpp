// Where a model and a table disagree.
//
// A graph says that each variable is independent of its non-descendants, given its parents. So its
// residuals should go with nothing: with another variable they show a missing arc, and with a
// parent a distribution of the wrong form.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/model/check/profiles.hpp"
#include "bnfastcore/model/check/residual_test.hpp"

namespace bnfastcore {

struct CheckOptions {
  /// The most that the chance of any finding may be, if the rows were drawn from the model.
  double alpha = 0.05;
  std::uint64_t seed = 0;
  ProgressCallback progress{};  ///< Cancelling throws Cancelled.
};

struct Finding {
  enum Kind : std::uint8_t {
    kDependence,   ///< On another variable, given the parents.
    kLevel,        ///< The mean or the probabilities are off.
    kCurve,        ///< They follow a parent otherwise than was fitted.
    kInteraction,  ///< They follow the product of this parent and another.
    kSpread,       ///< It is off, or changes with a parent.
    kShape,
  };

  Kind kind = kDependence;
  int variable = 0;
  int other = -1;
  double log_p = 0;  ///< Corrected for the number of tests.
  double size = 0;   ///< About the correlation that is left unexplained.
};

struct ModelCheck {
  std::vector<Finding> findings;  ///< The largest first.
  std::size_t independences = 0;  ///< The pairs that were tested.
  std::vector<Profile> profiles;  ///< By variable.
};

namespace detail {

class Checker {
 public:
  Checker(const Model& model, const Dataset& data, const CheckOptions& options,
          const Cancellation& cancellation)
      : model_(model),
        data_(data),
        options_(options),
        cancellation_(cancellation),
        children_(children_of(model.parents())) {
    for (std::size_t row = 0; row < data.rows(); ++row) weights_.push_back(weight_of(data, row));
    for (int variable = 0; variable < data.variables(); ++variable)
      features_.push_back(features_of(column_of(data, variable)));
  }

  ModelCheck run() {
    for (int child = 0; child < model_.variables(); ++child) {
      const Residuals residuals(model_, data_, child, weights_, Random(options_.seed, child),
                                cancellation_);
      Profile& profile = result_.profiles.emplace_back();
      follows_.push_back(descendants_of(children_, child));
      if (residuals.rows.empty() || residuals.location.empty()) continue;
      test_independences(child, residuals);
      profile.parent = test_fit(child, residuals);
      profile.state = residuals.followed;
      profile.calibration = calibration_of(residuals, column_of(data_, child));
      if (profile.parent >= 0) profile.trend = trend_of(residuals, data_.values(profile.parent));
    }
    keep_significant();
    return std::move(result_);
  }

 private:
  static constexpr std::size_t kCurves = 5, kMostIndicators = 9;
  /// Of a number's features, so many are tested for a dependence; the finer ones would dilute it.
  static constexpr std::size_t kBroadFeatures = 4;
  /// The continuous parents whose products are tested.
  static constexpr std::size_t kMostInProducts = 8;

  /// Each by row, and 0 where the value is missing.
  std::vector<std::vector<float>> features_of(const Column& column) const {
    cancellation_.tick(100 * column.rows());
    std::vector<std::vector<float>> features;
    if (column.continuous()) {
      const SmoothTerms terms(Quantiles(column.measured(), weights_), kCurves);
      if (!terms.varies()) return features;
      features.resize(1 + terms.curves());
      std::vector<double> own(features.size());
      for (const double value : column.measured()) {
        own[0] = terms.line(value);
        terms.write_curves(value, own.data() + 1);
        for (std::size_t term = 0; term < own.size(); ++term)
          features[term].push_back(static_cast<float>(own[term]));
      }
      return features;
    }
    const std::vector<int> states = commonest_states(column, weights_);
    const std::size_t count = states.size() - (states.empty() || column.missing() > 0 ? 0 : 1);
    for (std::size_t rank = 0; rank < std::min(count, kMostIndicators); ++rank) {
      std::vector<float>& indicator = features.emplace_back(column.rows());
      for (std::size_t row = 0; row < column.rows(); ++row)
        indicator[row] = column[row] == states[rank] ? 1 : 0;
    }
    return features;
  }

  std::vector<Regressor> features(int variable, const Residuals& residuals,
                                  std::size_t most) const {
    std::vector<Regressor> gathered;
    for (const std::vector<float>& by_row : features_[variable]) {
      if (gathered.size() == most && data_.continuous(variable)) break;
      Regressor& feature = gathered.emplace_back(residuals.rows.size());
      for (std::size_t place = 0; place < feature.size(); ++place)
        feature[place] = by_row[residuals.rows[place]];
    }
    return gathered;
  }

  /// A test that holds a constant fixed, and so many features of each parent but one.
  ResidualTest given_parents(int child, const Residuals& residuals, std::size_t most,
                             int but = -1) const {
    ResidualTest test(residuals, data_.groups(), cancellation_);
    test.hold_fixed(Regressor(residuals.rows.size(), 1));
    for (const std::size_t count : {std::size_t{1}, most}) {  // lines first, for small strata
      for (const int parent : model_.parents()[child]) {
        if (parent == but) continue;
        for (Regressor& feature : features(parent, residuals, count))
          test.hold_fixed(std::move(feature));
      }
      if (most == 1) break;
    }
    return test;
  }

  void test_independences(int child, const Residuals& residuals) {
    ResidualTest test = given_parents(child, residuals, 1 + kCurves);
    std::vector<std::uint8_t> skipped = follows_.back();
    for (const int parent : model_.parents()[child]) skipped[parent] = 1;
    for (int other = 0; other < model_.variables(); ++other) {
      if (skipped[other] != 0 || features_[other].empty()) continue;
      // A pair of which neither follows the other is tested from both sides.
      if (other > child || follows_[other][child] != 0) ++result_.independences;
      note(Finding::kDependence, child, other,
           test.run(residuals.location, features(other, residuals, kBroadFeatures)));
    }
  }

  /// Returns the continuous parent along which the fit is worst, or -1.
  int test_fit(int child, const Residuals& residuals) {
    const std::vector<Regressor> constant{Regressor(residuals.rows.size(), 1)};
    ResidualTest plain(residuals, data_.groups(), cancellation_);
    note(Finding::kLevel, child, -1, plain.run(residuals.location, constant));
    if (model_.continuous(child)) {
      note(Finding::kSpread, child, -1, plain.run(residuals.spread, constant));
      note(Finding::kShape, child, -1, plain.run(residuals.shape, constant));
    }
    std::pair<double, int> worst{kInfinity, -1};
    std::vector<Regressor> lines;
    for (const int parent : model_.parents()[child]) {
      if (!model_.continuous(parent) || features_[parent].empty()) continue;
      ResidualTest test = given_parents(child, residuals, 1, parent);
      const TestResult curve =
          test.run(residuals.location, features(parent, residuals, 1 + kCurves));
      note(Finding::kCurve, child, parent, curve);
      worst = std::min(worst, {curve.log_p, parent});
      if (model_.continuous(child)) {
        note(Finding::kSpread, child, parent,
             test.run(residuals.spread, features(parent, residuals, kBroadFeatures)));
      }
      if (lines.size() == kMostInProducts) continue;
      const Regressor line = features(parent, residuals, 1).front();
      std::vector<Regressor> products = lines;
      for (Regressor& product : products) {
        for (std::size_t place = 0; place < line.size(); ++place) product[place] *= line[place];
      }
      lines.push_back(line);
      if (products.empty()) continue;
      note(Finding::kInteraction, child, parent,
           given_parents(child, residuals, 1 + kCurves).run(residuals.location, products));
    }
    return worst.second;
  }

  void note(Finding::Kind kind, int variable, int other, const TestResult& test) {
    ++(kind == Finding::kDependence ? tests_of_arcs_ : tests_of_fit_);
    if (test.log_p >= std::log(options_.alpha)) return;
    const double size = std::sqrt(test.excess / (test.excess + data_.sample_size()));
    result_.findings.push_back({kind, variable, other, test.log_p, size});
  }

  /// Bonferroni's correction, with half of alpha for the arcs and half for the distributions.
  void keep_significant() {
    std::vector<Finding> all = std::exchange(result_.findings, {});
    for (Finding& finding : all) {
      const bool of_arc = finding.kind == Finding::kDependence;
      finding.log_p += std::log(2 * (of_arc ? tests_of_arcs_ : tests_of_fit_));
    }
    std::sort(all.begin(), all.end(),
              [](const Finding& a, const Finding& b) { return a.size > b.size; });
    for (const Finding& finding : all) {
      if (finding.log_p >= std::log(options_.alpha)) continue;
      if (finding.kind == Finding::kDependence) {
        // The pair's other side, if it comes later, is then skipped.
        if (follows_[finding.variable][finding.other] != 0) continue;
        follows_[finding.other][finding.variable] = 1;
      }
      result_.findings.push_back(finding);
    }
  }

  const Model& model_;
  const Dataset& data_;
  const CheckOptions& options_;
  const Cancellation& cancellation_;
  Adjacency children_;
  std::vector<double> weights_;
  std::vector<std::vector<std::vector<float>>> features_;
  /// By variable, whether each other is its descendant.
  std::vector<std::vector<std::uint8_t>> follows_;
  double tests_of_arcs_ = 0, tests_of_fit_ = 0;
  ModelCheck result_;
};

}  // namespace detail

/// Tests the independences that the graph implies, and each variable's distribution. Its time grows
/// with the rows and with the square of the number of variables.
inline ModelCheck check_model(const Model& model, const Dataset& data,
                              const CheckOptions& options = {}) {
  detail::check_same_states(model, data);
  if (!(options.alpha > 0 && options.alpha < 1))
    detail::fail("alpha must be between 0 and 1, not ", options.alpha);
  return detail::with_cancellation(options.progress, [&](const detail::Cancellation& cancellation) {
    return detail::Checker(model, data, options, cancellation).run();
  });
}

}  // namespace bnfastcore
