// The score of continuous variables with continuous parents, from their correlation matrix.
//
// A Cholesky factor of the parents gives every other variable's partial variance, and its partial
// covariance with the child. So a pass is a few vector operations a variable, whatever the rows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/score/enumeration.hpp"
#include "bnfastcore/score/gaussian_metric.hpp"
#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/stats/moments/correlations.hpp"
#include "bnfastcore/stats/moments/sink_peeling.hpp"

namespace bnfastcore::detail {

class GaussianScore final : public DataScore {
 public:
  /// Its variables are these columns of the table, numbered in this order.
  GaussianScore(const Dataset& data, const std::vector<int>& columns,
                std::unique_ptr<const GaussianMetric> metric)
      : DataScore(static_cast<int>(columns.size())),
        correlations_(data, columns),
        metric_(std::move(metric)),
        ridge_(metric_->ridge()),
        rows_(data.rows()) {
    for (int child = 0; child < variables(); ++child) {
      const double variance = correlations_.variance(child);
      const double least =
          ridge_ > 0 ? 0 : column_of(data, columns[child]).least_variance() / variance;
      const double copula = log_jacobian_of_copula(data, columns[child]);
      children_.push_back({copula - data.sample_size() / 2 * std::log(variance), copula, least});
    }
    for (std::size_t parents = 0; parents <= kMaxParents + 1; ++parents)
      terms_.push_back(terms_from_metric(parents));
  }

  void build(int threads, const Budget& budget) override {
    correlations_.build(threads, budget);
    if (!correlations_.built()) return;
    for (int variable = 0; variable < variables(); ++variable)
      diagonal_.push_back(correlations_.row(variable)[variable] + ridge_);
    diagonal_.resize(round_up(diagonal_.size(), kStep));
    if (ridge_ == 0 && variables() <= kMostForResidualBounds) find_least_residuals();
  }

  /// What the child's copula adds to a likelihood on the modelled scale. It is in every score.
  double copula_term(int child) const { return children_[child].copula; }
  std::unique_ptr<Worker> worker() const override { return std::make_unique<Scratch>(); }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    const std::size_t size = parents.size();
    const Fit fit = factorise_family(child, parents, static_cast<Scratch&>(worker).factor);
    const Work reading = triangle(size + 1) * (correlations_.built() ? 2 : 2 * rows_);
    return {value(child, size, fit), ceiling_at(child, size + 1),
            40 + reading + size * size * size / 10};
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    if (!correlations_.built()) return LocalScore::extend(batch, out, worker);
    for (const Pass& pass : batch) extend_one(pass, *out++, static_cast<Scratch&>(worker));
  }

  /// Without parent i, the residual grows by b_i^2 / K_ii, for coefficients b and precision K.
  void shrink(const Family& family, double own, Extensions& out, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    const std::size_t size = family.parents.size();
    const Fit fit = factorise_family(family.child, family.parents, scratch.factor);
    if (!fit.well_conditioned) return LocalScore::shrink(family, own, out, worker);
    double* const coefficients = &scratch.factor[triangle(size)];
    back_substitute(scratch.factor.data(), size, coefficients);
    const std::vector<double>& precisions = invert_diagonal(scratch.factor, size, scratch.solved);
    for (std::size_t index = 0; index < size; ++index) {
      const double residual =
          fit.residual + coefficients[index] * coefficients[index] / precisions[index];
      const double gain =
          value(family.child, size - 1,
                {residual, fit.log_determinant - log_of_pivot(1 / precisions[index])}) -
          own;
      if (gain > 0) out.found.push_back({gain, static_cast<Variable>(family.parents[index]), true});
    }
    out.work += 50 + 20 * size + size * size * size / 4;
  }

