// A number as curves in its parents, and products of such, plus noise of any scale and shape.
//
// It may first be mapped to its normal score, which suits a skewed or bounded one. It may have
// point masses, whose probabilities depend on the parents too, as in a hurdle model.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/categorical.hpp"
#include "bnfastcore/local/linear_gaussian.hpp"
#include "bnfastcore/stats/basis/number_fit.hpp"

namespace bnfastcore {

class Additive final : public LocalDistribution {
 public:
  static constexpr std::string_view kName = "additive";
  static constexpr bool kContinuous = true;

  static double size(const Layout& layout) { return 2 * detail::Predictor::size(layout); }

  /// Unless the prior is 0, the noise is as wide as that of a new row's prediction.
  static Additive fit(const Training& training) {
    const detail::FamilyBases family(training);
    const detail::Expansion& table = family.table;
    const detail::Basis& basis = table[family.child];
    const std::size_t masses = basis.grid.masses.size();
    Additive fitted({table, family.parents, kFirstLogit + (masses > 0 ? masses + 1 : 0)},
                    *training.layout.domain.scale);
    if (basis.curves.empty()) {
      fitted.take_constant(training);
    } else {
      detail::NumberFit fit =
          detail::best_number_fit(table, family.child, family.parents, family.cost);
      // BIC keeps a line a line. Where the number is none anyway, weaker terms help to predict.
      if (!training.prior.pseudocount() && (fit.response > 0 || masses > 0)) {
        constexpr double kNatsPerTerm = 2;
        const detail::TermCost lighter{family.cost.sample_size,
                                       std::min(kNatsPerTerm, family.cost.per_parameter)};
        fit = detail::best_number_fit(table, family.child, family.parents, lighter);
      }
      fitted.take(fit, family, training.prior.pseudocount() != 0);
    }
    if (masses > 0) {
      // The terms that pay, since few of a mass's rows may tell of a parent.
      const detail::Polish polish =
          std::min(detail::polish_for(training.prior), detail::Polish::kShrunk);
      detail::add_logits(fitted.predictor_, kFirstLogit,
                         {table, family.child, family.parents, false, family.cost, polish}, table);
    }
    fitted.predictor_.drop_idle_knots();
    fitted.find_linear_form();
    return fitted;
  }

  static Additive rebuild(Parameters parameters, const Domain& domain) {
    const auto list = [&](const char* name) { return detail::take_finite(parameters, name); };
    Additive built(detail::Predictor(parameters), *domain.scale);
    built.grid_ = {0, list("own_knots"), list("own_masses")};
    built.scores_ = list("own_scores");
    built.noise_ = {list("noise_shares"), list("noise_means"), list("noise_sds")};
    const std::vector<double> resolution = list("resolution");
    built.resolution_ = resolution.size() == 1 ? resolution.front() : 0;
    built.check_own();
    built.find_linear_form();
    return built;
  }

  std::string_view kind() const override { return kName; }
  Domain domain() const override { return {scale_.bins(), detail::checked_scale(scale_)}; }
  void check(const Layout& layout) const override { predictor_.check(layout); }
  const LinearGaussian* as_linear_gaussian() const override {
    return linear_ ? &*linear_ : nullptr;
  }
  Parameters summary() const override { return linear_ ? linear_->summary() : Parameters{}; }
  bool is_exact() const override { return linear_ && linear_->is_exact(); }

  Parameters parameters() const override {
    Parameters lists = predictor_.parameters();
    lists.insert(lists.end(), {{"own_knots", grid_.knots},
                               {"own_scores", scores_},
                               {"own_masses", grid_.masses},
                               {"resolution", {resolution_}},
                               {"noise_shares", noise_.shares},
                               {"noise_means", noise_.means},
                               {"noise_sds", noise_.sds}});
    return lists;
  }