  double ceiling(const Family& family) const override {
    return ceiling_at(family.child, family.parents.size());
  }
  double bound(const Family& family) const override {
    return ceiling_at(family.child, family.parents.size() + 1);
  }
  double penalty(const Family& family) const override {
    return metric_->penalty(family.parents.size());
  }
  double cost() const override { return 500 + 3.0 * variables(); }
  double usual_cost() const override { return favours_shortlists() ? 2000 : cost(); }
  bool favours_shortlists() const override { return variables() > kMostWithoutShortlists; }
  bool favours_regrowing() const override { return correlations_.built(); }

  std::vector<Adjacency> suggested_graphs(const Budget& budget) const override {
    const double work = SinkPeeling::work(variables());
    const double observations = correlations_.observations();
    if (!correlations_.built() || observations < kFewestRowsPerVariable * variables() ||
        budget.work_left(1) < 2 * work)
      return {};
    // What a parent that explains nothing loses.
    const double arc = value(0, 0, {1, 0}) - value(0, 1, {1, 0});
    SinkPeeling peeling(correlations_, observations, std::max(1.0, arc));
    std::vector<Adjacency> graphs;
    if (!peeling.invert(budget)) return graphs;
    budget.spend(static_cast<Work>(work));
    for (const double foresight : kForesights) {
      if (auto graph = peeling.peel(foresight, budget)) graphs.push_back(std::move(*graph));
      budget.spend(static_cast<Work>(work));
      if (budget.work_left(1) < kSpare * work) break;
    }
    return graphs;
  }

  double listing_cost(const SearchSpace& space) const override {
    return enumeration_cost(space, 60 + static_cast<double>(triangle(variables())));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    return enumerate_sets(*this, space, budget);
  }

 private:
  /// Variables that a pass takes at a time, in four vectors.
  static constexpr std::size_t kStep = Correlations::kPadding;
  /// Where a pivot is smaller, rounding shows in a pass's gains, so families are scored afresh.
  static constexpr double kSmallPivot = 1e-6;
  /// Bounds serve exhaustive searches, which cannot take on more, and cost a matrix inversion.
  static constexpr int kMostForResidualBounds = 40;

  /// Up to here, a pass over all variables costs little more than one over a shortlist.
  static constexpr int kMostWithoutShortlists = 600;
  /// With fewer, the precision matrix is mostly noise.
  static constexpr double kFewestRowsPerVariable = 1.5;
  /// The weights that `SinkPeeling::peel` is tried with, the most reliable first. With a low one it
  /// peels by degree alone, and with a high one noise misleads it.
  static constexpr std::array kForesights{0.7, 1.0, 0.5, 1.4};

  /// A further graph gains less than annealing does, unless the budget has this many times its
  /// work.
  static constexpr double kSpare = 10;

  struct Scratch : Worker {
    std::vector<double> factor, solved;
    AlignedVector<double> residuals, pivots;  ///< By candidate, if it were a further parent.
    AlignedVector<double> gathered;
  };

  struct Child {
    double jacobian;  ///< Brings a score from the standardised variable back to its own units.
    double copula;    ///< The part of that which is due to the copula's map.
    double least_variance;      ///< Standardised.
    double least_residual = 0;  ///< What all other variables leave, where that is known.
  };

  struct Terms {
    double constant;
    double weight;
  };

  struct Fit {
    double residual;
    double log_determinant;  ///< Of the parents. 0 without a ridge, where no score reads it.
    bool well_conditioned = true;
  };

  static double log_jacobian_of_copula(const Dataset& data, int variable) {
    const Column& column = column_of(data, variable);
    double sum = 0;
    for (std::size_t row = 0; row < data.rows() && !column.scale()->knots.empty(); ++row)
      sum += weight_of(data, row) * column.scale()->log_jacobian(column.measured()[row]);
    return sum;
  }

  Terms terms_from_metric(std::size_t parents) const {
    return {metric_->constant(parents), metric_->weight(parents)};
  }
  Terms terms(std::size_t parents) const {
    return parents < terms_.size() ? terms_[parents] : terms_from_metric(parents);
  }

  Fit factorise_family(int child, Span<Variable> parents, std::vector<double>& factor) const {
    if (correlations_.built()) return factorise_from(correlations_, child, parents, factor);
    std::vector<int> family(parents.begin(), parents.end());
    family.push_back(child);
    std::vector<Variable> places(parents.size());
    std::iota(places.begin(), places.end(), 0);
    return factorise_from(correlations_.among(family), static_cast<int>(places.size()), places,
                          factor);
  }

  Fit factorise_from(const Correlations& matrix, int child, Span<Variable> parents,
                     std::vector<double>& factor) const {
    factor.resize(triangle(parents.size() + 1));
    Fit fit{0, 0};
    for (std::size_t index = 0; index <= parents.size(); ++index) {
      const int variable = index < parents.size() ? parents[index] : child;
      double* const row = &factor[triangle(index)];
      const double* const entries = matrix.row(variable);
      for (std::size_t other = 0; other < index; ++other) row[other] = entries[parents[other]];
      row[index] = entries[variable] + ridge_;
      fit.residual = eliminate(factor.data(), index, row);
      fit.well_conditioned = fit.well_conditioned && fit.residual > kSmallPivot;
      if (ridge_ > 0 && index < parents.size()) fit.log_determinant += log_of_pivot(fit.residual);
    }
    return fit;
  }

  /// In exact arithmetic, no pivot is below the ridge.
  double log_of_pivot(double pivot) const {
    return ridge_ > 0 ? std::log(std::max(pivot, ridge_)) : 0;
  }

  double value(int child, std::size_t parents, const Fit& fit) const {
    const auto [constant, weight] = terms(parents);
    const Child& own = children_[child];
    // Below the least variance, the likelihood is that of a Gaussian with that variance.
    const double logarithm =
        fit.residual < own.least_variance
            ? std::log(own.least_variance) + std::max(0.0, fit.residual) / own.least_variance - 1
            : std::log(std::max(fit.residual, ridge_));
    return own.jacobian + constant - weight * logarithm -
           metric_->determinant_weight() * fit.log_determinant;
  }

  /// No family with so many parents, or more, scores above this.
  double ceiling_at(int child, std::size_t parents) const {
    return ridge_ > 0 ? kInfinity : value(child, parents, {children_[child].least_residual, 0});
  }

  void find_least_residuals() {
    constexpr double kMargin = 1 - 1e-6;  // for rounding
    const std::vector<int> all = indices(variables());
    Scratch scratch;
    if (!factorise_family(all.back(), std::vector<Variable>(all.begin(), all.end() - 1),
                          scratch.factor)
             .well_conditioned)
      return;
    const std::vector<double>& precisions =
        invert_diagonal(scratch.factor, all.size(), scratch.solved);
    for (const int child : all) children_[child].least_residual = kMargin / precisions[child];
  }

  /// The moments of each candidate: with each parent, with the child, and with itself.
  struct Moments {
    std::array<const double*, kMaxParents + 2> rows;
    std::size_t count;  ///< A multiple of kStep.
  };

  Moments moments_for(const Pass& pass, Scratch& scratch) const {
    const auto& [child, parents] = pass.family;
    Moments moments{{}, diagonal_.size()};
    for (std::size_t k = 0; k < parents.size(); ++k)
      moments.rows[k] = correlations_.row(parents[k]);
    moments.rows[parents.size()] = correlations_.row(child);
    moments.rows[parents.size() + 1] = diagonal_.data();
    if (pass.among == nullptr) return moments;
    moments.count = round_up(pass.among->variables.size(), kStep);
    scratch.gathered.assign(moments.count * (parents.size() + 2), 0);
    for (std::size_t k = 0; k < parents.size() + 2; ++k) {
      double* out = scratch.gathered.data() + k * moments.count;
      const double* const row = std::exchange(moments.rows[k], out);
      for (const int candidate : pass.among->variables) *out++ = row[candidate];
    }
    return moments;
  }