  /// A point mass is spread over the width that a recorded value stands for.
  double log_density(const Layout& layout, const Assignment& row) const override {
    if (linear_) return linear_->log_density(layout, row);
    const std::vector<double> outputs = predict(layout, row);
    const double value = row.values[layout.child];
    const std::size_t mass = grid_.mass_at(value);
    const double log_share = grid_.masses.empty() ? 0 : outputs[kFirstLogit + mass];
    if (mass < grid_.masses.size()) return log_share - std::log(resolution_);
    const detail::Between place = detail::between(grid_.knots, value);
    const double slope = (scores_[place.high] - scores_[place.low]) /
                         (grid_.knots[place.high] - grid_.knots[place.low]);
    const double inverse_sd = std::exp(-outputs[kLogSd]);
    return log_share + std::log(slope * inverse_sd) +
           noise_.log_density((place.on(scores_.data()) - outputs[kMean]) * inverse_sd);
  }

  Outline outline(const Layout& layout, const Assignment& row) const override {
    const std::vector<double> outputs = predict(layout, row);
    const double sd = std::exp(outputs[kLogSd]);
    Outline own{{}, grid_.masses, resolution_};
    for (std::size_t part = 0; part < noise_.sds.size(); ++part)
      own.add_normal(outputs[kMean] + sd * noise_.means[part], sd * noise_.sds[part]);
    for (double& edge : own.edges) edge = detail::between(scores_, edge).on(grid_.knots.data());
    if (scores_ != grid_.knots)
      own.edges.insert(own.edges.end(), grid_.knots.begin(), grid_.knots.end());
    return own;
  }

  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    if (linear_) return linear_->draw(layout, row, random);
    const std::vector<double> outputs = predict(layout, row);
    const int masses = static_cast<int>(grid_.masses.size());
    if (masses > 0) {
      const int mass = random.weighted(masses + 1, 1,
                                       [&](int at) { return std::exp(outputs[kFirstLogit + at]); });
      if (mass < masses) return grid_.masses[mass];
    }
    // The other rows were never at a point mass, so a draw that is recorded as one is made again.
    constexpr int kMostDraws = 8;
    double value = 0;
    for (int tried = 0; tried == 0 || (tried < kMostDraws && is_recorded_as_mass(value)); ++tried) {
      const double score = outputs[kMean] + std::exp(outputs[kLogSd]) * noise_.draw(random);
      value = scale_.as_recorded(detail::between(scores_, score).on(grid_.knots.data()));
    }
    return value;
  }

 private:
  /// The predictor's outputs. The logits are those of each point mass, and last of any other value.
  static constexpr std::size_t kMean = 0;
  static constexpr std::size_t kLogSd = 1;
  static constexpr std::size_t kFirstLogit = 2;

  Additive(detail::Predictor predictor, Scale scale)
      : predictor_(std::move(predictor)), scale_(std::move(scale)) {}

  bool is_recorded_as_mass(double value) const {
    const double recorded = scale_.nearest(scale_.from_modelled(value));
    return detail::is_in(scale_.to_modelled(recorded), grid_.masses);
  }

  void take_constant(const Training& training) {
    training.for_each_row([&](const Assignment& row, double /*weight*/) {
      predictor_.intercepts[kMean] = row.values[training.layout.child];
    });
    predictor_.intercepts[kLogSd] = std::log(scale_.least_variance) / 2;
  }

  void take(const detail::NumberFit& fit, const detail::FamilyBases& family, bool for_new_rows) {
    const detail::Basis& basis = family.table[family.child];
    const detail::Curve& response = basis.curves[fit.response];
    grid_ = basis.grid;
    scores_.assign(response.begin(),
                   response.end() - static_cast<std::ptrdiff_t>(grid_.masses.size()));
    resolution_ = basis.resolution;
    // A child that needs no map keeps its own units, and so do the coefficients.
    double unit = 1;
    double origin = 0;
    if (fit.response == 0) {
      unit = (grid_.knots.back() - grid_.knots.front()) / (scores_.back() - scores_.front());
      origin = grid_.knots.front() - unit * scores_.front();
      scores_ = grid_.knots = {grid_.knots.front(), grid_.knots.back()};
    }
    predictor_.intercepts[kMean] = origin + unit * fit.intercept;
    for (const auto& [feature, coefficient, other] : fit.mean) {
      if (other.variable < 0) predictor_.add(family.table, feature, kMean, unit * coefficient);
      if (other.variable >= 0)
        predictor_.add_product(family.table, feature, other)[kMean] = unit * coefficient;
    }
    const double widening =
        for_new_rows ? detail::predictive_factor(fit.total(), 1.0 + fit.mean.size()) : 1;
    predictor_.intercepts[kLogSd] = fit.is_exact && fit.response == 0
                                        ? std::log(scale_.least_variance) / 2
                                        : fit.log_sd + std::log(unit) + std::log(widening) / 2;
    for (const auto& term : fit.log_scale)
      predictor_.add(family.table, term.feature, kLogSd, term.coefficient);
    noise_ = fit.noise;
  }