  /// For every candidate z, what z leaves of the child's residual, and what the parents leave of z.
  static void regress_all(const Moments& moments, std::size_t size, double residual,
                          Scratch& scratch) {
    const double* const factor = scratch.factor.data();
    std::array<double, kMaxParents> inverse_pivots;
    for (std::size_t k = 0; k < size; ++k) {
      inverse_pivots[k] = factor[triangle(k) + k] > 0 ? 1 / factor[triangle(k) + k] : 0;
    }
    scratch.residuals.resize(moments.count);
    scratch.pivots.resize(moments.count);
    vectorised([&] {
      FourDoubles partial[kMaxParents + 1][4];  // with each parent, given those before it
      for (std::size_t first = 0; first < moments.count; first += kStep) {
        FourDoubles pivots[4];
#pragma GCC unroll 4
        for (int part = 0; part < 4; ++part)
          load(pivots[part], moments.rows[size + 1] + first + 4 * part);
        for (std::size_t k = 0; k <= size; ++k) {
          FourDoubles left[4];
#pragma GCC unroll 4
          for (int part = 0; part < 4; ++part) load(left[part], moments.rows[k] + first + 4 * part);
          for (std::size_t j = 0; j < k; ++j) {
#pragma GCC unroll 4
            for (int part = 0; part < 4; ++part)
              left[part] -= factor[triangle(k) + j] * partial[j][part];
          }
#pragma GCC unroll 4
          for (int part = 0; part < 4; ++part) {
            partial[k][part] = left[part];
            if (k < size) pivots[part] -= left[part] * left[part] * inverse_pivots[k];
          }
        }
#pragma GCC unroll 4
        for (int part = 0; part < 4; ++part) {
          const FourDoubles covariance = partial[size][part];
          store(&scratch.pivots[first + 4 * part], pivots[part]);
          store(&scratch.residuals[first + 4 * part],
                residual - covariance * covariance / pivots[part]);
        }
      }
    });
  }

  void extend_one(const Pass& pass, Extensions& out, Scratch& scratch) const {
    const auto& [child, parents] = pass.family;
    if (parents.full()) return;
    const Fit fit = factorise_family(child, parents, scratch.factor);
    const Moments moments = moments_for(pass, scratch);
    regress_all(moments, parents.size(), fit.residual, scratch);
    // Only a residual below this can gain enough, so few variables need a logarithm.
    const std::size_t size = parents.size() + 1;
    const double at_one = value(child, size, {1, fit.log_determinant + log_of_pivot(0)});
    const double enough = std::exp((at_one - pass.score - pass.floor) / terms(size).weight) +
                          children_[child].least_variance;
    const double* const residuals = scratch.residuals.data();
    const std::size_t count = pass.among != nullptr ? pass.among->variables.size() : variables();
    for (std::size_t place = 0; place < count; ++place) {
      const double residual = residuals[place];
      if (!(residual <= enough)) continue;
      const int parent =
          pass.among != nullptr ? pass.among->variables[place] : static_cast<int>(place);
      const double pivot = scratch.pivots[place];
      if (parent == child || parents.contains(parent) || pivot <= kCollinear * diagonal_[parent])
        continue;
      if (!fit.well_conditioned || std::min(pivot, residual) <= kSmallPivot) {
        extend_by(parent, pass, out, scratch);
        continue;
      }
      const double gain =
          value(child, size, {residual, fit.log_determinant + log_of_pivot(pivot)}) - pass.score;
      if (gain > pass.floor) out.found.push_back({gain, static_cast<Variable>(parent), true});
    }
    const std::size_t each = 8 + (pass.among != nullptr ? 30 : 2) * size + size * size / 3;
    out.work += 80 + size * size * size / 10 + moments.count * each / 10 + 30 * out.found.size();
  }

  Correlations correlations_;
  std::unique_ptr<const GaussianMetric> metric_;
  double ridge_;
  std::size_t rows_;
  std::vector<Child> children_;
  std::vector<Terms> terms_;  ///< By the number of parents.
  std::vector<double> diagonal_;
};

}  // namespace bnfastcore::detail