  std::vector<double> predict(const Layout& layout, const Assignment& row) const {
    std::vector<double> outputs = predictor_(layout, row);
    const double usual = predictor_.intercepts[kLogSd];
    outputs[kLogSd] =
        std::clamp(outputs[kLogSd], usual - detail::kMostLogScale, usual + detail::kMostLogScale);
    if (!grid_.masses.empty())
      detail::log_softmax(&outputs[kFirstLogit], outputs.size() - kFirstLogit);
    return outputs;
  }

  void check_own() const {
    constexpr double kMostLogSd = 300;
    const std::size_t masses = grid_.masses.size();
    if (predictor_.outputs() != kFirstLogit + (masses > 0 ? masses + 1 : 0) || !(resolution_ > 0) ||
        std::abs(predictor_.intercepts[kLogSd]) > kMostLogSd)
      detail::fail("the intercepts and the resolution do not suit the distribution's point masses");
    if (grid_.knots.size() < 2 || scores_.size() != grid_.knots.size() ||
        !detail::are_ascending(grid_.knots) || !detail::are_ascending(scores_))
      detail::fail("the distribution needs two or more own knots and their scores, ascending");
    const auto positive = [](double number) { return number > 0; };
    if (noise_.means.size() != noise_.shares.size() || noise_.sds.size() != noise_.shares.size() ||
        !detail::all_of(noise_.shares, positive) || !detail::all_of(noise_.sds, positive) ||
        std::abs(std::accumulate(noise_.shares.begin(), noise_.shares.end(), -1.0)) > 1e-9)
      detail::fail(
          "the noise needs positive shares that sum to 1, each with a mean and a positive sd");
  }

  /// Lines with normal noise allow exact inference. Discrete parents may shift and tilt them.
  void find_linear_form() {
    constexpr double kMostCells = 1 << 14;
    const Layout layout = predictor_.own_layout();
    if (scores_ != grid_.knots || !grid_.masses.empty() || !predictor_.is_linear()) return;
    if (!layout.regressors.empty())
      scale_ = scale_.for_line(std::exp(predictor_.intercepts[kLogSd]));
    if (noise_.sds.size() > 1 || LinearGaussian::size(layout) > kMostCells) return;
    LinearGaussian form({}, {}, {}, scale_);
    detail::for_each_configuration(layout, [&](Assignment row) {
      for (const int parent : layout.regressors)
        row.values[parent] = predictor_.grid(parent).knots.front();
      const std::vector<double> outputs = predict(layout, row);
      double intercept = outputs[kMean] + std::exp(outputs[kLogSd]) * noise_.means[0];
      for (const int parent : layout.regressors) {
        const std::vector<double>& ends = predictor_.grid(parent).knots;
        row.values[parent] = ends[1];
        form.coefficients.push_back((predict(layout, row)[kMean] - outputs[kMean]) /
                                    (ends[1] - ends[0]));
        row.values[parent] = ends[0];
        intercept -= form.coefficients.back() * ends[0];
      }
      form.intercepts.push_back(intercept);
      form.variances.push_back(std::pow(std::exp(outputs[kLogSd]) * noise_.sds[0], 2));
    });
    form.check(layout);
    linear_ = std::move(form);
  }

  detail::Predictor predictor_;
  Scale scale_;
  /// The child's own knots and point masses, and what is modelled at those knots.
  detail::Grid grid_{0, {0, 1}};
  detail::Curve scores_{0, 1};
  double resolution_ = 1;
  detail::Noise noise_;
  std::optional<LinearGaussian> linear_;
};

}  // namespace bnfastcore
